//! Builds [`Value`]s from JSON. JSON is YAML too, but serde_json reads it several times faster.
//!
//! serde_json reports no positions. It lends out each string that has no escapes, and a slice tells
//! where it stands. Any other token is the next one after the cursor, since JSON has no comments.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::events::{MAX_DEPTH, SyntaxError};
use super::lists::{Items, Sink, emit};
use super::value::{Data, Entry, Value};
use crate::base::{Code, Span};

struct JsonReader<'s, 'a> {
    text: &'a str,
    file: u32,
    /// Just past the last scalar, key or empty list or map.
    cursor: usize,
    depth: usize,
    sink: &'s mut Sink<'s, 'a>,
}

/// Gives each value from `start` to the end of `text` to `sink`.
pub(super) fn read<'a>(
    text: &'a str,
    start: usize,
    file: u32,
    sink: &mut Sink<'_, 'a>,
) -> Result<(), SyntaxError> {
    let mut parser = serde_json::Deserializer::from_str(&text[start..]);
    let mut reader = JsonReader {
        text,
        file,
        cursor: start,
        depth: 0,
        sink: &mut |value, kind| sink(value, kind),
    };
    reader.documents(&mut parser).map_err(|error| {
        let lines_before = text[start..]
            .split_inclusive('\n')
            .take(error.line().saturating_sub(1));
        let offset = lines_before.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let position = format!(" at line {} column {}", error.line(), error.column());
        let is_too_deep = reader.depth + 1 >= MAX_DEPTH;
        let code = if is_too_deep {
            Code::TooDeep
        } else {
            Code::Other
        };
        SyntaxError::new(
            code,
            error.to_string().trim_end_matches(&position),
            start + offset,
        )
    })
}

impl<'a> JsonReader<'_, 'a> {
    fn documents(
        &mut self,
        parser: &mut serde_json::Deserializer<serde_json::de::StrRead<'a>>,
    ) -> serde_json::Result<()> {
        loop {
            let document = Seed(self, None).deserialize(&mut *parser)?;
            emit(document, None, self.sink);
            // Asking the parser whether more follows would count all the lines so far, each time.
            if !self.text[self.cursor..].contains(['{', '[']) {
                return parser.end();
            }
        }
    }

    #[inline]
    fn passed(&mut self, start: usize, end: usize) -> Span {
        self.cursor = end;
        Span::new(self.file, start..end)
    }

    /// Where the first byte from `at` on is that `is_it`.
    fn find(&self, at: usize, is_it: impl Fn(&u8) -> bool) -> usize {
        let rest = self.text.as_bytes().get(at..).unwrap_or_default();
        rest.iter()
            .position(is_it)
            .map_or(self.text.len(), |distance| at + distance)
    }

    #[inline]
    fn lent_string(&mut self, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        let span = self.passed(start, start + slice.len());
        self.cursor += 1;
        span
    }

    /// A string with escapes, which are longer than what they stand for.
    fn escaped_string(&mut self, length: usize) -> Span {
        let start = self.find(self.cursor, |&byte| byte == b'"') + 1;
        let mut end = start + length - 1;
        loop {
            end = self.find(end + 1, |&byte| byte == b'"');
            let before = self.text.as_bytes()[..end].iter().rev();
            if before.take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
                let span = self.passed(start, end);
                self.cursor += 1;
                return span;
            }
        }
    }

    fn bare<E>(&mut self, data: Data<'a>) -> Result<Value<'a>, E> {
        let is_of_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let start = self.find(self.cursor, is_of_word);
        let span = self.passed(start, self.find(start, |byte| !is_of_word(byte)));
        Ok(Value { data, span })
    }

    /// The brackets of an empty list or map. Those of the lists around it may come first.
    fn empty(&mut self, [open, close]: [u8; 2]) -> Span {
        loop {
            let start = self.find(self.cursor, |&byte| byte == open);
            self.cursor = self.find(start + 1, |byte| !byte.is_ascii_whitespace());
            if self
                .text
                .as_bytes()
                .get(self.cursor)
                .is_none_or(|&byte| byte == close)
            {
                return self.passed(start, self.text.len().min(self.cursor + 1));
            }
        }
    }
}

/// Reads one value, which may be the items of a List.
struct Seed<'r, 's, 'a>(&'r mut JsonReader<'s, 'a>, Option<Items>);

impl<'a> DeserializeSeed<'a> for Seed<'_, '_, 'a> {
    type Value = Value<'a>;

    #[inline]
    fn deserialize<D: Deserializer<'a>>(self, parser: D) -> Result<Value<'a>, D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Seed<'_, '_, 'a> {
    type Value = Value<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value<'a>, E> {
        self.0.bare(Data::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value<'a>, E> {
        self.0.bare(Data::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value<'a>, E> {
        self.0.bare(Data::Int(value))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value<'a>, E> {
        self.0.bare(
            value
                .try_into()
                .map_or(Data::Float(value as f64), Data::Int),
        )
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value<'a>, E> {
        self.0.bare(Data::Float(value))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value<'a>, E> {
        let (span, data) = (
            self.0.escaped_string(text.len()),
            Data::Text(text.to_owned().into()),
        );
        Ok(Value { data, span })
    }

    #[inline]
    fn visit_borrowed_str<E>(self, text: &'a str) -> Result<Value<'a>, E> {
        let (span, data) = (self.0.lent_string(text), Data::Text(text.into()));
        Ok(Value { data, span })
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut access: A) -> Result<Value<'a>, A::Error> {
        let (Seed(reader, of_list), mut items) = (self, Vec::new());
        let before = reader.cursor;
        reader.depth += 1;
        while let Some(item) = access.next_element_seed(Seed(reader, None))? {
            match &of_list {
                Some(list) => items.extend(list.hand_over(item, reader.sink)),
                None => items.push(item),
            }
        }
        reader.depth -= 1;
        let own = match reader.cursor == before {
            true => reader.empty(*b"[]"),
            false => Span::new(reader.file, before..before),
        };
        Ok(Value::list(items, own))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut access: A) -> Result<Value<'a>, A::Error> {
        let (reader, mut entries) = (self.0, Vec::new());
        reader.depth += 1;
        while let Some(Value {
            data: Data::Text(key),
            span,
        }) = access.next_key_seed(Seed(reader, None))?
        {
            let items = (reader.depth == 1).then(|| Items::after(&entries, &key));
            let value = access.next_value_seed(Seed(reader, items.flatten()))?;
            entries.push(Entry::new(key, span, value));
        }
        reader.depth -= 1;
        let span = entries
            .first()
            .map_or_else(|| reader.empty(*b"{}"), |first| first.key_span);
        let data = Data::Map(entries);
        Ok(Value { data, span })
    }
}
