// The second Web Worker, which judges claims.
import start, { judge } from "liftlab-checker";

import { answerWith } from "./answer.ts";

answerWith(start({ module_or_path: new URL("checker.wasm", import.meta.url) }).then(() => judge));
