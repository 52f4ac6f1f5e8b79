//! The first pod that differs met the same cluster on both sides, so its cause can be named.

use rustc_hash::FxHashMap;

use super::pods::bound_at;
use crate::base::{Pace, Sym};
use crate::features::Behaviour;
use crate::scenario::Scenario;
use crate::sim::Sim;
use crate::trace::{Attempt, AttemptDetail, NodeDetail, NodeVerdict, Outcome, Trace};

/// Each behaviour that differs takes a run.
const MAX_OBJECTS_TO_RERUN: usize = 20_000;
const SIDES: [&str; 2] = ["A", "B"];

pub fn of_first_difference(sides: [(&Scenario, &Trace); 2]) -> Option<String> {
    let indexes = sides.map(|(_, trace)| {
        trace
            .pods
            .iter()
            .enumerate()
            .map(|(index, pod)| (pod.name, index))
            .collect::<FxHashMap<_, _>>()
    });
    let tried_first = sides[0]
        .1
        .pod_events
        .iter()
        .map(|event| event.pod)
        .chain(sides[0].1.pods.iter().map(|pod| pod.name));
    let (name, ids) = tried_first
        .filter_map(|name| Some((name, [*indexes[0].get(&name)?, *indexes[1].get(&name)?])))
        .find(|(_, ids)| {
            let [a, b] = [0, 1].map(|side| &sides[side].1.pods[ids[side]]);
            (a.node, bound_at(a)) != (b.node, bound_at(b))
        })?;
    let pods = [0, 1].map(|side| &sides[side].1.pods[ids[side]]);
    let gist = |attempt: &Attempt| (attempt.node, attempt.outcome, attempt.nominated_node);
    // An attempt that only repeats the one before it says nothing new.
    let turns = pods.map(|pod| {
        (0..pod.attempts.len())
            .filter(|&n| n == 0 || gist(&pod.attempts[n]) != gist(&pod.attempts[n - 1]))
            .collect::<Vec<_>>()
    });
    let differing = turns[0]
        .iter()
        .zip(&turns[1])
        .find(|&(&a, &b)| gist(&pods[0].attempts[a]) != gist(&pods[1].attempts[b]));
    let why = match differing {
        Some((&a, &b)) => {
            let numbers = [a, b];
            let [a, b] = [0, 1].map(|side| {
                Sim::new(sides[side].0).inspect(ids[side] as u32, numbers[side] as u32)
            });
            explain(
                [0, 1].map(|side| &pods[side].attempts[numbers[side]]),
                [&a?, &b?],
            )
        }
        None => {
            let times = pods.map(|pod| {
                if pod.attempts.is_empty() {
                    "never".to_owned()
                } else {
                    format!("last at {}", pod.attempts[pod.attempts.len() - 1].time)
                }
            });
            format!(
                "the queue made the difference: A tries it {}, and B {}",
                times[0], times[1]
            )
        }
    };
    Some(format!("{name} is the first pod to differ: {why}."))
}

/// Between releases: the one behaviour with which side A ends as side B does.
pub async fn deciding_behaviour(sides: [(&Scenario, &Trace); 2], pace: &Pace) -> Option<String> {
    if sides[0].0.objects.len() > MAX_OBJECTS_TO_RERUN {
        return None;
    }
    let [a, b] = sides.map(|it| it.0.header.release);
    let ends = |trace: &Trace| {
        Vec::from_iter(trace.pods.iter().map(|it| (it.name, it.node, bound_at(it))))
    };
    for &behaviour in Behaviour::ALL.iter().filter(|&&it| a.has(it) != b.has(it)) {
        let mut sim = Sim::on_release(sides[0].0, a.with(behaviour, b.has(behaviour)));
        sim.run_paced(pace).await;
        if ends(sim.trace()) == ends(sides[1].1) {
            let (side, about) = (
                SIDES[usize::from(b.has(behaviour))],
                behaviour.about().trim(),
            );
            return Some(format!(
                " A ends as B does if one behaviour is changed, which only {side} has: {about}"
            ));
        }
    }
    None
}

fn explain(attempts: [&Attempt; 2], details: [&AttemptDetail; 2]) -> String {
    let row = |side: usize, node: Sym| details[side].nodes.iter().find(|row| row.name == node);
    for (side, other) in [(0, 1), (1, 0)] {
        let (here, there) = (SIDES[side], SIDES[other]);
        if let (Some(message), true) = (
            &attempts[side].message,
            attempts[side].outcome == Outcome::Error || attempts[side].node.is_some(),
        ) {
            return format!(
                "on {here} the attempt fails: {}",
                message.trim_end_matches('.')
            );
        }
        match attempts[other]
            .node
            .and_then(|node| Some((node, &row(side, node)?.verdict)))
        {
            Some((node, NodeVerdict::Rejected { by, reasons, .. })) => {
                return format!(
                    "on {here}, {by} rejects {node}, which {there} chose ({})",
                    reasons.join(", ")
                );
            }
            Some((node, NodeVerdict::NotEvaluated(why))) => {
                return format!("on {here}, {node} is not considered: {why}");
            }
            _ => {}
        }
    }
    let Some((x, y)) = attempts[0].node.zip(attempts[1].node) else {
        let [a, b] = attempts.map(|attempt| {
            attempt
                .nominated_node
                .map_or("no node", |node| node.as_str())
        });
        return format!("preemption nominates {a} on A, and {b} on B");
    };
    // How far each scorer puts A's choice ahead of B's.
    let leads = [0, 1].map(|side| {
        let lead = |(a, b): (&NodeDetail, &NodeDetail)| {
            a.scores
                .iter()
                .zip(&b.scores)
                .map(|(a, b)| a.weighted.saturating_sub(b.weighted))
                .collect::<Vec<_>>()
        };
        details[side]
            .scorers
            .iter()
            .map(|scorer| scorer.name)
            .zip(row(side, x).zip(row(side, y)).map(lead).unwrap_or_default())
            .collect::<Vec<_>>()
    });
    let lead = |side: usize, plugin: Sym| {
        leads[side]
            .iter()
            .find(|(name, _)| *name == plugin)
            .map_or(0, |&(_, lead)| lead)
    };
    let swing = |plugin: Sym| lead(0, plugin).saturating_sub(lead(1, plugin));
    let favours = |lead: i64| match lead {
        0 => "neither".to_owned(),
        1.. => format!("{x} by {lead}"),
        _ => format!("{y} by {}", lead.unsigned_abs()),
    };
    let plugins = leads.iter().flatten().map(|&(plugin, _)| plugin);
    let deciding = plugins.max_by_key(|&plugin| swing(plugin));
    let Some(plugin) = deciding.filter(|&plugin| swing(plugin) > 0) else {
        return format!("{x} and {y} tie on both sides, so this one is luck");
    };
    let (on_a, on_b) = (lead(0, plugin), lead(1, plugin));
    let then = match on_a.signum() == on_b.signum() {
        // The plugin has not changed sides; the others now outvote it, or no longer do.
        true if on_a > 0 => format!("but by only {on_b}"),
        true => format!("but by {}", on_b.unsigned_abs()),
        false => format!("and {}", favours(on_b)),
    };
    format!(
        "it goes to {x} on A and to {y} on B, and {plugin} made the most difference: \
         it favours {} on A, {then} on B",
        favours(on_a)
    )
}
