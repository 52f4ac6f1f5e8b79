//! Time: the queues, backoff, the flush, and how a run ends.

use crate::support::*;
use schedlab::base::{Point, SimTime};
use schedlab::trace::{Ending, Held};

#[test]
fn pods_are_tried_by_priority_and_then_as_written() {
    let run = open(&[
        &nodes("a"),
        &pod("low", "2", ""),
        &pod("later", "2", ""),
        &pod("high", "2", "priority: 5"),
    ]);
    assert_eq!(run.residents("a"), ["high", "low"]);
}

#[test]
fn errors_back_off_exponentially_up_to_the_configured_cap() {
    let failing = |backoff: &str| {
        let profile = config(&format!(
            "profiles: [{{plugins: {{filter: {{enabled: [{{name: P}}]}}}}}}], {backoff}"
        ));
        open(&[
            &scenario("until: 40s"),
            &profile,
            &plugin("P", &["filter: error('x')"]),
            &nodes("a"),
            &pod("p", "1", ""),
        ])
        .times("p")
    };
    // Since 1.33 a pod sits out the rest of the second too. kube-scheduler 1.34 was seen to retry
    // after 1.2, 3, 5, 9, 11 and 11 s.
    assert_eq!(failing(""), [0, 2, 5, 10, 19, 30]);
    assert_eq!(
        failing("podInitialBackoffSeconds: 3, podMaxBackoffSeconds: 15"),
        [0, 4, 11, 24, 40]
    );
}

#[test]
fn a_rejected_pod_waits_and_the_run_ends_when_nothing_can_change() {
    let run = open(&[&nodes("a"), &pod("p", "9", "")]);
    assert_eq!(
        (run.lane("p").as_str(), &run.report().trace.ending),
        ("0 Active, 0 Unschedulable", &Ending::Settled)
    );
}

#[test]
fn the_flush_retries_a_pod_that_no_event_woke() {
    let deaf = plugin("Deaf", &["filter: size(node.pods) == 0", "events: []"]);
    let events = scenario(&format!("events: [{}]", delete("20s", "Pod", "holder")));
    let run = open(&[
        &events,
        &only_plugins("Deaf"),
        &deaf,
        &nodes("a"),
        &pod("holder", "1", "nodeName: a"),
        &pod("p", "1", ""),
    ]);
    assert_eq!((run.times("p"), run.node("p")), (vec![0, 330], "a"));
    let wake = &run.report().trace.events[0].wakes[0];
    assert_eq!(
        (wake.woken, wake.why.as_str()),
        (false, "Deaf: it does not watch this kind of event")
    );
}

#[test]
fn an_event_says_whom_it_woke_and_why() {
    let events = scenario(&format!("events: [{}]", delete("20s", "Pod", "holder")));
    let run = open(&[
        &events,
        &nodes("a"),
        &pod("holder", "4", "nodeName: a"),
        &pod("cramped", "1", ""),
        &pod("choosy", "1", "nodeSelector: {disk: ssd}"),
    ]);
    let wakes: Vec<_> = run.report().trace.events[0]
        .wakes
        .iter()
        .map(|wake| (wake.woken, wake.why.as_str()))
        .collect();
    assert_eq!(
        wakes,
        [
            (true, "NodeResourcesFit: a pod left its node"),
            (false, "NodeAffinity: it does not watch this kind of event")
        ]
    );
}

#[test]
fn a_gate_holds_a_pod_until_it_is_removed() {
    let gated = pod("p", "1", "schedulingGates: [{name: quota}]");
    let held = open(&[&nodes("a"), &gated]);
    assert!(
        matches!(&held.pod("p").held, Some(Held::Gated { message, .. }) if message == "waiting for scheduling gates: [quota]")
    );
    let run = open(&[
        &scenario(
            "events: [{at: 1m, patch: {kind: Pod, metadata: {name: p}, spec: {schedulingGates: null}}}]",
        ),
        &nodes("a"),
        &gated,
    ]);
    assert_eq!(run.lane("p"), "0 Gated, 60 Active, 60 Bound");
}

#[test]
fn a_preemptor_binds_when_its_victim_has_terminated_and_keeps_the_room_meanwhile() {
    let rival = scenario(&format!(
        "events: [{{at: 10s, create: {}}}]",
        pod("rival", "1", "")
    ));
    let run = open(&[
        &rival,
        &nodes("a"),
        &pod(
            "victim",
            "3",
            "nodeName: a, terminationGracePeriodSeconds: 45",
        ),
        &pod("urgent", "4", "priority: 9"),
    ]);
    assert_eq!(
        (run.times("urgent"), run.residents("a")),
        (vec![0, 45], vec!["urgent".to_owned()])
    );
    assert!(run.message("rival").contains("1 Insufficient cpu"));
}

