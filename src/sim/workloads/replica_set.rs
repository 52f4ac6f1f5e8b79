//! The ReplicaSet controller: as many pods that are not terminating as `replicas` says.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::WorkloadId;
use super::ownership::Member;
use super::pods::from_template;
use crate::api::Workload;
use crate::base::Sym;
use crate::sim::Sim;
use crate::sym;

impl Sim<'_> {
    pub(super) fn sync_replica_set(&mut self, id: WorkloadId, set: &Workload) {
        let mut active = self.members(id);
        active.retain(Member::is_active);
        for _ in active.len()..set.replicas() {
            let mut pod = from_template(id.0, set);
            pod.metadata.name = self.generate_name(id, &set.metadata.name);
            if !self.make_pod(id, pod) {
                return;
            }
        }
        if active.len() > set.replicas() && self.managed(id).steered {
            let related = self
                .deployment_of(set)
                .map_or(vec![id], |owner| self.set_ids(owner));
            let related: Vec<_> = related
                .into_iter()
                .flat_map(|id| self.members(id))
                .collect();
            self.retire_surplus(active, set.replicas(), &related);
        }
    }

    /// In the order of upstream's `ActivePodsWithRanks`: pending, unready, cheap, on a node with
    /// more of the `related` pods, and new.
    pub(super) fn retire_surplus(
        &mut self,
        mut active: Vec<Member>,
        keep: usize,
        related: &[Member],
    ) {
        let mut crowd = FxHashMap::<Sym, usize>::default();
        for member in related.iter().filter(|member| member.is_active()) {
            *crowd.entry(member.pod.spec.node_name).or_default() += 1;
        }
        active.reverse();
        active.sort_by_cached_key(
            |Member {
                 name,
                 pod,
                 available,
             }| {
                let cost = pod
                    .metadata
                    .annotation(sym!("controller.kubernetes.io/pod-deletion-cost"));
                (
                    self.is_bound(*name, pod),
                    *available,
                    cost.and_then(|cost| cost.parse::<i32>().ok()).unwrap_or(0),
                    Reverse(crowd.get(&pod.spec.node_name).copied()),
                    pod.metadata.creation_timestamp.map(Reverse),
                )
            },
        );
        let surplus = active.len().saturating_sub(keep);
        active[..surplus]
            .iter()
            .for_each(|member| self.retire(member));
    }
}
