//! Workloads make, replace, scale and roll out their pods as their controllers would.
#![cfg(not(target_arch = "wasm32"))]

use crate::support::*;
use schedlab::base::{SimTime, SourceFile, sym};
use schedlab::load::{Options, load};
use schedlab::sim::Sim;
use schedlab::trace::Stage;

/// A workload `web` of pods that ask for one CPU. `spec` and `pod_spec` are in flow style.
fn workload(kind: &str, spec: &str, pod_spec: &str) -> String {
    format!(
        "{{kind: {kind}, metadata: {{name: web}}, spec: {{selector: {{matchLabels: {{app: web}}}}, \
         template: {{metadata: {{labels: {{app: web}}}}, spec: {{containers: {}, {pod_spec}}}}}, {spec}}}}}",
        containers("1")
    )
}

fn containers(cpu: &str) -> String {
    format!("[{{name: app, resources: {{requests: {{cpu: {cpu}}}}}}}]")
}

fn patch(at: &str, kind: &str, name: &str, fields: &str) -> String {
    format!("{{at: {at}, patch: {{kind: {kind}, metadata: {{name: {name}}}, {fields}}}}}")
}

/// At 10s, the template of `web` comes to ask for this much CPU.
fn rollout(kind: &str, cpu: &str) -> String {
    let spec = format!(
        "spec: {{template: {{spec: {{containers: {}}}}}}}",
        containers(cpu)
    );
    events(&[&patch("10s", kind, "web", &spec)])
}

fn events(events: &[&str]) -> String {
    scenario(&format!("events: [{}]", events.join(", ")))
}

/// A running pod of the ReplicaSet `web-abc`.
fn owned_pod(name: &str) -> String {
    format!(
        "{{kind: Pod, metadata: {{name: {name}, labels: {{app: web, pod-template-hash: abc}}, ownerReferences: \
         [{{apiVersion: apps/v1, kind: ReplicaSet, name: web-abc, controller: true}}]}}, spec: {{nodeName: a}}}}"
    )
}

/// Each pod that was made, as `name@second`, without the namespace.
fn made(run: &Run) -> Vec<String> {
    let pods = run.report().trace.pods.iter();
    pods.map(|pod| {
        format!(
            "{}@{}",
            &pod.name["default/".len()..],
            pod.lane[0].0.seconds()
        )
    })
    .collect()
}

/// For each pod that was made, the second at which it entered `stage`.
fn entered(run: &Run, stage: Stage) -> Vec<Option<u64>> {
    let pods = run.report().trace.pods.iter();
    pods.map(|pod| {
        pod.lane
            .iter()
            .find(|step| step.1 == stage)
            .map(|step| step.0.0 / 1000)
    })
    .collect()
}

fn final_nodes(run: &Run) -> Vec<&str> {
    let pods = run.report().trace.pods.iter();
    let mut nodes: Vec<_> = pods
        .filter_map(|pod| Some(pod.final_node()?.as_str()))
        .collect();
    nodes.sort();
    nodes
}

/// The most pods that were active, and the fewest that were available, from the rollout on.
fn extremes(run: &Run) -> (usize, usize) {
    let (bound, leaving) = (entered(run, Stage::Bound), entered(run, Stage::Terminating));
    let at = |second: u64, start_up: u64| {
        let stays = |(bound, leaving): &(&Option<u64>, &Option<u64>)| {
            bound.is_some_and(|bound| bound + start_up <= second)
                && leaving.is_none_or(|leaving| leaving > second)
        };
        bound.iter().zip(&leaving).filter(stays).count()
    };
    let seconds = 10..=run.report().trace.ended_at.0 / 1000;
    (
        seconds.clone().map(|second| at(second, 0)).max().unwrap(),
        seconds.map(|second| at(second, 1)).min().unwrap(),
    )
}

#[test]
fn a_deployments_pods_get_default_spreading() {
    let run = open(&[
        &nodes("a b c"),
        &only_plugins("PodTopologySpread"),
        &workload("Deployment", "replicas: 6", ""),
    ]);
    assert_eq!(final_nodes(&run), ["a", "a", "b", "b", "c", "c"]);
    assert_eq!(run.diagnostics(), []);
}

#[test]
fn pod_names_do_not_change_between_versions() {
    let run = open(&[&nodes("a"), &workload("Deployment", "", "")]);
    assert_eq!(made(&run), ["web-56b76fd95f-00001@0"]);
}

#[test]
fn only_missing_pods_are_made_even_if_the_dump_has_no_replica_set() {
    let cluster = [nodes("a"), owned_pod("one"), owned_pod("two")].join("\n---\n");
    assert_eq!(
        made(&open(&[
            &cluster,
            &workload("Deployment", "replicas: 3", "")
        ])),
        ["web-abc-00001@0"]
    );
    let surplus = open(&[&cluster, &workload("Deployment", "replicas: 1", "")]);
    assert!(made(&surplus).is_empty() && surplus.report().trace.events.is_empty());
}

