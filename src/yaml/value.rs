//! The tree that a document is read into.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::base::{Order, Span};

#[derive(Clone, Debug, Default)]
pub struct Value<'a> {
    pub data: Data<'a>,
    /// A scalar's own text, without its quotes. For a list or map, its first scalar or key.
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub enum Data<'a> {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Cow<'a, str>),
    List(Vec<Value<'a>>),
    Map(Vec<Entry<'a>>),
}

#[derive(Clone, Debug)]
pub struct Entry<'a> {
    pub key: Cow<'a, str>,
    pub key_span: Span,
    pub value: Value<'a>,
    /// It came through `<<`. Of equal keys the last wins, merged or not.
    pub merged: bool,
}

impl<'a> Entry<'a> {
    #[inline]
    pub(super) fn new(key: Cow<'a, str>, key_span: Span, value: Value<'a>) -> Self {
        Self {
            key,
            key_span,
            value,
            merged: false,
        }
    }
}

impl<'a> Value<'a> {
    /// `opening` is where it is if it is empty.
    pub(super) fn list(items: Vec<Self>, opening: Span) -> Self {
        let span = items.first().map_or(opening, |item| item.span);
        let data = Data::List(items);
        Self { data, span }
    }

    pub(super) fn map(entries: Vec<Entry<'a>>, opening: Span) -> Self {
        let first = entries.iter().find(|entry| !entry.merged);
        let span = first.map_or(opening, |entry| entry.key_span);
        let data = Data::Map(entries);
        Self { data, span }
    }

    pub fn entries(&self) -> &[Entry<'a>] {
        if let Data::Map(entries) = &self.data {
            entries
        } else {
            &[]
        }
    }

    pub fn items(&self) -> &[Value<'a>] {
        if let Data::List(items) = &self.data {
            items
        } else {
            &[]
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data {
            Some(text)
        } else {
            None
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.data, Data::Null)
    }

    #[inline]
    pub fn entry(&self, key: &str) -> Option<&Entry<'a>> {
        self.entries().iter().rfind(|entry| entry.key == key)
    }

