// Generated from the Rust types of `liftlab::protocol` by `./x types`.

/**
 * What comes of comparing two runs in full, and not as their reports are cut.
 */
export type Agreement = "same" | { "differ": Array<Difference> } | { "open": string };

export type Analysis = "liveness" | "frontiers" | "constants" | "recurrences";

export type Answer = { "judgements": Array<Judgement> } | { "run": RunReport } | { "runs": Runs } | { "trips": Trips } | { "paths": Exploration } | { "marks": Array<TaskMark> } | { "problem": Problem };

export type Aspect = "result" | "output" | "calls" | "memory";

/**
 * All that it takes to mark a lab's tasks. What a session can decide by itself is decided.
 */
export type Attempt = {
/**
 * What each of the student's steps claims.
 */
claims: Array<Array<Claim>>, trials: Array<Trial>,
/**
 * That the student's source refines the lab's, if it was changed and a task asks for that.
 */
rewrite: Claim | null, };

/**
 * One of the [`ExploreOptions`].
 */
export type Bound = "paths" | "depth" | "unwind" | "buffer";

/**
 * The first step of another branch.
 */
export type Branch = { step: number, title: string, detail: string, };

/**
 * Memory that the caller provides, or what a global variable starts with.
 */
export type Buffer = {
/**
 * A word such as `A`, or a global with its `@`.
 */
name: string,
/**
 * Runs of one type, with `;` between them: `i32: 1, 2, 3; zeros: 16; ptr: B+4; i8: poison, undef; text: hello`.
 * `undef` is uninitialized memory. `text:` takes all the rest, and adds a zero.
 *
 * `i32: 1, 2, 3, ...` counts on, and `text...: hello` repeats, as far as the function reaches.
 */
contents: string,
/**
 * How many bytes past an aligned address it starts.
 */
skew: number, };

export type Candidate = { step: number,
/**
 * Indices into the attempt's claims: its own, and then those of the student's steps before it.
 */
claims: Array<number>, subject: Subject | null, };

/**
 * One step, whole.
 */
export type Chapter = { step: number, title: string,
/**
 * The function that the rows show: the chosen one, unless the step was made on another.
 */
function: string | null,
/**
 * The parts that may have [claims](super::Command::Claim).
 */
claims: Array<number>, note: string | null, remarks: Array<Remark>,
/**
 * In one column.
 */
rows: Rows,
/**
 * How many more there are.
 */
rows_left_out: number, };

/**
 * Something that a step claims, with all that it takes to judge it. Judging needs no trace, so another thread or
 * worker can do it.
 */
export type Claim = { "hinted": { source: string, target: string, hint: string, } } | { "bare": { source: string, target: string, function?: string | null, } } | { "settled": Judgement };

/**
 * A request. Each gets exactly one [`Reply`]; one that ends in a [`Problem`] has changed nothing.
 */
export type Command = { "command": "open", name: string, content: Content, } | { "command": "open-pair", source: [string, Content], target?: [string, Content] | null, hint?: [string, Content] | null, } | { "command": "lift", name: string, content: Content, guest?: string | null, base?: string | null, } | { "command": "attach", source: string, } | { "command": "retype", text: string, } | { "command": "apply", pipeline: string, } | { "command": "edit", text: string, } | { "command": "note", text: string, } | { "command": "set-lab", lab?: Lab | null, } | { "command": "set-work", work: Work, } | { "command": "rerun" } | { "command": "guess" } | { "command": "declare", prototypes: string, } | { "command": "undo" } | { "command": "redo" } | { "command": "show", place: Place, } | { "command": "choose", function?: string | null, } | { "command": "layout", layout: Layout, } | { "command": "notation", notation: Notation, } | { "command": "compare", with?: Place | null, } | { "command": "play", group?: number | null, } | { "command": "follow", side: Side, row: number, span?: number | null, } | { "command": "follow-source", at: Position, } | { "command": "follow-guest", by: number, } | { "command": "slice", forward: boolean, } | { "command": "unfollow" } | { "command": "outline" } | { "command": "functions" } | { "command": "prototype" } | { "command": "rows", first: number, count: number, } | { "command": "mentions", side: Side, row: number, span: number, } | { "command": "find", block: string, } | { "command": "editable" } | { "command": "loop", function: string, header: string, } | { "command": "graph", kind: GraphKind, } | { "command": "analyze", analysis: Analysis, round?: number | null, } | { "command": "nests", refused?: string | null, } | { "command": "cpu" } | { "command": "proof" } | { "command": "subjects" } | { "command": "subject", place: Place, function: string, } | { "command": "claim", step: number, part: number, function?: string | null, index: number, } | { "command": "claim-of-c" } | { "command": "reword", step: number, part: number, judgement: Judgement, } | { "command": "passes" } | { "command": "export", what: Export, } | { "command": "link", site: string, selection?: Selection, } | { "command": "prepare" } | { "command": "story", steps?: Steps, } | { "command": "attempt" };

