// The first Web Worker, which holds one session.
import start, { Session } from "liftlab-worker";

import { answerWith } from "./answer.ts";

answerWith(
  start({ module_or_path: new URL("worker.wasm", import.meta.url) }).then(() => {
    const session = new Session();
    return (command: string): string => session.handle(command);
  }),
);
