//! Objects that set rules for pods: priorities, runtimes, default requests and disruption budgets.

use serde::{Deserialize, Serialize};

use super::{
    LabelSelector, Labels, ObjectMeta, PreemptionPolicy, ResourceList, SymMap, Timestamp,
    Toleration,
};
use crate::base::Sym;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PriorityClass {
    pub metadata: ObjectMeta,
    pub value: i32,
    pub global_default: bool,
    pub preemption_policy: PreemptionPolicy,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuntimeClass {
    pub metadata: ObjectMeta,
    pub overhead: Overhead,
    pub scheduling: RuntimeScheduling,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Overhead {
    pub pod_fixed: ResourceList,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuntimeScheduling {
    pub node_selector: Labels,
    pub tolerations: Vec<Toleration>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LimitRange {
    pub metadata: ObjectMeta,
    pub spec: LimitRangeSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LimitRangeSpec {
    pub limits: Vec<LimitRangeItem>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LimitRangeItem {
    pub r#type: Sym,
    pub max: ResourceList,
    pub min: ResourceList,
    pub default: ResourceList,
    pub default_request: ResourceList,
    pub max_limit_request_ratio: ResourceList,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodDisruptionBudget {
    pub metadata: ObjectMeta,
    pub spec: BudgetSpec,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<BudgetStatus>,
}

impl PodDisruptionBudget {
    pub(crate) fn covers(&self, pod: &ObjectMeta) -> bool {
        pod.namespace == self.metadata.namespace
            && (self.spec.selector.as_ref()).is_some_and(|it| it.matches(&pod.labels))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selector: Option<LabelSelector>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_available: Option<IntOrPercent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrPercent>,
    pub unhealthy_pod_eviction_policy: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BudgetStatus {
    pub disruptions_allowed: i32,
    pub disrupted_pods: SymMap<Timestamp>,
    pub current_healthy: i32,
    pub desired_healthy: i32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_pods: Option<i32>,
}

/// A gang of pods, from kubernetes-sigs/scheduler-plugins.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodGroup {
    pub metadata: ObjectMeta,
    pub spec: PodGroupSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodGroupSpec {
    pub min_member: i32,
    pub min_resources: ResourceList,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schedule_timeout_seconds: Option<i32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "serde_json::Value", into = "serde_json::Value")]
pub enum IntOrPercent {
    Int(u32),
    Percent(u32),
}

impl IntOrPercent {
    pub fn rounded_down(self, total: usize) -> usize {
        match self {
            Self::Int(count) => count as usize,
            Self::Percent(percent) => (u64::from(percent) * total as u64 / 100) as usize,
        }
    }

    pub fn rounded_up(self, total: usize) -> usize {
        match self {
            Self::Int(count) => count as usize,
            Self::Percent(percent) => (u64::from(percent) * total as u64).div_ceil(100) as usize,
        }
    }
}

impl TryFrom<serde_json::Value> for IntOrPercent {
    type Error = String;

    fn try_from(value: serde_json::Value) -> Result<Self, String> {
        let count = value
            .as_u64()
            .and_then(|count| count.try_into().ok())
            .map(Self::Int);
        let percent = || {
            Some(Self::Percent(
                value.as_str()?.strip_suffix('%')?.parse().ok()?,
            ))
        };
        count
            .or_else(percent)
            .ok_or_else(|| format!("{value} is neither a count nor a percentage such as \"25%\""))
    }
}

impl From<IntOrPercent> for serde_json::Value {
    fn from(value: IntOrPercent) -> Self {
        match value {
            IntOrPercent::Int(count) => count.into(),
            IntOrPercent::Percent(percent) => format!("{percent}%").into(),
        }
    }
}
