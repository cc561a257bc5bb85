//! The commands, in three kinds.
//!
//! A front end sees one flat enum, as the JSON has it. A session takes that apart into an enum for each kind, so that it
//! can match each in full, and the compiler points out a command that nothing handles.

use serde::{Deserialize, Serialize};

use super::{
    Analysis, Content, Export, GraphKind, Judgement, Lab, Layout, Notation, Place, Position, Selection, Side, Steps,
    Work,
};
#[cfg(doc)]
use super::{CpuView, Job, Outline, Problem, Reply};

/// Makes of one list: `Command` with all the variants, an enum for each kind, and `Request`, which holds any of those.
macro_rules! commands {
    ($($kind:ident {
        $($(#[$doc:meta])* $name:ident $({ $($(#[$option:meta])* $field:ident: $ty:ty),* $(,)? })?,)*
    })*) => {
        /// A request. Each gets exactly one [`Reply`]; one that ends in a [`Problem`] has changed nothing.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
        #[serde(tag = "command", rename_all = "kebab-case")]
        #[cfg_attr(feature = "typescript", ts(optional_fields = nullable))]
        #[non_exhaustive]
        pub enum Command {
            $($($(#[$doc])* $name $({ $($(#[$option])* $field: $ty),* })?,)*)*
        }

        impl Command {
            fn kind(&self) -> Kind {
                match self {
                    $($(Command::$name { .. } => Kind::$kind,)*)*
                }
            }
        }

        #[derive(PartialEq)]
        enum Kind {
            $($kind,)*
        }

        $(
            #[cfg(feature = "transforms")]
            pub(crate) enum $kind {
                $($name $({ $($field: $ty),* })?,)*
            }
        )*

        #[cfg(feature = "transforms")]
        pub(crate) enum Request {
            $($kind($kind),)*
        }

        #[cfg(feature = "transforms")]
        impl From<Command> for Request {
            fn from(command: Command) -> Self {
                match command {
                    $($(Command::$name $({ $($field),* })? => Request::$kind($kind::$name $({ $($field),* })?),)*)*
                }
            }
        }
    };
}

commands! {
    // These replace all that a session has.
    Opening {
        /// Starts over with C, IR, a binary, a compiler's log, a trace file or a link; which it is, is detected.
        Open { name: String, content: Content },
        /// Starts over with C or IR, and one step that leads to another such text. Each comes with its name.
        /// Without a target, the source has both `@src` and `@tgt`.
        OpenPair { source: (String, Content), target: Option<(String, Content)>, hint: Option<(String, Content)> },
        /// Starts over with machine code, for this guest and at this hexadecimal address in place of a guess.
        Lift { name: String, content: Content, guest: Option<String>, base: Option<String> },
    }
    // These change the trace or the view of it, and are answered with the new outline.
    Change {
        /// Keeps the source code that the input was compiled from with the trace.
        Attach { source: String },
        /// Puts another text in the place of an input that is C or IR, and makes every step again on that. Steps keep
        /// their numbers and notes, and one that no longer applies is listed as lapsed.
        Retype { text: String },
        /// Runs a pipeline on the chosen function of the step that is shown. After an undo, this starts a branch.
        Apply { pipeline: String },
        /// Makes a step of a text that [`Command::Editable`] gave and the user has changed.
        Edit { text: String },
        /// Sets the note on the step that is shown, in Markdown. An empty one is none.
        Note { text: String },
        /// Makes the trace a lab that starts at the step that is shown, or with `None` an ordinary trace again. Each
        /// answer stays with its task.
        SetLab { lab: Option<Lab> },
        /// Keeps what the student has typed.
        SetWork { work: Work },
        /// Runs the command of a step that is shown from its record again, as a new branch.
        Rerun,
        /// Makes a step that takes the likeliest signatures in place of those of the exact recovery that is shown. It
        /// claims no refinement.
        Guess,
        /// Like [`Command::Guess`], but goes by declarations in C, such as `int sum(int *, long)`, and guesses nothing.
        Declare {
            prototypes: String,
        },
        /// Goes to the previous step.
        Undo,
        /// Goes to the next step, on the branch that was last visited.
        Redo,
        /// Goes to any step.
        Show { place: Place },
        /// Narrows the view and later passes to one function, or with `None` widens them to the module.
        Choose { function: Option<String> },
        /// Chooses how the two sides are shown.
        Layout { layout: Layout },
        /// Chooses whether IR is shown as it is, or as C.
        Notation { notation: Notation },
        /// Compares each step with this place, on any branch, or with `None` with what came just before it.
        Compare { with: Option<Place> },
        /// Shows one of the step's groups of edits, or with `None` all of them.
        Play { group: Option<usize> },
        /// Marks, at every step, what a line came from and what it became. If the span with this index is a byte or a
        /// value, that is followed instead. Following the same again clears the marks.
        Follow { side: Side, row: usize, span: Option<usize> },
        /// Follows the expression at a place in C, or the instruction on that line of IR. If there is none, it clears the
        /// marks.
        FollowSource { at: Position },
        /// Follows the guest instruction that is so many after the one in the [`CpuView`].
        FollowGuest { by: isize },
        /// Marks what the followed instruction depends on, or what it can affect.
        Slice { forward: bool },
        /// Clears the marks.
        Unfollow,
    }
    // These change nothing.
    Query {
        /// Asks for the [`Outline`].
        Outline,
        /// Asks for what is known of each function that can be chosen.
        Functions,
        /// Asks what [`Command::Guess`] would make of the chosen function.
        Prototype,
        /// Asks for a window of the comparison that the outline describes.
        Rows { first: usize, count: usize },
        /// Asks where the value in a span is defined and used.
        Mentions { side: Side, row: usize, span: usize },
        /// Asks for the row at which a block of the result begins.
        Find { block: String },
        /// Asks for the text of the chosen function, or of the module, to edit.
        Editable,
        /// Tries each transform on the loop with this header, and changes nothing.
        Loop { function: String, header: String },
        /// Asks for a graph of the chosen function.
        Graph { kind: GraphKind },
        /// Asks what an analysis knows of the chosen function after so many rounds, or else in the end.
        Analyze { analysis: Analysis, round: Option<usize> },
        /// Asks for the chosen function's loops on both sides of the step, or else of a pipeline that was refused here.
        Nests { refused: Option<String> },
        /// Asks for the guest instruction that is followed, or else the function's first.
        Cpu,
        /// Asks for the step's certificate for the chosen function.
        Proof,
        /// Asks for the chosen function on both sides, for a [`Job`].
        Subjects,
        /// Asks for any function at any place, for a [`Job`].
        Subject { place: Place, function: String },
        /// Asks for one of the claims that a part makes about a function, or about all. They are numbered from 0. An edit
        /// by hand makes its claim about what was edited, whichever function is asked for.
        Claim { step: usize, part: usize, function: Option<String>, index: usize },
        /// Asks for the claim that the C of the chosen function, at the step that is shown, means what its IR does.
        ClaimOfC,
        /// Asks for a judgement on a part with the names of the view, such as `%39`, for those that a hint invents.
        Reword { step: usize, part: usize, judgement: Box<Judgement> },
        /// Asks for the table of passes.
        Passes,
        /// Asks for a file to save.
        Export { what: Export },
        /// Asks for a link that opens a part of the trace on `site`.
        Link {
            site: String,
            #[serde(default)]
            #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
            selection: Selection,
        },
        /// Says that the user has paused. The steps on either side are made ready, so that going there is quick.
        Prepare,
        /// Asks for steps at once, to make a document of. Of all steps, those of the branch are taken.
        Story {
            #[serde(default)]
            #[cfg_attr(feature = "typescript", ts(as = "Option<_>", optional))]
            steps: Steps,
        },
        /// Asks for what a [`Job`] needs to mark the lab's tasks.
        Attempt,
    }
}

impl Command {
    /// Whether it replaces all that a session has.
    pub fn is_opening(&self) -> bool {
        self.kind() == Kind::Opening
    }

    /// Whether a new session must be given this command again to take over from one that was lost.
    pub fn is_history(&self) -> bool {
        use Command::{Follow, FollowGuest, FollowSource, Play, Slice, Unfollow};
        let only_points = matches!(
            self,
            Play { .. } | Follow { .. } | FollowSource { .. } | FollowGuest { .. } | Slice { .. } | Unfollow
        );
        self.kind() != Kind::Query && !only_points
    }
}
