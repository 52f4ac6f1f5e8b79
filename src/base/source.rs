//! Input files, and positions in them.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
}

impl SourceFile {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
        }
    }

    /// The line and column of a byte offset, both counted from 1, the column in characters.
    pub fn line_column(&self, offset: u32) -> (usize, usize) {
        line_column(&self.text, offset)
    }
}

/// As [`SourceFile::line_column`].
pub fn line_column(text: &str, offset: u32) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset as usize)];
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    let column = before[line_start..]
        .trim_start_matches('\u{feff}')
        .chars()
        .count();
    (
        memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1,
        column + 1,
    )
}

/// A range of UTF-8 bytes in one of the files given to a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    /// Index into the list of files.
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub(crate) fn new(file: u32, range: Range<usize>) -> Self {
        let (start, end) = (range.start as u32, range.end as u32);
        Self { file, start, end }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// What it covers of its file's text. Empty if it does not fit that text.
    pub(crate) fn text_in(self, source: &str) -> &str {
        source.get(self.range()).unwrap_or_default()
    }
}

/// As [`decode_text`], but a file in plain UTF-8 is not copied.
pub fn into_text(bytes: Vec<u8>) -> Result<String, String> {
    into_text_sparing(bytes, |text| text.find(char::REPLACEMENT_CHARACTER))
}

/// The text of a file in UTF-8, or in the UTF-16 with a BOM that PowerShell's `>` writes.
pub fn decode_text(bytes: &[u8]) -> Result<String, String> {
    into_text(bytes.to_vec())
}

/// `first_damage` finds the first replacement character that matters, if any does.
pub(crate) fn into_text_sparing(
    bytes: Vec<u8>,
    first_damage: fn(&str) -> Option<usize>,
) -> Result<String, String> {
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    match text {
        _ if is_damaged && let Some(at) = first_damage(&text) => {
            Err(not_text(&text, at, encoding.name()))
        }
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).map_err(|error| error.to_string())
        }
        text => Ok(text.into_owned()),
    }
}

pub(crate) fn not_text(decoded: &str, damage: usize, encoding: &str) -> String {
    let (line, _) = line_column(decoded, damage as u32);
    format!("line {line} is not {encoding} text; save the file as UTF-8")
}
