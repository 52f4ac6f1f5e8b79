//! Links that hold just one problem, or no names.
#![cfg(not(target_arch = "wasm32"))]

use schedlab::analysis::{AnswerBody, Group, Question};
use schedlab::base::{Diagnostic, SourceFile};
use schedlab::session::{Input, Session};
use schedlab::share::prepare::{Choices, Prepared, prepare};
use serde_json::{Value as Json, json};

use crate::replay::{json_lines, list};
use crate::support::*;

const EVERY_KIND: &str = include_str!("sharing.yaml");
const IMAGE: &str = "987654321098.dkr.ecr.eu-north-9.amazonaws.com/zorg/app:7.7";

fn try_sharing(text: &str, only: Option<&str>, anonymous: bool) -> Result<Prepared, Diagnostic> {
    let mut choices = Choices::default();
    (choices.only, choices.anonymous) = (only.map(str::to_owned), anonymous);
    let files = vec![SourceFile::new("/home/zorg/zorg.yaml", text)];
    prepare(&Input::new(files, Default::default()), &choices)
}

/// What the link holds, opened.
fn shared(text: &str, only: Option<&str>, anonymous: bool) -> (Prepared, Run) {
    let prepared = try_sharing(text, only, anonymous).unwrap_or_else(|it| panic!("{it:#?}"));
    let texts = prepared.snapshot.files.iter().map(|it| it.text.as_str());
    let run = open(&Vec::from_iter(texts));
    (prepared, run)
}

fn groups(run: &Run) -> Vec<Group> {
    match run.ask(Question::Triage).body {
        AnswerBody::Triage(triage) => triage.groups,
        _ => unreachable!(),
    }
}

fn assert_names_nobody(prepared: &Prepared) {
    let held = json!(prepared.snapshot).to_string().to_lowercase();
    for word in ["zorg", "987", "98.76", "north", "amazonaws", "internal"] {
        let found = held
            .find(word)
            .map(|at| &held[at.saturating_sub(80)..at + word.len()]);
        assert_eq!(found, None);
    }
}

/// Every attempt, with each node as its place in the cluster and no other name.
fn story(session: &Session) -> Option<Json> {
    let report = session.analysis().report.as_ref()?;
    let attempt = |(pod, number), it: &schedlab::trace::Attempt| {
        let detail = session.inspect(pod, number)?.detail;
        let place = |node| detail.nodes.iter().position(|it| Some(it.name) == node);
        let totals = Vec::from_iter(detail.nodes.iter().map(|it| it.total));
        let places = (place(it.node), place(it.nominated_node));
        Some(json!([
            it.time,
            it.outcome,
            places,
            it.victims.len(),
            totals
        ]))
    };
    let pods = report.trace.pods.iter().enumerate().map(|(index, pod)| {
        let attempts = pod.attempts.iter().enumerate().take(4);
        Json::from_iter(attempts.map(|(number, it)| attempt((index, number), it)))
    });
    let ticks = Vec::from_iter(report.expectations.iter().map(|it| it.met));
    Some(json!([Json::from_iter(pods), ticks]))
}

