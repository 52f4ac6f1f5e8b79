//! From Reserve to PostBind, and what a failure there leaves behind.

use crate::support::*;
use schedlab::base::Point;
use schedlab::trace::{Outcome, Role};

#[test]
fn a_failure_after_the_choice_unreserves_in_reverse_and_frees_the_node() {
    for (line, outcome, message) in [
        (
            "reserve: error('no')",
            Outcome::Error,
            r#"running Reserve plugin "P": no"#,
        ),
        (
            "permit: error('no')",
            Outcome::Error,
            r#"running Permit plugin "P": no"#,
        ),
        (
            "preBind: error('no')",
            Outcome::Error,
            r#"running PreBind plugin "P": no"#,
        ),
        (
            "bind: error('no')",
            Outcome::Error,
            r#"running Bind plugin "P": no"#,
        ),
        (
            "reserve: 'no'",
            Outcome::Rejected,
            "0/1 nodes are available: 1 no.",
        ),
        (
            "permit: 'no'",
            Outcome::Rejected,
            "0/1 nodes are available: 1 no.",
        ),
        (
            "permit: wait('10s')",
            Outcome::Rejected,
            "0/1 nodes are available: 1 rejected due to timeout after waiting 10s at plugin P.",
        ),
    ] {
        let others = [
            plugin("First", &["reserve: true"]),
            plugin("Last", &["reserve: true"]),
        ]
        .join("\n---\n");
        let run = open(&[
            &only_plugins("First P Last"),
            &others,
            &plugin("P", &[line]),
            &nodes("a b"),
            &pod("p", "1", ""),
        ]);
        assert_eq!(
            (run.first("p").outcome, run.message("p")),
            (outcome, message)
        );
        assert_eq!(run.report().trace.pod_events[0].reason, "FailedScheduling");
        assert!(
            run.residents("a").is_empty() && run.residents("b").is_empty(),
            "{line}"
        );
        let calls = run.inspect("p", 0).detail.calls;
        let unreserved: Vec<_> = calls
            .iter()
            .filter(|call| call.role == Role::Unreserve && call.plugin != "P")
            .map(|call| call.plugin.as_str())
            .collect();
        assert_eq!(unreserved, ["Last", "First"], "{line}");
    }
}

#[test]
fn a_waiting_pod_holds_its_room_until_it_times_out() {
    let slow = plugin(
        "Slow",
        &[
            "permit: pod.metadata.name == 'first' ? wait('10s') : true",
            "events: []",
        ],
    );
    let run = open(&[
        &only_plugins("NodeResourcesFit Slow"),
        &slow,
        &nodes("a"),
        &pod("first", "3", ""),
        &pod("second", "3", ""),
    ]);
    assert_eq!(run.times("second"), [0, 10]);
    assert_eq!(run.residents("a"), ["second"]);
}

#[test]
fn a_wait_ends_when_every_plugin_has_allowed_the_pod() {
    let pair = plugin(
        "Pair",
        &["permit: pod.metadata.name == 'first' ? wait('1m') : allow(['first'])"],
    );
    let clerk = plugin(
        "Clerk",
        &[
            "permit: wait('1m', '5s')",
            "postBind: 'on ' + node.metadata.name",
        ],
    );
    let arrival = scenario(&format!(
        "events: [{{at: 20s, create: {}}}]",
        pod("second", "1", "")
    ));
    let run = open(&[
        &arrival,
        &only_plugins("Pair Clerk"),
        &pair,
        &clerk,
        &nodes("a"),
        &pod("first", "1", ""),
    ]);
    assert_eq!(run.lane("first"), "0 Active, 0 Waiting, 20 Bound");
    assert_eq!(run.lane("second"), "20 Active, 20 Waiting, 25 Bound");
    assert_eq!(run.call("first", Point::PostBind, "Clerk").note, "on a");
}

