//! The scheduler's own writes come back to it as events, a moment late: after the next attempt, or
//! as soon as there is none to make. This is why a pod is sometimes tried twice in one second.

use std::rc::Rc;

use super::{Cause, KubeScheduler, Output};
use crate::api::{Object, Pod};
use crate::base::sym;
use crate::cluster::{Change, PodInfo};
use crate::features::Behaviour;
use crate::queue::Audience;

#[derive(Clone)]
pub(super) enum OwnWrite {
    Binding {
        pending: Rc<Pod>,
        bound: Rc<Pod>,
    },
    /// Its PodScheduled condition changed.
    Status(Rc<Pod>),
    /// The pod as it was while room was held for it.
    EndOfNomination(Rc<Pod>),
    /// With the words for the timeline.
    ResourceClaim(Change, &'static str),
}

impl KubeScheduler {
    pub(super) fn end_nomination(&mut self, info: &PodInfo) {
        if !info.pod.status.nominated_node_name.is_empty()
            && self.cluster.release.has(Behaviour::EndOfNominationWakes)
        {
            self.own_writes
                .push(OwnWrite::EndOfNomination(info.pod.clone()));
        }
    }

    pub(super) fn hear_of(&mut self, writes: Vec<OwnWrite>) {
        for write in writes {
            match write {
                OwnWrite::Binding { pending, bound } => {
                    // The scheduler sees a pod arrive on a node, and the controllers see an update.
                    let [pending, bound] = [pending, bound].map(Object::Pod);
                    self.offer(
                        &Change::added(bound.clone()),
                        Cause::Minor("bound"),
                        Audience::Everybody,
                    );
                    self.outbox.push_back(Output::Changed(Change {
                        old: Some(pending),
                        ..Change::status_written(bound)
                    }));
                }
                OwnWrite::Status(pod) => {
                    let name = sym(&pod.metadata.full_name());
                    self.offer(
                        &Change::status_written(Object::Pod(pod)),
                        Cause::Routine("has its new message written to its status"),
                        Audience::Only(name),
                    );
                }
                OwnWrite::ResourceClaim(change, verb) => {
                    self.offer(&change, Cause::Routine(verb), Audience::Everybody)
                }
                OwnWrite::EndOfNomination(pod) => {
                    let priority = pod.priority();
                    self.offer(
                        &Change::deleted(Object::Pod(pod)),
                        Cause::Minor("is no longer nominated"),
                        Audience::UpToPriority(priority),
                    );
                }
            }
        }
    }
}