#[test]
fn a_deleted_node_takes_its_pods_with_it() {
    let events = scenario(&format!(
        "events: [{}, {{at: 20s, create: {}}}]",
        delete("10s", "Node", "a"),
        node_with("a", "", "")
    ));
    let run = open(&[
        &events,
        &nodes("a"),
        &pod("resident", "3", "nodeName: a"),
        &pod("placed", "1", ""),
        &pod("big", "4", ""),
    ]);
    assert!(run.pod("placed").is_deleted());
    assert_eq!(run.residents("a"), ["big"]);
}

#[test]
fn a_patch_that_changes_nothing_is_no_event_and_a_missing_target_is_reported() {
    let events = scenario(&format!(
        "events: [{{at: 5s, patch: {{kind: Node, metadata: {{name: a}}, status: {{allocatable: {{cpu: 4000m}}}}}}}}, {}]",
        delete("6s", "Pod", "ghost")
    ));
    let run = open(&[&events, &nodes("a"), &pod("p", "9", "")]);
    assert!(run.report().trace.events.is_empty());
    run.diagnostic("the event at 6s has no effect: there is no Pod default/ghost");
}

#[test]
fn a_run_that_cannot_settle_stops_at_a_stated_limit() {
    let run = open(&[
        &only_plugins("Clock"),
        &plugin("Clock", &["filter: now > 1e6"]),
        &nodes("a"),
        &pod("p", "1", ""),
    ]);
    assert!(
        matches!(&run.report().trace.ending, Ending::Limit(limit) if limit.contains("20m0s after the last change"))
    );
    assert!(run.report().trace.ended_at <= SimTime::from_seconds(1200));
    let run = open(&[&scenario("until: 1000h"), &pod("p", "1", "")]);
    assert_eq!(
        run.report().trace.ending,
        Ending::Limit("default/p reached 1000 attempts".to_owned())
    );
}

#[test]
fn every_call_that_did_not_happen_has_its_reason() {
    let why = |run: &Run, pod: &str, point, plugin| {
        run.call(pod, point, plugin)
            .missed
            .iter()
            .map(|missed| missed.why.clone())
            .collect::<Vec<_>>()
            .join("; ")
    };
    let cordoned = node_with("b", "", "spec: {unschedulable: true}");
    let lone = open(&[
        &nodes("a"),
        &cordoned,
        &pod("p", "1", ""),
        &pod("foreign", "1", "schedulerName: other"),
    ]);
    assert!(
        why(&lone, "p", Point::QueueSort, "PrioritySort").contains("alone in the active queue")
    );
    assert!(why(&lone, "p", Point::Score, "ImageLocality").contains("only one node was feasible"));
    assert_eq!(
        why(&lone, "p", Point::Filter, "NodePorts"),
        "its PreFilter said Skip"
    );
    assert_eq!(
        why(&lone, "p", Point::Filter, "NodeResourcesFit"),
        "an earlier filter rejected the node"
    );
    assert_eq!(
        why(&lone, "foreign", Point::Filter, "NodeName"),
        "the pod names another scheduler, other"
    );
    let held = "{kind: Pod, metadata: {name: held}, status: {nominatedNodeName: n7}}";
    let large = open(&[&numbered_nodes(300), &pod("p", "1", "priority: 1"), held]);
    assert!(large.call("p", Point::QueueSort, "PrioritySort").count > 0);
    assert_eq!(
        why(&large, "p", Point::Score, "NodeAffinity"),
        "its PreScore said Skip"
    );
    assert_eq!(
        why(&large, "p", Point::Filter, "NodeResourcesFit"),
        "the node was outside the sample"
    );
    assert!(
        why(&large, "held", Point::Filter, "NodeResourcesFit")
            .contains("the nominated node fitted")
    );
}

#[test]
fn a_gated_pod_neither_cuts_the_run_short_nor_changes_how_many_more_fit() {
    let world = [
        nodes("a b"),
        pod("web", "1", ""),
        "{kind: WhatIf, howManyMore: web}".to_owned(),
    ]
    .join("\n---\n");
    let by_field = pod("held", "1", "schedulingGates: [{name: quota}]");
    let by_plugin = [
        only_plugins("Gate NodeResourcesFit"),
        plugin("Gate", &["preEnqueue: pod.metadata.name != 'held'"]),
        pod("held", "1", ""),
    ]
    .join("\n---\n");
    for gated in [by_field, by_plugin] {
        let run = open(&[&world, &gated]);
        assert_eq!(run.report().verdict, "1 pod scheduled, 1 pod left Pending.");
        let headroom = run.report().variations.headroom.as_ref().unwrap();
        assert!(headroom.contains("room for 7 more pods"), "{headroom}");
    }
}