/**
 * The two sides that are shown. Their lines come in windows, from [`Command::Rows`](super::Command::Rows).
 */
export type Comparison = {
/**
 * The title of the left side. The input has none, nor has a result that is shown by itself.
 */
before: string | null, after: string, layout: Layout, notation: Notation,
/**
 * The place on the left, if the user chose it.
 */
base: Place | null, rows: number,
/**
 * The row to bring into view: the first that is followed, or else the first that changed.
 */
focus: number,
/**
 * `None` if the sides are in different languages, and so are aligned by guest address.
 */
tally: Tally | null, };

/**
 * An input as it was pasted, or as it was read from a file.
 */
export type Content = { "text": string } | { "bytes": string };

export type Counterexample = {
/**
 * A line for each argument, buffer and call that matters.
 */
input: Array<string>,
/**
 * The same as the page runs it.
 */
run: RunInput,
/**
 * What each side does with it: "returns 3".
 */
source: string, target: string, };

export type CpuAccess = {
/**
 * An index into the fields.
 */
field: number, is_write: boolean, offset: number, size: number,
/**
 * The bits of the field's value that it covers, in hexadecimal.
 */
mask: string, shift: number, };

export type CpuField = {
/**
 * `None` for padding.
 */
name: string | null, offset: number, size: number,
/**
 * Its global, if this instruction or an earlier one has given it one.
 */
global: string | null, };

/**
 * One guest instruction, and the CPU state as the lifter has mapped it by then.
 */
export type CpuView = { guest: string,
/**
 * Its place among the function's instructions, from 0.
 */
index: number, count: number,
/**
 * In hexadecimal.
 */
address: string, bytes: string, text: string, micro_ops: Array<string>,
/**
 * The whole struct, in order of offset.
 */
fields: Array<CpuField>, accesses: Array<CpuAccess>, };

/**
 * Where two runs first differ in one respect.
 */
export type Difference = { aspect: Aspect, before: string, after: string, };

export type Drawing = { title: string, width: number, height: number, nodes: Array<Node>, edges: Array<Edge>,
/**
 * Each comes before those inside it.
 */
loops: Array<LoopBox>, };

export type Edge = { from: number, to: number, kind: EdgeKind,
/**
 * The line and its arrowhead, as SVG path data.
 */
path: string, head: string, };

export type EdgeKind = "plain" | "true" | "false" | "back" | "control" | "memory";

export type Exploration = {
/**
 * Without its `@`.
 */
function: string,
/**
 * In the order in which they were found.
 */
paths: Array<Path>,
/**
 * Whether every input within the assumptions takes one of these paths to its end.
 */
complete: boolean,
/**
 * If it is complete, the edges from a block that some path reaches that no path takes. Blocks lack their `%`.
 */
never_taken: Array<[string, string]>, unwinding: Unwinding,
/**
 * The bounds that have ended the search, or cut a path off.
 */
bounds_hit: Array<Bound>,
/**
 * A sentence for each reason why it is not complete.
 */
gaps: Array<string>,
/**
 * A sentence for each thing that was taken for granted.
 */
assumptions: Array<string>, };

/**
 * How far to explore.
 */
export type ExploreOptions = {
/**
 * The most paths to report.
 */
paths?: number,
/**
 * The most branches that the input may decide on one path.
 */
depth?: number,
/**
 * How often the input may make a loop repeat, or a function call itself.
 */
unwind?: number,
/**
 * The most elements of the buffer that a pointer argument gets.
 */
buffer?: number,
/**
 * What lifted code expects to find at fixed addresses.
 */
segments?: Array<Segment>, };

/**
 * The files that a session can write.
 */
