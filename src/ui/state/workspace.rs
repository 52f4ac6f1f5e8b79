//! Ties the editors, the engine and saved work together: what happens on an edit or an opening.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use super::dumps::{Attachment, Dumps};
use super::editors::Editors;
use super::engine::Engine;
use super::opening::{Picked, is_untouched};
use super::saved_work::Work;
use super::saving::{Restored, Saving};
use super::selection::{Colouring, Selection};
use super::sharing::Sharing;
use super::tab::Tab;
use crate::base::{SourceFile, Span, Sym};
use crate::framework::NODES_WITH_FIGURES;
use crate::load::panes::{self, Pane};
use crate::share::link::Snapshot;
use crate::share::prepare::Choices;
use crate::ui::glue;
use crate::ui::protocol::{Offer, Paste, Rewritten, Subject};

/// Short, since a newer run cancels an older one at little cost.
const PAUSE_BEFORE_RUN: Duration = Duration::from_millis(20);
const PAUSE_BEFORE_SAVING: Duration = Duration::from_millis(120);

#[derive(Clone, PartialEq)]
pub enum Notice {
    Done(String),
    Warning(String),
}

#[derive(Clone, Copy)]
pub struct Workspace {
    pub editors: Editors,
    pub engine: Engine,
    pub dumps: Dumps,
    pub selection: Selection,
    pub notice: RwSignal<Option<Notice>>,
    pub saving: Saving,
    /// The views are about to be replaced, so a click on one would be lost.
    pub is_opening: RwSignal<bool>,
    /// Files that wait for the user to say what they are for.
    pub question: RwSignal<Option<(Picked, Offer)>, LocalStorage>,
    /// The width that pictures are laid out for.
    pub picture_width: RwSignal<i32>,
    /// The outcome of Share, until the text changes.
    pub sharing: RwSignal<Option<Sharing>>,
    /// While the dialog that makes a link short or anonymous is open.
    pub excerpt: RwSignal<Option<Choices>>,
    /// The link that Share put in the address bar. It may hold less than the editors do.
    pub(super) own_link: StoredValue<Option<String>>,
    /// For the next run, unless there is another edit first.
    paste: StoredValue<Option<Paste>>,
    /// These fire when typing pauses.
    run_timer: StoredValue<Option<TimeoutHandle>>,
    save_timer: StoredValue<Option<TimeoutHandle>>,
}

impl Workspace {
    pub fn start(restored: Restored) -> Self {
        let engine = Engine::new();
        let this = Self {
            editors: Editors::new(),
            engine,
            dumps: Dumps::new(),
            selection: Selection::new(engine.report),
            notice: RwSignal::default(),
            saving: Saving::default(),
            is_opening: RwSignal::default(),
            question: RwSignal::new_local(None),
            picture_width: RwSignal::default(),
            sharing: RwSignal::default(),
            excerpt: RwSignal::default(),
            own_link: StoredValue::default(),
            paste: StoredValue::default(),
            run_timer: StoredValue::default(),
            save_timer: StoredValue::default(),
        };
        this.editors.create(
            move |pasted| this.typed_or_pasted(pasted),
            move |id| this.apply_fix(id),
            move |text| this.attach_paste(text),
        );
        this.follow_results();
        this.save_new_verdicts();
        let own_link = (restored.tab.own_link.clone())
            .filter(|link| location().href().is_ok_and(|address| address == *link));
        let linked = own_link.is_none().then(|| this.linked_work()).flatten();
        match linked {
            Some(work) if !restored.tab.is_unsaved => this.load(work, Vec::new()),
            _ => {
                this.resume(restored);
                this.own_link.set_value(own_link);
                if linked.is_some() {
                    this.open_link();
                }
            }
        }
        this
    }

    pub fn get() -> Self {
        expect_context()
    }

