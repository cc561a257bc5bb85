// A function without debug information is lifted exactly. What only passes through keeps out of the way, and a guess is a step.
import { example, expect, test } from "./playground.ts";

/** What gcc -O1 makes of the example sum.c, but for its zeros: in a listing, one that is moved may await a linker. */
const SUM = `
sum.o:     file format elf64-x86-64


Disassembly of section .text:

0000000000000000 <sum>:
   0:\t48 85 f6             \ttest   %rsi,%rsi
   3:\t7e 17                \tjle    1c <sum+0x1c>
   5:\t48 89 f8             \tmov    %rdi,%rax
   8:\t48 8d 0c b7          \tlea    (%rdi,%rsi,4),%rcx
   c:\t31 d2                \txor    %edx,%edx
   e:\t03 10                \tadd    (%rax),%edx
  10:\t48 83 c0 04          \tadd    $0x4,%rax
  14:\t48 39 c8             \tcmp    %rcx,%rax
  17:\t75 f5                \tjne    e <sum+0xe>
  19:\t89 d0                \tmov    %edx,%eax
  1b:\tc3                   \tret
  1c:\t31 d2                \txor    %edx,%edx
  1e:\teb f9                \tjmp    19 <sum+0x19>
`;

test("a guess is offered, is one step without a verdict, and is undone", async ({ playground, page, elsewhere }) => {
  await playground.open("sum.txt", SUM);
  const offer = page.getByRole("region", { name: "Signature" });
  await expect(offer).toContainText("Looks like int sum(int *, long): assume it");
  await playground.picture("offer");
  const exact = await playground.result();
  expect(exact).toContain("define { i64, i64, <2 x double>, <2 x double> } @sum(");

  await playground.button("assume it").click();
  await expect(playground.current).toContainText("guessed");
  await expect(playground.steps).toHaveCount(6);
  await expect(offer).toBeHidden();
  await expect(playground.remarks).toContainText("is not checked against the exact function");
  const guessed = await playground.result();
  expect(guessed).toContain("define i64 @sum(ptr noundef %rdi, i64 noundef %rsi)");
  await playground.button(/^Passes within recover/).last().click();
  await playground.checked();
  await expect(playground.badge("recover").first()).toHaveAccessibleName("conditional");
  await expect(page.locator(".steps .verdict-badge")).toHaveCount(1);
  await playground.picture("assumed");

  await playground.button("Undo").click();
  await expect(offer).toBeVisible();
  expect(await playground.result()).toBe(exact);
  await playground.button("assume it").click();
  await expect(playground.current).toContainText("guessed");
  await expect(page.locator(".steps").getByText("guessed")).toHaveCount(1);

  await playground.apply("loop-unroll<count=2>");
  await playground.checked();
  await expect(playground.badge("loop-unroll")).toHaveAccessibleName("proved");
  await elsewhere.page.goto(await playground.copyLink());
  await expect(elsewhere.steps).toHaveCount(7);
  await expect(elsewhere.page.locator(".badge")).toHaveCount(0);
  await elsewhere.button("Undo").click();
  await expect(elsewhere.current).toContainText("guessed");
  expect(await elsewhere.result()).toBe(guessed);
});

test("no guess is offered against debug information", async ({ playground, page }) => {
  await playground.open("sum.o", await example("sum-x86_64.o"));
  expect(await playground.result()).toContain("define i32 @sum(ptr noundef %x, i64 noundef %n)");
  await playground.idle();
  await expect(page.getByRole("region", { name: "Signature" })).toHaveCount(0);
});

test("what passes through is dimmed, and nothing else is", async ({ playground }) => {
  await playground.open("sum.txt", SUM);
  await playground.button("Result only").click();
  await expect(playground.pane("Before")).toBeHidden();
  const dimmed = async (text: string) => (await playground.line("After", text).locator(".dimmed").allTextContents()).join("").trim();
  expect(await dimmed("define")).toBe("<2 x double> noundef %xmm0.through<2 x double> noundef %xmm1.through");
  expect(await dimmed("%xmm0.through, 2")).toMatch(/^%results3 = insertvalue .*, 2$/);
  await expect(playground.lines("After", ":has(.dimmed)")).toHaveCount(3);
  await playground.picture("dimmed");
});

test("Run asks for what is read, shows the first result, and compares them all", async ({ playground, page }) => {
  await playground.open("sum.txt", SUM);
  const pane = await playground.tab("Run");
  // Two arguments, a buffer and the cache.
  await expect(pane.getByRole("textbox")).toHaveCount(4);
  await expect(page.getByLabel("%xmm0.through")).toBeHidden();
  await playground.button("Run both").click();
  await expect(playground.results("result")).toHaveText(["returns 15"]);
  await expect(playground.results("all registers returned")).toHaveText(["{15, 15, {0.0, 0.0}, {0.0, 0.0}}"]);
  await playground.picture("run");

  await playground.edit((text) => text.replace("i64 %wide, 1", "i64 77, 1"));
  await expect(playground.results("result ≠")).toHaveText([/\{15, 15, /, /\{15, 77, /]);
});

test("a path has the arguments that are read, and the first result", async ({ playground, page }) => {
  await playground.visit();
  await playground.openExample("In x86-64", "password-x86_64.elf");
  await playground.button("Explore").click();
  const path = page.locator(".paths .choice", { hasText: "liftoff" }).first();
  await expect(path.locator("span.choice-title, span.choice-summary")).toHaveText(["8. It returns 1", 'ptr %rdi = "liftoff"']);
  await path.click();
  await expect(page.locator(".paths")).toContainText("All registers returned: {1, 7, {0.0, 0.0}, {0.0, 0.0}}");
  await playground.picture("path");
});

test("a prototype beside the guess gives the signature, and a wrong one is refused and kept", async ({ playground, page, elsewhere }) => {
  await playground.open("sum.txt", SUM);
  const field = page.getByLabel("Prototype");
  await field.fill("unsigned sum(const unsignd *values, long count)");
  await page.keyboard.press("Enter");
  await expect(playground.alert).toContainText("unsignd");
  await page.reload();
  await expect(field).toHaveValue(/unsignd/);

  await field.fill("#include <stdint.h>\n// Adds them up.\nuint32_t sum(const uint32_t *values, long count);");
  await playground.picture("header");
  await playground.button("Declare").click();
  await expect(playground.current).toContainText("as declared");
  await expect(playground.remarks).toContainText("that you have declared");
  await elsewhere.page.goto(await playground.copyLink());
  await expect(elsewhere.line("After", "define")).toContainText(/i32 @sum\(ptr noundef %values, i64 noundef %count\)/);
});
