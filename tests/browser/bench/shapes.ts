// How time and memory grow on the hard shapes, from a tenth of their size: ./x bench-browser
import { test } from "../playground.ts";
import { PASSES, SHAPES } from "../shapes.ts";
import { memoryOf, time, timeOpening, watchMemory } from "./measuring.ts";

for (const shape of SHAPES) {
  for (const size of [shape.size / 10, shape.size]) {
    const name = shape.name(size.toLocaleString("en"));
    test(name, async ({ playground, page, context }) => {
      await watchMemory(context);
      await playground.visit();
      await playground.checked();
      const open = await timeOpening(playground, "shape.ll", Buffer.from(shape.text(size)));
      await playground.idle();
      await playground.button("Transform…").click();
      await page.getByLabel("Pipeline", { exact: true }).fill(PASSES.join(","));
      const passes = await time(page, "[aria-current=step]", () => playground.button("Apply").click());
      const shown = await page.evaluate(() => performance.now());
      await page.waitForFunction(() => !document.querySelector(".verdict-badge.checking"));
      const checks = (await page.evaluate(() => performance.now())) - shown;
      const undo = await time(page, "[aria-current=step]", () => page.keyboard.press("ArrowLeft"));
      await playground.idle();

      const times = { open, passes, checks, undo, "longest task": await page.evaluate(() => window.longestTask) };
      const memory = { worker: await memoryOf(page, "worker"), checker: await memoryOf(page, "checker") };
      const list = (figures: Record<string, number>, unit: string) =>
        Object.entries(figures).map(([what, figure]) => `${what} ${figure.toFixed(0)} ${unit}`);
      console.log(`${name}: ${[...list(times, "ms"), ...list(memory, "MB")].join(", ")}`);
    });
  }
}
