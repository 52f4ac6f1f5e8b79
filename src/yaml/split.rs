//! Splits a text into its documents, and joins documents. It needs no parser, so comments survive,
//! and so do documents that do not parse.

use std::ops::Range;

use super::events::{Event, Events, scalar_text};

/// Slices that add up to `text`, less its BOM, each with its range. Comments with no document of
/// their own go with the next one.
pub(crate) fn documents(text: &str) -> Vec<(Range<usize>, &str)> {
    let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
    let (mut documents, mut offset, mut has_content) = (Vec::new(), start, false);
    for line in text[start..].split_inclusive('\n') {
        let rest = after_marker(line);
        if rest.is_some() && has_content {
            documents.push((start..offset, &text[start..offset]));
            (start, has_content) = (offset, false);
        }
        has_content |= !is_remark(rest.unwrap_or(line).as_bytes());
        offset += line.len();
    }
    documents.push((start..text.len(), &text[start..]));
    documents
}

/// What to write at the end of `stream` to add `document` to it.
pub fn continuation(stream: &str, document: &str) -> String {
    let document = document.strip_prefix("---\n").unwrap_or(document);
    if document.trim().is_empty() {
        return String::new();
    }
    let mut added = String::new();
    if !stream.is_empty() {
        if !stream.ends_with('\n') {
            added.push('\n');
        }
        let first_line = document.lines().find(|line| !is_remark(line.as_bytes()));
        if first_line.and_then(after_marker).is_none() {
            added.push_str("---\n");
        }
    }
    added + document
}

pub(crate) fn append(stream: &mut String, document: &str) {
    let added = continuation(stream, document);
    stream.push_str(&added);
}

pub(super) fn is_marker(line: &[u8]) -> bool {
    line.starts_with(b"---") && line.get(3).is_none_or(u8::is_ascii_whitespace)
}

/// The rest of the line, if it starts a document.
pub(super) fn after_marker(line: &str) -> Option<&str> {
    is_marker(line.as_bytes()).then(|| &line[3..])
}

/// Whether the line is blank, a comment or a directive.
pub(super) fn is_remark(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start().first(), None | Some(b'#')) || line.starts_with(b"%YAML")
}

/// The document's own `kind`, not that of anything nested in it, even if it has a syntax error.
pub(crate) fn kind(document: &str) -> Option<&str> {
    let lines = document
        .lines()
        .map(|line| after_marker(line).unwrap_or(line));
    let mut lines = lines.filter(|line| !is_remark(line.as_bytes())).peekable();
    let first = *lines.peek()?;
    if first.trim_start().starts_with('{') {
        return first_kind(document);
    }
    let indent = &first[..first.len() - first.trim_start().len()];
    let is_kind = |line: &&str| line.trim_start_matches(['"', '\'']).starts_with("kind");
    let own_lines = lines.filter_map(|line| line.strip_prefix(indent));
    own_lines.filter(is_kind).find_map(first_kind)
}

/// Parses only as far as the `kind` of the first map.
fn first_kind(text: &str) -> Option<&str> {
    let mut events = Events::new(text, 0).ok()?;
    // How many keys and values of that map have ended.
    let (mut depth, mut ended, mut is_next) = (0, 0, false);
    loop {
        match events.next().ok()? {
            (Event::Scalar { style, .. }, range) if is_next => {
                return Some(&text[scalar_text(text, range, style)]);
            }
            (Event::Scalar { value, .. }, _) => {
                is_next = depth == 1 && ended % 2 == 0 && value == "kind"
            }
            (Event::MappingStart { .. } | Event::SequenceStart { .. }, _) => {
                depth += 1;
                continue;
            }
            (Event::MappingEnd | Event::SequenceEnd, _) => depth -= 1,
            (Event::DocumentEnd { .. } | Event::StreamEnd, _) => return None,
            _ => {}
        }
        ended += usize::from(depth == 1);
    }
}
