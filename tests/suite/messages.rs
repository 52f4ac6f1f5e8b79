//! A message or a log alone, explained with no cluster.
#![cfg(not(target_arch = "wasm32"))]

use std::collections::BTreeSet;

use schedlab::load::archive::unpack;
use schedlab::load::evidence::{Evidence, Explained, explain};
use serde_json::Value;

use crate::replay::json_lines;
use crate::support::*;

pub fn log(name: &str) -> String {
    String::from_utf8(unpack(name, &recorded_form(name)).unwrap().remove(0).bytes).unwrap()
}

fn evidence(text: &str) -> Evidence {
    let run = paste(&[text]);
    run.session
        .evidence()
        .unwrap_or_else(|| panic!("{text}: {:#?}", run.diagnostics()))
        .clone()
}

fn funnel(explained: &Explained) -> String {
    let stages = explained
        .stages
        .iter()
        .map(|it| format!("{} {}-{}", it.plugin, it.fewest, it.most));
    Vec::from_iter(stages).join(", ")
}

fn collect_messages(value: &Value, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) if text.starts_with("0/") => _ = found.insert(text.clone()),
        Value::Array(items) => items.iter().for_each(|it| collect_messages(it, found)),
        Value::Object(fields) => fields.values().for_each(|it| collect_messages(it, found)),
        _ => {}
    }
}

#[test]
fn every_recorded_message_is_decoded() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/cases");
    let (mut all, mut with_extenders) = (BTreeSet::new(), BTreeSet::new());
    for file in std::fs::read_dir(folder).unwrap() {
        for case in json_lines(&std::fs::read(file.unwrap().path()).unwrap()) {
            collect_messages(&case, &mut all);
            if case["config"]["extenders"].is_array() {
                collect_messages(&case, &mut with_extenders);
            }
        }
    }
    assert!(all.len() > 500);
    for message in &all {
        let explained = evidence(message).messages.remove(0);
        let (counted, _) = message[2..].split_once(' ').unwrap();
        assert_eq!(
            (explained.nodes, &explained.message),
            (counted.parse().ok(), message)
        );
        let reasons = explained.stages.iter().flat_map(|it| &it.reasons);
        for reason in reasons.chain(&explained.preemption) {
            assert!(
                !reason.text.contains("nodes are available") && !reason.text.contains(". "),
                "{message}"
            );
        }
        assert!(
            !explained.preemption.is_empty() || !message.contains("preemption: "),
            "{message}"
        );
        let is_unknown = explained
            .stages
            .iter()
            .any(|it| it.plugin.contains("extender"));
        assert!(!is_unknown || with_extenders.contains(message), "{message}");
    }
}

#[test]
fn the_funnel_is_in_filter_order_and_settles_the_overlap() {
    for (reasons, expected) in [
        (
            "0/9 nodes are available: 2 Insufficient cpu, 3 Insufficient memory, 1 node(s) were \
             unschedulable, 4 node(s) had taint {a: b}, that the pod didn't tolerate.",
            "NodeUnschedulable 1-1, TaintToleration 4-4, NodeResourcesFit 4-4",
        ),
        (
            "0/5 nodes are available: 2 Insufficient cpu, 2 Too many pods, 2 node(s) had volume node \
             affinity conflict, 1 node(s) did not have enough free storage.",
            "NodeResourcesFit 2-3, VolumeBinding 2-3",
        ),
        (
            "No nodes are available that match all of the following predicates:: Insufficient cpu \
             (3), PodToleratesNodeTaints (1).",
            "TaintToleration 1-1, NodeResourcesFit 3-3",
        ),
    ] {
        assert_eq!(funnel(&explain(reasons, None)), expected);
    }
}

#[test]
fn nodes_with_no_reason_mean_a_pod_that_is_tied_to_one_unless_the_message_is_cut() {
    let remarks = |message| explain(message, None).remarks.concat();
    assert!(
        remarks("0/12 nodes are available: 1 Insufficient cpu.")
            .contains("11 of the nodes have no reason, since")
    );
    assert!(remarks("0/12 nodes are available: 1 Insufficient cpu, 2 no").contains("cut off"));
}

