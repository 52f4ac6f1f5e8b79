//! Sorts the nodes that refuse a pod into those that it aims for, and the rest.

use std::rc::Rc;

use super::device_errors::failing_nodes;
use crate::api::{Node, ResourceName};
use crate::base::Order;
use crate::cluster::{Cluster, PodInfo, TermKind};
use crate::devices::pod_claims;
use crate::features::Behaviour;
use crate::sim::Sandbox;
use crate::sym;
use crate::trace::{Obstacle, Refusal, Storage};

pub(crate) struct Diagnosis {
    pub pod: Rc<PodInfo>,
    /// The nearest miss first. Empty if the pod selects no node.
    pub aimed: Vec<Refusal>,
    /// Each with why those nodes are beside the point, as in "which it does not select".
    pub others: Vec<(&'static str, Vec<Refusal>)>,
}

impl Diagnosis {
    pub fn of(pod: &Rc<PodInfo>, sandbox: &Sandbox) -> Self {
        let (cluster, spec) = (sandbox.cluster(), &pod.pod.spec);
        let mut diagnosis = Self {
            pod: pod.clone(),
            aimed: sandbox.refusals(pod, None),
            others: Vec::new(),
        };
        if diagnosis.aimed.is_empty() {
            diagnosis.aimed = failing_nodes(pod, cluster);
        }
        let info = |it: &Refusal| cluster.node_named(it.node);
        let is_selected = |it: &Refusal| info(it).is_some_and(|it| spec.selects(&it.node));
        let claims = pod_claims(cluster, &pod.pod).unwrap_or_default();
        let claims_devices = cluster.release.has(Behaviour::DynamicResources)
            && claims.iter().any(|it| !it.spec.devices.requests.is_empty());
        let has_devices = |it: &Refusal| {
            let has = |name| {
                info(it).is_some_and(|it| it.allocatable.get(ResourceName::Scalar(name)) > 0)
            };
            let mut scalars = pod.requests.scalars.iter();
            !claims_devices && scalars.all(|&(name, count)| count == 0 || has(name))
                || info(it).is_some_and(|it| !cluster.devices_of(it).pools.is_empty())
        };
        let reaches_volumes = |it: &Refusal| {
            !obstacles(it).any(|it| matches!(it, Obstacle::Storage(Storage::Elsewhere(_))))
        };
        let is_open = |it: &Refusal| {
            !obstacles(it).any(|it| matches!(it, Obstacle::Taint(_) | Obstacle::Cordon))
        };
        diagnosis.narrow("which it does not select", &is_selected, true);
        diagnosis.narrow("without the devices that it asks for", &has_devices, false);
        diagnosis.narrow("out of reach of its volumes", &reaches_volumes, false);
        diagnosis.narrow("tainted or cordoned", &is_open, false);
        diagnosis
    }

    /// A test that no node passes is the cause, and so leaves them all, unless `may_leave_none`.
    fn narrow(
        &mut self,
        why: &'static str,
        keeps: &dyn Fn(&Refusal) -> bool,
        may_leave_none: bool,
    ) {
        if may_leave_none || self.aimed.iter().any(keeps) {
            let (kept, dropped): (_, Vec<_>) = self.aimed.drain(..).partition(keeps);
            self.aimed = kept;
            self.others
                .extend((!dropped.is_empty()).then_some((why, dropped)));
        }
    }
}

pub(crate) fn obstacles(refusal: &Refusal) -> impl Iterator<Item = &Obstacle> {
    let findings = refusal.objections.iter().flat_map(|it| &it.findings);
    findings.filter_map(|finding| finding.obstacle.as_deref())
}

pub(crate) fn nodes_of<'a, 'r>(
    refusals: impl IntoIterator<Item = &'r Refusal>,
    cluster: &'a Cluster,
) -> Vec<&'a Node> {
    let nodes = refusals
        .into_iter()
        .filter_map(|it| cluster.node_named(it.node));
    nodes.map(|it| &*it.node).collect()
}

/// The running pods that the pod's required affinity pulls it to.
pub(crate) fn partners<'a>(pod: &PodInfo, cluster: &'a Cluster) -> Vec<&'a Rc<PodInfo>> {
    let is_wanted = |other: &&Rc<PodInfo>| {
        let mut terms = pod.terms_of(TermKind::Required);
        other.pod.is_assigned() && terms.any(|it| it.matcher.matches(&other.pod, &cluster.store))
    };
    let mut partners: Vec<_> = cluster.pods().filter(is_wanted).collect();
    partners.order_by_key(|it| it.name);
    partners
}

/// For two pods of one workload.
pub(crate) fn differ_in_template(a: &PodInfo, b: &PodInfo) -> bool {
    let keys = [sym!("pod-template-hash"), sym!("controller-revision-hash")];
    keys.into_iter()
        .any(|key| a.pod.metadata.label(key) != b.pod.metadata.label(key))
}
