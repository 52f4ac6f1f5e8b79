// Completion and hover help.

import { autocompletion, type CompletionContext } from "@codemirror/autocomplete";
import { hoverTooltip } from "@codemirror/view";
import { placeOf, type Words } from "./place";

let plugins: Words = new Map();

/** The plugins of the latest run, with what each decides. */
export function setKnownPlugins(known: [string, string][]): void {
  plugins = new Map(known);
}

function complete(context: CompletionContext) {
  const { state, pos, explicit } = context;
  const from = context.matchBefore(/\w[\w-]*/)?.from ?? pos;
  if (from === pos && !explicit) return null;
  const { words, areKeys } = placeOf(state, from, pos, plugins);
  const colon = areKeys && state.sliceDoc(pos, pos + 1) !== ":" ? ": " : "";
  const options = [...words].map(([label, info]) => ({ label, info, apply: label + colon }));
  return { from, options, validFor: /^[\w-]*$/ };
}

const hover = hoverTooltip(({ state }, position) => {
  const line = state.doc.lineAt(position);
  // A dump may be one very long line.
  const start = Math.max(line.from, position - 60);
  const near = state.sliceDoc(start, Math.min(line.to, position + 60));
  const word = [...near.matchAll(/\w[\w-]*/g)].findLast((it) => start + it.index <= position);
  if (!word) return null;
  const [pos, end] = [start + word.index, start + word.index + word[0].length];
  const textContent = end >= position && placeOf(state, pos, end, plugins).words.get(word[0]);
  if (!textContent) return null;
  const dom = Object.assign(document.createElement("p"), { className: "help", textContent });
  return { pos, end, create: () => ({ dom }) };
});

export const help = [autocompletion({ override: [complete], icons: false }), hover];
