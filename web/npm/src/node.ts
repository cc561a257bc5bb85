// What Node imports. Its `fetch` reads no files.
import { readFile } from "node:fs/promises";

import { init as initFrom } from "./index.js";

export * from "./index.js";

export const init: typeof initFrom = async (wasm = new URL("bindings_bg.wasm", import.meta.url)) => {
  await initFrom(wasm instanceof Uint8Array ? wasm : await readFile(wasm));
};