    fn follow_results(self) {
        let (engine, selection) = (self.engine, self.selection);
        Effect::new(move || self.editors.underline(&engine.diagnostics.get()));
        Effect::new(move || {
            engine.rewritten.track();
            if let Some(rewritten) = engine.rewritten.write_untracked().take() {
                untrack(|| self.take_reading(rewritten));
            }
        });
        Effect::new(move || {
            engine.configured.track();
            let change = engine.configured.write_untracked().take();
            match change {
                Some(Ok(fix)) => self.editors.apply_if_current(engine, &fix),
                Some(Err(why)) => self.warn(why),
                None => {}
            }
        });
        let shows_one_pod = Memo::new(move |_| match selection.tab.get() {
            Tab::Cluster => selection.colouring.get() != Colouring::Fullness,
            tab => tab.is_about_one_pod(),
        });
        // In a smaller cluster every node has its figures anyway.
        let focus = Memo::new(move |_| {
            let nodes = engine.report.read().as_ref()?.node_count as usize;
            selection.node.get().filter(|_| nodes > NODES_WITH_FIGURES)
        });
        Effect::new(move || {
            engine.report.track();
            if let Some((pod, attempt)) = selection.attempt.get()
                && shows_one_pod.get()
            {
                engine.inspect(Subject {
                    pod,
                    attempt,
                    focus: focus.get(),
                });
            }
        });
        Effect::new(move || {
            if engine.report.read().is_some() && selection.tab.get() == Tab::Cluster {
                engine.look_at_cluster(selection.time.get());
            }
        });
    }

    /// What the link in the address bar holds, if there is one and it can be read.
    fn linked_work(self) -> Option<Work> {
        let hash = location().hash().ok()?;
        let fragment = hash.strip_prefix('#').filter(|it| !it.is_empty())?;
        let warn = |error| {
            self.warn(format!("{error} What you see is not that link's scenario."));
        };
        Some(Work {
            snapshot: Snapshot::from_fragment(fragment).map_err(warn).ok()?,
            ..Work::default()
        })
    }

    pub fn open_link(self) {
        let Some(work) = self.linked_work() else {
            return;
        };
        spawn_local(async move {
            if self.may_leave().await {
                self.notice.set(None);
                self.load(work, Vec::new());
            } else {
                set_address(&page_address());
            }
        });
    }

    /// Opens saved work, an example or empty editors.
    pub async fn open(self, work: Work) {
        if self.saving.is_open(&work) && work.version.is_some() || !self.may_leave().await {
            return;
        }
        let dumps = Attachment::load_all(&work.dumps).await;
        self.leave_link();
        self.load(work, dumps);
    }

    pub(super) fn leave_link(self) {
        self.notice.set(None);
        set_address(&page_address());
    }

    pub(super) fn load(self, work: Work, dumps: Vec<Attachment>) {
        self.load_without_running(work);
        for dump in dumps {
            self.dumps.attach(self.dumps.new_id(), dump);
        }
        self.run();
    }

    pub(super) fn load_without_running(self, mut work: Work) {
        let snapshot = std::mem::take(&mut work.snapshot);
        self.saving.begin(work);
        self.forget_sharing();
        self.question.set(None);
        self.editors.load(&snapshot.files);
        self.selection.view.set(snapshot.view);
        self.dumps.clear();
        self.engine.clear();
    }

    pub fn run(self) {
        stop(self.run_timer);
        let files = self.editors.read();
        let dumps = self.dumps.for_run(&files);
        self.engine
            .run(files.into(), self.paste.write_value().take(), dumps);
    }

    fn typed_or_pasted(self, pasted: Option<Span>) {
        let is_into_an_example = pasted.is_some() && is_untouched(&self.editors.last_read());
        self.edited();
        self.paste.set_value(pasted.map(|span| Paste {
            span,
            is_into_an_example,
        }));
    }

    fn take_reading(self, Rewritten { files, summary }: Rewritten) {
        self.editors.rewrite(&files);
        self.editors.highlight(None);
        self.edited();
        let text = format!("schedlab {summary}. Undo in the editor brings back what you pasted.");
        self.notice
            .set((!summary.is_empty()).then_some(Notice::Done(text)));
    }

