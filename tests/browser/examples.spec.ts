// Every example does what its title says.
import { expect, test } from "./playground.ts";

test("each example opens with its source, makes its steps, and is refuted only if it was forced", async ({ playground, page }) => {
  test.slow();
  await playground.visit();
  await playground.button("Examples").click();
  const titles = await page.locator(".choice-title").allTextContents();
  await page.keyboard.press("Escape");
  const made = new Set<string>();
  for (const title of titles) {
    await playground.button("Examples").click();
    await page.locator(".choice-title").getByText(title, { exact: true }).click();
    await playground.idle();
    await expect(playground.alert, title).toHaveCount(0);
    // C is its own source. What was compiled elsewhere has that in a tab.
    const isC = (await page.locator(".subject-name").textContent())?.endsWith(".c");
    await expect(isC ? playground.source : (await playground.tab("Source")).locator(".source")).toBeVisible();
    await playground.checked();
    await expect.soft(page.locator(".steps .refuted"), title).toHaveCount(title.startsWith("Force") ? 1 : 0);
    await expect.soft(page.locator(".steps .unknown"), title).toHaveCount(0);
    for (const step of await playground.steps.allTextContents()) made.add(step);
    await playground.picture(title.replace(/\W+/g, "-"));
  }
  await playground.button("Transform…").click();
  const passes = await page.locator(".palette-list .choice").allTextContents();
  expect(passes.filter((pass) => !made.has(pass))).toEqual([]);
});
