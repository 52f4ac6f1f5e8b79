//! One sentence on a run, on a pod, and on an attempt.

use indexmap::IndexMap;

use crate::analysis::destination;
use crate::base::{Order, Point, Severity, Sym, counted, listed};
use crate::sim::Sim;
use crate::trace::{
    Attempt, AttemptDetail, Ending, Held, NodeDetail, NodeVerdict, Outcome, PodTrace, Trace,
};

/// [`run_verdict`], after what no list of pods shows, such as a blocked drain or a stuck rollout.
pub fn whole_verdict(sim: &Sim) -> String {
    let (trace, findings) = (sim.trace(), sim.findings());
    let Some(first) = findings.first() else {
        return run_verdict(trace);
    };
    // A finding starts with a word of schedlab's own, never with a name.
    let mut lead = first.message.clone();
    lead.get_mut(..1).map(str::make_ascii_uppercase);
    let others = findings[1..]
        .iter()
        .filter(|it| it.severity == Severity::Warning);
    let more = match others.count() {
        0 => String::new(),
        count => format!(" See also {}.", counted(count, "other warning")),
    };
    match trace.pods.is_empty() && trace.ending == Ending::Settled {
        true => format!("{lead}.{more}"),
        false => format!("{lead}. {}{more}", run_verdict(trace)),
    }
}

pub fn run_verdict(trace: &Trace) -> String {
    let count = |test: fn(&PodTrace) -> bool| trace.pods.iter().filter(|pod| test(pod)).count();
    let unknown = count(|pod| pod.is_pending() && matches!(pod.held, Some(Held::NotSimulated(_))));
    let preempted = trace
        .pod_events
        .iter()
        .filter(|event| event.reason == "Preempted")
        .count();
    let parts = [
        (count(|pod| pod.node.is_some()), "scheduled"),
        (count(PodTrace::is_pending) - unknown, "left Pending"),
        (
            count(|pod| pod.node.is_none() && pod.is_deleted()),
            "deleted while pending",
        ),
        (unknown, "not simulated"),
        (preempted, "preempted"),
    ];
    let parts: Vec<_> = parts
        .into_iter()
        .filter(|&(count, _)| count > 0)
        .map(|(count, what)| format!("{} {what}", counted(count, "pod")))
        .collect();
    let summary = match trace.pods.as_slice() {
        [] => "No pod is pending, so there is nothing to schedule.".to_owned(),
        [only] => pod_verdict(only),
        _ => format!("{}.", parts.join(", ")),
    };
    match &trace.ending {
        Ending::Settled => summary,
        Ending::Limit(limit) => format!("{summary} The run was cut short: {limit}."),
    }
}

pub fn pod_verdict(pod: &PodTrace) -> String {
    verdict_after(pod.attempts.len(), pod)
}

/// `attempts` has those that the trace leaves out.
pub(crate) fn verdict_after(attempts: usize, pod: &PodTrace) -> String {
    let name = pod.name;
    let last = pod.attempts.last();
    match (pod.node, &pod.held, last) {
        (Some(node), _, _) => {
            let gone = if pod.is_deleted() {
                ", and was later deleted"
            } else {
                ""
            };
            format!("{name} {}{gone}.", destination(pod, node, attempts))
        }
        _ if pod.is_deleted() => format!("{name} was deleted before it was bound."),
        (_, Some(Held::OtherScheduler), _) => format!(
            "{name} is never tried: it names {}, and no profile has that schedulerName.",
            pod.scheduler_name
        ),
        (_, Some(Held::Gated { plugin, message }), _) => {
            format!("{name} is held out of the queue by {plugin}: {message}.")
        }
        (_, Some(Held::NotSimulated(why)), _) => format!("{name} is not simulated: {why}."),
        (_, _, None) => format!("{name} is never tried."),
        (_, _, Some(last)) => match (last.outcome, last.node) {
            (Outcome::Waiting, Some(node)) => {
                format!("{name} is still waiting to be bound to {node}.")
            }
            (Outcome::Error, _) => {
                format!("{name} stays Pending: its last attempt ended in an error.")
            }
            (_, Some(node)) => {
                format!("{name} stays Pending: it was turned back after {node} was chosen.")
            }
            _ if last.rejected_by.is_empty() => format!("{name} stays Pending: no node takes it."),
            _ => format!(
                "{name} stays Pending: {} ruled out every node.",
                listed(&last.rejected_by)
            ),
        },
    }
}