export type Export = "input" | "text" | "c" | "step-hints" | "all-hints" | { "trace": Selection } | { "svg": GraphKind } | { "dot": GraphKind };

/**
 * A part of a text, up to and without its `end`.
 */
export type Extent = { start: Position, end: Position, };

/**
 * Something that is known of a block or of an instruction.
 */
export type Fact = { block: string,
/**
 * As [`Line::instructions`](super::Line::instructions) has it. `None` if the fact is of the whole block.
 */
instruction: number | null,
/**
 * The name of the value or the block that it is about, or else `load` or `store`, and what is known of that.
 */
subject: string, text: string,
/**
 * Whether it stands out: it is new in this round, or it is a culprit.
 */
is_marked: boolean, };

/**
 * A file to save.
 */
export type File = { name: string, bytes: string, };

/**
 * Bytes that a call of a function without a body sets to one value.
 */
export type Fill = {
/**
 * How many such calls came before.
 */
call: number,
/**
 * The name of a buffer or a global, or the position of the call's argument, from 1.
 */
at: string, count: number, byte: number, };

/**
 * What an analysis knows after so many of its rounds.
 */
export type Findings = {
/**
 * What the analysis computes, and how.
 */
rule: string,
/**
 * Round 0 is the start, and the last has reached the fixed point. An analysis without rounds has only round 0.
 */
round: number, last_round: number,
/**
 * In the order of the text.
 */
facts: Array<Fact>,
/**
 * Whether variables are still in memory, where the analysis does not see them.
 */
needs_mem2reg: boolean, };

/**
 * What is known about the line that is being followed.
 */
export type Followed = { facts: Array<string>,
/**
 * Its line in the source code that was attached.
 */
source_line: number | null,
/**
 * Where it is in an input that is C or IR.
 */
extent: Extent | null,
/**
 * The function that has it, if it was pointed at there.
 */
home: string | null,
/**
 * Whether it is an instruction or an argument of the step that is shown.
 */
can_slice: boolean,
/**
 * The pipeline that keeps just its backward slice, if there is one.
 */
slice_step: string | null,
/**
 * The function that this pipeline is for.
 */
function: string | null,
/**
 * How many lines of the result are marked.
 */
count: number,
/**
 * The rows of the first thousand of those.
 */
rows: Array<number>, };

/**
 * A branch or a switch, as one path passes it. A result with only a few values, as in `return a == b`, is one too.
 */
export type Fork = {
/**
 * The function and the block that have it, without their sigils.
 */
function: string, block: string,
/**
 * The index among the path's blocks of that block, or of the one whose call leads there.
 */
position: number,
/**
 * What holds of the input on this side: `%x + 1 <u %y`.
 */
condition: string, other: OtherSide, };

export type FunctionEntry = {
/**
 * As it is chosen, without its `@`.
 */
name: string,
/**
 * What a binary's C++ or Rust symbol stands for.
 */
demangled: string | null,
/**
 * Where it starts, in hexadecimal, if it is a function of a binary.
 */
address: string | null,
/**
 * In bytes if it has an address, and otherwise in instructions.
 */
size: number,
/**
 * `None` if they were not counted.
 */
loops: number | null, };

export type Goal = { "goal": "uses", pass: string, } | { "goal": "verdict", verdict: Verdict, } | { "goal": "keeps", verdict: Verdict, } | { "goal": "runs", input: RunInput, count: string, most: number, } | { "goal": "contains", text: string, } | { "goal": "lacks", text: string, } | { "goal": "answer", accepted: Array<string>, } | { "goal": "unknown" };

/**
 * Which graph of the chosen function.
 */
export type GraphKind = "flow" | "dominators" | { "dependences": string | null } | { "facts": [Analysis, number | null] };

export type HintRow = { kind: HintRowKind,
/**
 * What it says of both sides, such as the name of a rule.
 */
note: string,
/**
 * What it has in the source, and in the target.
 */
sides: [Array<string>, Array<string>],
/**
 * The further facts of an assertion, which the one above it has too.
 */
carried: [Array<string>, Array<string>], };

export type HintRowKind = "block" | "code" | "rule" | "assertion" | "fault";

/**
 * A hint laid over its two functions, as Crellvm's walk goes through them.
 */
