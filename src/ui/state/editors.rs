//! The three editors, and the translation of the engine's spans into their positions.

use js_sys::JsString;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;

use super::engine::Engine;
use super::opening::MAX_EDITED_BYTES;
use crate::base::{Diagnostic, Edit, Fix, Severity, SourceFile, Span};
use crate::load::panes::{self, Pane};
use crate::ui::glue::{Change, Editor, Problem, Range, to_js};

#[derive(Clone, Copy)]
pub struct Editors {
    /// The whole column is out of the way.
    pub are_folded: RwSignal<bool>,
    /// Which panes are unfolded.
    pub open: [RwSignal<bool>; 3],
    /// The pane and line that the caret moved to, or that was highlighted, last.
    pointed: RwSignal<Option<(u32, usize)>>,
    views: StoredValue<Vec<Editor>, LocalStorage>,
    /// The text as last read, which is what spans refer to.
    files: StoredValue<[SourceFile; 3]>,
}

impl Editors {
    pub fn new() -> Self {
        Self {
            are_folded: RwSignal::new(false),
            open: Pane::ALL.map(|pane| RwSignal::new(pane != Pane::Scenario)),
            pointed: RwSignal::new(None),
            views: StoredValue::new_local(Vec::new()),
            files: StoredValue::default(),
        }
    }

    /// Each pane's title, and what belongs in it.
    pub fn describe(pane: Pane) -> (&'static str, &'static str) {
        match pane {
            Pane::Config => ("Config", "Scheduler config; empty for the defaults"),
            Pane::Cluster => ("Cluster", "Paste your kubectl describe output, or YAML"),
            Pane::Scenario => ("Scenario", "Title, events over time and expectations"),
        }
    }

    /// `on_edit` is given where a paste went. `on_fix` is given an index into the diagnostics last
    /// underlined. `on_long_paste` returns what to insert in the place of the text.
    pub fn create(
        self,
        on_edit: impl Fn(Option<Span>) + Copy + 'static,
        on_fix: impl Fn(usize) + 'static,
        on_long_paste: impl Fn(JsString) -> String + 'static,
    ) {
        let on_long_paste =
            Closure::<dyn Fn(JsString) -> String>::new(on_long_paste).into_js_value();
        let on_fix = Closure::<dyn Fn(usize)>::new(on_fix).into_js_value();
        let views = Pane::ALL.map(|pane| {
            let (title, hint) = Self::describe(pane);
            let on_caret = move |line| self.pointed.set(Some((pane as u32, line)));
            let on_caret = Closure::<dyn Fn(usize)>::new(on_caret).into_js_value();
            let on_edit = move |start: u32, end: u32| {
                on_edit((start < end).then_some(Span {
                    file: pane as u32,
                    start,
                    end,
                }))
            };
            let on_edit = Closure::<dyn Fn(u32, u32)>::new(on_edit).into_js_value();
            Editor::new(
                title,
                hint,
                on_edit,
                on_fix.clone(),
                on_caret,
                MAX_EDITED_BYTES,
                on_long_paste.clone(),
            )
        });
        self.views.set_value(views.into());
    }

    pub fn mount(self, pane: Pane, parent: &web_sys::HtmlElement) {
        self.views.read_value()[pane as usize].mount(parent);
    }

    pub fn load(self, files: &[SourceFile]) {
        self.pointed.set(None);
        for (view, file) in self.views.read_value().iter().zip(panes::split(files)) {
            view.load(&file.text);
        }
    }

    pub fn read(self) -> [SourceFile; 3] {
        let views = self.views.read_value();
        let files =
            Pane::ALL.map(|pane| SourceFile::new(pane.file_name(), views[pane as usize].text()));
        self.files.set_value(files.clone());
        files
    }

    pub fn last_read(self) -> [SourceFile; 3] {
        self.files.get_value()
    }

    /// Whether the span is in an editor, and not in a dump.
    pub fn holds(span: &Span) -> bool {
        (span.file as usize) < Pane::ALL.len()
    }

    /// Such as "Config 12:7".
    pub fn place(self, span: Span) -> String {
        if !Self::holds(&span) {
            return "Show".to_owned();
        }
        let file = span.file as usize;
        let (line, column) = self.files.read_value()[file].line_column(span.start);
        format!("{} {line}:{column}", Self::describe(Pane::ALL[file]).0)
    }

    pub fn points_at(self, span: Option<Span>) -> bool {
        span.filter(Self::holds)
            .is_some_and(|span| self.pointed.get() == Some(self.line(span)))
    }

    fn line(self, span: Span) -> (u32, usize) {
        (
            span.file,
            self.files.read_value()[span.file as usize]
                .line_column(span.start)
                .0,
        )
    }

