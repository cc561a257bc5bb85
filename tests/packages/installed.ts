// What `run` has installed, and where. The tests start in a project that has the npm package.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import process from "node:process";

const { CHECKOUT, WORK } = process.env;
assert(CHECKOUT && WORK, "run these tests with ./x test-packages");

export const inCheckout = (path: string): string => join(CHECKOUT, path);
export const inWork = (path: string): string => join(WORK, path);

/** What a program prints. It must succeed. */
export function output(program: string, args: string[], input = ""): string {
  const { error, status, stdout, stderr } = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.ifError(error);
  assert.equal(status, 0, stderr + stdout.slice(0, 4000));
  return stdout;
}

export const liftlab = (...args: string[]): string => output(inWork("from-archives/bin/liftlab"), args);
export const liftlabFromGit = (...args: string[]): string => output(inWork("from-git/bin/liftlab"), args);
