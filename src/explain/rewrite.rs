//! Changes one field of a YAML or JSON document, and leaves the rest of its text as written.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::render::{block, flow};
use crate::base::{Edit, Order, SourceFile, Span};
use crate::document::{Data, Value, read};

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Set(Json),
    Append(Vec<Json>),
    /// Also removes the lists and maps that this leaves empty.
    Remove,
}

/// Keys, and indexes into lists.
pub type Path = Vec<String>;

pub fn path(dotted: &str) -> Path {
    dotted.split('.').map(str::to_owned).collect()
}

/// One object, with the stretch of its file that its spans count from.
pub struct Written<'a> {
    pub root: Value<'a>,
    text: &'a str,
    file: u32,
    offset: usize,
}

/// Where a list's item or a map's entry is written.
struct Child {
    range: Range<usize>,
    in_flow: bool,
}

impl<'a> Written<'a> {
    /// The object whose `metadata.name` is at `span`. It may be in a List or in a Scenario's event.
    pub fn object(files: &'a [SourceFile], span: Span) -> Option<Self> {
        Self::find(files, span, None, &|value, at| {
            value.span_of("metadata.name").start == at
        })
    }

    /// The one object that `text` holds. Its edits name `file`.
    pub fn whole(text: &'a str, file: u32) -> Option<Self> {
        let mut root = None;
        read(text, file, &mut |document, _| root = Some(document)).ok()?;
        Some(Self {
            root: root?,
            text,
            file,
            offset: 0,
        })
    }

    /// The scheduler's config around `span`: a document, or a `|` block in a wrapper. Such a block
    /// is YAML as it stands in the file, which a quoted or folded string is not.
    pub fn config(files: &'a [SourceFile], span: Span) -> Option<Self> {
        let is_it = |value: &Value, _| value.text_at("kind") == Some("KubeSchedulerConfiguration");
        let block = literal_block(&files.get(span.file as usize)?.text, span.start as usize);
        Self::find(files, span, block, &is_it)
    }

    /// Looks in `within`, or else in the document around `span`.
    fn find(
        files: &'a [SourceFile],
        span: Span,
        within: Option<Range<usize>>,
        is_it: &dyn Fn(&Value, u32) -> bool,
    ) -> Option<Self> {
        let whole = &files.get(span.file as usize)?.text;
        let (before, after) = whole.split_at_checked(span.start as usize)?;
        let range = within.unwrap_or_else(|| {
            let start = before.rfind("\n---").map_or(0, |newline| newline + 1);
            start..before.len() + after.find("\n---").unwrap_or(after.len())
        });
        let (offset, text) = (range.start, whole.get(range)?);
        let mut found = None;
        read(text, span.file, &mut |document, _| {
            let events = document.get("events").map_or(&[][..], Value::items);
            let mut objects =
                (events.iter().filter_map(|event| event.get("create"))).chain([&document]);
            if let Some(object) = objects.find(|it| is_it(it, span.start - offset as u32)) {
                found = Some(object.clone());
            }
        })
        .ok()?;
        Some(Self {
            root: found?,
            text,
            file: span.file,
            offset,
        })
    }

