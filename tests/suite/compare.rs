//! Side A against side B, and the what-ifs.
#![cfg(not(target_arch = "wasm32"))]

use crate::support::*;
use schedlab::analysis::compare::{Comparison, Difference};
use schedlab::base::SourceFile;
use schedlab::share::redact::redact;

const PACKING: &str = "{profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}], plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 5}]}}}]}";

fn own(kind: &str, fields: &str) -> String {
    format!("{{apiVersion: schedlab/v1, kind: {kind}, {fields}}}")
}

fn compared(documents: &[&str]) -> Comparison {
    open(documents)
        .report()
        .variations
        .comparison
        .clone()
        .unwrap()
}

fn differences(comparison: &Comparison) -> Vec<(&str, Difference)> {
    comparison
        .pods
        .iter()
        .map(|pod| (pod.pod.as_str(), pod.difference))
        .collect()
}

fn ranges(comparison: &Comparison, name: &str) -> [(f64, f64); 2] {
    comparison
        .figures
        .iter()
        .find(|figure| figure.name == name)
        .unwrap()
        .ranges
}

#[test]
fn another_config_moves_a_pod_and_the_plugin_is_named() {
    let side_b = own("Comparison", &format!("config: {PACKING}"));
    let comparison = compared(&[
        &side_b,
        &nodes("a b"),
        &pod("old", "2", "nodeName: a"),
        &pod("web", "1", ""),
    ]);
    assert_eq!(
        differences(&comparison),
        [("default/web", Difference::Moved)]
    );
    assert_eq!(comparison.pods[0].ends, ["b", "a"]);
    assert!(
        comparison
            .cause
            .as_ref()
            .unwrap()
            .contains("NodeResourcesFit")
    );
    assert_eq!(ranges(&comparison, "Nodes used"), [(2.0, 2.0), (1.0, 1.0)]);
    assert!(!comparison.settings.is_empty());
}

#[test]
fn a_tie_is_not_reported_as_an_effect() {
    let side_b = own("Comparison", &format!("seeds: 20, config: {PACKING}"));
    let comparison = compared(&[&side_b, &nodes("a b c"), &pod("web", "1", "")]);
    assert!(
        comparison
            .pods
            .iter()
            .all(|pod| pod.difference == Difference::Luck)
    );
    assert!(comparison.figures.iter().all(|figure| !figure.differs));
}

#[test]
fn each_known_bug_shows_beside_a_release_without_it() {
    for (text, difference) in [
        (
            include_str!("../../scenarios/33-loaded-twice.yaml"),
            Difference::BecameSchedulable,
        ),
        (
            include_str!("../../scenarios/34-extender-requeue.yaml"),
            Difference::Retimed,
        ),
        (
            include_str!("../../scenarios/35-extender-hides-load.yaml"),
            Difference::Moved,
        ),
    ] {
        let comparison = compared(&[text]);
        assert_eq!(comparison.pods[0].difference, difference);
        assert!(comparison.warnings[0][0].contains("known bug"));
        assert_eq!(comparison.warnings[1], [""; 0]);
    }
}

#[test]
fn packing_by_gpu_leaves_room_for_the_large_pod() {
    let comparison = compared(&[include_str!("../../scenarios/36-spread-or-pack.yaml")]);
    assert_eq!(
        differences(&comparison)[0],
        ("default/training", Difference::BecameSchedulable)
    );
}

#[test]
fn a_refused_side_b_is_underlined_and_leaves_side_a_its_result() {
    let side_b = own(
        "Comparison",
        "config: {profiles: [{plugins: {score: {enabled: [{name: Nonesuch}]}}}]}",
    );
    let run = open(&[&side_b, &nodes("a"), &pod("web", "1", "")]);
    assert!(run.diagnostic("side B is refused").1.contains("Nonesuch"));
    assert_eq!(
        (run.node("web"), &run.report().variations.comparison),
        ("a", &None)
    );
}

#[test]
fn a_link_keeps_the_comparison_and_the_what_if() {
    let text = [
        &own("Comparison", "kubernetes: 1.30"),
        &own("WhatIf", "reschedule: true"),
        &nodes("a"),
        &pod("web", "1", "nodeName: a"),
        "{kind: Secret}",
    ]
    .join("\n---\n");
    let shared = redact(&[SourceFile::new("a.yaml", text.clone())])
        .unwrap()
        .files;
    assert_eq!(
        open(&[&shared[0].text]).report().variations,
        open(&[&text]).report().variations
    );
}

#[test]
fn a_what_if_places_running_pods_again_but_not_a_daemon() {
    let daemon = pod("agent", "100m", "nodeName: a").replace("labels:", "ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: agent, uid: u, controller: true}], labels:");
    let world = [
        node_with("a", "topology.kubernetes.io/zone: east", ""),
        node_with("b", "topology.kubernetes.io/zone: west", ""),
        daemon,
        pod("large", "3", "nodeName: a"),
        pod("small", "500m", "nodeName: a"),
        pod("other", "2", "nodeName: b"),
    ]
    .join("\n---\n");
    let placed = |fields| {
        let run = open(&[&own("WhatIf", fields), &world]);
        let pods = run.report().trace.pods.iter();
        pods.map(|pod| {
            format!("{}={}", pod.name, pod.node.unwrap_or_default()).replace("default/", "")
        })
        .collect::<Vec<_>>()
        .join(" ")
    };
    assert_eq!(placed("drain: [a]"), "large= small=b");
    assert_eq!(placed("loseZones: [east]"), "large= small=b");
    assert_eq!(placed("reschedule: true"), "large=b small=a other=a");
    open(&[&own("WhatIf", "drain: [c]"), &world]).diagnostic("there is no node c");
}

#[test]
fn how_many_more_counts_the_copies_and_names_what_runs_out() {
    let run = open(&[
        &own("WhatIf", "howManyMore: web"),
        &nodes("a b"),
        &pod("web", "1500m", ""),
    ]);
    let answer = run.report().variations.headroom.clone().unwrap();
    assert!(
        answer.contains("room for 3 more pods") && answer.contains("2 Insufficient cpu"),
        "{answer}"
    );
}

#[test]
fn a_pod_that_stays_pending_does_not_end_the_count() {
    let many: Vec<_> = (0..11).map(|number| format!("n{number}")).collect();
    let run = open(&[
        &own("WhatIf", "howManyMore: web"),
        &nodes(&many.join(" ")),
        &pod("web", "1m", ""),
        &pod("huge", "9", ""),
    ]);
    let answer = run.report().variations.headroom.clone().unwrap();
    assert!(answer.contains("room for 1209 more pods"), "{answer}");
}

#[test]
fn the_kubelets_suggest_a_release_unless_one_is_named() {
    let old = nodes("a").replace(
        "status: {",
        "status: {nodeInfo: {kubeletVersion: v1.31.2-eks-7f9249a}, ",
    );
    assert_eq!(
        open(&[&old])
            .diagnostic("kubelet v1.31.2")
            .0
            .fix
            .as_ref()
            .unwrap()
            .label,
        "Use 1.31.4"
    );
    assert_eq!(
        open(&[&old, &scenario("kubernetes: '1.34'")]).diagnostics(),
        []
    );
}
