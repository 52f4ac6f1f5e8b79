//! Input files, and positions in them.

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

/// As [`decode_text`], but a file in plain UTF-8 is not copied.
pub fn into_text(bytes: Vec<u8>) -> Result<String, String> {
    if matches!(bytes[..], [0xef, 0xbb, 0xbf, ..] | [_, 0, ..]) {
        return decode_text(&bytes);
    }
    String::from_utf8(bytes).or_else(|error| decode_text(error.as_bytes()))
}

/// The text of a file in UTF-8, or in the UTF-16 that PowerShell's `>` writes.
pub fn decode_text(bytes: &[u8]) -> Result<String, String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, rest) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
        String::from_utf16(&units)
            .ok()
            .filter(|_| rest.is_empty())
            .ok_or_else(|| "the file starts as UTF-16 but is damaged or cut off".to_owned())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            str::from_utf8(rest).map(str::to_owned).map_err(|error| {
                let line = rest[..error.valid_up_to()]
                    .split(|&byte| byte == b'\n')
                    .count();
                format!("line {line} is not UTF-8 text; save the file as UTF-8")
            })
        }
    }
}
