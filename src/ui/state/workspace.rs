//! Ties the editors, the engine and saved work together: what happens on an edit or an opening.

use std::time::Duration;

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::drafts::{Draft, TabState, Version};
use super::editors::Editors;
use super::engine::Engine;
use super::selection::{Selection, Tab};
use super::sharing::Sharing;
use crate::base::{SourceFile, Span, decode_text};
use crate::scenario::link::{Snapshot, View};
use crate::scenario::panes;
use crate::ui::glue;

const TYPING_PAUSE: Duration = Duration::from_millis(120);
/// The text is held several times over, in an address space of 4 GiB.
const MAX_OPENED_BYTES: f64 = 256.0 * 1024.0 * 1024.0;

#[derive(Clone, PartialEq)]
pub enum Notice {
    Done(String),
    Trouble(String),
}

#[derive(Clone, Copy)]
pub struct Workspace {
    pub editors: Editors,
    pub engine: Engine,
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
    /// Runs out when typing pauses.
    pause: StoredValue<Option<TimeoutHandle>>,
}

impl Workspace {
    pub fn start() -> Self {
        let engine = Engine::new();
        let this = Self {
            editors: Editors::new(),
            engine,
            selection: Selection::new(engine.report),
            notice: RwSignal::default(),
            unsaved: RwSignal::default(),
            version: RwSignal::default(),
            sharing: RwSignal::default(),
            own_link: StoredValue::default(),
            pause: StoredValue::default(),
        };
        this.editors
            .create(move || this.edited(), move |id| this.apply_fix(id));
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
        let shows_one_pod = Memo::new(move |_| selection.tab.get().is_about_one_pod());
        Effect::new(move || {
            engine.report.track();
            if let Some((pod, attempt)) = selection.attempt.get()
                && shows_one_pod.get()
            {
                engine.inspect(pod, attempt);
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

    /// Several files make one scenario.
    pub fn open_files(self, list: Option<web_sys::FileList>) {
        let list = list.iter();
        let picked: Vec<_> = list
            .flat_map(|list| (0..list.length()).filter_map(|n| list.get(n)))
            .collect();
        if picked.is_empty() {
            return;
        }
        spawn_local(async move {
            match read_files(&picked).await {
                Ok(files) => _ = self.open(files),
                Err(why) => self.complain(why),
            }
        });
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
        self.engine.clear();
        self.run();
        true
    }

    pub fn run(self) {
        self.engine.run(self.editors.read().into());
    }

    fn edited(self) {
        self.engine.text_changed();
        self.forget_sharing();
        let timer = set_timeout_with_handle(move || self.finish_typing(), TYPING_PAUSE).ok();
        match std::mem::replace(&mut *self.pause.write_value(), timer) {
            Some(earlier) => earlier.clear(),
            // The link in the address bar no longer says what the editors hold.
            None if location().hash().is_ok_and(|hash| !hash.is_empty()) => {
                set_address(&page_address());
            }
            None => {}
        }
    }

    /// Runs and saves the edits that are waiting for a pause, if any are.
    pub(super) fn finish_typing(self) {
        let Some(timer) = self.pause.write_value().take() else {
            return;
        };
        timer.clear();
        self.run();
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
        let trusted = untrack(|| self.engine.is_current());
        self.editors.light(span.filter(|_| trusted));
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
        self.engine.report.get_untracked()?.title.clone()
    }

    pub(super) fn snapshot(self) -> Snapshot {
        Snapshot {
            files: self.editors.read().into(),
            view: self.selection.view.get_untracked(),
        }
    }

    fn complain(self, text: String) {
        self.notice.set(Some(Notice::Trouble(text)));
    }
}

fn unviewed(files: Vec<SourceFile>) -> Snapshot {
    Snapshot {
        files,
        view: View::default(),
    }
}

async fn read_files(picked: &[web_sys::File]) -> Result<Vec<SourceFile>, String> {
    if picked.iter().map(|file| file.size()).sum::<f64>() > MAX_OPENED_BYTES {
        let limit = MAX_OPENED_BYTES / 1024.0 / 1024.0;
        return Err(format!("The page opens at most {limit} MiB at once."));
    }
    let mut files = Vec::new();
    for file in picked {
        let name = file.name();
        let buffer = JsFuture::from(file.array_buffer()).await;
        let buffer = buffer.map_err(|_| format!("{name} could not be read."))?;
        let text = decode_text(&js_sys::Uint8Array::new(&buffer).to_vec());
        let text = text.map_err(|why| format!("{name} could not be opened: {why}"))?;
        files.push(SourceFile { name, text });
    }
    Ok(files)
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
