//! Reads typed values from a [`Value`] by Go's rules: null is absent, and nothing is coerced.

use std::cell::RefCell;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor,
};

use super::scalar::{is_ambiguous, resolve};
use super::value::{Data, Entry, Value};
use crate::base::{Diagnostic, Span, nearest};

/// A field that the type does not read, or a key written twice.
#[derive(Debug)]
pub struct UnknownField {
    pub path: String,
    pub span: Span,
    pub oddity: Oddity,
    /// The known field that it may be a misspelling of.
    pub nearest: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oddity {
    Unknown,
    Duplicate,
    /// Both written out and brought in by a `<<`, which is what merges are for.
    Overrides,
}

impl UnknownField {
    pub fn at(entry: &Entry, path: String) -> Self {
        Self {
            path,
            span: entry.key_span,
            oddity: Oddity::Unknown,
            nearest: None,
        }
    }

    /// `diagnostic`, placed on this field and with the correction if there is a likely one.
    pub fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.at(self.span);
        self.nearest
            .into_iter()
            .fold(diagnostic, Diagnostic::correct_to)
    }
}

#[derive(Debug, Default)]
pub struct DecodeError(Box<Problem>);

#[derive(Debug, Default)]
struct Problem {
    message: String,
    /// The JSON type that was found and the Go type that was wanted, if they did not match.
    mismatch: Option<(String, &'static str)>,
    /// The innermost struct around the value.
    owner: Option<&'static str>,
    place: Option<(String, Span)>,
}

impl DecodeError {
    pub fn path(&self) -> &str {
        self.0.place.as_ref().map_or("", |(path, _)| path)
    }

    pub fn span(&self) -> Option<Span> {
        self.0.place.as_ref().map(|&(_, span)| span)
    }

    /// What was found, the Go type wanted, and the struct that holds the field.
    pub fn mismatch(&self) -> Option<(&str, &'static str, &'static str)> {
        let (found, wanted) = self.0.mismatch.as_ref()?;
        Some((found, wanted, self.0.owner.unwrap_or_default()))
    }

    /// An error at the value, with its path, and a hint where quoting is the likely cause.
    pub fn to_diagnostic(&self) -> Diagnostic {
        let path = self.path();
        let message = if path.is_empty() {
            self.to_string()
        } else {
            format!("{path}: {self}")
        };
        let diagnostic = Diagnostic::error(message).at(self.span());
        match self.mismatch() {
            Some(("bool" | "number", "string", _)) => diagnostic.hint(
                "put it in quotes: Kubernetes reads bare digits as a number, \
                 and yes, no, on and off as booleans",
            ),
            Some(("string", "bool" | "int32" | "int64", _)) => {
                diagnostic.hint("write it without quotes or units")
            }
            _ => diagnostic,
        }
    }
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for DecodeError {}

impl de::Error for DecodeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(Problem {
            message: message.to_string(),
            ..Problem::default()
        }))
    }

    fn unknown_variant(found: &str, known: &'static [&'static str]) -> Self {
        let known: Vec<_> = known
            .iter()
            .filter(|name| !name.is_empty())
            .map(|name| format!("{name:?}"))
            .collect();
        Self::custom(format!(
            "Unsupported value: {found:?}: supported values: {}",
            known.join(", ")
        ))
    }
}

/// Reads a `T`. Fields that it does not know are listed if `report` accepts their struct and name.
pub fn decode<T: DeserializeOwned>(
    value: &Value,
    report: fn(&str, &str) -> bool,
) -> Result<(T, Vec<UnknownField>), DecodeError> {
    let context = Context {
        report,
        unknown: RefCell::default(),
    };
    let decoder = Decoder {
        value,
        path: &Path::Root,
        context: &context,
    };
    let decoded = T::deserialize(decoder).map_err(|error| decoder.place(error))?;
    Ok((decoded, context.unknown.into_inner()))
}

struct Context {
    report: fn(&str, &str) -> bool,
    unknown: RefCell<Vec<UnknownField>>,
}

enum Path<'p> {
    Root,
    Field(&'p Path<'p>, &'p str),
    Index(&'p Path<'p>, usize),
}

impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Path::Root => Ok(()),
            Path::Field(Path::Root, name) => f.write_str(name),
            Path::Field(parent, name) => write!(f, "{parent}.{name}"),
            Path::Index(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

#[derive(Clone, Copy)]
struct Decoder<'d> {
    value: &'d Value<'d>,
    path: &'d Path<'d>,
    context: &'d Context,
}

type Decoded<'de, V> = Result<<V as Visitor<'de>>::Value, DecodeError>;