/// Which plugins put `winner` ahead of `rival`, and which spoke for the rival.
pub fn comparison(detail: &AttemptDetail, winner: &NodeDetail, rival: &NodeDetail) -> String {
    let scores = detail
        .scorers
        .iter()
        .zip(winner.scores.iter().zip(&rival.scores));
    let mut leads: Vec<_> = scores
        .map(|(scorer, (a, b))| (a.weighted.saturating_sub(b.weighted), scorer.name))
        .collect();
    leads.order_by_key(|&(lead, _)| std::cmp::Reverse(lead.unsigned_abs()));
    let side = |node: &NodeDetail, sign: i64| {
        let leads = leads.iter().filter(|(lead, _)| lead.signum() == sign);
        let plugins =
            listed(leads.map(|(lead, name)| format!("{name} (+{})", lead.unsigned_abs())));
        (!plugins.is_empty()).then(|| format!(" For {}: {plugins}.", node.name))
    };
    let mut text = match winner
        .total
        .unwrap_or(0)
        .saturating_sub(rival.total.unwrap_or(0))
    {
        0 => format!("{} and {} tie.", winner.name, rival.name),
        lead => format!("{} is {lead} ahead of {}.", winner.name, rival.name),
    };
    text.extend(side(winner, 1).into_iter().chain(side(rival, -1)));
    text
}

pub fn attempt_verdict(attempt: &Attempt, detail: &AttemptDetail) -> String {
    let message = attempt.message.as_deref().unwrap_or_default();
    match (attempt.node, attempt.outcome) {
        (Some(node), Outcome::Bound | Outcome::Waiting) => why_chosen(node, attempt, detail),
        (Some(node), _) => format!("{node} was chosen, but the binding failed: {message}"),
        (None, Outcome::Error) => {
            format!("The attempt ended in an error, so the pod backs off: {message}")
        }
        (None, _) => format!("{}{}", why_none_fits(detail), what_preemption_did(attempt)),
    }
}

fn why_chosen(node: Sym, attempt: &Attempt, detail: &AttemptDetail) -> String {
    let winner = detail.nodes.iter().find(|other| other.name == node);
    let runner_up = detail
        .nodes
        .iter()
        .rev()
        .filter(|other| other.name != node)
        .max_by_key(|other| other.total);
    let unscored = detail
        .calls
        .iter()
        .filter(|call| call.point == Point::Score)
        .find_map(|call| call.missed.first());
    match (
        winner.and_then(|winner| Some((winner, winner.total?))),
        runner_up,
    ) {
        (Some((_, total)), _) if attempt.tied_nodes > 1 => {
            let tied = detail
                .nodes
                .iter()
                .filter(|other| other.total == Some(total))
                .map(|other| other.name);
            format!(
                "{} tie on {total}. kube-scheduler picks one at random; this seed picks {node}.",
                listed(tied)
            )
        }
        (
            Some((winner, total)),
            Some(
                second @ NodeDetail {
                    total: Some(next), ..
                },
            ),
        ) => {
            let leads = detail
                .scorers
                .iter()
                .zip(winner.scores.iter().zip(&second.scores))
                .map(|(scorer, (a, b))| (a.weighted.saturating_sub(b.weighted), scorer.name));
            let decisive = leads
                .max_by_key(|&(lead, _)| lead)
                .map(|(lead, name)| format!("; {name} gives it the largest lead, {lead}"))
                .unwrap_or_default();
            format!(
                "{node} beats {} by {total} to {next}{decisive}.",
                second.name
            )
        }
        _ => format!(
            "{node} is chosen without scoring: {}.",
            unscored.map_or("the profile has no Score plugin", |missed| &missed.why)
        ),
    }
}

fn why_none_fits(detail: &AttemptDetail) -> String {
    let mut rejections: IndexMap<Sym, usize> = IndexMap::new();
    for node in &detail.nodes {
        if let NodeVerdict::Rejected { by, .. } = node.verdict {
            *rejections.entry(by).or_default() += 1;
        }
    }
    rejections.sort_by_key(|_, &count| std::cmp::Reverse(count));
    match rejections.first() {
        None => "The cluster has no nodes.".to_owned(),
        Some((plugin, 2..)) if rejections.len() == 1 => {
            format!("No node fits: {plugin} rejects all {}.", detail.nodes.len())
        }
        _ => format!(
            "No node fits: {}.",
            listed(
                rejections
                    .iter()
                    .map(|(plugin, &count)| format!("{plugin} rejects {}", counted(count, "node")))
            )
        ),
    }
}

fn what_preemption_did(attempt: &Attempt) -> String {
    match (attempt.nominated_node, attempt.victims.as_slice()) {
        (None, _) => String::new(),
        (Some(node), []) => format!(" Room is still held for the pod on {node}."),
        (Some(node), victims) => format!(
            " Preemption evicts {} from {node} and holds the room.",
            listed(victims)
        ),
    }
}
