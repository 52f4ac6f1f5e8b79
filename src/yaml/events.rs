//! The parser's events, each with the bytes that it covers.
//!
//! The parser is a port of libyaml, as Kubernetes' own is, so both accept the same texts and refuse
//! the rest in the same words. This is the only module that names it.

use std::io::{BufReader, Chain, Read};
use std::ops::Range;

use libyaml_safer::{Encoding, Parser};
pub(super) use libyaml_safer::{EventData as Event, MappingStyle, ScalarStyle, SequenceStyle};

use crate::base::Code;

/// How deep lists and maps may nest. serde_json has the same limit.
pub(super) const MAX_DEPTH: usize = 128;

pub(super) struct SyntaxError {
    pub code: Code,
    pub message: String,
    pub offset: usize,
}

impl SyntaxError {
    pub fn new(code: Code, message: impl Into<String>, offset: usize) -> Self {
        Self {
            code,
            message: message.into(),
            offset,
        }
    }
}

pub(super) struct Events<'a> {
    text: &'a str,
    /// Where in `text` the parser starts.
    start: usize,
    depth: usize,
    parser: Parser<BufReader<Chain<&'a [u8], &'static [u8]>>>,
}

impl<'a> Events<'a> {
    /// The events from `start` to the end of `text`.
    pub fn new(text: &'a str, start: usize) -> Result<Self, SyntaxError> {
        // The parser panics on a tag that ends in a comma. No token can start with `@`, so a trial
        // with that in place of each such `!` fails exactly if one of them starts a tag.
        if let Some(trial) = without_tags_before_commas(text, start) {
            let mut events = Events::unchecked(&trial, start);
            while events.next()?.0 != Event::StreamEnd {}
        }
        Ok(Self::unchecked(text, start))
    }

    fn unchecked(text: &'a str, start: usize) -> Self {
        let rest = text[start..].trim_start_matches('\u{feff}');
        // It also panics on some texts whose last line has no end.
        let line_end: &[u8] = if rest.ends_with('\n') { b"" } else { b"\n" };
        let mut parser = Parser::new();
        parser.set_encoding(Encoding::Utf8);
        parser.set_input(BufReader::new(rest.as_bytes().chain(line_end)));
        Self {
            text,
            start: text.len() - rest.len(),
            depth: 0,
            parser,
        }
    }

    pub fn next(&mut self) -> Result<(Event, Range<usize>), SyntaxError> {
        let offset = |index: u64| (self.start + index as usize).min(self.text.len());
        let mut event = self.parser.parse().map_err(|error| {
            let is_control = |c: char| c.is_control() && !c.is_whitespace();
            let at = match error.problem_mark() {
                Some(mark) => offset(mark.index),
                None => offset(self.text[self.start..].find(is_control).unwrap_or(0) as u64),
            };
            SyntaxError::new(Code::Other, error.problem(), at)
        })?;
        let range = offset(event.start_mark.index)..offset(event.end_mark.index);
        match &mut event.data {
            Event::SequenceStart { .. } | Event::MappingStart { .. } => self.depth += 1,
            Event::SequenceEnd | Event::MappingEnd => self.depth -= 1,
            Event::Scalar { value, style, .. } if is_block(*style) => {
                let has_added_line_end = range.end == self.text.len()
                    && !self.text.trim_end_matches(' ').ends_with('\n');
                value.truncate(
                    value.len() - usize::from(has_added_line_end && value.ends_with('\n')),
                );
            }
            _ => {}
        }
        if self.depth > MAX_DEPTH {
            return Err(SyntaxError::new(
                Code::TooDeep,
                "recursion limit exceeded",
                range.start,
            ));
        }
        Ok((event.data, range))
    }
}

pub(super) fn is_block(style: ScalarStyle) -> bool {
    matches!(style, ScalarStyle::Literal | ScalarStyle::Folded)
}

/// A scalar's own text, within all that its event covers: no anchor, tag, quotes or block header.
pub(super) fn scalar_text(text: &str, range: Range<usize>, style: ScalarStyle) -> Range<usize> {
    let text = &text[..range.end];
    let mut start = range.start;
    while text[start..].starts_with(['&', '!']) {
        let length = text[start..].find(char::is_whitespace);
        start = length.map_or(range.end, |length| next_token(text, start + length));
    }
    match style {
        ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted if start + 2 <= range.end => {
            start + 1..range.end - 1
        }
        _ if is_block(style) => {
            let content = text[line_end(text, start)..].trim_start();
            let start = range.end - content.len();
            start..start + content.trim_end().len()
        }
        _ => start..range.end,
    }
}

/// Where the next token starts, past blanks and comments. `at` is between two tokens.
pub(super) fn next_token(text: &str, mut at: usize) -> usize {
    loop {
        at = text.len() - text[at..].trim_ascii_start().len();
        if !text[at..].starts_with('#') {
            return at;
        }
        at = line_end(text, at);
    }
}

pub(super) fn line_start(text: &str, at: usize) -> usize {
    let first = text.len() - text.trim_start_matches('\u{feff}').len();
    text[..at]
        .rfind('\n')
        .map_or(first.min(at), |newline| newline + 1)
}

pub(super) fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr2(b'\r', b'\n', &text.as_bytes()[at..]).map_or(text.len(), |length| at + length)
}

/// `None` if nothing from `start` on looks like a tag that ends in a comma.
fn without_tags_before_commas(text: &str, start: usize) -> Option<String> {
    let (mut trial, mut at) = (None, start);
    while let Some(distance) = text[at..].find('!') {
        let word = &text[at + distance..];
        let length = word
            .find([',', ' ', '\t', '\r', '\n'])
            .unwrap_or(word.len());
        at += distance + length;
        if text[at..].starts_with(',') {
            let trial = trial.get_or_insert_with(|| text.to_owned());
            trial.replace_range(at - length..at, &word[..length].replace('!', "@"));
        }
    }
    trial
}
