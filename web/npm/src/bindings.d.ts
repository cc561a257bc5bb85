// The module that wasm-pack writes from lib.rs.

export default function start(options: { module_or_path?: string | URL | Uint8Array }): Promise<unknown>;

export class Session {
  handle(command: string): string;
  free(): void;
}

export class Workshop {
  perform(job: string): string;
  free(): void;
}
