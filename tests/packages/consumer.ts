// A user of the npm package. It must pass the TypeScript checker, and it runs in Node and in a page.
import { type Command, init, type Reply, Session, type Verdict, Workshop } from "liftlab";

const SOURCE = "define i32 @f(i32 %x) {\nentry:\n  %dead = mul i32 %x, %x\n  ret i32 %x\n}\n";

function textOf(reply: Reply): string {
  if (typeof reply === "object" && "text" in reply) return reply.text;
  throw new Error(`this is no text: ${JSON.stringify(reply)}`);
}

export async function removeDeadCode(): Promise<{ target: string; verdicts: Verdict[] }> {
  await init();
  const session = new Session();
  session.handle({ command: "open", name: "f.ll", content: { text: SOURCE } });
  session.handle({ command: "apply", pipeline: "dce" });
  const target = textOf(session.handle({ command: "editable" }));
  session.free();

  const targets = [target, target.replace("ret i32 %x", "ret i32 0")];
  const judge = targets.map((target) => ({ bare: { source: SOURCE, target } }));
  const answer = new Workshop().perform({ judge });
  return { target, verdicts: "judgements" in answer ? answer.judgements.map(({ verdict }) => verdict) : [] };
}

export const mistakes: Command[] = [
  // @ts-expect-error There is no such command.
  { command: "levitate" },
  // @ts-expect-error It lacks its pipeline.
  { command: "apply" },
  // @ts-expect-error Bytes are base64 text.
  { command: "open", name: "f.o", content: { bytes: [0x7f] } },
];
