// Trunk's last step. Bundles the scripts and styles, and moves everything but index.html into one folder that is named
// for its contents, so that no cache can pair the page of one release with the worker of another.
import { createHash } from "node:crypto";
import { copyFile, mkdir, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import process from "node:process";

import { build } from "esbuild";

const staging = process.env.TRUNK_STAGING_DIR;
if (!staging) throw new Error("this script is a hook of Trunk: run ./x build");
const release = join(staging, "release");
await mkdir(release);

const modules = ["page", "worker", "lifter", "checker"];
const glue = Object.fromEntries(modules.map((name) => [`liftlab-${name}`, join(staging, `liftlab-${name}.js`)]));
await build({
  entryPoints: {
    boot: "web/js/boot.ts",
    worker: "web/js/worker.ts",
    checker: "web/js/checker.ts",
    style: "static/styles/index.css",
  },
  outdir: release,
  alias: { ...glue, "liftlab-shelf": "./web/js/shelf.ts" },
  bundle: true,
  minify: true,
  format: "esm",
  loader: { ".woff2": "file", ".svg": "dataurl" },
  logLevel: "warning",
});
await Promise.all([
  ...Object.values(glue).map((file) => rm(file)),
  ...modules.map((name) => rename(join(staging, `liftlab-${name}_bg.wasm`), join(release, `${name}.wasm`))),
  copyFile("static/icon.svg", join(release, "icon.svg")),
  copyFile("node_modules/@fontsource-variable/inter/LICENSE", join(release, "inter.LICENSE.txt")),
  copyFile("node_modules/@fontsource/jetbrains-mono/LICENSE", join(release, "jetbrains-mono.LICENSE.txt")),
]);

const hash = createHash("sha256");
for (const file of (await readdir(release)).sort()) {
  hash.update(file).update(await readFile(join(release, file)));
}
const folder = `release-${hash.digest("hex").slice(0, 12)}`;
await rename(release, join(staging, folder));

const index = join(staging, "index.html");
const html = (await readFile(index, "utf8")).replace(/\s*<link data-trunk[^>]*>/g, "");
await writeFile(index, html.replaceAll('"release/', `"${folder}/`));
