//! Renames whatever could tell whose scenario it is, and proves by a run that nothing else changed.

mod cel;
mod documents;
mod names;
mod proof;
mod survey;

use serde_json::{Value as Json, json};

use self::documents::Renamer;
use self::names::Names;
use self::proof::Outcome;
use self::survey::survey;
use super::link::{Snapshot, View};
use super::redact::{kept_documents, needed_files, written_anew};
use super::same_result::load_side_b;
use crate::base::{Diagnostic, SourceFile, listed};
use crate::config::Ties;
use crate::load::dump;
use crate::scenario::Scenario;

/// Each round can mend the ties, and the names of the pods of one more rollout.
const MAX_ROUNDS: usize = 8;

pub(super) struct Anonymous {
    pub snapshot: Snapshot,
    pub names: Names,
    /// The original's, and its own.
    pub verdicts: (String, String),
}

pub(super) fn anonymise(original: &Snapshot) -> Result<Anonymous, Diagnostic> {
    let needed = listed(needed_files(&original.files));
    if !needed.is_empty() {
        return Err(Diagnostic::error(format!(
            "a link does not hold {needed}, so only one problem of it can be made anonymous"
        )));
    }
    let documents = kept_documents(&original.files)?;
    let (outcome, scenario) = Outcome::of_files(&original.files);
    let side_b = scenario.and_then(|it| load_side_b(&original.files, &it));
    let task = Task {
        original,
        documents: documents.into_iter().map(Json::Array).collect(),
        outcome,
        side_b: side_b.as_ref().map(Outcome::of),
    };
    // An expression may look at a part of a long name, which is lost if that is replaced whole.
    (task.rename(true).or_else(|_| task.rename(false))).map_err(|difference| {
        Diagnostic::error(format!(
            "the result depends on the names: with others, {difference}"
        ))
    })
}

struct Task<'a> {
    original: &'a Snapshot,
    /// A list for each file.
    documents: Json,
    outcome: Outcome,
    side_b: Option<Outcome>,
}

impl Task<'_> {
    /// The error says what would differ.
    fn rename(&self, replaces_long_names: bool) -> Result<Anonymous, String> {
        let mut renamer = Renamer::new(survey(&self.documents, replaces_long_names));
        self.renamed_documents(&mut renamer);
        renamer.names.assign();
        let (mut has_ties, mut difference) = (false, String::new());
        for _ in 0..MAX_ROUNDS {
            let mut documents = self.renamed_documents(&mut renamer);
            if has_ties {
                self.add_ties(&mut documents, &renamer.names);
            }
            let files = documents.iter().enumerate().filter(|it| !it.1.is_empty());
            let files =
                files.map(|(index, it)| SourceFile::new(file_name(index), written_anew(it)));
            let files: Vec<_> = files.collect();
            let (outcome, scenario) = Outcome::of_files(&files);
            if self.outcome.teach_hashes(&outcome, &mut renamer.names) {
                continue;
            }
            match self.outcome.difference(&outcome, &renamer.names) {
                Some(found) if has_ties => return Err(found),
                Some(found) => (has_ties, difference) = (true, found),
                None => {
                    self.check_side_b(&files, scenario.as_ref(), &mut renamer.names)?;
                    let view = self.renamed_view(&mut renamer);
                    return Ok(Anonymous {
                        snapshot: Snapshot { files, view },
                        names: renamer.names,
                        verdicts: (self.outcome.verdict.clone(), outcome.verdict),
                    });
                }
            }
        }
        Err(difference)
    }

    fn renamed_documents(&self, renamer: &mut Renamer) -> Vec<Vec<Json>> {
        let mut rename = |json: &Json| {
            let mut renamed = renamer.document(json);
            let name = json["file"].as_str();
            let is_named =
                |it: &SourceFile| name.is_some_and(|name| dump::is_name_of(name, &it.name));
            if json["kind"] == dump::KIND {
                renamed["file"] = self
                    .original
                    .files
                    .iter()
                    .position(is_named)
                    .map(file_name)
                    .into();
            }
            renamed
        };
        let files = self.documents.as_array().into_iter().flatten();
        (files.map(|it| {
            it.as_array()
                .into_iter()
                .flatten()
                .map(&mut rename)
                .collect()
        }))
        .collect()
    }

    fn add_ties(&self, files: &mut Vec<Vec<Json>>, names: &Names) {
        let ties = self.outcome.ties(names).into_iter();
        let ties: Json = ties
            .map(|(pod, nodes)| (pod.as_str(), json!(nodes)))
            .collect();
        match files
            .iter_mut()
            .flatten()
            .find(|it| it["kind"] == "Scenario")
        {
            Some(header) => header["ties"] = ties,
            None => files.push(vec![
                json!({"apiVersion": "schedlab/v1", "kind": "Scenario", "ties": ties}),
            ]),
        }
    }

    /// A link has side A's ties only, so side B is shown to be the same but for its draws.
    fn check_side_b(
        &self,
        files: &[SourceFile],
        side_a: Option<&Scenario>,
        names: &mut Names,
    ) -> Result<(), String> {
        let (old, mut new) = match (&self.side_b, side_a.and_then(|it| load_side_b(files, it))) {
            (None, None) => return Ok(()),
            (Some(old), Some(new)) => (old, new),
            _ => return Err("only one of the two side Bs would be refused".to_owned()),
        };
        old.teach_hashes(&Outcome::of(&new), names);
        new.catalog.ties = Ties::new(old.ties(names).into_iter().collect());
        let difference = old.difference(&Outcome::of(&new), names);
        difference.map_or(Ok(()), |it| Err(format!("on side B {it}")))
    }

    /// A view may still name what the scenario no longer has, and that becomes `x`.
    fn renamed_view(&self, renamer: &mut Renamer) -> View {
        let mut json = json!(self.original.view);
        for value in json
            .as_object_mut()
            .into_iter()
            .flat_map(|it| it.values_mut())
        {
            *value = renamer.all_of(value);
        }
        let mut view: View = serde_json::from_value(json).unwrap_or_default();
        let is_a_word = |it: &String| it.bytes().all(|it| it.is_ascii_lowercase());
        view.tab = self.original.view.tab.clone().filter(is_a_word);
        // A step starts with a word of the page's own, and may go on to name a plugin.
        view.step = self.original.view.step.as_deref().and_then(|step| {
            let (place, rest) = step.split_at(step.find('/').unwrap_or(step.len()));
            let is_a_word = place.bytes().all(|it| it.is_ascii_alphabetic());
            is_a_word.then(|| format!("{place}{}", renamer.names.text(rest)))
        });
        view
    }
}

fn file_name(index: usize) -> String {
    format!("{}.yaml", index + 1)
}
