import start, * as bindings from "./bindings.js";
import type { Answer, Command, Job, Reply } from "./protocol.js";

export type * from "./protocol.js";

let loading: Promise<unknown> | undefined;
let isLoaded = false;

/**
 * Loads the WebAssembly module, once. Await it before making a {@link Session} or a {@link Workshop}.
 *
 * @param wasm The address or the bytes of `liftlab/liftlab.wasm`, if that is not beside this script.
 */
export async function init(wasm?: string | URL | Uint8Array): Promise<void> {
  loading ??= start({ module_or_path: wasm }).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  await loading;
  isLoaded = true;
}

/** One trace and a view of it. */
export class Session {
  readonly #inner = make(bindings.Session);

  /** A command that is refused gets a `problem`, and has changed nothing. */
  handle(command: Command): Reply {
    return JSON.parse(this.#inner.handle(toJson(command))) as Reply;
  }

  /** Gives its memory back without waiting for the garbage collector. It cannot be used afterwards. */
  free(): void {
    this.#inner.free();
  }
}

/** Checks, runs, explores and marks. A job holds all that it needs, so a workshop can be in another worker. */
export class Workshop {
  readonly #inner = make(bindings.Workshop);

  /** A job that is refused gets a `problem`. */
  perform(job: Job): Answer {
    return JSON.parse(this.#inner.perform(toJson(job))) as Answer;
  }

  /** Gives its memory back without waiting for the garbage collector. It cannot be used afterwards. */
  free(): void {
    this.#inner.free();
  }
}

function make<T>(binding: new () => T): T {
  if (!isLoaded) throw new Error("liftlab is not loaded: await init() first");
  return new binding();
}

// A rounded address would be taken for another, and JSON would turn NaN into null.
function toJson(request: unknown): string {
  return JSON.stringify(request ?? null, (key, value: unknown) => {
    if (typeof value !== "number" || Number.isSafeInteger(value)) return value;
    throw new RangeError(`\`${key}\` is ${value}, and liftlab takes only integers below 2^53`);
  });
}
