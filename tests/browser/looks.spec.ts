// Light and dark, on a projector and on a phone: nothing overflows, and axe finds no fault.
import { AxeBuilder } from "@axe-core/playwright";

import { expect, type Playground, test } from "./playground.ts";

const SCREENS = [
  { name: "projector", colorScheme: "light", viewport: { width: 1280, height: 720 } },
  { name: "dark", colorScheme: "dark", viewport: { width: 1440, height: 900 } },
  { name: "phone", colorScheme: "light", viewport: { width: 390, height: 800 } },
] as const;

async function inspect(playground: Playground, what: string, within = "html"): Promise<void> {
  const { page } = playground;
  await playground.picture(what);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(page.viewportSize()?.width);
  const { violations } = await new AxeBuilder({ page }).include(within).analyze();
  expect.soft(violations.map(({ id, nodes }) => `${what}, ${id}: ${nodes[0]?.html ?? ""}`)).toEqual([]);
}

for (const { name, colorScheme, viewport } of SCREENS) {
  test.describe(name, () => {
    test.use({ colorScheme, viewport });
    test.slow();

    test("the page and its dialogs fit and are accessible", async ({ playground, page }) => {
      await playground.visit();
      await playground.checked();
      await inspect(playground, "page");
      for (const dialog of ["Open", "Recent", "Transform…", "Share", "@sum", "Edit by hand", "Loop %for.body", "Note on this step"]) {
        await playground.button(dialog).click();
        await expect(page.getByRole("dialog")).toBeVisible();
        await playground.idle();
        await inspect(playground, dialog.replace(/\W/g, ""), "dialog");
        await page.keyboard.press("Escape");
      }
      await playground.button("Examples").click();
      await inspect(playground, "examples", ".header");
      await page.keyboard.press("Escape");
      await playground.button("Labs").click();
      await playground.button(/^1\. Unrolling/).click();
      await expect(page.getByRole("tabpanel")).toContainText("Unrolling chains copies");
      await inspect(playground, "lab", ".inspector");
      await page.getByText("For the teacher").click();
      await playground.button("Edit the lab").click();
      await inspect(playground, "writing", "dialog");
    });

    test("each pane of the inspector fits and is accessible", async ({ playground }) => {
      await playground.visit();
      await playground.openExample("Lift x86-64", "sum-x86_64.o");
      await playground.checked();
      const actions = { CPU: "Next guest instruction", Run: "Run both", Paths: "Explore", Proof: "", Source: "" };
      for (const [tab, action] of Object.entries(actions)) {
        const pane = await playground.tab(tab);
        if (action) await playground.button(action).click();
        if (tab === "Paths") await pane.locator(".choice").nth(2).click();
        if (tab === "Run") await playground.button("Step back").click();
        await playground.idle();
        await pane.scrollIntoViewIfNeeded();
        await inspect(playground, tab, ".inspector");
      }
    });

    test("the pictures fit and are accessible", async ({ playground, page }) => {
      await playground.visit();
      await playground.openExample("Tile", "transpose.c");
      await playground.button("Run both").click();
      for (const tab of ["Run", "Trips", "Analysis"]) {
        const pane = await playground.tab(tab);
        await pane.getByRole("img").last().scrollIntoViewIfNeeded();
        await playground.idle();
        await inspect(playground, tab, ".inspector");
        if (name === "phone") continue;
        await playground.button("Widen the inspector").click();
        await inspect(playground, `${tab}-wide`, ".inspector");
        await playground.button("Narrow the inspector").click();
      }
      await expect(page.locator(".fact").first()).toBeAttached();
    });
  });
}

test("lines that stand side by side are wrapped, and their rows stay level", async ({ playground }) => {
  await playground.visit();
  for (const side of ["Before", "After"] as const) {
    const overhang = await playground.pane(side).evaluate((pane) => {
      const edges = [...pane.querySelectorAll(".line code")].map((code) => code.getBoundingClientRect().right);
      return Math.max(...edges) - pane.getBoundingClientRect().right;
    });
    expect(overhang).toBeLessThanOrEqual(0);
  }
  const boxes = (side: "Before" | "After") =>
    playground.lines(side, "").evaluateAll((lines) => lines.map((line) => [line.getBoundingClientRect().top, line.clientHeight]));
  const after = await boxes("After");
  expect(after.map(([, height]) => height)).toContain(40);
  expect(await boxes("Before")).toEqual(after);
});
