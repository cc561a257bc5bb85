// Any step can be read as C, which is checked against its IR.
import { expect, test } from "./playground.ts";

const GRID = `void scale(unsigned grid[][64], long n) {
  for (long j = 0; j < 64; j++)
    for (long i = 0; i < n; i++) grid[i][j] *= 5;
}
`;

test("a tiling reads as four for loops, and the C is proved", async ({ playground, page }) => {
  await page.setViewportSize({ width: 1600, height: 900 });
  await playground.open("grid.c", GRID);
  await playground.apply("loop-tile<size=8>");
  await playground.button("C").click();
  await expect(playground.button("C")).toHaveAttribute("aria-pressed", "true");
  await expect(playground.line("After", "i < MIN(i_tile + 8, n)")).toBeVisible();
  await expect(playground.line("After", "grid[i][j] *= 5;")).toBeVisible();
  await expect(playground.lines("After", "", "goto")).toHaveCount(0);
  await expect(page.locator(".c-verdict").getByRole("img")).toHaveAccessibleName("proved", { timeout: 60_000 });
  await playground.picture("tiled");
  expect((await playground.download("This step as C")).toString()).toContain("#define MIN(a, b)");
});

test("a line of C is followed into the IR, and a key switches back", async ({ playground, page }) => {
  await playground.open("grid.c", GRID);
  await playground.apply("mem2reg");
  await playground.button("C").click();
  await playground.follow("After", "grid[i][j] *= 5;");
  await page.keyboard.press("c");
  await expect(playground.button("IR")).toHaveAttribute("aria-pressed", "true");
  await expect(playground.lines("After", ".followed")).toHaveText([/store i32/]);
  await expect(page.locator(".c-verdict")).toHaveCount(0);
});

test("each for has its loop's menu", async ({ playground, page }) => {
  await playground.open("grid.c", GRID);
  await playground.apply("mem2reg");
  await playground.button("C").click();
  await playground.line("After", "for (long i = 0;").getByRole("button", { name: "Loop %for.cond1" }).click();
  await expect(page.locator(".trips")).toContainText("%n");
});

test("misses stand beside the statement that makes them", async ({ playground }) => {
  await playground.open("grid.c", GRID);
  await playground.apply("loop-interchange");
  await playground.button("C").click();
  await playground.tab("Run");
  await playground.button("Run both").click();
  await expect(playground.line("Before", "grid[i][j] *= 5;")).toContainText("4096 misses");
  await expect(playground.line("After", "grid[i][j] *= 5;")).toContainText("512 misses");
});

test("what C cannot say is refused by name", async ({ playground }) => {
  await playground.open("fence.ll", "define void @wait() {\n  fence seq_cst\n  ret void\n}\n");
  await playground.button("C").click();
  await expect(playground.line("Input", "wait is left out: plain C has no `fence`.")).toBeVisible();
});
