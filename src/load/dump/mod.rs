//! A file too large to hold as text. It is read a piece at a time, and what stays in memory is the
//! objects, each with where it is written.

mod overlay;
mod reader;

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use overlay::{KIND, is_named_in, names_in, reference_to};
pub(super) use overlay::{Reference, lay_over};
pub(crate) use overlay::{base_name, is_name_of};
pub use reader::DumpReader;

use super::kinds::Ignored;
use crate::api::{Key, Kind, Object};
use crate::base::{Problem, Span, sym};
use crate::yaml::{Value, read, read_as_written, to_yaml};

/// The `file` of a span in the dump with id 0. Those of texts are all below it.
pub const FIRST_DUMP: u32 = 1 << 16;
const MAX_FOUND: usize = 2000;

/// Adds a range of the file's bytes to a buffer. False if they cannot be had.
pub type Bytes = Rc<dyn Fn(Range<u32>, &mut Vec<u8>) -> bool>;

pub struct Dump {
    pub name: String,
    /// The `file` of its spans.
    pub file: u32,
    /// Its configs, Scenario and the like, as text. They are no part of the dump.
    pub other_documents: String,
    /// In the order of the file.
    entries: Vec<Entry>,
    /// Each with the entry that it is about, which an edited copy may mend.
    problems: Vec<(Option<(Kind, Key)>, Problem)>,
    pub(super) ignored: Ignored,
    bytes: Bytes,
}

struct Entry {
    kind: Kind,
    key: Key,
    /// `None` if it was refused.
    object: Option<Object>,
    piece: Range<u32>,
}

/// One line of a dump's list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Listed {
    pub kind: String,
    pub name: String,
    /// A pod's node, or a node's zone.
    pub note: String,
    pub span: Span,
}

impl Dump {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Those that were not refused, in the order of the file.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.entries.iter().filter_map(|it| it.object.as_ref())
    }

    /// How many objects have every word in their line, and the first of them.
    pub fn find(&self, words: &str) -> (usize, Vec<Listed>) {
        let (words, mut line) = (words.to_ascii_lowercase(), String::new());
        let mut found = self.entries.iter().filter(|entry| {
            line.clear();
            let (namespace, name) = entry.key;
            line.extend([
                entry.kind.name(),
                " ",
                &namespace,
                "/",
                &name,
                " ",
                entry.note(),
            ]);
            line.make_ascii_lowercase();
            words.split_whitespace().all(|word| line.contains(word))
        });
        let first: Vec<_> = found
            .by_ref()
            .take(MAX_FOUND)
            .map(|it| self.listed(it))
            .collect();
        (first.len() + found.count(), first)
    }

    /// The object around `span`, with all that is written of it as one YAML document.
    pub fn open(&self, span: Span) -> Option<(Kind, Key, String)> {
        let after = self
            .entries
            .partition_point(|it| it.piece.start <= span.start);
        let entry = self.entries[..after]
            .last()
            .filter(|it| it.piece.contains(&span.start))?;
        let (mut bytes, mut text) = (Vec::new(), None);
        (self.bytes)(entry.piece.clone(), &mut bytes).then_some(())?;
        // A piece has several objects if it is a List in flow style, or a whole file.
        let mut mates = self.entries[..after]
            .iter()
            .rev()
            .take_while(|it| it.piece == entry.piece);
        let is_named_there = |it: &&Entry| {
            it.object
                .as_ref()
                .is_some_and(|it| it.metadata().span == Some(span))
        };
        let entry = mates.find(is_named_there).unwrap_or(entry);
        read_as_written(
            &parsable(String::from_utf8(bytes).ok()?),
            0,
            &mut |document, implied_kind| {
                let written = key_of(entry.kind, &document);
                let kind = document.text_at("kind").or(implied_kind);
                let is_of_its_kind = kind.is_none_or(|kind| kind == entry.kind.name());
                let is_unnamed_there = written.1.is_empty()
                    && (entry.object.is_none()
                        || document.span_of("metadata.name").start + entry.piece.start
                            == span.start);
                if is_of_its_kind && (written == entry.key || is_unnamed_there) {
                    let mut json = document.to_json();
                    json["kind"] = entry.kind.name().into();
                    if written.1.is_empty() && json["metadata"].is_object() {
                        json["metadata"]["name"] = entry.key.1.as_str().into();
                    }
                    text = Some(to_yaml(&json));
                }
            },
        )
        .ok()?;
        Some((entry.kind, entry.key, text?))
    }

    fn listed(&self, entry: &Entry) -> Listed {
        let (file, start, (namespace, name)) = (self.file, entry.piece.start, entry.key);
        let named_at = entry.object.as_ref().and_then(|it| it.metadata().span);
        Listed {
            kind: entry.kind.name().to_owned(),
            name: [
                namespace.as_str(),
                if namespace.is_empty() { "" } else { "/" },
                &name,
            ]
            .concat(),
            note: entry.note().to_owned(),
            span: named_at.unwrap_or(Span {
                file,
                start,
                end: start,
            }),
        }
    }
}

impl Entry {
    fn note(&self) -> &'static str {
        match &self.object {
            None => "refused",
            Some(Object::Pod(pod)) if pod.is_finished() => pod.status.phase.as_str(),
            Some(Object::Pod(pod)) if pod.is_assigned() => pod.spec.node_name.as_str(),
            Some(Object::Pod(_)) => "Pending",
            Some(Object::Node(node)) => node.zone().map_or("", |zone| zone.as_str()),
            Some(_) => "",
        }
    }
}

/// The text, with Markdown, prompts and logs blanked out if they keep it from parsing.
pub(crate) fn parsable(text: String) -> String {
    match read(&text, 0, &mut |_, _| {}) {
        Ok(()) => text,
        Err(_) => super::pasted::clear(&text).text,
    }
}

pub(crate) fn key_of(kind: Kind, document: &Value) -> Key {
    let field = |name| document.get("metadata").and_then(|it| it.text_at(name));
    let namespace = match kind.is_namespaced() {
        true => field("namespace")
            .filter(|it| !it.is_empty())
            .unwrap_or("default"),
        false => "",
    };
    (sym(namespace), sym(field("name").unwrap_or_default()))
}
