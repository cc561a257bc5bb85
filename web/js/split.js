// Cuts the first worker's module into a core and some parts, so that a first picture waits only for the code that makes it.
//
// Binaryen's wasm-split leaves a placeholder for each function that it takes out, and `parts.ts` loads the part when one is
// called. So the cut decides only when code is fetched: wherever it is made, the module does the same.
import { execFileSync } from "node:child_process";
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

/**
 * A part has the functions whose names begin like this, and all that only they call. The first that matches counts.
 * One with a single caller needs `#[inline(never)]`, or it becomes a piece of that.
 */
const PARTS = {
  c: /^liftlab_c::(?!language|setting)/,
  decompiler: /^(liftlab_decompile::|liftlab::(decompiling|view::c_listing))/,
  ir: /^liftlab_ir::read::/,
  links: /^(zlib_rs::inflate|liftlab::format::(link::unpack|document::Document::(read|from_)))/,
  hints:
    /^(liftlab_crellvm::(?!extension|write::(file|write_certificate|spelling::quoted))|liftlab::(by_rules|evidence::(proof::proof|claims::claims_with_hint)|trace::(pairing|importing)))/,
  later:
    /^(liftlab_crellvm::|zip::|zlib_rs::deflate|codespan_reporting::|liftlab::(evidence::(proof|excerpts|hints::(?!has_hints|file_stem)|claims::claim(s|_at)\b)|running::sample|offers|lab::attempt|trace::(sharing|slimming|retyping)|session::export::(zip|.*::story)|format::document::Document::to_))/,
  loops:
    /^(liftlab::analyzing::(?!scratch)|liftlab_analysis::nest::|liftlab_passes::loops::(unroll::jam|nests|vectorize|peel|unswitch|reduce|indvars|pipeline|extract|float_iv|hardware|bogus))/,
  scalar: /^liftlab_passes::(scalar::(?!mem2reg|dce)|loops::licm)/,
  others: /^(liftlab_passes::(calls|memory|slice)|liftlab_analysis::(slice|dependence)::)/,
  numbers: /^(liftlab_ir::meaning::(intrinsic|float)::|rustc_apfloat::|num_bigint::)/,
};

/** The compiler merges equal functions under any one of their names, so the name of a small one says little. */
const SMALL_INSTRUCTIONS = 70;

/** @param {string} tool @param {string[]} options */
function binaryen(tool, options) {
  return execFileSync(tool, options, { encoding: "utf8", maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "pipe"] });
}

/** @param {string} module */
function survey(module) {
  const report = binaryen("wasm-opt", [module, "--print-call-graph", "--nm"]);
  /** @type {Map<string, { size: number, callees: string[] }>} */
  const functions = new Map();
  for (const [, name = "", size] of report.matchAll(/^ {4}(\S+) : (\d+)$/gm)) {
    functions.set(name, { size: Number(size), callees: [] });
  }
  for (const [, caller = "", callee = ""] of report.matchAll(/^ {2}"(.*)" -> "(.*)";/gm)) {
    functions.get(caller)?.callees.push(callee);
  }
  // The graph draws what is exported in grey, and what is in the table with round corners.
  const entries = [...report.matchAll(/^ {2}"(.*)" \[.*(gray|rounded)/gm)].map(([, name = ""]) => name);
  return { functions, entries };
}

/** The names of each part's functions. @param {string} module */
function assign(module) {
  const { functions, entries } = survey(module);
  /** @param {string} name */
  const partOf = (name) =>
    (functions.get(name)?.size ?? 0) > SMALL_INSTRUCTIONS
      ? Object.entries(PARTS).find(([, pattern]) => pattern.test(name.replace(/^</, "")))?.[0]
      : undefined;
  /** What some functions call, without going into another part. @param {string[]} starts @param {string} [part] */
  const reached = (starts, part) => {
    const all = new Set(starts.filter((name) => partOf(name) === part));
    for (const name of all) {
      for (const callee of functions.get(name)?.callees ?? []) if (!partOf(callee)) all.add(callee);
    }
    return all;
  };
  const core = reached(entries);
  const needs = Object.keys(PARTS).map((part) => reached([...functions.keys()], part));
  // What two parts share stays in the core, so that neither needs the other.
  /** @param {string} name */
  const hasOneUser = (name) => functions.has(name) && !core.has(name) && needs.filter((set) => set.has(name)).length === 1;
  return new Map(Object.keys(PARTS).map((part, index) => [part, [...(needs[index] ?? [])].filter(hasOneUser)]));
}

/**
 * Writes `worker.wasm`, and a `worker-PART.wasm` for each part. The module still has the names of its functions.
 * @param {string} module @param {string} folder
 */
export async function split(module, folder) {
  const [core, list] = [join(folder, "worker.wasm"), join(folder, "functions.txt")];
  let rest = module;
  const parts = assign(module);
  /** What wasm-split calls each function in `rest`. A module is written without names, and then it counts them from 0. */
  let aliases = new Map([...parts.values()].flat().map((name) => [name, name]));
  for (const [part, names] of parts) {
    if (names.length === 0) throw new Error(`no function is of the worker's part "${part}": see web/js/split.js`);
    await writeFile(list, names.map((name) => aliases.get(name)).join("\n"));
    const file = join(folder, `worker-${part}.wasm`);
    const naming = [`--placeholder-namespace=part:${part}`, "--import-namespace=core", "--export-prefix=%", "--symbolmap"];
    binaryen("wasm-split", [rest, `--split-funcs=@${list}`, ...naming, "-o1", core, "-o2", file]);

    const imported = WebAssembly.Module.imports(await WebAssembly.compile(await readFile(core)));
    const symbols = (await readFile(`${core}.symbols`, "utf8")).trim().split("\n");
    const defined = symbols.slice(imported.filter(({ kind }) => kind === "function").length);
    const numbers = new Map(defined.map((line, index) => [line.slice(line.indexOf(":") + 1), String(index)]));
    aliases = new Map([...aliases].map(([name, alias]) => [name, numbers.get(alias) ?? ""]));
    await Promise.all([rm(`${core}.symbols`), rm(`${file}.symbols`), rm(list)]);
    rest = core;
  }
}
