// The command line, as each way of installing it leaves it.
import assert from "node:assert/strict";
import { test } from "node:test";

import { inCheckout, inWork, liftlab, liftlabFromGit } from "./installed.ts";

for (const [origin, command] of Object.entries({ archives: liftlab, git: liftlabFromGit })) {
  await test(`the command line from ${origin} lifts, transforms, links and proves`, () => {
    const [trace, hints] = [inWork(`${origin}.json`), inWork(`${origin}-hints`)];
    const lifted = command("lift", inCheckout("static/examples/sum-riscv64.o"), "--trace", trace);
    assert.match(lifted, /define .*@sum\(/);
    assert.equal(command("trace", "show", command("trace", "link", trace).trim()), lifted);

    command("opt", inCheckout("static/examples/sum.ll"), "-p", "loop-unroll<count=2>", "--hints", hints);
    assert.match(command("check", hints), /proved/);
  });
}
