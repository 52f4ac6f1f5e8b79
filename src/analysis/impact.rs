//! What a what-if or an apply does to each workload.

use serde::{Deserialize, Serialize};

use super::census::{Census, Standing, Stranded, short_name, tallied};
use crate::base::{Order, counted, listed};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Impact {
    pub verdict: String,
    /// Those that change, the worst off first.
    pub workloads: Vec<WorkloadChange>,
    /// Pods that were Pending before, and so are not the change's doing.
    pub already_pending: usize,
}

/// Each pair is before, then after.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorkloadChange {
    pub workload: String,
    pub running: [usize; 2],
    pub pending: [usize; 2],
    pub newly_pending: usize,
    /// Pods that left a node and run on another.
    pub moved: usize,
    /// Why its controller cannot finish now, where it could before.
    pub stuck: Option<String>,
}

impl WorkloadChange {
    fn of(workload: &str, [before, after]: [&Standing; 2]) -> Self {
        let mut balance = rustc_hash::FxHashMap::default();
        for (side, step) in [(before, 1), (after, -1)] {
            side.running
                .iter()
                .for_each(|it| *balance.entry(it.1).or_insert(0_isize) += step);
        }
        let total = |sign: isize| {
            balance
                .values()
                .map(|it| (it * sign).max(0) as usize)
                .sum::<usize>()
        };
        // A change that replaces Pending pods with others that are Pending is to blame for those.
        let is_new = |pod: &&_| !before.pending.contains(pod);
        let renewed = after.pending.iter().filter(is_new).count();
        let has_lost = after.running.len() < before.running.len();
        let more = after.pending.len().saturating_sub(before.pending.len());
        Self {
            workload: workload.to_owned(),
            running: [before, after].map(|it| it.running.len()),
            pending: [before, after].map(|it| it.pending.len()),
            newly_pending: if has_lost { renewed.max(more) } else { more },
            moved: if before.follows_nodes {
                0
            } else {
                total(1).min(total(-1))
            },
            stuck: after.stall.clone().filter(|_| before.stall.is_none()),
        }
    }

    fn is_none(&self) -> bool {
        let is_level = |pair: [usize; 2]| pair[0] == pair[1];
        is_level(self.running) && is_level(self.pending) && self.moved == 0 && self.stuck.is_none()
    }
}

impl Impact {
    /// `deed` is the subject of the verdict, such as "Draining a".
    pub(crate) fn between(before: &Census, after: &Census, deed: &str) -> Self {
        let names = before
            .0
            .keys()
            .chain(after.0.keys().filter(|it| !before.0.contains_key(*it)));
        let mut workloads: Vec<_> = names
            .map(|it| WorkloadChange::of(it, [before.get(it), after.get(it)]))
            .collect();
        let already_pending = workloads
            .iter()
            .map(|it| it.pending[1] - it.newly_pending)
            .sum();
        workloads.retain(|it| !it.is_none());
        workloads
            .order_by_key(|it| std::cmp::Reverse((it.newly_pending, it.stuck.is_some(), it.moved)));

        let tally = |count: &dyn Fn(&WorkloadChange) -> usize| {
            let of = |it: &WorkloadChange| Stranded {
                workload: it.workload.clone(),
                pods: count(it),
            };
            let some: Vec<_> = workloads.iter().map(of).filter(|it| it.pods > 0).collect();
            let pods = counted(some.iter().map(|it| it.pods).sum(), "pod");
            (!some.is_empty()).then(|| (pods, tallied(&some)))
        };
        let all = |it: &WorkloadChange, side: usize| it.running[side] + it.pending[side];
        let fewer = |it: &WorkloadChange| match before.get(&it.workload).follows_nodes {
            true => 0,
            false => all(it, 0).saturating_sub(all(it, 1)),
        };
        let stuck = workloads.iter().filter(|it| it.stuck.is_some());
        let stuck = listed(stuck.map(|it| short_name(&it.workload)));
        let effects = [
            tally(&|it| it.newly_pending)
                .map(|(pods, whose)| format!("leaves {pods} Pending ({whose})")),
            (!stuck.is_empty()).then(|| format!("gets {stuck} stuck")),
            tally(&fewer)
                .map(|(pods, whose)| format!("ends {pods} with none in their place ({whose})")),
            tally(&|it| it.running[1].saturating_sub(it.running[0]))
                .map(|(pods, _)| format!("starts {pods}")),
            tally(&|it| it.moved).map(|(pods, _)| format!("moves {pods}")),
        ];
        let effects: Vec<_> = effects.into_iter().flatten().collect();
        let mut verdict = match effects.is_empty() {
            true => format!("{deed} moves no pod and leaves none Pending."),
            false => format!("{deed} {}.", effects.join("; ")),
        };
        if already_pending > 0 {
            verdict += &format!(
                " That leaves aside {} already Pending.",
                counted(already_pending, "pod")
            );
        }
        Self {
            verdict,
            workloads,
            already_pending,
        }
    }
}
