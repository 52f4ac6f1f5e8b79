//! Builds a [`Value`] from any serde parser.
//!
//! Neither parser reports positions, but both lend out slices of the input, and a slice's address
//! says where it stands. Other scalars are found by scanning on from the last such slice.

use std::borrow::Cow;
use std::fmt;

use serde::de::{
    self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::{Data, Entry, Value};
use crate::base::Span;

/// Aliases may add this many values beyond what the text could hold without them.
pub const ALIAS_ALLOWANCE: usize = 1_000_000;

/// Receives each document, or each item of a List with the kind that the List implies for it.
pub type Sink<'s, 'a> = dyn FnMut(Value<'a>, Option<&str>) + 's;

pub struct Builder<'s, 'a> {
    /// The whole file, even when the parser is given a part of it.
    text: &'a str,
    file: u32,
    is_yaml: bool,
    /// Where the last scalar or key ended.
    cursor: usize,
    budget: usize,
    sink: &'s mut Sink<'s, 'a>,
}

impl<'s, 'a> Builder<'s, 'a> {
    pub fn new(text: &'a str, file: u32, is_yaml: bool, sink: &'s mut Sink<'s, 'a>) -> Self {
        Self {
            text,
            file,
            is_yaml,
            cursor: 0,
            budget: text.len() + ALIAS_ALLOWANCE,
            sink,
        }
    }

    /// For one piece of the text, with the budget that the earlier pieces left.
    pub fn within(mut self, piece: &str, budget: usize) -> Self {
        self.lent(&piece[..0]);
        self.budget = budget;
        self
    }

    pub fn budget(&self) -> usize {
        self.budget
    }

    /// Reads one document. A List's items go to the sink one by one, and are never all in memory.
    pub fn document<D: Deserializer<'a>>(&mut self, parser: D) -> Result<(), D::Error> {
        let document = Seed {
            builder: self,
            place: Place::Root,
        }
        .deserialize(parser)?;
        self.emit(document, None);
        Ok(())
    }

    fn emit(&mut self, value: Value<'a>, implied_kind: Option<&str>) {
        let has_items = value.entry("items").is_some();
        match (item_kind(value.entries(), has_items), value.data) {
            (_, Data::Null) => {}
            (_, Data::List(items)) => items.into_iter().for_each(|item| self.emit(item, None)),
            (Some(kind), Data::Map(entries)) => {
                for entry in entries.into_iter().filter(|entry| entry.key == "items") {
                    if let Data::List(items) = entry.value.data {
                        items
                            .into_iter()
                            .for_each(|item| self.emit(item, Some(&kind)));
                    }
                }
            }
            (_, data) => (self.sink)(
                Value {
                    data,
                    span: value.span,
                },
                implied_kind,
            ),
        }
    }

    pub fn span(&self, start: usize, end: usize) -> Span {
        Span {
            file: self.file,
            start: start as u32,
            end: end as u32,
        }
    }

    #[inline]
    fn lent(&mut self, slice: &str) -> Option<Span> {
        let start = (slice.as_ptr() as usize).checked_sub(self.text.as_ptr() as usize)?;
        let end = start + slice.len();
        (end <= self.text.len()).then(|| {
            self.cursor = end;
            self.span(start, end)
        })
    }

    /// The next token after the cursor.
    fn scanned(&mut self) -> Span {
        let bytes = self.text.as_bytes();
        let mut start = self.cursor;
        start += usize::from(matches!(bytes.get(start), Some(b'"' | b'\'')));
        while let Some(byte) = bytes.get(start) {
            let dash = *byte == b'-' && bytes.get(start + 1).is_none_or(u8::is_ascii_whitespace);
            if !(dash || b":,[]{} \t\r\n".contains(byte)) {
                break;
            }
            start += 1;
        }
        let length = bytes[start..]
            .iter()
            .take_while(|byte| !b",]} \t\r\n".contains(byte))
            .count();
        self.cursor = start + length;
        self.span(start, self.cursor)
    }

    #[inline]
    fn spend<E: de::Error>(&mut self, cost: usize) -> Result<(), E> {
        self.budget = self.budget.checked_sub(cost).ok_or_else(|| {
            E::custom(format!(
                "aliases expand to more than {ALIAS_ALLOWANCE} values"
            ))
        })?;
        Ok(())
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

/// Whether the items after these entries can be handed over before the rest of the map is read.
fn may_be_list(entries: &[Entry]) -> bool {
    let has = |key| entries.iter().any(|entry| entry.key == key);
    !has("kind") || item_kind(entries, true).is_some_and(|kind| kind.is_empty() || has("metadata"))
}

/// Kubernetes reads YAML 1.1, which has more booleans than 1.2, octal, and `1_000`.
fn yaml_1_1(word: &str) -> Option<Data<'static>> {
    match word {
        "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(Data::Bool(true)),
        "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(Data::Bool(false)),
        _ if word.starts_with(|c: char| c.is_ascii_digit())
            && word
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'_') =>
        {
            let digits = word.replace('_', "");
            let octal = digits
                .strip_prefix('0')
                .and_then(|rest| i64::from_str_radix(rest, 8).ok());
            octal.or(digits.parse().ok()).map(Data::Int)
        }
        _ => None,
    }
}

enum Place {
    Root,
    Inside,
    /// The root's `items`, with the kind that the root implies if that has been read yet.
    Items(Option<String>),
}

struct Seed<'b, 's, 'a> {
    builder: &'b mut Builder<'s, 'a>,
    place: Place,
}

