//! Upstream's `pickOneNodeForPreemption`: each rule decides only among the ties of the one before.

use super::victims::{Victims, start_time};
use crate::framework::Random;

/// A rule's name, and its cost for a candidate. The lowest cost wins.
type Rule = (&'static str, fn(&Victims) -> i64);

const RULES: [Rule; 5] = [
    ("fewest disruption budget violations", |victims| {
        victims.budget_violations.into()
    }),
    ("lowest priority of the most important victim", |victims| {
        victims.pods[0].priority.into()
    }),
    // The offset makes every priority positive, so that one more victim never lowers the sum.
    ("lowest sum of victims' priorities", |victims| {
        victims
            .pods
            .iter()
            .map(|pod| i64::from(pod.priority) + (1 << 31))
            .sum()
    }),
    ("fewest victims", |victims| victims.pods.len() as i64),
    ("its most important victim started last", |victims| {
        let highest = victims.pods.iter().map(|pod| pod.priority).max();
        victims
            .pods
            .iter()
            .filter(|pod| Some(pod.priority) == highest)
            .map(|pod| -start_time(pod).0)
            .max()
            .unwrap_or(0)
    }),
];

/// The best candidate, and the rule that singled it out.
pub fn pick<'a>(
    candidates: &'a [Victims],
    random: &mut Random,
) -> Option<(&'a Victims, &'static str)> {
    let (mut tied, mut decided_by): (Vec<_>, _) =
        (candidates.iter().collect(), "the only candidate");
    for (name, cost) in RULES {
        if tied.len() == 1 {
            break;
        }
        let lowest = tied.iter().map(|victims| cost(victims)).min()?;
        tied.retain(|victims| cost(victims) == lowest);
        decided_by = name;
    }
    match tied.len() {
        1 => Some((tied[0], decided_by)),
        count => Some((
            tied[random.among(count, &|it| tied[it].node)],
            "a tie on every rule, which kube-scheduler breaks at random",
        )),
    }
}
