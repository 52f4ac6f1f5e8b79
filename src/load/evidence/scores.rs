//! The `ScoreLog` document: one pod's scores, as a real scheduler logged them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::{Diagnostic, Order, listed};
use crate::load::own_documents::decode_strictly;
use crate::yaml::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ScoreLog {
    pub pod: String,
    /// The node that it was bound to, if the log goes that far.
    pub chosen: Option<String>,
    pub nodes: Vec<LoggedNode>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LoggedNode {
    pub name: String,
    pub total: Option<i64>,
    /// By plugin, times its weight.
    pub scores: BTreeMap<String, i64>,
    pub resources: Vec<LoggedResources>,
}

/// The working of a plugin that scores by resources. The log does not name them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct LoggedResources {
    pub plugin: String,
    pub requested: Vec<i64>,
    pub allocatable: Vec<i64>,
    /// Before its weight.
    pub score: i64,
}

impl LoggedNode {
    pub(crate) fn points(&self, plugin: &str) -> i64 {
        self.scores.get(plugin).copied().unwrap_or(0)
    }

    pub(crate) fn sum(&self) -> i64 {
        self.total.unwrap_or(
            self.scores
                .values()
                .fold(0, |sum, it| sum.saturating_add(*it)),
        )
    }
}

impl ScoreLog {
    /// With the best node first. Where only resources were logged, their scores stand in.
    pub(super) fn read(document: &Value, problems: &mut Vec<Diagnostic>) -> Option<Self> {
        let mut log: Self = decode_strictly(document, problems)?;
        if log.nodes.iter().all(|it| it.scores.is_empty()) {
            for node in &mut log.nodes {
                node.scores = node
                    .resources
                    .iter()
                    .map(|it| (it.plugin.clone(), it.score))
                    .collect();
            }
        }
        let chosen = log.chosen.as_ref();
        (log.nodes).order_by_key(|it| (std::cmp::Reverse(it.sum()), Some(&it.name) != chosen));
        (!log.nodes.is_empty()).then_some(log)
    }

    /// Those that tell the nodes apart come first. Also says how many of them there are.
    pub(crate) fn plugins(&self) -> (Vec<&str>, usize) {
        let names = self
            .nodes
            .iter()
            .flat_map(|it| it.scores.keys().map(String::as_str));
        let mut names = Vec::from_iter(std::collections::BTreeSet::from_iter(names));
        let is_flat = |plugin: &&str| {
            self.nodes.len() > 1
                && self
                    .nodes
                    .iter()
                    .all(|it| it.points(plugin) == self.nodes[0].points(plugin))
        };
        names.order_by_key(is_flat);
        let deciding = names.iter().filter(|it| !is_flat(it)).count();
        (names, deciding)
    }

    pub(crate) fn verdict(&self) -> String {
        let (pod, Some(best)) = (&self.pod, self.nodes.first()) else {
            return String::new();
        };
        let mut verdict = match self.nodes.get(1) {
            None => format!(
                "For {pod}, the log has only {}, with {}",
                best.name,
                best.sum()
            ),
            Some(next) if next.sum() == best.sum() => {
                format!(
                    "For {pod}, {} and {} tie at {}",
                    best.name,
                    next.name,
                    best.sum()
                )
            }
            Some(next) => {
                let leads = self
                    .plugins()
                    .0
                    .into_iter()
                    .filter(|it| best.points(it) > next.points(it));
                let leads = Some(listed(leads)).filter(|it| !it.is_empty());
                let by = leads.map(|it| format!(", on {it}")).unwrap_or_default();
                let (ours, theirs) = (best.sum(), next.sum());
                format!(
                    "For {pod}, {} leads {} by {ours} to {theirs}{by}",
                    best.name, next.name
                )
            }
        };
        if let Some(chosen) = &self.chosen {
            verdict += &format!("; it was bound to {chosen}");
        }
        verdict + "."
    }

    /// What the figures are, and what they leave out.
    pub(crate) fn remarks(&self) -> Vec<&'static str> {
        let requested = |node: &LoggedNode, plugin| {
            let logged = node.resources.iter().find(|it| it.plugin == plugin);
            logged.map(|it| it.requested.clone())
        };
        let counts_two_ways = self.nodes.iter().any(|node| {
            let [fit, balanced] = ["NodeResourcesFit", "NodeResourcesBalancedAllocation"]
                .map(|it| requested(node, it));
            fit.zip(balanced)
                .is_some_and(|(fit, balanced)| fit.get(..2) > balanced.get(..2))
        });
        let remarks = [
            (
                true,
                "These are the cluster's own figures, from its log. Nothing is simulated.",
            ),
            (
                self.nodes.iter().any(|it| it.total.is_none()),
                "The log lacks the totals, so other plugins and their weights may change the \
                 winner. The lines with \"Plugin scored node\" and \"final score\" have them.",
            ),
            (
                counts_two_ways,
                "NodeResourcesFit counts more than was requested, and is meant to: when it scores, \
                 a container with no request counts as 100m of cpu and 200Mi of memory. \
                 NodeResourcesBalancedAllocation counts the requests as written.",
            ),
        ];
        remarks
            .into_iter()
            .filter(|it| it.0)
            .map(|it| it.1)
            .collect()
    }
}
