//! Deals a file's documents out to the page's three editors, and joins them again.
//!
//! It works on text, so comments survive, and so do documents that do not parse.

use crate::base::SourceFile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    Config,
    Cluster,
    Scenario,
}

impl Pane {
    /// `pane as usize` indexes this list, and is the `file` of a span in that pane.
    pub const ALL: [Pane; 3] = [Pane::Config, Pane::Cluster, Pane::Scenario];

    /// Links and saved work hold these names.
    pub fn file_name(self) -> &'static str {
        match self {
            Pane::Config => "pane:config",
            Pane::Cluster => "pane:cluster",
            Pane::Scenario => "pane:scenario",
        }
    }

    fn of(document: &str) -> Pane {
        match kind(document) {
            Some("Scenario" | "WhatIf") => Pane::Scenario,
            Some(
                "KubeSchedulerConfiguration"
                | "SchedulerConfiguration"
                | "ExtenderStub"
                | "Plugin"
                | "Comparison",
            ) => Pane::Config,
            Some("ConfigMap") if document.contains("KubeSchedulerConfiguration") => Pane::Config,
            None if document.contains("\"componentconfig\"")
                || document.contains("Using component config")
                    && !document.contains("==== START logs") =>
            {
                Pane::Config
            }
            _ => Pane::Cluster,
        }
    }
}

/// One file for each of `Pane::ALL`. Files that already are the panes stay exactly as typed.
pub fn split(files: &[SourceFile]) -> [SourceFile; 3] {
    let names = files.iter().map(|file| file.name.as_str());
    if names.eq(Pane::ALL.map(Pane::file_name)) {
        return Pane::ALL.map(|pane| files[pane as usize].clone());
    }
    let mut panes = Pane::ALL.map(|pane| SourceFile::new(pane.file_name(), ""));
    for document in files.iter().flat_map(|file| documents(&file.text)) {
        append(&mut panes[Pane::of(document) as usize].text, document);
    }
    panes
}

/// The panes as one file, with the Scenario first because it holds the title.
pub fn join(panes: &[SourceFile; 3]) -> String {
    let mut joined = String::new();
    for pane in [Pane::Scenario, Pane::Config, Pane::Cluster] {
        append(&mut joined, &panes[pane as usize].text);
    }
    joined
}

/// What to write at the end of `stream` to add `document` to it.
pub fn continuation(stream: &str, document: &str) -> String {
    let document = document.strip_prefix("---\n").unwrap_or(document);
    if document.trim().is_empty() {
        return String::new();
    }
    let mut added = String::new();
    if !stream.is_empty() {
        if !stream.ends_with('\n') {
            added.push('\n');
        }
        let first_line = document.lines().find(|line| !is_remark(line));
        if first_line.and_then(after_marker).is_none() {
            added.push_str("---\n");
        }
    }
    added + document
}

pub(crate) fn append(stream: &mut String, document: &str) {
    let added = continuation(stream, document);
    stream.push_str(&added);
}

/// The rest of the line, if it starts a document.
fn after_marker(line: &str) -> Option<&str> {
    line.strip_prefix("---")
        .filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
}

fn is_remark(line: &str) -> bool {
    line.trim().is_empty() || line.trim_start().starts_with('#') || line.starts_with('%')
}

/// Slices that add up to `text`. Comments with no document of their own go with the next one.
pub(crate) fn documents(text: &str) -> Vec<&str> {
    let text = text.trim_start_matches('\u{feff}');
    let mut documents = Vec::new();
    let (mut start, mut offset, mut has_content) = (0, 0, false);
    for line in text.split_inclusive('\n') {
        let rest = after_marker(line);
        if rest.is_some() && has_content {
            documents.push(&text[start..offset]);
            (start, has_content) = (offset, false);
        }
        has_content |= !is_remark(rest.unwrap_or(line));
        offset += line.len();
    }
    documents.push(&text[start..]);
    documents
}

