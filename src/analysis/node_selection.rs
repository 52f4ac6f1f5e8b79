//! A label selector for nodes, written as `kubectl -l` takes it.

use crate::api::{LabelSelector, Node, selector_from_text};
use crate::cluster::Cluster;

pub(super) struct NodeSelection(LabelSelector);

impl NodeSelection {
    /// Choosing no node is an error, since all of none would pass any check.
    pub fn among(text: &str, cluster: &Cluster) -> Result<Self, String> {
        let example = "pool=general, pool!=gpu, zone in (a,b), gpu or !gpu";
        let selector = selector_from_text(text)
            .map_err(|term| format!("{term:?} is no label selector, such as {example}"))?;
        let selection = Self(serde_json::from_value(selector).map_err(|it| it.to_string())?);
        match cluster.nodes().any(|it| selection.matches(&it.node)) {
            true => Ok(selection),
            false if selection.0.is_empty() => Err("the cluster has no nodes".to_owned()),
            false => Err(format!("no node matches {text}")),
        }
    }

    pub fn matches(&self, node: &Node) -> bool {
        self.0.matches(&node.metadata.labels)
    }
}
