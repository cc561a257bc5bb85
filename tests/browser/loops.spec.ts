// Loop transforms in the page: a refusal with its reason, forcing it, and a partition into stages.
import { example, expect, test } from "./playground.ts";

test("a jam that is refused can be forced, and is then refuted", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste((await example("stencil.ll")).toString());
  await expect(playground.steps).toHaveCount(1);
  await playground.submit("loop-unroll-and-jam<count=2>");
  await expect(page.getByText("can be read one outer trip later")).toBeVisible();
  await playground.picture("jam-refused");
  await page.keyboard.press("Escape");

  await playground.apply("loop-unroll-and-jam<count=2;force>");
  await expect(playground.remarks).toContainText("forced, although");
  await playground.checked();
  await expect(playground.remarks).toContainText(/refuted/i);
  await playground.picture("jam-forced");
});

test("a pipelined loop shows what each stage has", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste((await example("sum.ll")).toString());
  await expect(playground.steps).toHaveCount(1);
  await playground.apply("loop-pipeline");
  await expect(playground.remarks).toContainText(/split into 2 stages: @sum\.stage1 has .*; @sum\.stage2 has /);
  await playground.checked();
  await playground.picture("pipelined");

  await page.getByLabel("Function").selectOption("@sum.stage2");
  await expect(playground.line("After", "@liftlab.consume").first()).toBeVisible();
  await playground.picture("pipeline-stage");
});
