//! How many more of a pod the cluster takes.

use std::rc::Rc;

use super::Sim;
use crate::api::{Key, Kind, Object, Pod, PreemptionPolicy};
use crate::base::{Pace, Progress, SimTime, Sym, at_once, counted, sym};
use crate::controllers::{Context, scalable_owner};
use crate::scheduler::Cause;
use crate::trace::{Ending, PodTrace};

const MAX_PODS: usize = 20_000;
/// A controller looks at all of its pods at each step, so the steps grow up to this.
const MAX_STEP: usize = 512;

impl Sim<'_> {
    /// Scales up the pod's workload in a finished run until a pod stays Pending, and says how many
    /// fitted and what ran out. A pod with no workload is copied. The new pods preempt nothing.
    pub fn headroom(mut self, name: Sym) -> String {
        at_once(self.headroom_paced(name, &Pace::default()))
    }

    pub async fn headroom_paced(&mut self, name: Sym, pace: &Pace) -> String {
        let Some(pod) = self.cluster().pod(name).map(|info| info.pod.clone()) else {
            return format!("There is no pod {name} at the end of the run, so none can be copied.");
        };
        let owner = scalable_owner(&pod, self);
        if let Some((Kind::DaemonSet, (_, set))) = owner {
            return format!(
                "DaemonSet {set} runs one pod on each node, so it takes a node to add one."
            );
        }
        self.controllers.never_preempts = owner;
        // Otherwise each new pod would have the pods that stayed Pending tried again.
        for waiting in self.pending().0 {
            self.scheduler.dequeue(waiting);
        }
        let (first, mut asked, mut fitted) = (self.trace().pods.len(), 0, 0);
        while fitted == asked && asked < MAX_PODS {
            let step = asked.clamp(1, MAX_STEP).min(MAX_PODS - asked);
            match owner {
                Some(owner) => self.scale_up(owner, step),
                None => {
                    if let Err(why) =
                        (asked..asked + step).try_for_each(|it| self.add_copy(&pod, it))
                    {
                        self.run_until_paced(SimTime(u64::MAX), pace).await;
                        return self.answer(name, first, Some(why));
                    }
                }
            }
            self.run_until_paced(SimTime(u64::MAX), pace).await;
            (asked, fitted) = (asked + step, self.placed_since(first));
            pace.pause_if_due(Progress::Scheduling(fitted as u32, MAX_PODS as u32))
                .await;
        }
        if fitted >= MAX_PODS {
            return format!("There is room for at least {MAX_PODS} more pods like {name}.");
        }
        let workload = self
            .workloads()
            .into_iter()
            .find(|it| it.pods.contains(&name));
        self.answer(name, first, workload.and_then(|it| it.failed_create))
    }

    fn placed_since(&self, first: usize) -> usize {
        self.trace().pods[first..]
            .iter()
            .filter_map(PodTrace::final_node)
            .count()
    }

    fn scale_up(&mut self, (kind, key): (Kind, Key), more: usize) {
        let Some(old) = self.cluster().get(kind, key) else {
            return;
        };
        let mut new = old.clone();
        if let Object::Deployment(it)
        | Object::ReplicaSet(it)
        | Object::StatefulSet(it)
        | Object::Job(it) = &mut new
        {
            let count = i32::try_from(it.replicas() + more).ok();
            let spec = &mut Rc::make_mut(it).spec;
            match kind {
                Kind::Job => {
                    spec.parallelism = count;
                    spec.completions = spec.completions.map(|it| it.saturating_add(more as i32));
                }
                _ => spec.replicas = count,
            }
        }
        self.update(old, new, Cause::Routine("scaled up"));
    }

    fn add_copy(&mut self, original: &Pod, number: usize) -> Result<(), String> {
        let mut copy = original.unscheduled();
        copy.metadata.name = sym(&format!("{}-copy-{number}", copy.metadata.name));
        copy.spec.preemption_policy = Some(PreemptionPolicy::Never);
        self.create(Object::Pod(Rc::new(copy)), Cause::Routine("created"))
    }

    /// `first` is the first of the new pods in the trace.
    fn answer(&self, name: Sym, first: usize, refusal: Option<String>) -> String {
        let (fitted, pods) = (self.placed_since(first), &self.trace().pods);
        // A StatefulSet makes no new pod while an earlier one is Pending.
        let owner = |pod: Sym| scalable_owner(&self.cluster().pod(pod)?.pod, self);
        let is_sibling = |it: &&PodTrace| owner(name).is_some() && owner(it.name) == owner(name);
        let mut candidates = pods[first..]
            .iter()
            .chain(pods[..first].iter().filter(is_sibling));
        let pending = candidates.find(|pod| pod.is_pending());
        let message = pending.and_then(|pod| pod.attempts.last()?.message.as_deref());
        let ran_out = match (&self.trace().ending, message, &refusal) {
            (Ending::Limit(limit), ..) => {
                return format!("At least {fitted} more like {name} fit; then {limit}.");
            }
            (_, Some(message), _) => message
                .split_inclusive(". ")
                .next()
                .unwrap_or(message)
                .trim_end(),
            (_, _, Some(refusal)) => refusal,
            _ => {
                return format!(
                    "The next pod like {name} is never tried, so there is no telling how many fit."
                );
            }
        };
        format!(
            "There is room for {} like {name}. The next one gets: {ran_out}",
            counted(fitted, "more pod")
        )
    }
}
