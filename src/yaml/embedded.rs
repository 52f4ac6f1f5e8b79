//! Strings that are themselves programs or documents.

use super::read::read;
use super::value::Value;
use crate::base::{Diagnostic, Span};

/// A string that is itself a program or a document, with the way back to where it is written.
pub struct Embedded<'a> {
    text: &'a str,
    file: u32,
    /// The position in the file of each byte of `text`, and of its end.
    offsets: Vec<u32>,
}

impl<'a> Embedded<'a> {
    /// `text` is the string at `span` in `source`, after YAML's unquoting, unindenting and folding.
    pub fn new(text: &'a str, span: Span, source: &str) -> Self {
        let source = source.as_bytes();
        let mut at = (span.start as usize).min(source.len());
        let mut offsets = Vec::with_capacity(text.len() + 1);
        for byte in text.bytes() {
            let ahead = source[at..]
                .iter()
                .take(256)
                .position(|&written| written == byte);
            let ahead = ahead.filter(|_| !byte.is_ascii_whitespace());
            offsets.push((at + ahead.unwrap_or(0)) as u32);
            at += ahead.map_or(0, |skipped| skipped + 1);
        }
        offsets.push(at as u32);
        Self {
            text,
            file: span.file,
            offsets,
        }
    }

    /// Where the bytes `start..end` of the string are written.
    pub fn span(&self, start: usize, end: usize) -> Span {
        let offset = |index: usize| self.offsets[index.min(self.text.len())];
        let last = if end > start && end <= self.text.len() {
            offset(end - 1) + 1
        } else {
            offset(end)
        };
        Span {
            file: self.file,
            start: offset(start),
            end: last.max(offset(start)),
        }
    }

    /// The documents in the string, with positions in the outer file.
    pub fn documents(&self) -> Result<Vec<Value<'a>>, Diagnostic> {
        let moved = |span: Span| self.span(span.start as usize, span.end as usize);
        let mut documents = Vec::new();
        read(self.text, self.file, &mut |document, _| {
            documents.push(document)
        })
        .map_err(|error| {
            let span = error.span.map(moved);
            error.at(span)
        })?;
        for document in &mut documents {
            document.for_each_mut(&mut |value| {
                value.span = moved(value.span);
                (value.entries_mut().iter_mut()).for_each(|it| it.key_span = moved(it.key_span));
            });
        }
        Ok(documents)
    }
}
