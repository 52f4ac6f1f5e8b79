//! Nodes and their taints.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Condition, ObjectMeta, ResourceList};
use crate::base::Sym;
use crate::sym;

pub fn hostname_label() -> Sym {
    sym!("kubernetes.io/hostname")
}

pub fn zone_label() -> Sym {
    sym!("topology.kubernetes.io/zone")
}

pub fn region_label() -> Sym {
    sym!("topology.kubernetes.io/region")
}

pub fn beta_zone_label() -> Sym {
    sym!("failure-domain.beta.kubernetes.io/zone")
}

pub fn beta_region_label() -> Sym {
    sym!("failure-domain.beta.kubernetes.io/region")
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub metadata: ObjectMeta,
    pub spec: NodeSpec,
    pub status: NodeStatus,
}

impl Node {
    /// The older label wins, as in upstream's `GetZoneKey`.
    pub fn zone(&self) -> Option<Sym> {
        self.metadata
            .label(beta_zone_label())
            .or(self.metadata.label(zone_label()))
    }

    pub fn region(&self) -> Option<Sym> {
        self.metadata
            .label(beta_region_label())
            .or(self.metadata.label(region_label()))
    }

    /// The first taint that keeps a pod with these tolerations away.
    pub fn untolerated_taint(&self, tolerations: &[Toleration]) -> Option<&Taint> {
        let hard = |taint: &&Taint| {
            matches!(
                taint.effect,
                TaintEffect::NoSchedule | TaintEffect::NoExecute
            )
        };
        self.spec
            .taints
            .iter()
            .filter(hard)
            .find(|taint| !taint.is_tolerated(tolerations))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSpec {
    pub unschedulable: bool,
    pub taints: Vec<Taint>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeStatus {
    pub capacity: ResourceList,
    pub allocatable: ResourceList,
    pub conditions: Vec<Condition>,
    pub images: Vec<ContainerImage>,
    pub node_info: NodeSystemInfo,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSystemInfo {
    pub architecture: Sym,
    pub kubelet_version: Sym,
    pub operating_system: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerImage {
    pub names: Vec<Sym>,
    pub size_bytes: i64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Taint {
    pub key: Sym,
    pub value: Sym,
    pub effect: TaintEffect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TaintEffect {
    /// In a toleration, every effect.
    #[default]
    #[serde(rename = "")]
    Any,
    NoSchedule,
    PreferNoSchedule,
    NoExecute,
}

impl Taint {
    /// What cordoning a node amounts to.
    pub fn unschedulable() -> Self {
        Self {
            key: sym!("node.kubernetes.io/unschedulable"),
            value: sym!(""),
            effect: TaintEffect::NoSchedule,
        }
    }

    pub fn is_tolerated(&self, tolerations: &[Toleration]) -> bool {
        tolerations.iter().any(|toleration| {
            (toleration.effect == TaintEffect::Any || toleration.effect == self.effect)
                && (toleration.key == self.key || toleration.key.is_empty())
                && (toleration.operator == TolerationOperator::Exists
                    || toleration.value == self.value)
        })
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let equals = if self.value.is_empty() { "" } else { "=" };
        write!(f, "{}{equals}{}:{:?}", self.key, self.value, self.effect)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Toleration {
    pub key: Sym,
    pub operator: TolerationOperator,
    pub value: Sym,
    pub effect: TaintEffect,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TolerationOperator {
    #[default]
    #[serde(alias = "")]
    Equal,
    Exists,
}
