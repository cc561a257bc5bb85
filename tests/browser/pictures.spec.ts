// Why a step pays, why it is legal, and what the compiler knows.
import type { Locator } from "@playwright/test";

import { example, expect, test } from "./playground.ts";

async function words(pane: Locator): Promise<Locator> {
  await pane.getByText("In words").click();
  return pane.locator("details[open]");
}

test("an interchange shows its gain at the first press, in the table, the code and the picture", async ({ playground, page }) => {
  await playground.visit();
  await playground.openExample("Interchange", "columns.c");
  await playground.button("Run both").click();
  await expect(playground.results("misses")).toHaveText(["4096", "512"]);
  await expect(playground.line("Before", "load i32").locator(".fact")).toHaveText("4096 misses");
  await expect(playground.line("After", "load i32").locator(".fact")).toHaveText("512 misses");
  const picture = page.getByRole("region", { name: "Arrays by misses" });
  await expect(await words(picture)).toContainText("first to [0][0], [1][0]");

  const hidden = picture.locator(".later");
  await expect(hidden).toHaveCount(0);
  await picture.getByLabel("Time").and(page.getByRole("slider")).fill("16");
  await expect(hidden).toHaveCount(2 * 48);
  await playground.picture("a-quarter");
  await playground.button("Play the picture").click();
  await expect(playground.button("Pause the picture")).toBeVisible();
  await expect(playground.button("Play the picture")).toBeVisible();
  await expect(hidden).toHaveCount(0);

  await playground.button("Time").click();
  const file = (await playground.save("SVG")).toString();
  const title = await page.evaluate((svg) => new DOMParser().parseFromString(svg, "image/svg+xml").title, file);
  expect(title).toBe("Arrays by time of access");

  await page.getByLabel("cache", { exact: true }).fill("16384, 4, 64");
  await playground.button("Run both").click();
  await expect(playground.results("misses")).toHaveText(["256", "256"]);
  await page.getByLabel("cache", { exact: true }).fill("large");
  await playground.button("Run both").click();
  await expect(playground.alert).toContainText("is no cache");
});

test("a refused transform shows the arrow that it would reverse, and its two accesses", async ({ playground, page }) => {
  await playground.open("smooth.c", await example("smooth.c"));
  await playground.submit("loop-interchange");
  await playground.button("See why").click();
  const pane = page.getByRole("tabpanel", { name: "Trips" });
  await expect(pane).toContainText("Refused: loop-interchange");
  await expect(await words(pane)).toContainText("(1, -1): 25, 25 of them reversed");
  await expect(playground.lines("Input", ":has(.fact.marked)")).toHaveText([/load i32/, /store i32/]);
  await playground.picture("refused");

  await playground.apply("loop-skew");
  await expect(pane).not.toContainText("Refused:");
  await expect(pane.getByRole("list", { name: "After it" })).toContainText("(1, 0) flow");
  await expect(page.locator(".fact")).toHaveCount(0);
  await pane.getByLabel("Which loops").selectOption({ index: 1 });
  await expect(pane.getByRole("img", { name: /^Accesses along j/ })).toBeVisible();
});

test("an analysis is stepped to its fixed point, in the code and in the graph", async ({ playground, page }) => {
  await playground.open("flags.c", await example("flags.c"));
  const pane = await playground.tab("Analysis");
  await playground.button("Apply mem2reg").click();
  await expect(playground.remarks).toContainText("the phi %scale.0 is in %for.cond since");
  await playground.button("Constants").click();
  const counter = playground.line("After", "%i.0 = phi").locator(".fact");
  await expect(counter).toHaveText("varies");
  await playground.button("Before the first round").click();
  await expect(counter).toHaveText("unseen");
  await playground.button("Next round").click();
  await expect(counter).toHaveText("= 0");
  await expect(playground.node("%for.cond")).toContainText("i.0 = 0");
  await expect(pane.getByRole("status")).toHaveText("Round 1 of 3");
  await playground.picture("constants");
  await playground.button("Recurrences").click();
  await expect(counter).toHaveText("{0,+,1}<%for.cond>");
  await playground.tab("Graph");
  await expect(page.locator(".fact")).toHaveCount(0);
});

test("the inspector can take half the window", async ({ playground, page }) => {
  await playground.visit();
  await playground.button("Widen the inspector").click();
  await expect(page.getByRole("complementary", { name: "Inspector" })).toHaveCSS("width", "900px");
  await playground.button("Narrow the inspector").click();
  await expect(page.getByRole("complementary", { name: "Inspector" })).toHaveCSS("width", "432px");
});
