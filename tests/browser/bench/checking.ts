// How long the page's checking worker takes over a step, on the kernels: ./x bench-browser
import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";

import { ROOT, test } from "../playground.ts";

const KERNELS = join(ROOT, "tests/kernels");
const PIPELINE = "mem2reg,instcombine,simplifycfg,gvn,licm,loop-unroll<count=4>";
const GOAL_MS = 200;

interface Timing {
  verdict: string;
  milliseconds: number;
}

function findClang(): string {
  const names = [...Array.from({ length: 16 }, (_, age) => `clang-${30 - age}`), "clang"];
  const found = names.find((name) => spawnSync(name, ["--version"]).status === 0);
  if (!found) throw new Error("this benchmark needs clang, to compile the kernels");
  return found;
}

/** Runs in the page. A time is from posting a claim to having its judgement, as the page would see it. */
async function checkAll({ modules, pipeline }: { modules: string[]; pipeline: string }): Promise<Timing[]> {
  const connect = (name: string) => {
    const release = document.querySelector("meta[name=liftlab-release]")?.getAttribute("content") ?? "";
    const worker = new Worker(`${release}${name}.js`, { type: "module" });
    return <Reply>(message: unknown): Promise<Reply> =>
      new Promise((resolve, reject) => {
        worker.onmessage = (event: MessageEvent<string>) => {
          resolve(JSON.parse(event.data) as Reply);
        };
        worker.onerror = (event) => {
          reject(new Error(`the ${name} failed: ${event.message}`));
        };
        worker.postMessage(JSON.stringify(message));
      });
  };
  const [session, checker] = [connect("worker"), connect("checker")];
  await checker({ judge: [] });

  const timings: Timing[] = [];
  for (const text of modules) {
    const commands = [
      { command: "open", name: "kernel.ll", content: { text } },
      { command: "choose", function: "kernel" },
      { command: "apply", pipeline },
    ];
    for (const command of commands) {
      const { problem } = await session<{ problem?: { message: string } }>(command);
      if (problem) throw new Error(problem.message);
    }
    const { outline } = await session<{ outline: { steps: { step: number; claims: number[] }[] } }>({ command: "outline" });
    for (const place of outline.steps.flatMap(({ step, claims }) => claims.map((part) => ({ step, part })))) {
      const { claim } = await session<{ claim: unknown }>({ command: "claim", ...place, function: "kernel", index: 0 });
      const started = performance.now();
      const { judgements } = await checker<{ judgements: { verdict: string }[] }>({ judge: [claim] });
      timings.push(...judgements.map(({ verdict }) => ({ verdict, milliseconds: performance.now() - started })));
    }
  }
  return timings;
}

test("checking a step in Chromium", async ({ playground, page }) => {
  const clang = findClang();
  const flags = ["-S", "-emit-llvm", "-O0", "-w", "-fno-discard-value-names", "-o", "-"];
  const sources = readdirSync(KERNELS).filter((name) => name.endsWith(".c"));
  const modules = sources.sort().map((name) => execFileSync(clang, [...flags, join(KERNELS, name)]).toString());
  await playground.visit();
  await playground.checked();

  const timings = await page.evaluate(checkAll, { modules, pipeline: PIPELINE });
  const times = timings.map(({ milliseconds }) => milliseconds).sort((a, b) => a - b);
  const at = (share: number): string => `${(times[Math.floor(share * (times.length - 1))] ?? NaN).toFixed(1)} ms`;
  console.log(`${times.length} steps of ${PIPELINE} on ${modules.length} kernels`);
  console.log(`median ${at(0.5)} (goal: under ${GOAL_MS} ms), 90th percentile ${at(0.9)}, slowest ${at(1)}`);
  for (const word of new Set(timings.map(({ verdict }) => verdict))) {
    console.log(`${word}: ${timings.filter(({ verdict }) => verdict === word).length}`);
  }
});