    /// The value under `key`, unless it is absent or null.
    pub fn get(&self, key: &str) -> Option<&Value<'a>> {
        self.entry(key)
            .map(|entry| &entry.value)
            .filter(|value| !value.is_null())
    }

    pub fn text_at(&self, key: &str) -> Option<&str> {
        self.get(key)?.text()
    }

    /// The position of a path such as `profiles[0].plugins`, or of as much of it as is written.
    pub fn span_of(&self, path: &str) -> Span {
        let (mut value, mut span) = (self, self.span);
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            if let Some(item) = step
                .parse()
                .ok()
                .and_then(|index: usize| value.items().get(index))
            {
                (value, span) = (item, item.span);
            } else if let Some(entry) = value.entry(step) {
                value = &entry.value;
                let scalar = !matches!(value.data, Data::Null | Data::List(_) | Data::Map(_));
                span = if scalar { value.span } else { entry.key_span };
            } else {
                break;
            }
        }
        span
    }

    /// The value at a path such as `profiles[0].plugins`.
    pub(crate) fn at(&self, path: &str) -> Option<&Value<'a>> {
        let mut steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        steps.try_fold(self, Value::child)
    }

    /// The value under this key, even if it is null, or the item with this index.
    pub(crate) fn child(&self, step: &str) -> Option<&Value<'a>> {
        let item = || self.items().get(step.parse::<usize>().ok()?);
        self.entry(step).map(|entry| &entry.value).or_else(item)
    }

    /// Removes the entry at a path such as `profiles[0].plugins`.
    pub fn take(&mut self, path: &str) -> Option<Entry<'a>> {
        let (step, rest) = path.split_once(['.', '[', ']']).unwrap_or((path, ""));
        let rest = rest.trim_start_matches('.');
        match &mut self.data {
            Data::List(items) => items.get_mut(step.parse::<usize>().ok()?)?.take(rest),
            Data::Map(entries) => {
                let index = entries.iter().rposition(|entry| entry.key == step)?;
                if rest.is_empty() {
                    Some(entries.remove(index))
                } else {
                    entries[index].value.take(rest)
                }
            }
            _ => None,
        }
    }

    /// JSON's name for this kind of value, as Go's decoding errors use it.
    pub fn type_name(&self) -> &'static str {
        match self.data {
            Data::Null => "null",
            Data::Bool(_) => "bool",
            Data::Int(_) | Data::Float(_) => "number",
            Data::Text(_) => "string",
            Data::List(_) => "array",
            Data::Map(_) => "object",
        }
    }

    pub fn to_json(&self) -> Json {
        match &self.data {
            Data::Null => Json::Null,
            Data::Bool(value) => (*value).into(),
            Data::Int(value) => (*value).into(),
            Data::Float(value) => (*value).into(),
            Data::Text(text) => text.as_ref().into(),
            Data::List(items) => items.iter().map(Value::to_json).collect(),
            Data::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.as_ref(), entry.value.to_json()))
                .collect(),
        }
    }

    /// A tree that was computed rather than written: all of it points at `span`.
    pub fn from_json(json: &'a Json, span: Span) -> Self {
        let data = match json {
            Json::Null => Data::Null,
            Json::Bool(value) => Data::Bool(*value),
            Json::Number(number) => number.as_i64().map_or_else(
                || Data::Float(number.as_f64().unwrap_or_default()),
                Data::Int,
            ),
            Json::String(text) => Data::Text(text.into()),
            Json::Array(items) => Data::List(
                items
                    .iter()
                    .map(|item| Self::from_json(item, span))
                    .collect(),
            ),
            Json::Object(fields) => {
                let entry = |(key, value): (&'a String, _)| {
                    Entry::new(key.into(), span, Self::from_json(value, span))
                };
                Data::Map(fields.iter().map(entry).collect())
            }
        };
        Self { data, span }
    }

    pub fn into_owned(self) -> Value<'static> {
        let data = match self.data {
            Data::Null => Data::Null,
            Data::Bool(value) => Data::Bool(value),
            Data::Int(value) => Data::Int(value),
            Data::Float(value) => Data::Float(value),
            Data::Text(text) => Data::Text(text.into_owned().into()),
            Data::List(items) => Data::List(items.into_iter().map(Value::into_owned).collect()),
            Data::Map(entries) => {
                let owned = |entry: Entry| Entry {
                    key: entry.key.into_owned().into(),
                    key_span: entry.key_span,
                    value: entry.value.into_owned(),
                    merged: entry.merged,
                };
                Data::Map(entries.into_iter().map(owned).collect())
            }
        };
        Value {
            data,
            span: self.span,
        }
    }

    /// Go reads YAML by way of JSON with sorted keys, which decides the first error that it meets.
    pub fn sort_keys(&mut self) {
        self.for_each_mut(&mut |value| value.entries_mut().order_by(|a, b| a.key.cmp(&b.key)));
    }

    /// Visits this value, and then each one inside it.
    pub(crate) fn for_each_mut(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.for_each_mut(visit)),
            Data::Map(entries) => entries
                .iter_mut()
                .for_each(|it| it.value.for_each_mut(visit)),
            _ => {}
        }
    }

    pub(crate) fn entries_mut(&mut self) -> &mut [Entry<'a>] {
        match &mut self.data {
            Data::Map(entries) => entries,
            _ => &mut [],
        }
    }

    /// Gives a map this string under `key`, unless it has one that is not empty.
    pub(crate) fn default_to(&mut self, key: &'a str, text: &'a str) {
        let (span, data) = (self.span, Data::Text(text.into()));
        if self.get(key).is_none_or(|it| it.text() == Some(""))
            && let Data::Map(entries) = &mut self.data
        {
            entries.retain(|entry| entry.key != key);
            entries.push(Entry::new(key.into(), span, Value { data, span }));
        }
    }
}

/// Applies a JSON merge patch (RFC 7386).
pub fn merge_patch(target: &mut Json, patch: &Json) {
    let Json::Object(changes) = patch else {
        *target = patch.clone();
        return;
    };
    if !target.is_object() {
        *target = Json::Object(Default::default());
    }
    for (key, change) in changes {
        if !change.is_null() {
            merge_patch(&mut target[key], change);
        } else if let Json::Object(fields) = target {
            fields.shift_remove(key);
        }
    }
}
