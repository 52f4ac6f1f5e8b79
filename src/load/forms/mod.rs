//! Turns what people have in hand into ordinary documents: `kubectl describe`, `kubectl get`
//! tables, event messages, a scheduler's log, and YAML that was marked up in being copied.

mod as_copied;
mod described_node;
mod described_pod;
mod description;
mod event_lines;
mod mistaken;
mod parts;
mod score_lines;
mod sketches;
mod tables;

use indexmap::IndexMap;
use serde_json::json;

use self::description::{Description, Subject};
use self::event_lines::EventLine;
pub(super) use self::mistaken::explain_refusal;
use self::parts::Part;
use self::score_lines::ScoreLogs;
use self::sketches::{Sketches, document};
use super::evidence::{MESSAGE_KIND, SCORES_KIND};
use crate::base::{SourceFile, counted, listed};
use crate::yaml::{append, documents, is_json, kind};

/// Of a long log or list of events, the last this many pods are kept.
const MAX_PODS_TOLD_OF: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Reading {
    /// The files as they were given, less what `documents` now stands for.
    pub files: Vec<SourceFile>,
    /// YAML.
    pub documents: String,
    /// A sentence on what was read, and what was not.
    pub summary: String,
    /// The index of the first file that changed.
    first_changed: usize,
}

impl Reading {
    /// The documents go to the file that they came from, or to the first of those.
    pub fn into_files(mut self) -> Vec<SourceFile> {
        if !self.documents.is_empty() {
            let file = &mut self.files[self.first_changed];
            append(&mut file.text, &self.documents);
            file.name += " (as read)";
        }
        self.files
    }
}

/// `None` if the files are plain YAML or JSON, or nothing that is known.
pub fn read(files: &[SourceFile]) -> Option<Reading> {
    let (mut found, mut changed) = (Found::default(), Vec::new());
    for file in files {
        let tidied = as_copied::tidy(&file.text);
        found
            .markings
            .extend(tidied.iter().flat_map(|it| &it.markings));
        let tidied = tidied.map(|it| it.text);
        changed.push(
            found
                .take_from(tidied.as_ref().unwrap_or(&file.text))
                .or(tidied),
        );
    }
    let first_changed = changed.iter().position(Option::is_some)?;
    let as_changed = |(file, text): (&SourceFile, Option<String>)| {
        SourceFile::new(&file.name, text.unwrap_or_else(|| file.text.clone()))
    };
    let mut files: Vec<_> = files.iter().zip(changed).map(as_changed).collect();
    let summary = found.summary();
    Some(Reading {
        documents: found.into_documents(&mut files),
        files,
        summary,
        first_changed,
    })
}

/// Whether [`read`] has a use for a file that starts with this text.
pub(crate) fn are_in(text: &str) -> bool {
    Found::default().take_from(text).is_some()
}

#[derive(Default)]
struct Found {
    sketches: Sketches,
    /// The last of each pod, or each different one where no pod is named.
    events: IndexMap<String, EventLine>,
    scores: ScoreLogs,
    markings: Vec<&'static str>,
    /// The names of described objects that are neither nodes nor pods.
    unread: Vec<String>,
    descriptions: usize,
    skipped_lines: usize,
}

impl Found {
    /// Returns the YAML that is left, if anything was taken.
    fn take_from(&mut self, text: &str) -> Option<String> {
        if is_json(text) && !score_lines::is_json_log(text) {
            return None;
        }
        let documents = documents(text);
        let forms: Vec<_> = documents
            .iter()
            .map(|(_, it)| parts::with_forms(it))
            .collect();
        forms.iter().any(Option::is_some).then_some(())?;
        let mut left = String::new();
        for ((_, document), parts) in documents.iter().zip(forms) {
            match parts {
                Some(parts) => parts.into_iter().for_each(|it| self.take(it, &mut left)),
                None => append(&mut left, document),
            }
        }
        Some(left)
    }

