//! Chooses the parser for a text, and words its syntax errors.

use super::Value;
use super::build::{Builder, Sink};
use super::yaml::{self, SyntaxError};
use crate::base::{Diagnostic, Span};

/// Gives each document of `text` to `sink`, up to the first syntax error.
pub fn read<'s, 'a>(
    text: &'a str,
    file: u32,
    sink: &'s mut Sink<'s, 'a>,
) -> Result<(), Diagnostic> {
    let body = text.trim_start_matches('\u{feff}');
    let is_yaml = !is_json(body);
    let mut builder = Builder::new(text, file, is_yaml, sink);
    let (language, result) = if is_yaml {
        ("yaml", yaml::parse(body, &mut builder))
    } else {
        ("json", parse_json(body, &mut builder))
    };
    result.map_err(|SyntaxError { message, offset }| {
        let start = text.floor_char_boundary(text.len() - body.len() + offset);
        let word = text[start..]
            .split(char::is_whitespace)
            .next()
            .unwrap_or_default();
        let error = Diagnostic::error(format!("{language}: {message}"))
            .at(builder.span(start, start + word.len()));
        if text[start..].starts_with('\t') {
            error.hint("YAML is indented with spaces, not tabs")
        } else if message.contains("recursion limit") {
            error.hint("lists and maps nest at most 128 deep")
        } else {
            error
        }
    })
}

/// JSON is YAML too, but its own parser is several times faster.
pub fn is_json(text: &str) -> bool {
    let opens_with_quoted_key = text
        .trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace())
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'));
    opens_with_quoted_key && !text.contains("\n---") && !text.contains("\n#")
}

fn parse_json<'a>(text: &'a str, builder: &mut Builder<'_, 'a>) -> Result<(), SyntaxError> {
    let mut parser = serde_json::Deserializer::from_str(text);
    // `end` fails, consuming nothing, while another document follows.
    while parser.end().is_err() {
        builder.document(&mut parser).map_err(|error| {
            let lines_before = text
                .split_inclusive('\n')
                .take(error.line().saturating_sub(1));
            SyntaxError {
                message: error
                    .to_string()
                    .split(" at line ")
                    .next()
                    .unwrap_or_default()
                    .to_owned(),
                offset: lines_before.map(str::len).sum::<usize>()
                    + error.column().saturating_sub(1),
            }
        })?;
    }
    Ok(())
}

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
        if matches!(source.get(at), Some(b'|' | b'>')) {
            at += source[at..]
                .iter()
                .take_while(|&&byte| byte != b'\n')
                .count();
        } else if span.end - span.start != text.len() as u32 {
            at += usize::from(matches!(source.get(at), Some(b'"' | b'\'')));
        }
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
        documents
            .iter_mut()
            .for_each(|document| document.move_spans(&moved));
        Ok(documents)
    }
}
