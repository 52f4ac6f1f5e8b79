//! Finds where each object of a large text starts and ends, without parsing it, so that the text
//! can be read a piece at a time. A piece is a document, or one item of a List.

use std::ops::Range;

use super::split::{is_marker, is_remark};

pub const CUT_OFF: &str = "the file is cut off: a list or an object has no end";

/// Around each container's logs in `kubectl cluster-info dump`.
pub(crate) const LOGS_START: &str = "==== START logs for ";
pub(crate) const LOGS_END: &str = "==== END logs for ";

#[derive(Debug, PartialEq, Eq)]
pub enum Cut {
    /// The next call takes the text from the end of the range.
    Piece(Range<usize>),
    /// So many bytes hold no piece. The next call takes the text after them.
    Skip(usize),
    /// The next piece does not end within the text.
    NeedsMore,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Place {
    #[default]
    BetweenDocuments,
    /// With whether the array is a List's `items`, and not a document of its own.
    JsonItems(bool),
    AfterJsonItems,
    YamlItems,
    AfterYamlItems,
    /// Those of `kubectl cluster-info dump`.
    Logs,
}

#[derive(Default)]
pub struct Cutter {
    place: Place,
    implied_kind: Option<String>,
    /// kubectl writes a List's kind last, which is how to tell that its YAML is all there.
    awaits_kind: bool,
    /// Once the List has given its `apiVersion`, another starts the next document.
    has_api_version: bool,
    /// Some `items` turned out to be a field of an object, so the text has to be read whole.
    was_no_list: bool,
}

impl Cutter {
    /// For an item of a `PodList`, "Pod", if the list said so before its items.
    pub fn implied_kind(&self) -> Option<&str> {
        self.implied_kind.as_deref()
    }

    pub fn is_in_json_list(&self) -> bool {
        matches!(self.place, Place::JsonItems(_))
    }

    pub(crate) fn is_in_logs(&self) -> bool {
        self.place == Place::Logs
    }

    /// Whether the text may end here.
    pub fn is_complete(&self) -> bool {
        !self.awaits_kind
            && !self.was_no_list
            && !matches!(self.place, Place::JsonItems(_) | Place::AfterJsonItems)
    }

    /// `text` is not empty, and `is_rest` if nothing follows it. `NeedsMore` then means that the
    /// text is cut off.
    pub fn cut(&mut self, text: &[u8], is_rest: bool) -> Cut {
        let lines = Lines { text, is_rest };
        let cut = match self.place {
            Place::BetweenDocuments => self.document(lines),
            Place::JsonItems(in_list) => self.json_item(text, in_list),
            Place::AfterJsonItems => json_end(text, 1).map(|end| {
                self.was_no_list |= has_name(&text[..end]);
                self.go(Place::BetweenDocuments, end)
            }),
            Place::YamlItems => self.yaml_item(lines),
            Place::AfterYamlItems => lines.at(0).map(|line| self.after_yaml_items(line)),
            Place::Logs => lines.at(0).map(|line| {
                match memchr::memmem::find(line, LOGS_END.as_bytes()).is_some() {
                    true => self.go(Place::BetweenDocuments, line.len()),
                    false => Cut::Skip(line.len()),
                }
            }),
        };
        cut.unwrap_or(Cut::NeedsMore)
    }

    /// The piece of a whole text that holds `at`.
    pub(super) fn piece_around(text: &str, at: usize) -> Option<Range<usize>> {
        let (mut cutter, mut start) = (Self::default(), 0);
        while start <= at && start < text.len() {
            start += match cutter.cut(&text.as_bytes()[start..], true) {
                Cut::Piece(piece) if at < start + piece.end => {
                    return Some(start + piece.start..start + piece.end)
                        .filter(|it| it.contains(&at));
                }
                Cut::Piece(Range { end: length, .. }) | Cut::Skip(length) => length,
                Cut::NeedsMore => break,
            };
        }
        None
    }

