//! What a chat, a web page or a diff adds to YAML. Every line keeps its number.

use crate::load::pasted;
use crate::yaml::{is_json, read};

const NO_BREAK_SPACES: [char; 3] = ['\u{a0}', '\u{2007}', '\u{202f}'];

pub(super) struct Tidied {
    pub text: String,
    /// What was taken out.
    pub markings: Vec<&'static str>,
}

type Step = fn(&str) -> Option<String>;

pub(super) fn tidy(text: &str) -> Option<Tidied> {
    let steps: [(Step, _); 6] = [
        (uncoloured, "colour codes"),
        (plain_spaces, "no-break spaces"),
        (unquoted, "quote marks"),
        (unindented, "the indentation of the whole"),
        (unindented_fences, "the indentation of code blocks"),
        (new_side_of_diff, "diff markers"),
    ];
    let mut tidied: Option<Tidied> = None;
    for (step, marking) in steps {
        let current = tidied
            .as_ref()
            .map_or(text.trim_start_matches('\u{feff}'), |it| &it.text);
        if let Some(text) = step(current) {
            let mut markings = tidied.map(|it| it.markings).unwrap_or_default();
            markings.push(marking);
            tidied = Some(Tidied { text, markings });
        }
    }
    tidied
}

pub(super) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

pub(super) fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

pub(super) fn without_indentation(line: &str, width: usize) -> &str {
    &line[indentation(line).min(width)..]
}

fn written_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.lines().filter(|line| !line.trim().is_empty())
}

fn each_line<'a>(text: &'a str, mut change: impl FnMut(&'a str) -> &'a str) -> String {
    text.lines().flat_map(|line| [change(line), "\n"]).collect()
}

/// As kubecolor and `git diff` print them.
fn uncoloured(text: &str) -> Option<String> {
    let (first, rest) = text.split_once("\x1b[").filter(|_| !is_json(text))?;
    let after_code = |piece| {
        let rest = str::trim_start_matches(piece, |c: char| c.is_ascii_digit() || c == ';');
        rest.strip_prefix('m').unwrap_or(piece)
    };
    Some(
        [first]
            .into_iter()
            .chain(rest.split("\x1b[").map(after_code))
            .collect(),
    )
}

/// One between two words may be meant. One where YAML needs a space is not.
fn plain_spaces(text: &str) -> Option<String> {
    let is_misplaced = |(at, space): (usize, &str)| {
        let before = text[..at].trim_end_matches(' ').chars().next_back();
        let after = text[at + space.len()..]
            .trim_start_matches(' ')
            .chars()
            .next();
        matches!(before, None | Some('\n' | ':' | '-' | ','))
            || matches!(after, None | Some('\n' | '\r'))
    };
    let parses = |text: &str| read(&pasted::clear(text).text, 0, &mut |_, _| {}).is_ok();
    (!text.is_ascii() && !is_json(text) && text.match_indices(NO_BREAK_SPACES).any(is_misplaced))
        .then(|| text.replace(NO_BREAK_SPACES, " "))
        // In a string, a plain space after a colon would break what was sound.
        .filter(|plain| parses(plain) || !parses(text))
}

fn unquoted(text: &str) -> Option<String> {
    let mut lines = written_lines(text).peekable();
    (lines.peek().is_some() && lines.all(|it| it.starts_with("> ") || it == ">"))
        .then(|| each_line(text, |line| line.get(2..).unwrap_or_default()))
}

/// YAML may be indented, but the markers between its documents may not.
fn unindented(text: &str) -> Option<String> {
    let lines = written_lines(text);
    lines.clone().all(|it| indentation(it) > 0).then_some(())?;
    let width = lines.clone().map(indentation).min()?;
    (lines
        .map(|it| it[width..].trim_end())
        .any(|it| it == "---" || it.starts_with("$ ")))
    .then(|| each_line(text, |line| without_indentation(line, width)))
}

/// A fence in a document's own string comes after that document's `kind` or `apiVersion`.
fn unindented_fences(text: &str) -> Option<String> {
    let is_header = |line: &str| {
        ["kind:", "apiVersion:", "{"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    let mut before_documents = text.lines().take_while(|it| !is_header(it));
    before_documents.find(|it| indentation(it) > 0 && is_fence(it.trim_start()))?;
    // With a string that has a fence ahead of its `kind`, it would still be a document.
    text.lines()
        .all(|it| !it.starts_with("kind:"))
        .then_some(())?;
    let mut open = None;
    Some(each_line(text, |line| {
        if is_fence(line.trim_start()) {
            open = open.xor(Some(indentation(line)));
            return line.trim_start();
        }
        without_indentation(line, open.unwrap_or(0))
    }))
}

fn is_diff_header(line: &str) -> bool {
    let starts = ["diff ", "index ", "new file", "--- ", "+++ ", "@@ ", "\\ "];
    starts.iter().any(|it| line.starts_with(it))
}

pub(super) fn is_diff(text: &str) -> bool {
    let mut lines = written_lines(text).filter(|it| !is_diff_header(it) && !is_fence(it));
    lines.clone().all(|it| it.starts_with(['+', '-', ' '])) && lines.any(|it| it.starts_with('+'))
}

/// A hunk of a file that was there before leaves the rest of that file out.
fn new_side_of_diff(text: &str) -> Option<String> {
    let is_partial = |line: &str| line.starts_with("@@ ") && !line.starts_with("@@ -0,0 ");
    (is_diff(text) && !text.lines().any(is_partial)).then(|| {
        each_line(text, |line| match line {
            _ if line.starts_with("+++ ") || line == "---" => "---",
            _ if is_diff_header(line) => "",
            _ => line.strip_prefix(['+', ' ']).unwrap_or_default(),
        })
    })
}
