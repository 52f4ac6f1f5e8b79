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

/// `kubectl get >> file` joins its outputs with no `---`, so that they read as one map. Where one
/// of them is a List, this parts them. Otherwise the last key wins, as in Kubernetes.
#[derive(Default)]
pub(super) struct Joined {
    /// How many entries there were at the end of each output.
    ends: Vec<usize>,
    latest: KeysSeen,
}

#[derive(Default)]
struct KeysSeen {
    api_version: bool,
    kind: bool,
    items: bool,
    other: bool,
}

impl Joined {
    /// Hands over the outputs among a document's `entries` that have ended before `key`.
    pub fn before<'a>(&mut self, key: &str, entries: &mut Vec<Entry<'a>>, sink: &mut Sink<'_, 'a>) {
        let seen = &mut self.latest;
        let has_a_list = seen.items || key == "items";
        let is_repeated = key == "kind" || key == "apiVersion" && seen.api_version;
        if is_repeated && seen.kind && (seen.items || seen.other) {
            self.ends.push(entries.len());
            *seen = KeysSeen::default();
        }
        match key {
            "apiVersion" => seen.api_version = true,
            "kind" => seen.kind = true,
            "items" => seen.items = true,
            _ => seen.other = true,
        }
        if has_a_list && !self.ends.is_empty() {
            let (mut rest, mut start) = (std::mem::take(entries).into_iter(), 0);
            for end in self.ends.drain(..) {
                let output = rest.by_ref().take(end - start).collect();
                emit(Value::map(output, Span::default()), None, sink);
                start = end;
            }
            entries.extend(rest);
        }
    }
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
