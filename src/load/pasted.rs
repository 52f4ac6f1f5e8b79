//! What gets pasted along with documents: Markdown fences and the prose around them, shell prompts,
//! and logs. It is overwritten with blanks, so that every position stays true.

use std::ops::Range;

use crate::base::{Diagnostic, Order, Span, counted, into_text_sparing};
use crate::yaml::{LOGS_END, LOGS_START};

pub(super) const LOGGED_CONFIG: &str = "\"Using component config\"";

pub struct Cleared {
    pub text: String,
    /// The lines that were not read, without their line ends.
    ignored: Vec<Range<usize>>,
}

impl Cleared {
    pub fn note(&self, file: u32) -> Option<Diagnostic> {
        let first = self.ignored.first()?;
        let lines = counted(self.ignored.len(), "line");
        let note = Diagnostic::note(format!(
            "ignored {lines} of Markdown, shell prompts or logs"
        ));
        Some(note.at(Span {
            file,
            start: first.start as u32,
            end: first.end as u32,
        }))
    }

    /// The text with the blanks taken out, and how many lines were ignored.
    pub fn compacted(&self) -> (String, usize) {
        let (mut text, mut at) = (String::new(), 0);
        for line in &self.ignored {
            text.push_str(&self.text[at..line.start]);
            let kept = self.text[line.clone()].trim();
            text.push_str(kept);
            at = line.end + usize::from(kept.is_empty() && self.text[line.end..].starts_with('\n'));
        }
        (text + &self.text[at..], self.ignored.len())
    }

    fn blank(&mut self, part: Range<usize>) {
        self.text
            .replace_range(part.clone(), &" ".repeat(part.len()));
    }
}

/// The pasted lines divide the text into parts. A part with no `kind` in it is prose or other
/// output, and is blanked too.
pub fn clear(text: &str) -> Cleared {
    let mut cleared = Cleared {
        text: text.to_owned(),
        ignored: Vec::new(),
    };
    let (mut part, mut parts) = (Vec::new(), Vec::new());
    let (mut in_logs, mut in_logged_config, mut boundary) = (false, false, None);
    let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
    for whole in text[start..].split_inclusive('\n') {
        let line = whole.trim_end_matches(['\n', '\r']);
        let range = start..start + line.len();
        start += whole.len();
        // The logs of `kubectl cluster-info dump`.
        in_logs |= line.starts_with(LOGS_START);
        // The log indents the config with a tab, which a terminal copies as spaces.
        if in_logged_config && (line.starts_with('\t') || line.starts_with("  ")) {
            cleared.blank(range.start..range.start + 1);
            part.push(range);
        } else if in_logs || in_logged_config || is_no_document(line) {
            let opens_config = !in_logs && line.contains(LOGGED_CONFIG);
            in_logged_config = opens_config && line.ends_with('<');
            in_logs &= !line.contains(LOGS_END);
            parts.push((boundary.replace(range.clone()), std::mem::take(&mut part)));
            let kept = quoted_config(line).filter(|_| opens_config).unwrap_or(0..0);
            cleared.blank(range.start..range.start + kept.start);
            cleared.blank(range.start + kept.end..range.end);
            if !kept.is_empty() {
                parts.push((boundary.take(), vec![range.clone()]));
            }
            cleared.ignored.push(range);
        } else {
            part.push(range);
        }
    }
    parts.push((boundary, part));
    let has_kind = |lines: &[Range<usize>]| {
        let marks = ["kind:", "\"kind\"", "\"componentconfig\""];
        lines
            .iter()
            .any(|line| marks.iter().any(|mark| text[line.clone()].contains(mark)))
    };
    let (parts, prose): (Vec<_>, Vec<_>) =
        parts.into_iter().partition(|(_, lines)| has_kind(lines));
    if cleared.ignored.is_empty() || parts.is_empty() {
        return Cleared {
            text: text.to_owned(),
            ignored: Vec::new(),
        };
    }
    for line in prose
        .into_iter()
        .flat_map(|(_, lines)| lines)
        .filter(|line| !line.is_empty())
    {
        cleared.blank(line.clone());
        cleared.ignored.push(line);
    }
    cleared.ignored.order_by_key(|line| line.start);
    // JSON values follow each other as they are, and YAML documents need a marker between them.
    let opens_as_json = |lines: &[Range<usize>]| {
        let mut written = lines.iter().map(|line| cleared.text[line.clone()].trim());
        written
            .find(|line| !line.is_empty())
            .is_some_and(|line| line.starts_with('{'))
    };
    if !parts.iter().all(|(_, lines)| opens_as_json(lines))
        || !crate::yaml::is_json(cleared.text.trim_start_matches('\u{feff}'))
    {
        for line in parts
            .into_iter()
            .filter_map(|(boundary, _)| boundary)
            .filter(|line| line.len() >= 3)
        {
            cleared
                .text
                .replace_range(line.start..line.start + 3, "---");
        }
    }
    cleared
}

/// Only what starts in the first column, where a document can have no free text.
fn is_no_document(line: &str) -> bool {
    let starts = ["```", "~~~", "{\"ts\":", "Cluster info dumped", "Warning: "];
    starts.iter().any(|start| line.starts_with(start)) || is_klog(line) || is_prompt(line)
}

pub(super) fn is_klog(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_date = |date: &str| date.len() == 4 && date.bytes().all(|it| it.is_ascii_digit());
    first_word
        .strip_prefix(['I', 'W', 'E', 'F'])
        .is_some_and(is_date)
}

pub(super) fn is_prompt(line: &str) -> bool {
    let starts = [
        "$ ", "% ", "❯ ", "➜ ", "PS ", "C:\\", "kubectl ", "helm ", "cat <<",
    ];
    let first_word = line.split(' ').next().unwrap_or_default();
    let has_a_host = first_word.contains('@')
        && !first_word.starts_with(['#', '{', '"'])
        && line.contains(['$', '#', '%']);
    starts.iter().any(|start| line.starts_with(start)) || has_a_host || matches!(line, "EOF" | "$")
}

/// As [`into_text`](crate::base::into_text), but a log may hold any bytes.
pub fn text_of_file(bytes: Vec<u8>) -> Result<String, String> {
    into_text_sparing(bytes, first_damage)
}

/// The first replacement character that is not in a log.
pub(crate) fn first_damage(text: &str) -> Option<usize> {
    let (mut start, mut in_logs, mut in_entry) = (0, false, false);
    text.split_inclusive('\n').find_map(|line| {
        in_logs |= line.starts_with(LOGS_START);
        in_entry =
            is_klog(line) || line.starts_with("{\"ts\":") || in_entry && line.starts_with('\t');
        let damage = line
            .find(char::REPLACEMENT_CHARACTER)
            .filter(|_| !in_logs && !in_entry);
        in_logs &= !line.contains(LOGS_END);
        start += line.len();
        damage.map(|it| start - line.len() + it)
    })
}

/// Older schedulers, and those that log JSON, write the config as one quoted string.
fn quoted_config(line: &str) -> Option<Range<usize>> {
    let start = ["config=\"", "\"config\":\""]
        .into_iter()
        .find_map(|key| Some(line.find(key)? + key.len() - 1))?;
    Some(start..line.rfind('"')? + 1).filter(|quoted| start >= 4 && quoted.len() > 1)
}