#[test]
fn a_deleted_pod_leaves_no_port_behind_whether_bound_or_waiting() {
    let on_port = |name: &str| {
        format!(
            "{{kind: Pod, metadata: {{name: {name}}}, spec: {{containers: [{{ports: [{{hostPort: 8080}}]}}]}}}}"
        )
    };
    for permit in [
        "permit: true",
        "permit: pod.metadata.name == 'first' ? wait('5m') : true",
    ] {
        let events = scenario(&format!("events: [{}]", delete("20s", "Pod", "first")));
        let run = open(&[
            &events,
            &only_plugins("NodePorts P"),
            &plugin("P", &[permit]),
            &nodes("a"),
            &on_port("first"),
            &on_port("second"),
        ]);
        assert_eq!(
            run.message("second"),
            "0/1 nodes are available: 1 node(s) didn't have free ports for the requested pod ports."
        );
        assert_eq!(
            (run.times("second"), run.residents("a")),
            (vec![0, 20], vec!["second".to_owned()])
        );
    }
}

#[test]
fn a_pod_that_is_being_deleted_is_never_tried() {
    let run = open(&[
        &nodes("a"),
        "{kind: Pod, metadata: {name: p, deletionTimestamp: '2025-01-01T00:00:00Z'}}",
    ]);
    assert!(run.pod("p").attempts.is_empty() && run.pod("p").is_deleted());
}

#[test]
fn an_interested_extender_binds_in_place_of_the_plugins() {
    let managing = "managedResources: [{name: example.com/slot}]";
    for (extenders, by_extender) in [
        ("{urlPrefix: x}", 0),
        ("{urlPrefix: w}, {urlPrefix: x, bindVerb: b}", 1),
        (&format!("{{urlPrefix: x, bindVerb: b, {managing}}}"), 0),
    ] {
        let run = open(&[
            &config(&format!("extenders: [{extenders}]")),
            &nodes("a"),
            &pod("p", "1", ""),
        ]);
        assert_eq!(
            (
                run.node("p"),
                run.call("p", Point::Bind, "DefaultBinder").count
            ),
            ("a", 1 - by_extender),
            "{extenders}"
        );
    }
}

#[test]
fn the_condition_follows_the_latest_attempt() {
    let events = scenario(&format!(
        "events: [{{at: 10s, create: {}}}]",
        node_with("a", "", "")
    ));
    let condition = |documents: &[&str]| {
        open(documents)
            .pod("p")
            .condition
            .clone()
            .map(|condition| (condition.scheduled, condition.reason))
    };
    assert_eq!(
        condition(&[&nodes("a"), &pod("p", "9", "")]),
        Some((false, "Unschedulable".to_owned()))
    );
    assert_eq!(
        condition(&[
            &only_plugins("P"),
            &plugin("P", &["filter: error('x')"]),
            &nodes("a"),
            &pod("p", "1", "")
        ]),
        Some((false, "SchedulerError".to_owned()))
    );
    assert_eq!(
        condition(&[&events, &pod("p", "1", "")]),
        Some((true, String::new()))
    );
}

const LOCAL_CLASS: &str = "{kind: StorageClass, metadata: {name: local}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}";
const ZONAL_CLASS: &str = "{kind: StorageClass, metadata: {name: zonal}, provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer}";

fn volume_on(node: &str) -> String {
    let affinity = format!(
        "{{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: kubernetes.io/hostname, operator: In, values: [{node}]}}]}}]}}}}"
    );
    format!(
        "{{kind: PersistentVolume, metadata: {{name: on-{node}}}, spec: {{storageClassName: local, capacity: {{storage: 1Gi}}, nodeAffinity: {affinity}}}}}"
    )
}

fn claim(name: &str, class: &str) -> String {
    format!(
        "{{kind: PersistentVolumeClaim, metadata: {{name: {name}}}, spec: {{storageClassName: {class}}}}}"
    )
}

fn user(name: &str, claims: &str, spec: &str) -> String {
    let volumes: String = claims
        .split(' ')
        .map(|claim| format!("{{persistentVolumeClaim: {{claimName: {claim}}}}}, "))
        .collect();
    pod(name, "1", &format!("volumes: [{volumes}], {spec}"))
}