    fn take(&mut self, part: Part, left: &mut String) {
        match part {
            Part::Yaml(text) => append(left, &text),
            Part::Described(description) => self.take_description(&description),
            Part::Table(table) => self.sketches.extend(table.sketches()),
            Part::Event(event) => self.take_event(event),
            Part::Score(line) => _ = self.scores.add(&line),
            Part::Skipped => self.skipped_lines += 1,
        }
    }

    fn take_description(&mut self, description: &Description) {
        let mut events = description.events();
        self.descriptions += 1;
        match description.subject() {
            Subject::Node => {
                let unnamed = format!("node-{}", self.descriptions);
                self.sketches
                    .extend(described_node::read(description, &unnamed));
            }
            Subject::Pod => {
                let unnamed = format!("pod-{}", self.descriptions);
                let failure = events.iter().rfind(|it| it.is_from_the_scheduler);
                self.sketches
                    .extend([described_pod::read(description, &unnamed, failure)]);
                events.retain(|it| !it.is_from_the_scheduler);
            }
            Subject::Other => self.unread.extend(description.name().map(str::to_owned)),
        }
        events.into_iter().for_each(|it| self.take_event(it));
    }

    fn take_event(&mut self, event: EventLine) {
        let pod = event.pod.clone().filter(|_| event.is_from_the_scheduler);
        self.events
            .insert(pod.unwrap_or(event.message.clone()), event);
    }

    fn summary(&self) -> String {
        let counts = [
            (self.sketches.count("Node"), "node"),
            (self.sketches.count("Pod"), "pod"),
            (self.events.len().min(MAX_PODS_TOLD_OF), "message"),
            (self.scores.len().min(MAX_PODS_TOLD_OF), "score log"),
        ];
        let read = counts.into_iter().filter(|it| it.0 > 0);
        let read = listed(read.map(|(count, noun)| counted(count, noun)));
        let earlier = [self.events.len(), self.scores.len()];
        let earlier: usize = earlier
            .iter()
            .map(|it| it.saturating_sub(MAX_PODS_TOLD_OF))
            .sum();
        let (markings, unread) = (listed(self.markings.iter()), listed(&self.unread));
        let clauses = [
            (!read.is_empty(), format!("read {read} from the text")),
            (!markings.is_empty(), format!("took out {markings}")),
            (
                earlier > 0,
                format!("left out {}", counted(earlier, "earlier message or log")),
            ),
            (
                self.skipped_lines > 0,
                format!("skipped {}", counted(self.skipped_lines, "line")),
            ),
            (
                !unread.is_empty(),
                format!("{unread} can be read only from kubectl get -o yaml"),
            ),
        ];
        Vec::from_iter(clauses.into_iter().filter(|it| it.0).map(|it| it.1)).join("; ")
    }

    /// Takes from `files` the objects of earlier readings, to which this one may add.
    fn into_documents(mut self, files: &mut [SourceFile]) -> String {
        let mut text = String::new();
        if self.sketches.is_empty() && self.events.is_empty() && self.scores.len() == 0 {
            return text;
        }
        let has_scenario = |file: &SourceFile| {
            documents(&file.text)
                .iter()
                .any(|(_, it)| kind(it) == Some("Scenario"))
        };
        if let Some(release) = self.sketches.release()
            && !files.iter().any(has_scenario)
        {
            append(
                &mut text,
                &own_document("Scenario", json!({"kubernetes": release})),
            );
        }
        self.sketches.merge_with(files);
        self.events.retain(|_, event| !self.sketches.record(event));
        for event in last_few(self.events.into_values().collect()) {
            let fields = json!({"pod": event.pod, "message": event.message});
            append(&mut text, &own_document(MESSAGE_KIND, fields));
        }
        for log in last_few(self.scores.into_logs()) {
            append(&mut text, &own_document(SCORES_KIND, json!(log)));
        }
        self.sketches.write(&mut text);
        text
    }
}

fn last_few<T>(mut all: Vec<T>) -> Vec<T> {
    all.split_off(all.len().saturating_sub(MAX_PODS_TOLD_OF))
}

fn own_document(kind: &str, fields: serde_json::Value) -> String {
    format!(
        "apiVersion: schedlab/v1\nkind: {kind}\n{}",
        document(fields)
    )
}
