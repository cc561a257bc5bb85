// How the benchmarks take a time, a long task and a worker's memory.
import type { BrowserContext, Page } from "@playwright/test";

import type { Playground } from "../playground.ts";

declare global {
  interface Window {
    /** Resolves to the milliseconds from the next input to the paint after an element has changed. */
    timing: Promise<number>;
    longestTask: number;
  }
}

export function report(work: string, figure: number, goal: number, unit: string): void {
  console.log(`${work.padEnd(58)} ${figure.toFixed(unit === "MB" ? 2 : 0).padStart(6)} ${unit} (goal: ${goal})`);
}

export function median(times: number[]): number {
  return times.toSorted((a, b) => a - b)[times.length >> 1] ?? NaN;
}

/** Times an action, from its first event to the end of the frame in which the text of an element has changed. */
export async function time(page: Page, selector: string, act: () => Promise<unknown>): Promise<number> {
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
export async function timeOpening(playground: Playground, name: string, bytes: Buffer): Promise<number> {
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

export async function watchTasks(page: Page): Promise<void> {
  await page.evaluate(() => {
    window.longestTask = 0;
    new PerformanceObserver((list) => {
      window.longestTask = Math.max(window.longestTask, ...list.getEntries().map((entry) => entry.duration));
    }).observe({ type: "longtask" });
  });
}

/** The browser reports only tasks of 50 ms or more. */
export async function reportLongestTask(page: Page): Promise<void> {
  report("  longest task on the main thread, 0 if under 50", await page.evaluate(() => window.longestTask), 100, "ms");
}

/** A worker's memory is not exported to its script, so it is noted when the module is made. */
export async function watchMemory(context: BrowserContext): Promise<void> {
  await context.route(/(worker|checker)\.js$/, async (route) => {
    const note = `{ const make = WebAssembly.instantiateStreaming; WebAssembly.instantiateStreaming = async (...given) => {
      const made = await make(...given); self.memory = made.instance.exports.memory; return made; }; }`;
    await route.fulfill({ contentType: "text/javascript", body: note + (await (await route.fetch()).text()) });
  });
}

/** In megabytes. A module's memory never shrinks, so this is its peak. */
export async function memoryOf(page: Page, name: "worker" | "checker"): Promise<number> {
  const worker = page.workers().findLast((candidate) => candidate.url().endsWith(`/${name}.js`));
  const bytes = await worker?.evaluate(() => (self as unknown as { memory: WebAssembly.Memory }).memory.buffer.byteLength);
  return (bytes ?? NaN) / 1e6;
}