export type HintSheet = {
/**
 * `ACTUAL`, `ADMITTED` or `FAIL`, and the reason for one of the latter.
 */
return_code: string, description: string,
/**
 * The values that the two sides need not agree on anywhere.
 */
may_differ: Array<string>,
/**
 * There are none if the hint has no argument for the walk.
 */
rows: Array<HintRow>, lines_left_out: number, };

/**
 * What holds each time that the old code is at one block and the new code at another.
 */
export type Invariant = { before: string, after: string,
/**
 * How many old trips one new trip stands for.
 */
trips: number,
/**
 * `old(%i)` is a value from before the step.
 */
facts: Array<string>, };

export type Job = { "judge": Array<Claim> } | { "check": { source: [string, Content], target?: [string, Content] | null, hint?: [string, Content] | null, } } | { "run": { subject: Subject, input: RunInput, steps?: number | null, } } | { "compare": { before?: Subject | null, after: Subject, input: RunInput, } } | { "trips": { nests: Nests, view?: number | null, } } | { "explore": { subject: Subject, options: ExploreOptions, } } | { "mark": Attempt };

/**
 * The verdict on one function, with its reasons in plain words.
 */
export type Judgement = {
/**
 * The function, without its `@`. Empty if the verdict is on a whole step.
 */
name: string,
/**
 * The pass or stage, or the stem of a hint's files.
 */
step?: string | null, verdict: Verdict,
/**
 * A sentence on what the verdict means here.
 */
summary: string,
/**
 * A sentence on why there is no proof.
 */
obstacle?: string | null,
/**
 * Whether the proof failed for want of a better hint. The transform may well be right.
 */
hint_falls_short?: boolean, counterexample?: Counterexample | null,
/**
 * A sentence for each thing that the verdict takes for granted. A `conditional` has some, and a `proved` has none.
 */
rests_on?: Array<string>, };

export type Lab = { title: string,
/**
 * In Markdown.
 */
introduction: string, tasks: Array<Task>,
/**
 * Whether students may change the source. Their work is then marked on their own text.
 */
editable?: boolean, };

export type Layout = "side-by-side" | "unified" | "result";

export type Line = {
/**
 * Its number on its own side, from 1.
 */
number: number, spans: Array<Span>, mark: Mark,
/**
 * Whether it came from, or became, the line that is being followed.
 */
followed: boolean,
/**
 * Which copy it is, if this step made it by copying.
 */
copy?: string | null,
/**
 * The block that it is in, or is the label of.
 */
block?: string | null,
/**
 * The instructions that it shows, by their places in their function, from 0. None while a step's edits are played.
 */
instructions?: Array<number>, is_label?: boolean,
/**
 * If it is the label of a loop's header in the result, the function that has that loop.
 */
loop_of?: string | null, };

export type Link = { url: string,
/**
 * What it holds, in words.
 */
holds: string, };

/**
 * What [`Command::Lift`](super::Command::Lift) can change.
 */
export type Loading = { guest: string,
/**
 * The base that was asked for, and the address of the first section, in hexadecimal.
 */
base: string | null, address: string,
/**
 * Whether the input itself names no guest, or several.
 */
is_guest_open: boolean,
/**
 * All that there are.
 */
guests: Array<string>,
/**
 * What was guessed.
 */
notes: Array<string>, };

export type LoopBox = { header: string, rect: Rect, };

/**
 * A `for`, `while` or `do`, with what [`Command::Loop`](super::Command::Loop) calls its loop.
 */
export type LoopKeyword = { keyword: Extent, function: string, header: string, };

/**
 * A loop's trip count, and what each transform would do to it.
 */
export type LoopReport = { function: string, header: string,
/**
 * A sentence on the count, or on why there is none.
 */
trips: string, offers: Array<Offer>, };

/**
 * What a step did to a line.
 */
export type Mark = "same" | "added" | "removed" | "changed" | "moved";

/**
 * Where a value is defined and used, on one side of the comparison.
 */
export type Mentions = {
/**
 * As it is spelt, without its sigil, since a label is defined without one.
 */
name: string, definition_row: number | null, use_rows: Array<number>,
/**
 * The same in words, with line numbers.
 */
summary: string, };

/**
 * One reason why a text was not taken.
 */
export type Mistake = {
/**
 * `None` if it is about the text as a whole.
 */
extent: Extent | null, message: string, help: string | null, };

