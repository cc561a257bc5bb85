// What is typed or chosen survives a reload, and comes back only where it belongs.
import { example, expect, test } from "./playground.ts";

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
  await playground.visit();
  await playground.writeLab();
  await page.getByLabel("Title").fill("Half a title");
  await page.keyboard.press("Escape");
  await playground.button("Note on this step").click();
  await page.getByRole("textbox", { name: "Note" }).fill("Half a note");
  await page.reload();
  await playground.writeLab();
  await expect(page.getByLabel("Title")).toHaveValue("Half a title");
  await page.keyboard.press("Escape");
  await playground.button("Note on this step").click();
  await expect(page.getByRole("textbox", { name: "Note" })).toHaveValue("Half a note");
});

const TWO = ["f", "g"].map((name) => `define i32 @${name}(i32 %x) {\nentry:\n  %y = srem i32 %x, 7\n  ret i32 %y\n}\n`).join("");

test("an edit with a slip keeps all its changes, and the slip is what is underlined", async ({ playground, page }) => {
  await playground.open("two.ll", TWO);
  await playground.draft((text) => text.replace("srem", "sremm").replace("7", "9"));
  await playground.button("Make it a step").click();
  await expect(page.locator(".fault")).toHaveText("sremm");
  await expect(playground.editor).toContainText("sremm i32 %x, 9");
  await playground.picture("slip");
});

test("each function has its own draft", async ({ playground, page }) => {
  await playground.open("two.ll", TWO);
  for (const name of ["@f", "@g"]) {
    await playground.choose(name);
    await playground.draft((text) => `; about ${name}\n${text}`);
    await page.keyboard.press("Escape");
  }
  await page.reload();
  for (const name of ["@f", "@g"]) {
    await playground.choose(name);
    await playground.button("Edit by hand").click();
    await expect(playground.editor).toContainText(`; about ${name}`);
    await page.keyboard.press("Escape");
  }
});

test("a run, a search and the followed line last through another tab, step and function, and a reload", async ({ playground, page }) => {
  await playground.open("trust.ll", await example("trust.ll"));
  await playground.choose("@sum");
  await playground.apply("mem2reg");
  await playground.tab("Run");
  await page.getByLabel("i64 %n").fill("9");
  await playground.button("Run both").click();
  await playground.tab("Paths");
  await page.getByLabel("Trips").fill("2");
  await playground.button("Explore").click();
  await page.locator(".paths .choice").nth(1).click();
  const paths = await page.locator(".paths .choice").allTextContents();
  await playground.follow("After", "phi i64");

  const isAllThere = async () => {
    await expect(playground.button("All paths")).toHaveAttribute("aria-pressed", "true");
    await expect(page.getByLabel("Trips")).toHaveValue("2");
    await expect(page.locator(".paths .choice")).toHaveText(paths);
    await expect(page.locator(".paths .choice").nth(1)).toHaveAttribute("aria-pressed", "true");
    await expect(playground.lines("After", ".followed")).toHaveText([/phi i64/]);
    await playground.tab("Run");
    await expect(page.getByLabel("i64 %n")).toHaveValue("9");
    await expect(playground.results("result")).toHaveText(["returns 45", "returns 45"]);
    await playground.tab("Paths");
  };
  await playground.show("input");
  await playground.choose("@integrate");
  await playground.choose("@sum");
  await playground.show("mem2reg");
  await isAllThere();
  await page.reload();
  await isAllThere();
});

test("an answer that is half typed", async ({ playground, page }) => {
  await playground.beginLab("1", "Unrolling");
  const answer = page.getByLabel("Answer to task 2");
  await answer.pressSequentially("3 an");
  await page.reload();
  await expect(answer).toHaveValue("3 an");
  await answer.fill("3 and");
  await playground.tab("Run");
  await playground.tab("Lab");
  await expect(answer).toHaveValue("3 and");
});

test("a step and the last keys are kept, though the browser had not got to storing them", async ({ playground, page }) => {
  await playground.visit();
  await playground.idle();
  // A transaction that never ends keeps all later ones waiting, as a busy machine does for a moment.
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        const opening = indexedDB.open("liftlab-work");
        opening.onsuccess = () => {
          const folders = opening.result.transaction("folders", "readwrite").objectStore("folders");
          const goOn = () => {
            folders.count().onsuccess = goOn;
            resolve(undefined);
          };
          goOn();
        };
      }),
  );
  await playground.apply("loop-bogus-cf");
  await playground.draft((text) => `; a thought\n${text}`);
  await page.reload();
  await expect(playground.current).toContainText("loop-bogus-cf");
  await playground.button("Edit by hand").click();
  await expect(playground.editor).toContainText("; a thought");
});