    fn go(&mut self, place: Place, skipped: usize) -> Cut {
        self.place = place;
        Cut::Skip(skipped)
    }

    fn document(&mut self, lines: Lines) -> Option<Cut> {
        self.implied_kind = None;
        let text = lines.text;
        // Enough to see how a document opens. One in JSON may be a single line.
        if text.len() < 256 && !lines.is_rest {
            return None;
        }
        if text.starts_with("\u{feff}".as_bytes()) {
            return Some(Cut::Skip(3));
        }
        let content = text.trim_ascii_start();
        let start = text.len() - content.len();
        let after_opening = content.get(1..).unwrap_or_default().trim_ascii_start();
        match (content.first(), after_opening.first()) {
            (Some(b'{'), Some(b'"')) => return self.json_document(text, start),
            (Some(b'['), Some(b'{'))
                if after_opening[1..].trim_ascii_start().starts_with(b"\"") =>
            {
                return Some(self.go(Place::JsonItems(false), start + 1));
            }
            _ => {}
        }
        let first = lines.at(0)?;
        Some(if first.starts_with(LOGS_START.as_bytes()) {
            self.go(Place::Logs, first.len())
        } else if is_remark(first)
            || first.trim_ascii_end() == b"---"
            || first.starts_with(b"Cluster info dumped")
        {
            Cut::Skip(first.len())
        } else if item_indent(first).is_some() {
            self.go(Place::YamlItems, 0)
        } else {
            self.yaml_document(lines)?
        })
    }

    /// Goes from key to key, since a List is entered long before its end is in sight.
    fn json_document(&mut self, text: &[u8], start: usize) -> Option<Cut> {
        let (mut at, mut key, mut kind) = (start + 1, &b""[..], None);
        loop {
            match *text.get(at)? {
                b'"' => {
                    let end = string_end(text, at + 1)?;
                    let string = &text[at + 1..end - 1];
                    if *text[end..].trim_ascii_start().first()? == b':' {
                        key = string;
                    } else if key == b"kind" {
                        kind = Some(string);
                    }
                    at = end;
                }
                b'[' if key == b"items" && may_be_list(kind, &text[start..at]) => {
                    self.imply(kind);
                    return Some(self.go(Place::JsonItems(true), at + 1));
                }
                b'{' | b'[' => at += json_end(&text[at..], 0)?,
                b'}' => return Some(Cut::Piece(start..at + 1)),
                _ => at += 1,
            }
        }
    }

    fn json_item(&mut self, text: &[u8], in_list: bool) -> Option<Cut> {
        let is_filler = |byte: &&u8| byte.is_ascii_whitespace() || **byte == b',';
        let start = text.iter().take_while(is_filler).count();
        Some(match text.get(start) {
            None => Cut::Skip(start),
            Some(b']') if in_list => self.go(Place::AfterJsonItems, start + 1),
            Some(b']') => self.go(Place::BetweenDocuments, start + 1),
            Some(b'{' | b'[') => Cut::Piece(start..start + json_end(&text[start..], 0)?),
            // No object, which the parser will say.
            Some(_) => {
                Cut::Piece(start..start + text[start..].iter().position(|it| b",]".contains(it))?)
            }
        })
    }

    fn yaml_document(&mut self, lines: Lines) -> Option<Cut> {
        let (mut at, mut kind, mut has_api_version) = (0, None, false);
        while at < lines.text.len() || !lines.is_rest {
            let line = lines.at(at)?;
            if at > 0 && (is_marker(line) || line.starts_with(LOGS_START.as_bytes())) {
                break;
            }
            at += line.len();
            has_api_version |= line.starts_with(b"apiVersion:");
            kind = line.strip_prefix(b"kind:").map(<[u8]>::trim_ascii).or(kind);
            if line.trim_ascii_end() == b"items:" && may_be_list(kind, &lines.text[..at]) {
                self.imply(kind);
                self.awaits_kind |= kind.is_none();
                self.has_api_version = has_api_version;
                return Some(self.go(Place::YamlItems, at));
            }
        }
        Some(Cut::Piece(0..at))
    }