    pub fn at(&self, path: &[String]) -> Option<&Value<'a>> {
        (path.iter()).try_fold(&self.root, |value, step| Some(step_into(value, step)?.1))
    }

    pub fn items(&self, path: &[String]) -> &[Value<'a>] {
        self.at(path).map_or(&[], Value::items)
    }

    /// `None` where the change could reach further than meant, as through an anchor.
    pub fn edit(&self, path: &[String], change: &Change) -> Option<Edit> {
        let (range, text) = match change {
            Change::Remove => self.remove(path)?,
            Change::Set(value) => self.set(path, value)?,
            Change::Append(items) if self.items(path).is_empty() => {
                self.set(path, &json!(items))?
            }
            Change::Append(items) => self.append(path, items)?,
        };
        for depth in 0..path.len() {
            let Some(parent) = self.at(&path[..depth]) else {
                break;
            };
            if self.is_shared(parent, &path[depth]) {
                return None;
            }
        }
        self.text.get(range.clone())?;
        let [start, end] = [range.start, range.end].map(|at| (at + self.offset) as u32);
        let file = self.file;
        let span = Span { file, start, end };
        Some(Edit::Replace { span, text })
    }

    /// Whether the entry or item has an anchor, or came from one. An alias has its anchor's spans.
    fn is_shared(&self, parent: &Value, step: &str) -> bool {
        if let Some(entry) = parent.entry(step) {
            let rest = self
                .text
                .get(entry.key_span.end as usize..)
                .unwrap_or_default();
            return entry.merged
                || rest
                    .trim_start_matches([':', ' ', '"', '\''])
                    .starts_with(['&', '*']);
        }
        let before =
            step_into(parent, step).and_then(|(_, item)| self.text.get(..self.start(item)?));
        let mut lines = before.unwrap_or_default().lines().rev();
        let code = lines.find_map(|line| line.split('#').next()?.split_whitespace().next_back());
        code.is_some_and(|word| word.trim_start_matches('[').starts_with('&'))
    }

    fn set(&self, path: &[String], value: &Json) -> Option<(Range<usize>, String)> {
        if let Some(old) = self.at(path).filter(|old| is_scalar(old)) {
            let (start, end) = (self.token_start(old.span), old.span.end as usize);
            let quoted = start < old.span.start as usize;
            let is_json = self.text.get(start..)?.starts_with('"') || self.is_json();
            return Some((start..end + usize::from(quoted), flow(value, is_json)));
        }
        let (key, above) = path.split_last()?;
        let Some(parent) = self.at(above).filter(|it| !it.entries().is_empty()) else {
            return match key.parse::<usize>() {
                Ok(0) if self.items(above).is_empty() => self.set(above, &json!([value])),
                Ok(_) => None,
                Err(_) => self.set(above, &json!({ key: value })),
            };
        };
        let existing = step_into(parent, key).map(|(index, _)| index);
        let child = self.child(parent, existing.unwrap_or(parent.entries().len() - 1))?;
        let indent = " ".repeat(self.column(child.range.start));
        let (separator, entry) = match child.in_flow {
            true => {
                let [key, value] = [&json!(key), value].map(|it| flow(it, self.is_json()));
                (", ".to_owned(), format!("{key}: {value}"))
            }
            false => (format!("\n{indent}"), block(key, value, &indent)),
        };
        Some(match existing {
            Some(_) => (child.range, entry),
            None => (child.range.end..child.range.end, separator + &entry),
        })
    }

    fn append(&self, path: &[String], items: &[Json]) -> Option<(Range<usize>, String)> {
        let list = self.at(path)?;
        let last = self.child(list, list.items().len() - 1)?;
        let separator = match last.in_flow {
            true => ", ".to_owned(),
            false => format!("\n{}- ", " ".repeat(self.column(last.range.start))),
        };
        let added = items
            .iter()
            .map(|item| separator.clone() + &flow(item, self.is_json()));
        Some((last.range.end..last.range.end, added.collect()))
    }

    fn remove(&self, path: &[String]) -> Option<(Range<usize>, String)> {
        let (key, above) = path.split_last()?;
        let parent = self.at(above)?;
        let (index, _) = step_into(parent, key)?;
        let Child { range, in_flow } = self.child(parent, index)?;
        let line_start = range.start - self.column(range.start);
        let range = match (index, parent.entries().len() + parent.items().len()) {
            (_, 1) => return self.remove(above),
            _ if !in_flow && self.text.get(line_start..range.start)?.trim().is_empty() => {
                self.text
                    .get(..line_start)?
                    .trim_end_matches(['\r', '\n'])
                    .len()..range.end
            }
            (0, _) => range.start..self.child(parent, 1)?.range.start,
            _ => self.child(parent, index - 1)?.range.end..range.end,
        };
        Some((range, String::new()))
    }

    fn child(&self, parent: &Value, index: usize) -> Option<Child> {
        let in_flow = self
            .text
            .get(self.start(parent)?..)?
            .starts_with(['{', '[']);
        let start = match parent.entries().get(index) {
            Some(entry) => self.token_start(entry.key_span),
            None if in_flow => self.start(parent.items().get(index)?)?,
            None => self.mark_before(self.start(parent.items().get(index)?)?, &['-'])?,
        };
        let rest = self.text.get(start..)?;
        let length = match in_flow {
            true => flow_length(rest),
            false => block_length(rest, self.column(start)),
        };
        let range = start..start + length;
        Some(Child { range, in_flow })
    }

    /// A value's first character, be it a bracket, a dash or a quote.
    fn start(&self, value: &Value) -> Option<usize> {
        match &value.data {
            Data::Map(entries) => {
                let key = self.token_start(entries.first().filter(|it| !it.merged)?.key_span);
                Some(self.mark_before(key, &['{']).unwrap_or(key))
            }
            Data::List(items) => self.mark_before(self.start(items.first()?)?, &['[', '-']),
            _ => Some(self.token_start(value.span)),
        }
    }

    fn mark_before(&self, at: usize, marks: &[char]) -> Option<usize> {
        Some(self.text.get(..at)?.trim_end().strip_suffix(marks)?.len())
    }

    fn token_start(&self, span: Span) -> usize {
        let before = self.text.get(..span.start as usize).unwrap_or_default();
        before.strip_suffix(['"', '\'']).unwrap_or(before).len()
    }

    fn column(&self, at: usize) -> usize {
        let before = self.text.get(..at).unwrap_or_default();
        before.len() - before.rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn is_json(&self) -> bool {
        let key = self.root.entries().first().map(|entry| entry.key_span);
        key.is_some_and(|key| self.token_start(key) < key.start as usize)
    }
}

