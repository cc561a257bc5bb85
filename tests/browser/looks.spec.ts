// Light and dark, on a projector and on a phone: nothing overflows, and axe finds no fault.
import { AxeBuilder } from "@axe-core/playwright";

import { expect, test } from "./playground.ts";

const SCREENS = [
  { name: "projector", colorScheme: "light", viewport: { width: 1280, height: 720 } },
  { name: "dark", colorScheme: "dark", viewport: { width: 1440, height: 900 } },
  { name: "phone", colorScheme: "light", viewport: { width: 390, height: 800 } },
] as const;

for (const { name, colorScheme, viewport } of SCREENS) {
  test.describe(name, () => {
    test.use({ colorScheme, viewport });

    test("the page and its dialogs fit and are accessible", async ({ playground, page }) => {
      const inspect = async (what: string) => {
        await playground.picture(what);
        expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
        const { violations } = await new AxeBuilder({ page }).analyze();
        expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html ?? ""}`)).toEqual([]);
      };
      await playground.visit();
      await playground.checked();
      await inspect("page");
      for (const dialog of ["Open", "Transform…", "Share"]) {
        await playground.button(dialog).click();
        await expect(page.getByRole("dialog")).toBeVisible();
        await inspect(dialog.replace("…", ""));
        await page.keyboard.press("Escape");
      }
    });
  });
}
