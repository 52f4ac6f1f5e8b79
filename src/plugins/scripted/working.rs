//! An expression beside the value that it gave and the fields that it read.

use serde_json::Value as Json;

use crate::cel::{Expression, node_json, pod_json};
use crate::plugins::prelude::*;

const MAX_INPUTS: usize = 8;

/// `variables` is a map of those other than `pod`, `node` and `now`.
pub fn working(
    verb: &str,
    expression: &Expression,
    gave: &str,
    cx: &Cx,
    node: &NodeInfo,
    mut variables: Json,
) -> Vec<String> {
    variables["now"] = cx.now.seconds().into();
    if expression.reads("pod") {
        variables["pod"] = pod_json(cx.info);
    }
    if expression.reads("node") {
        variables["node"] = node_json(node, false);
        variables["node"]["pods"] = node.pods.iter().map(|pod| pod.name.as_str()).collect();
    }
    let lines = expression.text.lines().map(str::trim);
    let text = Vec::from_iter(lines.filter(|line| !line.starts_with("//"))).join(" ");
    let mut steps = vec![format!(
        "{verb} gives {gave}: {}",
        clipped(text.trim(), 400)
    )];
    let (mut previous, mut in_string) = (' ', None);
    for (at, letter) in text.char_indices() {
        if in_string.is_none() && !is_word(previous) && previous != '.' {
            let input = input(&text[at..], expression, &variables);
            steps.extend(input.filter(|it| !steps.contains(it) && steps.len() <= MAX_INPUTS));
        }
        in_string = match (in_string, letter) {
            (None, '"' | '\'') => Some(letter),
            _ => in_string.filter(|&quote| quote != letter || previous == '\\'),
        };
        previous = letter;
    }
    steps
}

/// The value of the path, such as `node.metadata.labels["age"]`, that `text` starts with.
fn input(text: &str, expression: &Expression, variables: &Json) -> Option<String> {
    let (root, mut rest) = word(text);
    let mut value = Some(variables.get(root).filter(|_| expression.reads(root))?);
    while let Some((Json::Object(fields), (key, after))) = value.zip(selection(rest)) {
        (value, rest) = (fields.get(key), after);
    }
    let shown = value.map_or("not set".to_owned(), Json::to_string);
    let path = &text[..text.len() - rest.len()];
    Some(format!("{path} is {}", clipped(&shown, 160)))
}

/// The key of a leading `.key` or `["key"]`, and what follows. A method is no key.
fn selection(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix(['.', '['])?.trim_start_matches('?');
    if text.starts_with('.') {
        return Some(word(inner)).filter(|(_, after)| !after.starts_with('('));
    }
    let (key, after) = inner.strip_prefix(['"', '\''])?.split_once(['"', '\''])?;
    Some((key, after.strip_prefix(']')?))
}

fn word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|it| !is_word(it)).unwrap_or(text.len()))
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

fn clipped(text: &str, length: usize) -> String {
    let end = text.floor_char_boundary(length);
    format!(
        "{}{}",
        &text[..end],
        if end < text.len() { "…" } else { "" }
    )
}

/// A rejection's reason comes first, since findings are shown in its place.
pub fn findings(reason: String, steps: Vec<String>) -> Vec<Finding> {
    let lines = [reason].into_iter().chain(steps);
    lines.map(|text| Finding::new(text, None)).collect()
}
