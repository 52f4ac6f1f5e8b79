//! A short cut for YAML as kubectl prints it: block style, with nearly every value on one line.
//!
//! It builds the tree that the parser would, several times faster. A value with escapes or more
//! lines goes to the parser. On anything else it gives up, and the parser reads the whole text.

use super::lists::{Sink, emit};
use super::value::{Data, Entry, Value};
use super::{scalar, tree};
use crate::base::Span;

/// Well within the parser's limits.
const MAX_DEPTH: usize = 64;
const MAX_KEY_BYTES: usize = 512;

struct Reader<'a> {
    text: &'a str,
    file: u32,
    /// What is left of the line, and where in the text that starts.
    rest: &'a str,
    at: usize,
    /// That of `rest`. `None` once the text is over.
    column: Option<usize>,
    next_line: usize,
}

/// False if it has given up, and then `sink` has got nothing.
pub(crate) fn read_printed<'a>(text: &'a str, file: u32, sink: &mut Sink<'_, 'a>) -> bool {
    let document = document(text, file).filter(|it| it.entry("items").is_none());
    document.map(|it| emit(it, None, sink)).is_some()
}

fn document(text: &str, file: u32) -> Option<Value<'_>> {
    let mut reader = Reader {
        text,
        file,
        rest: "",
        at: 0,
        column: None,
        next_line: 0,
    };
    reader.take_line();
    reader.block(0).filter(|_| reader.column.is_none())
}

impl<'a> Reader<'a> {
    fn take_line(&mut self) {
        let ahead = &self.text.as_bytes()[self.next_line..];
        let indent = ahead.iter().take_while(|&&byte| byte == b' ').count();
        let end = memchr::memchr(b'\n', &ahead[indent..]).map_or(ahead.len(), |it| indent + it);
        let line = &self.text[self.next_line + indent..self.next_line + end];
        self.rest = line.strip_suffix('\r').unwrap_or(line);
        self.at = self.next_line + indent;
        self.column = (!ahead.is_empty()).then_some(indent);
        self.next_line += ahead.len().min(end + 1);
    }

    fn skip(&mut self, bytes: usize) {
        (self.rest, self.at) = (&self.rest[bytes..], self.at + bytes);
        self.column = self.column.map(|it| it + bytes);
    }

    fn span(&self, start: usize, end: usize) -> Span {
        Span::new(self.file, self.at + start..self.at + end)
    }

    fn is_at_item(&self) -> bool {
        self.rest.starts_with("- ")
    }

    fn block(&mut self, depth: usize) -> Option<Value<'a>> {
        let column = self.column.filter(|_| depth < MAX_DEPTH)?;
        let block = match self.is_at_item() {
            true => self.list(column, depth + 1)?,
            false => self.map(column, depth + 1)?,
        };
        (self.column <= Some(column)).then_some(block)
    }

    fn list(&mut self, column: usize, depth: usize) -> Option<Value<'a>> {
        let mut items = Vec::new();
        while self.column == Some(column) && self.is_at_item() {
            let dash = self.at;
            self.skip(2);
            items.push(match self.is_at_item() || key_length(self.rest).is_some() {
                true => self.block(depth)?,
                false => self.scalar(dash, column)?,
            });
        }
        Some(Value::list(items, Span::default()))
    }

    fn map(&mut self, column: usize, depth: usize) -> Option<Value<'a>> {
        let mut entries = Vec::new();
        while self.column == Some(column) {
            let (start, length) = (self.at, key_length(self.rest)?);
            let (key, span) = (&self.rest[..length], self.span(0, length));
            let value = if self.rest.len() > length + 1 {
                self.skip(length + 2);
                self.scalar(start, column)?
            } else {
                self.take_line();
                let is_under_it =
                    self.column > Some(column) || self.column == Some(column) && self.is_at_item();
                is_under_it.then(|| self.block(depth))??
            };
            entries.push(Entry::new(scalar::key(key.into()), span, value));
        }
        Some(Value::map(entries, Span::default()))
    }

    /// `start` and `column` are those of the key or the dash before it.
    fn scalar(&mut self, start: usize, column: usize) -> Option<Value<'a>> {
        let (written, simple) = (self.rest, self.simple_scalar());
        let mut is_one_line = true;
        let end = loop {
            let end = self.next_line;
            self.take_line();
            if self.column <= Some(column) && (self.column.is_none() || !self.rest.is_empty()) {
                break end;
            }
            is_one_line = false;
        };
        if simple.is_some() && is_one_line {
            return simple;
        }
        // The parser sees the key in column 0, which changes the meaning of a header such as `|2`.
        let is_block = matches!(written, "|" | "|-" | "|+" | ">" | ">-" | ">+");
        (is_block || written.starts_with(['"', '\'']) || starts_plain(written)).then_some(())?;
        let value = match tree::part(&self.text[..end], start, self.file)?.data {
            Data::Map(mut entries) if entries.len() == 1 => entries.pop()?.value,
            Data::List(mut items) if items.len() == 1 => items.pop()?,
            _ => return None,
        };
        let is_text = value.text().is_some_and(|it| !it.trim().is_empty());
        is_text.then_some(value)
    }

    /// The rest of the line, if it has no escapes and nothing follows it.
    fn simple_scalar(&self) -> Option<Value<'a>> {
        let written = self.rest;
        let (data, span) = match written.as_bytes() {
            b"{}" => (Data::Map(Vec::new()), self.span(0, 1)),
            b"[]" => (Data::List(Vec::new()), self.span(0, 1)),
            [quote @ (b'"' | b'\''), inside @ .., last] if last == quote => {
                let is_literal = |it: &u8| matches!(it, b' '..=b'~') && it != quote && *it != b'\\';
                inside.iter().all(is_literal).then_some(())?;
                let end = written.len() - 1;
                (Data::Text(written[1..end].into()), self.span(1, end))
            }
            _ if plain_length(written)? == written.len() => (
                scalar::resolve(written).unwrap_or(Data::Text(written.into())),
                self.span(0, written.len()),
            ),
            _ => return None,
        };
        Some(Value { data, span })
    }
}

