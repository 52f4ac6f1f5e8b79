//! A link with just one problem in it, or with no names, and the proof that its verdict holds.

use serde::{Deserialize, Serialize};

use super::anonymise::anonymise;
use super::link::{Snapshot, View};
use super::redact::redact;
use super::reduce::reduce;
use super::same_result::{OPTIONS, load_with_stand_ins};
use super::verdict::Verdict;
use crate::analysis::Input;
use crate::base::{Diagnostic, counted};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Choices {
    /// A pod as `namespace/name`, a workload as `Kind/namespace/name`, or a name that only one has.
    pub only: Option<String>,
    pub anonymous: bool,
    pub view: View,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Prepared {
    pub snapshot: Snapshot,
    /// That of the input. Both verdicts are empty if neither choice is made.
    pub original_verdict: String,
    /// That of the snapshot's files, which were run as they are written.
    pub verdict: String,
    /// What was done, and what may differ.
    pub notes: Vec<String>,
}

/// Leaves out what [`redact`] does, and more as `choices` ask. Refuses if
/// the verdict would change.
pub fn prepare(input: &Input, choices: &Choices) -> Result<Prepared, Diagnostic> {
    let mut input = input.clone();
    input.options = OPTIONS;
    let (mut prepared, mut subject) = (Prepared::default(), None);
    prepared.snapshot.view = choices.view.clone();
    if let Some(name) = &choices.only {
        let reduced = reduce(&input, name)?;
        prepared.notes.push(format!(
            "Kept {} of {}, without the fields that scheduling does not read.{}",
            reduced.kept,
            counted(reduced.of, "object"),
            match reduced.is_cut_short {
                true => " The search reached its limit, so fewer may do.",
                false => "",
            }
        ));
        prepared.notes.push(reduced.original.caveat().to_owned());
        if let [first, ..] = &reduced.lost_warnings[..] {
            prepared.notes.push(format!(
                "The input has {}, and the link has fewer. The first: {first}.",
                counted(reduced.lost_warnings.len(), "warning")
            ));
        }
        prepared.snapshot.view = View {
            tab: choices.view.tab.clone(),
            step: choices.view.step.clone(),
            pod: reduced.subject.pod().map(String::from),
            ..View::default()
        };
        (prepared.original_verdict, prepared.verdict) = (reduced.original.text, reduced.text);
        (input.files, subject) = (vec![reduced.file], Some(reduced.subject));
    }
    prepared.snapshot.files = input.files;
    if !choices.anonymous {
        if subject.is_none() {
            prepared.snapshot.files = redact(&prepared.snapshot.files)?.files;
        }
        return Ok(prepared);
    }
    let anonymous = anonymise(&prepared.snapshot)?;
    (prepared.original_verdict, prepared.verdict) = match subject {
        None => anonymous.verdicts,
        Some(subject) => {
            let subject = subject.renamed(&mut |it| anonymous.names.as_run(it));
            let scenario = load_with_stand_ins(&anonymous.snapshot.files);
            let verdict = scenario.and_then(|it| Verdict::of(&subject, &it));
            let verdict = verdict
                .filter(|it| anonymous.names.say_the_same(&prepared.verdict, &it.text))
                .ok_or(Diagnostic::error("with other names the cause would differ"))?;
            (prepared.original_verdict, verdict.text)
        }
    };
    prepared.snapshot = anonymous.snapshot;
    prepared.notes.push(
        "Names, namespaces, labels, images, handles and CEL literals are renamed, and comments \
         and titles are gone. Numbers, times and well-known keys stay."
            .to_owned(),
    );
    Ok(prepared)
}
