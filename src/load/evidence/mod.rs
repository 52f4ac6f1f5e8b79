//! What a real cluster said: its messages and its logged scores. They are explained as they are,
//! with no simulation, so they need no nodes.

mod message;
mod other_messages;
mod reasons;
mod scores;

use serde::{Deserialize, Serialize};

pub use self::message::{Explained, Reason, Stage, explain};
pub(crate) use self::message::{is_from_the_scheduler, start_of_message};
pub(crate) use self::reasons::command_for;
pub use self::scores::{LoggedNode, LoggedResources, ScoreLog};
use super::own_documents::decode_strictly;
use crate::base::{Code, Diagnostic, Edit, Problem, Severity, SourceFile};
use crate::yaml::{Value, is_json, read};

pub(crate) const MESSAGE_KIND: &str = "EventMessage";
pub(crate) const SCORES_KIND: &str = "ScoreLog";
const MAX_MESSAGES: usize = 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Evidence {
    pub messages: Vec<Explained>,
    pub scores: Vec<ScoreLog>,
    /// There is nothing to simulate, so this is the whole answer.
    pub stands_alone: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EventMessage {
    pod: Option<String>,
    message: String,
}

impl Evidence {
    /// `lack` is the error that there are no nodes, if loading the files gave no other. It becomes
    /// a note if there is evidence, which then stands alone.
    pub(super) fn of(files: &[SourceFile], lack: Option<&mut Diagnostic>) -> Option<Self> {
        let mut evidence = Self {
            stands_alone: lack.is_some(),
            ..Self::default()
        };
        for file in files {
            let has_some = || {
                [MESSAGE_KIND, SCORES_KIND]
                    .iter()
                    .any(|it| file.text.contains(it))
            };
            if lack.is_some() || !is_json(&file.text) && has_some() {
                // Loading has reported whatever is wrong.
                _ = read(&file.text, 0, &mut |it, _| {
                    evidence.add(&it, &mut Vec::new())
                });
            }
        }
        if evidence.is_empty() {
            return None;
        }
        lack.into_iter().for_each(|it| it.severity = Severity::Note);
        Some(evidence)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.messages.is_empty() && self.scores.is_empty()
    }

    pub(super) fn add(&mut self, document: &Value, problems: &mut Vec<Diagnostic>) {
        let event = match document.text_at("kind") {
            Some(MESSAGE_KIND) => decode_strictly(document, problems),
            Some(SCORES_KIND) => return self.scores.extend(ScoreLog::read(document, problems)),
            _ if self.stands_alone => message_in_event(document).or(message_in_status(document)),
            _ => None,
        };
        if let Some(EventMessage { pod, message }) = event
            && self.messages.len() < MAX_MESSAGES
            && self.messages.iter().all(|it| it.message != message)
        {
            self.messages.push(explain(&message, pod.as_deref()));
        }
    }
}

pub(super) fn is_failure_event(document: &Value) -> bool {
    document.text_at("reason") == Some("FailedScheduling")
}

/// An Event of `v1`, or of `events.k8s.io`.
fn message_in_event(event: &Value) -> Option<EventMessage> {
    is_failure_event(event).then_some(())?;
    Some(EventMessage {
        pod: event
            .get("involvedObject")
            .or(event.get("regarding"))
            .map(full_name),
        message: event
            .text_at("message")
            .or(event.text_at("note"))?
            .to_owned(),
    })
}

fn full_name(named: &Value) -> String {
    let names = ["namespace", "name"].map(|it| named.text_at(it));
    Vec::from_iter(names.into_iter().flatten()).join("/")
}

fn message_in_status(pod: &Value) -> Option<EventMessage> {
    let mut conditions = pod.at("status.conditions")?.items().iter();
    let scheduled = conditions.find(|it| it.text_at("type") == Some("PodScheduled"))?;
    Some(EventMessage {
        pod: pod.get("metadata").map(full_name),
        message: scheduled.text_at("message")?.to_owned(),
    })
}

/// Made-up nodes are of no use to someone who asks about a real cluster's message.
pub(super) fn lack_of_nodes(has_a_message: bool) -> Problem {
    let error = Diagnostic::error("there are no nodes to play this on")
        .hint("add the output of: kubectl describe nodes");
    let text = "apiVersion: schedlab/v1\nkind: NodeTemplate\nmetadata: {name: worker}\ncount: 3\n\
        zones: [a, b, c]\nstatus:\n  allocatable: {cpu: 4, memory: 16Gi, pods: 110}\n";
    let error = match has_a_message {
        true => error,
        false => error.fix(
            "Add three made-up nodes",
            vec![Edit::AddDocuments { text: text.into() }],
        ),
    };
    error.code(Code::NoNodes)
}
