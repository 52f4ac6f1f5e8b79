//! One attempt, from the queue to a chosen node or back. Upstream: `ScheduleOne`.

use std::rc::Rc;

use super::own_writes::OwnWrite;
use super::{KubeScheduler, Output, SchedulingFailure, known_bugs};
use crate::base::{Code, Point, Sym};
use crate::cluster::{Change, PodInfo};
use crate::features::Behaviour;
use crate::framework::{Cx, Cycle, Effects, Failure, Nomination, Random};
use crate::queue::QueuedPod;
use crate::trace::Outcome;

const MAX_ATTEMPTS_PER_POD: u32 = 1_000;

impl KubeScheduler {
    pub(super) fn schedule_one(&mut self, pod: Box<QueuedPod>) {
        let (name, attempt) = (pod.entry.info.name, pod.entry.attempts);
        if attempt > MAX_ATTEMPTS_PER_POD {
            let limit = format!("{name} reached {MAX_ATTEMPTS_PER_POD} attempts");
            self.outbox.push_back(Output::CutShort(limit));
            return self.with_queue(|queue, now| queue.add(pod, now));
        }
        self.retries.attempts += 1;
        if let Some(known) = self.pods.get_mut(name) {
            known.attempts = attempt;
        }
        let lens = self.journal.begin_attempt(&pod, self.now);
        let mut cycle = Cycle::new(pod.framework.clone(), lens);
        cycle.focus = self.journal.focus;
        let mut random = Random::for_attempt(self.seed, &name, attempt);
        let favoured = self.ties.get(&name).into_iter().flatten();
        (random.favoured).extend(favoured.filter_map(|&it| Some(self.cluster.node_named(it)?.id)));
        let earlier_writes = std::mem::take(&mut self.own_writes);
        let mut effects = Effects::new();
        let cx = Cx {
            cluster: &self.cluster,
            info: &pod.entry.info,
            now: self.now,
        };
        let result = (self.algorithm).schedule_pod(&cx, &mut cycle, &mut random, &mut effects);
        for enabled in pod.framework.at(Point::Filter) {
            if let Some(caveat) = cycle.plugin(enabled).caveat(&cx) {
                let warning = caveat.code(Code::Lint(enabled.name.as_str())).about(name);
                self.outbox.push_back(Output::Warning(warning));
            }
        }
        self.apply_effects(effects);
        if let Some(bug) = known_bugs::in_attempt(&result, &pod.framework, self.cluster.release) {
            self.warn(bug);
        }
        match result {
            Ok(choice) => self.assume(pod, cycle, choice),
            Err(failed) => {
                // Room that assumed pods hold may come free, and a sample may fall elsewhere.
                let sampled =
                    failed.by_extender && failed.evaluated_nodes < self.cluster.order().len();
                let would_repeat = self.assumed.is_empty() && !sampled;
                self.journal.amend_attempt(pod.id, |attempt| {
                    attempt.evaluated_nodes = failed.evaluated_nodes as u32
                });
                self.handle_failure(pod, failed, &[], would_repeat);
            }
        }
        self.hear_of(earlier_writes);
    }

    /// Records a failed attempt, and returns the pod to the queue with the events that came while
    /// it was in flight. `would_repeat` means that only a change could alter the outcome.
    pub(super) fn handle_failure(
        &mut self,
        mut pod: Box<QueuedPod>,
        failed: SchedulingFailure,
        in_flight_events: &[Change],
        would_repeat: bool,
    ) {
        if let Some(why) = Failure::why_not_simulated(&failed.message) {
            self.nominate(&pod.entry.info, Sym::default());
            self.journal.amend_attempt(pod.id, |attempt| {
                attempt.outcome = Outcome::Error;
                attempt.message = Some(format!("not simulated: {why}"));
            });
            return self.set_aside(pod.id, &pod.entry.info, why);
        }
        let nominated = match failed.nomination {
            Nomination::Keep => pod.entry.info.pod.status.nominated_node_name,
            Nomination::Clear => Sym::default(),
            Nomination::Node(node) => node,
        };
        if let Some(info) = self.nominate(&pod.entry.info, nominated) {
            pod.entry.info = info;
        }
        if matches!(failed.nomination, Nomination::Node(_)) {
            self.prepare_candidate(&pod.entry.info, nominated, &failed.victims);
        }
        self.journal.amend_attempt(pod.id, |attempt| {
            attempt.nominated_node = Some(nominated).filter(|node| !node.is_empty());
            attempt.victims = failed.victims.iter().map(|victim| victim.name).collect();
            attempt.rejected_by.clone_from(&failed.rejected_by);
        });
        self.write_condition(&pod.entry.info, &failed.message);
        self.journal
            .failed(pod.id, self.now, failed.is_error, failed.message);
        pod.preempted = !failed.victims.is_empty();
        let would_repeat = would_repeat && !pod.preempted && in_flight_events.is_empty();
        self.retries.record_outcome(pod.id, would_repeat);
        pod.rejected_by = failed.rejected_by;
        self.with_queue(|queue, now| queue.requeue(pod, in_flight_events, now));
    }

    fn write_condition(&mut self, info: &PodInfo, message: &str) {
        let known = self.pods.get_mut(info.name);
        if let Some(known) = known.filter(|known| known.message.as_deref() != Some(message)) {
            known.message = Some(message.to_owned());
            if self.cluster.release.has(Behaviour::QueueingHints) {
                self.own_writes.push(OwnWrite::Status(info.pod.clone()));
            }
        }
    }

    /// The pod with its new `nominatedNodeName`, if that is a change.
    pub(super) fn nominate(&mut self, info: &PodInfo, node: Sym) -> Option<Rc<PodInfo>> {
        (info.pod.status.nominated_node_name != node).then(|| {
            self.end_nomination(info);
            if let Some(known) = self.pods.get(info.name) {
                self.journal.written_to(known.id);
            }
            let mut nominated = info.clone();
            Rc::make_mut(&mut nominated.pod).status.nominated_node_name = node;
            let nominated = Rc::new(nominated);
            self.cluster.put_pod(nominated.clone());
            self.retries.record_change(self.now);
            nominated
        })
    }
}