    /// The piece keeps its dash, and so reads as a list of one.
    fn yaml_item(&mut self, lines: Lines) -> Option<Cut> {
        let first = lines.at(0)?;
        let Some(indent) = item_indent(first) else {
            return Some(match is_remark(first) {
                true => Cut::Skip(first.len()),
                false if first[0] == b' ' => Cut::Piece(0..first.len()),
                false => self.go(Place::AfterYamlItems, 0),
            });
        };
        let mut at = first.len();
        while at < lines.text.len() || !lines.is_rest {
            let line = lines.at(at)?;
            if line.iter().take(indent + 1).any(|&byte| byte != b' ') && !is_remark(line) {
                break;
            }
            at += line.len();
        }
        Some(Cut::Piece(0..at))
    }

    /// Passes over the rest of a List. Another may follow with no `---`, as `kubectl get >>` leaves
    /// it.
    fn after_yaml_items(&mut self, line: &[u8]) -> Cut {
        let is_its_kind =
            line.starts_with(b"kind:") && memchr::memmem::find(line, b"List").is_some();
        self.awaits_kind &= !is_its_kind;
        self.was_no_list |= line.starts_with(b"metadata:") && has_name(line)
            || line.starts_with(b" ") && line.trim_ascii_start().starts_with(b"name:");
        let is_the_lists = is_its_kind
            || line.starts_with(b"metadata:")
            || line.starts_with(b"apiVersion:") && !self.has_api_version
            || line.starts_with(b" ")
            || is_remark(line);
        match is_the_lists {
            true => Cut::Skip(line.len()),
            false => self.go(Place::BetweenDocuments, 0),
        }
    }

    fn imply(&mut self, list_kind: Option<&[u8]>) {
        let kind = list_kind.and_then(|kind| kind.strip_suffix(b"List"));
        self.implied_kind = kind.map(|kind| String::from_utf8_lossy(kind).into_owned());
    }
}

#[derive(Clone, Copy)]
struct Lines<'a> {
    text: &'a [u8],
    is_rest: bool,
}

impl<'a> Lines<'a> {
    /// The line that starts at `start`, with its line end, if all of it is there.
    fn at(self, start: usize) -> Option<&'a [u8]> {
        let rest = &self.text[start..];
        match memchr::memchr(b'\n', rest) {
            Some(end) => Some(&rest[..=end]),
            None => self.is_rest.then_some(rest),
        }
    }
}

/// `before` is the document's text up to its `items`.
fn may_be_list(kind: Option<&[u8]>, before: &[u8]) -> bool {
    kind.is_none_or(|kind| kind.ends_with(b"List")) && (kind == Some(b"List") || !has_name(before))
}

/// An object has a name, and a list has none.
fn has_name(fields: &[u8]) -> bool {
    let has = |word: &[u8]| memchr::memmem::find(fields, word).is_some();
    has(b"name:") || has(b"\"name\"")
}

fn item_indent(line: &[u8]) -> Option<usize> {
    let indent = line.iter().take_while(|&&byte| byte == b' ').count();
    let opens =
        line.get(indent) == Some(&b'-') && line.get(indent + 1).is_none_or(u8::is_ascii_whitespace);
    opens.then_some(indent)
}

