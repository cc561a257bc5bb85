// How quickly the page answers: ./x bench-browser
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { expect, type Playground, ROOT, test } from "../playground.ts";
import { loops } from "../shapes.ts";
import { median, memoryOf, report, reportLongestTask, time, timeOpening, watchMemory } from "./measuring.ts";

const LIBC = ["/lib/x86_64-linux-gnu/libc.so.6", "/lib/aarch64-linux-gnu/libc.so.6", "/lib64/libc.so.6"];

/** The files that are asked for until the code is in the document, which is all that its picture can have waited for. */
async function firstPicture(playground: Playground, address: string): Promise<number> {
  const { page, site } = playground;
  const fetched = new Set<string>();
  let isShown = false;
  page.context().on("request", (request) => isShown || fetched.add(request.url().slice(site.length).split("#")[0] || "index.html"));
  await page.exposeFunction("shown", () => (isShown = true));
  await page.addInitScript(() => {
    const { shown } = window as unknown as { shown: () => void };
    new MutationObserver(() => {
      if (document.querySelector(".comparison .line")) shown();
    }).observe(document, { childList: true, subtree: true });
  });
  await page.goto(address);
  await expect(playground.remarks).toContainText("proved");
  // The code's typeface is asked for only by that picture, and belongs to it.
  const typefaces = readdirSync(join(ROOT, "dist", release())).filter((name) => name.endsWith(".woff2"));
  for (const name of typefaces) fetched.add(`${release()}/${name}`);
  return [...fetched].reduce((sum, file) => sum + gzipped(file), 0);
}

const release = () => readdirSync(join(ROOT, "dist")).find((name) => name.startsWith("release")) ?? "";
const gzipped = (file: string) => gzipSync(readFileSync(join(ROOT, "dist", file))).length / 1e6;

test("the first picture", async ({ playground, elsewhere }) => {
  report("The first screen, gzipped", await firstPicture(playground, playground.site), 1.5, "MB");
  report("A link to it", await firstPicture(elsewhere, await playground.copyLink()), 1.5, "MB");
  for (const name of readdirSync(join(ROOT, "dist", release())).filter((file) => /\.wasm$|^editor/.test(file))) {
    console.log(`  ${name}: ${gzipped(join(release(), name)).toFixed(2)} MB`);
  }
});

test("passes and steps on 1,000 instructions", async ({ playground, page }) => {
  await playground.visit();
  await timeOpening(playground, "loops.ll", Buffer.from(loops("f", 100)));
  const pipelines = ["loop-simplify", "loop-rotate", "simplifycfg", "lower-gep", "hardware-loops", "loop-unroll<count=2>"];
  for (const pipeline of pipelines) {
    const times = [];
    for (let round = 0; round < 3; round++) {
      await playground.button("Transform…").click();
      await page.getByLabel("Pipeline", { exact: true }).fill(pipeline);
      times.push(await time(page, "[aria-current=step]", () => playground.button("Apply").click()));
      await playground.checked();
      await playground.show("input");
    }
    report(`${pipeline}, from click to paint`, median(times), 100, "ms");
  }
  await playground.apply("loop-rotate,simplifycfg,loop-simplify,lower-gep,simplifycfg");
  await playground.checked();
  const times = [];
  for (let round = 0; round < 40; round++) {
    // Four steps back and four forward, at four a second.
    await page.waitForTimeout(250);
    times.push(await time(page, "[aria-current=step]", () => page.keyboard.press(round % 8 < 4 ? "ArrowLeft" : "ArrowRight")));
  }
  report("Undo or redo, from key to paint", median(times), 30, "ms");
  await reportLongestTask(page);
});

test("the C of 1,000 instructions", async ({ playground, page }) => {
  await playground.visit();
  await timeOpening(playground, "loops.ll", Buffer.from(loops("f", 100)));
  for (const pipeline of ["loop-simplify", "loop-rotate", "lower-gep"]) {
    await playground.apply(pipeline);
    await playground.checked();
    const times = [];
    for (let round = 0; round < 3; round++) {
      // The page comes to rest, as it would while someone reads.
      await page.waitForTimeout(1000);
      times.push(await time(page, ".comparison .line", () => playground.button("C").click()));
      await playground.button("IR").click();
    }
    report(`The C of both sides of ${pipeline}, the first time`, times[0] ?? NaN, 100, "ms");
    report("  the median of three", median(times), 100, "ms");
  }
});

test("opening large inputs", async ({ playground, page }) => {
  await playground.visit();
  await playground.checked();
  const functions = Array.from({ length: 750 }, (_, n) => loops(`f${n}`, 10)).join("");
  const lines = functions.split("\n").length;
  report(`Opening ${lines} lines of IR`, await timeOpening(playground, "large.ll", Buffer.from(functions)), 1500, "ms");
  await playground.idle();
  await reportLongestTask(page);

  const libc = LIBC.find((path) => existsSync(path));
  if (!libc) throw new Error("this benchmark needs glibc");
  report("Opening glibc, and fetching the lifter", await timeOpening(playground, "libc.so.6", readFileSync(libc)), 1500, "ms");
  await playground.idle();
  await reportLongestTask(page);
});

test("laying out 500 blocks", async ({ playground, page }) => {
  await playground.visit();
  await playground.tab("Proof");
  await timeOpening(playground, "loops.ll", Buffer.from(loops("f", 166)));
  report("Laying out 500 blocks, from click to paint", await time(page, ".graph", () => playground.tab("Graph")), 300, "ms");
  await playground.button("Fit").click();
  await reportLongestTask(page);
});

test("memory for 500 steps", async ({ playground, page, context }) => {
  await watchMemory(context);
  await playground.visit();
  await timeOpening(playground, "loops.ll", Buffer.from(loops("f", 100)));
  // Each of these rewrites a part of every loop, and none makes the function grow for good.
  await playground.apply(Array.from({ length: 250 }, () => "loop-simplify,simplifycfg").join(","));
  await expect(playground.button("480 earlier steps")).toBeVisible();
  for (let round = 0; round < 20; round++) await time(page, "[aria-current=step]", () => page.keyboard.press("ArrowLeft"));
  report("Memory of the worker after 500 steps", await memoryOf(page, "worker"), 100, "MB");
  await reportLongestTask(page);
});