/// The lines of the one document that is around `at`, if that is in a block after `key: |`.
fn literal_block(text: &str, at: usize) -> Option<Range<usize>> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_marker = |line: &str| line.split_whitespace().next() == Some("---");
    let own_line = text.get(..at)?.rfind('\n')? + 1;
    let (mut start, mut depth, mut marker) = (own_line, indent(&text[own_line..]), None);
    for line in text[..own_line].split_inclusive('\n').rev() {
        let code = line.split(" #").next()?.trim_end();
        if is_marker(line) && indent(line) > 0 {
            marker = marker.or(Some(start));
        } else if !code.trim_start().is_empty() && indent(line) < depth {
            if code
                .trim_end_matches(|it| "+-123456789".contains(it))
                .ends_with(" |")
            {
                let lines = text[own_line..].split_inclusive('\n');
                let inside = lines
                    .take_while(|it| it.trim().is_empty() || indent(it) >= depth && !is_marker(it));
                return Some(
                    marker.unwrap_or(start)..own_line + inside.map(str::len).sum::<usize>(),
                );
            }
            depth = Some(indent(line)).filter(|&depth| depth > 0)?;
        }
        start -= line.len();
    }
    None
}

fn is_scalar(value: &Value) -> bool {
    !matches!(value.data, Data::Null | Data::List(_) | Data::Map(_))
}

fn step_into<'v, 'a>(value: &'v Value<'a>, step: &str) -> Option<(usize, &'v Value<'a>)> {
    match value.entries().iter().rposition(|entry| entry.key == step) {
        Some(index) => Some((index, &value.entries()[index].value)),
        None => {
            let index: usize = step.parse().ok()?;
            Some((index, value.items().get(index)?))
        }
    }
}

/// Up to the comma or bracket that ends the item or entry at the start of `text`.
fn flow_length(text: &str) -> usize {
    let (mut depth, mut closer, mut escaped, mut last, mut end) = (0, None, false, ',', 0);
    for (at, letter) in text.char_indices() {
        match (closer, letter) {
            (Some('\n'), _) => {
                closer = closer.filter(|_| letter != '\n');
                continue;
            }
            (Some(quote), _) => {
                closer = closer.filter(|_| escaped || letter != quote);
                escaped = !escaped && quote == '"' && letter == '\\';
            }
            (_, '#') if at > end => {
                closer = Some('\n');
                continue;
            }
            (_, '"' | '\'') if "{[,:'".contains(last) => closer = Some(letter),
            (_, ',' | '}' | ']') if depth == 0 => break,
            (_, '{' | '[') => depth += 1,
            (_, '}' | ']') => depth -= 1,
            _ if letter.is_whitespace() => continue,
            _ => {}
        }
        (last, end) = (letter, at + letter.len_utf8());
    }
    end
}

/// Up to the end of the last line of the item or entry that starts `text`, at `column`.
fn block_length(text: &str, column: usize) -> usize {
    let is_item = |line: &str| line.split_whitespace().next() == Some("-");
    let (mut at, mut end) = (0, 0);
    for line in text.split_inclusive('\n') {
        let content = line.trim_start();
        if !(content.is_empty() || content.starts_with('#')) {
            let indent = line.len() - content.len();
            // A key's list may stand at the key's own column.
            let within = indent > column || indent == column && is_item(line) && !is_item(text);
            if at > 0 && !within {
                break;
            }
            end = at + line.trim_end().len();
        }
        at += line.len();
    }
    end
}

