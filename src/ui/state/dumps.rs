//! The files that are too large for an editor. The editors hold only their names.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;

use super::saved_work::DumpInfo;
use crate::base::SourceFile;
use crate::load::dump::names_in;
use crate::ui::protocol::{DumpFile, Fingerprint};

#[derive(Clone)]
pub struct Attachment {
    pub info: DumpInfo,
    /// `None` if it was not stored, and has not been opened again.
    pub file: Option<File>,
}

impl Attachment {
    pub async fn load_all(dumps: &[DumpInfo]) -> Vec<Self> {
        let mut loaded = Vec::new();
        for info in dumps.iter().cloned() {
            let file = info.load().await;
            loaded.push(Self { info, file });
        }
        loaded
    }
}

#[derive(Clone, Copy)]
pub struct Dumps {
    /// Each with its id in the worker. One whose name was deleted stays, since undo may bring
    /// the name back.
    attached: StoredValue<Vec<(u32, Attachment)>, LocalStorage>,
    next_id: StoredValue<u32>,
    /// Those that the editors name and that are open.
    pub in_use: RwSignal<Vec<DumpInfo>>,
    /// The keys of those that the browser refused to store.
    pub refused: RwSignal<Vec<String>>,
    /// How many are being copied into storage.
    pub storing: StoredValue<usize>,
}

impl Dumps {
    pub fn new() -> Self {
        Self {
            attached: StoredValue::new_local(Vec::new()),
            next_id: StoredValue::new(0),
            in_use: RwSignal::default(),
            refused: RwSignal::default(),
            storing: StoredValue::new(0),
        }
    }

    pub fn new_id(self) -> u32 {
        self.next_id.update_value(|id| *id += 1);
        self.next_id.get_value()
    }

    /// It takes the place of any other of its name.
    pub fn attach(self, id: u32, dump: Attachment) {
        let mut attached = self.attached.write_value();
        attached.retain(|(_, other)| other.info.name != dump.info.name);
        attached.push((id, dump));
    }

    pub fn identify(self, id: u32, fingerprint: Option<&Fingerprint>) {
        if let Some((_, dump)) = self.attached.write_value().iter_mut().find(|it| it.0 == id) {
            dump.info.fingerprint = fingerprint.cloned();
        }
    }

    pub fn clear(self) {
        self.attached.write_value().clear();
    }

    pub fn get(self, name: &str) -> Option<Attachment> {
        let attached = self.attached.read_value();
        let found = attached.iter().find(|(_, dump)| dump.info.name == name);
        found.map(|(_, dump)| dump.clone())
    }

    pub fn named_in(self, files: &[SourceFile]) -> impl Iterator<Item = Attachment> + use<> {
        let names = names_in(files).into_iter();
        names.filter_map(move |name| self.get(&name))
    }

    /// What goes with a run of `files`.
    pub fn for_run(self, files: &[SourceFile]) -> Vec<DumpFile> {
        let open = self.named_in(files).filter(|dump| dump.file.is_some());
        let in_use: Vec<_> = open.map(|dump| dump.info).collect();
        if *self.in_use.read_untracked() != in_use {
            self.in_use.set(in_use);
        }
        let attached = self.attached.get_value().into_iter();
        attached
            .filter_map(|(id, dump)| Some((id, dump.file?)))
            .collect()
    }

    pub fn attach_and_store(self, id: u32, dump: Attachment) {
        self.attach(id, dump.clone());
        spawn_local(self.store(dump));
    }

    pub async fn retry_storing(self) {
        for (_, dump) in self.attached.get_value() {
            if self.refused.read_untracked().contains(&dump.info.key) {
                self.store(dump).await;
            }
        }
    }

    async fn store(self, Attachment { info, file }: Attachment) {
        let Some(file) = file else { return };
        *self.storing.write_value() += 1;
        let is_stored = info.store(&file).await;
        *self.storing.write_value() -= 1;
        let mut refused = self.refused.write();
        refused.retain(|key| *key != info.key);
        refused.extend((!is_stored).then_some(info.key));
    }
}
