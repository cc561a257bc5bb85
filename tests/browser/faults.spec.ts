// Whatever goes wrong gets a plain message, loses no work, and leaves the page working.
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import { example, expect, ROOT, test } from "./playground.ts";

test("an error in pasted IR is marked, the text stays, and it can be mended", async ({ playground, page }) => {
  await playground.visit();
  const steps = await playground.steps.allTextContents();
  await playground.paste("define i32 @f(i32 %x) {\n  %y = add i32 %x, %z\n  ret i32 %y\n}\n");
  await expect(playground.alert).toContainText("line 2, column 20");
  await expect(page.locator(".fault")).toHaveText("%z");
  await playground.picture("bad-input");

  await page.keyboard.press("Escape");
  await expect(playground.steps).toHaveText(steps);
  await playground.button("Open").click();
  await page.getByLabel("Input", { exact: true }).getByText("%z").click();
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("x");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(playground.line("Input", "add")).toHaveText("%y = add i32 %x, %x");
});

test("C source is met with the command that turns it into IR", async ({ playground, page }) => {
  await playground.visit();
  await playground.drop("sum.c", await example("sum.c"));
  await expect(playground.alert).toContainText("-emit-llvm");
  await expect(page.getByLabel("Input", { exact: true })).toContainText("total += x[i]");
});

test("an object file that is cut short is refused", async ({ playground }) => {
  await playground.visit();
  await playground.drop("cut.o", (await example("sum-riscv64.o")).subarray(0, 100));
  await expect(playground.alert).toContainText("cut.o cannot be opened");
  await playground.button("Undo").click();
  await expect(playground.current).toContainText("mem2reg");
});

test("a misspelt pass gets a suggestion", async ({ playground }) => {
  await playground.visit();
  await playground.submit("loop-unrol<count=2>");
  await expect(playground.alert).toContainText(/did you mean .?loop-unroll/i);
});

test("a damaged link is refused, and the user's own work stays", async ({ playground, page }) => {
  await playground.visit();
  const link = await playground.copyLink();
  await playground.show("mem2reg");
  await page.goto(link.slice(0, -40));
  await expect(playground.alert).toContainText("damaged");
  await expect(playground.current).toContainText("mem2reg");
});

test("a step that today's pass would do otherwise is shown as recorded", async ({ playground }) => {
  await playground.visit();
  await playground.drop("old.json", await readFile(join(ROOT, "core/liftlab/tests/samples/differs-1.json")));
  await expect(playground.current).toContainText("recorded");
  await expect(playground.line("After", "%kept")).toBeVisible();
  await playground.picture("recorded");
  await playground.button("Run it afresh").click();
  await expect(playground.lines("Before", ".removed")).toHaveText([/%kept = mul/, /%dead = add/]);
});

test("a new worker takes over from one that dies", async ({ playground, page }) => {
  await playground.visit();
  await playground.checked();
  const unrolled = await playground.result();
  const [worker] = page.workers();
  if (!worker) throw new Error("the page has no worker");
  await worker.evaluate(() => {
    self.postMessage = () => {
      throw new RangeError("Maximum call stack size exceeded");
    };
  });
  await playground.button("Undo").click();
  await expect(playground.alert).toContainText("The compiler stopped");
  expect(await playground.result()).toBe(unrolled);
  await playground.button("Undo").click();
  await expect(playground.current).toContainText("mem2reg");
});

test("work that takes too long can be stopped", async ({ playground, page }) => {
  await playground.visit();
  await playground.checked();
  const unrolled = await playground.result();
  await page.workers()[0]?.evaluate(() => {
    self.postMessage = () => undefined;
  });
  await playground.button("Undo").click();
  await playground.button("Stop").click();
  await expect(playground.alert).toContainText("Cancelled");
  expect(await playground.result()).toBe(unrolled);
});

test("work survives a reload", async ({ playground, page }) => {
  await playground.visit();
  await playground.button("Undo").click();
  await playground.apply("loop-unroll<count=7>");
  await page.reload();
  await expect(playground.current).toContainText("count=7");
});

test("names are text, never markup", async ({ playground, page }) => {
  const markup = "<img src=x id=injected>";
  await playground.visit();
  await playground.drop(markup, Buffer.from(`define void @"${markup}"() {\n  ret void\n}\n`));
  await expect(playground.line("Input", "define")).toContainText(markup);
  await expect(page.locator("#injected")).toHaveCount(0);
});
