// The Web Worker: one session, and one reply for each message, in order.
import start, { Session } from "liftlab-worker";

const session = start({ module_or_path: new URL("worker.wasm", import.meta.url) }).then(() => new Session());

// Listening from the start means that no message is lost while the module loads. The page hears of a failure as the
// worker's `error` event, which a rejected promise would not raise.
addEventListener("message", (event: MessageEvent<string>) => {
  session
    .then((ready) => {
      postMessage(ready.handle(event.data));
    })
    .catch(reportError);
});
