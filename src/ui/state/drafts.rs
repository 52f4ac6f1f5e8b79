//! Saved work, in the browser's storage.
//!
//! Each piece of work has a key of its own, and a tab overwrites only the version that it knows,
//! so neither opening something else nor a second tab can destroy any. Values must open for ever:
//! fields may be added, never renamed.

use leptos::prelude::window;
use serde::{Deserialize, Serialize};
use web_sys::Storage;

use crate::base::Order;
use crate::share::link::Snapshot;

const DRAFT_PREFIX: &str = "schedlab.draft.v1.";
const TAB_KEY: &str = "schedlab.tab.v1";

/// One version of one piece of work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Version {
    id: String,
    /// Milliseconds since 1970.
    pub saved_at: u64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    pub version: Version,
    pub title: String,
    pub snapshot: Snapshot,
}

/// What a tab shows, so that a reload brings back that and not another tab's work.
#[derive(Serialize, Deserialize)]
pub struct TabState {
    pub version: Option<Version>,
    pub snapshot: Snapshot,
    /// A link made from this text. A reload at that address brings back the text, not the link's.
    #[serde(default)]
    pub own_link: Option<String>,
}

fn local() -> Option<Storage> {
    window().local_storage().ok()?
}

fn session() -> Option<Storage> {
    window().session_storage().ok()?
}

fn key(id: &str) -> String {
    format!("{DRAFT_PREFIX}{id}")
}

fn read(key: &str) -> Option<Draft> {
    serde_json::from_str(&local()?.get_item(key).ok()??).ok()
}

impl Draft {
    /// Newest first.
    pub fn all() -> Vec<Draft> {
        let Some(storage) = local() else {
            return Vec::new();
        };
        let keys = (0..storage.length().unwrap_or(0)).filter_map(|n| storage.key(n).ok()?);
        let mut drafts: Vec<Draft> = keys
            .filter(|key| key.starts_with(DRAFT_PREFIX))
            .filter_map(|key| read(&key))
            .collect();
        drafts.order_by_key(|draft| std::cmp::Reverse(draft.version.saved_at));
        drafts
    }

    /// Replaces `previous` if it is still what is stored, and otherwise saves beside it.
    /// `None` if the browser refuses, as it does when its storage is full.
    pub fn save(previous: Option<Version>, title: String, snapshot: Snapshot) -> Option<Version> {
        let now = js_sys::Date::now() as u64;
        let is_stored =
            |known: &Version| read(&key(&known.id)).is_some_and(|draft| draft.version == *known);
        let version = match previous.filter(is_stored) {
            Some(Version { id, saved_at }) => Version {
                id,
                saved_at: now.max(saved_at + 1),
            },
            None => Version {
                id: format!("{now:x}-{:x}", (js_sys::Math::random() * 1e9) as u32),
                saved_at: now,
            },
        };
        let draft = Draft {
            version,
            title,
            snapshot,
        };
        let value = serde_json::to_string(&draft).ok()?;
        local()?.set_item(&key(&draft.version.id), &value).ok()?;
        Some(draft.version)
    }

    pub fn delete(&self) {
        if let Some(storage) = local() {
            _ = storage.remove_item(&key(&self.version.id));
        }
    }
}

impl TabState {
    pub fn load() -> Option<Self> {
        serde_json::from_str(&session()?.get_item(TAB_KEY).ok()??).ok()
    }

    pub fn store(&self) {
        if let (Some(storage), Ok(value)) = (session(), serde_json::to_string(self))
            && storage.set_item(TAB_KEY, &value).is_err()
        {
            // The newest draft is a better thing to reload than an older state of this tab.
            _ = storage.remove_item(TAB_KEY);
        }
    }
}
