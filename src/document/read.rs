//! Chooses the parser for a text, and words its syntax errors.

use super::build::{ALIAS_ALLOWANCE, Builder, Sink};
use super::yaml::{self, SyntaxError};
use super::{CUT_OFF, Cut, Cutter, Value};
use crate::base::{Diagnostic, Span};

/// serde_yaml holds some twenty times a document's size, so a longer text is given to it in pieces.
const LONGEST_WHOLE_YAML: usize = 1 << 20;
/// Up to here, a text whose pieces do not stand alone is read whole after all.
const LONGEST_SECOND_TRY: usize = 256 << 20;

/// Gives each document of `text` to `sink`, up to the first syntax error.
pub fn read<'s, 'a>(
    text: &'a str,
    file: u32,
    sink: &'s mut Sink<'s, 'a>,
) -> Result<(), Diagnostic> {
    let mut given = 0_usize;
    if text.len() > LONGEST_WHOLE_YAML && !is_json(text.trim_start_matches('\u{feff}')) {
        let mut count = |document, implied_kind: Option<&str>| {
            given += 1;
            sink(document, implied_kind)
        };
        let result = read_in_pieces(text, file, &mut count);
        if result.is_ok() || text.len() > LONGEST_SECOND_TRY {
            return result;
        }
    }
    read_whole(
        text,
        file,
        &mut |document, implied_kind| match given.checked_sub(1) {
            Some(fewer) => given = fewer,
            None => sink(document, implied_kind),
        },
    )
}

/// As [`read`], for a text that is known to be meant as JSON.
pub fn read_json<'s, 'a>(
    text: &'a str,
    file: u32,
    sink: &'s mut Sink<'s, 'a>,
) -> Result<(), Diagnostic> {
    read_parts(
        text,
        &[(text, true)],
        &mut Builder::new(text, file, false, sink),
    )
}

/// Stops at a piece that cannot stand alone: one with an error, an alias to another, or no kind.
fn read_in_pieces<'a>(text: &'a str, file: u32, sink: &mut Sink<'_, 'a>) -> Result<(), Diagnostic> {
    let error = |message: &str, at: usize| {
        let (start, end) = (at as u32, at as u32);
        Diagnostic::error(message).at(Span { file, start, end })
    };
    // The cutter would pass over logs, where the caller is to say that it ignores them.
    if let Some(at) = text.find("\n==== START logs for ") {
        return Err(error("expected a document, found logs", at + 1));
    }
    let (mut cutter, mut rest, mut documents) = (Cutter::default(), text, Vec::new());
    let mut allowance = ALIAS_ALLOWANCE + text.len();
    while !rest.is_empty() {
        let range = match cutter.cut(rest.as_bytes(), true) {
            Cut::Piece(range) => range,
            Cut::Skip(length) => length..length,
            Cut::NeedsMore => break,
        };
        let piece = &rest[range.clone()];
        rest = &rest[range.end..];
        if piece.is_empty() {
            continue;
        }
        let mut keep =
            |document, kind: Option<&str>| documents.push((document, kind.map(str::to_owned)));
        let mut builder = Builder::new(text, file, true, &mut keep).within(piece, allowance);
        read_parts(text, &[(piece, false)], &mut builder)?;
        allowance = builder.budget();
        for (document, own_kind) in documents.drain(..) {
            let implied_kind = own_kind.as_deref().or(cutter.implied_kind());
            if implied_kind.or(document.text_at("kind")).is_none() {
                return Err(error(
                    "Object 'Kind' is missing",
                    document.span.start as usize,
                ));
            }
            sink(document, implied_kind);
        }
    }
    match rest.is_empty() && cutter.is_complete() {
        true => Ok(()),
        false => Err(error(CUT_OFF, text.len() - rest.len())),
    }
}

fn read_whole<'s, 'a>(
    text: &'a str,
    file: u32,
    sink: &'s mut Sink<'s, 'a>,
) -> Result<(), Diagnostic> {
    let body = text.trim_start_matches('\u{feff}');
    let is_yaml = !is_json(body);
    read_parts(
        text,
        &parts(body, is_yaml),
        &mut Builder::new(text, file, is_yaml, sink),
    )
}

fn read_parts<'a>(
    text: &'a str,
    parts: &[(&'a str, bool)],
    builder: &mut Builder<'_, 'a>,
) -> Result<(), Diagnostic> {
    for &(part, is_json) in parts {
        let (language, result) = if is_json {
            ("json", parse_json(part, builder))
        } else {
            ("yaml", yaml::parse(part, builder))
        };
        if let Err(SyntaxError { message, offset }) = result {
            let part_start = part.as_ptr().addr() - text.as_ptr().addr();
            let start = text.floor_char_boundary(part_start + offset);
            let word = text[start..]
                .split(char::is_whitespace)
                .next()
                .unwrap_or_default();
            let mut error = Diagnostic::error(format!("{language}: {message}"))
                .at(builder.span(start, start + word.len()));
            error
                .hints
                .extend(likely_cause(text, start, &message).map(str::to_owned));
            return Err(error);
        }
    }
    Ok(())
}

/// The text in parts, with whether each is JSON. YAML has no form for JSON values in a row, as
/// `kubectl cluster-info dump` prints them, so such a run between `---` lines is a part of its own.
fn parts(body: &str, is_yaml: bool) -> Vec<(&str, bool)> {
    let has_json_run = |text: &str| text.contains("}\n{") || text.contains("}\r\n{");
    if !is_yaml || !has_json_run(body) {
        return vec![(body, !is_yaml)];
    }
    let ends = body
        .match_indices("\n---")
        .map(|(at, _)| at + 1)
        .chain([body.len()]);
    let mut start = 0;
    ends.map(|end| {
        let part = &body[std::mem::replace(&mut start, end)..end];
        let content = part.strip_prefix("---").unwrap_or(part);
        if is_json(content) && has_json_run(content) {
            (content, true)
        } else {
            (part, false)
        }
    })
    .collect()
}

/// For the slips that a parser's own words do not give away. `at` is where it stopped.
fn likely_cause(text: &str, at: usize, message: &str) -> Option<&'static str> {
    let line_end = text[at..]
        .find('\n')
        .map_or(text.len(), |length| at + length);
    let mut lines_so_far = text[..line_end].lines().rev().take(4);
    if text[at..].starts_with('\t') {
        Some("YAML is indented with spaces, not tabs")
    } else if message.contains("recursion limit") {
        Some("lists and maps nest at most 128 deep")
    } else if lines_so_far.clone().any(|line| line.contains('\u{a0}')) {
        Some(
            "there is a no-break space on or just above this line, as text copied from a web page has; type a plain space",
        )
    } else if lines_so_far.any(|line| line.trim_start().starts_with("//")) {
        Some("neither JSON nor YAML has // comments")
    } else {
        None
    }
}

/// JSON is YAML too, but its own parser is several times faster.
pub fn is_json(text: &str) -> bool {
    let opens_with_quoted_key = text
        .trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace())
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'));
    let has = |mark: &str| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
    opens_with_quoted_key && !has("\n---") && !has("\n#")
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
