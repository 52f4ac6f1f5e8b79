//! Carries out a preemption that a PostFilter has decided on.

use std::rc::Rc;

use super::{Cause, KubeScheduler};
use crate::api::Object;
use crate::base::Sym;
use crate::cluster::PodInfo;
use crate::features::Behaviour;
use crate::sym;

impl KubeScheduler {
    /// Upstream's `prepareCandidate`: evicts the victims, and frees the node of lesser nominations.
    pub(super) fn prepare_candidate(
        &mut self,
        preemptor: &PodInfo,
        node: Sym,
        victims: &[Rc<PodInfo>],
    ) {
        let scheduler = preemptor.pod.spec.scheduler_name;
        let uid = Some(preemptor.pod.metadata.uid.as_str()).filter(|uid| !uid.is_empty());
        let uid = uid.unwrap_or(&preemptor.name);
        let release = self.cluster.release;
        for victim in victims {
            if victim.pod.metadata.is_terminating()
                && release.has(Behaviour::TerminatingVictimsLeftAlone)
            {
                continue;
            }
            let in_memory = self.preempt_in_memory(victim.name);
            let mut message = format!("Preempted by pod {uid} on node {node}");
            if in_memory && release.has(Behaviour::AssumedVictimsBackOff) {
                message += " (in kube-scheduler memory).";
            }
            self.journal
                .pod_event(self.now, victim.name, sym!("Preempted"), scheduler, message);
            if !in_memory {
                self.update(
                    Object::Pod(victim.pod.clone()),
                    Object::Pod(Rc::new(victim.pod.disrupted(sym!("PreemptionByScheduler")))),
                    Cause::Consequence("preempted, and terminating"),
                );
            }
        }
        let mut lesser = self.cluster.nominated_for(node).to_vec();
        lesser.retain(|other| other.priority < preemptor.priority);
        for other in lesser {
            if let Some(info) = self.nominate(&other, Sym::default()) {
                self.with_queue(|queue, now| queue.update(info, now));
            }
        }
    }
}
