// The panes on the right: graphs, runs, proofs, paths and the CPU struct.
import { expect, test } from "./playground.ts";

test("the graph pans and zooms, keeps the selected block in place, and is exported", async ({ playground, page }) => {
  await playground.visit();
  const body = playground.node("%for.body");
  const middle = async () => {
    const box = await body.boundingBox();
    return box ? [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2), Math.round(box.height)] : [];
  };
  await expect(page.locator(".loop-box")).toHaveCount(2);
  await expect(page.locator(".graph .back .head")).toHaveAttribute("d", /^(M[^M]+){2}$/);
  const [x = 0, y = 0, height = 0] = await middle();
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + 30, y + 40, { steps: 3 });
  await page.mouse.up();
  await expect.poll(middle).toEqual([x + 30, y + 40, height]);
  await expect(body).not.toHaveClass(/selected/);
  await playground.button("Zoom in").click();
  expect((await middle())[2]).toBeGreaterThan(height);

  await body.click();
  await expect(body).toHaveClass(/selected/);
  const before = await middle();
  await playground.button("Undo").click();
  await expect(page.locator(".loop-box")).toHaveCount(1);
  await expect.poll(middle).toEqual(before);

  expect((await playground.save("DOT")).toString()).toContain("%add = add");
  expect((await playground.save("SVG")).toString()).toContain(">for.cond</text>");
  await playground.button("Dominators").click();
  await expect(page.locator(".graph .edge .head")).toHaveCount(1);
  await expect(page.locator(".graph .edge .head")).toHaveAttribute("d", /^(M[^M]+){4}$/);
  await playground.picture("dominators");
  await playground.button("Dependences").click();
  await expect(page.locator(".node-detail", { hasText: "stage 2" }).first()).toBeVisible();
  await playground.picture("dependences");
});

test("a function is run on both sides, counted on the graph, and stepped through", async ({ playground, page }) => {
  await playground.visit();
  await playground.tab("Run");
  for (const [n, sum] of [[0, 0], [3, 6], [4, 10], [9, 45]]) {
    await page.getByLabel("i64 %n").fill(`${n}`);
    await page.keyboard.press("Enter");
    await expect(playground.results("result")).toHaveText([`returns ${sum}`, `returns ${sum}`]);
  }
  await expect(playground.results("loads")).toHaveText(["9", "9"]);
  await expect(playground.line("After", "for.body:")).toContainText("2×");

  await playground.button("To the start").click();
  await expect(playground.lines("After", ".runs-next")).toContainText("icmp");
  await playground.button("Step forward").click();
  await expect(page.locator(".values dd").first()).toHaveText("true");
  await playground.picture("stepping");
  await playground.button("Step back").click();
  await expect(page.locator(".values dd")).toHaveText(["9", "A"]);

  await playground.button("Undo").click();
  await playground.tab("Graph");
  await expect(playground.node("%for.body")).toContainText("entered 9×");
  await playground.tab("Run");
  await page.getByLabel("buffer A").fill("1 2 3");
  await page.keyboard.press("Enter");
  await expect(playground.alert).toContainText("i32: 1, 2, 3");
});

test("a proof shows its invariants and hint, and the downloaded files can be checked", async ({ playground, page }) => {
  await playground.visit();
  const pane = await playground.tab("Proof");
  await expect(pane.locator(".verdict").first()).toContainText("The target refines the source");
  await expect(playground.line("After", "for.body:")).toContainText("old(%i.0) = %i.0");
  await playground.picture("proof");
  await pane.getByText("The hint as JSON").click();
  await expect(pane.locator("pre")).toContainText('"function_id"');

  const [source, target, hint] = [...(await playground.downloadZip("Hints for this step"))].slice(-3);
  const give = (label: string, [name, text]: [string, string] = ["", ""]) =>
    page.getByLabel(`${label} file`).setInputFiles({ name, mimeType: "", buffer: Buffer.from(text) });
  await expect(pane).toContainText("ADMITTED: the control-flow graph changes");
  await expect(pane).toContainText("liftlab's own checker may still prove it");

  await playground.beginPair();
  const open = playground.dialog.getByRole("button", { name: "Open", exact: true });
  await give("Hint", ["bad.json", "{"]);
  await give("Source", source);
  await give("Target", target);
  await expect(playground.dialog).toContainText("tgt.ll");
  await open.click();
  await expect(playground.dialog).toContainText("bad.json:1:1");
  await give("Hint", hint);
  await expect(playground.dialog).toContainText("hint.json");
  await open.click();
  await expect(playground.steps).toHaveText(["input", "edit"]);
  await expect(playground.remarks).toContainText("proved");
  await expect(await playground.tab("Proof")).toContainText("one trip for 4");
});

