//! Keeps the trace of a long wait small. Of a pod's attempts that repeat each other, the first few
//! and the latest stay.

use rustc_hash::FxHashMap;

use crate::base::SimTime;
use crate::queue::{MAX_LISTED_PODS, Offered};
use crate::trace::{Attempt, Folds, Trace};

/// A run with fewer failures than this is kept whole.
const FAILURES_KEPT_WHOLE: usize = 10_000;
const REPEATS_KEPT: usize = 3;

#[derive(Clone, Default)]
pub(crate) struct Folding {
    pub folds: Folds,
    failures: usize,
    /// By pod: the index of its latest FailedScheduling event.
    events: FxHashMap<usize, usize>,
}

fn repeats(later: &Attempt, earlier: &Attempt) -> bool {
    let time = earlier.time;
    later.time > time
        && later.victims.is_empty()
        && *earlier
            == Attempt {
                time,
                ..later.clone()
            }
}

impl Folding {
    /// For a trace that has no events, and only the pods with these indexes.
    pub(super) fn of_pods(&self, indexes: &[usize]) -> Self {
        Self {
            folds: self.folds.of_pods(indexes),
            failures: self.failures,
            events: FxHashMap::default(),
        }
    }

    /// The trace ends with this pod's failure. If that is a repeat, it replaces the one before.
    pub(super) fn fold(&mut self, pod_index: usize, trace: &mut Trace) {
        self.failures += 1;
        let (pod, newest_event) = (&mut trace.pods[pod_index], trace.pod_events.len() - 1);
        let event = self.events.entry(pod_index).or_insert(newest_event);
        let recent = pod.attempts.last_chunk::<{ REPEATS_KEPT + 1 }>();
        let Some([.., kept, dropped, _]) = recent.filter(|recent| {
            self.failures > FAILURES_KEPT_WHOLE
                && *event < newest_event
                && trace.pod_events[*event].message == trace.pod_events[newest_event].message
                && recent.windows(2).all(|pair| repeats(&pair[1], &pair[0]))
        }) else {
            *event = newest_event;
            return;
        };
        let stages_until = |time: SimTime| pod.lane.partition_point(|&(since, _)| since <= time);
        pod.lane
            .drain(stages_until(kept.time)..stages_until(dropped.time));
        let index = pod.attempts.len() - 2;
        pod.attempts.swap_remove(index);
        trace.pod_events.swap_remove(*event);
        self.folds.add(pod_index, index);
    }

    /// A flush wakes every waiting pod, each time for the same reason.
    pub(super) fn shorten_flush(&self, flush: &mut Offered) {
        if self.failures > FAILURES_KEPT_WHOLE {
            flush.unlisted = flush.woken.len().saturating_sub(MAX_LISTED_PODS);
            flush.woken.truncate(MAX_LISTED_PODS);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::base::{Pace, SourceFile, at_once};
    use crate::session::{Input, Session};
    use crate::sim::Sim;

    #[test]
    fn a_folded_run_is_small_and_tells_the_same_story() {
        let text = "
{apiVersion: schedlab/v1, kind: Scenario, events: [{at: 24h, create:
  {kind: Node, metadata: {name: late}, status: {allocatable: {cpu: 30, pods: 110}}}}]}
---
{kind: Node, metadata: {name: full}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 80, template:
  {spec: {containers: [{name: app, image: app, resources: {requests: {cpu: 1}}}]}}}}";
        let input = Input::new(vec![SourceFile::new("", text)], Default::default());
        let set_ups: [fn(Sim) -> Sim; 2] = [|sim| sim, |sim| sim.folding_repeats()];
        let [whole, folded] = set_ups.map(|set_up| {
            at_once(Session::open_observed(
                input.clone(),
                None,
                &Pace::default(),
                set_up,
                &mut |_| {},
            ))
        });
        let [all, few] = [&whole, &folded].map(|it| it.analysis().report.as_ref().unwrap());
        assert_eq!(
            (&all.verdict, &all.pod_verdicts),
            (&few.verdict, &few.pod_verdicts)
        );
        assert!(few.trace.pod_events.len() * 2 < all.trace.pod_events.len());
        for (index, (all, few)) in all.trace.pods.iter().zip(&few.trace.pods).enumerate() {
            assert_eq!(folded.folds.attempts(index, few), all.attempts.len());
            for (at, attempt) in few.attempts.iter().enumerate() {
                assert_eq!(*attempt, all.attempts[folded.folds.number(index, at) - 1]);
            }
        }
        let [last, last_kept] = [all, few].map(|it| it.trace.pods[0].attempts.len() - 1);
        assert!(folded.folds.before(0, last_kept - 1) > 100);
        assert_eq!(whole.inspect(0, last), folded.inspect(0, last_kept));
    }
}