/// The files after `edits`, or `None` if two of them overlap.
pub fn apply(files: &[SourceFile], edits: &[Edit]) -> Option<Vec<SourceFile>> {
    let (mut files, mut replacements) = (files.to_vec(), Vec::new());
    for edit in edits {
        match edit {
            Edit::Replace { span, text } => replacements.push((span, text)),
            Edit::AddDocuments { text } => files.push(SourceFile::new("added", text)),
        }
    }
    replacements.order_by_key(|(span, _)| (span.file, span.start, span.end));
    if (replacements.windows(2))
        .any(|pair| pair[0].0.file == pair[1].0.file && pair[0].0.end > pair[1].0.start)
    {
        return None;
    }
    for (span, text) in replacements.into_iter().rev() {
        let (file, range) = (
            files.get_mut(span.file as usize)?,
            span.start as usize..span.end as usize,
        );
        file.text.get(range.clone())?;
        file.text.replace_range(range, text);
    }
    Some(files)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str, dotted: &str, change: Change) -> Option<String> {
        let files = [SourceFile::new("", text)];
        let written = Written::find(&files, Span::default(), None, &|_, _| true)?;
        let edit = written.edit(&path(dotted), &change)?;
        Some(apply(&files, &[edit])?.remove(0).text)
    }

    #[test]
    fn only_the_field_changes() {
        let (set, add) = (
            || Change::Set(json!("2Gi")),
            || Change::Append(vec![json!({"k": "no"})]),
        );
        for (before, dotted, change, after) in [
            ("a: '1' # why\n", "a", set(), "a: 2Gi # why\n"),
            (
                "a:\n  b: 1 # why\nc: 2\n",
                "a.d.e",
                set(),
                "a:\n  b: 1 # why\n  d:\n    e: 2Gi\nc: 2\n",
            ),
            ("a: {b: 'x,}'}\n", "a.c", set(), "a: {b: 'x,}', c: 2Gi}\n"),
            ("a: {}\nb: 1\n", "a.c", set(), "a:\n  c: 2Gi\nb: 1\n"),
            (
                r#"{"a": {"b": 1}}"#,
                "a.c",
                set(),
                r#"{"a": {"b": 1, "c": "2Gi"}}"#,
            ),
            (
                "a:\n- b: 1\n  c: 2\nd: 3\n",
                "a",
                add(),
                "a:\n- b: 1\n  c: 2\n- {k: \"no\"}\nd: 3\n",
            ),
            ("a: [{b: 1}]\n", "a", add(), "a: [{b: 1}, {k: \"no\"}]\n"),
            (
                "a: 1\n# why\nb:\n  c:\n  - 2\nd: 3\n",
                "b.c.0",
                Change::Remove,
                "a: 1\n# why\nd: 3\n",
            ),
            (
                "a:\n- b: 1\n  c: 2\n",
                "a.0.b",
                Change::Remove,
                "a:\n- c: 2\n",
            ),
            (
                "a: {b: [1, 2], c: 3}\n",
                "a.c",
                Change::Remove,
                "a: {b: [1, 2]}\n",
            ),
        ] {
            assert_eq!(
                rewritten(before, dotted, change).as_deref(),
                Some(after),
                "{before}"
            );
        }
    }

    #[test]
    fn a_value_that_an_alias_shares_is_left_alone() {
        let items = "a:\n- &x # shared\n  b: 1\n- *x\n- <<: *x\n  c: {d: 1}\n";
        for (text, paths) in [
            ("a: &x {b: 1}\nc: *x\n", "a.b c.b"),
            ("a: [&x {b: 1}, *x]\n", "a.0.b a.1.b"),
            (items, "a.0.b a.0.e a.1.b a.2.b a.2.e"),
        ] {
            for dotted in paths.split(' ') {
                let after = rewritten(text, dotted, Change::Set(json!(2)));
                assert_eq!(after, None, "{dotted} of {text}");
            }
        }
        let own = rewritten(items, "a.2.c.d", Change::Set(json!(2)));
        assert_eq!(own, Some(items.replace("d: 1", "d: 2")));
    }
}
