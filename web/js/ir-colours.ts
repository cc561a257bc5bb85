// Colours for IR that is still being typed, and so goes by the look of each word. Whatever has been read is coloured
// by the printer instead.
import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

const WORDS: readonly (readonly [RegExp, string])[] = [
  [/^;.*|^[!#][\w.]*/, "comment"],
  [/^%("[^"]*"|[-\w.$]+)/, "variableName"],
  [/^@("[^"]*"|[-\w.$]+)/, "namespace"],
  [/^(i\d+|ptr|void|half|float|double|label)\b/, "typeName"],
  [/^c?"[^"]*"|^-?\d[\w.+]*|^(true|false|null|undef|poison)\b/, "literal"],
];

function token(stream: StringStream): string | null {
  if (stream.sol() && stream.match(/^[-\w.$]+:/)) return "labelName";
  const word = WORDS.find(([pattern]) => stream.match(pattern));
  if (!word && !stream.match(/^\w+/)) stream.next();
  return word?.[1] ?? null;
}

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--syntax-aside)" },
  { tag: tags.variableName, color: "var(--syntax-value)" },
  { tag: tags.namespace, color: "var(--syntax-global)" },
  { tag: tags.typeName, color: "var(--syntax-type)" },
  { tag: tags.labelName, color: "var(--syntax-label)" },
  { tag: tags.literal, color: "var(--syntax-literal)" },
]);

export const irColours: Extension = [StreamLanguage.define({ token }), syntaxHighlighting(colours)];
