// Each step gets its verdict from a second worker, which the rest of the page never depends on.
import { readFile } from "node:fs/promises";
import { join } from "node:path";

import type { Page, Worker } from "@playwright/test";

import { example, expect, type Playground, ROOT, test } from "./playground.ts";

const RECORDED = join(ROOT, "core/liftlab/tests/samples/differs-1.json");

function checkerOf(page: Page): Worker {
  const checker = page.workers().find((worker) => worker.url().endsWith("/checker.js"));
  if (!checker) throw new Error("the page has no checking worker");
  return checker;
}

/** Takes a step that the checker judges and never answers for. */
async function stallOnAStep(playground: Playground): Promise<void> {
  await playground.visit();
  await playground.checked();
  const checker = checkerOf(playground.page);
  await checker.evaluate(() => {
    self.postMessage = () => {
      console.log("judged");
    };
  });
  const hasJudged = checker.waitForEvent("console");
  await playground.button("Undo").click();
  await playground.apply("loop-unroll<count=2>");
  await hasJudged;
}

test("the first example is proved, prerequisites too", async ({ playground, page }) => {
  await playground.visit();
  await playground.button(/^Passes within loop-unroll/).click();
  await playground.checked();
  const parts = await page.locator(".step-part").allTextContents();
  expect(parts).toContain("loop-rotate");
  for (const title of ["mem2reg", "loop-unroll", ...parts]) {
    await expect(playground.badge(title)).toHaveAccessibleName("proved");
  }
  await expect(playground.remarks).toContainText("The target refines the source");
  await playground.picture("proved");

  await playground.show("input");
  await expect(playground.badge("input")).toHaveCount(0);
  await expect(playground.remarks).not.toContainText("refines");
});

test("the first screen gets its verdict with no one at the page, and no time passing", async ({ playground, page }) => {
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  await playground.visit();
  // A few frames, for the picture to be painted.
  await page.clock.runFor(200);
  await expect(playground.remarks).toContainText("The target refines the source");
});

test("steps are shown and taken before the checker has loaded", async ({ playground, context }) => {
  let release = (): void => undefined;
  const released = new Promise<void>((resolve) => (release = resolve));
  await context.route("**/checker.wasm", (route) => released.then(() => route.continue()));
  await playground.visit();
  await playground.button("Undo").click();
  await playground.apply("loop-unroll<count=2>");
  await expect(playground.remarks).toContainText("Checking this step");
  await expect(playground.badge("mem2reg")).toHaveAccessibleName("checking");
  release();
  await expect(playground.badge("loop-unroll")).toHaveAccessibleName("proved");
});

test("a recorded step that is wrong is refuted, with the input that shows it", async ({ playground, page }) => {
  await playground.visit();
  await playground.checked();
  await playground.drop("old.json", await readFile(RECORDED));
  await playground.show("levitate");
  await expect(playground.badge("levitate")).toHaveAccessibleName("refuted");
  await expect(page.locator(".counterexample dd")).toHaveText([/i32 %x = /, /returns -?[1-9]/, "returns 0"]);
  await playground.picture("refuted");
  await page.emulateMedia({ colorScheme: "dark" });
  await playground.picture("refuted-dark");
});

test("a recovery is as weak as its weakest part, and the stages before it claim nothing", async ({ playground, page }) => {
  await playground.visit();
  await playground.drop("sum.o", await example("sum-riscv64.o"));
  await playground.button(/^Passes within recover/).click();
  await playground.checked();
  await expect(page.locator(".step-button .verdict-badge")).toHaveCount(1);
  await expect(playground.badge("recover-signatures")).toHaveAccessibleName("conditional");
  await expect(playground.badge("recover-names")).toHaveAccessibleName("proved");
  await expect(playground.badge("recover")).toHaveAccessibleName("conditional");
  await playground.picture("recovery");
});

