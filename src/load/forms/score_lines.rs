//! The scores in a scheduler's log at `-v=10`, as text or as JSON.

use indexmap::IndexMap;
use serde_json::{Map, Value as Json};

use crate::load::evidence::{LoggedNode, LoggedResources, ScoreLog};
use crate::load::pasted::is_klog;

const PLUGIN_SCORE: &str = "Plugin scored node for pod";
const TOTAL: &str = "Calculated node's final score for pod";
const RESOURCES: &str = "internal info for allocatable resources";
const BINDING: &str = "Attempting to bind pod to node";
const BOUND: &str = "Successfully bound pod to node";

pub(super) fn is_json_log(text: &str) -> bool {
    text.trim_start().starts_with("{\"ts\":")
}

/// `kubectl logs` may put a time or a pod's name ahead of the entry.
pub(super) fn is_log_line(line: &str) -> bool {
    is_json_log(line) || is_klog(line) || line.contains("] \"") && line.contains(".go:")
}

pub(super) struct LogLine(Map<String, Json>);

impl LogLine {
    pub fn read(line: &str) -> Option<Self> {
        [PLUGIN_SCORE, TOTAL, RESOURCES, BINDING, BOUND]
            .iter()
            .find(|it| line.contains(**it))?;
        Self::fields_of(line)
    }

    /// A text entry is its message in quotes, and then `key=value` for each field.
    pub fn fields_of(line: &str) -> Option<Self> {
        if is_json_log(line) {
            return serde_json::from_str(line).ok().map(Self);
        }
        let (mut fields, mut key, mut rest) = (Map::new(), "msg", line.split_once("] ")?.1);
        loop {
            // Older releases print a list or a map as Go does, without commas.
            if let Some(list) = rest.strip_prefix('[').or(rest.strip_prefix("map[")) {
                let figures = list.split(']').next()?.split([' ', ',', ':']);
                let figures: Vec<i64> = figures.filter_map(|it| it.parse().ok()).collect();
                fields.insert(key.to_owned(), figures.into());
            }
            let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Json>();
            if let Some(Ok(value)) = values.next() {
                fields.insert(key.to_owned(), value);
                rest = &rest[values.byte_offset()..];
            }
            let Some((before, after)) = rest.split_once('=') else {
                return Some(Self(fields));
            };
            (key, rest) = (before.rsplit(' ').next()?, after);
        }
    }

    pub fn has_a_score(&self) -> bool {
        self.0.contains_key("score") || self.0.contains_key("resourceScore")
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.as_str()
    }

    /// The JSON log has an object for what the text has as `namespace/name`.
    pub fn name_of(&self, key: &str) -> Option<String> {
        let value = self.0.get(key)?;
        let parts = [&value["namespace"], &value["name"], value];
        let name = Vec::from_iter(parts.iter().filter_map(|it| it.as_str())).join("/");
        (!name.is_empty()).then_some(name)
    }

    fn figures(&self, key: &str) -> Vec<i64> {
        let figures = match self.0.get(key) {
            Some(Json::Array(items)) => items.iter().collect(),
            Some(Json::Object(named)) => named.values().collect(),
            _ => Vec::new(),
        };
        figures.into_iter().filter_map(Json::as_i64).collect()
    }

    fn resources(&self) -> Option<LoggedResources> {
        let scorer = self.text("resourceAllocationScorer")?;
        let is_own = scorer.starts_with("NodeResources");
        Some(LoggedResources {
            plugin: if is_own { scorer } else { "NodeResourcesFit" }.to_owned(),
            allocatable: self.figures("allocatableResource"),
            requested: self.figures("requestedResource"),
            score: self.0.get("resourceScore")?.as_i64()?,
        })
    }
}

/// By pod and node. A pod that is scored again keeps only its last scores.
#[derive(Default)]
pub(super) struct ScoreLogs(IndexMap<String, (IndexMap<String, LoggedNode>, Option<String>)>);

impl ScoreLogs {
    pub fn len(&self) -> usize {
        self.0.values().filter(|it| !it.0.is_empty()).count()
    }

    pub fn add(&mut self, line: &LogLine) -> Option<()> {
        let (message, name) = (line.text("msg")?, line.name_of("node")?);
        let (nodes, chosen) = self.0.entry(line.name_of("pod")?).or_default();
        if !line.has_a_score() {
            *chosen = Some(name).filter(|_| message == BINDING || message == BOUND);
            return Some(());
        }
        if nodes.get(&name).is_some_and(|it| it.total.is_some()) {
            (*nodes, *chosen) = Default::default();
        }
        let node = nodes.entry(name.clone()).or_default();
        node.name = name;
        let score = line.0.get("score").and_then(Json::as_i64);
        match message {
            PLUGIN_SCORE => _ = node.scores.insert(line.text("plugin")?.to_owned(), score?),
            TOTAL => node.total = score,
            _ => {
                let resources = line.resources()?;
                node.resources.retain(|it| it.plugin != resources.plugin);
                node.resources.push(resources);
            }
        }
        Some(())
    }

    pub fn into_logs(self) -> Vec<ScoreLog> {
        let scored = self
            .0
            .into_iter()
            .filter(|(_, (nodes, _))| !nodes.is_empty());
        let log = |(pod, (nodes, chosen)): (_, (IndexMap<_, _>, _))| ScoreLog {
            pod,
            chosen,
            nodes: nodes.into_values().collect(),
        };
        scored.map(log).collect()
    }
}
