//! Finds the message in a line: bare, or in an event, a log entry or a pod's status.

use super::score_lines::LogLine;
use crate::load::evidence::{is_from_the_scheduler, start_of_message};

/// A message that a terminal or a YAML writer folded has no more lines than this.
const MAX_FOLDS: usize = 12;

pub(super) struct EventLine {
    pub message: String,
    /// `namespace/name`, or the name alone.
    pub pod: Option<String>,
    pub is_from_the_scheduler: bool,
}

impl EventLine {
    /// Also gives the number of lines that the message takes.
    pub fn at_start_of(lines: &[&str]) -> Option<(Self, usize)> {
        let line = lines[0].trim();
        let start = start_of_message(line).or_else(|| after_the_source(line))?;
        let (before, mut message, mut length) = (&line[..start], line[start..].to_owned(), 1);
        let quote = before.chars().next_back().filter(|it| "\"'`".contains(*it));
        let is_summary = message.contains("nodes are available");
        let is_finished = |message: &str, next: &str| match quote {
            Some(quote) => message.trim_end_matches([',', '.']).ends_with(quote),
            None if !is_summary => true,
            None => message.ends_with('.') && !next.contains("preemption:"),
        };
        for next in lines[1..].iter().take(MAX_FOLDS).map(|it| it.trim()) {
            let is_another = ["Warning ", "Normal ", "reason:", "$ ", "```", "0/"];
            let is_fold = next.contains(' ') || next.trim_end_matches(['"', '\'']).ends_with('.');
            if is_finished(&message, next)
                || !is_fold
                || next.contains("FailedScheduling")
                || is_another.iter().any(|it| next.starts_with(it)) && !message.ends_with(':')
            {
                break;
            }
            (message, length) = (format!("{message} {next}"), length + 1);
        }
        if let Some(quote) = quote {
            message.truncate(message.rfind(quote).unwrap_or(message.len()));
            message = message.replace("''", "'").replace("\\\"", "\"");
        }
        Some((Self::new(&message, pod_in(before), before), length))
    }

    pub fn in_log(line: &str) -> Option<Self> {
        let entry = LogLine::fields_of(line.trim())?;
        let text = entry
            .text("err")
            .or(entry.text("error"))
            .or(entry.text("message"))?;
        Some(Self::new(
            &text[start_of_message(text)?..],
            entry.name_of("pod"),
            "",
        ))
    }

    fn new(message: &str, pod: Option<String>, before: &str) -> Self {
        let is_another_source = before.contains("karpenter") || before.contains("autoscaler");
        Self {
            is_from_the_scheduler: is_from_the_scheduler(message) && !is_another_source,
            message: Vec::from_iter(message.split_whitespace()).join(" "),
            pod,
        }
    }
}

/// For a FailedScheduling event whose message has none of the usual beginnings.
fn after_the_source(line: &str) -> Option<usize> {
    let (before, rest) = line.split_once("FailedScheduling")?;
    before.contains("Warning").then_some(())?;
    let is_source = |it: &&str| it.ends_with("scheduler") || pod_in(it).is_some();
    let source = rest.split_whitespace().find(is_source)?;
    let message = rest.split_once(source)?.1.trim_start();
    (!message.is_empty()).then(|| line.len() - message.len())
}

fn pod_in(text: &str) -> Option<String> {
    let name = |word: &str| {
        word.strip_prefix("pod/")
            .or(word.strip_prefix("Pod/"))
            .map(str::to_owned)
    };
    let words: Vec<_> = text.split_whitespace().collect();
    let name = words.iter().find_map(|it| name(it))?;
    // With -A the namespace comes first, where otherwise an age does.
    let namespace = words
        .first()
        .filter(|it| it.starts_with(|c: char| c.is_ascii_lowercase()) && !it.contains('/'));
    Some(namespace.map_or(name.clone(), |it| format!("{it}/{name}")))
}
