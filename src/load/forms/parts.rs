//! Cuts a text into its parts: YAML, descriptions, tables, events, scores, and all the rest.

use super::as_copied::{indentation, is_fence, without_indentation};
use super::description::{self, Description, Subject};
use super::event_lines::EventLine;
use super::score_lines::{LogLine, is_log_line};
use super::tables::Table;
use crate::load::{fragments, pasted};
use crate::yaml::{LOGS_END, LOGS_START, kind, read};

pub(super) enum Part<'a> {
    Yaml(String),
    Described(Description<'a>),
    Table(Table<'a>),
    Event(EventLine),
    Score(LogLine),
    Skipped,
}

/// The parts of one document, if any of them has a reader.
pub(super) fn with_forms(document: &str) -> Option<Vec<Part<'_>>> {
    // This spares a large dump, in whose first column there is nothing but YAML.
    let is_plain =
        |line: &str| !line.starts_with(|c: char| !c.is_ascii_lowercase() && !" -#".contains(c));
    if document.lines().all(is_plain) && document.contains("\nitems:") && kind(document).is_some() {
        return None;
    }
    let parts = parts_of(document);
    let is_fenced = || document.lines().any(is_fence);
    let is_form = |part: &Part| match part {
        Part::Yaml(text) => kind(text).is_none() && is_fenced() && fragments::is_one(text),
        Part::Described(it) => it.subject() != Subject::Other || !it.events().is_empty(),
        Part::Table(_) | Part::Event(_) => true,
        Part::Score(line) => line.has_a_score(),
        Part::Skipped => false,
    };
    // A document's strings can hold anything, but not in the first column.
    let is_an_object = || {
        let is_nested = |it: &Part| !matches!(it, Part::Described(it) if !it.is_indented());
        kind(document).is_some()
            && parts.iter().all(is_nested)
            && read(document, 0, &mut |_, _| {}).is_ok()
    };
    (parts.iter().any(is_form) && !is_an_object()).then_some(parts)
}

pub(super) fn parts_of(document: &str) -> Vec<Part<'_>> {
    let all: Vec<_> = document.lines().collect();
    let (mut parts, mut prompt, mut at) = (Vec::new(), "", 0);
    while let Some(&whole) = all.get(at) {
        let (line, lines) = (whole.trim(), &all[at..]);
        let until = |ends: &dyn Fn(&[&str]) -> bool| {
            (1..lines.len())
                .find(|&it| ends(&lines[it..]))
                .unwrap_or(lines.len())
        };
        at += if line.is_empty() || line.starts_with('#') || line == "---" {
            1
        } else if line.starts_with(LOGS_START) {
            until(&|rest| rest[0].contains(LOGS_END))
        } else if is_log_line(line) {
            let length =
                until(&|rest| !rest[0].starts_with(['\t', ' ']) || is_log_line(rest[0].trim()));
            parts.push(log_entry(&lines[..length]));
            length
        } else if is_fence(line) || is_prompt(line) {
            prompt = if is_fence(line) { prompt } else { line };
            1
        } else if description::starts(lines) {
            let length = until(&ends_a_description);
            let described = description::split(&lines[..length], std::mem::take(&mut prompt));
            parts.extend(described.into_iter().map(Part::Described));
            length
        } else if let Some(table) = Table::at_start_of(lines, prompt) {
            let length = table.len();
            parts.push(Part::Table(table));
            length
        } else if let Some((event, length)) =
            EventLine::at_start_of(lines).filter(|_| !is_yaml(line))
        {
            parts.push(Part::Event(event));
            length
        } else if is_yaml(line) {
            let length = until(&|rest| ends_yaml(rest, indentation(whole)));
            parts.extend(yaml_run(&lines[..length]));
            length
        } else {
            parts.push(Part::Skipped);
            1
        };
    }
    parts
}

pub(super) fn is_prompt(line: &str) -> bool {
    pasted::is_prompt(line) || line.starts_with("oc ") || line.starts_with("k ")
}

fn log_entry(lines: &[&str]) -> Part<'static> {
    if lines[0].contains(pasted::LOGGED_CONFIG) {
        let entry = lines.join("\n") + "\n >\n";
        return Part::Yaml(pasted::clear(&entry).compacted().0);
    }
    let score = || LogLine::read(lines[0].trim()).map(Part::Score);
    let event = || EventLine::in_log(lines[0]).map(Part::Event);
    score().or_else(event).unwrap_or(Part::Skipped)
}

/// Whether the line, with no indentation, starts with a field such as Kubernetes has.
fn is_yaml(line: &str) -> bool {
    let field = line.trim_start_matches("- ");
    let is_key = |key: &str| {
        key.starts_with(|c: char| c.is_ascii_lowercase()) && !key.contains(char::is_whitespace)
    };
    line.starts_with('{')
        || line.starts_with("--- ")
        || (field.split_once(':'))
            .is_some_and(|(key, rest)| is_key(key) && (rest.is_empty() || rest.starts_with(' ')))
}

fn ends_yaml(rest: &[&str], width: usize) -> bool {
    let line = rest[0].trim();
    let goes_on = indentation(rest[0]) > width
        || line.is_empty()
        || line.starts_with(['#', '-', '}', ']', '"', '\''])
        || indentation(rest[0]) == width && is_yaml(line) && !is_log_line(line);
    !goes_on || description::starts_with_a_name(rest) || line.starts_with("Warning  ")
}

fn ends_a_description(rest: &[&str]) -> bool {
    let (whole, line) = (rest[0], rest[0].trim());
    // A container's arguments can look like any of these, but they are well indented.
    indentation(whole) < description::DEPTH_OF_FREE_TEXT
        && (is_fence(line)
            || is_prompt(line) && line.contains(['$', '❯', '➜'])
            || ["kubectl describe", "kubectl get"]
                .iter()
                .any(|it| line.starts_with(it))
            || is_log_line(line)
            || whole.starts_with("apiVersion:")
            || whole.starts_with("kind:")
            || Table::at_start_of(&rest[..1], "").is_some()
            || fragments::starts_one(whole))
}

/// A piece of a pod's status is worth only its message.
fn yaml_run(lines: &[&str]) -> Vec<Part<'static>> {
    let width = indentation(lines[0]);
    let text: String = lines
        .iter()
        .flat_map(|it| [without_indentation(it, width), "\n"])
        .collect();
    if text.contains("kind:") || text.contains("\"kind\"") || fragments::is_one(&text) {
        return vec![Part::Yaml(text)];
    }
    let event = (0..lines.len()).find_map(|at| EventLine::at_start_of(&lines[at..]));
    match event {
        Some((event, _)) => vec![Part::Event(event)],
        None => lines.iter().map(|_| Part::Skipped).collect(),
    }
}
