// The modules that wasm-bindgen writes. `assemble.js` resolves these names to Trunk's output.

declare module "liftlab-page" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;
}

declare module "liftlab-worker" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;

  export class Session {
    handle(command: string): string;
    free(): void;
  }
}

declare module "liftlab-lifter" {
  export { default, Session } from "liftlab-worker";
}

declare module "liftlab-checker" {
  export default function start(options: { module_or_path: URL }): Promise<unknown>;

  export class Workshop {
    perform(job: string): string;
  }
}