export type Moment = {
/**
 * Without its `@`.
 */
function: string, block: string,
/**
 * The one that runs next.
 */
instruction: string,
/**
 * The values that are in scope, in the order of the text.
 */
values: Array<[string, string]>, };

/**
 * A function's loops on the two sides of a step, or of a transform that was refused.
 */
export type NestReport = {
/**
 * For [`Job::Trips`](super::Job::Trips).
 */
nests: Nests,
/**
 * Why the transform was refused, or what it was forced past.
 */
objection: Remark | null,
/**
 * The accesses that the objection names, in the code before the step and after it.
 */
culprits: [Array<Fact>, Array<Fact>],
/**
 * For each side that there is, a sentence on each loop and on each dependence.
 */
sentences: Array<Array<string>>, };

export type Nests = {
/**
 * The side before, if there is one, and the side after. Their loops are simplified.
 */
sides: Array<Specimen>,
/**
 * Whether nothing vouches for the new order, so that a dependence may be reversed.
 */
is_suspect: boolean,
/**
 * Whether a pass has named one that is.
 */
is_opposed: boolean,
/**
 * Whether the side after is only what a refused transform would give.
 */
is_supposed: boolean, };

export type Node = {
/**
 * The block that it is, or is in.
 */
block: string, label: string, detail: string, rect: Rect, mark: Mark,
/**
 * Whether it holds a line that is being followed.
 */
followed: boolean, };

/**
 * How IR is written out.
 */
export type Notation = "c" | "ir";

export type Offer = {
/**
 * A heading. The offers of one group come together.
 */
group: string, title: string, pipeline: string, is_legal: boolean,
/**
 * What it would do, or why it would not.
 */
remark: Remark,
/**
 * The pipeline that does it all the same, if one does.
 */
forced: string | null,
/**
 * The pipeline that does it after a promise that pointers do not overlap, if that is all that it lacks, or removes a test.
 */
assuming: string | null, };

export type OptionInfo = { name: string, summary: string, kind: OptionKind,
/**
 * The value that it has when a pipeline gives none.
 */
default: string | null, };

/**
 * What an option takes.
 */
export type OptionKind = "flag" | "integer" | { "choice": Array<string> } | "name";

/**
 * What comes of going the same way up to a branch, and then not.
 */
export type OtherSide = { "path": number } | "infeasible" | "undecided" | "not-tried";

export type Outcome = "declined" | "assumed" | "premise" | "forced" | "applied";

/**
 * The steps of the current branch, and a description of the one that is shown.
 */
export type Outline = {
/**
 * The input's name.
 */
name: string,
/**
 * The functions that can be chosen, without their `@`.
 */
functions: Array<string>, function: string | null,
/**
 * From the input to the tip of the branch. Steps without effect are left out, unless they have lapsed.
 */
steps: Array<StepEntry>, place: Place, can_undo: boolean, can_redo: boolean,
/**
 * Whether the step that is shown is IR, which passes apply to.
 */
can_transform: boolean,
/**
 * Whether the step that is shown has hints.
 */
has_step_hints: boolean,
/**
 * Whether any step of the branch has.
 */
has_hints: boolean, comparison: Comparison, remarks: Array<Remark>,
/**
 * The author's note on the step, in Markdown.
 */
note: string | null,
/**
 * Why the step is shown from its record, if running it today gives something else.
 */
recorded: string | null, followed: Followed | null, play: Play,
/**
 * Whether the input is machine code.
 */
is_lifted: boolean,
/**
 * How machine code was loaded, if there is a choice in that.
 */
loading: Loading | null,
/**
 * The source code of the input, if it was attached.
 */
source: string | null,
/**
 * `None` if the input is machine code.
 */
text: SourceText | null,
/**
 * How many steps there are, on all branches.
 */
step_count: number, lab: Lab | null,
/**
 * The last of the steps that the lab starts with.
 */
lab_start: Place,
/**
 * Whether a step that was made from here would go round the lab's start, and so not count.
 */
is_off_the_lab: boolean, work: Work,
/**
 * The layout that the author of a link or a trace file had.
 */
stored_layout: Layout | null,
/**
 * The tab that the author had open.
 */
stored_tab: Tab | null, };

/**
 * A part that folds under a step.
 */
export type PartEntry = { part: number, title: string, };

