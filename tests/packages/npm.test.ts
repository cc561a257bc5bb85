// The npm package in Node, under the TypeScript checker, and in a plain page.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { test } from "node:test";

import { chromium } from "@playwright/test";
import { type Command, init, Session } from "liftlab";

import { serve } from "../browser/site.ts";
import { removeDeadCode } from "./consumer.ts";
import { inCheckout, output } from "./installed.ts";
import { Recorder } from "./recorder.ts";

const REMOVED = { target: "define i32 @f(i32 %x) {\nentry:\n  ret i32 %x\n}", verdicts: ["proved", "refuted"] };

/** Gets one reply and one answer of each kind. */
function tour(): Recorder {
  const wasm = new Recorder();
  wasm.ask("problem", { command: "open", name: "f.ll", content: { text: "define i32 @f( {" } });
  wasm.ask("passes", { command: "passes" });
  wasm.open(inCheckout("static/examples/sum-riscv64.o"));
  wasm.ask("cpu", { command: "cpu" });

  const { lab } = wasm.open(inCheckout("core/liftlab/tests/samples/lab-1.json"));
  assert(lab);
  wasm.open(inCheckout("static/examples/sum.ll"));
  wasm.ask("outline", { command: "set-lab", lab });
  wasm.ask("loop", { command: "loop", function: "sum", header: "for.cond" });
  const { place, steps } = wasm.ask("outline", { command: "apply", pipeline: "loop-unroll<count=4>" });
  wasm.ask("declined", { command: "apply", pipeline: "loop-unroll-and-jam<count=2>" });
  wasm.ask("rows", { command: "rows", first: 0, count: 20 });
  wasm.ask("mentions", { command: "mentions", side: "after", row: 0, span: 0 });
  wasm.ask("row", { command: "find", block: "entry" });
  wasm.ask("text", { command: "editable" });
  wasm.ask("graph", { command: "graph", kind: "flow" });
  wasm.ask("proof", { command: "proof" });
  wasm.ask("link", { command: "link", site: "https://example.org/", selection: { steps: "result" } });
  wasm.ask("story", { command: "story" });
  wasm.save({ svg: "dominators" });

  const part = steps.at(-1)?.claims.at(-1) ?? 0;
  const claim = wasm.ask("claim", { command: "claim", step: place.step, part, index: 0 });
  assert(claim);
  assert.equal(wasm.perform("judgements", { judge: [claim] })[0]?.verdict, "proved");
  const { after: subject, sample: input } = wasm.ask("subjects", { command: "subjects" });
  wasm.perform("run", { run: { subject, input, steps: 5 } });
  wasm.perform("paths", { explore: { subject, options: { paths: 2 } } });
  wasm.perform("marks", { mark: wasm.ask("attempt", { command: "attempt" }) });
  wasm.perform("problem", { check: { source: ["f.ll", { text: "define" }] } });
  return wasm;
}

await test("a session says that it needs init, which can be tried again", async () => {
  assert.throws(() => new Session(), /await init\(\) first/);
  await assert.rejects(init(new Uint8Array(8)), WebAssembly.CompileError);
  await Promise.all([init(), init()]);
});

await test("it works in Node", async () => {
  assert.deepEqual(await removeDeadCode(), REMOVED);
});

await test("the example in its readme works", () => {
  const example = /```js\n(.*?)```/s.exec(readFileSync("node_modules/liftlab/README.md", "utf8"))?.[1];
  assert.equal(output(process.execPath, ["--input-type=module"], example), "proved\n");
});

await test("a bad request is refused, and the session lives on", () => {
  const session = new Session();
  for (const request of [{ command: "levitate" }, "undo", undefined]) {
    assert.match(JSON.stringify(session.handle(request as unknown as Command)), /^{"problem":.*this is no command/);
  }
  for (const first of [2 ** 53, NaN]) {
    assert.throws(() => session.handle({ command: "rows", first, count: 1 }), /`first` is .* below 2\^53/);
  }
  assert.match(JSON.stringify(session.handle({ command: "passes" })), /mem2reg/);
});

await test("its types fit a consumer, and what it really says", () => {
  const wasm = tour();
  const exchanges = `
    import type { Answer, Command, Job, Reply } from "liftlab";
    type Exchange = ["command", Command, Reply] | ["job", Job, Answer];
    export const exchanges: Exchange[] = ${JSON.stringify(wasm.exchanges, null, 1)};`;
  writeFileSync("exchanges.ts", exchanges);
  copyFileSync(inCheckout("tests/packages/consumer.ts"), "consumer.ts");
  const options = ["--strict", "--module", "nodenext", "--target", "es2022", "consumer.ts", "exchanges.ts"];
  output(inCheckout("node_modules/.bin/tsc"), options);
  wasm.assertSameNatively();
});

await test("it works in a plain page", async (context) => {
  copyFileSync(inCheckout("tests/packages/page.html"), "index.html");
  const site = await serve(process.cwd());
  context.after(() => {
    site.close();
  });
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  context.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(site.url);
  assert.equal(await page.locator("output:not(:empty)").textContent({ timeout: 90_000 }), JSON.stringify(REMOVED));
});