#[test]
fn a_pod_is_replaced_when_it_is_deleted_preempted_or_loses_its_node() {
    let set = workload("ReplicaSet", "", "");
    let urgent = format!(
        "{{at: 5s, create: {}}}",
        pod(
            "urgent",
            "4",
            "priority: 9, nodeSelector: {kubernetes.io/hostname: a}"
        )
    );
    let later = format!("{{at: 1s, create: {}}}", nodes("b"));
    for loss in [
        delete("5s", "Pod", "web-00001"),
        delete("5s", "Node", "a"),
        urgent,
    ] {
        let run = open(&[&nodes("a"), &set, &events(&[&later, &loss])]);
        assert_eq!(made(&run).last().unwrap(), "web-00002@5", "{loss}");
        assert!(
            run.pod("web-00001").is_deleted() && !run.node("web-00002").is_empty(),
            "{loss}"
        );
    }
}

#[test]
fn scaling_down_takes_pending_pods_first_and_scaling_up_makes_more() {
    let scale = |at, replicas| {
        patch(
            at,
            "Deployment",
            "web",
            &format!("spec: {{replicas: {replicas}}}"),
        )
    };
    let run = open(&[
        &nodes("a"),
        &workload("Deployment", "replicas: 2", ""),
        &events(&[&scale("5s", 5), &scale("10s", 3)]),
    ]);
    assert_eq!(
        entered(&run, Stage::Bound),
        [Some(0), Some(0), Some(5), Some(5), None]
    );
    assert_eq!(
        entered(&run, Stage::Deleted),
        [None, None, None, Some(40), Some(10)]
    );
}

#[test]
fn a_rollout_goes_as_far_as_max_surge_and_max_unavailable_allow() {
    for (pace, expected) in [
        ("", (10, 6)),
        ("maxSurge: 1, maxUnavailable: 0", (9, 8)),
        ("maxSurge: 0, maxUnavailable: 3", (8, 5)),
        ("maxSurge: 100%, maxUnavailable: 10%", (16, 8)),
    ] {
        let deployment = workload(
            "Deployment",
            &format!("replicas: 8, strategy: {{rollingUpdate: {{{pace}}}}}"),
            "",
        );
        let run = open(&[
            &numbered_nodes(5),
            &deployment,
            &rollout("Deployment", "500m"),
        ]);
        assert_eq!(extremes(&run), expected, "{pace}");
        let gone: Vec<_> = run
            .report()
            .trace
            .pods
            .iter()
            .map(|pod| pod.is_deleted())
            .collect();
        assert_eq!(gone, [[true; 8], [false; 8]].concat(), "{pace}");
        assert_eq!(run.diagnostics(), []);
    }
}

#[test]
fn a_rollout_with_no_room_keeps_the_old_pods_and_says_so() {
    let run = open(&[
        &nodes("a"),
        &workload("Deployment", "replicas: 3", ""),
        &rollout("Deployment", "2"),
    ]);
    assert_eq!(
        entered(&run, Stage::Bound),
        [Some(0), Some(0), Some(0), None]
    );
    assert_eq!(
        run.diagnostic("stuck in its rollout, with 3 old pods left")
            .1,
        "web"
    );
}

#[test]
fn recreate_waits_until_the_old_pods_are_gone() {
    let deployment = workload("Deployment", "replicas: 2, strategy: {type: Recreate}", "");
    let run = open(&[&nodes("a"), &deployment, &rollout("Deployment", "2")]);
    assert_eq!(
        entered(&run, Stage::Bound),
        [Some(0), Some(0), Some(40), Some(40)]
    );
}

#[test]
fn a_template_change_that_cannot_be_seen_is_pointed_out() {
    let run = open(&[
        &nodes("a"),
        &workload("Deployment", "", ""),
        &rollout("Deployment", "1"),
    ]);
    run.diagnostic("is not rolled out");
}

#[test]
fn pods_go_with_their_workload_and_come_with_a_new_one() {
    let deployment = workload("Deployment", "replicas: 2", "");
    let again = format!("{{at: 9s, create: {deployment}}}");
    let run = open(&[
        &nodes("a"),
        &deployment,
        &events(&[&delete("5s", "Deployment", "web"), &again]),
    ]);
    assert_eq!(
        entered(&run, Stage::Deleted),
        [Some(5), Some(5), None, None]
    );
    assert_eq!(final_nodes(&run), ["a", "a"]);
}