/// A dump as kubectl prints it, with Pending pods for five reasons.
fn fleet(general_nodes: usize) -> String {
    let mut items = Vec::new();
    let mut add = |kind: &str, name: &str, mut object: Json| {
        let uid = format!("9876{:04}-zorg-{kind}-{name}", items.len());
        let metadata = json!({"name": name, "namespace": "zorg-shop", "uid": uid, "creationTimestamp": "2025-01-01T00:00:00Z"});
        schedlab::yaml::merge_patch(&mut object, &json!({"kind": kind, "metadata": metadata}));
        items.push(object);
    };
    let node_name = |n: usize| format!("ip-987-{n}.eu-north-9.internal");
    let spec = |cpu: &str, pool: &str| json!({"nodeSelector": {"karpenter.sh/nodepool": pool}, "containers": [{"name": "zorg", "image": IMAGE, "resources": {"requests": {"cpu": cpu}}}]});
    let pools = ["zorg-db"; 4].into_iter().chain(["zorg-ml"; 2]);
    for (n, pool) in pools.chain(vec!["zorg-all"; general_nodes]).enumerate() {
        let labels = json!({"kubernetes.io/hostname": node_name(n), "karpenter.sh/nodepool": pool, "topology.kubernetes.io/zone": format!("eu-north-9{}", ["a", "b"][n % 2])});
        let taints = Vec::from_iter(
            (pool == "zorg-ml").then(|| json!({"key": "zorg.io/ml", "effect": "NoSchedule"})),
        );
        add(
            "Node",
            &node_name(n),
            json!({"metadata": {"labels": labels}, "spec": {"taints": taints}, "status": {"allocatable": {"cpu": 8, "pods": 50}}}),
        );
        for k in 0..5 {
            let mut spec = spec(&format!("{}m", 700 + (n * 37 + k * 11) % 200), pool);
            spec["nodeName"] = node_name(n).into();
            add(
                "Pod",
                &format!("zorg-filler-{n}-{k}"),
                json!({"spec": spec}),
            );
        }
    }
    let mut apart = spec("1", "zorg-db");
    apart["affinity"] = json!({"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": {"zorg": "zorg-cache"}}}]}});
    for (kind, name, spec, running, pending) in [
        ("ReplicaSet", "zorg-typo", spec("1", "zorg-al"), 0, 3),
        ("ReplicaSet", "zorg-train", spec("1", "zorg-ml"), 0, 2),
        ("ReplicaSet", "zorg-big", spec("6", "zorg-all"), 0, 5),
        ("ReplicaSet", "zorg-cache", apart, 4, 2),
        ("StatefulSet", "zorg-search", spec("1", "zorg-db"), 3, 1),
    ] {
        let labels = json!({"zorg": name});
        let mut workload = json!({"spec": {"replicas": running + pending, "selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": spec}}});
        let claim = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
        for n in 0..running + pending {
            let (pod, mut spec) = (format!("{name}-{n}"), spec.clone());
            spec["nodeName"] = json!((n < running).then(|| node_name(n)));
            if kind == "StatefulSet" {
                let (volume, mut bound) = (format!("pvc-9876-{n}"), claim.clone());
                let zone = ["eu-north-9a", "eu-north-9b", "eu-north-9a", "eu-north-9c"][n];
                let terms = json!([{"matchExpressions": [{"key": "topology.kubernetes.io/zone", "operator": "In", "values": [zone]}]}]);
                bound["volumeName"] = volume.as_str().into();
                add(
                    "PersistentVolumeClaim",
                    &format!("zorg-{pod}"),
                    json!({"metadata": {"annotations": {"pv.kubernetes.io/bind-completed": "yes"}}, "spec": bound}),
                );
                add(
                    "PersistentVolume",
                    &volume,
                    json!({"spec": {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], "csi": {"driver": "ebs.csi.aws.com", "volumeHandle": format!("vol-9876{n}")}, "nodeAffinity": {"required": {"nodeSelectorTerms": terms}}}, "status": {"phase": "Bound"}}),
                );
                spec["volumes"] = json!([{"name": "zorg", "persistentVolumeClaim": {"claimName": format!("zorg-{pod}")}}]);
                workload["spec"]["volumeClaimTemplates"] =
                    json!([{"metadata": {"name": "zorg"}, "spec": claim}]);
            }
            let owners =
                json!([{"apiVersion": "apps/v1", "kind": kind, "name": name, "controller": true}]);
            add(
                "Pod",
                &pod,
                json!({"metadata": {"labels": labels, "ownerReferences": owners}, "spec": spec}),
            );
        }
        add(kind, name, workload);
    }
    json!({"kind": "List", "items": items}).to_string()
}

