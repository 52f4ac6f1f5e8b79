//! The cluster around the scheduler, on the scenarios in `tests/inputs/cluster`. Each file's first
//! comment gives its right result.
#![cfg(not(target_arch = "wasm32"))]

use schedlab::base::SourceFile;
use schedlab::trace::Ending;
use schedlab::yaml::apply;

use crate::support::*;

fn text(name: &str) -> String {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/inputs/cluster");
    std::fs::read_to_string(format!("{folder}/{name}.yaml")).unwrap()
}

fn run(name: &str) -> Run {
    open(&[&text(name)])
}

/// The pods that were ever pending and are still there, less any generated part of their names.
fn ending(run: &Run) -> String {
    let pods = run
        .report()
        .trace
        .pods
        .iter()
        .filter(|pod| !pod.is_deleted());
    let mut ends = Vec::from_iter(pods.map(|pod| {
        let name = pod.name.split_once('/').unwrap().1;
        let is_generated = name.rsplit('-').next().unwrap().starts_with("000");
        let name = if is_generated {
            name.split('-').next().unwrap()
        } else {
            name
        };
        format!("{name}={}", pod.node.unwrap_or_default())
    }));
    ends.sort();
    ends.join(" ")
}

/// The run after the fix of the diagnostic that says `words`.
fn fixed(run: &Run, words: &str) -> Run {
    let edits = &run.diagnostic(words).0.fix.as_ref().unwrap().edits;
    let files = apply(&[SourceFile::new("", &run.text)], edits).unwrap();
    open(&Vec::from_iter(files.iter().map(|file| file.text.as_str())))
}

#[test]
fn each_ends_as_its_comment_says() {
    for (name, ends, verdict) in [
        ("argo-rollout", "web= web=a web=b", "1 pod left Pending"),
        ("cronjob", "nightly=", "NodeAffinity ruled out every node"),
        ("daemonset-tainted-rollout", "agent=a", "3 pods scheduled"),
        (
            "drain-blocked-by-budget",
            "db-1=",
            "The drain of n2 is blocked: PodDisruptionBudget default/db",
        ),
        (
            "drain-ephemeral",
            "web=b",
            "a real cluster does not recreate it",
        ),
        ("drain-honor", "web-1=a", "has no controller"),
        (
            "failed-create",
            "",
            "ReplicaSet default/web cannot make its pods (FailedCreate): exceeded quota",
        ),
        ("gang-order", "a-newer= z-older=a", "1 pod left Pending"),
        ("in-tree-class", "db-0=a db-1=a db-2=", "1 pod left Pending"),
        ("kueue-suspended-job", "", "is suspended"),
        ("local-path", "db-0=", "1 pod left Pending"),
        ("node-conditions", "web=c", "the only node found that fits"),
        (
            "noexecute-loop",
            "site=only site=only",
            "is in an endless eviction loop",
        ),
        ("pdb-bare-pods", "urgent=c", "preempting default/other"),
        ("pdb-dry-run-status", "urgent=a", "preempting default/web-1"),
        (
            "quota-blocks-surge",
            "render=a render=b render=b",
            "requested: limits.cpu=3, used: limits.cpu=14",
        ),
        ("stale-attachment", "db=a", "goes to node a"),
        (
            "statefulset-no-partition",
            "db-0=a db-1=a db-2=",
            "is stuck in its rollout, waiting for db-2",
        ),
        ("static-volume", "db2=b db=b", "2 pods scheduled"),
        (
            "stuck-terminating",
            "",
            "does not replace a pod that stays Terminating",
        ),
    ] {
        let run = run(name);
        assert_eq!(ending(&run), ends, "{name}");
        assert!(
            run.report().verdict.contains(verdict),
            "{name}: {}",
            run.report().verdict
        );
    }
}

#[test]
fn what_the_api_server_would_refuse_still_runs_and_its_fixes_mend_it() {
    let mut run = run("api-refusals");
    assert_eq!(run.report().verdict, "6 pods scheduled.");
    assert_eq!(run.diagnostics().len(), 6);
    assert_eq!(
        run.diagnostic("maximum cpu usage per Container is 2").1,
        "3"
    );
    for _ in 0..6 {
        run = fixed(&run, "would refuse this");
    }
    assert_eq!(run.diagnostics(), []);
}

