// Makes the README's picture: ./x picture
import { join } from "node:path";

import { expect, ROOT, test } from "./playground.ts";

test.use({ viewport: { width: 1440, height: 760 }, deviceScaleFactor: 1.5 });

test("the first screen, following one load", async ({ playground, page }) => {
  await playground.visit();
  await playground.checked();
  await playground.line("Before", "load i32").click();
  await expect(playground.origin).toContainText("source line");
  await page.screenshot({ path: join(ROOT, "docs/playground.png") });
});
