//! The object that a fix edits: the workload, or the Pending pods themselves if they have none.

use std::rc::Rc;

use serde_json::Value as Json;

use super::{Disturbance, Remedy};
use crate::analysis::census::Standing;
use crate::analysis::writes::{Write, manifest};
use crate::api::{Kind, Object, UpdateType};
use crate::cluster::{Cluster, PodInfo};
use crate::controllers::scalable_owner;
use crate::sim::Sim;
use crate::trace::PodTrace;
use crate::yaml::{Change, Path, path};

pub(crate) struct Subject<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) standing: &'a Standing,
    /// One of the Pending pods.
    pub(super) pod: &'a Rc<PodInfo>,
    pub(super) trace: Option<&'a PodTrace>,
    pub(super) owner: Option<Object>,
    /// The pod spec that is edited.
    pub(super) spec: Json,
}

impl<'a> Subject<'a> {
    pub fn new(standing: &'a Standing, sim: &'a Sim) -> Option<Self> {
        let cluster = sim.cluster();
        let pod = cluster.pod(*standing.pending.first()?)?;
        let owner = scalable_owner(&pod.pod, sim).and_then(|(kind, key)| cluster.get(kind, key));
        let spec = match &owner {
            Some(owner) => manifest(owner)["spec"]["template"]["spec"].take(),
            None => manifest(&Object::Pod(pod.pod.clone()))["spec"].take(),
        };
        let trace = sim.trace().pods.iter().rfind(|it| it.name == pod.name);
        Some(Self {
            cluster,
            standing,
            pod,
            trace,
            owner,
            spec,
        })
    }

    pub fn lacks_its_owner(&self) -> bool {
        self.owner.is_none() && self.pod.pod.metadata.controller().is_some()
    }

    fn pending_pods(&self) -> impl Iterator<Item = Object> {
        let pods = self
            .standing
            .pending
            .iter()
            .filter_map(|&it| self.cluster.pod(it));
        pods.map(|it| Object::Pod(it.pod.clone()))
    }

    /// Some controllers leave a Pending pod as it is when its template changes.
    pub fn with_restarts(&self, writes: &[Write]) -> Vec<Write> {
        let is_stuck = |write: &Write| {
            let Write::Change(object, changes) = write else {
                return false;
            };
            let waits = object
                .workload()
                .is_some_and(|it| it.spec.update_strategy.r#type == UpdateType::OnDelete);
            (waits || matches!(object.kind(), Kind::StatefulSet | Kind::ReplicaSet))
                && changes
                    .iter()
                    .any(|it| it.0.starts_with(&path("spec.template")))
        };
        // A pod keeps the claim that was made for it, so only a new pod gets the new template.
        let is_for_claims = |write: &Write| matches!(write, Write::Change(it, _) if it.kind() == Kind::ResourceClaimTemplate);
        let restart = |pod: Object| match self.owner.is_some() || self.lacks_its_owner() {
            true => Write::Delete(pod),
            false => Write::Change(pod, Vec::new()),
        };
        let must_restart = writes.iter().any(|it| is_stuck(it) || is_for_claims(it));
        let stuck = self.pending_pods().filter(|_| must_restart);
        writes.iter().cloned().chain(stuck.map(restart)).collect()
    }

    /// The paths start at the pod's spec.
    pub(super) fn on_pod(
        &self,
        label: String,
        disturbance: Disturbance,
        changes: Vec<(Path, Change)>,
    ) -> Remedy {
        let write = |object: Object, spec: &str| {
            let within = |(rest, change): &(Path, Change)| {
                ([path(spec), rest.clone()].concat(), change.clone())
            };
            Write::Change(object, changes.iter().map(within).collect())
        };
        let writes = match &self.owner {
            Some(owner) => vec![write(owner.clone(), "spec.template.spec")],
            None => self.pending_pods().map(|it| write(it, "spec")).collect(),
        };
        Remedy::new(label, disturbance, writes)
    }

    pub(super) fn set(
        &self,
        label: String,
        disturbance: Disturbance,
        field: &str,
        value: Json,
    ) -> Remedy {
        self.on_pod(label, disturbance, vec![(path(field), Change::Set(value))])
    }

    pub(super) fn items(&self, field: &str) -> &[Json] {
        self.spec[field].as_array().map_or(&[], Vec::as_slice)
    }

    /// Each with its path from the pod's spec.
    pub(super) fn containers(&self) -> impl Iterator<Item = (String, &Json)> {
        ["initContainers", "containers"]
            .into_iter()
            .flat_map(|list| {
                let containers = self.items(list).iter().enumerate();
                containers.map(move |(index, container)| (format!("{list}.{index}"), container))
            })
    }
}

/// For a key that may have dots in it.
pub(super) fn under(field: &str, key: &str) -> Path {
    [path(field), vec![key.to_owned()]].concat()
}
