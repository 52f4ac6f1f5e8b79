//! Changes fields of a YAML or JSON object, and leaves the rest of its text as written.
//!
//! Each result is read back. One that means anything but what was asked, as when an alias shares
//! the changed value, is not offered.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::cutter::Cutter;
use super::events::{line_end, line_start};
use super::layout::{Form, Node};
use super::splice::{Splice, Splicer};
use super::split::{documents, is_marker};
use super::tree::whole;
use super::value::Value;
use super::write::is_same;
use crate::base::{Edit, Order, SourceFile, Span};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    Set(Json),
    /// Sets a field to YAML that is written out already. A block starts with a line break.
    Write(String),
    Append(Vec<Json>),
    /// Also removes the lists and maps that this leaves empty.
    Remove,
    /// Takes an item out of its list, and if it can leaves it in its place as a comment.
    CommentOut,
    /// Brings back the commented-out item that has this one's `name`, or else appends this one.
    Restore(Json),
}

/// Keys, and indexes into lists.
pub(crate) type Path = Vec<String>;

pub(crate) fn path(dotted: &str) -> Path {
    dotted.split('.').map(str::to_owned).collect()
}

/// One object, in the smallest stretch of its file that parses alone.
pub(crate) struct Editor<'a> {
    pub root: Value<'a>,
    text: &'a str,
    /// Where `text` is.
    span: Span,
    /// From the top of `text` to the object.
    base: Path,
}

impl<'a> Editor<'a> {
    /// The object whose `metadata.name` is at `span`. It may be in a List or in a Scenario's event.
    pub fn object(files: &'a [SourceFile], span: Span) -> Option<Self> {
        let is_it = |value: &Value, at| value.span_of("metadata.name").start as usize == at;
        Self::around(&files.get(span.file as usize)?.text, span, &|value, at| {
            value.entry("metadata").is_some() && is_it(value, at)
        })
    }

    /// The one document at `span` of `text`.
    pub fn document(text: &'a str, span: Span) -> Option<Self> {
        let text = span.text_in(text);
        let mut root = whole(text)?;
        root.keep_words_as_strings(text, None);
        let base = Path::new();
        Some(Self {
            root,
            text,
            span,
            base,
        })
    }

    /// The innermost value around `span` that `is_it`, which is also told where in the value's
    /// text `span` is. The value may be in a `|` block, since that is YAML as it stands in the
    /// file, which a quoted or folded string is not.
    pub fn around(
        text: &'a str,
        span: Span,
        is_it: &dyn Fn(&Value, usize) -> bool,
    ) -> Option<Self> {
        let at = span.start as usize;
        // An anchor may be used by another item of the List, so that must be in sight.
        let piece = Cutter::piece_around(text, at).filter(|it| !has_anchor(&text[it.clone()]));
        let document = || {
            documents(text)
                .into_iter()
                .map(|(range, _)| range)
                .find(|it| it.contains(&at))
        };
        let within = |range| Self::within(text, Span::new(span.file, range), at, is_it);
        piece.and_then(within).or_else(|| within(document()?))
    }

    fn within(
        file: &'a str,
        span: Span,
        at: usize,
        is_it: &dyn Fn(&Value, usize) -> bool,
    ) -> Option<Self> {
        let (outer, start) = (Self::document(file, span)?, span.start as usize);
        let layout = Node::of(outer.text)?;
        let mut base = layout.path_to(at - start);
        let innermost = layout.at(&base)?;
        if innermost.form == Form::Literal && innermost.range.contains(&(at - start)) {
            let block =
                start + line_end(outer.text, innermost.range.start)..start + innermost.range.end;
            let inner = Span::new(span.file, document_in_block(file, block, at)?);
            return Self::within(file, inner, at, is_it);
        }
        while !outer
            .at(&base)
            .is_some_and(|value| is_it(value, at - start))
        {
            base.pop()?;
        }
        let root = outer.at(&base)?.clone();
        Some(Self {
            root,
            base,
            ..outer
        })
    }

    pub fn at(&self, path: &[String]) -> Option<&Value<'a>> {
        path.iter()
            .try_fold(&self.root, |value, step| value.child(step))
    }

    /// Where in its file a part of the object is.
    pub fn placed(&self, span: Span) -> Span {
        Span {
            file: self.span.file,
            start: self.span.start + span.start,
            end: self.span.start + span.end,
        }
    }

    pub fn items(&self, path: &[String]) -> &[Value<'a>] {
        self.at(path).map_or(&[], Value::items)
    }

    pub fn edit(&self, path: &[String], change: &Change) -> Option<Edit> {
        Some(self.in_file(splice(self.text, &[&self.base, path].concat(), change)?))
    }

    /// Makes each change to the text that the one before it left.
    pub fn edit_in_turn(&self, changes: &[(Path, Change)]) -> Option<Edit> {
        let mut new = self.text.to_owned();
        for (path, change) in changes {
            let (range, text) = splice(&new, &[&self.base[..], path].concat(), change)?;
            new.replace_range(range, &text);
        }
        let width = |(old, new): (char, char)| (old == new).then(|| old.len_utf8());
        let start = self.text.chars().zip(new.chars()).map_while(width).sum();
        let (old, new) = (&self.text[start..], &new[start..]);
        let same_end: usize = old
            .chars()
            .rev()
            .zip(new.chars().rev())
            .map_while(width)
            .sum();
        let text = new[..new.len() - same_end].to_owned();
        Some(self.in_file((start..self.text.len() - same_end, text)))
    }

    fn in_file(&self, (range, text): Splice) -> Edit {
        let offset = self.span.start as usize;
        let span = Span::new(self.span.file, offset + range.start..offset + range.end);
        Edit::Replace { span, text }
    }
}

