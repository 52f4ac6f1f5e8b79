//! The text that makes one change to a document, in the style of its surroundings. Whatever is
//! replaced or removed leaves its comments behind.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::events::{line_end, line_start, next_token};
use super::layout::{Child, Form, Node, comments};
use super::write::{block, flow};

/// The start of an item that is commented out, and of its further lines.
const OFF: &str = "# off: ";
const STILL_OFF: &str = "#      ";

/// A range of the text, and what takes its place.
pub(super) type Splice = (Range<usize>, String);

pub(super) struct Splicer<'a> {
    text: &'a str,
    pub root: Node,
    comments: Vec<Range<usize>>,
    is_json: bool,
}

impl<'a> Splicer<'a> {
    pub fn new(text: &'a str) -> Option<Self> {
        let root = Node::of(text)?;
        let mut first = &root;
        while let Some(item) = first.children.first().filter(|child| child.key.is_none()) {
            first = &item.value;
        }
        let first_key = first.children.first().filter(|_| first.form == Form::Flow);
        Some(Self {
            text,
            comments: comments(text, |_| false)?,
            is_json: first_key.is_some_and(|key| text[key.range.start..].starts_with('"')),
            root,
        })
    }

    /// Adds the maps and lists on the way to `path` that are missing.
    pub fn set(&self, path: &[String], value: &Json) -> Option<Splice> {
        let (step, above) = path.split_last()?;
        let parent = self.root.at(above).filter(|it| !it.children.is_empty());
        let Some(parent) = parent else {
            return match step.as_str() {
                "0" => self.set(above, &json!([value])),
                _ => self.set(above, &json!({ step: value })),
            };
        };
        let is_scalar = !value.is_array() && !value.is_object();
        if let Some(Child {
            key, value: old, ..
        }) = parent.position(step).map(|at| &parent.children[at])
            && (key.is_none() || is_scalar && old.form == Form::Scalar)
            && !old.range.is_empty()
        {
            let keeps_quotes = self.text[old.range.start..].starts_with('"') && is_scalar;
            let text = if keeps_quotes {
                value.to_string()
            } else {
                self.inline(value)
            };
            return Some(self.replace(old.range.clone(), &text));
        }
        let entry = match parent.form {
            Form::Flow => format!("{}: {}", self.inline(&json!(step)), self.inline(value)),
            _ => block(step, value),
        };
        self.put(parent, step, parent.children.last()?, &entry)
    }

    /// Gives a key of the map at `above` this YAML, which follows a line break if it is a block.
    /// A new key goes after `kind`.
    pub fn write(&self, above: &[String], key: &str, yaml: &str) -> Option<Splice> {
        let parent = self.root.at(above)?;
        let name = self.inline(&json!(key));
        let entry = match (yaml.starts_with('\n'), parent.form) {
            (true, Form::Flow) => format!("{name}: {}", json!(yaml)),
            (true, _) => format!("{name}:{yaml}"),
            (false, _) => format!("{name}: {yaml}"),
        };
        self.put(
            parent,
            key,
            &parent.children[parent.position("kind")?],
            &entry,
        )
    }

    pub fn append(&self, path: &[String], items: &[Json]) -> Option<Splice> {
        let list = self
            .root
            .at(path)
            .filter(|list| list.form == Form::Alias || !list.children.is_empty());
        let Some(list) = list else {
            return self.set(path, &json!(items));
        };
        let items: Vec<_> = items.iter().map(|item| self.inline(item)).collect();
        let text = match list.form {
            Form::Flow => items.join(", "),
            _ => format!("- {}", items.join("\n- ")),
        };
        Some(self.insert(list, list.children.last()?, &text))
    }

    /// Also removes the lists and maps that this leaves empty.
    pub fn remove(&self, path: &[String]) -> Option<Splice> {
        let (step, above) = path.split_last()?;
        let parent = self.root.at(above)?;
        let index = parent.position(step)?;
        let (own, next) = (
            &parent.children[index].range,
            parent.children.get(index + 1),
        );
        if parent.children.len() == 1 {
            return self.remove(above);
        }
        let range = match (parent.form, self.comma_after(own.end), next) {
            (Form::Flow, Some(comma), _) => own.start..comma + 1,
            (Form::Flow, None, _) => {
                self.comma_after(parent.children[index - 1].range.end)?..own.end
            }
            // The next entry takes its place after the dash.
            (_, _, Some(next)) if !self.starts_line(own.start) => own.start..next.range.start,
            _ => own.clone(),
        };
        let (mut range, kept) = self.replace(range, "");
        let rest = &self.text[range.end..line_end(self.text, range.end)];
        if !rest.trim_ascii().is_empty() {
            let may_close_up = self.starts_line(range.start)
                || !kept.is_empty()
                || self.text[..range.start].ends_with([' ', '[', '{'])
                    && !rest.trim_ascii().starts_with('#');
            range.end += usize::from(may_close_up) * (rest.len() - rest.trim_ascii_start().len());
        } else if !kept.is_empty() {
            return Some((range, kept.trim_ascii_end().to_owned()));
        } else if self.starts_line(range.start) {
            let after = self.text[range.end..].find('\n');
            range = match after {
                Some(distance) => line_start(self.text, range.start)..range.end + distance + 1,
                None => self.text[..range.start].trim_ascii_end().len()..self.text.len(),
            };
        }
        Some((range, kept))
    }

