//! Deals a file's documents out to the page's three editors, and joins them again.
//!
//! It works on text, so comments survive, and so do documents that do not parse.

use crate::api::Kind;
use crate::base::SourceFile;
pub use crate::yaml::continuation;
use crate::yaml::{append, documents, kind};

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
            Some("Scenario" | "WhatIf" | "Apply") => Pane::Scenario,
            Some(
                "KubeSchedulerConfiguration"
                | "SchedulerConfiguration"
                | "ExtenderStub"
                | "Plugin"
                | "Scheduler"
                | "Comparison",
            ) => Pane::Config,
            Some("ConfigMap") if document.contains("KubeSchedulerConfiguration") => Pane::Config,
            None if document.contains("\"componentconfig\"")
                || document.contains("Using component config")
                    && !document.contains("==== START logs") =>
            {
                Pane::Config
            }
            kind if kind
                .is_none_or(|it| !it.ends_with("List") && Kind::parse(it, None).is_none())
                && document.contains("kind: KubeSchedulerConfiguration")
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
    for document in files
        .iter()
        .flat_map(|file| documents(&file.text))
        .map(|(_, text)| text)
    {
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
        let text = "# top\n---\nkind: Plugin\n---\n# one\nkind: Node\n--- {kind: Scenario}\n---\n\
             kind: Node # two";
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