impl<'s, 'a> Seed<'_, 's, 'a> {
    fn child(&mut self, place: Place) -> Seed<'_, 's, 'a> {
        Seed {
            builder: self.builder,
            place,
        }
    }

    fn scalar<E>(self, data: Data<'a>) -> Result<Value<'a>, E> {
        Ok(Value {
            data,
            span: self.builder.scanned(),
        })
    }

    fn here(&self) -> Span {
        self.builder.span(self.builder.cursor, self.builder.cursor)
    }
}

impl<'a> DeserializeSeed<'a> for Seed<'_, '_, 'a> {
    type Value = Value<'a>;

    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Value<'a>, D::Error> {
        self.builder.spend(1)?;
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Seed<'_, '_, 'a> {
    type Value = Value<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value<'a>, E> {
        Ok(Value {
            data: Data::Null,
            span: self.here(),
        })
    }

    fn visit_none<E: de::Error>(self) -> Result<Value<'a>, E> {
        self.visit_unit()
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value<'a>, E> {
        self.scalar(Data::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value<'a>, E> {
        self.scalar(Data::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value<'a>, E> {
        self.scalar(
            value
                .try_into()
                .map_or(Data::Float(value as f64), Data::Int),
        )
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value<'a>, E> {
        self.scalar(Data::Float(value as f64))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value<'a>, E> {
        self.scalar(Data::Float(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value<'a>, E> {
        // On its way through JSON, YAML's `2.0` becomes `2`.
        let whole = self.builder.is_yaml && value.fract() == 0.0 && value.abs() < 9e18;
        self.scalar(if whole {
            Data::Int(value as i64)
        } else {
            Data::Float(value)
        })
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value<'a>, E> {
        self.builder.spend(text.len() / 16)?;
        self.scalar(Data::Text(text.to_owned().into()))
    }

    #[inline]
    fn visit_borrowed_str<E: de::Error>(self, text: &'a str) -> Result<Value<'a>, E> {
        let Some(span) = self.builder.lent(text) else {
            return self.visit_str(text);
        };
        let mut resolved = None;
        if self.builder.is_yaml {
            self.builder.spend(text.len() / 16)?;
            let before = &self.builder.text[..span.start as usize];
            let literal = before.ends_with(['"', '\'']) || before.ends_with("!!str ");
            resolved = yaml_1_1(text).filter(|_| !literal);
        }
        Ok(Value {
            data: resolved.unwrap_or(Data::Text(text.into())),
            span,
        })
    }

    /// A tagged value. Kubernetes ignores tags that it does not know.
    fn visit_enum<A: EnumAccess<'a>>(self, tagged: A) -> Result<Value<'a>, A::Error> {
        tagged
            .variant::<de::IgnoredAny>()?
            .1
            .newtype_variant_seed(self)
    }

    fn visit_seq<A: SeqAccess<'a>>(mut self, mut access: A) -> Result<Value<'a>, A::Error> {
        let (here, mut items) = (self.here(), Vec::new());
        while let Some(item) = access.next_element_seed(self.child(Place::Inside))? {
            match &self.place {
                Place::Items(kind) if kind.is_some() || item.get("kind").is_some() => {
                    self.builder.emit(item, kind.as_deref());
                }
                _ => items.push(item),
            }
        }
        Ok(Value {
            span: items.first().map_or(here, |item| item.span),
            data: Data::List(items),
        })
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut access: A) -> Result<Value<'a>, A::Error> {
        let (here, mut entries, mut merged) = (self.here(), Vec::new(), Vec::new());
        while let Some((key, key_span)) = access.next_key_seed(KeySeed(self.builder))? {
            let place = match self.place {
                Place::Root if key == "items" && may_be_list(&entries) => {
                    Place::Items(item_kind(&entries, true))
                }
                _ => Place::Inside,
            };
            let value = access.next_value_seed(self.child(place))?;
            match value.data {
                Data::Map(_) if key == "<<" => merged.push(value),
                Data::List(maps) if key == "<<" => merged.extend(maps),
                _ => entries.push(Entry {
                    key,
                    key_span,
                    value,
                    merged: false,
                }),
            }
        }
        let span = entries.first().map_or(here, |entry| entry.key_span);
        if !merged.is_empty() {
            // Of several merged maps the first wins, so it goes last.
            let inherited = merged.into_iter().rev().flat_map(|map| {
                if let Data::Map(entries) = map.data {
                    entries
                } else {
                    Vec::new()
                }
            });
            entries.splice(
                0..0,
                inherited.map(|entry| Entry {
                    merged: true,
                    ..entry
                }),
            );
        }
        Ok(Value {
            data: Data::Map(entries),
            span,
        })
    }
}

/// Reads a map's key, and where it is.
struct KeySeed<'b, 's, 'a>(&'b mut Builder<'s, 'a>);

impl<'a> DeserializeSeed<'a> for KeySeed<'_, '_, 'a> {
    type Value = (Cow<'a, str>, Span);

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Self::Value, D::Error> {
        parser.deserialize_str(self)
    }
}

impl<'a> Visitor<'a> for KeySeed<'_, '_, 'a> {
    type Value = (Cow<'a, str>, Span);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a plain key (a Helm template must be rendered first)")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Self::Value, E> {
        self.0.spend(1 + key.len() / 16)?;
        Ok((key.to_owned().into(), self.0.scanned()))
    }

    #[inline]
    fn visit_borrowed_str<E: de::Error>(self, key: &'a str) -> Result<Self::Value, E> {
        let Some(span) = self.0.lent(key) else {
            return self.visit_str(key);
        };
        self.0.spend(1 + key.len() / 16)?;
        Ok((key.into(), span))
    }
}