/// The document's own `kind`, not that of anything nested in it.
pub(crate) fn kind(document: &str) -> Option<&str> {
    let mut lines = document
        .lines()
        .map(|line| after_marker(line).unwrap_or(line))
        .filter(|line| !is_remark(line))
        .peekable();
    let first = *lines.peek()?;
    if first.trim_start().starts_with('{') {
        return flow_kind(lines);
    }
    let indent = &first[..first.len() - first.trim_start().len()];
    lines.find_map(|line| kind_value(line.strip_prefix(indent)?))
}

fn flow_kind<'a>(lines: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (mut depth, mut at_key) = (0, false);
    for line in lines {
        let (mut quote, mut escaped) = (None, false);
        for (at, c) in line.char_indices().filter(|(_, c)| !c.is_whitespace()) {
            if let Some(closing) = quote {
                if c == closing && !escaped {
                    quote = None;
                }
                escaped = c == '\\' && !escaped;
                continue;
            }
            if at_key && let Some(kind) = kind_value(&line[at..]) {
                return Some(kind);
            }
            match c {
                '"' | '\'' => quote = Some(c),
                '{' | '[' => depth += 1,
                '}' | ']' => depth -= 1,
                _ => {}
            }
            at_key = depth == 1 && matches!(c, '{' | ',');
        }
    }
    None
}

/// `X`, if the text starts with `kind: X`, quoted or not.
fn kind_value(text: &str) -> Option<&str> {
    const QUOTES: [char; 2] = ['"', '\''];
    let after_key = text.trim_start_matches(QUOTES).strip_prefix("kind")?;
    let after_colon = after_key
        .trim_start_matches(QUOTES)
        .trim_start()
        .strip_prefix(':')?;
    let value = after_colon.trim_start().trim_start_matches(QUOTES);
    value.split(|c: char| !c.is_alphanumeric()).next()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> [String; 3] {
        split(&[SourceFile::new("a.yaml", text)]).map(|pane| pane.text)
    }

    #[test]
    fn a_document_goes_by_its_own_kind() {
        for (document, pane) in [
            ("kind: Scenario # mine", Pane::Scenario),
            ("  a: 1\r\n  kind: 'Plugin'\r\n", Pane::Config),
            ("--- {a: {kind: Pod}, kind: ExtenderStub}", Pane::Config),
            ("{\"a\": \"\\\"{\",\n\"kind\":\"Scenario\"}", Pane::Scenario),
            ("items:\n- a: 1\n  kind: Plugin\nkind: List", Pane::Cluster),
            (
                "kind: ConfigMap\ndata:\n  a: |\n    kind: KubeSchedulerConfiguration",
                Pane::Config,
            ),
            ("kind: ConfigMap", Pane::Cluster),
            ("not: [yaml", Pane::Cluster),
        ] {
            assert_eq!(Pane::of(document), pane, "{document}");
        }
    }

    #[test]
    fn comments_stay_with_their_document_and_nodes_keep_their_order() {
        let text = "# top\n---\nkind: Plugin\n---\n# one\nkind: Node\n--- {kind: Scenario}\n---\nkind: Node # two";
        assert_eq!(
            texts(text),
            [
                "# top\n---\nkind: Plugin\n",
                "# one\nkind: Node\n---\nkind: Node # two",
                "--- {kind: Scenario}\n"
            ]
        );
    }

    #[test]
    fn a_download_opens_as_the_same_panes() {
        let text = "kind: Scenario\n---\n# why\nkind: Plugin\n---\nkind: Node\n---\nkind: Pod\n";
        assert_eq!(join(&split(&[SourceFile::new("a.yaml", text)])), text);
    }

    #[test]
    fn files_without_a_last_newline_do_not_run_together() {
        let files = ["kind: Node", "kind: Pod"].map(|text| SourceFile::new("a.yaml", text));
        assert_eq!(split(&files)[1].text, "kind: Node\n---\nkind: Pod");
    }

    #[test]
    fn what_was_typed_in_a_pane_stays_there() {
        let typed = Pane::ALL.map(|pane| SourceFile::new(pane.file_name(), "kind: Node"));
        assert_eq!(split(&typed), typed);
    }
}
