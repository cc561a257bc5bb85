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

test("a source and a target become a trace that a link carries", async ({ playground, page, elsewhere }) => {
  await playground.visit();
  await playground.tab("Proof");
  await playground.button("Check your own…").click();
  await page.getByRole("textbox", { name: "Source", exact: true }).fill(adding("%x, 1"));
  await page.getByRole("textbox", { name: "Target", exact: true }).fill(adding("%x, 2"));
  await playground.button("Open as a trace").click();
  await expect(playground.steps).toHaveText(["input", "edit"]);
  await page.reload();
  await expect(playground.steps).toHaveText(["input", "edit"]);
  await elsewhere.page.goto(await playground.copyLink());
  await expect(elsewhere.remarks).toContainText("refuted");
});
