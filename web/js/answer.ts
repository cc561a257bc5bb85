/** Makes this Web Worker give one reply for each message, in order, once its module has loaded. */
export function answerWith(loading: Promise<(message: string) => string | Promise<string>>): void {
  let replied = Promise.resolve();
  // Listening from the start means that no message is lost while the module loads. The page hears of a failure as the
  // worker's `error` event, which a rejected promise would not raise.
  addEventListener("message", (event: MessageEvent<string>) => {
    replied = replied
      .then(async () => {
        postMessage(await (await loading)(event.data));
      })
      .catch(reportError);
  });
}
