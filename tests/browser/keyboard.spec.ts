// A whole session without the pointer.
import type { Locator, Page } from "@playwright/test";

import { expect, test } from "./playground.ts";

async function tabTo(page: Page, target: Locator): Promise<void> {
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  throw new Error("the Tab key never gets there");
}

test("the keyboard alone steps, follows, transforms, compares, runs and shares", async ({ playground, page }) => {
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await playground.visit();
  await press("ArrowLeft");
  await expect(playground.current).toContainText("mem2reg");

  await tabTo(page, playground.pane("After").locator("[data-scrolls]"));
  while (!(await playground.lines("After", ".cursor", "phi i64").count())) await press("ArrowDown");
  await press("Enter");
  await expect(playground.origin).toContainText("made by mem2reg");
  await press("l");
  await tabTo(page, playground.button("Apply: Unroll by four, with a prolog"));
  await press("Enter");
  await expect(playground.current).toContainText("prolog");

  await tabTo(page, playground.button("Compare with input"));
  await press("Enter");
  await expect(playground.pane("Before").locator(".pane-title")).toHaveText("input");

  await tabTo(page, page.getByRole("img", { name: "Control flow of @sum" }));
  await press("n", "n", "ArrowLeft");
  await expect(page.locator(".node.selected")).toHaveCount(1);
  await expect(playground.current).toContainText("prolog");

  const splitter = page.getByRole("separator", { name: "Width of the inspector" });
  await tabTo(page, splitter);
  const width = Number(await splitter.getAttribute("aria-valuenow"));
  await press("ArrowLeft");
  await expect(splitter).toHaveAttribute("aria-valuenow", `${width + 40}`);
  await press("Tab", "ArrowRight", "ArrowRight", "ArrowRight");
  await tabTo(page, playground.button("Run both"));
  await press("Enter");
  await expect(playground.results("result")).toHaveText(["returns 15", "returns 15"]);

  await press("?");
  await expect(page.getByRole("dialog")).toContainText("Follow the line");
  await press("Escape");
  await tabTo(page, playground.button("Share"));
  await press("Enter");
  await expect(page.getByLabel("Link", { exact: true })).toHaveValue(/#trace/);
});

test("the list of keys leads to the licences of the crates, the scripts and the typefaces", async ({ playground, page }) => {
  await playground.visit();
  await page.keyboard.press("?");
  const address = await page.getByRole("link", { name: "licences" }).getAttribute("href");
  const text = await (await page.request.get(playground.site + (address ?? ""))).text();
  for (const name of ["yew", "batsat", "iced-x86", "zlib-rs", "@codemirror/view", "markdown-it", "@fontsource/jetbrains-mono"]) {
    expect(text).toContain(`\n${name} `);
  }
  expect(text).toContain("SIL OPEN FONT LICENSE");
});

test("a presenter's remote goes on working after a click", async ({ playground, page }) => {
  await playground.visit();
  await playground.button("Present").click();
  await playground.show("input");
  await page.keyboard.press("PageDown");
  await expect(playground.current).toContainText("mem2reg");
  await playground.follow("After", "phi");
  await page.keyboard.press("PageDown");
  await expect(playground.current).toContainText("loop-unroll");
  await playground.button("Previous step").click();
  await expect(playground.current).toContainText("mem2reg");
  await page.keyboard.press("PageDown");
  await expect(playground.current).toContainText("loop-unroll");
});

test("the focus goes back to where a dialog was opened, or else to the step", async ({ playground, page }) => {
  await playground.visit();
  await playground.apply("loop-bogus-cf");
  await expect(playground.button("Transform…")).toBeFocused();
  await playground.writeLab();
  await page.keyboard.press("Escape");
  await expect(playground.button("Labs")).toBeFocused();
  // The loop is gone after this, and its button with it.
  await playground.openExample("Unroll fully", "crc8.c");
  await playground.show("mem2reg");
  await playground.pane("After").getByRole("button", { name: "Loop %for.cond" }).click();
  await playground.button(/^Apply: Unroll fully/).click();
  await expect(playground.current).toContainText("full");
  await expect(playground.current).toBeFocused();
});