    pub fn highlight_in(self, pane: Pane, offset: usize) {
        let (file, start, end) = (pane as u32, offset as u32, offset as u32);
        self.highlight(Some(Span { file, start, end }));
    }

    pub fn highlight(self, span: Option<Span>) {
        let span = span.filter(Self::holds);
        self.pointed.set(span.map(|span| self.line(span)));
        for (file, view) in (0..).zip(self.views.read_value().iter()) {
            let here = span.filter(|span| span.file == file);
            if here.is_some() {
                self.open[file as usize].set(true);
            }
            view.highlight(to_js(&here.map(|span| self.range(span))));
        }
    }

    pub fn underline(self, diagnostics: &[Diagnostic]) {
        let mut problems: [Vec<Problem>; 3] = Default::default();
        for (id, diagnostic) in diagnostics.iter().enumerate() {
            let Some(span) = diagnostic.span.filter(Self::holds) else {
                continue;
            };
            let Range { from, to } = self.range(span);
            let hints = diagnostic.hints.iter().map(|hint| format!("\n{hint}"));
            problems[span.file as usize].push(Problem {
                from,
                to,
                severity: match diagnostic.severity {
                    Severity::Error => "error",
                    Severity::Warning => "warning",
                    Severity::Note => "info",
                },
                message: diagnostic.message.clone() + &hints.collect::<String>(),
                fix: diagnostic.fix.as_ref().map(|fix| fix.label.as_str()),
                id,
            });
        }
        for (view, problems) in self.views.read_value().iter().zip(problems) {
            view.underline(to_js(&problems));
        }
    }

    /// A fix's spans hold only for the text that it was made from.
    pub fn apply_if_current(self, engine: Engine, fix: &Fix) {
        if untrack(|| engine.is_current()) {
            self.apply(&fix.edits);
        }
    }

    /// Adds each document to the end of its pane.
    pub fn add_documents(self, text: String) {
        self.read();
        self.apply(&[Edit::AddDocuments { text }]);
    }

    /// Gives each pane a new text, as an edit of just the lines that differ.
    pub fn rewrite(self, files: &[SourceFile]) {
        let edit = |(file, (old, new)): (u32, (&SourceFile, &SourceFile))| {
            let (old, new) = (old.text.as_str(), new.text.as_str());
            let lines = |text| str::split_inclusive(text, '\n');
            let length = |(a, b): (&str, &str)| (a == b).then_some(a.len());
            let start: usize = lines(old).zip(lines(new)).map_while(length).sum();
            let from_the_end = lines(&old[start..]).rev().zip(lines(&new[start..]).rev());
            let tail: usize = from_the_end.map_while(length).sum();
            let text = new[start..new.len() - tail].to_owned();
            let (start, end) = (start as u32, (old.len() - tail) as u32);
            let span = Span { file, start, end };
            Edit::Replace { span, text }
        };
        let edits: Vec<_> = (0..).zip(self.read().iter().zip(files)).map(edit).collect();
        self.apply(&edits);
    }

    /// One change for each pane, so that one undo takes it back.
    pub fn apply(self, edits: &[Edit]) {
        let mut changes: [Vec<Change>; 3] = Default::default();
        let mut additions = Vec::new();
        for edit in edits {
            match edit {
                Edit::Replace { span, .. } if !Self::holds(span) => return,
                Edit::Replace { span, text } => {
                    let Range { from, to } = self.range(*span);
                    let insert = text.clone();
                    changes[span.file as usize].push(Change { from, to, insert });
                }
                Edit::AddDocuments { text } => additions.push(SourceFile::new("", text)),
            }
        }
        for (pane, added) in panes::split(&additions).iter().enumerate() {
            let text = &self.files.read_value()[pane].text;
            let end = utf16_offset(text, text.len());
            changes[pane].push(Change {
                from: end,
                to: end,
                insert: panes::continuation(text, &added.text),
            });
        }
        for (view, changes) in self.views.read_value().iter().zip(changes) {
            view.edit(to_js(&changes));
        }
    }

    fn range(self, span: Span) -> Range {
        let text = &self.files.read_value()[span.file as usize].text;
        Range {
            from: utf16_offset(text, span.start as usize),
            to: utf16_offset(text, span.end.max(span.start) as usize),
        }
    }
}

fn utf16_offset(text: &str, byte: usize) -> usize {
    let before = &text[..text.floor_char_boundary(byte)];
    if before.is_ascii() {
        before.len()
    } else {
        before.encode_utf16().count()
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

    use super::utf16_offset;

    wasm_bindgen_test_configure!(run_in_browser);

    #[wasm_bindgen_test]
    fn offsets_count_utf16_units_and_stay_within_the_text() {
        let offsets = [0, 1, 3, 5, 7, 99].map(|byte| utf16_offset("aé😀b", byte));
        assert_eq!(offsets, [0, 1, 2, 2, 4, 5]);
    }
}
