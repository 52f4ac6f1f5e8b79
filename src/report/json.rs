//! The JSON that the command prints. Outside programs read these names: add, but never rename.

use serde_json::{Map, Value, json};

use crate::analysis::{ExpectationView, check_expectations};
use crate::api::{AllocatedDevice, ResourceClaim};
use crate::base::{Point, SimTime};
use crate::config::{Entry, Profile};
use crate::scenario::Scenario;
use crate::sim::{NodeDrain, Scored, Sim};
use crate::trace::{Attempt, Ending, Held, Outcome, PodEvent, PodTrace};

pub fn config(scenario: &Scenario) -> Value {
    let profile = |profile: &Profile| {
        let plugins: Value = Point::ALL
            .into_iter()
            .map(|point| (point.key(), plugins_at(profile, point)))
            .collect();
        let args: Value = profile
            .args
            .iter()
            .map(|entry| (entry.plugin.as_str(), entry.to_json()))
            .collect();
        json!({"schedulerName": profile.scheduler_name, "plugins": plugins, "args": args})
    };
    let profiles: Value = scenario.config.profiles.iter().map(profile).collect();
    json!({"kubernetes": scenario.header.release.patch_version(), "profiles": profiles})
}

pub(super) fn plugins_at(profile: &Profile, point: Point) -> Value {
    let entry = |entry: &Entry| match point {
        Point::Score => json!({"name": entry.plugin, "weight": entry.weight}),
        _ => json!({"name": entry.plugin}),
    };
    profile.plugins.at(point).iter().map(entry).collect()
}

/// What is said of the run as a whole. `pods` is left to [`pod`], so that it can be streamed.
pub fn run_summary(scenario: &Scenario, sim: &Sim) -> Value {
    let trace = sim.trace();
    let expectations = check_expectations(&scenario.header.expectations, sim);
    let expectation = |it: &ExpectationView| json!({"pod": it.pod, "met": it.met});
    let event = |it: &PodEvent| {
        let time = seconds(it.time);
        json!({"time": time, "pod": it.pod, "reason": it.reason, "message": it.message})
    };
    let limit = match &trace.ending {
        Ending::Settled => None,
        Ending::Limit(limit) => Some(limit),
    };
    let drain = |it: &NodeDrain| {
        let budgets = it
            .refused_by
            .iter()
            .map(|(namespace, name)| format!("{namespace}/{name}"));
        json!({
            "node": it.node,
            "finishedAt": it.finished_at.map(seconds),
            "evicted": it.evicted,
            "budgets": budgets.collect::<Value>(),
        })
    };
    json!({
        "kubernetes": scenario.header.release.patch_version(),
        "findings": sim.findings().iter().map(|it| it.message.as_str()).collect::<Value>(),
        "drains": sim.drained_nodes().map(drain).collect::<Value>(),
        "standIns": scenario.catalog.stand_ins().collect::<Vec<_>>(),
        "endedAt": seconds(trace.ended_at),
        "limit": limit,
        "expectations": expectations.iter().map(expectation).collect::<Value>(),
        "events": trace.pod_events.iter().map(event).collect::<Value>(),
    })
}

/// Scores are filled in if the run kept them.
pub fn pod(sim: &Sim, index: usize, pod: &PodTrace) -> Value {
    let attempts = pod.attempts.iter().enumerate().map(|(number, one)| {
        let mut fields = attempt(one, sim.scores(index, number));
        if let (Outcome::Bound, claims @ [_, ..]) = (one.outcome, sim.resource_claims(index)) {
            fields["allocations"] = claims.iter().map(|it| allocation(it)).collect();
        }
        fields
    });
    let attempts: Value = attempts.collect();
    let mut fields = json!({"name": pod.name, "node": pod.final_node(), "attempts": attempts});
    if pod.is_deleted() {
        fields["deleted"] = true.into();
    }
    if let Some(condition) = &pod.condition {
        let (reason, message) = (&condition.reason, &condition.message);
        let status = if condition.scheduled { "True" } else { "False" };
        fields["condition"] = json!({"status": status, "reason": reason, "message": message});
    }
    match &pod.held {
        Some(Held::NotSimulated(why)) => fields["notSimulated"] = why.as_str().into(),
        Some(Held::Gated { plugin, .. }) => fields["gatedBy"] = plugin.as_str().into(),
        Some(Held::OtherScheduler) => fields["otherScheduler"] = pod.scheduler_name.as_str().into(),
        None => {}
    }
    fields
}

fn attempt(attempt: &Attempt, scored: Option<&Scored>) -> Value {
    let mut fields = json!({
        "time": seconds(attempt.time),
        "node": attempt.node.filter(|_| attempt.message.is_none()),
        "evaluatedNodes": attempt.evaluated_nodes,
        "feasibleNodes": attempt.feasible_nodes,
        "scores": scored.map(scores).unwrap_or_default(),
    });
    if let Some(message) = &attempt.message {
        fields["message"] = message.as_str().into();
        fields["nominatedNode"] = json!(attempt.nominated_node);
        fields["victims"] = json!(attempt.victims);
        if let Some(node) = attempt.node {
            fields["assumedNode"] = node.as_str().into();
        }
    }
    fields
}

/// A claim that was generated in the run goes without the end of its name, which is random in a
/// real cluster.
fn allocation(claim: &ResourceClaim) -> (String, Value) {
    let metadata = &claim.metadata;
    let name = match metadata.span.is_none() && !metadata.generate_name.is_empty() {
        true => format!("{}/{}", metadata.namespace, metadata.generate_name),
        false => metadata.full_name(),
    };
    let result = |it: &AllocatedDevice| {
        let (request, driver) = (it.request, it.driver);
        json!({"request": request, "driver": driver, "pool": it.pool, "device": it.device})
    };
    (name, claim.devices().iter().map(result).collect())
}

fn scores(Scored { nodes, table }: &Scored) -> Map<String, Value> {
    let row = |(row, (node, total)): (usize, (&crate::base::Sym, &i64))| {
        let columns = table
            .columns
            .iter()
            .filter(|column| !column.scorer.extender);
        let plugins: Value = columns
            .map(|column| (column.scorer.name.as_str(), column.score(row).weighted))
            .collect();
        (
            node.to_string(),
            json!({"total": total, "plugins": plugins}),
        )
    };
    nodes
        .iter()
        .zip(&table.totals)
        .enumerate()
        .map(row)
        .collect()
}

fn seconds(time: SimTime) -> Value {
    if time.0.is_multiple_of(1000) {
        (time.0 / 1000).into()
    } else {
        time.seconds().into()
    }
}
