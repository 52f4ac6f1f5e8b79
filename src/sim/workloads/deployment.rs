//! The Deployment controller: one ReplicaSet for each template, scaled against each other.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::pods::{owned_by, template_hash};
use super::{Stall, WorkloadId};
use crate::api::*;
use crate::base::{Order, Sym, counted, sym};
use crate::sim::Sim;
use crate::sym;

const DEFAULT_PACE: IntOrPercent = IntOrPercent::Percent(25);

fn hash_label() -> Sym {
    sym!("pod-template-hash")
}

/// One of a Deployment's ReplicaSets.
struct Revision {
    set: Rc<Workload>,
    replicas: usize,
    available: usize,
    /// Terminating ones too.
    pods: usize,
}

impl Sim<'_> {
    pub(super) fn deployment_of(&self, set: &Workload) -> Option<WorkloadId> {
        let owner = set
            .metadata
            .controller()
            .filter(|owner| owner.kind == "Deployment")?;
        let id = (Kind::Deployment, (set.metadata.namespace, owner.name));
        self.workloads.managed.contains_key(&id).then_some(id)
    }

    pub(super) fn set_ids(&mut self, deployment: WorkloadId) -> Vec<WorkloadId> {
        let names = self.managed(deployment).sets.iter();
        names
            .map(|&name| (Kind::ReplicaSet, (deployment.1.0, name)))
            .collect()
    }

    pub(super) fn adopt_replica_sets(&mut self) {
        let mut sets: Vec<_> = self.cluster.store.replica_sets.iter().cloned().collect();
        self.workloads.steps += sets.len();
        sets.sort_by_cached_key(|set| {
            let revision = set
                .metadata
                .annotation(sym!("deployment.kubernetes.io/revision"));
            (
                revision.and_then(|it| it.parse::<u64>().ok()),
                set.metadata.creation_timestamp,
            )
        });
        for set in sets {
            if let Some(owner) = self.deployment_of(&set)
                && !self.managed(owner).sets.contains(&set.metadata.name)
            {
                self.managed(owner).sets.push(set.metadata.name);
            }
        }
        self.restore_replica_sets();
    }

    /// A dump may have a Deployment and its pods, and not the ReplicaSet between them.
    fn restore_replica_sets(&mut self) {
        let store = &self.cluster.store;
        let mut missing = BTreeMap::<(Key, Sym), (Option<Timestamp>, usize)>::new();
        for metadata in self.cluster.pods().map(|info| &info.pod.metadata) {
            if let Some(owner) = metadata
                .controller()
                .filter(|owner| owner.kind == "ReplicaSet")
                && !self
                    .workloads
                    .managed
                    .contains_key(&(Kind::ReplicaSet, (metadata.namespace, owner.name)))
                && let Some((name, hash)) = owner.name.rsplit_once('-')
                && store
                    .deployments
                    .get(metadata.namespace, sym(name))
                    .is_some()
            {
                let (newest, count) = missing
                    .entry(((metadata.namespace, sym(name)), sym(hash)))
                    .or_default();
                *newest = metadata.creation_timestamp.max(*newest);
                *count += usize::from(!metadata.is_terminating());
            }
        }
        let mut missing: Vec<_> = missing.into_iter().collect();
        missing.order_by_key(|&(_, (newest, _))| newest);
        for ((key, hash), (_, count)) in missing {
            let id = (Kind::Deployment, key);
            if let Some(deployment) = self.workload(id) {
                self.add_replica_set(id, &deployment, hash, count);
            }
        }
    }

    fn add_replica_set(
        &mut self,
        id: WorkloadId,
        deployment: &Workload,
        hash: Sym,
        replicas: usize,
    ) -> Rc<Workload> {
        let mut spec = WorkloadSpec {
            replicas: Some(replicas as i32),
            selector: deployment.spec.selector.clone(),
            template: deployment.spec.template.clone(),
            min_ready_seconds: deployment.spec.min_ready_seconds,
            ..WorkloadSpec::default()
        };
        spec.selector.match_labels.insert(hash_label(), hash);
        spec.template.metadata.labels.insert(hash_label(), hash);
        let name = sym(&format!("{}-{hash}", deployment.metadata.name));
        let metadata = ObjectMeta {
            name,
            ..owned_by(id.0, deployment)
        };
        let set = Rc::new(Workload {
            metadata,
            spec,
            ..Workload::default()
        });
        self.cluster.put(Object::ReplicaSet(set.clone()));
        self.managed((Kind::ReplicaSet, set.metadata.key()));
        let sets = &mut self.managed(id).sets;
        sets.retain(|&other| other != name);
        sets.push(name);
        set
    }

    pub(super) fn sync_deployment(&mut self, id: WorkloadId, deployment: &Workload) {
        let mut old = self.revisions(id);
        let rolls = self.managed(id).steered && !deployment.spec.paused;
        let current = old
            .iter()
            .rposition(|it| has_template(&it.set, &deployment.spec.template));
        let mut new = match current.or(old.len().checked_sub(1).filter(|_| !rolls)) {
            Some(index) => old.remove(index),
            None if deployment.spec.paused => return,
            None => {
                let hash = self.unused_hash(deployment);
                let set = self.add_replica_set(id, deployment, hash, 0);
                Revision {
                    set,
                    replicas: 0,
                    available: 0,
                    pods: 0,
                }
            }
        };
        let (wanted, left) = (deployment.replicas(), total(&old));
        if !rolls {
            let least = if self.managed(id).steered && left == 0 {
                0
            } else {
                new.replicas
            };
            new.replicas = wanted.saturating_sub(left).max(least);
        } else if deployment.spec.strategy.r#type == UpdateType::Recreate {
            old.iter_mut().for_each(|revision| revision.replicas = 0);
            if old.iter().all(|revision| revision.pods == 0) {
                new.replicas = wanted;
            }
        } else {
            roll(deployment, &mut new, &mut old);
        }
        if rolls && total(&old) > 0 {
            self.managed(id).stalled = Some(Stall::Rollout(format!(
                "with {} left and {} of {wanted} new ones available",
                counted(total(&old), "old pod"),
                new.available,
            )));
        }
        old.into_iter()
            .chain([new])
            .for_each(|revision| self.scale(id, revision));
    }

    /// Two templates can differ in ways that the hash does not see. Upstream counts collisions too.
    fn unused_hash(&self, deployment: &Workload) -> Sym {
        let (namespace, name) = deployment.metadata.key();
        let mut hash = template_hash(&deployment.spec.template).to_string();
        while self
            .cluster
            .store
            .replica_sets
            .get(namespace, sym(&format!("{name}-{hash}")))
            .is_some()
        {
            hash.push('x');
        }
        sym(&hash)
    }

    fn revisions(&mut self, id: WorkloadId) -> Vec<Revision> {
        let ids = self.set_ids(id).into_iter();
        ids.filter_map(|id| {
            let (set, members) = (self.workload(id)?, self.members(id));
            Some(Revision {
                replicas: set.replicas(),
                available: members.iter().filter(|member| member.available).count(),
                pods: members.len(),
                set,
            })
        })
        .collect()
    }

    fn scale(
        &mut self,
        deployment: WorkloadId,
        Revision {
            mut set, replicas, ..
        }: Revision,
    ) {
        let id = (Kind::ReplicaSet, set.metadata.key());
        self.managed(id).steered |= self.managed(deployment).steered;
        if replicas != set.replicas() {
            Rc::make_mut(&mut set).spec.replicas = Some(replicas as i32);
            self.cluster.put(Object::ReplicaSet(set));
            self.sync(id);
            self.sync_at(self.now, deployment);
        }
    }
}

