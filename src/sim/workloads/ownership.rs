//! Which workload each pod belongs to, and whether the pod is available.

use std::rc::Rc;

use super::WorkloadId;
use super::pods::{revision_label, template_hash};
use crate::api::{Kind, Pod};
use crate::base::{SimTime, Sym, sym};
use crate::sim::Sim;

/// From a pod's binding until its containers are ready.
const START_UP: SimTime = SimTime::from_seconds(1);

/// One of a workload's pods, as its controller sees it.
pub struct Member {
    /// `namespace/name`.
    pub name: Sym,
    pub pod: Rc<Pod>,
    pub available: bool,
}

impl Member {
    pub fn is_active(&self) -> bool {
        !self.pod.metadata.is_terminating()
    }
}

impl Sim<'_> {
    /// Starts to manage these workloads, with the pods that are there for them already.
    pub(super) fn adopt(&mut self, ids: &[WorkloadId]) {
        ids.iter().for_each(|&id| _ = self.managed(id));
        if ids.iter().any(|id| id.0 == Kind::Deployment) {
            self.adopt_replica_sets();
        }
        let found: Vec<_> = (self.cluster.pods())
            .filter(|info| !self.workloads.owners.contains_key(&info.name))
            .filter_map(|info| {
                Some((
                    self.owner_of(&info.pod)?,
                    info.name,
                    self.is_bound(info.name, &info.pod),
                ))
            })
            .collect();
        self.workloads.steps += self.cluster.pods().count();
        for (id, name, bound) in found {
            self.workloads.owners.insert(name, id);
            self.managed(id)
                .pods
                .insert(name, bound.then_some(SimTime::ZERO));
        }
        for &id in ids
            .iter()
            .filter(|id| matches!(id.0, Kind::StatefulSet | Kind::DaemonSet))
        {
            let Some(workload) = self.workload(id) else {
                continue;
            };
            let hash = template_hash(&workload.spec.template);
            let members = self.members(id);
            let newest = members
                .iter()
                .max_by_key(|it| it.pod.metadata.creation_timestamp);
            let label = newest.and_then(|it| it.pod.metadata.label(revision_label()));
            let managed = self.managed(id);
            (managed.first_revision, managed.rolled_out) =
                ((hash, label.unwrap_or(hash)), Some(workload));
        }
    }

    /// Its controller, or for a pod with none, a workload whose selector would adopt it.
    pub(super) fn owner_of(&self, pod: &Pod) -> Option<WorkloadId> {
        let (store, namespace) = (&self.cluster.store, pod.metadata.namespace);
        if let Some(owner) = pod.metadata.controller() {
            let kind = Kind::parse(&owner.kind, Some(&owner.api_version))?;
            let id = (kind, (namespace, owner.name));
            return self.workloads.managed.contains_key(&id).then_some(id);
        }
        [
            (Kind::ReplicaSet, &store.replica_sets),
            (Kind::StatefulSet, &store.stateful_sets),
            (Kind::DaemonSet, &store.daemon_sets),
        ]
        .into_iter()
        .filter(|_| !pod.metadata.labels.is_empty())
        .find_map(|(kind, table)| {
            let adopter = table.in_namespace(namespace).find(|workload| {
                let selector = &workload.spec.selector;
                !selector.is_empty()
                    && selector.matches(&pod.metadata.labels)
                    && (kind != Kind::StatefulSet
                        || super::stateful_set::ordinal(workload, pod).is_some())
            })?;
            Some((kind, adopter.metadata.key()))
        })
    }

    /// Brings the books up to date with a pod that may have come, changed or gone.
    pub(super) fn follow_pod(&mut self, heard_of: &Pod) {
        let name = sym(&heard_of.metadata.full_name());
        let pod = self.cluster.pod(name).map(|info| info.pod.clone());
        let owner = pod.as_ref().and_then(|pod| self.owner_of(pod));
        let before = match owner {
            Some(id) => self.workloads.owners.insert(name, id),
            None => self.workloads.owners.remove(&name),
        };
        if let Some(id) = before.filter(|&id| Some(id) != owner) {
            self.managed(id).pods.shift_remove(&name);
            self.wake(self.now, id);
        }
        let Some((id, pod)) = owner.zip(pod) else {
            return;
        };
        let min_ready = self
            .workload(id)
            .map_or(0, |it| it.spec.min_ready_seconds.max(0));
        let ready_at = self.now + START_UP + SimTime::from_seconds(min_ready as u64);
        let bound = self.is_bound(name, &pod);
        let available_from = self.managed(id).pods.entry(name).or_default();
        if bound && available_from.is_none() {
            *available_from = Some(ready_at);
            if id.0 == Kind::StatefulSet || self.managed(id).steered {
                self.wake(ready_at, id);
            }
        } else if bound || before != owner {
            self.wake(self.now, id);
        }
    }

    /// A ReplicaSet's Deployment watches its pods too.
    fn wake(&mut self, time: SimTime, id: WorkloadId) {
        self.sync_at(time, id);
        if let Some(deployment) = self.workload(id).and_then(|set| self.deployment_of(&set)) {
            self.sync_at(time, deployment);
        }
    }

    pub(super) fn is_bound(&self, name: Sym, pod: &Pod) -> bool {
        pod.is_assigned()
            && !self
                .ids
                .get(&name)
                .is_some_and(|id| self.in_flight.contains_key(id))
    }

    /// Oldest first.
    pub(super) fn members(&mut self, id: WorkloadId) -> Vec<Member> {
        let pods = self
            .workloads
            .managed
            .get(&id)
            .into_iter()
            .flat_map(|it| &it.pods);
        let members: Vec<_> = pods
            .filter_map(|(&name, available_from)| {
                let pod = self.cluster.pod(name)?.pod.clone();
                let available = available_from.is_some_and(|time| time <= self.now)
                    && !pod.metadata.is_terminating()
                    && pod
                        .condition("Ready")
                        .is_none_or(|ready| ready.status == "True");
                Some(Member {
                    name,
                    pod,
                    available,
                })
            })
            .collect();
        self.workloads.steps += members.len() + 1;
        members
    }
}
