//! Causes by workload, and fixes that are true.
#![cfg(not(target_arch = "wasm32"))]

use schedlab::analysis::{AnswerBody, Group, Question};
use schedlab::base::SourceFile;
use schedlab::report::answer::memo;
use schedlab::yaml::apply;

use crate::support::*;

fn example(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/inputs/answers");
    std::fs::read_to_string(format!("{folder}/{name}.yaml")).unwrap()
}

fn groups(run: &Run) -> Vec<Group> {
    match run.ask(Question::Triage).body {
        AnswerBody::Triage(triage) => triage.groups,
        other => panic!("{other:?}"),
    }
}

/// The only group, once each of its fixes has been made in the text and has left nothing Pending.
#[track_caller]
fn mended(documents: &[&str]) -> (Group, Vec<String>) {
    let run = open(documents);
    let [group] = &groups(&run)[..] else {
        panic!("{:#?}", groups(&run))
    };
    for tested in &group.fixes {
        let files = apply(&[SourceFile::new("", &run.text)], &tested.fix.edits).unwrap();
        let after = open(&Vec::from_iter(files.iter().map(|it| it.text.as_str())));
        assert_eq!(groups(&after), [], "{}", tested.fix.label);
        assert!(
            !after.report().verdict.contains("stuck"),
            "{}",
            tested.fix.label
        );
        if !run.text.contains("kind: Scenario") {
            let events = scenario(&format!("events: [{}]", tested.events.join(",")));
            assert_eq!(groups(&open(&[&run.text, &events])), [], "{events}");
        }
    }
    (
        group.clone(),
        group.fixes.iter().map(|it| it.fix.label.clone()).collect(),
    )
}

#[test]
fn each_example_gets_its_cause_and_its_fix() {
    for (name, plugin, cause, first, wrong) in [
        (
            "affinity-against-disk",
            "InterPodAffinity",
            "pulls it to default/helper-0 in zone b, but its volume is in zone c",
            "Delete default/helper-0",
            "Add ",
        ),
        (
            "autoscaler-standby",
            "NodeResourcesFit",
            "is 40m",
            "Add 1 node like boot-",
            "pool general",
        ),
        (
            "daemon-no-room",
            "NodeResourcesFit",
            "ties it to node full; it needs 200m cpu, and 130m",
            "Lower the cpu",
            "Add ",
        ),
        (
            "four-taints",
            "TaintToleration",
            "dedicated=batch:NoSchedule on node w3",
            "Tolerate dedicated",
            "Tolerate node.kubernetes.io",
        ),
        (
            "gpu-rollout-deadlock",
            "NodeResourcesFit",
            "held by its own old pod",
            "Roll out with maxSurge: 0",
            "like plain",
        ),
        (
            "hugepages",
            "NodeResourcesFit",
            "needs 2Gi hugepages-2Mi, and node a has 1Gi",
            "Lower the hugepages-2Mi request of container m to 1Gi",
            "Add ",
        ),
        (
            "init-asks-as-much",
            "NodeResourcesFit",
            "needs 5 cpu",
            "Lower the cpu request to 4 in containers app and i",
            "Add ",
        ),
        (
            "nodepool-spread",
            "NodeResourcesFit",
            "needs 3 cpu",
            "Add 1 node to pool blue",
            "spread",
        ),
    ] {
        let (group, labels) = mended(&[&example(name)]);
        assert_eq!(group.plugin, plugin, "{name}");
        assert!(group.cause.contains(cause), "{}", group.cause);
        assert!(labels[0].starts_with(first), "{labels:#?}");
        assert!(labels.iter().all(|it| !it.contains(wrong)), "{labels:#?}");
    }
}

#[test]
fn a_gated_pod_does_not_change_how_many_more_fit() {
    let run = open(&[&example("gated-pod-and-headroom")]);
    let answer = run.report().variations.headroom.as_ref().unwrap();
    assert!(answer.starts_with("There is room for 11 more"), "{answer}");
}

#[test]
fn packing_is_not_luck_with_any_number_of_seeds() {
    for seeds in ["seeds: 2", "seeds: 50"] {
        let run = open(&[&example("packing-is-not-luck").replace("seeds: 50", seeds)]);
        let verdict = &run.report().variations.comparison.as_ref().unwrap().verdict;
        assert!(
            verdict.starts_with("B puts the 8 pods of new-deployment-1 on 1 node, where A uses 4"),
            "{verdict}"
        );
    }
}

#[test]
fn a_near_miss_is_corrected_in_the_owner_for_every_pod() {
    let web = workload(
        "Deployment",
        "web",
        "replicas: 12",
        "100m",
        "nodeSelector: {pool: genral}",
    );
    let (group, _) = mended(&[&node_with("a", "pool: general", ""), &web]);
    let fix = &group.fixes[0];
    assert_eq!(
        (&*group.workload, &*group.cause),
        ("Deployment/default/web", "no node has pool=genral")
    );
    assert_eq!((fix.schedules, &*fix.outcome), (12, "schedules 12 of 12."));
    assert_eq!(
        fix.command,
        r#"kubectl patch deployment/web -n default -p '{"spec":{"template":{"spec":{"nodeSelector":{"pool":"general"}}}}}'"#
    );
    assert!(
        fix.diff
            .ends_with("-         pool: genral\n+         pool: general\n"),
        "{}",
        fix.diff
    );
}

