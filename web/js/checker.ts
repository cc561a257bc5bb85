// The second Web Worker, which does jobs: checking, running and exploring.
import start, { perform } from "liftlab-checker";

import { answerWith } from "./answer.ts";

answerWith(start({ module_or_path: new URL("checker.wasm", import.meta.url) }).then(() => perform));
