//! The formats of saved work, and the browser's storage that holds them.
//!
//! Each save stores a new version and deletes the one that this tab knew, so two tabs on the same
//! work never overwrite each other. Values must open for ever: add fields, and rename none.

use js_sys::{Array, Date, Math};
use leptos::prelude::window;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::{File, Storage};

use crate::base::{Order, SourceFile};
use crate::share::link::Snapshot;
use crate::ui::glue::to_js;
use crate::ui::protocol::Fingerprint;

const TAB_KEY: &str = "schedlab.tab.v1";

// www/src/storage.ts
#[wasm_bindgen(js_namespace = ["schedlab", "storage"])]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn write(work: JsValue, replaced: JsValue) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = allWork)]
    async fn all_work() -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = putDump)]
    async fn put_dump(key: &str, file: &File) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = getDump)]
    async fn get_dump(key: &str) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(catch, js_name = deleteDump)]
    async fn delete_dump(key: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = allDumps)]
    async fn all_dumps() -> Result<JsValue, JsValue>;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    id: String,
    /// Milliseconds since 1970.
    pub saved_at: u64,
}

impl Version {
    pub fn new() -> Self {
        Self {
            id: format!("{:x}", (Math::random() * 1e15) as u64),
            saved_at: Date::now() as u64,
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Work {
    /// `None` for an example or a link that nobody has edited.
    pub version: Option<Version>,
    pub title: String,
    /// The user chose the title, so it no longer follows the scenario.
    pub is_renamed: bool,
    /// The verdict of its latest run.
    pub verdict: String,
    pub snapshot: Snapshot,
    /// The files that it was opened from, and those added since.
    pub file_names: Vec<String>,
    /// The editors as those files filled them. What differs from this is an edit.
    pub as_opened: Vec<SourceFile>,
    pub dumps: Vec<DumpInfo>,
}

/// What work knows of a dump, whether or not the file itself could be stored.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DumpInfo {
    /// The file's key in storage.
    pub key: String,
    pub name: String,
    pub bytes: f64,
    pub fingerprint: Option<Fingerprint>,
}

/// What a tab shows, so that a reload brings back that and not another tab's work.
#[derive(Serialize, Deserialize)]
pub struct TabState {
    #[serde(flatten)]
    pub work: Work,
    /// A link made from this text. A reload at that address brings back the text, not the link's.
    #[serde(default)]
    pub own_link: Option<String>,
    /// The latest save was refused, or had not finished.
    #[serde(default)]
    pub is_unsaved: bool,
    /// The latest version that is known to be stored.
    #[serde(default)]
    pub stored: Option<Version>,
}

/// A damaged item does not hide the others.
fn items<T: DeserializeOwned>(list: Result<JsValue, JsValue>) -> Vec<T> {
    let list: Array = list.map(JsCast::unchecked_into).unwrap_or_default();
    list.iter()
        .filter_map(|item| serde_wasm_bindgen::from_value(item).ok())
        .collect()
}

impl Work {
    pub fn of(files: Vec<SourceFile>) -> Self {
        let mut work = Self::default();
        work.snapshot.files = files;
        work
    }

    /// Newest first.
    pub async fn all() -> Vec<Work> {
        let mut all: Vec<Work> = items(all_work().await);
        all.order_by_key(|work| std::cmp::Reverse(work.saved_at()));
        all
    }

    pub fn saved_at(&self) -> u64 {
        self.version.as_ref().map_or(0, |it| it.saved_at)
    }

    /// False if the browser refuses, as it does when its storage is full.
    pub async fn store(&self, replaced: &[Version]) -> bool {
        write(to_js(self), to_js(&replaced)).await.is_ok()
    }

    /// Its dumps go too, unless other work has them.
    pub async fn delete(&self) {
        let deleted = write(JsValue::UNDEFINED, to_js(&self.version.as_slice())).await;
        let others = Work::all().await;
        for dump in &self.dumps {
            if deleted.is_ok() && !others.iter().any(|work| work.has_dump(&dump.key)) {
                dump.delete().await;
            }
        }
    }

    pub fn has_dump(&self, key: &str) -> bool {
        self.dumps.iter().any(|dump| dump.key == key)
    }
}

impl DumpInfo {
    /// The same file gets the same key, so it is stored once however often it is opened.
    pub fn of(file: &File, fingerprint: Option<Fingerprint>) -> Self {
        let (name, bytes, modified) = (file.name(), file.size(), file.last_modified());
        let mark = fingerprint.as_ref().and_then(|it| it.marks.first());
        let mark = mark.map_or("", String::as_str);
        Self {
            key: format!("{name} {bytes} {modified} {mark}"),
            name,
            bytes,
            fingerprint,
        }
    }

    pub async fn all_stored() -> Vec<DumpInfo> {
        items(all_dumps().await)
    }

    /// False if the browser refuses.
    pub async fn store(&self, file: &File) -> bool {
        self.load().await.is_some() || put_dump(&self.key, file).await.is_ok()
    }

    pub async fn load(&self) -> Option<File> {
        get_dump(&self.key).await.ok().map(JsCast::unchecked_into)
    }

    pub async fn delete(&self) {
        _ = delete_dump(&self.key).await;
    }
}

fn session_storage() -> Option<Storage> {
    window().session_storage().ok()?
}

impl TabState {
    pub fn load() -> Option<Self> {
        serde_json::from_str(&session_storage()?.get_item(TAB_KEY).ok()??).ok()
    }

    /// Text that is too long for sessionStorage is left out, and is found again by its version.
    pub fn store(mut self) {
        if self.try_to_store().is_some() {
            return;
        }
        self.work.snapshot.files.clear();
        self.work.as_opened.clear();
        if self.try_to_store().is_none() {
            // The newest saved work is a better thing to reload than an older state of this tab.
            _ = session_storage().map(|storage| storage.remove_item(TAB_KEY));
        }
    }

    fn try_to_store(&self) -> Option<()> {
        let value = serde_json::to_string(self).ok()?;
        session_storage()?.set_item(TAB_KEY, &value).ok()
    }
}
