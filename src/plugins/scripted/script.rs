//! The `Plugin` document.

use std::fmt::Write;

use super::triggers::Trigger;
use crate::base::{Diagnostic, Point, PointSet, Span, Sym};
use crate::cel::Expression;
use crate::config::{PluginInfo, Provenance};
use crate::yaml::{UnknownField, Value};

const NORMALIZE: &str = "normalizeScore";
const OTHER_FIELDS: [&str; 8] = [
    "apiVersion",
    "kind",
    "metadata",
    "name",
    "description",
    "standIn",
    "events",
    NORMALIZE,
];

#[derive(Debug)]
pub struct Script {
    pub name: Sym,
    pub span: Span,
    description: Option<String>,
    pub is_stand_in: bool,
    expressions: [Option<Expression>; 12],
    pub(super) normalize: Option<Expression>,
    /// `None` means every event, as for an upstream plugin that registers none.
    pub(super) triggers: Option<Vec<Trigger>>,
}

/// The variables that an expression at this point can read.
fn variables(point: Point) -> &'static [&'static str] {
    match point {
        Point::PreEnqueue => &["pod", "args", "now", "nodes", "pods"],
        Point::QueueSort => &["a", "b", "args", "now"],
        Point::PreFilter | Point::PostFilter => &["pod", "args", "now", "state", "nodes", "pods"],
        Point::PreScore => &["pod", "feasible", "args", "now", "state", "nodes", "pods"],
        _ => &["pod", "node", "args", "now", "state", "nodes", "pods"],
    }
}

impl Script {
    /// `source` is the text of the document's file. `None` if the plugin has no name.
    pub fn read(document: &Value, source: &str, problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let fields = || Point::ALL.into_iter().map(Point::key).chain(OTHER_FIELDS);
        for entry in document
            .entries()
            .iter()
            .filter(|entry| fields().all(|field| field != entry.key))
        {
            let unknown = UnknownField {
                nearest: crate::base::nearest(&entry.key, fields()),
                ..UnknownField::at(entry, entry.key.to_string())
            };
            problems.push(unknown.explain(Diagnostic::error(format!(
                "unknown field {:?}",
                unknown.path
            ))));
        }
        let name = document.get("name").or(document
            .get("metadata")
            .and_then(|metadata| metadata.get("name")));
        let Some((name, span)) =
            name.and_then(|name| Some((name.text().filter(|text| !text.is_empty())?, name.span)))
        else {
            problems.push(Diagnostic::error("a Plugin needs a name").at(document.span));
            return None;
        };
        if let Some(entry) = document
            .entry(NORMALIZE)
            .filter(|_| document.get("score").is_none())
        {
            problems.push(
                Diagnostic::error("normalizeScore needs a score to normalize").at(entry.key_span),
            );
        }
        let triggers = document
            .get("events")
            .map(|events| Trigger::read_all(events, source, problems));
        let mut compile = |key, variables| {
            Expression::compile(document.get(key)?, source, variables)
                .map_err(|error| problems.push(error))
                .ok()
        };
        Some(Self {
            name: name.into(),
            span,
            description: document.text_at("description").map(str::to_owned),
            is_stand_in: document
                .get("standIn")
                .is_some_and(|value| value.to_json() == true),
            expressions: Point::ALL.map(|point| compile(point.key(), variables(point))),
            normalize: compile(
                NORMALIZE,
                &["score", "scores", "pod", "node", "args", "now", "state"],
            ),
            triggers,
        })
    }

    pub fn at(&self, point: Point) -> Option<&Expression> {
        self.expressions[point as usize].as_ref()
    }

    pub fn reads_clock(&self) -> bool {
        self.expressions
            .iter()
            .chain([&self.normalize])
            .flatten()
            .any(|expression| expression.reads("now"))
    }

    pub fn info(&self) -> PluginInfo {
        let (provenance, about) = match self.is_stand_in {
            true => (
                Provenance::StandIn,
                "Stands in for a plugin that schedlab does not have.",
            ),
            false => (Provenance::Scripted, "Declared in this scenario."),
        };
        let points = Point::ALL
            .into_iter()
            .filter(|&point| self.at(point).is_some())
            .collect();
        PluginInfo {
            name: self.name,
            points,
            about: self.description.clone().unwrap_or(about.to_owned()),
            provenance,
        }
    }
}

/// A `Plugin` that lets every pod through at these points.
pub fn stand_in_document(name: &str, points: PointSet) -> String {
    let mut text = format!(
        "apiVersion: schedlab/v1\nkind: Plugin\nname: {}\nstandIn: true\n",
        serde_json::Value::from(name)
    );
    for point in points.iter() {
        let expression = match point {
            Point::QueueSort => {
                "a.spec.priority > b.spec.priority || a.spec.priority == b.spec.priority && \
                 a.arrival < b.arrival"
            }
            Point::PostFilter => "false",
            Point::Score => "0",
            _ => "true",
        };
        writeln!(text, "{}: {expression}", point.key()).ok();
    }
    text
}
