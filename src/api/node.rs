//! Nodes and their taints.

use std::cmp::Ordering;
use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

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

    /// The status of a condition: `True`, `False` or `Unknown`.
    pub(crate) fn condition(&self, kind: &str) -> Option<&'static str> {
        let mut conditions = self.status.conditions.iter();
        Some(conditions.find(|it| it.r#type == kind)?.status.as_str())
    }

    pub(crate) fn has_taint(&self, key: Sym) -> bool {
        self.spec.taints.iter().any(|taint| taint.key == key)
    }

    /// Whether its kubelet starts and stops pods. A fixture need not spell out its conditions.
    pub(crate) fn is_ready(&self) -> bool {
        let mut conditions = self.status.conditions.iter();
        match conditions.find(|it| it.r#type == sym!("Ready")) {
            Some(ready) => ready.status == sym!("True"),
            None => !self.has_taint(sym!("node.kubernetes.io/unreachable")),
        }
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub declared_features: Vec<Sym>,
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
        tolerations.iter().any(|it| it.tolerates(self))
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toleration_seconds: Option<i64>,
}

impl Toleration {
    /// For every value of the key, and for ever.
    pub(crate) fn of_key(key: Sym, effect: TaintEffect) -> Self {
        Self {
            key,
            operator: TolerationOperator::Exists,
            effect,
            ..Self::default()
        }
    }

    pub(crate) fn tolerates(&self, taint: &Taint) -> bool {
        (self.effect == TaintEffect::Any || self.effect == taint.effect)
            && (self.key == taint.key || self.key.is_empty())
            && match self.operator {
                TolerationOperator::Equal => self.value == taint.value,
                TolerationOperator::Exists => true,
                TolerationOperator::Gt => self.order_of(taint) == Some(Ordering::Greater),
                TolerationOperator::Lt => self.order_of(taint) == Some(Ordering::Less),
            }
    }

    pub(crate) fn compares(&self) -> bool {
        matches!(
            self.operator,
            TolerationOperator::Gt | TolerationOperator::Lt
        )
    }

    /// Of the taint's value to this one, if both are integers with no plus sign or leading zero.
    #[cold]
    fn order_of(&self, taint: &Taint) -> Option<Ordering> {
        let number = |text: Sym| {
            text.parse::<i64>()
                .ok()
                .filter(|it| text == it.to_string().as_str())
        };
        Some(number(taint.value)?.cmp(&number(self.value)?))
    }
}

pub(crate) const COMPARISONS_NEED_A_GATE: &str = "Gt and Lt need Kubernetes 1.35 or later, \
    with the feature gate TaintTolerationComparisonOperators";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub enum TolerationOperator {
    #[default]
    Equal,
    Exists,
    Gt,
    Lt,
}

/// The refusal lists only the operators that need no feature gate, as the API server's does.
impl<'de> Deserialize<'de> for TolerationOperator {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Sym::deserialize(deserializer)?.as_str() {
            "" | "Equal" => Ok(Self::Equal),
            "Exists" => Ok(Self::Exists),
            "Gt" => Ok(Self::Gt),
            "Lt" => Ok(Self::Lt),
            other => Err(de::Error::unknown_variant(other, &["Equal", "Exists"])),
        }
    }
}
