//! Whether trying the waiting pods again could come to anything. A real scheduler retries for ever,
//! and a run ends once it would only repeat itself.

use super::KubeScheduler;
use crate::base::{SharedMap, SimTime};
use crate::queue::{Now, QueuedPod};

/// Pods that keep failing in new ways are followed for this long after the last lasting change.
const PATIENCE: SimTime = SimTime::from_seconds(20 * 60);
const SETTLING_TIME: SimTime = SimTime::from_seconds(60);

#[derive(Clone, Default)]
pub(super) struct Retries {
    /// Of all pods together.
    pub attempts: u32,
    /// A plugin may answer differently only because time has passed.
    reads_clock: bool,
    /// How many lasting changes the cluster has had.
    changes: u64,
    last_change: SimTime,
    /// For each pod whose next attempt would repeat its last, the `changes` at which that holds.
    repeats_at: SharedMap<u32, u64>,
}

impl Retries {
    pub fn new(reads_clock: bool) -> Self {
        Self {
            reads_clock,
            ..Self::default()
        }
    }

    pub fn record_change(&mut self, now: SimTime) {
        (self.changes, self.last_change) = (self.changes + 1, now);
    }

    /// `would_repeat` means that only a lasting change to the cluster could alter the outcome.
    pub fn record_outcome(&mut self, pod: u32, would_repeat: bool) {
        if would_repeat && !self.reads_clock {
            self.repeats_at.insert(pod, self.changes);
        } else {
            self.repeats_at.remove(pod);
        }
    }
}

impl KubeScheduler {
    /// Whether a pod is being bound, or may fare differently on its next attempt.
    pub fn may_progress(&self) -> bool {
        let (cluster, time) = (&self.cluster, self.now);
        // Only a change to the pod itself lifts its schedulingGates.
        let can_leave = |pod: &&QueuedPod| {
            (pod.gate.as_ref()).is_none_or(|(plugin, _)| *plugin != "SchedulingGates")
        };
        let may_differ = |pod: &QueuedPod| {
            self.retries.repeats_at.get(pod.id) != Some(&self.retries.changes)
                || self.queue.backoff_is_growing(pod, Now { cluster, time })
        };
        !self.assumed.is_empty() || self.queue.pods().filter(can_leave).any(may_differ)
    }

    /// The latest time to which it is worth waiting for the pods that are backing off or being
    /// bound. Some never stop.
    pub fn busy_until(&self) -> SimTime {
        match self.assumed.is_empty() && !self.queue.has_pods_backing_off() {
            true => SimTime::ZERO,
            false => self.retries.last_change + SETTLING_TIME,
        }
    }

    /// The limit that going on until `time` would pass, if any.
    pub fn patience_exceeded_at(&self, time: SimTime) -> Option<String> {
        (time > self.retries.last_change + PATIENCE).then(|| {
            let is_gated = |pod: &QueuedPod| pod.gate.is_some();
            let what = match self.assumed.is_empty() && self.queue.pods().all(is_gated) {
                true => "a PreEnqueue plugin that reads the clock was still holding pods",
                false => "pods were still being retried",
            };
            format!("{what} {PATIENCE} after the last change to the cluster")
        })
    }
}