test("a hint is shown line by line, with its assertions and rules", async ({ playground, page }) => {
  await playground.visit();
  await playground.drop("twice.c", Buffer.from("int f(int n) { int s = 0; for (int i = 0; i < n; i++) s += 2 * i - 1; return s; }"));
  await expect(playground.steps).toHaveText(["input"]);
  await playground.apply("mem2reg");
  const pane = await playground.tab("Proof");
  await expect(pane.locator(".hint-status")).toHaveText("ACTUAL");
  await expect(pane.locator("tr[data-kind=differs]", { hasText: "%s = alloca" }).locator("td").last()).toBeEmpty();
  await expect(pane.locator("tr[data-kind=assertion]").first()).toContainText("is private");
  await expect(pane.locator("tr[data-kind=rule]", { hasText: "load %s ≥ ghost(%s)" }).first()).toContainText("Transitivity");
  await expect(pane.locator("tr[data-kind=assertion]").last()).toContainText("ghost(");
  await pane.getByLabel("Repeat the facts that still hold").check();
  await expect(pane.locator(".hint-sheet")).not.toContainText("as above");
  await pane.getByLabel("Repeat the facts that still hold").uncheck();
  await playground.picture("hint");

  await playground.apply("instcombine");
  await expect(pane.locator(".hint-status")).toContainText("ADMITTED: it needs rules of liftlab's that Crellvm lacks: mul-power");
  await playground.button("Enlarge").click();
  await expect(playground.dialog.locator("tr[data-kind=rule]", { hasText: "mul-power" })).toContainText("shl nsw %i.0, 1");
  await expect(playground.dialog.locator("tr[data-kind=rule]", { hasText: "SubAdd" })).toContainText("add nsw %mul, -1");
  await playground.picture("hint-enlarged");
  await page.keyboard.press("Escape");
  await expect(pane.locator(".hint-sheet")).toBeVisible();
  await expect(playground.dialog).toHaveCount(0);
});

test("the lifting goes an instruction at a time, over a map of the CPU struct", async ({ playground, page }) => {
  await playground.visit();
  await playground.openExample("Recover a switch", "machine-x86_64.o");
  await playground.show("state IR");
  const pane = await playground.tab("CPU");
  await expect(pane).toContainText("1 of");
  const atFirst = await pane.locator("li.mapped").count();
  for (let index = 2; !(await pane.locator(".next-instruction").innerText()).includes("ch"); index++) {
    await playground.button("Next guest instruction").click();
    await expect(pane.locator(".figure")).toContainText(`${index} of`);
  }
  await expect(page.getByRole("row", { name: "write rcx" })).toContainText("0x000000000000ff00 shift 8");
  await expect(pane.locator("li", { hasText: "@_rcx" }).locator(".written")).toHaveCount(1);
  expect(await pane.locator("li.mapped").count()).toBeGreaterThan(atFirst);
  await expect(playground.lines("After", ".followed", "@newpc")).toBeInViewport();
  await playground.picture("cpu");
});

for (const [title, machine] of [["x86-64", "x86_64"], ["AArch64", "aarch64"], ["RISC-V 64", "riscv64"], ["RISC-V 32", "riscv32"], ["MIPS", "mips"]] as const) {
  test(`exploring finds the password in ${title}`, async ({ playground, page }) => {
    await playground.visit();
    await playground.openExample(`In ${title}`, `password-${machine}.elf`);
    await playground.button("Explore").click();
    await page.locator(".paths .choice", { hasText: "It returns 1" }).click();
    await expect(page.locator(".node.on-path").first()).toBeVisible();
    await playground.picture("paths");
    await playground.button("Run this input").click();
    await expect(playground.results("result")).toHaveText(["returns 1"]);

    await playground.tab("Paths");
    await playground.button("Flip").first().click();
    await expect(page.locator(".paths [aria-pressed=true]")).toContainText("It returns 0");
  });
}
