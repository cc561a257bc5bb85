// Functions of any size, in the shapes that find recursion and quadratic work.

function repeat(count: number, line: (n: number) => string): string {
  return Array.from({ length: count }, (_, n) => line(n)).join("");
}

/** Loops of ten instructions in three blocks each, one after another. */
export function loops(name: string, count: number): string {
  const loop = (n: number) => `
head${n}:
  %i${n} = phi i64 [ 0, %${n ? `head${n - 1}` : "entry"} ], [ %next${n}, %latch${n} ]
  %more${n} = icmp slt i64 %i${n}, %n
  br i1 %more${n}, label %body${n}, label %head${n + 1}
body${n}:
  %at${n} = getelementptr i32, ptr %p, i64 %i${n}
  %old${n} = load i32, ptr %at${n}
  %new${n} = mul i32 %old${n}, ${n + 3}
  store i32 %new${n}, ptr %at${n}
  br label %latch${n}
latch${n}:
  %next${n} = add nsw i64 %i${n}, 1
  br label %head${n}`;
  return `define void @${name}(ptr %p, i64 %n) {\nentry:\n  br label %head0${repeat(count, loop)}\nhead${count}:\n  ret void\n}\n`;
}

/** Each shape starts with a variable in memory and a dead value, so that each of these has something to do. */
export const PASSES = ["mem2reg", "dce", "instcombine"];

/** The body goes on from the entry block, where `%v0` is defined. */
function define(body: string): string {
  return `define i32 @f(i32 %x, i32 %y) {
entry:
  %slot = alloca i32
  store i32 %x, ptr %slot
  %kept = load i32, ptr %slot
  %dead = mul i32 %x, %y
  %v0 = add i32 %kept, 0
${body}}
`;
}

function straightLine(size: number): string {
  const line = (n: number) => `  %v${n + 1} = ${n % 2 ? "mul" : "xor"} i32 %v${n}, ${n < 2 ? "%y" : `%v${n >> 1}`}\n`;
  return define(`${repeat(size, line)}  ret i32 %v${size}\n`);
}

/** Every block may leave for the last, so the dominator tree is as deep, and the last phi as wide, as can be. */
function chain(size: number): string {
  const block = (n: number) => `b${n}:
  %v${n + 1} = mul i32 %v${n}, %y
  %done${n} = icmp eq i32 %v${n + 1}, ${n}
  br i1 %done${n}, label %last, label %b${n + 1}
`;
  const incoming = repeat(size, (n) => `, [ %v${n + 1}, %b${n} ]`);
  return define(`  br label %b0
${repeat(size, block)}b${size}:
  br label %last
last:
  %result = phi i32 [ 0, %b${size} ]${incoming}
  ret i32 %result
`);
}

function nest(depth: number): string {
  const head = (n: number) => `head${n}:
  %i${n} = phi i32 [ %v0, %${n ? `head${n - 1}` : "entry"} ], [ %next${n}, %latch${n} ]
  br label %${n + 1 < depth ? `head${n + 1}` : `latch${n}`}
`;
  const latch = (n: number) => `latch${n}:
  %next${n} = add nsw i32 %i${n}, 1
  %more${n} = icmp slt i32 %next${n}, %y
  br i1 %more${n}, label %head${n}, label %${n ? `latch${n - 1}` : "last"}
`;
  return define(`  br label %head0\n${repeat(depth, head)}${repeat(depth, (n) => latch(depth - 1 - n))}last:\n  ret i32 %next0\n`);
}

function wideSwitch(size: number): string {
  return define(`  switch i32 %v0, label %last [
${repeat(size, (n) => `    i32 ${n}, label %case${n}\n`)}  ]
${repeat(size, (n) => `case${n}:\n  %v${n + 1} = mul i32 %y, ${2 * n + 3}\n  br label %last\n`)}last:
  %result = phi i32 [ 0, %entry ]${repeat(size, (n) => `, [ %v${n + 1}, %case${n} ]`)}
  ret i32 %result
`);
}

function muchUsed(size: number): string {
  const line = (n: number) => `  %v${n + 1} = ${n % 2 ? "mul" : "sub"} i32 ${n ? `%v${n}` : "%y"}, %v0\n`;
  return define(`${repeat(size, line)}  ret i32 %v${size}\n`);
}

export interface Shape {
  readonly name: (size: string) => string;
  readonly size: number;
  readonly text: (size: number) => string;
  readonly blocks: (size: number) => number;
}

export const SHAPES: Shape[] = [
  { name: (size) => `one block of ${size} instructions`, size: 100_000, text: straightLine, blocks: () => 1 },
  { name: (size) => `${size} blocks`, size: 10_000, text: chain, blocks: (size) => size + 3 },
  { name: (size) => `loops nested ${size} deep`, size: 50, text: nest, blocks: (size) => 2 * size + 2 },
  { name: (size) => `a switch of ${size} cases`, size: 10_000, text: wideSwitch, blocks: (size) => size + 2 },
  { name: (size) => `a value with ${size} uses`, size: 100_000, text: muchUsed, blocks: () => 1 },
];