    pub(super) fn edited(self) {
        self.paste.set_value(None);
        self.engine.text_changed();
        self.forget_sharing();
        stop(self.run_timer);
        // The link in the address bar no longer says what the editors hold.
        if !stop(self.save_timer) && location().hash().is_ok_and(|hash| !hash.is_empty()) {
            set_address(&page_address());
        }
        self.run_timer
            .set_value(set_timeout_with_handle(move || self.run(), PAUSE_BEFORE_RUN).ok());
        self.save_timer.set_value(
            set_timeout_with_handle(move || self.finish_typing(), PAUSE_BEFORE_SAVING).ok(),
        );
    }

    /// Runs and saves the edits that are waiting for a pause, if any are.
    pub(super) fn finish_typing(self) {
        if stop(self.run_timer) {
            self.run();
        }
        if stop(self.save_timer) {
            self.save_soon();
        }
    }

    /// Adds a dump's object to the Cluster editor, where it takes the place of the dump's.
    pub fn edit_copy(self, text: String) {
        let length = text.len();
        self.editors.add_documents(text);
        let end = self.editors.read()[Pane::Cluster as usize].text.len();
        self.engine.opened.set(None);
        self.editors
            .highlight_in(Pane::Cluster, end.saturating_sub(length));
    }

    pub fn download(self) {
        self.save_as_file(&self.editors.read());
    }

    pub fn save_as_file(self, files: &[SourceFile]) {
        let title = self.download_title().unwrap_or_else(|| "scenario".into());
        let words = title.split(|c: char| !c.is_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let name = format!("{}.yaml", words.join("-").to_lowercase());
        glue::download(&name, &panes::join(&panes::split(files)));
    }

    /// Highlights the YAML behind a part of the result.
    pub fn reveal(self, span: Option<Span>) {
        match span.filter(|_| untrack(|| self.engine.is_current())) {
            Some(span) => self.point_at(span),
            None => self.editors.highlight(None),
        }
    }

    /// Picks a node, and highlights where it is written.
    pub fn choose_node(self, node: Sym, span: Option<Span>) {
        self.selection.choose_node(node);
        self.reveal(span);
    }

    /// As [`Self::reveal`], for someone who has asked to see the text.
    pub fn show(self, span: Span) {
        self.editors.are_folded.set(false);
        self.point_at(span);
    }

    fn point_at(self, span: Span) {
        self.editors.highlight(Some(span));
        if !Editors::holds(&span) {
            self.engine.open(span);
        }
    }

    pub fn apply_fix(self, diagnostic: usize) {
        let diagnostics = self.engine.diagnostics.get_untracked();
        if let Some(fix) = diagnostics.get(diagnostic).and_then(|it| it.fix.as_ref())
            && !self.engine.is_outdated.get_untracked()
        {
            self.editors.apply(&fix.edits);
        }
    }

    fn download_title(self) -> Option<String> {
        let report = self.engine.report.get_untracked();
        let dump = self.dumps.in_use.get_untracked().into_iter().next();
        let title = report.and_then(|it| it.title.clone());
        title.or(dump.map(|dump| format!("Edits to {}", dump.name)))
    }

    pub(super) fn snapshot(self) -> Snapshot {
        Snapshot {
            files: self.editors.read().into(),
            view: self.selection.view.get_untracked(),
        }
    }

    pub fn warn(self, text: String) {
        self.notice.set(Some(Notice::Warning(text)));
    }
}

/// Whether the timer was running.
fn stop(timer: StoredValue<Option<TimeoutHandle>>) -> bool {
    timer
        .write_value()
        .take()
        .inspect(TimeoutHandle::clear)
        .is_some()
}

pub fn page_address() -> String {
    let address = location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().to_owned()
}

pub(super) fn set_address(address: &str) {
    if let Ok(history) = window().history() {
        _ = history.replace_state_with_url(&JsValue::NULL, "", Some(address));
    }
}
