// What is typed into a dialog survives a reload, and comes back only where it belongs.
import { expect, test } from "./playground.ts";

test("an input that is being typed", async ({ playground, page }) => {
  await playground.visit();
  await playground.button("Open").click();
  await page.getByRole("textbox", { name: "Input" }).fill("define void @half(");
  await page.reload();
  await playground.button("Open").click();
  await expect(page.getByRole("textbox", { name: "Input" })).toHaveText("define void @half(");
});

test("a long input that was refused", async ({ playground, page }) => {
  await playground.visit();
  await playground.drop("long.ll", Buffer.from(`define void @half(\n${"; ballast\n".repeat(20_000)}`));
  await expect(page.locator(".fault-line")).toBeVisible();
  // A long text goes to IndexedDB, which takes a moment. This read waits its turn behind that write.
  await page.waitForFunction(() => sessionStorage.getItem("liftlab-input")?.startsWith("shelved:"));
  await page.evaluate(() => new Promise((resolve) => {
    const opening = indexedDB.open("liftlab");
    opening.onsuccess = () => { opening.result.transaction("shelf").objectStore("shelf").count().onsuccess = resolve; };
  }).then(() => undefined));
  await page.reload();
  await playground.button("Open").click();
  await expect(page.getByRole("textbox", { name: "Input" })).toContainText("; ballast");
});

test("an edit by hand, until it is started over", async ({ playground, page }) => {
  const editor = page.getByRole("textbox", { name: "Input" });
  const edit = async (step: string) => {
    await playground.show(step);
    await playground.button("Edit by hand").click();
    await expect(editor).toContainText("define");
  };
  await playground.visit();
  await edit("mem2reg");
  await page.keyboard.type("; a thought ");
  await page.reload();
  await edit("input");
  await expect(editor).not.toContainText("a thought");
  await page.keyboard.press("Escape");
  await edit("mem2reg");
  await expect(editor).toContainText("a thought");
  await playground.button("Start over").click();
  await expect(editor).not.toContainText("a thought");
  await page.reload();
  await edit("mem2reg");
  await expect(editor).not.toContainText("a thought");
});

test("a note and a lab", async ({ playground, page }) => {
  const writeLab = async () => {
    await playground.button("Labs").click();
    await playground.button(/^Write a lab/).click();
  };
  await playground.visit();
  await writeLab();
  await page.getByLabel("Title").fill("Half a title");
  await page.keyboard.press("Escape");
  await playground.button("Note on this step").click();
  await page.getByRole("textbox", { name: "Note" }).fill("Half a note");
  await page.reload();
  await writeLab();
  await expect(page.getByLabel("Title")).toHaveValue("Half a title");
  await page.keyboard.press("Escape");
  await playground.button("Note on this step").click();
  await expect(page.getByRole("textbox", { name: "Note" })).toHaveValue("Half a note");
});