fn has_anchor(text: &str) -> bool {
    (text.match_indices('&')).any(|(at, _)| {
        text[..at].ends_with([' ', '[', '{', ',', '\n']) && !text[at + 1..].starts_with(['&', ' '])
    })
}

/// The lines around `at` of a `|` block, which may hold several documents.
fn document_in_block(text: &str, block: Range<usize>, at: usize) -> Option<Range<usize>> {
    let mut document = block.start..line_end(text, block.end);
    let mut offset = block.start;
    for line in text.get(block)?.split_inclusive('\n') {
        offset += line.len();
        match is_marker(line.trim_start().as_bytes()) {
            true if offset <= at => document.start = offset,
            true => return Some(document.start..line_start(text, offset - 1)),
            false => {}
        }
    }
    Some(document).filter(|document| document.contains(&at))
}

fn splice(text: &str, path: &[String], change: &Change) -> Option<Splice> {
    let (splicer, document) = (Splicer::new(text)?, whole(text)?);
    // What came through an alias or a `<<` has a value, and no text of its own.
    let values = std::iter::successors(Some((&document, 0)), |&(value, depth)| {
        Some((value.child(path.get(depth)?)?, depth + 1))
    });
    splicer
        .root
        .at(&path[..values.last()?.1])
        .filter(|node| node.form != Form::Alias)?;
    let before = document.to_json();
    let (last, above) = path.split_last()?;
    let result = |(range, new): &Splice| {
        Some(whole(&[&text[..range.start], new, &text[range.end..]].concat())?.to_json())
    };
    let mut wanted = before.clone();
    let splice = match change {
        Change::Set(value) => {
            *slot(&mut wanted, path)? = value.clone();
            splicer.set(path, value)?
        }
        Change::Write(yaml) => {
            let splice = splicer.write(above, last, yaml)?;
            *slot(&mut wanted, path)? = slot(&mut result(&splice)?, path)?.take();
            splice
        }
        Change::Append(items) => {
            let list = slot(&mut wanted, path)?;
            *list = json!([list.as_array().map_or(&[][..], Vec::as_slice), items].concat());
            splicer.append(path, items)?
        }
        Change::Remove => {
            remove(&mut wanted, path, true)?;
            splicer.remove(path)?
        }
        Change::CommentOut => {
            remove(&mut wanted, path, false)?;
            let emptied = || {
                (splicer.root.at(above)?.children.len() == 1)
                    .then(|| splicer.set(above, &json!([])))?
            };
            splicer
                .comment_out(path)
                .or_else(emptied)
                .or_else(|| splicer.remove(path))?
        }
        Change::Restore(item) => {
            let brings_it_back = |splice: &Splice| {
                let mut after = result(splice)?;
                let list = slot(&mut after, path)?.as_array_mut()?;
                list.remove(list.iter().position(|it| it["name"] == item["name"])?);
                Some(is_same(&after, &before))
            };
            let restored = splicer
                .restorations()
                .find(|it| brings_it_back(it) == Some(true));
            return restored.or_else(|| splice(text, path, &Change::Append(vec![item.clone()])));
        }
    };
    is_same(&result(&splice)?, &wanted).then_some(splice)
}

/// The value at `path`, after adding the maps and lists on the way that are missing.
fn slot<'j>(json: &'j mut Json, path: &[String]) -> Option<&'j mut Json> {
    path.iter().try_fold(json, |json, step| {
        if step == "0" && is_same(json, &Json::Null) {
            *json = json!([null]);
        }
        match json {
            Json::Array(items) => items.get_mut(step.parse::<usize>().ok()?),
            Json::Object(_) | Json::Null => Some(&mut json[step]),
            _ => None,
        }
    })
}

fn remove(json: &mut Json, path: &[String], with_emptied: bool) -> Option<()> {
    let (step, above) = path.split_last()?;
    let is_emptied = match slot(json, above)? {
        Json::Array(items) => {
            items.remove(step.parse().ok().filter(|&index| index < items.len())?);
            items.is_empty()
        }
        Json::Object(fields) => fields.shift_remove(step).map(|_| fields.is_empty())?,
        _ => return None,
    };
    match is_emptied && with_emptied {
        true => remove(json, above, true),
        false => Some(()),
    }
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
    let overlap =
        |pair: &[(&Span, _)]| pair[0].0.file == pair[1].0.file && pair[0].0.end > pair[1].0.start;
    if replacements.windows(2).any(overlap) {
        return None;
    }
    for (span, text) in replacements.into_iter().rev() {
        let file = files.get_mut(span.file as usize)?;
        file.text.get(span.range())?;
        file.text.replace_range(span.range(), text);
    }
    Some(files)
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
