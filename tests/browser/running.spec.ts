// Run and Paths say only what is so.
import { example, expect, type Playground, test } from "./playground.ts";

/** Sets 256 elements to their own index, but for the one at `odd`, which gets zero. */
const fill = (odd: number) => `define void @fill(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %is.odd = icmp eq i32 %i, ${odd}
  %value = select i1 %is.odd, i32 0, i32 %i
  %at = getelementptr i32, ptr %p, i32 %i
  store i32 %value, ptr %at
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 256
  br i1 %more, label %loop, label %end
end:
  ret void
}
`;

/** Opens a product of matrices of 16 by 16. */
async function openProduct(playground: Playground): Promise<void> {
  const text = (await example("legality.c")).toString().replace("long n) {", "long n) {\n  n = 16;");
  await playground.open("product.c", text);
  await playground.apply("mem2reg");
}

async function run(playground: Playground): Promise<void> {
  await playground.tab("Run");
  await playground.button("Run both").click();
}

test("a difference far into a buffer is found and shown", async ({ playground, page }) => {
  await playground.open("fill.ll", fill(999));
  await playground.edit(() => fill(231));
  await run(playground);
  await expect(page.locator(".run-summary")).toHaveText("On this input, the two sides differ.");
  await expect(playground.results("memory ≠")).toHaveText(["A[231] = 231", "A[231] = 0"]);
  await playground.picture("far");
});

test("nothing is held against a step on an input that had undefined behaviour", async ({ playground, page }) => {
  await playground.open("fill.ll", fill(999));
  await playground.edit(() => fill(1));
  await playground.tab("Run");
  await page.getByLabel("buffer A").fill("i32: 7, 7, 7");
  await playground.button("Run both").click();
  await expect(page.locator(".run-summary")).toContainText("Before the step, this input has undefined behaviour");
  await expect(page.getByRole("tabpanel", { name: "Run" })).not.toContainText("≠");
});

test("the queues of a pipelined loop are no difference", async ({ playground, page }) => {
  await playground.visit();
  await playground.show("mem2reg");
  await playground.apply("loop-pipeline");
  await run(playground);
  await expect(page.locator(".run-summary")).toHaveText("On this input, the two sides agree.");
  await expect(playground.results("result")).toHaveText(["returns 15", "returns 15"]);
});

for (const [what, before, pipeline] of [
  ["a call without effects that is dropped", "declare i32 @g(i32) memory(none) nounwind willreturn\ndefine i32 @f(i32 %x) {\n  %v = call i32 @g(i32 %x)\n  ret i32 %x\n}", "dce"],
  ["a local that no callee can see", "declare void @g()\ndefine i32 @f(i32 %x) {\n  %p = alloca i32\n  store i32 %x, ptr %p\n  call void @g()\n  %v = load i32, ptr %p\n  ret i32 %v\n}", "mem2reg"],
] as const) {
  test(`${what} is no difference`, async ({ playground, page }) => {
    await playground.open("calls.ll", before);
    await playground.apply(pipeline);
    await expect(playground.badge(pipeline)).toHaveAccessibleName("proved");
    await run(playground);
    await expect(page.locator(".run-summary")).toHaveText("On this input, the two sides agree.");
  });
}

test("a NaN that arithmetic made may have either sign", async ({ playground, page }) => {
  await playground.open("nan.ll", "define float @f() {\n  %nan = fdiv float 0.0, 0.0\n  ret float %nan\n}");
  await playground.edit((text) => text.replace("ret float %nan", "%other = fneg float %nan\n  ret float %other"));
  await run(playground);
  await expect(page.locator(".run-summary")).toHaveText("On this input, the two sides agree.");
});

test("the sample input is as large as a product needs, and the counts are in view", async ({ playground, page }) => {
  await openProduct(playground);
  await run(playground);
  await expect(playground.results("result")).toHaveText(["returns", "returns"]);
  await expect(page.getByRole("tabpanel")).toContainText("256 in A, 256 in B, 256 in C");
  await expect(playground.results("stores").last()).toHaveText("256");
  await expect(playground.results("stores").last()).toBeInViewport();
  await playground.picture("product");
});

test("a bound that ends the search is the headline, and is raised there", async ({ playground, page }) => {
  await openProduct(playground);
  const pane = await playground.tab("Paths");
  await playground.button("Explore").click();
  await expect(pane.getByRole("status")).toHaveText(/^Stopped at the bound of 64 elements in a buffer.*there may be more/);
  await expect(pane).not.toContainText("undefined behaviour");
  await playground.picture("bound");
  await playground.button("Raise it to 256").click();
  await expect(pane.getByRole("status")).toHaveText("1 path, and there is no other.", { timeout: 60_000 });
  await expect(page.locator(".paths .choice-title")).toHaveText(["1. It returns"]);
  await expect(page.getByLabel("Elements")).toHaveValue("256");
});

test("state IR is not explored, since nothing has set its registers", async ({ playground }) => {
  await playground.open("sum.o", await example("sum-x86_64.o"));
  await playground.show("state IR");
  const pane = await playground.tab("Paths");
  await playground.button("Explore").click();
  await expect(pane).toContainText("it is still state IR");
  await expect(pane).not.toContainText("no other");
});

test("a number that is also a buffer's address is shown as the number", async ({ playground }) => {
  await playground.open("number.ll", "define i32 @f(ptr %p) {\n  store i32 0, ptr %p\n  ret i32 285212680\n}\n");
  await run(playground);
  await expect(playground.results("result")).toHaveText(["returns 285212680"]);
});

test("a negative int of lifted code has its sign", async ({ playground }) => {
  // mov eax, -5; ret
  await playground.open("minus.hex", "b8 fb ff ff ff c3");
  await run(playground);
  await expect(playground.results("result")).toHaveText([/^returns -5/]);
});
