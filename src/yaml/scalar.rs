//! What a bare word means to Kubernetes, which reads YAML 1.1 and then turns it into JSON.

use std::borrow::Cow;

use super::value::{Data, Value};
use crate::base::Span;

/// `None` for a string.
pub(super) fn resolve(word: &str) -> Option<Data<'static>> {
    // Nearly every word of a dump leaves here.
    if word.len() > "false".len() && word.as_bytes()[0].is_ascii_alphabetic() {
        return None;
    }
    match word {
        "" | "~" | "null" | "Null" | "NULL" => Some(Data::Null),
        "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => {
            Some(Data::Bool(true))
        }
        "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
            Some(Data::Bool(false))
        }
        ".nan" | ".NaN" | ".NAN" => Some(Data::Float(f64::NAN)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Some(Data::Float(f64::INFINITY)),
        "-.inf" | "-.Inf" | "-.INF" => Some(Data::Float(f64::NEG_INFINITY)),
        _ if word.starts_with('.') => number(word),
        _ if word.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-') => {
            match word.contains('_') {
                true => number(&word.replace('_', "")),
                false => number(word),
            }
        }
        _ => None,
    }
}

/// As Go's `ParseInt`, `ParseUint` and `ParseFloat` read it, in that order.
fn number(word: &str) -> Option<Data<'static>> {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let sign = if word.starts_with('-') { -1 } else { 1 };
    let size = u64::from_str_radix(digits, radix).ok();
    let value = match size.filter(|_| !digits.starts_with('+')) {
        Some(size) => match i64::try_from(sign * i128::from(size)) {
            Ok(value) => return Some(Data::Int(value)),
            Err(_) => sign as f64 * size as f64,
        },
        None => word.parse().ok().filter(|value: &f64| value.is_finite())?,
    };
    // On its way through JSON, `2.0` becomes `2`.
    Some(match value.fract() == 0.0 && value.abs() < 9e18 {
        true => Data::Int(value as i64),
        false => Data::Float(value),
    })
}

/// JSON's keys are strings, so `on` becomes "true" and `010` becomes "8".
pub(super) fn key(word: Cow<'_, str>) -> Cow<'_, str> {
    match resolve(&word) {
        Some(Data::Bool(value)) => value.to_string().into(),
        Some(Data::Int(value)) => value.to_string().into(),
        Some(Data::Float(value)) if value.abs() < 1e6 => (value as f32).to_string().into(),
        _ => word,
    }
}

/// Whether Kubernetes reads a boolean or a number where YAML 1.2, and so most tools, read a string.
/// Such a word is taken as whichever its field wants. `yes`, `on` and `010` never were.
pub(super) fn is_ambiguous(word: &str) -> bool {
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let is_plain_integer = word
        .bytes()
        .all(|byte| byte.is_ascii_digit() || byte == b'_');
    let is_odd_number = unsigned.contains(['_', 'X', 'O', 'B'])
        || matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]) && !unsigned.contains('.');
    matches!(word, "y" | "Y" | "n" | "N")
        || is_odd_number && !is_plain_integer && number(&word.replace('_', "")).is_some()
}

impl Value<'_> {
    /// Makes each [ambiguous](is_ambiguous) word a string, or only the one at `only`. `source` is
    /// the text that the spans refer to. Returns whether there was any.
    pub(crate) fn keep_words_as_strings(&mut self, source: &str, only: Option<Span>) -> bool {
        let mut changed = false;
        self.for_each_mut(&mut |value| {
            let is_resolved = matches!(value.data, Data::Bool(_) | Data::Int(_) | Data::Float(_));
            if is_resolved && only.is_none_or(|span| span == value.span) {
                let word = value.span.text_in(source);
                if is_ambiguous(word) {
                    (value.data, changed) = (Data::Text(word.to_owned().into()), true);
                }
            }
        });
        changed
    }

    /// Undoes the conversion of keys such as `n` and `010`.
    pub(crate) fn keep_keys_as_written(&mut self, source: &str) {
        self.for_each_mut(&mut |value| {
            for entry in value.entries_mut() {
                let word = entry.key_span.text_in(source);
                if key(word.into()) == entry.key {
                    entry.key = word.to_owned().into();
                }
            }
        });
    }
}