test("verdicts belong to the function that is chosen", async ({ playground }) => {
  const body = "(i8 %x) {\n  %dead = add i8 %x, 1\n  ret i8 %x\n}\n";
  await playground.visit();
  await playground.drop("two.ll", Buffer.from(`define i8 @f${body}define i8 @g${body}`));
  await expect(playground.steps).toHaveText(["input"]);
  await playground.apply("dce");
  await expect(playground.badge("dce")).toHaveAccessibleName("proved");
  await playground.choose("@g");
  await expect(playground.badge("dce")).toHaveCount(0);
});

const TWO = ["f", "g"].map((name) => `define i8 @${name}(i8 %x) {\nentry:\n  %y = mul i8 %x, 2\n  ret i8 %y\n}\n`).join("");

for (const [what, change] of Object.entries({
  renames: (text: string) => text.replace("@f", "@h"),
  empties: () => "; nothing",
  "only declares": () => "declare i8 @f(i8)",
})) {
  test(`an edit that ${what} the function is not proved`, async ({ playground }) => {
    await playground.open("two.ll", TWO);
    await playground.edit(change);
    await expect(playground.badge("edit")).toHaveAccessibleName("unknown");
    await expect(playground.remarks).toContainText("The step removes or renames @f");
  });
}

test("a refuted edit stays refuted when it is seen from another function", async ({ playground, page }) => {
  await playground.open("two.ll", TWO);
  await playground.edit((text) => text.replace("mul", "add"));
  await expect(playground.badge("edit")).toHaveAccessibleName("refuted");
  await playground.choose("@g");
  await expect(page.locator(".verdict .remark-subject")).toHaveText("@f");
  await expect(playground.badge("edit")).toHaveAccessibleName("refuted");
});

test("a verdict names values and buffers as the page does", async ({ playground, page }) => {
  await playground.open("stencil.c", await example("stencil.c"));
  const numbered = (await playground.result()).replace(/%grid\b(?!\.)/g, "%900").replace(/%rows\b(?!\.)/g, "%901");
  await playground.drop("numbered.ll", Buffer.from(numbered.replace(/%(\d\d?)\b/g, "%v$1")));
  await expect(page.locator(".subject-name")).toHaveText("numbered.ll");
  await playground.apply("loop-unroll-and-jam<count=2;force>");
  const parameters = (await playground.line("After", "define").innerText()).match(/%\d+/g) ?? [];
  expect(parameters).toHaveLength(2);
  const found = page.locator(".counterexample");
  for (const name of parameters) await expect(found).toContainText(`${name} = `);
  await expect(found).toContainText("buffer A");
  await expect(playground.remarks).not.toContainText(/%tmp|buffer \d/);
});

test("a check that is under way is dropped when another input is opened", async ({ playground }) => {
  await stallOnAStep(playground);
  // The step under way has the number that levitate has in this trace.
  await playground.drop("old.json", await readFile(RECORDED));
  await expect(playground.badge("levitate")).toHaveAccessibleName("refuted");
});

test("a checker that dies costs one verdict, and a new one takes the rest", async ({ playground, page }) => {
  await playground.visit();
  await playground.checked();
  await checkerOf(page).evaluate(() => {
    self.postMessage = () => {
      throw new RangeError("Maximum call stack size exceeded");
    };
  });
  await playground.button("Undo").click();
  await playground.apply("loop-unroll<count=2>");
  await playground.button(/^Passes within loop-unroll/).click();
  await expect(playground.badge("loop-unroll")).toHaveAccessibleName("unknown");
  await expect(playground.remarks).toContainText("The checker stopped on this step");
  await expect(playground.badge("loop-rotate")).toHaveAccessibleName("proved");
  await expect(playground.badge("mem2reg")).toHaveAccessibleName("proved");
  await expect(playground.alert).toHaveCount(0);
});

test("a checker that falls silent is given up after a minute", async ({ playground, page }) => {
  await page.clock.install();
  await stallOnAStep(playground);
  await page.clock.fastForward("01:01");
  await expect(playground.remarks).toContainText("no answer within a minute");
  await playground.button(/^Passes within loop-unroll/).click();
  await expect(playground.badge("loop-rotate")).toHaveAccessibleName("proved");
});