#[test]
fn a_diff_removes_only_what_the_fix_removes() {
    let web = workload("Deployment", "web", "", "1", "nodeSelector: {disk: ssd}");
    let (group, _) = mended(&[&nodes("a"), &web]);
    assert_eq!(
        group.fixes[0].diff,
        "# Deployment default/web\n  spec:\n    template:\n      spec:\n\
         -       nodeSelector:\n-         disk: ssd\n"
    );
}

#[test]
fn a_surging_daemon_set_is_not_mended_by_a_node() {
    let strategy = "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}";
    let set = workload("DaemonSet", "agent", strategy, "1", "").replace(
        "name: app,",
        "name: app, ports: [{containerPort: 80, hostPort: 80}],",
    );
    let update = "{kind: DaemonSet, metadata: {name: agent}, spec: {template: {metadata: {annotations: {v: two}}}}}";
    let (group, labels) = mended(&[
        &nodes("a"),
        &set,
        &scenario(&format!("events: [{{at: 1m, patch: {update}}}]")),
    ]);
    assert!(
        group
            .cause
            .contains("host port 80 is held by its own old pod"),
        "{}",
        group.cause
    );
    assert_eq!(
        labels,
        [
            "Roll out with maxSurge: 0 and maxUnavailable: 1",
            "Drop hostPort 80"
        ]
    );
}

#[test]
fn a_fix_names_its_victims_and_may_strand_no_workload() {
    let web = workload("Deployment", "web", "", "3", "");
    let (group, _) = mended(&[&nodes("a"), &pod("idle", "3", "nodeName: a"), &web]);
    let fix = group
        .fixes
        .iter()
        .find(|it| it.fix.label.contains("PriorityClass"))
        .unwrap();
    assert_eq!(fix.preempts, ["default/idle"]);
    let (_, labels) = mended(&[
        &nodes("a"),
        &workload("Deployment", "api", "", "3", ""),
        &web,
    ]);
    assert!(
        labels.iter().all(|it| !it.contains("PriorityClass")),
        "{labels:#?}"
    );
}

#[test]
fn preferring_gets_the_room_that_its_rollout_needs() {
    let apart = "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: \
        [{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}";
    let (_, labels) = mended(&[
        &nodes("a b c"),
        &workload("Deployment", "web", "replicas: 4", "1", apart),
    ]);
    assert_eq!(
        labels[0],
        "Make its anti-affinity preferred, not required, and roll out with maxUnavailable: 2"
    );
}

#[test]
fn a_scenarios_text_stays_text_in_commands_and_markdown() {
    let taint = "spec: {taints: [{key: k, value: \"it's $(x) [a](b)\", effect: NoSchedule}]}";
    let run = open(&[
        &node_with("a", "", taint),
        &workload("Deployment", "web", "", "1", ""),
    ]);
    let markdown = memo(&run.ask(Question::Triage), false).markdown();
    assert!(
        markdown.contains(r"\$(x) \[a\](b)") && !markdown.contains("[a]("),
        "{markdown}"
    );
    let words = shlex::split(&groups(&run)[0].fixes[0].command).unwrap();
    assert_eq!(words.len(), 7);
    assert!(words[6].contains("it's $(x) [a](b)"));
}

#[test]
fn a_job_is_made_anew_with_only_a_jobs_fields() {
    let job = workload(
        "Job",
        "report",
        "",
        "1",
        "restartPolicy: Never, nodeSelector: {pool: genral}",
    )
    .replace("apps/v1", "batch/v1");
    let (group, labels) = mended(&[&node_with("a", "pool: general", ""), &job]);
    assert_eq!(labels[0], "Select pool=general");
    assert!(!group.fixes[0].events.concat().contains("trategy"));
}

#[test]
fn between_releases_the_deciding_behaviour_is_named() {
    let run = open(&[include_str!("../../scenarios/35-extender-hides-load.yaml")]);
    let comparison = run.report().variations.comparison.as_ref().unwrap();
    let cause = comparison.cause.as_ref().unwrap();
    assert!(
        cause.contains("only A has: Bug: after an extender"),
        "{cause}"
    );
}

#[test]
fn a_fix_edits_the_object_in_a_small_cluster_and_adds_events_in_a_large_one() {
    let edits_with = |nodes: usize| {
        let pool = format!(
            "{{apiVersion: schedlab/v1, kind: NodeTemplate, metadata: {{name: w}}, count: {nodes}, \
             spec: {{taints: [{{key: t, effect: NoSchedule}}]}}, \
             status: {{allocatable: {{cpu: 4, memory: 8Gi, pods: 9}}}}}}"
        );
        let fixes = open(&[&pool, &pod("web", "1", "")]).session.fixes(0);
        format!("{:?}", fixes.unwrap().working[0].fix.edits)
    };
    let [small, large] = [3, 5000].map(edits_with);
    assert!(
        small.contains("tolerations") && !small.contains("events"),
        "{small}"
    );
    assert!(
        large.contains("tolerations") && large.contains("events"),
        "{large}"
    );
}
