//! Ties the editors, the engine and saved work together: what happens on an edit or an opening.

use std::time::Duration;

use leptos::prelude::*;
use wasm_bindgen::JsValue;

use super::drafts::{Draft, TabState, Version};
use super::editors::Editors;
use super::engine::Engine;
use super::files::Dumps;
use super::selection::{Selection, Tab};
use super::sharing::Sharing;
use crate::base::{SourceFile, Span};
use crate::framework::NODES_WITH_FIGURES;
use crate::scenario::panes;
use crate::share::link::{Snapshot, View};
use crate::ui::glue;
use crate::ui::protocol::Subject;

/// Short, since a newer run cancels an older one at little cost.
const PAUSE_BEFORE_RUN: Duration = Duration::from_millis(20);
const PAUSE_BEFORE_SAVING: Duration = Duration::from_millis(120);

#[derive(Clone, PartialEq)]
pub enum Notice {
    Done(String),
    Trouble(String),
}

#[derive(Clone, Copy)]
pub struct Workspace {
    pub editors: Editors,
    pub engine: Engine,
    pub dumps: Dumps,
    pub selection: Selection,
    pub notice: RwSignal<Option<Notice>>,
    /// There are edits that the browser refused to store.
    pub unsaved: RwSignal<bool>,
    /// The saved work that the editors hold, if they hold any.
    pub version: RwSignal<Option<Version>>,
    /// The outcome of Share, until the text changes.
    pub sharing: RwSignal<Option<Sharing>>,
    /// The link that Share put in the address bar. It may hold less than the editors do.
    pub(super) own_link: StoredValue<Option<String>>,
    /// These run out when typing pauses.
    run_timer: StoredValue<Option<TimeoutHandle>>,
    save_timer: StoredValue<Option<TimeoutHandle>>,
}

impl Workspace {
    pub fn start() -> Self {
        let engine = Engine::new();
        let this = Self {
            editors: Editors::new(),
            engine,
            dumps: Dumps::new(),
            selection: Selection::new(engine.report),
            notice: RwSignal::default(),
            unsaved: RwSignal::default(),
            version: RwSignal::default(),
            sharing: RwSignal::default(),
            own_link: StoredValue::default(),
            run_timer: StoredValue::default(),
            save_timer: StoredValue::default(),
        };
        this.editors.create(
            move || this.edited(),
            move |id| this.apply_fix(id),
            move |text| this.attach_paste(text),
        );
        this.follow_results();
        let tab = TabState::load();
        let own_link = tab
            .as_ref()
            .and_then(|tab| tab.own_link.clone())
            .filter(|link| location().href().is_ok_and(|address| address == *link));
        if own_link.is_some() || !this.open_link() {
            this.resume(tab);
            this.own_link.set_value(own_link);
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
            if let Some(text) = engine.to_adopt.get() {
                self.dumps.mark_adopted();
                self.editors.read();
                self.add_documents(text);
            }
        });
        let shows_one_pod = Memo::new(move |_| selection.tab.get().is_about_one_pod());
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

    /// Opens what this tab last showed, or else the newest work, or else the tour.
    fn resume(self, tab: Option<TabState>) {
        if let Some(tab) = tab {
            self.replace(tab.snapshot, tab.version);
        } else if let Some(draft) = Draft::all().into_iter().next() {
            self.replace(draft.snapshot, Some(draft.version));
        } else {
            let tour = glue::gallery().into_iter().take(1);
            self.replace(unviewed(tour.map(|it| it.file).collect()), None);
        }
    }

    /// Opens the link in the address bar, if there is one and it can be read.
    pub fn open_link(self) -> bool {
        let hash = location().hash().unwrap_or_default();
        let Some(fragment) = hash.strip_prefix('#').filter(|it| !it.is_empty()) else {
            return false;
        };
        match Snapshot::from_fragment(fragment) {
            Ok(snapshot) => {
                self.notice.set(None);
                self.replace(snapshot, None)
            }
            Err(error) => {
                self.complain(format!("{error} What you see is not that link's scenario."));
                false
            }
        }
    }

