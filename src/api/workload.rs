//! Objects that make or select pods. Default spreading takes its selector from them.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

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
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReplicationControllerSpec {
    pub selector: Labels,
    pub template: Pod,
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
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UpdateStrategy {
    pub r#type: UpdateType,
    pub rolling_update: RollingUpdate,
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

/// How far a Job in a dump has come.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadStatus {
    pub succeeded: i32,
    pub failed: i32,
    /// Such as `0,3-5`.
    pub completed_indexes: String,
    pub conditions: Vec<Condition>,
}
