// How long the pictures of a run keep the page from answering: ./x bench-browser
import { expect, test } from "../playground.ts";
import { report, reportLongestTask, time, watchTasks } from "./measuring.ts";

const WALKS = {
  "down columns": `int a[316][316];
    void f(void) { for (int j = 0; j < 316; j++) for (int i = 0; i < 316; i++) a[i][j] = i; }`,
  scattered: `int a[64][64];
    void f(void) { for (unsigned i = 0, x = 1; i < 100000; i++) { x = x * 69069 + 1; a[x >> 26][x >> 20 & 63] = i; } }`,
};

for (const [name, source] of Object.entries(WALKS)) {
  test(`pictures: ${name}`, async ({ playground, page }) => {
    await playground.open("walk.c", source);
    await playground.apply("mem2reg,loop-rotate");
    await playground.checked();
    await playground.tab("Run");
    await watchTasks(page);
    const first = await time(page, ".picture", () => playground.button("Run both").click());
    report(`Run and draw 100,000 accesses on each side, ${name}`, first, 1000, "ms");
    await playground.button("Time").click();
    await playground.button("Play the picture").click();
    await expect(playground.button("Pause the picture")).toBeVisible();
    await expect(playground.button("Play the picture")).toBeVisible();
    await reportLongestTask(page);
  });
}