#[test]
fn a_stateful_set_starts_in_order_and_stops_at_a_pending_pod() {
    let run = open(&[&nodes("a"), &workload("StatefulSet", "replicas: 6", "")]);
    assert_eq!(
        made(&run),
        ["web-0@0", "web-1@1", "web-2@2", "web-3@3", "web-4@4"]
    );
    run.diagnostic("makes no more pods until web-4 is ready");
    let parallel = workload(
        "StatefulSet",
        "replicas: 2, podManagementPolicy: Parallel, ordinals: {start: 5}",
        "",
    );
    assert_eq!(
        made(&open(&[&nodes("a"), &parallel])),
        ["web-5@0", "web-6@0"]
    );
}

#[test]
fn a_stateful_set_rolls_from_the_top_down_to_its_partition() {
    let set = workload(
        "StatefulSet",
        "replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}",
        "",
    );
    let run = open(&[&nodes("a"), &set, &rollout("StatefulSet", "500m")]);
    assert_eq!(made(&run)[3..], ["web-2@40", "web-1@71"]);
}

#[test]
fn a_stateful_sets_pod_comes_back_to_the_zone_of_its_claim() {
    let zones = ["a", "b", "c"]
        .map(|name| node_with(name, &format!("topology.kubernetes.io/zone: {name}"), ""));
    let class = "{kind: StorageClass, metadata: {name: disk}, provisioner: csi.example.com, volumeBindingMode: WaitForFirstConsumer}";
    let claims = "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: disk, resources: {requests: {storage: 1Gi}}}}]";
    let set = workload("StatefulSet", claims, "");
    let run = open(&[
        &zones.join("\n---\n"),
        class,
        &set,
        &events(&[&delete("20s", "Pod", "web-0")]),
    ]);
    let [first, second] = run.report().trace.pods.as_slice() else {
        panic!("{:?}", made(&run))
    };
    assert_eq!(
        (
            first.attempts[0].feasible_nodes,
            second.attempts[0].feasible_nodes
        ),
        (3, 1)
    );
    assert_eq!(first.node, second.node);
}

#[test]
fn a_daemon_set_follows_the_nodes_that_suit_it() {
    let tainted = node_with(
        "tainted",
        "",
        "spec: {taints: [{key: x, effect: NoSchedule}]}",
    );
    let cordoned = node_with("cordoned", "", "spec: {unschedulable: true}");
    let join = format!("{{at: 5s, create: {}}}", nodes("new"));
    let evict = patch(
        "9s",
        "Node",
        "a",
        "spec: {taints: [{key: x, effect: NoExecute}]}",
    );
    let run = open(&[
        &nodes("a"),
        &tainted,
        &cordoned,
        &workload("DaemonSet", "", ""),
        &events(&[&join, &evict]),
    ]);
    assert_eq!(made(&run), ["web-00001@0", "web-00002@0", "web-00003@5"]);
    assert_eq!(final_nodes(&run), ["cordoned", "new"]);
}

#[test]
fn a_daemon_set_rolls_node_by_node() {
    for (pace, expected) in [
        ("", (4, 3)),
        ("maxUnavailable: 50%", (4, 2)),
        ("maxSurge: 1, maxUnavailable: 0", (5, 4)),
    ] {
        let set = workload(
            "DaemonSet",
            &format!("updateStrategy: {{rollingUpdate: {{{pace}}}}}"),
            "",
        );
        let run = open(&[&nodes("a b c d"), &set, &rollout("DaemonSet", "2")]);
        assert_eq!(extremes(&run), expected, "{pace}");
        assert_eq!(
            (made(&run).len(), final_nodes(&run)),
            (8, vec!["a", "b", "c", "d"]),
            "{pace}"
        );
    }
}

#[test]
fn a_job_runs_its_completions_and_no_more() {
    let succeed = |at, name| patch(at, "Pod", name, "status: {phase: Succeeded}");
    let job = workload(
        "Job",
        "parallelism: 2, completions: 3, completionMode: Indexed",
        "",
    );
    let run = open(&[
        &nodes("a"),
        &job,
        &events(&[&succeed("5s", "web-1-00002"), &succeed("9s", "web-0-00001")]),
    ]);
    assert_eq!(
        made(&run),
        ["web-0-00001@0", "web-1-00002@0", "web-2-00003@5"]
    );
    let done = workload("Job", "", "").replacen(
        '{',
        "{status: {conditions: [{type: Complete, status: 'True'}]}, ",
        1,
    );
    assert!(made(&open(&[&nodes("a"), &done])).is_empty());
}

