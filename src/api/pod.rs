//! Pods.

use serde::{Deserialize, Serialize};

use super::{
    Affinity, Condition, Labels, Node, NodeAffinity, NodeSelector, ObjectMeta, ResourceList,
    Timestamp, Toleration, TopologySpreadConstraint, Volume,
};
use crate::base::{SimTime, Sym, footprint};
use crate::sym;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Pod {
    pub metadata: ObjectMeta,
    pub spec: PodSpec,
    pub status: PodStatus,
}

impl Pod {
    pub fn priority(&self) -> i32 {
        self.spec.priority.unwrap_or(0)
    }

    pub fn is_assigned(&self) -> bool {
        !self.spec.node_name.is_empty()
    }

    /// A finished pod holds nothing, and the scheduler never hears of it.
    pub fn is_finished(&self) -> bool {
        [sym!("Succeeded"), sym!("Failed")].contains(&self.status.phase)
    }

    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.status
            .conditions
            .iter()
            .find(|condition| condition.r#type == kind)
    }

    /// The names of all its claims, the ephemeral ones too.
    pub(crate) fn claim_names(&self) -> impl Iterator<Item = Sym> {
        (self.spec.volumes.iter()).filter_map(|volume| volume.claim_name(self))
    }

    /// The name of the ResourceClaim that was made for one of its `resourceClaims`.
    pub(crate) fn generated_claim(&self, entry: Sym) -> Option<Sym> {
        let mut statuses = self.status.resource_claim_statuses.iter();
        Some(statuses.find(|it| it.name == entry)?.resource_claim_name)
    }

    /// Those of its `resourceClaims` whose claims are still to be made from templates.
    pub(crate) fn entries_without_claim(&self) -> impl Iterator<Item = &PodResourceClaim> {
        self.spec.claim_sources.iter().filter(|it| {
            !it.resource_claim_template_name.is_empty() && self.generated_claim(it.name).is_none()
        })
    }

    /// Roughly the memory that a run needs for it, with its records.
    pub(crate) fn bytes_in_a_run(&self) -> u64 {
        2_500
            + footprint(&(
                &self.metadata.labels,
                &self.metadata.annotations,
                &self.spec,
            ))
    }

    /// For a template, so that its replicas hold one copy of each map. Its lists are plain `Vec`s
    /// in the released API, and cannot be shared.
    pub(crate) fn share_maps(&mut self) {
        let (metadata, spec) = (&mut self.metadata, &mut self.spec);
        metadata.labels.share();
        metadata.annotations.share();
        spec.node_selector.share();
        for container in spec.containers.iter_mut().chain(&mut spec.init_containers) {
            container.resources.requests.share();
            container.resources.limits.share();
        }
    }

    /// The same pod as it was before it was scheduled.
    pub(crate) fn unscheduled(&self) -> Self {
        let mut pod = self.clone();
        (pod.spec.node_name, pod.status) = Default::default();
        pod.metadata.deletion_timestamp = None;
        pod.metadata.deletion_grace_period_seconds = None;
        pod
    }

