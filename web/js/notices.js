// The licence notices of all that is compiled or bundled into a release. `node web/js/notices.js CRATE` prints a crate's.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";

/** @typedef {{ name: string, version: string, license: string | null, authors?: string[], folder: string }} Component */
/** @typedef {Omit<Component, "folder"> & { source: string | null, manifest_path: string }} Crate */

const TARGET = "wasm32-unknown-unknown";
const PREFACE = `liftlab is under the MIT licence or the Apache License 2.0, at your option. So is Rust's standard library,
which it contains. It also contains the packages below, each above the notices that it comes with.`;

/** @param {string[]} words */
function cargo(...words) {
  return execFileSync(process.env.CARGO ?? "cargo", [...words, "--locked", "--quiet"], { encoding: "utf8", maxBuffer: 1 << 28 });
}

/**
 * The crates of others that are linked into these.
 * @param {string[]} roots
 * @returns {Component[]}
 */
export function cratesIn(roots) {
  const chosen = roots.flatMap((root) => ["--package", root]);
  const tree = cargo("tree", ...chosen, "--target", TARGET, "--edges", "normal,no-proc-macro", "--prefix", "none");
  const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
  /** @type {unknown} */
  const metadata = JSON.parse(cargo("metadata", "--format-version", "1", "--filter-platform", TARGET));
  return /** @type {{ packages: Crate[] }} */ (metadata).packages
    .filter((crate) => crate.source && linked.has(`${crate.name} v${crate.version}`))
    .map((crate) => ({ ...crate, folder: dirname(crate.manifest_path) }));
}

/**
 * The npm packages that these files belong to.
 * @param {string[]} files
 * @returns {Component[]}
 */
export function packagesOf(files) {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  return [...folders].sort().map((folder) => {
    /** @type {unknown} */
    const manifest = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    return { .../** @type {Component} */ (manifest), folder };
  });
}

/**
 * Components with the same notices share one copy of them.
 * @param {Component[]} components
 */
export function notices(components) {
  /** @type {Map<string, string[]>} */
  const holders = new Map();
  for (const { name, version, license, authors, folder } of components) {
    const entries = readdirSync(folder, { withFileTypes: true });
    const files = entries.filter((entry) => entry.isFile() && /^(licen[cs]e|copying|copyright|notice|unlicense)/i.test(entry.name));
    const texts = files.map((file) => file.name).sort().map((file) => readFileSync(join(folder, file), "utf8").trim());
    if (!license && texts.length === 0) throw new Error(`${name} ${version} states no licence`);
    const by = texts.length === 0 && authors?.length ? `, by ${authors.join(", ")}` : "";
    for (const text of texts.length > 0 ? texts : ["These name their licence, and come with no text of it."]) {
      holders.set(text, [...(holders.get(text) ?? []), `${name} ${version} (${license ?? "see below"})${by}`]);
    }
  }
  const sections = [...holders].map(([text, names]) => `${names.join("\n")}\n\n${text}`);
  return `${[PREFACE, ...sections].join(`\n\n${"=".repeat(100)}\n`)}\n`;
}

if (process.argv[1] === import.meta.filename) process.stdout.write(notices(cratesIn(process.argv.slice(2))));
