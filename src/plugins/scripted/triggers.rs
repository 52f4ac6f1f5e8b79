//! A `Plugin`'s `events`: what requeues the pods that it rejected.

use crate::api::Kind;
use crate::base::{Diagnostic, nearest};
use crate::cel::Expression;
use crate::cluster::Action;
use crate::yaml::Value;

/// Upstream's `ActionType`s, and the one kind that each of the narrow ones is for.
const ACTIONS: [(&str, Action, Option<Kind>); 13] = [
    ("Add", Action::ADD, None),
    ("Delete", Action::DELETE, None),
    ("Update", Action::UPDATE, None),
    ("All", Action::ALL, None),
    (
        "UpdateNodeAllocatable",
        Action::ALLOCATABLE,
        Some(Kind::Node),
    ),
    ("UpdateNodeLabel", Action::LABEL, Some(Kind::Node)),
    ("UpdateNodeTaint", Action::TAINT, Some(Kind::Node)),
    ("UpdateNodeCondition", Action::CONDITION, Some(Kind::Node)),
    ("UpdateNodeAnnotation", Action::ANNOTATION, Some(Kind::Node)),
    ("UpdatePodLabel", Action::LABEL, Some(Kind::Pod)),
    ("UpdatePodScaleDown", Action::SCALE_DOWN, Some(Kind::Pod)),
    ("UpdatePodToleration", Action::TOLERATION, Some(Kind::Pod)),
    (
        "UpdatePodSchedulingGatesEliminated",
        Action::GATES_REMOVED,
        Some(Kind::Pod),
    ),
];

#[derive(Debug)]
pub struct Trigger {
    pub kind: Kind,
    pub action: Action,
    /// The queueing hint.
    pub when: Option<Expression>,
}

impl Trigger {
    pub fn read_all(events: &Value, source: &str, problems: &mut Vec<Diagnostic>) -> Vec<Self> {
        let items = if events.type_name() == "array" {
            events.items()
        } else {
            std::slice::from_ref(events)
        };
        items
            .iter()
            .filter_map(|item| {
                Self::read(item, source)
                    .map_err(|error| problems.push(error))
                    .ok()
            })
            .collect()
    }

    fn read(item: &Value, source: &str) -> Result<Self, Diagnostic> {
        let shape = "write Node/Add, or {event: Pod/Delete, when: EXPRESSION}";
        if let Some(entry) = item
            .entries()
            .iter()
            .find(|entry| !matches!(entry.key.as_ref(), "event" | "when"))
        {
            return Err(Diagnostic::error(format!("unknown field {:?}", entry.key))
                .at(entry.key_span)
                .hint(shape));
        }
        let event = item.get("event").unwrap_or(item);
        let name = event.text().unwrap_or_default();
        let all: Vec<(String, Kind, Action)> = Kind::ALL
            .iter()
            .filter(|&&kind| crate::cluster::Change::is_watchable(kind))
            .flat_map(|&kind| {
                ACTIONS
                    .into_iter()
                    .filter(move |(.., only)| only.is_none_or(|only| only == kind))
                    .map(move |(action_name, action, _)| {
                        (format!("{}/{action_name}", kind.name()), kind, action)
                    })
            })
            .collect();
        let &(_, kind, action) = all
            .iter()
            .find(|(known, ..)| known == name)
            .ok_or_else(|| {
                let hint = nearest(name, all.iter().map(|(known, ..)| known.as_str()))
                    .map_or(shape.to_owned(), |likely| format!("did you mean {likely}?"));
                Diagnostic::error(format!("unknown event {name:?}"))
                    .at(event.span)
                    .hint(hint)
            })?;
        let when = item
            .get("when")
            .map(|when| Expression::compile(when, source, &["pod", "old", "new", "args", "now"]))
            .transpose()?;
        Ok(Self { kind, action, when })
    }
}
