//! The rules of 1.35 and 1.36, which no recording holds. Each is tried on both sides of its edge.

use crate::support::*;

fn on(release: &str, events: &str) -> String {
    scenario(&format!("kubernetes: '{release}', events: [{events}]"))
}

fn fit(strategy: &str) -> String {
    let args = format!("{{name: NodeResourcesFit, args: {{scoringStrategy: {{{strategy}}}}}}}");
    config(&format!("profiles: [{{pluginConfig: [{args}]}}]"))
}

fn preempted(run: &Run) -> Vec<&str> {
    let events = run.report().trace.pod_events.iter();
    (events
        .filter(|it| it.reason == "Preempted")
        .map(|it| it.message.as_str()))
    .collect()
}

#[test]
fn a_release_from_source_says_so_and_stands_in_for_later_ones() {
    open(&[&on("1.35", "")]).diagnostic("1.35.7 (from source, not recorded)");
    let later = open(&[&on("1.37", "")]);
    later.diagnostic("so 1.36.2 (from source, not recorded) is used instead");
    assert_eq!(later.report().kubernetes, "1.36.2");
}

#[test]
fn the_default_profile_gains_a_score_and_a_filter() {
    let defaults = |release| {
        let run = open(&[&on(release, "")]);
        let text = run.report().effective_config.replace([' ', '\n'], "");
        [
            "DynamicResourcesweight:2",
            "NodeDeclaredFeatures",
            "bindingTimeout:10m0s",
        ]
        .map(|it| text.replace(',', "").contains(it))
    };
    assert_eq!(defaults("1.34"), [false; 3]);
    assert_eq!(defaults("1.35"), [true, false, false]);
    assert_eq!(defaults("1.36"), [true; 3]);
}

#[test]
fn from_1_36_a_shape_goes_with_its_type_alone() {
    let shape = |score| format!("requestedToCapacityRatio: {{shape: [{{score: {score}}}]}}");
    let leftover = fit(&format!("type: MostAllocated, {}", shape(1)));
    assert!(
        open(&[&on("1.35", ""), &leftover])
            .session
            .analysis()
            .report
            .is_some()
    );
    let refused = open(&[&on("1.36", ""), &leftover]);
    let hints = &refused
        .diagnostic("requestedToCapacityRatio: Forbidden: must be nil when")
        .0
        .hints;
    assert!(
        hints
            .iter()
            .any(|it| it.starts_with("Kubernetes 1.35.7 (from source")),
        "{hints:?}"
    );
    open(&[&on("1.36", ""), &fit("type: RequestedToCapacityRatio")])
        .diagnostic("Required value: must be specified when type is RequestedToCapacityRatio");
    open(&[
        &on("1.36", ""),
        &fit(&format!("type: RequestedToCapacityRatio, {}", shape(11))),
    ])
    .diagnostic("scoringStrategy.requestedToCapacityRatio.shape[0].score");
}

#[test]
fn what_is_not_simulated_is_named() {
    let no_spreading = config(
        "profiles: [{pluginConfig: [{name: PodTopologySpread, args: {defaultingType: List}}]}]",
    );
    let warns = |release, profile: &str| {
        let run = open(&[&on(release, ""), profile]);
        run.diagnostics().iter().any(|it| {
            it.message
                .contains("default-scheduler allows opportunistic batching")
        })
    };
    assert!(warns("1.35", &no_spreading));
    assert!(!warns("1.34", &no_spreading) && !warns("1.35", &config("")));
    let placing = config("profiles: [{plugins: {placementScore: {}}}]");
    open(&[&on("1.35", ""), &placing]).diagnostic("unknown field");
    open(&[&on("1.36", ""), &placing]).diagnostic("placementScore serves pod groups");
}

#[test]
fn from_1_35_a_profile_with_no_post_filter_ends_a_nomination() {
    let nominated = pod("p", "9", "").replacen("spec:", "status: {nominatedNodeName: a}, spec:", 1);
    let keeps_it = |release| {
        let run = open(&[
            &on(release, ""),
            &only_plugins("NodeResourcesFit"),
            &nodes("a"),
            &nominated,
        ]);
        run.first("p").nominated_node.is_some()
    };
    assert_eq!(["1.34", "1.35"].map(keeps_it), [true, false]);
}

