//! Where each list, map, item and entry of a document starts and ends, and where its comments are.

use std::ops::Range;

use super::events::*;
use super::scalar;

pub(super) struct Node {
    /// Up to its last token. An empty value has an empty range.
    pub range: Range<usize>,
    pub form: Form,
    pub children: Vec<Child>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Scalar,
    /// A string after `|`, whose lines stand in the file as they are.
    Literal,
    Alias,
    /// A list or a map, with one item or entry to a line.
    Block,
    /// A list or a map in brackets.
    Flow,
}

/// An item of a list, or an entry of a map.
pub(super) struct Child {
    /// From its dash or key to the end of its value.
    pub range: Range<usize>,
    pub key: Option<String>,
    pub value: Node,
}

impl Node {
    /// The first document of `text`.
    pub fn of(text: &str) -> Option<Self> {
        let mut events = Events::new(text, 0).ok()?;
        events.next().ok()?;
        let (_, opening) = events
            .next()
            .ok()
            .filter(|(event, _)| *event != Event::StreamEnd)?;
        Self::read(text, events.next().ok()?, &mut events, opening.end)
    }

    /// `after` is the end of the token before it.
    fn read(
        text: &str,
        (event, range): (Event, Range<usize>),
        events: &mut Events,
        after: usize,
    ) -> Option<Self> {
        let (form, is_map) = match event {
            Event::MappingStart {
                style: MappingStyle::Flow,
                ..
            } => (Form::Flow, true),
            Event::MappingStart { .. } => (Form::Block, true),
            Event::SequenceStart {
                style: SequenceStyle::Flow,
                ..
            } => (Form::Flow, false),
            Event::SequenceStart { .. } => (Form::Block, false),
            Event::Scalar {
                style: ScalarStyle::Literal,
                ..
            } => return Some(Self::leaf(text, range, Form::Literal)),
            Event::Alias { .. } => return Some(Self::leaf(text, range, Form::Alias)),
            _ if range.is_empty() => return Some(Self::leaf(text, after..after, Form::Scalar)),
            _ => return Some(Self::leaf(text, range, Form::Scalar)),
        };
        // The event of a block list may cover its first dash.
        let opening = &text[range.clone()];
        let mut end = range.start + opening.strip_suffix('-').unwrap_or(opening).len();
        let mut children = Vec::new();
        loop {
            let (event, next) = events.next().ok()?;
            if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
                let range = range.start..if form == Form::Flow { next.end } else { end };
                return Some(Self {
                    range,
                    form,
                    children,
                });
            }
            let (start, key, value) = if is_map {
                let key = match event {
                    Event::Scalar {
                        value,
                        style: ScalarStyle::Plain,
                        ..
                    } => scalar::key(value.into()).into(),
                    Event::Scalar { value, .. } => value,
                    Event::Alias { .. } => String::new(),
                    _ => return None,
                };
                let colon =
                    Some(next_token(text, next.end)).filter(|&at| text[at..].starts_with(':'));
                let after = colon.map_or(next.end, |colon| colon + 1);
                (
                    next.start,
                    Some(key),
                    Self::read(text, events.next().ok()?, events, after)?,
                )
            } else {
                let start = if form == Form::Block {
                    next_token(text, end)
                } else {
                    next.start
                };
                let after = text.ceil_char_boundary(start + 1);
                (start, None, Self::read(text, (event, next), events, after)?)
            };
            end = value.range.end;
            let range = start.min(end)..end;
            children.push(Child { range, key, value });
        }
    }

    fn leaf(text: &str, range: Range<usize>, form: Form) -> Self {
        Self {
            range: range.start..range.start + text[range].trim_ascii_end().len(),
            form,
            children: Vec::new(),
        }
    }

    /// Where the entry with this key, or the item with this index, is among the children.
    pub fn position(&self, step: &str) -> Option<usize> {
        match self.children.first()?.key {
            Some(_) => self
                .children
                .iter()
                .rposition(|it| it.key.as_deref() == Some(step)),
            None => step
                .parse()
                .ok()
                .filter(|&index| index < self.children.len()),
        }
    }

    pub fn at(&self, path: &[String]) -> Option<&Self> {
        (path.iter()).try_fold(self, |node, step| {
            Some(&node.children[node.position(step)?].value)
        })
    }

    /// The path of the innermost value whose item or entry covers `at`.
    pub fn path_to(&self, at: usize) -> Vec<String> {
        let (mut node, mut path) = (self, Vec::new());
        while let Some(index) = node.children.iter().position(|it| it.range.contains(&at)) {
            let child = &node.children[index];
            path.push(child.key.clone().unwrap_or_else(|| index.to_string()));
            node = &child.value;
        }
        path
    }
}

/// Each comment of `text`, from its `#` to the end of its line. `None` if the text does not parse.
/// A `|` block that `holds_yaml` has comments of its own.
pub(crate) fn comments(text: &str, holds_yaml: fn(&str) -> bool) -> Option<Vec<Range<usize>>> {
    let mut events = Events::new(text, 0).ok()?;
    let (mut found, mut at) = (Vec::new(), 0);
    loop {
        // Outside the text of scalars, a `#` can only start a comment.
        let (event, range) = events.next().ok()?;
        let scalar = match event {
            Event::Scalar { style, .. } if !range.is_empty() => scalar_text(text, range, style),
            Event::StreamEnd => text.len()..text.len(),
            _ => continue,
        };
        while let Some(distance) = text.get(at..scalar.start).and_then(|gap| gap.find('#')) {
            found.push(at + distance..line_end(text, at + distance));
            at = line_end(text, at + distance);
        }
        match event {
            Event::StreamEnd => return Some(found),
            Event::Scalar {
                value,
                style: ScalarStyle::Literal,
                ..
            } if holds_yaml(&value) => {
                // The block and its value have the same lines, but for their indentation.
                let value = value.trim_start_matches('\n');
                let (mut passed, mut line) = (0, scalar.start);
                for comment in comments(value, |_| false).unwrap_or_default() {
                    for _ in value[passed..comment.start].matches('\n') {
                        line += text[line..].find('\n')? + 1;
                    }
                    let written =
                        text[..line_end(text, line)].strip_suffix(&value[comment.clone()])?;
                    found.push(written.len()..line_end(text, line));
                    passed = comment.start;
                }
            }
            _ => {}
        }
        at = at.max(scalar.end);
    }
}
