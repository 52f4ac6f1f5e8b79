//! The scheduler's own writes come back to it as events, a moment late: after the next attempt, or
//! as soon as there is none to make. This is why a pod is sometimes tried twice in one second.

use std::rc::Rc;

use super::Sim;
use super::changes::Cause;
use crate::api::{Object, Pod};
use crate::cluster::{Change, PodInfo};
use crate::release::Behaviour;

pub enum Echo {
    Bound(Rc<Pod>),
    /// Its PodScheduled condition changed.
    StatusWritten(Rc<Pod>),
    /// The pod as it was while room was held for it.
    NominationEnded(Rc<Pod>),
}

impl Sim<'_> {
    pub(super) fn echo_end_of_nomination(&mut self, info: &PodInfo) {
        if !info.pod.status.nominated_node_name.is_empty()
            && self.cluster.release.has(Behaviour::EndOfNominationWakes)
        {
            self.echoes.push(Echo::NominationEnded(info.pod.clone()));
        }
    }

    pub(super) fn deliver(&mut self, echoes: Vec<Echo>) {
        for echo in echoes {
            match echo {
                Echo::Bound(pod) => self.offer(
                    Change::added(Object::Pod(pod)),
                    Cause::Minor("bound"),
                    |_| true,
                ),
                Echo::StatusWritten(pod) => {
                    let key = pod.metadata.key();
                    let change = Change::status_written(Object::Pod(pod));
                    self.offer(
                        change,
                        Cause::Routine("has its new message written to its status"),
                        |queued| queued.entry.info.pod.metadata.key() == key,
                    );
                }
                Echo::NominationEnded(pod) => {
                    let priority = pod.priority();
                    self.offer(
                        Change::deleted(Object::Pod(pod)),
                        Cause::Minor("is no longer nominated"),
                        |queued| queued.entry.info.priority <= priority,
                    );
                }
            }
        }
    }
}
