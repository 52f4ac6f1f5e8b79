//! The figures and fixes of the volume plugins, and the arithmetic of every scorer.
#![cfg(not(target_arch = "wasm32"))]

use crate::support::*;
use schedlab::analysis::causes;
use schedlab::base::SourceFile;
use schedlab::report::text;
use schedlab::yaml::apply;

const ZONE: &str = "topology.kubernetes.io/zone";

fn user(name: &str, claim: &str, spec: &str) -> String {
    let volume = format!("{{name: v, persistentVolumeClaim: {{claimName: {claim}}}}}");
    pod(name, "1", &format!("volumes: [{volume}], {spec}"))
}

fn claim(name: &str, mode: &str, volume: &str) -> String {
    let (annotations, phase) = match volume {
        "" => ("", "Pending"),
        _ => ("pv.kubernetes.io/bind-completed: 'yes'", "Bound"),
    };
    format!(
        "{{kind: PersistentVolumeClaim, metadata: {{name: {name}, annotations: {{{annotations}}}}}, status: {{phase: {phase}}}, \
         spec: {{storageClassName: fast, volumeName: '{volume}', accessModes: [{mode}], resources: {{requests: {{storage: 50Gi}}}}}}}}"
    )
}

fn volume(name: &str, labels: &str, spec: &str) -> String {
    format!(
        "{{kind: PersistentVolume, metadata: {{name: {name}, labels: {{{labels}}}}}, status: {{phase: Available}}, \
         spec: {{storageClassName: fast, accessModes: [ReadWriteOnce], capacity: {{storage: 20Gi}}, {spec}}}}}"
    )
}

fn pinned(key: &str, value: &str) -> String {
    format!(
        "nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: {key}, operator: In, values: [{value}]}}]}}]}}}}"
    )
}

fn class(provisioner: &str, more: &str) -> String {
    format!("{{kind: StorageClass, metadata: {{name: fast}}, provisioner: {provisioner}, {more}}}")
}

fn told(run: &Run) -> String {
    text::explanation(Some(run.first("db")), &run.inspect("db", 0), None).join("\n")
}

/// The pod `db` is Pending beside one node, `a` in zone east. Each fix offered must schedule it.
#[track_caller]
fn check(documents: &[&str], said: &str, fixes: &[&str]) {
    let node = node_with("a", &format!("{ZONE}: east"), "");
    let run = open(&[&[node.as_str()], documents].concat());
    assert!(told(&run).contains(said), "{}", told(&run));
    let pods = &run.report().trace.pods;
    let index = pods.iter().position(|pod| pod.name == "default/db");
    let working = run.session.fixes(index.unwrap()).unwrap().working;
    let labels: Vec<_> = working.iter().map(|it| it.fix.label.as_str()).collect();
    assert_eq!(labels, fixes);
    for tried in &working {
        let files = apply(&[SourceFile::new("", &run.text)], &tried.fix.edits).unwrap();
        let texts: Vec<_> = files.iter().map(|file| file.text.as_str()).collect();
        assert_ne!(open(&texts).node("db"), "", "{}", tried.fix.label);
    }
}

#[test]
fn a_bound_volume_says_where_it_is() {
    let (db, bound) = (user("db", "data", ""), claim("data", "ReadWriteOnce", "pv"));
    let in_west = "Add 1 node like a, with topology.kubernetes.io/zone=west";
    check(
        &[&db, &bound, &volume("pv", "", &pinned(ZONE, "west"))],
        &format!(
            "claim data is bound to volume pv, which needs {ZONE} In [west]; a has {ZONE}=east"
        ),
        &[in_west],
    );
    check(
        &[
            &db,
            &bound,
            &volume("pv", &format!("{ZONE}: west__north"), ""),
        ],
        &format!("volume pv, labelled {ZONE}=west__north; a has {ZONE}=east"),
        &[in_west],
    );
    check(
        &[
            &db,
            &bound,
            &volume("pv", "", &pinned("kubernetes.io/hostname", "gone")),
        ],
        "which needs kubernetes.io/hostname In [gone]",
        &["Add 1 node like a, with kubernetes.io/hostname=gone"],
    );
}

