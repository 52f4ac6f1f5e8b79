//! Takes Lists apart, so that a reader hands over their items one by one and never holds them all.

use super::value::{Data, Entry, Value};
use crate::base::Span;

/// Receives each document, or each item of a List with the kind that the List implies for it.
pub type Sink<'s, 'a> = dyn FnMut(Value<'a>, Option<&str>) + 's;

/// A document's `items`, while they are being read.
pub(super) struct Items {
    /// `None` if the document has not given its kind yet.
    implied_kind: Option<String>,
}

impl Items {
    /// `None` unless the value of `key`, after these entries of a document, is a List's items.
    pub fn after(entries: &[Entry], key: &str) -> Option<Self> {
        let has = |key| entries.iter().any(|entry| entry.key == key);
        let implied_kind = (key == "items").then(|| item_kind(entries, true))?;
        // Until its metadata is known, a `PodList` cannot be told from an `AllowList`.
        let is_list =
            (implied_kind.as_ref()).is_some_and(|kind| kind.is_empty() || has("metadata"));
        (is_list || !has("kind")).then_some(Self { implied_kind })
    }

    /// Gives the item back if it has to wait for the List's kind.
    pub fn hand_over<'a>(&self, item: Value<'a>, sink: &mut Sink<'_, 'a>) -> Option<Value<'a>> {
        if self.implied_kind.is_none() && item.get("kind").is_none() {
            return Some(item);
        }
        emit(item, self.implied_kind.as_deref(), sink);
        None
    }
}

/// `kubectl get >> file` joins its outputs with no `---`, so that they read as one map. Where one of
/// them is a List, this takes out of `entries` the first that has ended before `next_key`.
pub(super) fn take_joined<'a>(entries: &mut Vec<Entry<'a>>, next_key: &str) -> Option<Value<'a>> {
    let keys = || entries.iter().map(|it| &*it.key).chain([next_key]);
    keys().find(|&key| key == "items")?;
    let (mut has_version, mut has_kind, mut has_body) = (false, false, false);
    let end = keys().position(|key| {
        let is_whole = has_kind && has_body;
        match key {
            "apiVersion" => std::mem::replace(&mut has_version, true) && is_whole,
            "kind" => std::mem::replace(&mut has_kind, true) && is_whole,
            _ => {
                has_body = true;
                false
            }
        }
    })?;
    Some(Value::map(entries.drain(..end).collect(), Span::default()))
}

pub(super) fn emit<'a>(value: Value<'a>, implied_kind: Option<&str>, sink: &mut Sink<'_, 'a>) {
    let item_kind = item_kind(value.entries(), value.entry("items").is_some());
    let span = value.span;
    match (item_kind, value.data) {
        (_, Data::Null) => {}
        (_, Data::List(items)) => items.into_iter().for_each(|item| emit(item, None, sink)),
        (Some(kind), Data::Map(entries)) => {
            for entry in entries.into_iter().filter(|entry| entry.key == "items") {
                if let Data::List(items) = entry.value.data {
                    items
                        .into_iter()
                        .for_each(|item| emit(item, Some(&kind), sink));
                }
            }
        }
        (_, data) => sink(Value { data, span }, implied_kind),
    }
}

/// For a `PodList`, "Pod"; for a `List`, "". An object that only has such a kind, as an `AllowList`
/// has, is told from a list by its name or by having no `items`.
fn item_kind(entries: &[Entry], has_items: bool) -> Option<String> {
    let field = |key| Some(&entries.iter().find(|entry| entry.key == key)?.value);
    let item_kind = field("kind")?.text()?.strip_suffix("List")?;
    let is_named = field("metadata").is_some_and(|metadata| metadata.get("name").is_some());
    (item_kind.is_empty() || has_items && !is_named).then(|| item_kind.to_owned())
}