#[test]
fn a_volume_given_to_one_pod_is_gone_for_the_next() {
    let run = open(&[
        LOCAL_CLASS,
        &nodes("a b"),
        &volume_on("b"),
        &claim("one", "local"),
        &claim("two", "local"),
        &user("p", "one", ""),
        &user("q", "two", ""),
    ]);
    assert_eq!(
        (run.node("p"), run.lane("p").as_str()),
        ("b", "0 Active, 0 Waiting, 1 Bound")
    );
    assert!(run.message("q").starts_with(
        "0/2 nodes are available: 2 node(s) didn't find available persistent volumes to bind."
    ));
}

#[test]
fn a_volume_comes_free_again_when_its_pod_is_turned_back() {
    let profile = config("profiles: [{plugins: {permit: {enabled: [{name: NotP}]}}}]");
    let run = open(&[
        &profile,
        &plugin("NotP", &["permit: pod.metadata.name != 'p'"]),
        LOCAL_CLASS,
        &nodes("a"),
        &volume_on("a"),
        &claim("one", "local"),
        &claim("two", "local"),
        &user("p", "one", ""),
        &user("q", "two", ""),
    ]);
    assert_eq!((run.node("p"), run.node("q")), ("", "a"));
}

#[test]
fn one_node_can_fail_both_a_bound_and_an_unbound_claim() {
    let bound = "{kind: PersistentVolumeClaim, metadata: {name: old, annotations: {pv.kubernetes.io/bind-completed: 'yes'}}, spec: {volumeName: on-z}}";
    let run = open(&[
        &only_plugins("VolumeBinding"),
        LOCAL_CLASS,
        &nodes("a"),
        &volume_on("z"),
        bound,
        &claim("new", "local"),
        &user("p", "old new", ""),
    ]);
    assert_eq!(
        run.message("p"),
        "0/1 nodes are available: 1 node(s) didn't find available persistent volumes to bind, 1 node(s) didn't match PersistentVolume's node affinity."
    );
}

#[test]
fn a_provisioned_volume_stays_in_its_zone() {
    let zoned = |name: &str, zone: &str| {
        node_with(name, &format!("topology.kubernetes.io/zone: {zone}"), "")
    };
    let later = scenario(&format!(
        "events: [{{at: 10s, create: {}}}]",
        user("q", "data", "")
    ));
    let run = open(&[
        &later,
        ZONAL_CLASS,
        &zoned("a", "east"),
        &zoned("b", "east"),
        &zoned("c", "west"),
        &claim("data", "zonal"),
        &user("p", "data", "nodeSelector: {kubernetes.io/hostname: a}"),
    ]);
    assert_eq!(
        (run.node("p"), run.node("q"), run.first("q").feasible_nodes),
        ("a", "b", 2)
    );
}

#[test]
fn binding_fails_if_the_claim_goes_or_the_wait_is_too_short() {
    let world = [
        ZONAL_CLASS.to_owned(),
        nodes("a"),
        claim("data", "zonal"),
        user("p", "data", ""),
    ]
    .join("\n---\n");
    let gone = open(&[
        &scenario(&format!(
            "events: [{}]",
            delete("500ms", "PersistentVolumeClaim", "data")
        )),
        &world,
    ]);
    assert!(
        gone.message("p").starts_with(
            r#"running PreBind plugin "VolumeBinding": binding volumes: failed to check binding"#
        ),
        "{}",
        gone.message("p")
    );
    let hasty = open(&[
        &config(
            "profiles: [{pluginConfig: [{name: VolumeBinding, args: {bindTimeoutSeconds: 0}}]}]",
        ),
        &world,
    ]);
    assert_eq!(
        hasty.message("p"),
        r#"running PreBind plugin "VolumeBinding": binding volumes: context deadline exceeded"#
    );
    assert_eq!(hasty.node("p"), "a");
}

#[test]
fn an_ephemeral_volume_gets_its_claim_and_then_its_pod_binds() {
    let run = open(&[
        ZONAL_CLASS,
        &nodes("a"),
        &pod(
            "p",
            "1",
            "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: zonal}}}}]",
        ),
    ]);
    assert!(run.message("p").contains(
        r#"waiting for ephemeral volume controller to create the persistentvolumeclaim "p-tmp""#
    ));
    assert_eq!((run.times("p"), run.node("p")), (vec![0, 1], "a"));
}
