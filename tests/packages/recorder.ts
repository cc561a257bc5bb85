import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { basename } from "node:path";

import { type Answer, type Command, type Export, type Job, type Reply, Session, Workshop } from "liftlab";

import { inWork, output } from "./installed.ts";

type Kind<Union> = Union extends object ? keyof Union : never;
type Payload<Union, K extends PropertyKey> = Union extends object & Record<K, infer Value> ? Value : never;

function expectKind<Union, K extends string>(kind: K, response: Union): Payload<Union, K> {
  const value = (response as Record<string, unknown>)[kind];
  if (value === undefined) assert.fail(`this is no ${kind}: ${JSON.stringify(response)}`);
  return value as Payload<Union, K>;
}

/** A session and a workshop in WebAssembly, which keep all that they are asked and that they say. */
export class Recorder {
  readonly exchanges: (["command", Command, Reply] | ["job", Job, Answer])[] = [];
  readonly #session = new Session();
  readonly #workshop = new Workshop();

  ask<K extends Kind<Reply>>(kind: K, command: Command): Payload<Reply, K> {
    const reply = this.#session.handle(command);
    this.exchanges.push(["command", command, reply]);
    return expectKind(kind, reply);
  }

  perform<K extends Kind<Answer>>(kind: K, job: Job): Payload<Answer, K> {
    const answer = this.#workshop.perform(job);
    this.exchanges.push(["job", job, answer]);
    return expectKind(kind, answer);
  }

  open(path: string): Payload<Reply, "outline"> {
    const content = { bytes: readFileSync(path, "base64") };
    return this.ask("outline", { command: "open", name: basename(path), content });
  }

  save(what: Export): Buffer {
    return Buffer.from(this.ask("file", { command: "export", what }).bytes, "base64");
  }

  /** Asks the native library the same, which must say the same bytes. */
  assertSameNatively(): void {
    const requests = this.exchanges.map(([kind, request]) => `${kind} ${JSON.stringify(request)}\n`);
    const lines = output(inWork("replay"), [], requests.join("")).trimEnd().split("\n");
    assert.deepEqual(
      this.exchanges.map(([, , response]) => JSON.stringify(response)),
      lines,
    );
  }
}