#[test]
fn each_of_a_fleets_problems_keeps_its_cause_in_a_link_that_fits_a_chat() {
    let text = fleet(30);
    let problems = groups(&open(&[&text]));
    let causes = [
        (
            "zorg-big",
            "it needs 6 cpu, and the most free among 2 nodes in pool zorg-all is 4",
            5,
        ),
        ("zorg-typo", "no node has karpenter.sh/nodepool=zorg-al", 2),
        (
            "zorg-cache",
            "allows one pod to a node, which rules out 1 node in pool zorg-db",
            3,
        ),
        (
            "zorg-train",
            "does not tolerate the taint zorg.io/ml:NoSchedule on pool zorg-ml",
            2,
        ),
        ("zorg-search", "its volume is in zone eu-north-9c", 4),
    ];
    assert_eq!(problems.len(), causes.len());
    for (problem, (name, cause, objects)) in problems.iter().zip(causes) {
        assert!(problem.workload.ends_with(name), "{problem:?}");
        for anonymous in [false, true] {
            let (prepared, run) = shared(&text, Some(&problem.workload), anonymous);
            let [kept] = &groups(&run)[..] else {
                panic!("{}", run.text)
            };
            assert_eq!(
                (kept.plugin, kept.pods.len()),
                (problem.plugin, problem.pods.len())
            );
            assert!(prepared.verdict.contains(&kept.cause));
            assert!(prepared.original_verdict.contains(&problem.cause));
            assert!(
                prepared.notes[0].starts_with(&format!("Kept {objects} of")),
                "{}",
                run.text
            );
            assert!(prepared.snapshot.url("https://example.com/").unwrap().len() < 2000);
            match anonymous {
                true => assert_names_nobody(&prepared),
                false => assert!(kept.cause.contains(cause), "{}", kept.cause),
            }
        }
    }
    let free = |cause: &str| cause.rsplit(' ').next().unwrap().to_owned();
    let (_, big) = shared(&text, Some("zorg-big"), false);
    assert_eq!(free(&groups(&big)[0].cause), free(&problems[0].cause));
}

#[test]
fn a_problem_in_a_large_cluster_is_found_within_the_limit() {
    let (prepared, run) = shared(&fleet(1200), Some("zorg-shop/zorg-big-3"), false);
    assert!(prepared.notes[0].starts_with("Kept 5 of") && !prepared.notes[0].contains("limit"));
    assert!(
        run.message("zorg-shop/zorg-big-3")
            .contains("2 Insufficient cpu")
    );
    assert!(prepared.notes[2].contains("this dump is partial"));
    assert_eq!(prepared.snapshot.view.pod.unwrap(), "zorg-shop/zorg-big-3");
}

#[test]
fn a_whole_fleet_names_nobody() {
    let text = fleet(6);
    let (prepared, run) = shared(&text, None, true);
    assert_names_nobody(&prepared);
    assert_eq!(story(&run.session), story(&open(&[&text]).session));
    assert!(
        run.text.contains("karpenter.sh/nodepool") && run.text.contains("kubernetes.io/hostname")
    );
}

#[test]
fn no_kind_of_document_keeps_a_word_of_its_owners() {
    let original = open(&[EVERY_KIND]);
    assert!(original.report().expectations.iter().all(|it| it.met));
    let mut choices = Choices::default();
    choices.anonymous = true;
    let view = json!({"tab": "calls", "pod": "zorg/zorg-gpu", "node": "zorg-w-1", "plugin": "ZorgAge", "profile": "zorg-gone", "attempt": 0});
    choices.view = serde_json::from_value(view).unwrap();
    let dump = SourceFile::new("zorg/edits.yaml", "{kind: Dump, file: zorg.yaml}");
    let files = vec![SourceFile::new("/home/zorg/zorg.yaml", EVERY_KIND), dump];
    let prepared = prepare(&Input::new(files, Default::default()), &choices).unwrap();
    assert_names_nobody(&prepared);
    let session = Session::open(prepared.snapshot.files);
    assert_eq!(story(&session), story(&original.session));
    let (view, report) = (
        prepared.snapshot.view,
        session.analysis().report.as_ref().unwrap(),
    );
    assert!(
        report
            .trace
            .pods
            .iter()
            .any(|it| view.pod.as_deref() == Some(&it.name))
    );
    assert_eq!(view.tab.unwrap(), "calls");
}

#[test]
fn a_pasted_message_keeps_its_explanation() {
    let message = "{kind: EventMessage, pod: zorg/zorg, message: '0/5 nodes are available: \
        2 Insufficient cpu, 3 node(s) had untolerated taint {zorg: 9876}.'}";
    let (prepared, run) = shared(message, None, true);
    assert_names_nobody(&prepared);
    let stages = &run.session.evidence().unwrap().messages[0].stages;
    let stages = Vec::from_iter(stages.iter().map(|it| (it.plugin.as_str(), it.most)));
    assert_eq!(stages, [("TaintToleration", 3), ("NodeResourcesFit", 2)]);
}

