// Completion and hover help, from where the cursor is in the YAML's tree.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { EditorState } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { FIELDS, PLUGIN_LISTS, type Words } from "./vocabulary";

let plugins: Words = {};

/** The plugins of the latest run, with what each decides. */
export function knowPlugins(known: [string, string][]): void {
  plugins = Object.fromEntries(known);
}

/** The words that could start at `from`, and whether they are keys. */
function wordsAt(state: EditorState, from: number): [Words, boolean] {
  const keys = [];
  for (let node = syntaxTree(state).resolveInner(from, 1); node.parent; node = node.parent) {
    const key = node.name === "Pair" && node.getChild("Key");
    if (key && key.to < from) keys.push(state.sliceDoc(key.from, key.to));
  }
  const [inner = "", outer = ""] = keys;
  if (/: +$/.test(state.sliceDoc(state.doc.lineAt(from).from, from))) {
    return [inner === "name" && PLUGIN_LISTS.includes(outer) ? plugins : {}, false];
  }
  return [Object.hasOwn(FIELDS, inner) ? (FIELDS[inner] ?? {}) : {}, true];
}

function complete(context: CompletionContext) {
  const word = context.matchBefore(/\w+/);
  if (!word) return null;
  const [words, areKeys] = wordsAt(context.state, word.from);
  const options = Object.entries(words).map(([label, info]) => ({
    label,
    info,
    apply: areKeys ? `${label}: ` : label,
  }));
  return { from: word.from, options, validFor: /^\w*$/ };
}

const hover = hoverTooltip(({ state }, position) => {
  const word = state.wordAt(position);
  if (!word) return null;
  const [words] = wordsAt(state, word.from);
  const text = state.sliceDoc(word.from, word.to);
  if (!Object.hasOwn(words, text)) return null;
  const dom = Object.assign(document.createElement("p"), {
    className: "help",
    textContent: words[text],
  });
  return { pos: word.from, end: word.to, create: () => ({ dom }) };
});

export const help = [autocompletion({ override: [complete], icons: false }), hover];