#[test]
fn a_message_is_found_wherever_it_stands() {
    let message = "0/2 nodes are available: 2 node(s) didn't match Pod's node affinity/selector.";
    let folded = message.replace("match ", "match\n      ");
    for (text, pod) in [
        (
            format!("  Warning  FailedScheduling  45s (x4 over 7m)  default-scheduler  {message}"),
            None,
        ),
        (
            format!("shop  1s  Warning  FailedScheduling  pod/web  {message}\n"),
            Some("shop/web"),
        ),
        (
            format!(
                "kind: List\nitems:\n- kind: Event\n  involvedObject: {{name: web, namespace: shop}}\n  \
                 reason: FailedScheduling\n  message: \"{message}\"\n"
            ),
            Some("shop/web"),
        ),
        (format!("I get this:\n\n> x\n{folded}\nWhy?"), None),
        (
            format!(
                "status:\n  conditions:\n  - message: '{}'\n    reason: Unschedulable",
                folded.replace('\'', "''")
            ),
            None,
        ),
        (
            format!(
                "I0301 10:00:00.0 1 a.go:1] \"Unable to schedule pod\" pod=\"shop/web\" err=\"{message}\""
            ),
            Some("shop/web"),
        ),
    ] {
        let explained = evidence(&text).messages.remove(0);
        assert_eq!(
            (explained.message.as_str(), explained.pod.as_deref()),
            (message, pod),
            "{text}"
        );
    }
}

#[test]
fn quotas_and_autoscalers_are_told_from_the_scheduler() {
    for (text, source) in [
        (
            "Error creating: pods \"a\" is forbidden: exceeded quota: team, requested: cpu=3",
            "ResourceQuota",
        ),
        (
            "Normal NotTriggerScaleUp 1m cluster-autoscaler pod didn't trigger scale-up: 2 max node group size reached",
            "Cluster Autoscaler",
        ),
        (
            "Warning FailedScheduling 1m karpenter Failed to schedule pod, incompatible requirements",
            "Karpenter",
        ),
    ] {
        let explained = evidence(text).messages.remove(0);
        assert!(
            explained.verdict.contains(source) && explained.stages.is_empty(),
            "{text}"
        );
    }
}

#[test]
fn a_log_has_the_scores_that_the_same_objects_get_here() {
    let objects = String::from_utf8(recorded_form("scores.yaml")).unwrap();
    for release in ["1.25", "1.34"] {
        let run = open(&[&scenario(&format!("kubernetes: '{release}'")), &objects]);
        let ours = run.inspect("shop/web-0", 0).detail.nodes;
        for form in ["log", "json.log"] {
            let scores = evidence(&log(&format!("{release}-scores.{form}.gz"))).scores;
            let chosen = Vec::from_iter(scores.iter().map(|it| it.chosen.as_deref().unwrap()));
            assert_eq!(chosen, ["worker-3", "worker-2", "worker-3"]);
            for node in &scores[0].nodes {
                assert_eq!(node.total, Some(node.scores.values().sum()));
                assert_eq!(
                    node.total,
                    ours.iter().find(|it| it.name == *node.name).unwrap().total
                );
                assert!(node.resources.iter().all(|it| it.requested.len() == 2));
            }
        }
    }
}

#[test]
fn a_log_of_resources_alone_says_why_two_plugins_count_differently() {
    let line = |scorer, requested, score| {
        format!(
            "I0226 11:28:40.9 13 resource_allocation.go:76] \"Listed internal info for allocatable \
             resources, requested resources and score\" pod=\"default/web\" node=\"a\" \
             resourceAllocationScorer=\"{scorer}\" allocatableResource=[8000,4096] \
             requestedResource=[{requested},1024] resourceScore={score}\n"
        )
    };
    let text = line("LeastAllocated", 630, 92) + &line("NodeResourcesBalancedAllocation", 530, 99);
    let told = schedlab::report::evidence::memo(&evidence(&text))
        .lines()
        .concat();
    assert!(
        told.contains("630 of 8000")
            && told.contains("counts as 100m")
            && told.contains("lacks the totals")
    );
}
