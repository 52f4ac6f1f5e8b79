//! The tree that a document is read into.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::base::{Order, Span};

#[derive(Clone, Debug, Default)]
pub struct Value<'a> {
    pub data: Data<'a>,
    /// A scalar's own text. For a list or map, its first scalar or key.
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
    /// It came through `<<`. Such entries stand first, so that a key written out wins.
    pub merged: bool,
}

impl<'a> Value<'a> {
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
        steps.try_fold(self, |value, step| match step.parse::<usize>() {
            Ok(index) => value.items().get(index),
            Err(_) => value.get(step),
        })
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
                let entry = |(key, value): (&'a String, _)| Entry {
                    key: key.into(),
                    key_span: span,
                    value: Self::from_json(value, span),
                    merged: false,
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
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(Value::sort_keys),
            Data::Map(entries) => {
                entries.order_by(|a, b| a.key.cmp(&b.key));
                entries.iter_mut().for_each(|entry| entry.value.sort_keys());
            }
            _ => {}
        }
    }

    pub(super) fn move_spans(&mut self, moved: &impl Fn(Span) -> Span) {
        self.span = moved(self.span);
        match &mut self.data {
            Data::List(items) => items.iter_mut().for_each(|item| item.move_spans(moved)),
            Data::Map(entries) => entries.iter_mut().for_each(|entry| {
                entry.key_span = moved(entry.key_span);
                entry.value.move_spans(moved);
            }),
            _ => {}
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
