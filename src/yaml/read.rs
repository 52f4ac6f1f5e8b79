//! Chooses the parser for a text, and words its syntax errors.

use std::ops::Range;

use super::events::{MAX_DEPTH, SyntaxError, line_end};
use super::lists::Sink;
use super::split::{after_marker, documents};
use super::{json, tree};
use crate::base::{Code, Diagnostic, Problem, Span};

/// Gives each document of `text` to `sink`, up to the first syntax error. A List is taken apart,
/// and each of its items comes with the kind that it implies.
pub fn read<'s, 'a>(
    text: &'a str,
    file: u32,
    sink: &'s mut Sink<'s, 'a>,
) -> Result<(), Diagnostic> {
    Ok(read_with_codes(text, file, false, sink)?)
}

/// As [`read`], for a text that is known to be meant as JSON.
pub fn read_json<'s, 'a>(
    text: &'a str,
    file: u32,
    sink: &'s mut Sink<'s, 'a>,
) -> Result<(), Diagnostic> {
    Ok(read_with_codes(text, file, true, sink)?)
}

/// As [`read`], for documents that are to be written anew: `name: n` must not become `name: false`.
pub(crate) fn read_as_written<'a>(
    text: &'a str,
    file: u32,
    sink: &mut Sink<'_, 'a>,
) -> Result<(), Diagnostic> {
    read(text, file, &mut |mut document, implied_kind| {
        document.keep_words_as_strings(text, None);
        sink(document, implied_kind)
    })
}

pub(crate) fn read_with_codes<'a>(
    text: &'a str,
    file: u32,
    is_known_json: bool,
    sink: &mut Sink<'_, 'a>,
) -> Result<(), Problem> {
    for (range, is_json) in parts(text, is_known_json) {
        let (language, read): (_, fn(_, _, _, &mut Sink<'_, 'a>) -> _) = match is_json {
            true => ("json", json::read),
            false => ("yaml", tree::read),
        };
        read(&text[..range.end], range.start, file, sink)
            .map_err(|error| worded(error, language, text, file))?;
    }
    Ok(())
}

/// Whether the whole text is one JSON value, or several in a row.
pub fn is_json(text: &str) -> bool {
    let opens_with_quoted_key = text
        .trim_start_matches(|c: char| c == '[' || c.is_ascii_whitespace())
        .strip_prefix('{')
        .is_some_and(|rest| rest.trim_start().starts_with('"'));
    let has = |mark: &str| memchr::memmem::find(text.as_bytes(), mark.as_bytes()).is_some();
    opens_with_quoted_key && !has("\n---") && !has("\n#")
}

/// The text in parts, with whether each is JSON. YAML has no form for JSON values in a row, as
/// `kubectl cluster-info dump` prints them, so such a run between `---` lines is a part of its own.
fn parts(text: &str, is_known_json: bool) -> Vec<(Range<usize>, bool)> {
    let has_json_run = |text: &str| text.contains("}\n{") || text.contains("}\r\n{");
    let body = text.trim_start_matches('\u{feff}');
    let is_all_json = is_known_json || is_json(body);
    if is_all_json || !has_json_run(body) {
        return vec![(text.len() - body.len()..text.len(), is_all_json)];
    }
    let part = |(range, mut content): (Range<usize>, &str)| {
        while let Some(rest) = after_marker(content.trim_start()) {
            content = rest;
        }
        match is_json(content) && has_json_run(content) {
            true => (range.end - content.len()..range.end, true),
            false => (range, false),
        }
    };
    documents(text).into_iter().map(part).collect()
}

fn worded(error: SyntaxError, language: &str, text: &str, file: u32) -> Problem {
    let start = text.floor_char_boundary(error.offset);
    let word = text[start..].split(char::is_whitespace).next();
    let span = Span::new(file, start..start + word.map_or(0, str::len));
    let mut diagnostic = Diagnostic::error(format!("{language}: {}", error.message)).at(span);
    diagnostic.hints.extend(match error.code {
        Code::TooDeep => Some(format!("lists and maps nest at most {MAX_DEPTH} deep")),
        _ => likely_cause(text, start).map(str::to_owned),
    });
    diagnostic.code(error.code)
}

/// For the mistakes that a parser's own words do not give away. `at` is where it stopped.
fn likely_cause(text: &str, at: usize) -> Option<&'static str> {
    const NO_BREAK_SPACE: &str = "there is a no-break space on or just above this line, \
                                  as text copied from a web page has; type a plain space";
    let mut lines_so_far = text[..line_end(text, at)].lines().rev().take(4);
    if text[at..].starts_with('\t') {
        Some("YAML is indented with spaces, not tabs")
    } else if text[at..].starts_with('\0') {
        Some("this may be UTF-16 without a BOM; save the file as UTF-8")
    } else if lines_so_far.clone().any(|line| line.contains('\u{a0}')) {
        Some(NO_BREAK_SPACE)
    } else if lines_so_far.any(|line| line.trim_start().starts_with("//")) {
        Some("neither JSON nor YAML has // comments")
    } else {
        None
    }
}
