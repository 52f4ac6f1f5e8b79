// One CodeMirror editor. Positions here count UTF-16 units.

import { defaultKeymap, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import {
  EditorSelection,
  EditorState,
  type Extension,
  StateEffect,
  StateField,
  type Transaction,
} from "@codemirror/state";
import {
  Decoration,
  type DecorationSet,
  EditorView,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { help } from "./help";
import { forgetHistory, sharedHistory } from "./history";

interface Range {
  from: number;
  to: number;
}

interface Problem extends Range {
  severity: "error" | "warning" | "info";
  message: string;
  fix?: string;
  id: number;
}

const colours = HighlightStyle.define([
  { tag: tags.propertyName, class: "yaml-key" },
  { tag: tags.string, class: "yaml-string" },
  { tag: tags.comment, class: "yaml-comment" },
  { tag: [tags.meta, tags.punctuation], class: "yaml-mark" },
]);

const highlight = StateEffect.define<Range | null>();
const highlightedLine = Decoration.line({ class: "lit" });

const highlightedLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(lines, { effects, docChanged, newDoc }) {
    const effect = effects.find((effect) => effect.is(highlight));
    if (!effect) return docChanged ? Decoration.none : lines;
    if (!effect.value) return Decoration.none;
    const { from, to } = effect.value;
    const first = newDoc.lineAt(from).number;
    const count = newDoc.lineAt(Math.max(from, to - 1)).number - first + 1;
    return Decoration.set(
      Array.from({ length: count }, (_, n) => highlightedLine.range(newDoc.line(first + n).from)),
    );
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** No key and no completion brings more characters than this. */
const LONGEST_TYPED = 30;

/** Where the update put a paste, in bytes of UTF-8. Empty if it was anything else. */
function pastedBytes({ transactions, changes, state }: ViewUpdate): [number, number] {
  const isOwn = (it: Transaction) =>
    ["undo", "redo", "input.fix"].some((own) => it.isUserEvent(own));
  const bytesTo = (end: number) => new TextEncoder().encode(state.sliceDoc(0, end)).length;
  let pasted: [number, number] = [0, 0];
  changes.iterChangedRanges((_from, _to, from, to) => {
    if (to - from > LONGEST_TYPED && !transactions.some(isOwn))
      pasted = [bytesTo(from), bytesTo(to)];
  });
  return pasted;
}

export class Editor {
  readonly #view: EditorView;
  readonly #extensions: Extension;
  readonly #onFix: (id: number) => void;

  constructor(
    label: string,
    hint: string,
    onEdit: (pasteStart: number, pasteEnd: number) => void,
    onFix: (id: number) => void,
    onCaret: (line: number) => void,
    longestPaste: number,
    onLongPaste: (text: string) => string,
  ) {
    this.#onFix = onFix;
    this.#extensions = [
      lintGutter(),
      lineNumbers(),
      sharedHistory,
      yaml(),
      syntaxHighlighting(colours),
      highlightedLines,
      help,
      placeholder(hint),
      keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit(...pastedBytes(update))),
      EditorView.updateListener.of(({ selectionSet, state }) => {
        if (selectionSet) onCaret(state.doc.lineAt(state.selection.main.head).number);
      }),
      EditorView.clipboardInputFilter.of((text, { doc, selection: { main } }) => {
        if (text.length <= longestPaste) return text;
        const [before, after] = [
          main.from > 0 ? "\n---\n" : "",
          main.to < doc.length ? "---\n" : "",
        ];
        return before + onLongPaste(text) + after;
      }),
      // The page opens a dropped file; the editor must not also insert it.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ];
    this.#view = new EditorView({ extensions: this.#extensions });
  }

  mount(parent: HTMLElement): void {
    parent.append(this.#view.dom);
  }

  text(): string {
    return this.#view.state.doc.toString();
  }

  /** Not an edit: undo does not reach back into other work. */
  load(doc: string): void {
    forgetHistory();
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
    this.#view.scrollDOM.scrollTo(0, 0);
  }

  /** Shows what it changed, which may be far from the lines in view. */
  edit(changes: (Range & { insert: string })[]): void {
    this.#view.dispatch({ changes, userEvent: "input.fix" });
    const [first] = changes
      .filter((it) => it.insert || it.from < it.to)
      .sort((a, b) => a.from - b.from);
    if (!first) return;
    const to = Math.min(first.from + first.insert.length, this.#view.state.doc.length);
    const from = Math.min(first.from + first.insert.search(/\S|$/), to);
    this.#show({ from, to }, "nearest");
  }

  highlight(range?: Range): void {
    if (range) this.#show(range, "start");
    else this.#view.dispatch({ effects: highlight.of(null) });
  }

  #show(range: Range, y: "start" | "nearest"): void {
    const effects: StateEffect<unknown>[] = [highlight.of(range)];
    // When the editors are below the results, as on a phone, the page must not jump to them.
    const isBeside = (document.querySelector(".results")?.getBoundingClientRect().left ?? 0) > 0;
    const isReached =
      (this.#view.dom.closest(".pane")?.getBoundingClientRect().top ?? 0) < innerHeight / 3;
    if (isBeside || isReached) {
      const target = EditorSelection.range(y === "start" ? range.from : range.to, range.from);
      effects.push(EditorView.scrollIntoView(target, { y, yMargin: 40 }));
    }
    this.#view.dispatch({ effects });
  }

  underline(problems: Problem[]): void {
    const diagnostics = problems.map(({ fix, id, ...problem }) => ({
      ...problem,
      actions: fix ? [{ name: fix, apply: () => this.#onFix(id) }] : [],
    }));
    this.#view.dispatch(setDiagnostics(this.#view.state, diagnostics));
  }
}
