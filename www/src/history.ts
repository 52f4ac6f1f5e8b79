// Undo and redo, in an editor and outside them all: after a click on a fix, no editor has the focus.

import { history, redo, undo, undoDepth } from "@codemirror/commands";
import { EditorView, type ViewUpdate } from "@codemirror/view";

/** The editor of each step that can be undone, and of each that can be redone. The next is last. */
let done: EditorView[] = [];
let undone: EditorView[] = [];

function move(view: EditorView, from: EditorView[], to: EditorView[]): void {
  if (from.includes(view)) from.splice(from.lastIndexOf(view), 1);
  to.push(view);
}

function record({ view, docChanged, transactions, startState, state }: ViewUpdate): void {
  if (!docChanged) return;
  const is = (event: string) => transactions.some((it) => it.isUserEvent(event));
  if (is("undo")) {
    move(view, done, undone);
  } else if (is("redo")) {
    move(view, undone, done);
  } else {
    // Typing joins the step before it.
    if (undoDepth(state) !== undoDepth(startState)) done.push(view);
    undone = undone.filter((other) => other !== view);
  }
}

export const sharedHistory = [history(), EditorView.updateListener.of(record)];

export function forgetHistory(): void {
  [done, undone] = [[], []];
}

/** CodeMirror's own keys lack Ctrl+Shift+Z on Windows, and take it for undo under Caps Lock. */
function commandOf({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent) {
  if (altKey || !(ctrlKey || metaKey)) return undefined;
  if (key.toLowerCase() === "z") return shiftKey ? redo : undo;
  return key.toLowerCase() === "y" && ctrlKey ? redo : undefined;
}

/** Text fields have an undo of their own, and a dialog hides what would change. */
const OWN_KEYS =
  "input:not([type=range], [type=checkbox], [type=radio], [type=file]), textarea, dialog";

function onKey(event: KeyboardEvent): void {
  const [command, { target }] = [commandOf(event), event];
  if (!command || !(target instanceof Element) || target.closest(OWN_KEYS)) return;
  const focused = target.closest<HTMLElement>(".cm-editor");
  const view = focused
    ? EditorView.findFromDOM(focused)
    : (command === undo ? done : undone).at(-1);
  if (!view) return;
  // This also keeps the key from CodeMirror.
  event.preventDefault();
  command(view);
}

addEventListener("keydown", onKey, { capture: true });