#[test]
fn a_result_that_rests_on_the_names_is_refused() {
    let by_length = plugin("P", &["filter: size(node.metadata.name) == 5"]);
    let text = [
        only_plugins("P"),
        by_length,
        nodes("short longer"),
        pod("p", "1", ""),
    ];
    let refusal = try_sharing(&text.join("\n---\n"), None, true).unwrap_err();
    assert!(
        refusal
            .message
            .contains("default/p would be scheduled differently")
    );
}

#[test]
fn what_has_no_verdict_is_refused() {
    let text = [
        nodes("a"),
        pod("old", "1", "nodeName: a"),
        pod("new", "1", ""),
    ]
    .join("\n---\n");
    let refusal = |name| try_sharing(&text, Some(name), false).unwrap_err().message;
    assert!(refusal("default/old").contains("is never pending"));
    assert!(refusal("Deployment/default/new").contains("there is no workload"));
    let needy = try_sharing("{kind: Dump, file: big.json}", None, true).unwrap_err();
    assert!(needy.message.contains("does not hold big.json"));
}

#[test]
fn ties_say_which_of_equal_nodes_wins() {
    for node in ["a", "b", "c"] {
        let ties = scenario(&format!("ties: {{p: [gone, busy, {node}]}}"));
        let resident = pod("resident", "2", "nodeName: busy");
        let run = open(&[&ties, &nodes("busy a b c"), &resident, &pod("p", "1", "")]);
        assert_eq!(run.node("p"), node);
    }
}

fn gallery() -> impl Iterator<Item = (String, String)> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    paths.map(|it| {
        (
            it.display().to_string(),
            std::fs::read_to_string(it).unwrap(),
        )
    })
}

/// One case of each recording, with one of its probes. `SCHEDLAB_SEED` draws others.
fn sample_of_recordings() -> Vec<(String, String)> {
    let seed = std::env::var("SCHEDLAB_SEED").map_or(0, |it| it.parse().unwrap());
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/cases");
    let mut sample = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if !["1.25", "1.34"].iter().any(|it| name.starts_with(it)) {
            continue;
        }
        let mut random = schedlab::framework::Random::for_attempt(seed, &name, 0);
        let cases = json_lines(&std::fs::read(entry.path()).unwrap());
        let case = &cases[random.below(cases.len())];
        let probe = &case["probes"][random.below(list(&case["probes"]).len())];
        let header = json!({"kind": "Scenario", "kubernetes": case["release"], "featureGates": case["featureGates"], "events": case["events"]});
        let documents = [&header, &case["config"], &probe["pod"]].into_iter();
        let documents = documents
            .chain(list(&case["objects"]))
            .filter(|it| !it.is_null());
        let text = documents.map(|it| format!("{it}\n")).collect();
        sample.push((format!("{name} {}", case["id"]), text));
    }
    sample
}

/// Says how many were run.
fn assert_keep_their_results(scenarios: impl IntoIterator<Item = (String, String)>) -> usize {
    let (mut faults, mut count) = (Vec::new(), 0);
    for (name, text) in scenarios {
        let original = open(&[&text]);
        let Some(report) = &original.session.analysis().report else {
            continue;
        };
        count += 1;
        match try_sharing(&text, None, true).map(|it| Session::open(it.snapshot.files)) {
            Ok(renamed) => assert_eq!(story(&renamed), story(&original.session), "{name}"),
            Err(refusal) => faults.push(format!("{name}: {}", refusal.message)),
        }
        let Some(pod) = report.trace.pods.last() else {
            continue;
        };
        match try_sharing(&text, Some(&pod.name), false) {
            Ok(reduced) => {
                let reduced = open(&[&reduced.snapshot.files[0].text]);
                let kept = reduced.pod(&pod.name);
                assert_eq!(
                    (kept.node, kept.is_pending()),
                    (pod.node, pod.is_pending()),
                    "{name}"
                );
            }
            Err(refusal) => faults.push(format!("{name}: {}", refusal.message)),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    count
}

#[test]
fn every_example_keeps_its_result_renamed_and_reduced() {
    assert_eq!(assert_keep_their_results(gallery()), gallery().count());
}

#[test]
fn recordings_keep_their_results_renamed_and_reduced() {
    assert!(assert_keep_their_results(sample_of_recordings()) > 30);
}
