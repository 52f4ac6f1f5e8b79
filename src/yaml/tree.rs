//! Builds [`Value`]s from the YAML parser's events.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::events::{Event, Events, MAX_DEPTH, ScalarStyle, SyntaxError, scalar_text};
use super::lists::{Items, Joined, Sink, emit};
use super::scalar;
use super::value::{Data, Entry, Value};
use crate::base::{Code, Span};

/// Aliases may add this many values beyond what the text could hold without them.
const ALIAS_ALLOWANCE: usize = 1_000_000;
const STRING_TAG: &str = "tag:yaml.org,2002:str";

type Read<T> = Result<T, SyntaxError>;

pub(super) struct TreeReader<'s, 'a> {
    text: &'a str,
    file: u32,
    events: Events<'a>,
    anchors: FxHashMap<String, Value<'a>>,
    /// How many more values may be copied for anchors and aliases.
    budget: usize,
    depth: usize,
    /// Without one, a List stays whole.
    sink: Option<&'s mut Sink<'s, 'a>>,
}

/// Gives each document from `start` to the end of `text` to `sink`.
pub(super) fn read<'a>(
    text: &'a str,
    start: usize,
    file: u32,
    sink: &mut Sink<'_, 'a>,
) -> Read<()> {
    let mut sink = |value, kind: Option<&str>| sink(value, kind);
    let mut reader = TreeReader::new(text, start, file, Some(&mut sink))?;
    while let Some(document) = reader.document()? {
        if let Some(sink) = &mut reader.sink {
            emit(document, None, sink);
        }
    }
    Ok(())
}

/// The one document of `text`, even if it is a List.
pub(super) fn whole(text: &str) -> Option<Value<'_>> {
    part(text, 0, 0)
}

/// As [`whole`], for the text from `start` on.
pub(super) fn part(text: &str, start: usize, file: u32) -> Option<Value<'_>> {
    let mut reader = TreeReader::new(text, start, file, None).ok()?;
    let document = reader.document().ok()?;
    document.filter(|_| matches!(reader.document(), Ok(None)))
}

impl<'s, 'a> TreeReader<'s, 'a> {
    fn new(
        text: &'a str,
        start: usize,
        file: u32,
        sink: Option<&'s mut Sink<'s, 'a>>,
    ) -> Read<Self> {
        Ok(Self {
            text,
            file,
            events: Events::new(text, start)?,
            anchors: FxHashMap::default(),
            budget: text.len() - start + ALIAS_ALLOWANCE,
            depth: 0,
            sink,
        })
    }

