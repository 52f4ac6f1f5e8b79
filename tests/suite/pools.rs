//! Maintenance, capacity, a what-if's before and after, and the sweep.

use schedlab::analysis::{AnswerBody, Capacity, Maintenance, Question, StepResult};
use schedlab::base::SourceFile;

use crate::support::*;

const APART: &str = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
    [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}";

fn web(replicas: usize, cpu: &str, spec: &str) -> String {
    workload(
        "Deployment",
        "web",
        &format!("replicas: {replicas}"),
        cpu,
        spec,
    )
}

fn budget(rule: &str) -> String {
    format!(
        "{{kind: PodDisruptionBudget, metadata: {{name: web}}, spec: {{{rule}, selector: {{matchLabels: {{app: web}}}}}}}}"
    )
}

fn maintain(documents: &[&str], question: Question) -> Maintenance {
    match open(documents).ask(question).body {
        AnswerBody::Maintenance(it) => it,
        other => panic!("{other:?}"),
    }
}

fn roll(documents: &[&str], nodes: &str, surge: usize) -> Vec<String> {
    let nodes = nodes.to_owned();
    let steps = maintain(documents, Question::Roll { nodes, surge }).steps;
    steps
        .iter()
        .map(|it| format!("{}: {}", it.target, it.detail))
        .collect()
}

