// Which words belong at a position, from the keys above it and the `kind` of its object.

import { yamlLanguage } from "@codemirror/lang-yaml";
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { type Field, KINDS, PLUGIN_ARGS, PLUGIN_NAME, SHAPES } from "./vocabulary";

type SyntaxNode = ReturnType<typeof syntaxTree>["topNode"];
type Read = (from: number, to: number) => string;

/** Each word with its help. */
export type Words = Map<string, string>;
export interface Place {
  words: Words;
  areKeys: boolean;
}

const CONFIG = "KubeSchedulerConfiguration";
/** A document up to this long is parsed again as if the key being typed had its colon. */
const MAX_REPARSED = 100_000;

/** Keys come from the user, so `constructor` must find nothing. */
function own<T>(table: Record<string, T> | undefined, key: unknown): T | undefined {
  return table && typeof key === "string" && Object.hasOwn(table, key) ? table[key] : undefined;
}

const helpOf = (field: Field) => (typeof field === "string" ? field : field[0]);
const innerOf = (field?: Field) => (typeof field === "string" ? undefined : field?.[1]);

function textOf(node: SyntaxNode | null | undefined, read: Read): string {
  return node ? read(node.from, node.to).replace(/^["']|["']$/g, "") : "";
}

/** Empty if the value is the one being typed. */
function valueIn(mapping: SyntaxNode | null, key: string, read: Read, at: number): string {
  const pair = mapping?.getChildren("Pair").find((it) => textOf(it.firstChild, read) === key);
  return pair?.lastChild?.from === at ? "" : textOf(pair?.lastChild, read);
}

/** The shape that the position is in, and the field if it is in one's value. */
function descend(top: SyntaxNode, at: number, read: Read): [shape: unknown, Field | undefined] {
  const above: SyntaxNode[] = [];
  for (let node: SyntaxNode | null = top.resolveInner(at, 1); node; node = node.parent) {
    above.unshift(node);
  }
  let shape: unknown = CONFIG;
  let field: Field | undefined;
  for (const node of above) {
    if (node.name.endsWith("Mapping")) {
      const kind = valueIn(node, "kind", read, at);
      // Arguments may state a kind of their own.
      if (kind && !kind.endsWith("Args")) shape = own(KINDS, kind);
    } else if (node.name === "Pair" && node.firstChild && node.firstChild.to < at) {
      field = own(own(SHAPES, shape), textOf(node.firstChild, read));
      shape = innerOf(field);
      if (shape === PLUGIN_ARGS) shape = `${valueIn(node.parent, "name", read, at)}Args`;
    }
  }
  return [shape, field];
}

/** The text to parse again, and where it starts: a config in a block, or a small document. */
function surroundings(state: EditorState, at: number): [string, number] | undefined {
  let node = syntaxTree(state).resolveInner(at, 1);
  if (node.name !== "BlockLiteralContent") {
    while (node.parent && node.name !== "Document") node = node.parent;
  }
  if (node.to - node.from > MAX_REPARSED) return undefined;
  const text = state.sliceDoc(node.from, Math.max(node.to, state.doc.lineAt(at).to));
  return node.name !== "BlockLiteralContent" || text.includes(CONFIG)
    ? [text, node.from]
    : undefined;
}

/** For the word that is at `from..to`, which may be empty. */
export function placeOf(state: EditorState, from: number, to: number, plugins: Words): Place {
  const line = state.doc.lineAt(from);
  const before = state.sliceDoc(line.from, from);
  const areKeys = !/: +["']?$/.test(before);
  if (/(^|\s)#/.test(before)) return { words: new Map(), areKeys };
  const [text, start] = surroundings(state, from) ?? [];
  let found: ReturnType<typeof descend>;
  if (text === undefined || start === undefined) {
    found = descend(syntaxTree(state).topNode, from, (a, b) => state.sliceDoc(a, b));
  } else {
    const colon = areKeys && !/^["']?:/.test(state.sliceDoc(to, line.to)) ? ": " : "";
    const whole = `${text.slice(0, to - start)}x${colon}${text.slice(to - start)}`;
    found = descend(yamlLanguage.parser.parse(whole).topNode, from - start, (a, b) =>
      whole.slice(a, b),
    );
  }
  const [shape, field] = found;
  if (areKeys) {
    const fields = Object.entries(own(SHAPES, shape) ?? {});
    return { words: new Map(fields.map(([key, it]) => [key, helpOf(it)])), areKeys };
  }
  if (shape === PLUGIN_NAME) return { words: plugins, areKeys };
  const values =
    field && Array.isArray(shape) ? shape.map((it) => [it, helpOf(field)] as const) : [];
  return { words: new Map(values), areKeys };
}
