// Makes the README's picture: ./x picture
import { join } from "node:path";

import { expect, ROOT, test } from "./playground.ts";

const TRANSPOSE = `void transpose(float to[restrict 64][64], float from[restrict 64][64]) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++) to[j][i] = from[i][j];
}
`;

test.use({ viewport: { width: 1800, height: 700 }, deviceScaleFactor: 1.25 });

test("a tiling as C, with its proof and its misses", async ({ playground, page }) => {
  await playground.open("transpose.c", TRANSPOSE);
  await playground.apply("loop-tile<size=8>");
  await playground.button("Hide the source").click();
  await playground.button("C").click();
  await playground.tab("Run");
  await playground.button("Run both").click();
  await page.getByRole("region", { name: "Arrays by misses" }).evaluate((picture) => { picture.scrollIntoView(); });
  await playground.checked();
  await expect(page.locator(".c-verdict")).toContainText("proved");
  await page.screenshot({ path: join(ROOT, "docs/playground.png") });
});
