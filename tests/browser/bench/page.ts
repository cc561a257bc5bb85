// How quickly the page answers: ./x bench-browser
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import type { Page } from "@playwright/test";

import { expect, type Playground, ROOT, test } from "../playground.ts";

const LIBC = ["/lib/x86_64-linux-gnu/libc.so.6", "/lib/aarch64-linux-gnu/libc.so.6", "/lib64/libc.so.6"];

declare global {
  interface Window {
    /** Resolves to the milliseconds from the next input to the paint after an element has changed. */
    timing: Promise<number>;
    longestTask: number;
  }
}

function report(work: string, figure: number, goal: number, unit: string): void {
  console.log(`${work.padEnd(58)} ${figure.toFixed(unit === "MB" ? 2 : 0).padStart(6)} ${unit} (goal: ${goal})`);
}

function median(times: number[]): number {
  return times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;
}

/** Loops of ten instructions in three blocks each, one after another. */
function loops(name: string, count: number): string {
  const loop = (n: number) => `
head${n}:
  %i${n} = phi i64 [ 0, %${n ? `head${n - 1}` : "entry"} ], [ %next${n}, %latch${n} ]
  %more${n} = icmp slt i64 %i${n}, %n
  br i1 %more${n}, label %body${n}, label %head${n + 1}
body${n}:
  %at${n} = getelementptr i32, ptr %p, i64 %i${n}
  %old${n} = load i32, ptr %at${n}
  %new${n} = mul i32 %old${n}, ${n + 3}
  store i32 %new${n}, ptr %at${n}
  br label %latch${n}
latch${n}:
  %next${n} = add nsw i64 %i${n}, 1
  br label %head${n}`;
  const body = Array.from({ length: count }, (_, n) => loop(n)).join("");
  return `define void @${name}(ptr %p, i64 %n) {\nentry:\n  br label %head0${body}\nhead${count}:\n  ret void\n}\n`;
}

/** Times an action, from its first event to the end of the frame in which the text of an element has changed. */
async function time(page: Page, selector: string, act: () => Promise<unknown>): Promise<number> {
  await page.evaluate((watched) => {
    const read = () => document.querySelector(watched)?.textContent;
    const [before, done] = [read(), new AbortController()];
    let start: number | undefined;
    for (const name of ["keydown", "click", "drop"]) {
      addEventListener(name, (event) => (start ??= event.timeStamp), { capture: true, signal: done.signal });
    }
    window.timing = new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!read() || read() === before) return;
        observer.disconnect();
        done.abort();
        // A message that is posted during a frame is handled once that frame is painted.
        requestAnimationFrame(() => {
          const channel = new MessageChannel();
          channel.port1.onmessage = () => {
            resolve(performance.now() - (start ?? NaN));
          };
          channel.port2.postMessage(null);
        });
      });
      observer.observe(document.body, { childList: true, subtree: true, characterData: true });
    });
  }, selector);
  await act();
  return page.evaluate(() => window.timing);
}

/** The file is made beforehand, so that making it is not counted. */
async function timeOpening(playground: Playground, name: string, bytes: Buffer): Promise<number> {
  const { page } = playground;
  await page.evaluate(() => { document.body.append(Object.assign(document.createElement("input"), { type: "file", id: "given", hidden: true })); });
  await page.locator("#given").setInputFiles({ name, mimeType: "", buffer: bytes });
  const dataTransfer = await page.evaluateHandle(() => {
    const [data, input] = [new DataTransfer(), document.querySelector<HTMLInputElement>("#given")];
    for (const file of input?.files ?? []) data.items.add(file);
    input?.remove();
    return data;
  });
  await watchTasks(page);
  return time(page, ".subject-name", () => page.dispatchEvent("main", "drop", { dataTransfer }));
}

async function watchTasks(page: Page): Promise<void> {
  await page.evaluate(() => {
    window.longestTask = 0;
    new PerformanceObserver((list) => {
      window.longestTask = Math.max(window.longestTask, ...list.getEntries().map((entry) => entry.duration));
    }).observe({ type: "longtask" });
  });
}

/** The browser reports only tasks of 50 ms or more. */
async function reportLongestTask(page: Page): Promise<void> {
  report("  longest task on the main thread, 0 if under 50", await page.evaluate(() => window.longestTask), 100, "ms");
}

test("first load", async ({ playground, context }) => {
  const fetched = new Set<string>();
  context.on("request", (request) => fetched.add(request.url().slice(playground.site.length) || "index.html"));
  await playground.visit();
  const size = (file: string) => gzipSync(readFileSync(join(ROOT, "dist", file))).length / 1e6;
  const first = [...fetched].filter((file) => !file.includes("checker"));
  report("First load, gzipped", first.reduce((sum, file) => sum + size(file), 0), 1.5, "MB");
  const release = readdirSync(join(ROOT, "dist")).find((name) => name.startsWith("release")) ?? "";
  for (const name of ["checker", "lifter"]) console.log(`  later: the ${name}, ${size(join(release, `${name}.wasm`)).toFixed(2)} MB`);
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
  // The worker's memory is not exported to its script, so it is noted when the module is made.
  await context.route("**/worker.js", async (route) => {
    const note = `{ const make = WebAssembly.instantiateStreaming; WebAssembly.instantiateStreaming = async (...given) => {
      const made = await make(...given); self.memory = made.instance.exports.memory; return made; }; }`;
    await route.fulfill({ contentType: "text/javascript", body: note + (await (await route.fetch()).text()) });
  });
  await playground.visit();
  await timeOpening(playground, "loops.ll", Buffer.from(loops("f", 100)));
  // Each of these rewrites a part of every loop, and none makes the function grow for good.
  await playground.apply(Array.from({ length: 250 }, () => "loop-simplify,simplifycfg").join(","));
  await expect(playground.button("480 earlier steps")).toBeVisible();
  for (let round = 0; round < 20; round++) await time(page, "[aria-current=step]", () => page.keyboard.press("ArrowLeft"));
  const worker = page.workers().find((candidate) => candidate.url().endsWith("/worker.js"));
  const core = await worker?.evaluate(() => (self as unknown as { memory: WebAssembly.Memory }).memory.buffer.byteLength);
  report("Memory of the worker after 500 steps", (core ?? NaN) / 1e6, 100, "MB");
  await reportLongestTask(page);
});
