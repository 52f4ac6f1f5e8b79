//! NodeResourcesFit's explanations: what is short on a node, and how its score came about.

use super::fit::requested_names;
use super::strategy::Strategy;
use super::usage::Gauge;
use crate::api::{ResourceName, Resources};
use crate::base::listed;
use crate::cluster::PodInfo;
use crate::plugins::prelude::*;
use crate::plugins::wording::{amount, resource};
use crate::trace::{Curve, CurvePoint};

/// Each resource that the node lacks, with how much of it is free.
fn lacking(requests: &Resources, node: &NodeInfo) -> impl Iterator<Item = (ResourceName, i64)> {
    requested_names(requests)
        .map(|name| (name, node.allocatable.get(name) - node.requested.get(name)))
        .filter(|&(name, free)| requests.get(name) > free)
}

pub fn shortfall(requests: &Resources, node: &NodeInfo) -> f64 {
    let share = |(name, free): (_, i64)| 1.0 - free.max(0) as f64 / requests.get(name) as f64;
    lacking(requests, node).map(share).fold(0.0, f64::max)
}

pub fn findings(requests: &Resources, view: &NodeView) -> Vec<Finding> {
    let (node, mut findings) = (view.info, Vec::new());
    let held = match view.added {
        [] => String::new(),
        pods => format!(
            ", with room held for the nominated {}",
            listed(pods.iter().map(|pod| pod.name))
        ),
    };
    let (running, allowed) = (node.pods.len() as i64, node.allowed_pods);
    if running >= allowed {
        findings.push(Finding::new(
            format!(
                "{} allows {allowed} pods and has {running}{held}",
                node.name()
            ),
            Obstacle::Shortage {
                resource: "pods".into(),
                missing: running - allowed + 1,
                allocatable: allowed,
            },
        ));
    }
    for (name, free) in lacking(requests, node) {
        let (wanted, allocatable) = (requests.get(name), node.allocatable.get(name));
        let has = match allocatable {
            0 => "none".to_owned(),
            all => format!(
                "{} free of {}{held}",
                amount(name, free.max(0)),
                amount(name, all)
            ),
        };
        let resource = resource(name);
        findings.push(Finding::new(
            format!(
                "needs {} {resource}; {} has {has}",
                amount(name, wanted),
                node.name()
            ),
            Obstacle::Shortage {
                resource,
                missing: wanted.saturating_sub(free),
                allocatable,
            },
        ));
    }
    findings
}

fn rating(strategy: &Strategy, gauge: Gauge, node: &NodeInfo) -> i64 {
    let mut score = [0];
    strategy.score(&[gauge], None, &[node], &mut score);
    score[0]
}

pub fn steps(cx: &Cx, strategy: &Strategy, gauges: &[Gauge], scored: &ScoredNode) -> Vec<String> {
    let node = scored.node;
    let (mut steps, mut terms, mut weights) = (Vec::new(), Vec::new(), 0);
    if node.emptied {
        steps.push("the node came back from an extender, so none of its pods count".to_owned());
    }
    for &gauge in gauges {
        let Some((used, all)) = gauge.read(node, true) else {
            continue;
        };
        let rating = rating(strategy, gauge, node);
        let [counted, whole] = [used.min(all), all].map(|it| amount(gauge.name, it));
        let (formula, counts) = match strategy {
            Strategy::LeastAllocated => (format!("({whole} − {counted}) × 100 / {whole} ="), true),
            Strategy::MostAllocated => (format!("{counted} × 100 / {whole} ="), true),
            Strategy::RequestedToCapacityRatio(_) => {
                let share = share_of(used.min(all), all);
                let formula = format!("{counted} of {whole} is {share}%, where the curve gives");
                (formula, rating > 0)
            }
        };
        let dropped = if counts {
            ""
        } else {
            ", which is left out of the mean"
        };
        steps.push(format!(
            "{}: {formula} {rating}{dropped}",
            resource(gauge.name)
        ));
        steps.extend(default_requests_note(cx, gauge, node, used));
        if counts {
            terms.push(format!("{rating} × {}", gauge.weight));
            weights += gauge.weight;
        }
    }
    let (name, raw) = (strategy.name(), scored.score.raw);
    steps.push(match weights {
        0 => format!("{name}: no resource counts, so {raw}"),
        _ => format!("{name}: ({}) / {weights} = {raw}", terms.join(" + ")),
    });
    steps
}

/// Why `counted` is not what the pods request, if it is not.
fn default_requests_note(cx: &Cx, gauge: Gauge, node: &NodeInfo, counted: i64) -> Option<String> {
    let (name, key) = (gauge.name, resource(gauge.name));
    let requested = (node.requested.get(name)).saturating_add(cx.info.requests.get(name));
    let is_padded = |pod: &PodInfo| match name {
        ResourceName::Cpu => pod.non_zero_requests.0 > pod.requests.milli_cpu,
        _ => pod.non_zero_requests.1 > pod.requests.memory,
    };
    let incoming = (gauge.request > cx.info.requests.get(name)).then_some(cx.info);
    let padded = node
        .pods
        .iter()
        .filter(|pod| is_padded(pod))
        .chain(incoming);
    let containers = padded.flat_map(|pod| {
        let containers = pod.pod.spec.all_containers();
        let silent = containers.filter(|container| !container.resources.requests.contains(key));
        silent.map(|container| format!("{} in {}", container.name, pod.name))
    });
    (counted != requested).then(|| {
        let why = match listed(containers) {
            none if none.is_empty() => {
                "this score sums pod-level and sidecar requests its own way".to_owned()
            }
            names => format!("a container with no {key} request is given a stand-in: {names}"),
        };
        let [counted, requested] = [counted, requested].map(|it| amount(name, it));
        format!("{counted} is counted where {requested} is requested, because {why}")
    })
}

pub fn curve(strategy: &Strategy, gauges: &[Gauge], nodes: &[&NodeInfo]) -> Option<Curve> {
    let Strategy::RequestedToCapacityRatio(shape) = strategy else {
        return None;
    };
    let corner = |&(utilization, score): &(i64, i64)| CurvePoint {
        label: String::new(),
        utilization,
        score,
    };
    let mark = |node: &NodeInfo, gauge: Gauge| {
        let (used, all) = gauge.read(node, true)?;
        Some(CurvePoint {
            label: format!("{} {}", node.name(), resource(gauge.name)),
            utilization: share_of(used.min(all), all),
            score: rating(strategy, gauge, node),
        })
    };
    let marks =
        (nodes.iter()).flat_map(|node| gauges.iter().filter_map(|&gauge| mark(node, gauge)));
    Some(Curve {
        shape: shape.iter().map(corner).collect(),
        marks: marks.collect(),
    })
}