#[test]
fn a_copied_character_in_a_label_is_named_and_removed() {
    for (value, named) in [
        ("batch\u{a0}", "a no-break space"),
        ("“batch”", "smart quotes"),
    ] {
        let pod = pod("web", "1", &format!("nodeSelector: {{pool: '{value}'}}"));
        let run = open(&[&node_with("a", "pool: batch", ""), &pod]);
        assert!(run.diagnostic("spec.nodeSelector").0.hints[0].contains(named));
        assert_eq!(fixed(&run, "spec.nodeSelector").node("web"), "a");
    }
}

#[test]
fn an_admission_plugin_that_would_matter_is_offered() {
    let gpus = fixed(&run("gpu-toleration"), "ExtendedResourceToleration");
    assert_eq!(
        (ending(&gpus).as_str(), gpus.diagnostics()),
        ("train=gpu train=gpu", &[][..])
    );
    let selected = fixed(&run("namespace-node-selector"), "PodNodeSelector");
    assert_eq!(ending(&selected), "web=small");
    let misspelt = open(&[&scenario("admission: [PodNodeSelecter]")]);
    assert_eq!(
        misspelt.diagnostic("admission plugins").1,
        "PodNodeSelecter"
    );
}

#[test]
fn a_dump_shows_whether_an_admission_plugin_is_on() {
    let set = text("gpu-toleration").replace("kind: Deployment", "kind: ReplicaSet");
    let stored = |tolerations: &str| {
        let owner = "{apiVersion: apps/v1, kind: ReplicaSet, name: train, controller: true}";
        format!(
            "{{kind: Pod, metadata: {{name: old, uid: u, creationTimestamp: '2026-01-01T00:00:00Z', \
             labels: {{app: train}}, ownerReferences: [{owner}]}}, spec: {{nodeName: gpu, \
             tolerations: [{tolerations}], containers: [{{resources: {{limits: {{nvidia.com/gpu: 1}}}}}}]}}}}"
        )
    };
    let on = open(&[
        &set,
        &stored("{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}"),
    ]);
    on.diagnostic("is taken to be on, since Pod default/old");
    assert_eq!(ending(&on), "train=gpu");
    let off = open(&[&set, &stored("")]);
    assert_eq!(
        (ending(&off).as_str(), off.diagnostics()),
        ("train=", &[][..])
    );
}

#[test]
fn an_outage_is_worse_than_losing_the_nodes() {
    let removal = run("lose-zone");
    assert_eq!(ending(&removal), "web-2=b");
    removal.diagnostic("an outage would be worse: it leaves 1 pod Pending");
    let outage = open(&[&text("lose-zone").replace("loseZones", "failZones")]);
    assert_eq!(ending(&outage), "web-2=");
    assert_eq!(outage.times("web-2"), [300 + 1]);
}

#[test]
fn an_eviction_loop_ends_once_a_taint_keeps_new_pods_away() {
    assert!(matches!(
        run("noexecute-loop").report().trace.ending,
        Ending::Limit(_)
    ));
    let taints = "[{key: maintenance, effect: NoExecute}, {key: maintenance, effect: NoSchedule}]";
    let patch = format!("{{kind: Node, metadata: {{name: only}}, spec: {{taints: {taints}}}}}");
    let mended = open(&[&text("noexecute-loop").replace(
        "until: 5m",
        &format!("events: [{{at: 10m, patch: {patch}}}]"),
    )]);
    assert_eq!(
        (ending(&mended).as_str(), mended.diagnostics()),
        ("site= site=", &[][..])
    );
}

#[test]
fn a_suspended_job_is_resumed_by_its_fix() {
    assert_eq!(
        ending(&fixed(&run("kueue-suspended-job"), "is suspended")),
        "batch= batch="
    );
}

#[test]
fn how_many_more_scales_the_workload() {
    let answer = |more: &str| {
        open(&[&text("headroom-claim"), more])
            .report()
            .variations
            .headroom
            .clone()
            .unwrap()
    };
    assert!(
        answer("").contains("room for 7 more pods"),
        "{}",
        answer("")
    );
    let limited = answer("{kind: ResourceQuota, metadata: {name: q}, spec: {hard: {pods: 4}}}");
    assert!(
        limited.contains("room for 3 more pods") && limited.contains("exceeded quota"),
        "{limited}"
    );
}

const TEMPLATE: &str =
    "{metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web}]}}";