    pub fn open(self, files: Vec<SourceFile>) -> bool {
        self.leave_link_for(unviewed(files), None)
    }

    pub fn open_draft(self, draft: Draft) {
        self.leave_link_for(draft.snapshot, Some(draft.version));
    }

    fn leave_link_for(self, snapshot: Snapshot, version: Option<Version>) -> bool {
        let opened = self.replace(snapshot, version);
        if opened {
            self.notice.set(None);
            set_address(&page_address());
        }
        opened
    }

    fn replace(self, snapshot: Snapshot, version: Option<Version>) -> bool {
        const QUESTION: &str = "Your edits could not be saved in this browser. Discard them?";
        self.finish_typing();
        if self.unsaved.get_untracked() && window().confirm_with_message(QUESTION) != Ok(true) {
            return false;
        }
        self.unsaved.set(false);
        self.forget_sharing();
        self.version.set(version);
        self.editors.load(&snapshot.files);
        self.selection.view.set(snapshot.view);
        self.dumps.clear();
        self.engine.clear();
        self.run();
        true
    }

    pub fn run(self) {
        stop(self.run_timer);
        let files = self.editors.read();
        let dumps = self.dumps.for_run(&files);
        self.engine.run(files.into(), dumps);
    }

    fn edited(self) {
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
        if !stop(self.save_timer) {
            return;
        }
        let title = self.title().unwrap_or_else(|| "Untitled".into());
        let saved = Draft::save(self.version.get_untracked(), title, self.snapshot());
        self.unsaved.set(saved.is_none());
        if saved.is_some() {
            self.version.set(saved);
        }
    }

    /// For when the tab is hidden, reloaded or closed.
    pub fn put_away(self) {
        self.finish_typing();
        let tab = TabState {
            version: self.version.get_untracked(),
            snapshot: self.snapshot(),
            own_link: self.own_link.get_value(),
        };
        tab.store();
    }

    pub fn download(self) {
        self.save_as_file(&self.editors.read());
    }

    pub fn save_as_file(self, files: &[SourceFile]) {
        let title = self.title().unwrap_or_else(|| "scenario".into());
        let words = title.split(|c: char| !c.is_alphanumeric());
        let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let name = format!("{}.yaml", words.join("-").to_lowercase());
        glue::download(&name, &panes::join(&panes::split(files)));
    }

    /// Lights up the YAML behind a part of the result.
    pub fn reveal(self, span: Option<Span>) {
        match span.filter(|_| untrack(|| self.engine.is_current())) {
            Some(span) => self.show(span),
            None => self.editors.light(None),
        }
    }

    pub fn show(self, span: Span) {
        self.editors.light(Some(span));
        if !Editors::holds(&span) {
            self.engine.open(span);
        }
    }

    pub fn apply_fix(self, diagnostic: usize) {
        let diagnostics = self.engine.diagnostics.get_untracked();
        if let Some(fix) = diagnostics.get(diagnostic).and_then(|it| it.fix.as_ref())
            && !self.engine.behind.get_untracked()
        {
            self.editors.apply(fix);
        }
    }

    fn title(self) -> Option<String> {
        let title = self
            .engine
            .report
            .get_untracked()
            .and_then(|it| it.title.clone());
        title.or_else(|| {
            Some(format!(
                "Edits to {}",
                self.dumps.in_use.read_untracked().first()?.0
            ))
        })
    }

    pub(super) fn snapshot(self) -> Snapshot {
        Snapshot {
            files: self.editors.read().into(),
            view: self.selection.view.get_untracked(),
        }
    }

    pub(super) fn complain(self, text: String) {
        self.notice.set(Some(Notice::Trouble(text)));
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

fn unviewed(files: Vec<SourceFile>) -> Snapshot {
    Snapshot {
        files,
        view: View::default(),
    }
}

pub(super) fn page_address() -> String {
    let address = location().href().unwrap_or_default();
    address.split('#').next().unwrap_or_default().to_owned()
}

pub(super) fn set_address(address: &str) {
    if let Ok(history) = window().history() {
        _ = history.replace_state_with_url(&JsValue::NULL, "", Some(address));
    }
}
