// The site's labs, done as a student would, and a lab that a teacher writes.
import { expect, type Playground, test } from "./playground.ts";

async function openLoop(playground: Playground, header: string): Promise<void> {
  await playground.tab("Graph");
  await playground.button("Fit").click();
  await playground.page.locator(`[data-loop="${header}"] rect`).click({ position: { x: 3, y: 3 } });
}

test("1. Unrolling", async ({ playground, page, elsewhere }) => {
  await playground.visit();
  await playground.button("Labs").click();
  await playground.button(/^1\. Unrolling/).click();
  await expect(page.locator(".lab-title")).toHaveText("Unrolling");
  await playground.picture("start");
  await playground.button("Loop %for.cond").click();
  await playground.button("Apply: Unroll by four").click();
  await playground.done(1);
  await expect(page.locator(".task").last()).toContainText("It runs 29 branches, and may run 25.");

  for (const [n, entries] of [[0, 0], [3, 3], [4, 0], [5, 1]] as const) {
    await playground.tab("Run");
    await page.getByLabel("i64 %n").fill(`${n}`);
    await playground.button("Run both").click();
    await expect(playground.results("result").last()).toHaveText(`returns ${(n * (n + 1)) / 2}`);
    await playground.tab("Graph");
    await expect(playground.node("%for.body.epil")).toContainText(`entered ${entries}×`);
  }
  await playground.done(2, "3 and 5");
  await playground.button("Undo").click();
  await playground.button("Loop %for.cond").click();
  await playground.button("Apply: Unroll by four, with a prolog").click();
  await playground.button(/^Compare with the branch/).click();
  await playground.done(3);
  await playground.tab("Graph");
  const dashed = (await playground.save("SVG")).toString().match(/dasharray="5 3"/g);
  await playground.done(4, `${dashed?.length ?? 0}`);
  await playground.button("Undo").click();
  await playground.apply("loop-unroll<count=10>");
  await playground.done(5);

  await page.getByLabel("Your name").fill("A student");
  await playground.picture("finished");
  await playground.button("Hand in").click();
  await expect(page.getByRole("dialog")).toContainText("your name and answers");
  await elsewhere.page.goto(await playground.link());
  await expect(elsewhere.page.getByRole("tabpanel")).toContainText("5 of 5 done");
  await expect(elsewhere.page.getByLabel("Your name")).toHaveValue("A student");
});

test("2. Legality", async ({ playground, page }) => {
  await playground.beginLab("2", "Legality");
  await openLoop(playground, "%for.cond1");
  await playground.button("Apply: Unroll and jam by two").click();
  await playground.done(1);
  await playground.choose("@stencil");
  await openLoop(playground, "%for.cond");
  await expect(page.getByRole("dialog")).toContainText("at the distance (1, -1)");
  await playground.button("Force: Unroll and jam by two").click();
  await playground.done(2, "One outer trip.");
  await playground.done(3);
  await playground.button("Run the counterexample").click();
  await playground.done(4, (await page.locator(".differing th").innerText()).replace("≠", ""));
});

test("3. One function, four machines", async ({ playground, page }) => {
  test.slow();
  await playground.beginLab("3", "One function, four machines");
  await playground.show("instructions");
  await playground.follow("After", "xor ch");
  await playground.show("state IR");
  await expect(playground.lines("After", ".followed", "store")).toContainText("@_rcx");
  await playground.done(1, "@_rcx");
  await expect(await playground.tab("CPU")).toContainText("shift 8");
  await playground.done(2, "8");
  await playground.show("recover");
  await playground.done(3, `${(await playground.result()).match(/^ +i8 \d+, label/gm)?.length ?? 0}`);
  await playground.apply("loop-unroll<count=2>");
  await playground.done(4);

  for (const machine of ["AArch64", "RISC-V", "MIPS"]) {
    await page.getByRole("link", { name: machine }).click();
    await expect(page.getByRole("tabpanel")).toContainText("0 of 2 done");
    await playground.follow("After", /icmp .*%n\b/);
    await playground.done(1, /\b[xa]1\b/.exec(await playground.origin.innerText())?.[0] ?? "none");
    await playground.apply("loop-unroll<count=2>");
    await playground.done(2);
  }
});

test("4. Obfuscation", async ({ playground, page }) => {
  await playground.beginLab("4", "Obfuscation");
  await playground.apply("loop-bogus-cf");
  await playground.done(1);
  await playground.apply("slice");
  await playground.done(2);
  await playground.tab("Paths");
  await playground.button("Explore").click();
  const block = await page.locator(".never code").first().innerText();
  await playground.picture("never-taken");
  await playground.done(3, block);
});