#[test]
fn one_replica_under_a_budget_blocks_the_drain_unless_budgets_are_ignored() {
    let drain = |more: &str| {
        open(&[
            &nodes("a"),
            &node_with(
                "b",
                "",
                "spec: {taints: [{key: spare, effect: PreferNoSchedule}]}",
            ),
            &format!(
                "{{kind: Deployment, metadata: {{name: web}}, spec: {{template: {TEMPLATE}}}}}"
            ),
            "{kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}",
            &format!("{{kind: WhatIf, drain: [a], {more}}}"),
        ])
    };
    let blocked = drain("");
    assert_eq!(ending(&blocked), "web=a");
    let hints = &blocked
        .diagnostic("is blocked: PodDisruptionBudget default/web")
        .0
        .hints;
    assert_eq!(
        hints,
        &["default/web has minAvailable: 1; it has 1 healthy pod and needs 1"]
    );
    assert_eq!(ending(&drain("ignoreBudgets: true")), "web=b");
}

#[test]
fn a_pod_whose_controller_is_not_in_the_dump_is_replaced_within_its_budget() {
    let owned = |name| {
        let owner = "ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, controller: true}], labels:";
        labelled_pod(name, "app: web", "1", "nodeName: a").replace("labels:", owner)
    };
    let run = open(&[
        &nodes("a b"),
        &owned("one"),
        &owned("two"),
        "{kind: PodDisruptionBudget, metadata: {name: web}, spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}}",
        "{kind: WhatIf, drain: [a]}",
    ]);
    assert_eq!(ending(&run), "one=b two=b");
    assert!(run.times("one")[0].abs_diff(run.times("two")[0]) > 30);
    assert!(run.report().verdict.starts_with("The drain of a ends"));
}

#[test]
fn other_kinds_make_the_pods_that_their_manifests_ask_for() {
    let job = format!("{{spec: {{parallelism: 3, template: {TEMPLATE}}}}}");
    for (version, kind, spec, pods) in [
        (
            "v1",
            "ReplicationController",
            format!("replicas: 2, template: {TEMPLATE}"),
            2,
        ),
        ("batch/v1", "CronJob", format!("jobTemplate: {job}"), 3),
        (
            "jobset.x-k8s.io/v1alpha2",
            "JobSet",
            format!("replicatedJobs: [{{name: w, replicas: 2, template: {job}}}]"),
            6,
        ),
        (
            "leaderworkerset.x-k8s.io/v1",
            "LeaderWorkerSet",
            format!("replicas: 2, leaderWorkerTemplate: {{size: 4, workerTemplate: {TEMPLATE}}}"),
            8,
        ),
        (
            "kubeflow.org/v1",
            "PyTorchJob",
            format!(
                "pytorchReplicaSpecs: {{Master: {{template: {TEMPLATE}}}, Worker: {{replicas: 4, template: {TEMPLATE}}}}}"
            ),
            5,
        ),
        (
            "ray.io/v1",
            "RayCluster",
            format!("headGroupSpec: {{template: {TEMPLATE}}}"),
            0,
        ),
        (
            "argoproj.io/v1alpha1",
            "Rollout",
            "workloadRef: {kind: Deployment, name: web}".to_owned(),
            0,
        ),
    ] {
        let object = format!(
            "{{apiVersion: {version}, kind: {kind}, metadata: {{name: it}}, spec: {{{spec}}}}}"
        );
        let run = open(&[&nodes("a"), &object]);
        assert_eq!(run.residents("a").len(), pods, "{kind}");
        match (pods, kind) {
            (0, _) => assert!(
                run.report()
                    .verdict
                    .starts_with(&format!("{kind} default/it makes no pods here"))
            ),
            (_, "ReplicationController") => assert_eq!(run.diagnostics(), []),
            _ => _ = run.diagnostic("is not played"),
        }
        let shared = schedlab::share::redact::redact(&[SourceFile::new("", &run.text)]).unwrap();
        assert_eq!(
            open(&[&shared.files[0].text]).report().verdict,
            run.report().verdict,
            "{kind}"
        );
    }
}

#[test]
fn one_from_a_cluster_makes_no_pods_beside_those_in_the_dump() {
    let stored = text("argo-rollout").replace("{name: web}", "{name: web, uid: u}");
    assert_eq!(ending(&open(&[&stored])), "");
}