fn starts_plain(text: &str) -> bool {
    match text.as_bytes() {
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => false,
        [b'-', second, ..] => second.is_ascii_graphic(),
        [first, ..] => first.is_ascii_alphanumeric() || b"./_$(+=~".contains(first),
        [] => false,
    }
}

/// Of the plain ASCII scalar that goes on to the end of the line, or to a key's colon.
fn plain_length(line: &str) -> Option<usize> {
    let (bytes, mut length) = (starts_plain(line).then_some(line.as_bytes())?, 0);
    while let Some(&byte) = bytes.get(length) {
        let next = || bytes.get(length + 1);
        match byte {
            b':' if matches!(next(), None | Some(b' ')) => break,
            b' ' if matches!(next(), None | Some(b'#' | b':')) => return None,
            b' '..=b'~' => length += 1,
            _ => return None,
        }
    }
    Some(length)
}

fn key_length(line: &str) -> Option<usize> {
    plain_length(line).filter(|&length| length < line.len().min(MAX_KEY_BYTES))
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PRINTED: &str = r#"- apiVersion: v1
  metadata:
    annotations:
      applied: |
        {"a": "b"}

        # no comment
      folded: a long message that
        goes on here
      quoted: '0/3 nodes are available: 3 Insufficient
        cpu. It''s full'
      escaped: "a\tb"
      word: größer
    fieldsV1:
      .: {}
      k:{"type":"Ready"}: {}
    on: "010"
  spec:
    args:
    - --port=80
    - - 1e3
      - ""
    ports: []
    probe:
      - port: 010
        ready: yes
"#;

    const SLIPS: &[&str] = &[
        " ", "  ", "\n", "\r", "\r\n", "\t", "- ", "-", ":", ": ", "#", " #", "\"", "'", "\\", "|",
        ">", "|2", "|+", "&a ", "*a", "!", "{", "}", "[", "?", "<<: ", "---", "...", "%", "é",
        "\u{85}", "\u{feff}", "\0", "\n  ", "\n    ", "\n      ", "a: b", "~",
    ];

    fn trees(text: &str) -> [Option<String>; 2] {
        [document(text, 0), tree::whole(text)].map(|it| it.map(|it| format!("{it:#?}")))
    }

    #[test]
    fn it_reads_what_kubectl_prints_with_either_line_end() {
        for text in [PRINTED, PRINTED.trim_end(), &PRINTED.replace('\n', "\r\n")] {
            let [ours, parsers] = trees(text);
            assert!(ours.is_some());
            assert_eq!(ours, parsers);
        }
    }

    #[test]
    fn whatever_it_reads_the_parser_reads_alike() {
        let config = ProptestConfig {
            cases: 5000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let slip = (any::<Index>(), 0..4usize, prop::sample::select(SLIPS));
        let read = std::cell::Cell::new(0);
        proptest!(config, |(slips in prop::collection::vec(slip, 1..3))| {
            let mut text = PRINTED.to_owned();
            for (at, removed, added) in slips {
                let start = text.floor_char_boundary(at.index(text.len()));
                text.replace_range(start..text.ceil_char_boundary(start + removed), added);
            }
            if let [ours @ Some(_), parsers] = trees(&text) {
                read.update(|it| it + 1);
                prop_assert_eq!(ours, parsers, "{}", text);
            }
        });
        assert!(read.get() > 1000, "only {} were read", read.get());
    }
}