#[test]
fn a_claim_that_fails_at_pre_filter_is_named() {
    let unbound = claim("data", "ReadWriteOnce", "");
    check(
        &[&user("db", "data", ""), &unbound, &class("csi.example", "")],
        "claim data is not bound: its class fast binds Immediately, so the pod waits for csi.example",
        &[
            "Make class fast WaitForFirstConsumer",
            "Add a volume bound to claim data",
        ],
    );
    check(
        &[&user("db", "data", ""), &unbound],
        "its class fast does not exist",
        &["Add a volume bound to claim data"],
    );
    check(
        &[
            &user("db", "dta", ""),
            &claim("data", "ReadWriteOnce", "pv"),
            &volume("pv", "", ""),
        ],
        "namespace default has no claim named dta",
        &["Use claim data in place of dta"],
    );
}

#[test]
fn a_waiting_claim_says_what_the_node_lacks() {
    let (db, unbound) = (user("db", "data", ""), claim("data", "ReadWriteOnce", ""));
    let waits = "volumeBindingMode: WaitForFirstConsumer";
    let add = "Add a 50Gi volume on a for claim data";
    check(
        &[
            &db,
            &unbound,
            &class("kubernetes.io/no-provisioner", waits),
            &volume("pv", "", ""),
        ],
        "claim data needs 50Gi of class fast; the largest free volume that a reaches is pv, with 20Gi, and the class has no provisioner",
        &["Lower claim data to 20Gi", add],
    );
    let west = format!(
        "{waits}, allowedTopologies: [{{matchLabelExpressions: [{{key: {ZONE}, values: [west]}}]}}]"
    );
    check(
        &[&db, &unbound, &class("csi.example", &west)],
        &format!("provisions only for {ZONE}=west, while the node has {ZONE}=east"),
        &[add],
    );
    check(
        &[
            &db,
            &unbound,
            &class("csi.example", waits),
            "{kind: CSIDriver, metadata: {name: csi.example}, spec: {storageCapacity: true}}",
            "{kind: CSIStorageCapacity, metadata: {name: c}, storageClassName: fast, nodeTopology: {}, capacity: 30Gi}",
        ],
        "the class has room for 30Gi there",
        &["Lower claim data to 30Gi", add],
    );
}

#[test]
fn limits_and_holders_are_counted_and_named() {
    let csi = |name| {
        volume(
            name,
            "",
            &format!("csi: {{driver: csi.example, volumeHandle: {name}}}"),
        )
    };
    let (db, another) = (user("db", "data", ""), "Add 1 node like a");
    check(
        &[
            &db,
            &user("old", "logs", "nodeName: a"),
            &claim("data", "ReadWriteOnce", "one"),
            &claim("logs", "ReadWriteOnce", "two"),
            &csi("one"),
            &csi("two"),
            "{kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: csi.example, allocatable: {count: 1}}]}}",
        ],
        "needs 1 more volume of csi.example; a has 1 attached, of at most 1",
        &[another],
    );
    check(
        &[
            &db,
            &user("old", "data", "nodeName: a"),
            &claim("data", "ReadWriteOncePod", "one"),
            &csi("one"),
        ],
        "claim data is ReadWriteOncePod, and is held by default/old on a",
        &[],
    );
    let disks = |count| {
        let disk = |n| format!("{{name: d{n}, gcePersistentDisk: {{pdName: d{n}}}}},");
        format!("volumes: [{}]", (0..count).map(disk).collect::<String>())
    };
    check(
        &[
            &pod("db", "1", &disks(1)),
            &pod("old", "1", &format!("nodeName: a, {}", disks(1))),
        ],
        "volume d0 is a disk that default/old uses on a, and it can be shared only if both are readOnly",
        &[another],
    );
    check(
        &[&scenario("kubernetes: '1.25'"), &pod("db", "1", &disks(17))],
        "needs 17 more volumes of kubernetes.io/gce-pd; a has 0 attached, of at most 16",
        &[],
    );
}