export type PassInfo = { name: string,
/**
 * One line on what it does.
 */
summary: string,
/**
 * The passes that it runs first.
 */
prerequisites: Array<string>, options: Array<OptionInfo>, };

export type Path = {
/**
 * As `liftlab run --args` takes them: `5`, `text:abc`, `i32:1:2`. Integers have no sign. Those that a lifted
 * function only passes through are left out, if they are all zero.
 */
args: Array<string>,
/**
 * The same as a line for each argument, and for each call of a function without a body.
 */
input: Array<string>,
/**
 * And as the page runs it.
 */
run: RunInput, ending: PathEnding,
/**
 * How it ends, as words that can follow "it": "returns 3".
 */
summary: string,
/**
 * What it returns, with its sign, unless that is nothing or poison.
 */
result: string | null,
/**
 * If lifted code returns several registers, all of them. The summary and the result then have only the first.
 */
all_results: string | null,
/**
 * The blocks of the function in order, without their `%`. Those of its callees are left out.
 */
blocks: Array<string>,
/**
 * How many more it goes through, past the limit of that list.
 */
more_blocks: number,
/**
 * Those that the input decides, in order. Their conditions together are the path's.
 */
branches: Array<Fork>, };

export type PathEnding = "returned" | "undefined" | "failed-assertion" | "trap" | "exit" | "cut";

/**
 * A drawing in SVG. In the page, a class such as `soft` on an element takes the place of its `color`.
 */
export type Picture = { title: string,
/**
 * Its parts, each an `<svg>` element. An element with `data-frame` is hidden while an earlier frame is shown.
 */
panels: Array<string>, frames: number,
/**
 * All the parts as one file.
 */
file: string,
/**
 * What it shows, in sentences.
 */
words: Array<string>, };

/**
 * A step of a trace, or one of the parts that fold under it.
 */
export type Place = {
/**
 * Steps are numbered in the order in which they were made, over all branches.
 */
step: number,
/**
 * `None` stands for the step's result.
 */
part?: number | null, };

/**
 * The labelled groups of edits within the step.
 */
export type Play = { groups: number,
/**
 * The one that is shown, from 0, and its label.
 */
at: [number, string] | null, };

/**
 * A place in a text. Both numbers start at 1, and columns count characters.
 */
export type Position = { line: number, column: number, };

/**
 * Why a command was refused.
 */
export type Problem = { message: string,
/**
 * Where in the input, if the input is text and the fault has a place.
 */
position: Position | null,
/**
 * The text that `position` refers to, if the input came as bytes.
 */
text: string | null,
/**
 * If the input may be code whose guest could not be told, those that [`Command::Lift`] can name.
 */
guests?: Array<string>, };

/**
 * A step's certificate for one function, in words. None of it is trusted: the checker decides.
 */
export type ProofView = { invariants: Array<Invariant>,
/**
 * What it says of no block in particular.
 */
facts: Array<string>,
/**
 * If it changes the order of trips: how each loop counts, and which old trip each new one stands for.
 */
order: Array<string>, sheet: HintSheet,
/**
 * The text of the hint's file.
 */
hint: string, };

export type Rect = { x: number, y: number, width: number, height: number, };

/**
 * What a step did, why it declined, or what it assumed.
 */
export type Remark = {
/**
 * The pass or stage that speaks.
 */
pass: string,
/**
 * The function that it speaks of, without its `@`.
 */
function?: string | null,
/**
 * If it speaks of several, all of them. The message then ends with a colon and the first few.
 */
functions?: Array<string>,
/**
 * The header of the loop that it speaks of, with its `%`.
 */
loop?: string | null, outcome: Outcome, message: string,
/**
 * The instructions at fault, as they are printed.
 */
culprits?: Array<string>, };

/**
 * The answer to a [`Command`].
 */
export type Reply = { "outline": Outline } | { "functions": Array<FunctionEntry> } | { "prototype": string | null } | { "rows": Rows } | { "mentions": Mentions | null } | { "row": number | null } | { "text": string } | { "loop": LoopReport } | { "graph": Drawing } | { "findings": Findings } | { "nests": NestReport } | { "cpu": CpuView } | { "proof": ProofView | null } | { "subjects": Subjects } | { "subject": Subject } | { "judgement": Judgement } | { "passes": Array<PassInfo> } | { "claim": Claim | null } | { "file": File } | { "link": Link } | { "story": Array<Chapter> } | { "attempt": Attempt } | "done" | { "declined": Array<Remark> } | { "mistakes": Array<Mistake> } | { "problem": Problem } | "needs-lifter";

