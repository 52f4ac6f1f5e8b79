//! Saves the open work as it changes, and brings it back after a reload.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::dumps::Attachment;
use super::embedding::is_embedded;
use super::saved_work::{TabState, Version, Work};
use super::workspace::Workspace;
use crate::base::{counted, listed};
use crate::report::Report;
use crate::ui::glue;
use crate::ui::widgets::{confirm, short_name};

#[derive(Clone, Copy, Default)]
pub struct Saving {
    /// The open work as it was last saved or opened, but for its snapshot.
    pub(super) work: StoredValue<Work>,
    /// The latest version that is known to be stored. `work` has a later one while a save is
    /// under way, and after one that failed.
    pub stored: RwSignal<Option<Version>>,
    /// The browser refused the latest save.
    pub is_refused: RwSignal<bool>,
    /// Whether this tab has changed the work. Work that is only looked at keeps its title and date.
    is_changed: StoredValue<bool>,
}

impl Saving {
    pub fn is_open(self, work: &Work) -> bool {
        work.version == self.stored.get_untracked()
    }

    fn is_unsaved(self) -> bool {
        self.work.read_value().version != self.stored.get_untracked()
    }

    pub(super) fn begin(self, work: Work) {
        self.stored.set(work.version.clone());
        self.work.set_value(work);
        self.is_refused.set(false);
        self.is_changed.set_value(false);
    }

    /// The next save makes a new entry in My work, and leaves the present one as it is.
    pub(super) fn fork(self) {
        self.stored.set(None);
        self.work.write_value().version = None;
    }
}

/// What a tab starts with.
pub struct Restored {
    pub(super) tab: TabState,
    pub(super) dumps: Vec<Attachment>,
}

impl Restored {
    /// What this tab last showed, or else the newest work, or else the tour.
    pub async fn load() -> Self {
        let all = if is_embedded() {
            Vec::new()
        } else {
            Work::all().await
        };
        let tab = TabState::load()
            .filter(|_| !is_embedded())
            .and_then(|mut tab| {
                if tab.work.snapshot.files.is_empty() {
                    let versions = [&tab.work.version, &tab.stored];
                    let stored = all.iter().find(|it| versions.contains(&&it.version))?;
                    tab.work.snapshot.files = stored.snapshot.files.clone();
                    tab.work.as_opened = stored.as_opened.clone();
                }
                Some(tab)
            });
        let tour = || Work::of(vec![glue::gallery().remove(0).file]);
        let tab = tab.unwrap_or_else(|| TabState {
            work: all.into_iter().next().unwrap_or_else(tour),
            own_link: None,
            is_unsaved: false,
            stored: None,
        });
        let dumps = Attachment::load_all(&tab.work.dumps).await;
        Self { tab, dumps }
    }
}

impl Workspace {
    pub(super) fn resume(self, Restored { tab, dumps }: Restored) {
        self.load(tab.work, dumps);
        if tab.is_unsaved {
            self.saving.stored.set(tab.stored);
            self.save_soon();
        }
    }

    /// A run may end long after the save that its edit caused.
    pub(super) fn save_new_verdicts(self) {
        Effect::new(move || {
            let Some(report) = self.engine.report.get() else {
                return;
            };
            let work = self.saving.work.read_value();
            let is_outdated = work.verdict != report.verdict
                || !work.is_renamed && work.title != title(&work, Some(&report));
            drop(work);
            if is_outdated && self.saving.is_changed.get_value() {
                self.save_soon();
            }
        });
    }

    pub(super) fn current_work(self) -> Work {
        let snapshot = self.snapshot();
        let dumps = self.dumps.named_in(&snapshot.files);
        Work {
            dumps: dumps.map(|dump| dump.info).collect(),
            snapshot,
            ..self.saving.work.get_value()
        }
    }

    pub(super) fn save_soon(self) {
        if !is_embedded() {
            spawn_local(self.save());
        }
    }

    /// The new version is known at once, and is stored when the future ends.
    pub(super) fn save(self) -> impl Future<Output = ()> {
        let (saving, mut work) = (self.saving, self.current_work());
        let previous = work.version.replace(Version::new());
        let replaced = [previous, saving.stored.get_untracked()];
        let report = self.engine.report.get_untracked();
        if !work.is_renamed {
            work.title = title(&work, report.as_deref());
        }
        work.verdict = report.map(|it| it.verdict.clone()).unwrap_or_default();
        let snapshot = std::mem::take(&mut work.snapshot);
        saving.work.set_value(work.clone());
        saving.is_changed.set_value(true);
        async move {
            let work = Work { snapshot, ..work };
            let replaced: Vec<_> = replaced.into_iter().flatten().collect();
            let is_stored = work.store(&replaced).await;
            saving.is_refused.set(!is_stored);
            if is_stored {
                saving.stored.set(work.version);
            }
        }
    }

    /// Waits for the open work to be saved. If it cannot be, the user decides.
    pub(super) async fn may_leave(self) -> bool {
        self.finish_typing();
        if self.saving.is_unsaved() {
            self.save().await;
        }
        !self.saving.is_refused.get_untracked()
            || confirm("Your edits could not be saved in this browser. Discard them?")
    }

    /// For when the tab is reloaded or closed. True if that would lose something.
    pub fn save_before_unload(self) -> bool {
        self.finish_typing();
        let tab = TabState {
            work: self.current_work(),
            own_link: self.own_link.get_value(),
            is_unsaved: self.saving.is_unsaved(),
            stored: self.saving.stored.get_untracked(),
        };
        tab.store();
        self.saving.is_refused.get_untracked() || self.dumps.storing.get_value() > 0
    }

    pub async fn rename(self, mut work: Work, title: String) {
        if self.saving.is_open(&work) {
            let mut open = self.saving.work.write_value();
            (open.title, open.is_renamed) = (title.clone(), true);
        }
        (work.title, work.is_renamed) = (title, true);
        if !work.store(work.version.as_slice()).await {
            self.warn("The new name could not be saved in this browser.".into());
        }
    }

    pub async fn delete(self, work: Work) {
        if self.saving.is_open(&work) {
            self.saving.fork();
            self.saving.is_changed.set_value(false);
        }
        work.delete().await;
    }

    /// For when room has been made.
    pub async fn retry_saving(self) {
        if self.saving.is_refused.get_untracked() {
            self.save().await;
        }
        self.dumps.retry_storing().await;
    }
}

/// The Scenario's title and the files' names, or failing both, what the cluster holds.
fn title(work: &Work, report: Option<&Report>) -> String {
    let files = match work.file_names.is_empty() {
        true => listed(work.dumps.iter().map(|dump| &dump.name)),
        false => listed(&work.file_names),
    };
    match (report.and_then(|it| it.title.clone()), report) {
        (Some(title), _) if files.is_empty() => title,
        (Some(title), _) => format!("{title} ({files})"),
        (None, _) if !files.is_empty() => files,
        (None, Some(report)) => {
            let nodes = counted(report.node_count as usize, "node");
            match listed(report.trace.pods.iter().map(|pod| short_name(pod.name))) {
                pods if !pods.is_empty() => format!("{pods} on {nodes}"),
                _ if report.node_count > 0 => nodes,
                _ => {
                    let profiles = report.profiles.iter().map(|it| it.scheduler_name);
                    format!("Config of {}", listed(profiles))
                }
            }
        }
        (None, None) if work.title.is_empty() => "Untitled".to_owned(),
        (None, None) => work.title.clone(),
    }
}