impl Decoder<'_> {
    fn place(self, mut error: DecodeError) -> DecodeError {
        error
            .0
            .place
            .get_or_insert_with(|| (self.path.to_string(), self.value.span));
        error
    }

    fn child<'de, S: DeserializeSeed<'de>>(
        self,
        seed: S,
        value: &Value,
        path: Path,
    ) -> Result<S::Value, DecodeError> {
        let child = Decoder {
            value,
            path: &path,
            context: self.context,
        };
        seed.deserialize(child).map_err(|error| child.place(error))
    }

    fn mismatch<T>(self, wanted: &'static str) -> Result<T, DecodeError> {
        let found = match self.value.data {
            Data::Int(number) if wanted.starts_with("int") => format!("number {number}"),
            Data::Float(number) if wanted.starts_with("int") && number.abs() >= 1e15 => {
                format!("number {number:.0}")
            }
            Data::Float(number) if wanted.starts_with("int") => format!("number {number:?}"),
            _ => self.value.type_name().to_owned(),
        };
        let plain = match wanted {
            "int32" => "a whole number below 2³¹",
            "int64" => "a whole number",
            "float32" => "a number",
            "bool" => "true or false",
            "string" => "a string",
            "array" => "a list",
            _ => "a map of fields",
        };
        let message = format!("expected {plain}, found {found}");
        Err(DecodeError(Box::new(Problem {
            message,
            mismatch: Some((found, wanted)),
            ..Problem::default()
        })))
    }

    fn integer(self) -> Option<i64> {
        match (&self.value.data, self.ambiguous_word()) {
            (Data::Null, _) => Some(0),
            (&Data::Int(number), _) | (_, Some(Data::Int(number))) => Some(number),
            _ => None,
        }
    }

    /// What a word such as `y` means where it was kept as a string, and no string is wanted.
    fn ambiguous_word(self) -> Option<Data<'static>> {
        resolve(self.value.text().filter(|word| is_ambiguous(word))?)
    }

    fn map<'de, V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Option<&'static [&'static str]>,
        visitor: V,
    ) -> Decoded<'de, V> {
        if !matches!(self.value.data, Data::Map(_) | Data::Null) {
            return self.mismatch(name);
        }
        visitor.visit_map(Fields {
            decoder: self,
            name,
            fields,
            rest: self.value.entries(),
            current: None,
        })
    }
}

impl<'de> Deserializer<'de> for Decoder<'_> {
    type Error = DecodeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        match &self.value.data {
            Data::Null => visitor.visit_unit(),
            Data::Bool(value) => visitor.visit_bool(*value),
            Data::Int(value) => visitor.visit_i64(*value),
            Data::Float(value) => visitor.visit_f64(*value),
            Data::Text(text) => visitor.visit_str(text),
            Data::List(_) => self.deserialize_seq(visitor),
            Data::Map(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        match (&self.value.data, self.ambiguous_word()) {
            (&Data::Bool(value), _) | (_, Some(Data::Bool(value))) => visitor.visit_bool(value),
            _ => self.mismatch("bool"),
        }
    }

    fn deserialize_i32<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        let number = self.integer().and_then(|number| number.try_into().ok());
        number.map_or_else(
            || self.mismatch("int32"),
            |number| visitor.visit_i32(number),
        )
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        self.integer().map_or_else(
            || self.mismatch("int64"),
            |number| visitor.visit_i64(number),
        )
    }

    fn deserialize_f32<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        match self.value.data {
            Data::Int(_) | Data::Float(_) => self.deserialize_any(visitor),
            _ => self.mismatch("float32"),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        match &self.value.data {
            Data::Text(text) => visitor.visit_str(text),
            Data::Null => visitor.visit_str(""),
            _ => self.mismatch("string"),
        }
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        self.deserialize_str(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Decoded<'de, V> {
        let text = self
            .value
            .text()
            .map_or_else(|| self.mismatch("string"), Ok)?;
        visitor.visit_enum(StrDeserializer::new(text))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        if self.value.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Decoded<'de, V> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        if !matches!(self.value.data, Data::List(_) | Data::Null) {
            return self.mismatch("array");
        }
        visitor.visit_seq(Items {
            decoder: self,
            next: 0,
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        self.map("object", None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Decoded<'de, V> {
        self.map(name, Some(fields), visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any! {
        i8 i16 u8 u16 u32 u64 f64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

struct Items<'d> {
    decoder: Decoder<'d>,
    next: usize,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = DecodeError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, DecodeError> {
        let Some(item) = self.decoder.value.items().get(self.next) else {
            return Ok(None);
        };
        self.next += 1;
        self.decoder
            .child(seed, item, Path::Index(self.decoder.path, self.next - 1))
            .map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.decoder.value.items().len() - self.next)
    }
}

struct Fields<'d> {
    decoder: Decoder<'d>,
    name: &'static str,
    /// `None` for a map with free keys.
    fields: Option<&'static [&'static str]>,
    rest: &'d [Entry<'d>],
    current: Option<&'d Entry<'d>>,
}

impl Fields<'_> {
    /// Whether a struct reads this entry. As in Go, the last of two equal keys wins.
    fn reads(&self, entry: &Entry, fields: &'static [&'static str]) -> bool {
        let known = fields.contains(&entry.key.as_ref());
        let repeat = self
            .rest
            .iter()
            .take(if known { usize::MAX } else { 0 })
            .find(|later| later.key == entry.key);
        if repeat.is_some() || !known && (self.decoder.context.report)(self.name, &entry.key) {
            self.decoder
                .context
                .unknown
                .borrow_mut()
                .push(UnknownField {
                    path: Path::Field(self.decoder.path, &entry.key).to_string(),
                    span: repeat.unwrap_or(entry).key_span,
                    oddity: match (known, entry.merged || repeat.is_some_and(|it| it.merged)) {
                        (false, _) => Oddity::Unknown,
                        (true, false) => Oddity::Duplicate,
                        (true, true) => Oddity::Overrides,
                    },
                    nearest: nearest(&entry.key, fields.iter().copied()).filter(|_| !known),
                });
        }
        known && repeat.is_none() && !entry.value.is_null()
    }
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = DecodeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, DecodeError> {
        while let Some(entry) = self.rest.split_off_first() {
            if self.fields.is_none_or(|fields| self.reads(entry, fields)) {
                self.current = Some(entry);
                return seed.deserialize(StrDeserializer::new(&entry.key)).map(Some);
            }
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, DecodeError> {
        let entry = self
            .current
            .ok_or_else(|| <DecodeError as de::Error>::custom("a value with no key"))?;
        self.decoder
            .child(
                seed,
                &entry.value,
                Path::Field(self.decoder.path, &entry.key),
            )
            .map_err(|mut error| {
                if self.fields.is_some() {
                    error.0.owner.get_or_insert(self.name);
                }
                error
            })
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}
