// Steps that another compiler made.
import { expect, test } from "./playground.ts";

const adding = (terms: string) => `define i8 @f(i8 noundef %x) {\n  %y = add i8 ${terms}\n  ret i8 %y\n}\n`;

test("a compiler's log opens as a trace, with a button for the first step that is not proved", async ({ playground }) => {
  const dumps = Array.from({ length: 12 }, (_, step) => {
    const constant = step < 9 ? 1 : 2;
    const module = adding(step % 2 === 0 ? `%x, ${constant}` : `${constant}, %x`);
    return `*** IR Dump ${step === 0 ? "At Start" : `After Pass${step} on f`} ***\n; ModuleID = 'f.ll'\n${module}`;
  });
  await playground.visit();
  await playground.drop("f.log", Buffer.from(dumps.join("")));
  await expect(playground.current).toContainText("Pass1");
  await playground.button("First step not proved").click();
  await expect(playground.current).toContainText("Pass9");
  await expect(playground.remarks).toContainText("refuted");
  await playground.picture("guilty");
});

test("a log lists the steps of the function that is chosen", async ({ playground, page }) => {
  const module = (f: string, g: string) => `; ModuleID = 'f.ll'\n${adding(f)}${adding(g).replace("@f", "@g")}`;
  const dumps = [
    ["At Start", module("1, %x", "2, %x")],
    ["After FirstPass on f", module("%x, 1", "2, %x")],
    ["After SecondPass on g", module("%x, 1", "%x, 2")],
    ["After ThirdPass on f", module("1, %x", "%x, 2")],
  ];
  await playground.visit();
  await playground.drop("f.log", Buffer.from(dumps.map(([heading, text]) => `*** IR Dump ${heading} ***\n${text}`).join("")));
  await expect(playground.steps).toHaveText(["input", "FirstPass", "ThirdPass"]);
  await playground.button("Redo").click();
  await expect(playground.current).toContainText("ThirdPass");
  await playground.choose("@g");
  await expect(playground.steps).toHaveText(["input", "SecondPass"]);
  await expect(playground.current).toContainText("SecondPass");
  await page.reload();
  await expect(playground.steps).toHaveText(["input", "SecondPass"]);
});

test("two texts become a trace that a link carries, and a file can take the place of one", async ({ playground, page, elsewhere }) => {
  await playground.visit();
  await playground.beginPair();
  await page.getByRole("textbox", { name: "Source", exact: true }).fill(adding("%x, 1"));
  await page.getByRole("textbox", { name: "Target", exact: true }).fill(adding("%x, 2"));
  await playground.drop("right.ll", Buffer.from(adding("1, %x")), "[data-slot=Target]");
  await expect(playground.dialog).toContainText("right.ll");
  await playground.picture("pair");
  await playground.dialog.getByRole("button", { name: "Open", exact: true }).click();
  await expect(playground.steps).toHaveText(["input", "edit"]);
  await expect(playground.remarks).toContainText("proved");

  await page.reload();
  await expect(playground.steps).toHaveText(["input", "edit"]);
  await playground.beginPair();
  await playground.button("Take out right.ll").click();
  await expect(page.getByRole("textbox", { name: "Target", exact: true })).toHaveValue(/%x, 2/);
  await page.getByRole("textbox", { name: "Target", exact: true }).press("Control+Enter");
  await expect(playground.remarks).toContainText("refuted");
  await elsewhere.page.goto(await playground.copyLink());
  await expect(elsewhere.remarks).toContainText("refuted");
});

test("one text with @src and @tgt is a pair, and one without says what is missing", async ({ playground, page }) => {
  const source = page.getByRole("textbox", { name: "Source", exact: true });
  await playground.visit();
  await playground.beginPair();
  await source.fill(adding("%x, 1"));
  await source.press("Control+Enter");
  await expect(playground.dialog).toContainText("give a target, or define both @src and @tgt");
  await source.fill(adding("%x, 1").replace("@f", "@src") + adding("1, %x").replace("@f", "@tgt"));
  await source.press("Control+Enter");
  await expect(playground.steps).toHaveText(["input", "edit"]);
  await expect(playground.remarks).toContainText("proved");
});