test("5. Trust", async ({ playground, page }) => {
  await playground.beginLab("5", "Trust");
  await playground.apply("inline");
  await playground.done(1);
  await playground.choose("@integrate");
  await playground.apply("float-iv");
  await playground.done(2);
  await playground.choose("@sum");
  await playground.apply("hardware-loops");
  await playground.done(3);
  const hint = [...(await playground.downloadZip("Hints for this step")).values()].at(-1) ?? "";
  await playground.done(4, (JSON.parse(hint) as { return_code: string }).return_code);
  await playground.button("Edit by hand").click();
  await page.locator(".cm-line", { hasText: "%add = add" }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("Shift+Home");
  await page.keyboard.type("%add = add i32 %total.0, 1");
  await playground.button("Make it a step").click();
  await playground.done(5);
});

test("7. Locality", async ({ playground, page }) => {
  test.slow();
  await playground.beginLab("7", "Locality");
  const pane = await playground.tab("Run");
  await playground.button("Run both").click();
  await pane.getByText("In words").click();
  const worst = /%(\w) \(48 × 48\)\. This step: (\d+) misses in \2 /.exec(await pane.locator("details[open]").innerText());
  await playground.done(1, worst?.[1] ?? "none");
  await openLoop(playground, "%for.cond1");
  await playground.button("Apply: Interchange with the inner loop").click();
  await playground.done(2);
  const misses = new Map<number, number>();
  for (const size of [16, 4, 8]) {
    if (misses.size > 0) await playground.button("Undo").click();
    await playground.apply(`loop-tile<size=${size}>`);
    if (size === 16) await expect(page.locator(".task").nth(2)).toContainText("It has 15552 misses, and may have 12470.");
    await playground.tab("Run");
    await page.getByLabel("cache", { exact: true }).fill("1024,32,32");
    await playground.button("Run both").click();
    await playground.idle();
    await expect(playground.results("misses").first()).toHaveText("14400");
    misses.set(size, Number(await playground.results("misses").last().innerText()));
    await playground.tab("Lab");
  }
  await playground.done(3);
  await playground.done(4, `${[...misses].sort((a, b) => a[1] - b[1])[0]?.[0] ?? 0}`);
});

test("8. Dependences", async ({ playground, page }) => {
  const reversed = async () => {
    await page.getByText("In words").click();
    return /\(([^)]*)\): \d+, \d+ of them reversed/.exec(await page.locator("details[open]").innerText())?.[1] ?? "none";
  };
  await playground.beginLab("8", "Dependences");
  await openLoop(playground, "%for.cond");
  await playground.button("See why: Vectorize by four").click();
  await playground.done(1, await reversed());
  await playground.apply("loop-distribute,loop-vectorize");
  await playground.done(2);
  await playground.choose("@smooth");
  await openLoop(playground, "%for.cond");
  await playground.button("See why: Tile by eight").click();
  await playground.done(3, await reversed());
  await playground.apply("loop-skew,loop-tile<size=8>");
  await playground.done(4);
});

test("9. SSA and dataflow", async ({ playground }) => {
  const fact = async (analysis: string, block: string, pattern: RegExp) => {
    await playground.tab("Analysis");
    await playground.button(analysis).click();
    await expect(playground.node(block)).toContainText(pattern);
    return pattern.exec((await playground.node(block).textContent()) ?? "")?.[1] ?? "none";
  };
  await playground.beginLab("9", "SSA and dataflow");
  await playground.done(1, await fact("Frontiers", "%if.then", /frontier \{(.*)\}/));
  await playground.apply("mem2reg");
  await playground.done(2);
  await playground.done(3, await fact("Liveness", "%for.end", /in \{(.*?)\}/));
  await playground.done(4, await fact("Constants", "%for.cond", /reached, (\S+) = /));
  await playground.apply("sccp");
  await playground.done(5);
});

test("the form of a lab does not show its accepted answers, and keeps them unless they are replaced", async ({ playground, page }) => {
  await playground.beginLab("1", "Unrolling");
  await page.getByText("For the teacher").click();
  await playground.button("Edit the lab").click();
  const answers = page.getByLabel("Accepted answers");
  await expect(answers).toHaveCount(2);
  for (const field of await answers.all()) await expect(field).toHaveValue("");
  await answers.last().pressSequentially("2;two;deux");
  await expect(answers.last()).toHaveValue("2;two;deux");
  await playground.button("Save").click();
  await playground.done(2, "3, 5");
  await playground.done(4, "deux");
});

test("a teacher writes a lab, tries it, and gives it out without the solution", async ({ playground, page, elsewhere }) => {
  await playground.visit();
  await playground.show("mem2reg");
  await playground.tab("Run");
  await page.getByLabel("i64 %n").fill("32");
  await playground.button("Run both").click();
  await playground.writeLab();
  await page.getByLabel("Title").fill("Fewer branches");
  await playground.button("Task").click();
  await page.getByLabel("What to do").fill("Run at most **20** branches.");
  await page.keyboard.press("Escape");
  await playground.writeLab();
  await playground.button("Goal").click();
  await playground.button("Save").click();
  await expect(playground.alert).toContainText("task 1");
  await page.getByRole("combobox", { name: "Goal" }).last().selectOption("Runs at most");
  await page.getByLabel("Most").fill("20");
  await expect(page.getByRole("dialog")).toContainText("on (A, 32)");
  await playground.picture("writing");
  await playground.button("Save").click();
  await playground.done(1);

  await playground.button("Give it out").click();
  await expect(page.getByRole("dialog")).toContainText("1 step, a lab of 1 task");
  await elsewhere.page.goto(await playground.link());
  await expect(elsewhere.steps).toHaveText(["input", "mem2reg"]);
  await expect(elsewhere.page.locator(".task strong")).toHaveText("20");
  await expect(elsewhere.page.getByRole("tabpanel")).toContainText("0 of 1 done");
  await elsewhere.apply("loop-unroll<count=8>");
  await elsewhere.done(1);
});