/**
 * Two lines that face each other. A line that faces nothing has `None` opposite.
 */
export type Row = { before: Line | null, after: Line | null, };

/**
 * Consecutive rows of a comparison.
 */
export type Rows = { first: number, rows: Array<Row>, };

/**
 * What a function is given. All of it is text that a user can edit.
 *
 * A *value* is a number, `true`, `false`, `poison`, `null`, the address of a buffer or a global (`A`, `A+8`,
 * `@table-4`), which an integer can hold too, or the scalars of a vector or an aggregate in braces: `{1, 2}`. A NaN can
 * be given by its bits, as `nan:0xffc00000`, and an argument can be `undef`.
 */
export type RunInput = {
/**
 * A value for each parameter.
 */
arguments: Array<string>, buffers: Array<Buffer>,
/**
 * What the calls of functions without a body return, in order. Later calls return zero.
 */
results: Array<string>,
/**
 * `BYTES,WAYS,LINE`. If it is empty, a comparison takes a cache in which its two sides differ.
 */
cache?: string, script?: Script,
/**
 * For the second of two runs, if it does not follow the same.
 */
script_after?: Script, };

/**
 * What a run did, up to its end or to the step that was asked for.
 */
export type RunReport = {
/**
 * How it ended, as words that can follow "it": "returns 6". `None` if it was paused.
 */
ending: string | null,
/**
 * If lifted code has returned several registers, all of them. The ending then has only the first.
 */
all_results: string | null,
/**
 * Whether it returned or exited, and was not stopped.
 */
is_complete: boolean,
/**
 * Whether it was stopped for running too long.
 */
is_out_of_fuel: boolean, output: string,
/**
 * The calls of functions without a body.
 */
calls: Array<string>,
/**
 * The buffers and globals that differ from how they began, each with what it holds now.
 */
memory: Array<[string, string]>,
/**
 * The instructions that it ran, not counting phis.
 */
steps: number,
/**
 * Its `branches`, `loads`, `stores` and `calls`, and its `misses` and `cycles`. Empty unless it has returned.
 */
counts: Array<[string, number]>,
/**
 * How often each of the function's accesses has missed the cache.
 */
misses: Array<Fact>,
/**
 * How often each block of the function was entered.
 */
blocks: Array<[string, number]>,
/**
 * How often `undef`, `freeze` or uninitialized memory left a choice, for which it took zero or its script's.
 */
choices: number,
/**
 * Where it was paused or stopped.
 */
moment: Moment | null, };

/**
 * Two runs on one input.
 */
export type Runs = {
/**
 * As both were given it: each buffer with `...` is written out, and so is the cache.
 */
input: RunInput,
/**
 * Those buffers, each with the number of elements that it got.
 */
sizes: Array<[string, number]>, before: RunReport | null, after: RunReport,
/**
 * `None` if there is only one side.
 */
agreement: Agreement | null,
/**
 * The cache and the model of cycles, in words.
 */
model: string,
/**
 * The arrays by their misses, and by the time of each access. None, if no array was accessed.
 */
pictures: Array<Picture>, };

/**
 * What is left open in a run, as a counterexample has had it.
 */
export type Script = {
/**
 * In the place of the input's, since this side makes other calls.
 */
results: Array<string> | null, fills: Array<Fill>,
/**
 * A number for each `undef`, `freeze` of poison, uninitialized read and sign of a NaN, in order. Later ones are zero.
 */
choices: Array<string>, };

/**
 * A part of a binary, as it is in memory.
 */
export type Segment = { address: number, size: number,
/**
 * Those at its start. The rest are zero.
 */
bytes: string, is_writable: boolean, };

/**
 * What to share. The default is everything.
 */
export type Selection = { steps?: Steps,
/**
 * Whether to leave out the functions and the bytes that the steps and the view do not use.
 */
only_used?: boolean,
/**
 * The tab to open it on.
 */
tab?: Tab | null, };

export type Side = "before" | "after";

/**
 * What is known of an input that is C or IR. The text itself is [`Export::Input`](super::Export::Input).
 */