    fn document(&mut self) -> Read<Option<Value<'a>>> {
        self.anchors.clear();
        loop {
            match self.events.next()? {
                (Event::StreamEnd, _) => return Ok(None),
                (Event::DocumentStart { .. }, _) => {
                    let document = self.value(None)?;
                    // A syntax error may only show where the document should end.
                    return self.events.next().map(|_| document);
                }
                _ => {}
            }
        }
    }

    /// `None` at the end of a list or a map.
    fn value(&mut self, items: Option<Items>) -> Read<Option<Value<'a>>> {
        let (event, range) = self.events.next()?;
        self.value_from(event, range, items)
    }

    fn value_from(
        &mut self,
        event: Event,
        range: Range<usize>,
        items: Option<Items>,
    ) -> Read<Option<Value<'a>>> {
        let start = range.start;
        self.depth += 1;
        let (value, anchor) = match event {
            Event::Scalar {
                anchor,
                tag,
                value,
                style,
                ..
            } => {
                let (text, span) = self.scalar(value, range, style);
                let is_bare = match tag.as_deref() {
                    Some(tag) if tag.starts_with("tag:yaml.org") => tag != STRING_TAG,
                    _ => style == ScalarStyle::Plain,
                };
                let resolved = is_bare.then(|| scalar::resolve(&text)).flatten();
                let data = resolved.unwrap_or(Data::Text(text));
                (Some(Value { data, span }), anchor)
            }
            Event::SequenceStart { anchor, .. } => {
                let items = items.filter(|_| anchor.is_none());
                (Some(self.list(range, items)?), anchor)
            }
            Event::MappingStart { anchor, .. } => (Some(self.map(range)?), anchor),
            Event::Alias { anchor } => (Some(self.alias(&anchor, start)?), None),
            _ => (None, None),
        };
        self.depth -= 1;
        if let Some((anchor, value)) = anchor.zip(value.as_ref()) {
            spend(&mut self.budget, value, 0, start)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    /// Borrows from the text where it can, since a tree may outlive thousands of events.
    fn scalar(
        &self,
        value: String,
        range: Range<usize>,
        style: ScalarStyle,
    ) -> (Cow<'a, str>, Span) {
        let range = scalar_text(self.text, range, style);
        let written = &self.text[range.clone()];
        let text = if written == value {
            written.into()
        } else {
            value.into()
        };
        (text, Span::new(self.file, range))
    }

    fn alias(&mut self, anchor: &str, at: usize) -> Read<Value<'a>> {
        let unknown = || SyntaxError::new(Code::UnknownAnchor, "unknown anchor", at);
        let value = self.anchors.get(anchor).ok_or_else(unknown)?;
        spend(&mut self.budget, value, self.depth, at)?;
        Ok(value.clone())
    }

    fn list(&mut self, opening: Range<usize>, of_list: Option<Items>) -> Read<Value<'a>> {
        let mut items = Vec::new();
        while let Some(item) = self.value(None)? {
            items.extend(match of_list.as_ref().zip(self.sink.as_mut()) {
                Some((list, sink)) => list.hand_over(item, sink),
                None => Some(item),
            });
        }
        Ok(Value::list(items, Span::new(self.file, opening)))
    }

    fn map(&mut self, opening: Range<usize>) -> Read<Value<'a>> {
        let (mut entries, mut joined) = (Vec::new(), Joined::default());
        while let Some((key, key_span, is_bare)) = self.key()? {
            if let Some(sink) = self.sink.as_mut().filter(|_| self.depth == 1) {
                joined.before(&key, &mut entries, sink);
            }
            let items = (self.depth == 1).then(|| Items::after(&entries, &key));
            let value = self.value(items.flatten())?.unwrap_or_default();
            match value.data {
                Data::Map(_) if is_bare && key == "<<" => merge(&mut entries, vec![value]),
                Data::List(maps) if is_bare && key == "<<" => merge(&mut entries, maps),
                _ => entries.push(Entry::new(key, key_span, value)),
            }
        }
        Ok(Value::map(entries, Span::new(self.file, opening)))
    }

    /// With whether it is written without quotes. `None` at the end of the map.
    fn key(&mut self) -> Read<Option<(Cow<'a, str>, Span, bool)>> {
        let (event, range) = self.events.next()?;
        let start = range.start;
        if let Event::Scalar {
            anchor: None,
            tag: None,
            value,
            style,
            ..
        } = event
        {
            let (key, span) = self.scalar(value, range, style);
            let is_bare = style == ScalarStyle::Plain;
            return Ok(Some((
                if is_bare { scalar::key(key) } else { key },
                span,
                is_bare,
            )));
        }
        let Some(key) = self.value_from(event, range, None)? else {
            return Ok(None);
        };
        let text = match key.data {
            Data::Text(text) => text,
            Data::List(_) | Data::Map(_) => {
                let message = "expected a plain key (a Helm template must be rendered first)";
                return Err(SyntaxError::new(Code::Other, message, start));
            }
            _ => key.to_json().to_string().into(),
        };
        Ok(Some((text, key.span, false)))
    }
}

/// The last of equal keys wins. So, as in Kubernetes, a `<<` overrides the keys before it and not
/// those after it, and the first of several merged maps overrides the others.
fn merge<'a>(entries: &mut Vec<Entry<'a>>, maps: Vec<Value<'a>>) {
    for map in maps.into_iter().rev() {
        if let Data::Map(merged) = map.data {
            entries.extend(merged.into_iter().map(|entry| Entry {
                merged: true,
                ..entry
            }));
        }
    }
}

/// Pays for a copy of `value`, to stand at `depth`, out of `budget`.
fn spend(budget: &mut usize, value: &Value, depth: usize, at: usize) -> Read<()> {
    let keys: usize = value.entries().iter().map(|entry| entry.key.len()).sum();
    let cost = 1 + (keys + value.text().map_or(0, str::len)) / 16;
    if depth > MAX_DEPTH + 1 {
        return Err(SyntaxError::new(
            Code::TooDeep,
            "recursion limit exceeded",
            at,
        ));
    }
    *budget = budget.checked_sub(cost).ok_or_else(|| {
        let message = format!("aliases expand to more than {ALIAS_ALLOWANCE} values");
        SyntaxError::new(Code::Other, message, at)
    })?;
    let values = value.entries().iter().map(|entry| &entry.value);
    (values.chain(value.items())).try_for_each(|inner| spend(budget, inner, depth + 1, at))
}
