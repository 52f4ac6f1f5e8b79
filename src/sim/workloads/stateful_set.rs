//! The StatefulSet controller: numbered pods with their own claims, by default one at a time.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::ownership::Member;
use super::pods::{from_template, revision_label};
use super::{Stall, WorkloadId};
use crate::api::*;
use crate::base::{Sym, sym};
use crate::sim::Sim;
use crate::sym;

pub fn ordinal(set: &Workload, pod: &Pod) -> Option<usize> {
    let (parent, number) = pod.metadata.name.rsplit_once('-')?;
    number.parse().ok().filter(|_| set.metadata.name == parent)
}

impl Sim<'_> {
    pub(super) fn sync_stateful_set(&mut self, id: WorkloadId, set: &Rc<Workload>) {
        let members = self.members(id).into_iter();
        let pods: BTreeMap<usize, Member> = members
            .filter_map(|member| Some((ordinal(set, &member.pod)?, member)))
            .collect();
        let ordered = set.spec.pod_management_policy == PodManagementPolicy::OrderedReady;
        let partition = set.ordinals().start
            + set.spec.update_strategy.rolling_update.partition.max(0) as usize;
        let before = self
            .managed(id)
            .rolled_out
            .clone()
            .unwrap_or_else(|| set.clone());
        let (revision, revision_before) = (self.revision(id, set), self.revision(id, &before));

        for number in set.ordinals() {
            let (source, revision) = if number < partition {
                (&before, revision_before)
            } else {
                (set, revision)
            };
            let ready = match pods.get(&number) {
                Some(member) => member.available,
                None if self.make_numbered_pod(id, source, number, revision) => false,
                None => return,
            };
            if ordered && !ready {
                if (number + 1..set.ordinals().end).any(|later| !pods.contains_key(&later)) {
                    self.managed(id).stalled = Some(Stall::Other(format!(
                        "makes no more pods until {} is ready, since its podManagementPolicy is OrderedReady",
                        set.pod_name(number)
                    )));
                }
                return;
            }
        }
        if !self.managed(id).steered {
            return;
        }
        for (_, condemned) in pods
            .iter()
            .rev()
            .filter(|(number, _)| !set.ordinals().contains(number))
        {
            self.retire(condemned);
            if ordered {
                return;
            }
        }
        if set.spec.update_strategy.r#type == UpdateType::OnDelete {
            return;
        }
        for number in (partition..set.ordinals().end).rev() {
            match pods.get(&number) {
                Some(member) if self.revision_of(id, member) != revision => {
                    return self.retire(member);
                }
                Some(member) if member.available => {}
                _ => {
                    let outdated = pods
                        .values()
                        .any(|member| self.revision_of(id, member) != revision);
                    self.managed(id).stalled = outdated.then(|| {
                        Stall::Rollout(format!("waiting for {} to be ready", set.pod_name(number)))
                    });
                    return;
                }
            }
        }
        if partition == set.ordinals().start {
            self.managed(id).rolled_out = Some(set.clone());
        }
    }

    fn make_numbered_pod(
        &mut self,
        id: WorkloadId,
        set: &Workload,
        number: usize,
        revision: Sym,
    ) -> bool {
        let (mut pod, name) = (from_template(id.0, set), sym(&set.pod_name(number)));
        pod.metadata.name = name;
        let labels = &mut pod.metadata.labels;
        labels.insert(sym!("statefulset.kubernetes.io/pod-name"), name);
        labels.insert(
            sym!("apps.kubernetes.io/pod-index"),
            sym(&number.to_string()),
        );
        labels.insert(revision_label(), revision);
        for (volume, claim) in set.claims_of(&name) {
            pod.spec.volumes.retain(|other| other.name != volume);
            pod.spec.volumes.push(Volume {
                name: volume,
                persistent_volume_claim: Some(ClaimSource {
                    claim_name: claim.metadata.name,
                }),
                ..Volume::default()
            });
            // A claim outlives its pod, and the next pod of that name takes it as it is.
            _ = self.create(
                Object::PersistentVolumeClaim(Rc::new(claim)),
                self.made_by_controller(),
            );
        }
        self.make_pod(id, pod)
    }
}