export type SourceText = { is_c: boolean, bytes: number,
/**
 * It changes with the text. What was found out under another checksum, such as a verdict, no longer holds.
 */
checksum: number,
/**
 * Whether [`Command::Retype`](super::Command::Retype) may change it. A lab says that for itself.
 */
is_editable: boolean,
/**
 * The text that a lab starts with, if this one differs.
 */
given: string | null,
/**
 * The loops of the C that the step which is shown still has.
 */
loops: Array<LoopKeyword>, };

/**
 * A run of text in one style.
 */
export type Span = { text: string, style: Style,
/**
 * Whether the facing line lacks it, or in a dump whether it is a byte that is followed.
 */
differs?: boolean,
/**
 * Whether it only serves an argument that a lifted function passes through.
 */
is_dimmed?: boolean, };

export type Specimen = { subject: Subject,
/**
 * A number for each instruction of the function. One that came from another has the same, on either side.
 */
families: Array<number | null>, };

/**
 * A step in the list.
 */
export type StepEntry = { step: number, title: string,
/**
 * Its options, or its subject.
 */
detail: string,
/**
 * Whether it is shown from its record.
 */
recorded: boolean,
/**
 * Why it does not apply to the text as it is now, if it does not. It then changes nothing.
 */
lapsed?: string | null,
/**
 * Prerequisites, or the passes of a recovery.
 */
parts: Array<PartEntry>,
/**
 * The parts that may have [claims](super::Command::Claim). A pass's own part, which does not fold, is among them.
 */
claims: Array<number>,
/**
 * The steps that were taken from the same place on other branches.
 */
branches: Array<Branch>,
/**
 * For each pass that was run right after it and changed nothing, why.
 */
idle?: Array<Remark>, };

export type Steps = "all" | "branch" | "result" | "given";

/**
 * The role of a token, for syntax colours.
 */
export type Style = "plain" | "opcode" | "keyword" | "type" | "value" | "global" | "label" | "literal" | "aside";

/**
 * A function, and a module that has all that it needs.
 */
export type Subject = { module: string, function: string,
/**
 * What lifted code expects to find at fixed addresses.
 */
segments: Array<Segment>, };

/**
 * The two sides of a comparison, ready to be run.
 */
export type Subjects = {
/**
 * `None` if there is no IR before the step, or if the function had other parameters there.
 */
before: Subject | null, after: Subject,
/**
 * Each as it is declared: `i64 %n`.
 */
parameters: Array<string>,
/**
 * The indices of those that a lifted function only passes through. Nobody need be asked for them.
 */
passed_through: Array<number>,
/**
 * An input to start from.
 */
sample: RunInput,
/**
 * Whether it is lifted code that is not recovered, and so takes its arguments in the CPU's state.
 */
is_state_ir: boolean, };

/**
 * A pane beside the code.
 */
export type Tab = "lab" | "analysis" | "trips" | "run" | "proof" | "paths" | "cpu" | "source" | "graph";

/**
 * How many lines a step touched.
 */
export type Tally = { added: number, removed: number, changed: number, moved: number, };

/**
 * It is done when one step of the student's meets all its goals.
 */
export type Task = {
/**
 * In Markdown.
 */
text: string,
/**
 * The function that the goals are about, without its `@`.
 */
function: string, goals: Array<Goal>, };

export type TaskMark = { is_done: boolean,
/**
 * The step that does it, or that comes nearest.
 */
step: number | null,
/**
 * What is missing, in words.
 */
comment: string, };

export type Trial = { "decided": TaskMark } | { "open": { function: string, goals: Array<Goal>, candidates: Array<Candidate>, } };

/**
 * One of the ways to draw a function's trips.
 */
export type Trips = {
/**
 * The titles of all, and the index of this one.
 */
views: Array<string>, view: number, picture: Picture,
/**
 * Why no arrow is reversed in it, although a pass has objected.
 */
caveat: string | null, };

/**
 * The unwinding assertion: that no input takes a loop or a recursion past the bound.
 */
export type Unwinding = "holds" | "fails" | "unknown";

export type Verdict = "proved" | "conditional" | "bounded" | "tested" | "refuted" | "not-applicable" | "unknown";

/**
 * What a student types.
 */
export type Work = { name: string,
/**
 * By the task's index.
 */
answers: Array<string>, };
