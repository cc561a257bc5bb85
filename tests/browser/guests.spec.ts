// What gcc makes of a program for each guest opens, and the lifter is fetched only then.
import { spawnSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import process from "node:process";

import { example, expect, test } from "./playground.ts";

const MAIN = "int main(int count) { int numbers[] = {count, 2, 3}; return sum(numbers, count); }";

for (const machine of ["x86_64", "aarch64", "riscv64", "mips"]) {
  test(`a gcc -O2 executable for ${machine} is lifted and unrolled`, async ({ playground }, info) => {
    const [source, path] = [(await example("sum.c")).toString() + MAIN, info.outputPath("a.out")];
    const flags = ["-O2", "-fno-inline", "-w", "-x", "c", "-", "-o", path];
    const gcc = spawnSync(`${machine}-linux-gnu-gcc`, flags, { input: source });
    test.skip(gcc.error !== undefined && process.env.CI !== "true", "the cross compiler is not installed");
    expect(gcc.status).toBe(0);

    await playground.visit();
    await playground.drop("a.out", await readFile(path));
    await expect(playground.current).toContainText("recover");
    await playground.choose("@sum");
    await playground.apply("loop-unroll<count=2>");
    await expect(playground.remarks).toContainText("unrolled by 2");
    await expect(playground.pane("After")).not.toContainText("@newpc");
    await playground.picture(`executable-${machine}`);
  });
}

test("the lifter comes with the first binary, and a damaged one loses no work", async ({ playground, context }) => {
  const fetched: string[] = [];
  context.on("request", (request) => fetched.push(request.url()));
  const lifters = () => fetched.filter((url) => url.endsWith("lifter.wasm")).length;
  await playground.visit();
  const [before, object] = [await playground.result(), await example("sum-riscv64.o")];
  expect(lifters()).toBe(0);

  await playground.drop("cut.o", object.subarray(0, 100));
  await expect(playground.page.getByText("damaged or cut short")).toBeVisible();
  await playground.page.keyboard.press("Escape");
  expect(await playground.result()).toBe(before);

  await playground.drop("sum.o", object);
  await expect(playground.current).toContainText("recover");
  expect(lifters()).toBe(1);
});
