// WebAssembly has a small stack, so each of the hard shapes is opened, transformed, checked and shown in it.
import { expect, test } from "./playground.ts";
import { PASSES, SHAPES } from "./shapes.ts";

const DRAWN_NODES = 2000;

for (const { name, size, text, blocks } of SHAPES) {
  test(name(size.toLocaleString("en")), async ({ playground, page }) => {
    test.slow();
    await playground.visit();
    await playground.drop("shape.ll", Buffer.from(text(size)));
    await expect(playground.line("Input", "alloca")).toBeVisible();
    await playground.apply(PASSES.join(","));
    await expect(playground.steps).toHaveText(["input", ...PASSES]);
    await playground.checked();
    for (const pass of PASSES) {
      await playground.show(pass);
      await expect(playground.badge(pass)).toHaveAccessibleName(/^(proved|bounded|tested)$/);
    }

    for (const [graph, title] of [["Dominators", /^Dominators/], ["Flow", /^Control flow/]] as const) {
      await playground.button(graph).click();
      await playground.idle();
      const drawn = page.getByRole("img", { name: title }).locator(".node").first();
      await expect(blocks(size) > DRAWN_NODES ? page.getByText("past the limit of 2000 nodes") : drawn).toBeVisible();
    }
    await playground.follow("Before", "%v0 = add");
    await playground.button("Stop following").click();
    await playground.pane("After").locator(".pane-scroller").evaluate((pane) => {
      pane.scrollTop = pane.scrollHeight;
    });
    await playground.follow("After", "ret i32");
    await playground.button("Slice back").click();
    await expect(playground.origin).toContainText("depends on");
    await expect(playground.alert).toHaveCount(0);
  });
}