#[test]
fn a_job_backs_off_after_losing_a_pod_and_fails_past_its_limit() {
    let losses = events(&[
        &delete("5s", "Pod", "web-00001"),
        &delete("20s", "Pod", "web-00002"),
    ]);
    let run = open(&[
        &nodes("a"),
        &workload("Job", "backoffLimit: 1", ""),
        &losses,
    ]);
    assert_eq!(made(&run), ["web-00001@0", "web-00002@15"]);
    run.diagnostic("past its backoffLimit");
}

#[test]
fn pods_that_admission_refuses_are_made_once_it_can_take_them() {
    let class = "{at: 7s, create: {kind: PriorityClass, metadata: {name: high}, value: 5}}";
    let set = workload("ReplicaSet", "", "priorityClassName: high");
    open(&[&nodes("a"), &set])
        .diagnostic("is forbidden: no PriorityClass with name high was found");
    let run = open(&[&nodes("a"), &set, &events(&[class])]);
    assert_eq!(run.diagnostics(), []);
    let made = &run.report().trace.pods[0];
    assert_eq!(
        (made.priority, made.lane[0].0),
        (5, SimTime::from_seconds(7))
    );
}

#[test]
fn a_template_is_checked_as_a_pod_is() {
    let run = open(&[
        &nodes("a"),
        &workload("Deployment", "replica: 2", "nodeSelecter: {}"),
    ]);
    assert_eq!(
        run.diagnostic("spec.template.spec.nodeSelecter").1,
        "nodeSelecter"
    );
    assert_eq!(run.diagnostic("spec.replica").1, "replica");
    let mismatched = workload("Deployment", "", "").replacen("app: web", "app: wbe", 1);
    assert!(
        open(&[&mismatched])
            .diagnostic("does not match template")
            .0
            .is_error()
    );
}

#[test]
fn a_rollout_that_a_limit_cut_short_is_not_called_stuck() {
    let failing = "filter: pod.metadata.name != 'doomed' || pod.metadata.labels.missing == 'x'";
    let run = open(&[
        &only_plugins("Failing"),
        &plugin("Failing", &[failing]),
        &nodes("a"),
        &pod("doomed", "1", ""),
        &workload("Deployment", "replicas: 3, minReadySeconds: 99999", ""),
        &rollout("Deployment", "2"),
    ]);
    assert!(run.report().verdict.contains("reached 1000 attempts"));
    run.diagnostic("was still rolling out when the run was cut short");
    assert!(
        run.diagnostics()
            .iter()
            .all(|it| !it.message.contains("stuck"))
    );
}

#[test]
fn a_daemon_set_rolls_over_thousands_of_nodes_within_the_controllers_limit() {
    let nodes = "{kind: NodeTemplate, metadata: {name: w}, count: 2600, \
        status: {allocatable: {cpu: 4, pods: 9}}}";
    let run = open(&[
        nodes,
        &workload("DaemonSet", "", ""),
        &rollout("DaemonSet", "2"),
    ]);
    assert_eq!(run.report().verdict, "5200 pods scheduled.");
}

#[test]
fn a_template_that_has_a_hash_label_of_its_own_rolls_out_once() {
    let web = workload("Deployment", "replicas: 1", "");
    let web = web.replace("app: web", "app: web, pod-template-hash: copied");
    let patch =
        "{kind: Deployment, metadata: {name: web}, spec: {template: {spec: {hostNetwork: true}}}}";
    let run = open(&[
        &nodes("a"),
        &web,
        &scenario(&format!("events: [{{at: 1s, patch: {patch}}}]")),
    ]);
    assert_eq!(run.report().trace.pods.len(), 2);
}

#[test]
fn replicas_share_their_templates_maps_until_one_is_changed() {
    for (kind, spec) in [("Deployment", "replicas: 3"), ("DaemonSet", "")] {
        let text = [nodes("a b c"), workload(kind, spec, "")].join("\n---\n");
        let (scenario, _) = load(&[SourceFile::new("test.yaml", text)], Options::default());
        let scenario = scenario.unwrap();
        let sim = Sim::new(&scenario).run();
        let pods: Vec<_> = sim.cluster().pods().map(|it| &it.pod).collect();
        let places = pods.iter().map(|pod| {
            let requests = &pod.spec.containers[0].resources.requests;
            (
                std::ptr::from_ref(pod.metadata.labels.get(sym("app")).unwrap()),
                std::ptr::from_ref(requests.get(sym("cpu")).unwrap()),
            )
        });
        let places: Vec<_> = places.collect();
        assert_eq!(places, [places[0]; 3], "{kind}");

        let mut labels = pods[0].metadata.labels.clone();
        labels.insert(sym("app"), sym("db"));
        assert_eq!(labels.get(sym("app")), Some(&sym("db")));
        assert_eq!(pods[0].metadata.label(sym("app")), Some(sym("web")));
    }
}
