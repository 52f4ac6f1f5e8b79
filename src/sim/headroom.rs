//! How many more copies of a pod the cluster takes.

use std::rc::Rc;

use super::Sim;
use crate::api::{Object, PodStatus, PreemptionPolicy};
use crate::base::{Pace, Progress, SimTime, Sym, at_once, counted, sym};
use crate::controllers::Context;
use crate::scheduler::Cause;
use crate::trace::Ending;

const MAX_COPIES: usize = 20_000;

impl Sim<'_> {
    /// Adds copies to a finished run until one stays Pending, and says how many fitted and what
    /// ran out. The copies preempt nothing.
    pub fn headroom(mut self, name: Sym) -> String {
        at_once(self.headroom_paced(name, &Pace::default()))
    }

    pub async fn headroom_paced(&mut self, name: Sym, pace: &Pace) -> String {
        let Some(original) = self.cluster().pod(name) else {
            return format!("There is no pod {name} at the end of the run, so none can be copied.");
        };
        let mut template = (*original.pod).clone();
        (
            template.spec.node_name,
            template.status,
            template.metadata.deletion_timestamp,
        ) = (Sym::default(), PodStatus::default(), None);
        template.spec.preemption_policy = Some(PreemptionPolicy::Never);
        // Its controller would remove the copies as surplus.
        template.metadata.owner_references.clear();
        // Otherwise each copy would have the pods that stayed Pending tried again.
        for waiting in self.pending().0 {
            self.scheduler.dequeue(waiting);
        }
        for fitted in 0..MAX_COPIES {
            let mut copy = template.clone();
            copy.metadata.name = sym(&format!("{} (copy {fitted})", copy.metadata.name));
            let id = self.trace().pods.len();
            if let Err(why) = self.create(Object::Pod(Rc::new(copy)), Cause::Routine("created")) {
                return format!("{name} cannot be copied: {why}.");
            }
            self.run_until_paced(SimTime(u64::MAX), pace).await;
            pace.pause_if_due(Progress::Scheduling(fitted as u32, MAX_COPIES as u32))
                .await;
            let Some(copy) = self.trace().pods.get(id).filter(|copy| copy.node.is_none()) else {
                continue;
            };
            let message = copy
                .attempts
                .last()
                .and_then(|attempt| attempt.message.as_deref());
            return match (&self.trace().ending, message) {
                (Ending::Limit(limit), _) => {
                    format!("At least {fitted} more like {name} fit; then {limit}.")
                }
                (_, None) => {
                    format!("A copy of {name} is never tried, so there is no telling how many fit.")
                }
                (_, Some(message)) => {
                    let ran_out = message
                        .split_inclusive(". ")
                        .next()
                        .unwrap_or(message)
                        .trim_end();
                    format!(
                        "There is room for {} like {name}. The next one gets: {ran_out}",
                        counted(fitted, "more pod")
                    )
                }
            };
        }
        format!("There is room for at least {MAX_COPIES} more pods like {name}.")
    }
}
