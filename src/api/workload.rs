//! Objects that make or select pods. Default spreading takes its selector from them.

use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize};

use super::{
    Condition, IntOrPercent, Kind, LabelSelector, Labels, Object, ObjectMeta,
    PersistentVolumeClaim, Pod,
};
use crate::base::Sym;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Service {
    pub metadata: ObjectMeta,
    pub spec: ServiceSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    pub selector: Labels,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicationController {
    pub metadata: ObjectMeta,
    pub spec: ReplicationControllerSpec,
    pub status: WorkloadStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicationControllerSpec {
    pub selector: Labels,
    #[serde(deserialize_with = "shared_template")]
    pub template: Pod,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
}

/// A Deployment, ReplicaSet, StatefulSet, DaemonSet or Job. Each reads its own fields of the spec.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Workload {
    pub metadata: ObjectMeta,
    pub spec: WorkloadSpec,
    pub status: WorkloadStatus,
}

impl Workload {
    /// How many pods it runs at once: a Job's `parallelism`, and the others' `replicas`.
    pub fn replicas(&self) -> usize {
        let count = self.spec.replicas.or(self.spec.parallelism);
        count.unwrap_or(1).max(0) as usize
    }

    /// One with no containers is there only for its selector.
    pub fn makes_pods(&self) -> bool {
        !self.spec.template.spec.containers.is_empty() && !self.metadata.is_terminating()
    }

    /// The condition of this type, if it holds.
    pub(crate) fn condition(&self, kind: &str) -> Option<&Condition> {
        (self.status.conditions.iter()).find(|it| it.r#type == kind && it.status == "True")
    }

    /// The name of one of a StatefulSet's pods.
    pub fn pod_name(&self, ordinal: usize) -> String {
        format!("{}-{ordinal}", self.metadata.name)
    }

    pub fn ordinals(&self) -> std::ops::Range<usize> {
        let start = self.spec.ordinals.start.max(0) as usize;
        start..start + self.replicas()
    }

    /// The claims of one of a StatefulSet's pods, each with the name of its volume.
    pub fn claims_of(&self, pod: &str) -> impl Iterator<Item = (Sym, PersistentVolumeClaim)> {
        self.spec
            .volume_claim_templates
            .iter()
            .map(move |template| {
                let mut claim = template.clone();
                let metadata = &mut claim.metadata;
                metadata.name = format!("{}-{pod}", metadata.name).into();
                (metadata.namespace, metadata.span) = (self.metadata.namespace, self.metadata.span);
                metadata.labels.fill_from(&self.spec.selector.match_labels);
                (template.metadata.name, claim)
            })
    }
}

impl Kind {
    pub const WORKLOADS: [Kind; 5] = [
        Kind::DaemonSet,
        Kind::Deployment,
        Kind::ReplicaSet,
        Kind::StatefulSet,
        Kind::Job,
    ];
}

impl Object {
    /// A pod itself, or a workload's template.
    pub(crate) fn pod_or_template(&self) -> Option<&Pod> {
        match self {
            Self::Pod(pod) => Some(pod),
            Self::ReplicationController(controller) => Some(&controller.spec.template),
            _ => self.workload().map(|workload| &workload.spec.template),
        }
    }

    pub fn workload(&self) -> Option<&Rc<Workload>> {
        match self {
            Self::Deployment(workload)
            | Self::ReplicaSet(workload)
            | Self::StatefulSet(workload)
            | Self::DaemonSet(workload)
            | Self::Job(workload) => Some(workload),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<i32>,
    pub selector: LabelSelector,
    #[serde(deserialize_with = "shared_template")]
    pub template: Pod,
    pub min_ready_seconds: i32,
    /// A Deployment's.
    pub strategy: UpdateStrategy,
    pub paused: bool,
    /// A StatefulSet's or DaemonSet's.
    pub update_strategy: UpdateStrategy,
    pub pod_management_policy: PodManagementPolicy,
    pub volume_claim_templates: Vec<PersistentVolumeClaim>,
    pub ordinals: Ordinals,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parallelism: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub completions: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backoff_limit: Option<i32>,
    pub completion_mode: Sym,
    pub pod_replacement_policy: Sym,
    pub suspend: bool,
    /// The controller that runs a Job, if it is not the built-in one.
    pub managed_by: Sym,
    pub pod_failure_policy: PodFailurePolicy,
    pub persistent_volume_claim_retention_policy: ClaimRetention,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PodFailurePolicy {
    pub rules: Vec<PodFailureRule>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PodFailureRule {
    pub action: Sym,
    pub on_pod_conditions: Vec<Condition>,
}

/// Each is `Retain`, the default, or `Delete`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ClaimRetention {
    pub when_deleted: Sym,
    pub when_scaled: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "WrittenStrategy", into = "WrittenStrategy")]
pub struct UpdateStrategy {
    pub r#type: UpdateType,
    pub rolling_update: RollingUpdate,
    /// `type` is written and `rollingUpdate` is not. A StatefulSet then gets no default partition.
    #[serde(skip)]
    pub lacks_rolling_update: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename = "UpdateStrategy", rename_all = "camelCase")]
struct WrittenStrategy {
    r#type: Option<UpdateType>,
    rolling_update: Option<RollingUpdate>,
}

impl From<WrittenStrategy> for UpdateStrategy {
    fn from(written: WrittenStrategy) -> Self {
        Self {
            lacks_rolling_update: written.r#type.is_some() && written.rolling_update.is_none(),
            r#type: written.r#type.unwrap_or_default(),
            rolling_update: written.rolling_update.unwrap_or_default(),
        }
    }
}

impl From<UpdateStrategy> for WrittenStrategy {
    fn from(strategy: UpdateStrategy) -> Self {
        Self {
            r#type: Some(strategy.r#type),
            rolling_update: (!strategy.lacks_rolling_update).then_some(strategy.rolling_update),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UpdateType {
    #[default]
    #[serde(alias = "")]
    RollingUpdate,
    Recreate,
    OnDelete,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_surge: Option<IntOrPercent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrPercent>,
    pub partition: i32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PodManagementPolicy {
    #[default]
    #[serde(alias = "")]
    OrderedReady,
    Parallel,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Ordinals {
    pub start: i32,
}

/// How far a Job in a dump has come, and whether a ReplicaSet's pods are refused.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadStatus {
    pub succeeded: i32,
    pub failed: i32,
    /// Such as `0,3-5`.
    pub completed_indexes: String,
    pub conditions: Vec<Condition>,
}

fn shared_template<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Pod, D::Error> {
    let mut template = Pod::deserialize(deserializer)?;
    template.share_maps();
    Ok(template)
}