    /// The pod as it is once it has been preempted or evicted.
    pub(crate) fn disrupted(&self, reason: Sym) -> Self {
        let mut pod = self.clone();
        (pod.metadata.deletion_timestamp).get_or_insert(Timestamp::default());
        let conditions = &mut pod.status.conditions;
        conditions.retain(|condition| condition.r#type != "DisruptionTarget");
        conditions.push(Condition {
            r#type: "DisruptionTarget".into(),
            status: "True".into(),
            reason,
            message: String::new(),
        });
        pod
    }

    pub fn grace_period(&self) -> SimTime {
        let seconds = self
            .metadata
            .deletion_grace_period_seconds
            .or(self.spec.termination_grace_period_seconds);
        SimTime::from_seconds(seconds.unwrap_or(30).max(0) as u64)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: Sym,
    pub scheduler_name: Sym,
    pub containers: Vec<Container>,
    pub init_containers: Vec<Container>,
    pub resources: ResourceRequirements,
    pub overhead: ResourceList,
    pub node_selector: Labels,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Box<Affinity>>,
    pub tolerations: Vec<Toleration>,
    pub topology_spread_constraints: Vec<TopologySpreadConstraint>,
    pub volumes: Vec<Volume>,
    pub host_network: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i32>,
    pub priority_class_name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preemption_policy: Option<PreemptionPolicy>,
    pub runtime_class_name: Sym,
    pub scheduling_gates: Vec<Named>,
    /// The names in `claim_sources`, once the pod has been admitted.
    #[serde(skip)]
    pub resource_claims: Vec<Named>,
    #[serde(rename = "resourceClaims")]
    pub claim_sources: Vec<PodResourceClaim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub termination_grace_period_seconds: Option<i64>,
    /// Only a ResourceQuota's scopes read it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active_deadline_seconds: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_users: Option<bool>,
}

impl PodSpec {
    pub fn node_affinity(&self) -> Option<&NodeAffinity> {
        self.affinity.as_ref()?.node_affinity.as_ref()
    }

    pub fn required_node_affinity(&self) -> Option<&NodeSelector> {
        self.node_affinity()?.required.as_ref()
    }

    /// Whether the node meets both `nodeSelector` and the required node affinity.
    pub fn selects(&self, node: &Node) -> bool {
        self.selects_by(node, |key| node.metadata.label(key))
    }

    /// As `selects`, with the node's labels looked up by `label`.
    #[inline(always)]
    pub fn selects_by(&self, node: &Node, label: impl Fn(Sym) -> Option<Sym> + Copy) -> bool {
        (self.node_selector.iter()).all(|(key, &value)| label(key) == Some(value))
            && self
                .required_node_affinity()
                .is_none_or(|selector| selector.matches_by(node, label))
    }

    pub(crate) fn spreads_by_taints(&self) -> bool {
        (self.topology_spread_constraints.iter())
            .any(|it| it.node_taints_policy.is_some_and(|it| it == "Honor"))
    }

    pub fn all_containers(&self) -> impl Iterator<Item = &Container> {
        self.init_containers.iter().chain(&self.containers)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum PreemptionPolicy {
    #[default]
    PreemptLowerPriority,
    Never,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Named {
    pub name: Sym,
}

/// In a pod's status, `resourceClaimName` is the claim that was made from the entry's template.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PodResourceClaim {
    pub name: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub resource_claim_name: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub resource_claim_template_name: Sym,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: Sym,
    pub image: Sym,
    pub resources: ResourceRequirements,
    pub ports: Vec<ContainerPort>,
    pub restart_policy: Sym,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restart_policy_rules: Vec<ContainerRestartRule>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ContainerRestartRule {
    pub action: Sym,
}

impl Container {
    /// For an init container: whether it keeps running beside the main ones.
    pub fn is_sidecar(&self) -> bool {
        self.restart_policy == "Always"
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceRequirements {
    pub requests: ResourceList,
    pub limits: ResourceList,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerPort {
    pub container_port: i32,
    pub host_port: i32,
    #[serde(rename = "hostIP")]
    pub host_ip: Sym,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Protocol {
    #[default]
    #[serde(alias = "")]
    Tcp,
    Udp,
    Sctp,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: Sym,
    pub conditions: Vec<Condition>,
    pub nominated_node_name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_time: Option<Timestamp>,
    pub container_statuses: Vec<ContainerStatus>,
    pub init_container_statuses: Vec<ContainerStatus>,
    /// Up to 1.32, how a resize stands.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub resize: Sym,
    /// As a container's, for `spec.resources`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Box<ResourceRequirements>>,
    #[serde(skip_serializing_if = "ResourceList::is_empty")]
    pub allocated_resources: ResourceList,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resource_claim_statuses: Vec<PodResourceClaim>,
}

/// What the kubelet has given a container, which differs from its spec during a resize.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: Sym,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<ResourceRequirements>,
    pub allocated_resources: ResourceList,
}