    /// Turns an item into a comment, where it keeps its place. `None` where removing it loses no
    /// more, or is all that can be done: at the end of a list in brackets, and in JSON.
    pub fn comment_out(&self, path: &[String]) -> Option<Splice> {
        let (step, above) = path.split_last()?;
        let list = self.root.at(above).filter(|_| !self.is_json)?;
        let index = list.position(step)?;
        let mut range = list.children[index].range.clone();
        if list.form == Form::Flow {
            list.children.get(index + 1)?;
            range.end = self.comma_after(range.end)? + 1;
        }
        let column = self.column(range.start);
        let mut lines = self.text[range.clone()].split_inclusive('\n');
        let mut text = format!("{}{OFF}{}", self.space_before(range.start), lines.next()?);
        for line in lines {
            let (indent, rest) =
                line.split_at(column.min(line.len() - line.trim_start_matches(' ').len()));
            let mark = if rest.trim_ascii().is_empty() {
                ""
            } else {
                STILL_OFF
            };
            text.extend([indent, mark, rest]);
        }
        if next_token(self.text, range.end) < line_end(self.text, range.end) {
            text += &self.indented("\n", range.start);
        }
        Some((range, text))
    }

    /// For each item that is commented out, what would bring it back.
    pub fn restorations(&self) -> impl Iterator<Item = Splice> {
        let comment = |range: &Range<usize>| &self.text[range.clone()];
        (0..self.comments.len()).filter_map(move |index| {
            let mut range = self.comments[index].clone();
            let mut text = comment(&range).strip_prefix(OFF)?.to_owned();
            for next in &self.comments[index + 1..] {
                let gap = &self.text[range.end..next.start];
                match comment(next).strip_prefix(STILL_OFF) {
                    Some(rest) if gap.trim_ascii().is_empty() => text.extend([gap, rest]),
                    _ => break,
                }
                range.end = next.end;
            }
            Some((range, text))
        })
    }

    /// Replaces the entry with this key, or else adds it after `previous`.
    fn put(&self, map: &Node, key: &str, previous: &Child, entry: &str) -> Option<Splice> {
        previous.key.as_ref()?;
        Some(match map.position(key) {
            Some(index) => self.replace(map.children[index].range.clone(), entry),
            None => self.insert(map, previous, entry),
        })
    }

    fn insert(&self, parent: &Node, previous: &Child, text: &str) -> Splice {
        let Range { start, end } = previous.range;
        if parent.form == Form::Flow {
            let is_one_to_a_line = self.starts_line(start)
                && self.text[end..line_end(self.text, end)]
                    .trim_ascii()
                    .is_empty();
            let separator = if is_one_to_a_line { ",\n" } else { ", " };
            return (
                end..end,
                self.indented(&format!("{separator}{text}"), start),
            );
        }
        // The comments below `previous` that belong to it stay there.
        let mut at = line_end(self.text, end);
        for comment in self.comments.iter().filter(|it| it.start > end) {
            let is_next =
                comment.start > at && self.text[at..comment.start].trim_ascii().is_empty();
            let is_off = [OFF, STILL_OFF]
                .iter()
                .any(|mark| self.text[comment.start..].starts_with(mark));
            if is_next && self.column(comment.start) + usize::from(is_off) > self.column(start) {
                at = comment.end;
            }
        }
        (at..at, self.indented(&format!("\n{text}"), start))
    }

    /// The comments in `range` stand before the new text, each on a line of its own.
    fn replace(&self, range: Range<usize>, text: &str) -> Splice {
        let inside = self.comments.iter().filter(|it| range.contains(&it.start));
        let mut kept: String = inside
            .flat_map(|it| [&self.text[it.clone()], "\n"])
            .collect();
        if !kept.is_empty() {
            kept.insert_str(0, self.space_before(range.start));
        }
        let text = self.indented(&(kept + text), range.start);
        (range, text)
    }

    /// With each further line at the column of `at`, and with the document's own line ends.
    fn indented(&self, text: &str, at: usize) -> String {
        let line_end = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        text.replace('\n', &format!("{line_end}{}", " ".repeat(self.column(at))))
    }

    fn inline(&self, value: &Json) -> String {
        if self.is_json {
            value.to_string()
        } else {
            flow(value)
        }
    }

    fn comma_after(&self, at: usize) -> Option<usize> {
        Some(next_token(self.text, at)).filter(|&at| self.text[at..].starts_with(','))
    }

    /// A comment needs a blank before it.
    fn space_before(&self, at: usize) -> &'static str {
        if self.text[..at].ends_with(|c: char| !c.is_whitespace()) {
            " "
        } else {
            ""
        }
    }

    fn starts_line(&self, at: usize) -> bool {
        self.text[line_start(self.text, at)..at]
            .trim_ascii()
            .is_empty()
    }

    fn column(&self, at: usize) -> usize {
        self.text[line_start(self.text, at)..at].chars().count()
    }
}
