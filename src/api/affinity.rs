//! A pod's wishes about nodes and about other pods.

use serde::{Deserialize, Serialize};

use super::{FieldError, LabelSelector, Node, NodeSelector, NodeSelectorTerm};
use crate::base::Sym;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Affinity {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_affinity: Option<NodeAffinity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod_affinity: Option<PodAffinity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod_anti_affinity: Option<PodAffinity>,
}

pub const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
pub const PREFERRED: &str = "preferredDuringSchedulingIgnoredDuringExecution";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<NodeSelector>,
    #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preferred: Vec<PreferredSchedulingTerm>,
}

impl NodeAffinity {
    /// The sum of the weights of the preferred terms that the node matches.
    pub fn preference(&self, node: &Node) -> i64 {
        self.preference_by(node, |key| node.metadata.label(key))
    }

    pub fn label_keys(&self) -> impl Iterator<Item = Sym> {
        let required = self.required.iter().flat_map(NodeSelector::terms);
        let terms = required.chain(self.preferred.iter().map(|term| &term.preference));
        terms.flat_map(NodeSelectorTerm::label_keys)
    }

    /// As `preference`, with the node's labels looked up by `label`.
    #[inline]
    pub fn preference_by(&self, node: &Node, label: impl Fn(Sym) -> Option<Sym> + Copy) -> i64 {
        let matching = self
            .preferred
            .iter()
            .filter(|term| term.preference.matches_by(node, label));
        matching.map(|term| i64::from(term.weight)).sum()
    }

    pub fn problems(&self, path: &str) -> Vec<FieldError> {
        let required = self
            .required
            .iter()
            .flat_map(|selector| selector.terms())
            .enumerate();
        let preferred = self
            .preferred
            .iter()
            .enumerate()
            .filter(|(_, term)| term.weight != 0);
        required
            .flat_map(|(index, term)| {
                term.problems(&format!("{path}.{REQUIRED}.nodeSelectorTerms[{index}]"))
            })
            .chain(preferred.flat_map(|(index, term)| {
                term.preference
                    .problems(&format!("{path}.{PREFERRED}[{index}]"))
            }))
            .collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PreferredSchedulingTerm {
    pub weight: i32,
    pub preference: NodeSelectorTerm,
}

/// Affinity and anti-affinity have the same shape.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodAffinity {
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution")]
    pub required: Vec<PodAffinityTerm>,
    #[serde(rename = "preferredDuringSchedulingIgnoredDuringExecution")]
    pub preferred: Vec<WeightedPodAffinityTerm>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WeightedPodAffinityTerm {
    pub weight: i32,
    pub pod_affinity_term: PodAffinityTerm,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodAffinityTerm {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<LabelSelector>,
    pub namespaces: Vec<Sym>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace_selector: Option<LabelSelector>,
    pub topology_key: Sym,
    pub match_label_keys: Vec<Sym>,
    pub mismatch_label_keys: Vec<Sym>,
}

pub const DO_NOT_SCHEDULE: &str = "DoNotSchedule";
pub const SCHEDULE_ANYWAY: &str = "ScheduleAnyway";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TopologySpreadConstraint {
    pub max_skew: i32,
    pub topology_key: Sym,
    pub when_unsatisfiable: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<LabelSelector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_domains: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_affinity_policy: Option<Sym>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_taints_policy: Option<Sym>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub match_label_keys: Vec<Sym>,
}