fn total(revisions: &[Revision]) -> usize {
    revisions.iter().map(|revision| revision.replicas).sum()
}

fn has_template(set: &Workload, template: &Pod) -> bool {
    let mut metadata = set.spec.template.metadata.clone();
    metadata.labels.remove(hash_label());
    // One of the two may come from a link, which has a digest in place of the annotations.
    let is_alike = metadata.annotations_digest() == template.metadata.annotations_digest();
    metadata
        .annotations
        .clone_from(&template.metadata.annotations);
    is_alike && metadata == template.metadata && set.spec.template.spec == template.spec
}

/// One step of upstream's `rolloutRolling`.
fn roll(deployment: &Workload, new: &mut Revision, old: &mut [Revision]) {
    let (wanted, pace) = (
        deployment.replicas(),
        &deployment.spec.strategy.rolling_update,
    );
    let surge = pace.max_surge.unwrap_or(DEFAULT_PACE).rounded_up(wanted);
    let unavailable = pace
        .max_unavailable
        .unwrap_or(DEFAULT_PACE)
        .rounded_down(wanted);
    let min_available = wanted.saturating_sub(unavailable.max(usize::from(surge == 0)));

    let room = wanted.saturating_add(surge).saturating_sub(total(old));
    new.replicas = new.replicas.max(room).min(wanted);

    // Old pods that are not available go first, since losing them costs nothing.
    let new_available = new.available.min(new.replicas);
    let mut spare = (total(old) + new_available).saturating_sub(min_available);
    for keeps_available in [true, false] {
        for revision in old.iter_mut() {
            let floor = if keeps_available {
                revision.available
            } else {
                0
            };
            let cut = revision.replicas.saturating_sub(floor).min(spare);
            (revision.replicas, spare) = (revision.replicas - cut, spare - cut);
        }
    }
}
