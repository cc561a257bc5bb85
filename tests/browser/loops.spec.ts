// Loop transforms in the page: a refusal with its reason, forcing it, and a partition into stages.
import { example, expect, test } from "./playground.ts";

test("a jam that is refused can be forced, and is then refuted", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste((await example("stencil.c")).toString());
  await expect(playground.steps).toHaveCount(1);
  await playground.submit("loop-unroll-and-jam<count=2>");
  await expect(page.getByText("at the distance (1, -1)")).toBeVisible();
  await playground.picture("jam-refused");
  await page.keyboard.press("Escape");

  await playground.apply("loop-unroll-and-jam<count=2;force>");
  await expect(playground.remarks).toContainText("forced, although");
  await playground.checked();
  await expect(playground.remarks).toContainText(/refuted/i);
  await playground.picture("jam-forced");
});

test("a loop's menu has its trip count, the reason against a jam, and a way to force it", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste((await example("stencil.c")).toString());
  await expect(playground.steps).toHaveCount(1);
  await playground.line("Input", "for.cond:").scrollIntoViewIfNeeded();
  await playground.button("Loop %for.cond").click();
  await expect(page.locator(".trips")).toContainText("it makes %rows - 1 trips");
  const jam = page.locator(".offer", { hasText: "Unroll and jam" });
  await expect(jam.locator(".remark-culprit")).toHaveText([/store/, /load/]);
  await expect(jam.getByRole("button")).toHaveText(["See why", "Force"]);
  await playground.picture("loop-menu");
  await jam.getByRole("button").last().click();

  await playground.button("Run the counterexample").click();
  await expect(page.getByRole("rowheader", { name: "memory ≠" })).toBeVisible();
  await playground.picture("counterexample-run");
});

test("a lifted product is refused for want of a promise, which the menu offers", async ({ playground, page }) => {
  await playground.visit();
  await playground.drop("matmul.o", await example("matmul-x86_64.o"));
  await expect(playground.current).toContainText("recover");
  await page.locator('[data-loop="%loop2"] text').click();
  await playground.button("Assume no overlap: Unroll and jam by two").click();
  await expect(playground.steps.last()).toHaveText("loop-unroll-and-jam");
});

test("a nest is tiled from the menu once it is skewed, and the proof shows the new order", async ({ playground, page }) => {
  await playground.visit();
  await playground.paste((await example("smooth.c")).toString());
  await expect(playground.steps).toHaveCount(1);
  const openMenu = async () => {
    await playground.line("Input", "for.cond:").or(playground.line("After", "for.cond:")).scrollIntoViewIfNeeded();
    await playground.button("Loop %for.cond").last().click();
  };
  await openMenu();
  await expect(page.locator(".offer-group")).toContainText(["Change the order of trips"]);
  await expect(page.locator(".offer.declined", { hasText: "Tile by eight" })).toContainText("(1, -1)");
  await playground.button("Apply: Skew the inner loop").click();
  await expect(playground.steps.last()).toHaveText("loop-skew");
  await openMenu();
  await playground.button("Apply: Tile by eight").click();
  await expect(playground.badge("loop-tile")).toHaveAccessibleName("proved");
  await expect(await playground.tab("Proof")).toContainText("does the work of the old");
  await playground.picture("tiled");
});

test("a pipelined loop shows what each stage has", async ({ playground }) => {
  await playground.visit();
  await playground.paste((await example("sum.ll")).toString());
  await expect(playground.steps).toHaveCount(1);
  await playground.apply("loop-pipeline");
  await expect(playground.remarks).toContainText(/split into 2 stages: @sum\.stage1 has .*; @sum\.stage2 has /);
  await playground.checked();
  await playground.picture("pipelined");

  await playground.choose("@sum.stage2");
  await expect(playground.line("After", "@liftlab.consume").first()).toBeVisible();
  await playground.picture("pipeline-stage");
});