#[test]
fn expressions_show_their_inputs_and_their_values() {
    let aged = |name, age| node_with(name, &format!("age: '{age}'"), "");
    let own = plugin(
        "Age",
        &[
            "preFilter: {'limit': 50}",
            "filter: int(node.metadata.labels['age']) < state.limit || has(node.metadata.labels.spared)",
            "score: int(node.metadata.labels.age) * 2",
            "normalizeScore: score + 1",
        ],
    );
    let run = open(&[
        &[
            aged("a", 3),
            aged("b", 5),
            aged("c", 90),
            aged("d", 7),
            aged("e", 8),
        ]
        .join("\n---\n"),
        &own,
        &config(
            "profiles: [{plugins: {multiPoint: {enabled: [{name: Age}]}}}], extenders: [\
             {urlPrefix: one, filterVerb: f, prioritizeVerb: p, weight: 2, nodeCacheCapable: true}, \
             {urlPrefix: two, filterVerb: f, prioritizeVerb: p, weight: 1, nodeCacheCapable: true}]",
        ),
        "{kind: ExtenderStub, urlPrefix: one, filter: {failedNodes: {d: busy}}, prioritize: {b: 7}}",
        "{kind: ExtenderStub, urlPrefix: two, filter: node.metadata.name != 'e', prioritize: int(pod.requests.cpu)}",
        &pod("db", "1", ""),
    ]);
    for said in [
        "Age: filter gives false: int(node.metadata.labels['age']) < state.limit",
        "Age: node.metadata.labels['age'] is \"90\"\n  Age: state.limit is 50\n  Age: node.metadata.labels.spared is not set",
        "score gives 10: int(node.metadata.labels.age) * 2\n    node.metadata.labels.age is \"5\"",
        "normalizeScore gives 11: score + 1\n    score is 10",
        "one: busy\n  one: its stub lists d under failedNodes",
        "two: node.metadata.name is \"e\"",
        "its stub answers 7 for b",
        "7 × weight 2 × 10 = 140",
        "prioritize gives 1: int(pod.requests.cpu)\n    pod.requests.cpu is 1.0",
    ] {
        assert!(
            told(&run).contains(said),
            "{said} is not in:\n{}",
            told(&run)
        );
    }
}

/// 1.25 has every in-tree scorer, and calls each whether or not it has anything to say.
#[test]
fn every_scorer_opens_to_its_arithmetic() {
    let run = open(&[
        &scenario("kubernetes: '1.25'"),
        &config("profiles: [{plugins: {multiPoint: {enabled: [{name: SelectorSpread}, {name: NodeResourcesAllocatable}]}}}]")
            .replace("/v1", "/v1beta3"),
        &node_with("a", &format!("{ZONE}: east"), ""),
        &node_with("b", &format!("{ZONE}: east"), "").replace("cpu: 4", "cpu: 8"),
        "{kind: Service, metadata: {name: db}, spec: {selector: {app: db}}}",
        &labelled_pod("old", "app: db", "1", "nodeName: a"),
        &labelled_pod("db", "app: db", "1", ""),
    ]);
    let detail = run.inspect("db", 0).detail;
    let rows = run.report().profiles[0].rows.iter();
    let scoring = rows.filter(|row| {
        row.cells
            .iter()
            .any(|it| it.point == schedlab::base::Point::Score)
    });
    assert_eq!(detail.scorers.len(), scoring.count());
    for (index, scorer) in detail.scorers.iter().enumerate() {
        assert!(
            !detail.steps("a".into(), index).is_empty(),
            "{}",
            scorer.name
        );
    }
    for said in [
        "the node has 1 pod of the same Service or controller, and the fullest has 1: 100 × (1 − 1) / 1 = 0.0",
        "100.0 × 1/3 + 0.0 × 2/3, rounded down, is 33",
        "Least: −(4000 × 1048576 + 8589934592 × 1) / 1048577 = -12191",
        "100 × 4000 / 4000 = 100",
    ] {
        assert!(
            told(&run).contains(said),
            "{said} is not in:\n{}",
            told(&run)
        );
    }
}

#[test]
fn nodes_are_grouped_by_their_own_taint_though_the_message_names_none() {
    let pool = |name: &str, count: usize| {
        format!(
            "{{kind: NodeTemplate, metadata: {{name: {name}}}, count: {count}, \
             spec: {{taints: [{{key: {name}, effect: NoSchedule}}]}}, \
             status: {{allocatable: {{cpu: 4, pods: 9}}}}}}"
        )
    };
    // Most of these nodes are beyond those that get figures.
    let pools = [
        pool("gpu", 600),
        pool("spot", 2),
        pool("batch", 1),
        pool("edge", 1),
    ]
    .join("\n---\n");
    let run = open(&[&pools, &pod("web", "1", "")]);
    assert!(
        run.message("web")
            .contains("604 node(s) had untolerated taint(s)")
    );
    let detail = run.inspect("web", 0).detail;
    let sizes: Vec<_> = causes(&detail).iter().map(Vec::len).collect();
    assert_eq!(sizes, [600, 2, 1, 1]);
    let fixes = run.session.fixes(0).unwrap().working;
    for taint in ["gpu", "spot", "batch", "edge"] {
        assert!(
            fixes.iter().any(|it| it.fix.label.contains(taint)),
            "{fixes:#?}"
        );
    }
}
