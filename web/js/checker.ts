// The second Web Worker, which does jobs: checking, running and exploring.
import start, { Workshop } from "liftlab-checker";

import { answerWith } from "./answer.ts";

answerWith(
  start({ module_or_path: new URL("checker.wasm", import.meta.url) }).then(() => {
    const workshop = new Workshop();
    return (job: string) => workshop.perform(job);
  }),
);