fn capacity(documents: &[&str]) -> Capacity {
    match open(documents).ask(Question::Capacity).body {
        AnswerBody::Capacity(it) => it,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_roll_needs_a_surge_where_a_budget_waits_for_room() {
    let world = [
        &*nodes("a b"),
        &web(4, "2", ""),
        &budget("maxUnavailable: 1"),
    ];
    let blocked = ["a", "b"].map(|it| format!("{it}: blocked by budget default/web"));
    assert_eq!(roll(&world, "", 0), blocked);
    assert_eq!(roll(&world, "", 1), ["a: safe", "b: safe"]);
    assert_eq!(roll(&world, "", 9), ["a: safe", "b: safe"]);
}

#[test]
fn a_roll_says_what_waits_and_what_is_stranded_but_not_what_was_pending() {
    let waits = "a: safe, though web ×1 must wait for the new node";
    assert_eq!(
        roll(
            &[&nodes("a"), &web(1, "1", ""), &pod("huge", "9", "")],
            "",
            0
        ),
        [waits]
    );
    let pinned = web(1, "1", "nodeSelector: {kubernetes.io/hostname: a}");
    assert_eq!(
        roll(&[&nodes("a b"), &pinned], "", 1),
        ["a: strands 1 pod: web ×1", "b: safe"]
    );
    assert_eq!(
        roll(&[&nodes("a"), &pod("bare", "1", "")], "", 1),
        ["a: strands 1 pod: bare ×1"]
    );
}

#[test]
fn nodes_are_chosen_as_kubectl_chooses_them() {
    let world = [
        &*node_with("a", "p: x", ""),
        &node_with("b", "p: z", ""),
        &nodes("c"),
    ];
    for (selector, chosen) in [
        ("p=x", "a"),
        ("p!=x", "bc"),
        ("p in (x, z)", "ab"),
        ("!p", "c"),
        ("p,p notin (z)", "a"),
    ] {
        let steps = roll(&world, selector, 0);
        assert_eq!(
            String::from_iter(steps.iter().map(|it| &it[..1])),
            chosen,
            "{selector}"
        );
    }
    for (nodes, why) in [("p=w", "no node matches"), ("p=(", "no label selector")] {
        let (run, nodes) = (open(&world), nodes.to_owned());
        let answer = run
            .session
            .inquiry()
            .unwrap()
            .ask(&Question::Roll { nodes, surge: 0 });
        assert!(answer.unwrap_err().contains(why));
    }
}

#[test]
fn each_zone_fails_with_the_others_working() {
    let zone = |name, zone| node_with(name, &format!("topology.kubernetes.io/zone: {zone}"), "");
    let world = [
        &*zone("a", "east"),
        &zone("b", "west"),
        &zone("c", "west"),
        &web(2, "1", APART),
    ];
    let zones = maintain(
        &world,
        Question::LoseEachZone {
            nodes: String::new(),
        },
    );
    let results: Vec<_> = zones
        .steps
        .iter()
        .map(|it| (it.target.as_str(), it.result))
        .collect();
    assert_eq!(
        results,
        [("east", StepResult::Safe), ("west", StepResult::Strands)]
    );
    assert!(!zones.is_safe());
}

#[test]
fn new_nodes_carry_the_daemon_sets_and_an_empty_pool_is_a_template() {
    let template = "{kind: NodeTemplate, metadata: {name: big}, count: 0, \
        status: {allocatable: {cpu: 4, memory: 8Gi, pods: 110}}}";
    let to_add =
        |more: &[&str]| capacity(&[&[template, &web(4, "2", "")], more].concat()).pools[0].to_add;
    assert_eq!(to_add(&[]), 2);
    assert_eq!(
        to_add(&[&workload("DaemonSet", "agent", "", "100m", "")]),
        4
    );
    let unhelped = capacity(&[template, &web(1, "5", "")]).unhelped;
    assert_eq!(
        unhelped[0].reason,
        "it needs 5 cpu, and a new node of pool big has 4 beside its DaemonSets"
    );
}

#[test]
fn a_karpenter_pool_is_checked_against_the_pod_and_travels_in_a_link() {
    let pool = "{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: arm}, spec: {template: \
        {spec: {requirements: [{key: kubernetes.io/arch, operator: In, values: [arm64]}]}}}}";
    let reason = |pool: &str, arch| {
        let answer = capacity(&[
            pool,
            &web(
                1,
                "1",
                &format!("nodeSelector: {{kubernetes.io/arch: {arch}}}"),
            ),
        ]);
        assert!(answer.notes[1].contains("not played for arm"));
        answer.unhelped[0].reason.clone()
    };
    assert!(reason(pool, "arm64").starts_with("NodePool arm allows it"));
    let shared = schedlab::share::redact::redact(&[SourceFile::new("", pool)]).unwrap();
    assert!(
        reason(&shared.files[0].text, "amd64")
            .contains("cannot give a node the kubernetes.io/arch")
    );
    let tainted = pool.replace(
        "{requirements",
        "{taints: [{key: k, effect: NoSchedule}], requirements",
    );
    assert_eq!(
        reason(&tainted, "arm64"),
        "NodePool arm has the taint k:NoSchedule"
    );
}

#[test]
fn nodes_go_together_and_the_rest_say_what_pins_them() {
    let pins = |more: &[&str]| {
        let pool = capacity(&[&[&*nodes("a b c d")], more].concat())
            .pools
            .remove(0);
        (pool.removable.len(), pool.pinned[0].reason.clone())
    };
    let (one, local) = (
        web(1, "1", ""),
        web(1, "1", "volumes: [{name: v, emptyDir: {}}]"),
    );
    let annotated = |value| {
        one.replace("metadata: {labels", &format!("metadata: {{annotations: {{cluster-autoscaler.kubernetes.io/safe-to-evict: '{value}'}}, labels"))
    };
    for (more, removable, why) in [
        (vec![web(4, "2", "")], 2, "no other node takes web"),
        (vec![web(4, "1", APART)], 0, "no other node takes web"),
        (
            vec![web(4, "1", ""), budget("maxUnavailable: 0")],
            0,
            "blocked by budget default/web",
        ),
        (
            vec![pod("bare", "1", "")],
            3,
            "default/bare is not replicated",
        ),
        (vec![local], 3, "pod with local storage present"),
        (vec![annotated("false")], 3, "not safe to evict"),
        (
            vec![one.replace("{name: web}", "{name: web, namespace: kube-system}")],
            3,
            "kube-system pod present",
        ),
    ] {
        let found = pins(&Vec::from_iter(more.iter().map(String::as_str)));
        assert!(
            found.0 == removable && found.1.contains(why),
            "{why}: {found:?}"
        );
    }
}

#[test]
fn a_what_if_names_what_it_did_and_sets_aside_what_was_pending() {
    let what_if = "{apiVersion: schedlab/v1, kind: WhatIf, drain: [a]}";
    let run = open(&[
        &nodes("a b"),
        &web(2, "3", ""),
        &pod("huge", "9", ""),
        what_if,
    ]);
    let AnswerBody::Impact(impact) = run.ask(Question::Impact).body else {
        panic!()
    };
    assert_eq!(
        impact.verdict,
        "Draining a leaves 1 pod Pending (web ×1). That leaves aside 1 pod already Pending."
    );
    assert_eq!(
        (impact.workloads[0].running, impact.workloads[0].pending),
        ([2, 1], [0, 1])
    );
}

#[test]
fn a_sweep_finds_the_weight_at_which_pods_pack() {
    let packing = config(
        "profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]}]",
    );
    let run = open(&[&packing, &nodes("a b c d"), &web(4, "500m", "")]);
    let AnswerBody::Sweep(sweep) = run.ask(Question::Sweep("NodeResourcesFit".into())).body else {
        panic!()
    };
    let used = |index: usize| sweep.points[index].nodes_used;
    assert_eq!((used(0), used(sweep.points.len() - 1)), (4, 1));
}

#[test]
fn an_expectation_can_name_a_workload() {
    let met = |replicas, entry: &str| {
        let run = open(&[
            &nodes("a"),
            &web(replicas, "3", ""),
            &scenario(&format!("expect: [{{workload: {entry}}}]")),
        ]);
        run.report().expectations[0].met
    };
    assert!(met(1, "Deployment/default/web") && !met(2, "Deployment/default/web"));
    assert!(
        met(1, "Deployment/default/web, node: [a, b]")
            && !met(1, "Deployment/default/web, node: b")
    );
    assert!(
        met(2, "Deployment/default/web, node: null")
            && !met(1, "Deployment/default/other, node: null")
    );
}

fn pod_of(owner: &str) -> String {
    let reference =
        format!("{{apiVersion: apps/v1, kind: ReplicaSet, name: {owner}, controller: true}}");
    format!(
        "{{kind: Pod, metadata: {{name: orphan, ownerReferences: [{reference}]}}, \
         spec: {{nodeName: a, containers: [{{name: app, image: app}}]}}}}"
    )
}

#[test]
fn an_answer_names_the_controller_that_it_took_on_trust() {
    let run = open(&[&nodes("a b"), &pod_of("gone")]);
    let nodes = String::new();
    let warnings = run.ask(Question::Roll { nodes, surge: 0 }).warnings;
    assert!(
        warnings
            .iter()
            .any(|it| it.ends_with("ReplicaSet default/gone")),
        "{warnings:?}"
    );
    assert_eq!(run.ask(Question::Triage).warnings, [""; 0]);
}

#[test]
fn a_pod_that_has_lost_its_controller_pins_its_node() {
    let other = workload("ReplicaSet", "other", "replicas: 0", "1", "");
    let pools = capacity(&[&nodes("a b"), &other, &pod_of("gone")]).pools;
    let pinned = pools[0].pinned.iter().find(|it| it.nodes == ["a"]).unwrap();
    assert_eq!(
        pinned.reason,
        "ReplicaSet gone of default/orphan is not available"
    );
}

#[test]
fn a_triage_says_when_the_real_scheduler_gave_another_message() {
    let warnings = |message: &str| {
        let pod = format!(
            "{{kind: Pod, metadata: {{name: big}}, status: {{conditions: [{{type: PodScheduled, \
             status: 'False', message: {message:?}}}]}}, spec: {{containers: [{{name: app, \
             image: app, resources: {{requests: {{cpu: 99}}}}}}]}}}}"
        );
        open(&[&nodes("a"), &pod]).ask(Question::Triage).warnings
    };
    let ours = open(&[&nodes("a"), &pod("big", "99", "")]);
    assert_eq!(warnings(ours.message("big")), [""; 0]);
    let differing = warnings("0/1 nodes are available: 1 Too many pods.");
    assert!(differing[0].contains("differs from ours for default/big"));
}