/// Just past the closing quote of the string whose content starts at `at`.
fn string_end(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += memchr::memchr2(b'"', b'\\', text.get(at..)?)?;
        if text[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// Just past the bracket that brings the depth back to 0.
fn json_end(text: &[u8], mut depth: u32) -> Option<usize> {
    let mut at = 0;
    loop {
        // Most of kubectl's output is indentation.
        while text[at..].first_chunk() == Some(b"        ") {
            at += 8;
        }
        let byte = *text.get(at)?;
        at += 1;
        match byte {
            b'"' => at = string_end(text, at)?,
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return Some(at),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pieces, each after its implied kind, of a text that arrives `step` bytes at a time.
    fn pieces(text: &str, step: usize) -> Result<Vec<String>, usize> {
        let (mut cutter, mut found) = (Cutter::default(), Vec::new());
        let (mut at, mut end) = (0, step.min(text.len()));
        while at < text.len() {
            let cut = match at < end {
                true => cutter.cut(&text.as_bytes()[at..end], end == text.len()),
                false => Cut::NeedsMore,
            };
            match cut {
                Cut::Piece(range) => {
                    let kind = cutter.implied_kind().unwrap_or_default();
                    found.push(format!("{kind}{}", &text[at..][range.clone()]));
                    at += range.end;
                }
                Cut::Skip(length) => at += length,
                Cut::NeedsMore if end == text.len() => return Err(at),
                Cut::NeedsMore => end = (end + step).min(text.len()),
            }
        }
        cutter.is_complete().then_some(found).ok_or(at)
    }

    #[test]
    fn the_pieces_are_the_same_wherever_the_text_is_broken() {
        let padding = format!("#{}\n", "-".repeat(300));
        let cases: [(&str, &[&str]); 9] = [
            (
                "items:\n- a: 1\nkind: List\nmetadata:\n  b: 2\napiVersion: v1\nitems:\n- c: \
                 3\nkind: List",
                &["- a: 1\n", "- c: 3\n"],
            ),
            (
                r#"{"items": [{"a": "}\"\\"}, {"b": [{}]}], "kind": "List", "metadata": {}}"#,
                &[r#"{"a": "}\"\\"}"#, r#"{"b": [{}]}"#],
            ),
            (
                "{\"kind\":\"PodList\",\"items\":[{}]}\n==== START logs for a\n{\"x\n==== END \
                 logs for a\n{\"kind\":\"Node\",\"items\":[]}",
                &["Pod{}", r#"{"kind":"Node","items":[]}"#],
            ),
            ("\u{feff}[{\"a\":1}, 7]", &["{\"a\":1}", "7"]),
            (
                "items:\n- a: |\n    x\n\n    - y\n# why\n- b: 2\nkind: List\n---\nc: 3",
                &["- a: |\n    x\n\n    - y\n# why\n", "- b: 2\n", "c: 3"],
            ),
            (
                "kind: NodeList\r\nitems:\r\n  - a:\r\n    - 1\r\n  - b: 2\r\n",
                &["Node  - a:\r\n    - 1\r\n", "Node  - b: 2\r\n"],
            ),
            (
                "--- {a: 1}\n---\n{\"b\": 2}\n---\n",
                &["--- {a: 1}\n", "{\"b\": 2}"],
            ),
            ("- a: 1\n-\n  b: 2\n", &["- a: 1\n", "-\n  b: 2\n"]),
            (
                "kind: Basket\nitems:\n- a\n",
                &["kind: Basket\nitems:\n- a\n"],
            ),
        ];
        for (text, expected) in cases {
            for step in [1, 2, 7, 1000] {
                assert_eq!(pieces(text, step).unwrap(), expected, "{text} by {step}");
                let padded = pieces(&format!("{text}\n---\n{padding}"), step).unwrap();
                assert_eq!(padded.len(), expected.len(), "{text} by {step}, padded");
            }
        }
    }

    #[test]
    fn a_list_that_is_cut_off_is_not_taken_for_whole() {
        assert_eq!(pieces(r#"{"items": [{"a": 1}, {"b""#, 4), Err(19));
        assert_eq!(pieces(r#"{"items": [{"a": 1},"#, 4), Err(20));
        assert_eq!(pieces("items:\n- a: 1\n", 4), Err(14));
        assert_eq!(pieces(r#"{"items": [{"a": 1}], "kind"#, 4), Err(20));
    }
}