#[test]
fn from_1_35_a_terminating_victim_gets_no_event() {
    let leaving = "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z', ";
    let victim = pod("victim", "4", "nodeName: a").replacen("metadata: {", leaving, 1);
    let events = |release| {
        let run = open(&[
            &on(release, ""),
            &nodes("a"),
            &victim,
            &pod("p", "4", "priority: 9"),
        ]);
        assert_eq!(run.node("p"), "a");
        preempted(&run).len()
    };
    assert_eq!(["1.34", "1.35"].map(events), [1, 0]);
}

#[test]
fn from_1_36_a_victim_that_waits_at_permit_ends_in_an_error() {
    let arrival = format!("{{at: 5s, create: {}}}", pod("p", "4", "priority: 9"));
    let run = |release| {
        open(&[
            &on(release, &arrival),
            &config("profiles: [{plugins: {permit: {enabled: [{name: P}]}}}]"),
            &plugin(
                "P",
                &["permit: pod.metadata.name == 'p' ? true : wait('1m')"],
            ),
            &nodes("a"),
            &pod("victim", "4", ""),
        ])
    };
    let (before, after) = (run("1.35"), run("1.36"));
    assert_eq!(
        before.message("victim"),
        "0/1 nodes are available: 1 preempted."
    );
    assert_eq!(
        after.message("victim"),
        "waiting on permit for pod: preempted"
    );
    assert!(preempted(&after)[0].ends_with("on node a (in kube-scheduler memory)."));
    assert_eq!((before.node("p"), after.node("p")), ("a", "a"));
}

#[test]
fn from_1_36_a_pod_wakes_when_one_that_repelled_it_is_deleted() {
    let repelling = "nodeName: a, affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
        [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}";
    let retried_at = |release| {
        let run = open(&[
            &on(release, &delete("20s", "Pod", "loner")),
            &nodes("a"),
            &pod("loner", "1", repelling),
            &labelled_pod("p", "app: web", "1", ""),
        ]);
        run.times("p")[1]
    };
    assert_eq!(["1.35", "1.36"].map(retried_at), [330, 20]);
}

#[test]
fn from_1_36_a_pod_wakes_when_a_node_declares_its_feature() {
    let declared = "{at: 20s, patch: {kind: Node, metadata: {name: a}, \
        status: {declaredFeatures: [UserNamespacesHostNetworkSupport]}}}";
    let run = open(&[
        &on("1.36", declared),
        &nodes("a"),
        &pod("p", "1", "hostNetwork: true, hostUsers: false"),
    ]);
    assert_eq!((run.times("p").last(), run.node("p")), (Some(&20), "a"));
}

#[test]
fn from_1_36_a_pod_that_is_shrinking_holds_its_old_size() {
    let shrinking = pod("old", "1", "nodeName: a, resources: {requests: {cpu: 1}}").replacen(
        "spec:",
        "status: {resources: {requests: {cpu: 3}}}, spec:",
        1,
    );
    let fits = |release| {
        open(&[
            &on(release, ""),
            &nodes("a"),
            &shrinking,
            &pod("p", "2", ""),
        ])
        .node("p")
            == "a"
    };
    assert_eq!(["1.35", "1.36"].map(fits), [true, false]);
}

#[test]
fn from_1_35_a_bound_pod_has_its_nodes_zone_label() {
    let seeking = "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: \
        kubernetes.io/hostname, labelSelector: {matchLabels: {topology.kubernetes.io/zone: east}}}]}}";
    let finds_it = |release| {
        let node = node_with("a", "topology.kubernetes.io/zone: east", "");
        open(&[
            &on(release, ""),
            &node,
            &pod("first", "1", ""),
            &pod("p", "1", seeking),
        ])
        .node("p")
            == "a"
    };
    assert_eq!(["1.34", "1.35"].map(finds_it), [false, true]);
}
