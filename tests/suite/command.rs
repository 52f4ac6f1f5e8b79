//! The command's output and exit statuses, on which other programs rely.
#![cfg(not(target_arch = "wasm32"))]

use std::io::Write;
use std::process::{Command, Stdio};

use crate::support::*;
use serde_json::{Value, json};

/// The exit status, standard output and standard error, for these documents on standard input.
fn schedlab(arguments: &str, documents: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_schedlab"));
    let mut child = command
        .args(arguments.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The command may refuse its arguments before it reads anything.
    child
        .stdin
        .take()
        .unwrap()
        .write_all(documents.join("\n---\n").as_bytes())
        .ok();
    let output = child.wait_with_output().unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn run_prints_a_table_tsv_or_json() {
    let world = [
        &only_plugins("NodeResourcesFit*2"),
        &nodes("a b"),
        &pod("resident", "2", "nodeName: b"),
        &pod("web", "1", ""),
        &pod("huge", "9", ""),
    ]
    .map(String::clone);
    let world = world.each_ref().map(String::as_str);
    assert_eq!(
        schedlab("run -o tsv -", &world),
        (
            0,
            "default/web\ta\ndefault/huge\t\n".to_owned(),
            String::new()
        )
    );
    assert!(
        schedlab("run -", &world)
            .1
            .contains("0/2 nodes are available: 2 Insufficient cpu.")
    );
    let report: Value = serde_json::from_str(&schedlab("run -o json -", &world).1).unwrap();
    let scores = json!({"a": {"total": 172, "plugins": {"NodeResourcesFit": 172}}, "b": {"total": 120, "plugins": {"NodeResourcesFit": 120}}});
    assert_eq!(
        report["pods"][0]["attempts"],
        json!([{"time": 0, "node": "a", "evaluatedNodes": 2, "feasibleNodes": 2, "scores": scores}])
    );
    assert_eq!(
        (&report["pods"][1]["name"], &report["pods"][1]["node"]),
        (&json!("default/huge"), &Value::Null)
    );
}

#[test]
fn config_prints_the_expansion_for_the_chosen_release() {
    let filters = |arguments| {
        let report: Value = serde_json::from_str(&schedlab(arguments, &[]).1).unwrap();
        assert_eq!(
            report["profiles"][0]["plugins"]["score"][0],
            json!({"name": "TaintToleration", "weight": 3})
        );
        assert_eq!(
            report["profiles"][0]["args"]["InterPodAffinity"]["hardPodAffinityWeight"],
            1
        );
        report["profiles"][0]["plugins"]["filter"].to_string()
    };
    assert!(filters("config -o json -").contains("DynamicResources"));
    assert!(filters("config -o json --kubernetes 1.29 -").contains("EBSLimits"));
}

#[test]
fn the_exit_status_tells_a_miss_from_a_refusal() {
    let pending = [nodes("a"), pod("huge", "9", "")].join("\n---\n");
    assert_eq!(
        schedlab(
            "run -",
            &[
                &pending,
                &scenario("expect: [{pod: default/huge, node: null}]")
            ]
        )
        .0,
        0
    );
    assert_eq!(
        schedlab(
            "run -",
            &[
                &pending,
                &scenario("expect: [{pod: default/huge, node: [a, b]}]")
            ]
        )
        .0,
        1
    );
    assert_eq!(schedlab("run --fail-on-pending -", &[&pending]).0, 1);
    assert_eq!(schedlab("run no-such-file.yaml", &[]).0, 2);
    let (status, out, errors) = schedlab(
        "run -",
        &[
            "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nparallelism: -1",
        ],
    );
    assert_eq!((status, out.as_str()), (2, ""));
    assert_eq!(
        errors,
        "<stdin>:3:14: error: parallelism: Invalid value: -1: should be an integer value greater than zero\n"
    );
}

#[test]
fn stand_ins_let_an_unknown_plugin_through_and_say_so() {
    let world = [only_plugins("Mystery"), nodes("a"), pod("p", "1", "")].join("\n---\n");
    assert_eq!(schedlab("run -", &[&world]).0, 2);
    let (status, out, errors) = schedlab("run -o json --stand-ins -", &[&world]);
    let report: Value = serde_json::from_str(&out).unwrap();
    assert_eq!(
        (status, &report["pods"][0]["node"], &report["standIns"]),
        (0, &json!("a"), &json!(["Mystery"]))
    );
    assert!(errors.contains("these results rest on a stand-in for Mystery"));
}

#[test]
fn diff_takes_side_b_from_its_flags() {
    let bug = [include_str!("../../scenarios/35-extender-hides-load.yaml")];
    let ends = |arguments: &str| {
        serde_json::from_str::<Value>(&schedlab(arguments, &bug).1).unwrap()["pods"][0]["ends"]
            .clone()
    };
    assert_eq!(ends("diff -o json -"), json!(["busy", "idle"]));
    assert_eq!(ends("diff -o json --to-kubernetes 1.34 -"), Value::Null);
    let defaults = format!("{}/defaults.yaml", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&defaults, config("")).unwrap();
    assert_eq!(
        ends(&format!(
            "diff -o json --to-kubernetes 1.34 --to-config {defaults} -"
        )),
        json!(["busy", "idle"])
    );
    assert_eq!(schedlab("diff -", &[&nodes("a")]).0, 2);
}

#[test]
fn the_exit_status_is_the_same_when_the_reader_has_gone() {
    let pending = [nodes("a"), pod("huge", "9", "typo: 1")].join("\n---\n");
    for (arguments, input, status) in [
        ("run --fail-on-pending -", pending.as_str(), 1),
        ("run -o json --fail-on-pending -", &pending, 1),
        ("run -", &pending, 0),
        ("run -", "kind: [", 2),
    ] {
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        let mut child = Command::new(env!("CARGO_BIN_EXE_schedlab"))
            .args(arguments.split(' '))
            .stdin(Stdio::piped())
            .stdout(closed.try_clone().unwrap())
            .stderr(closed)
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        stdin.write_all(input.as_bytes()).unwrap();
        drop(stdin);
        assert_eq!(child.wait().unwrap().code(), Some(status), "{arguments}");
    }
}

#[test]
fn link_shows_what_it_holds_and_shares_other_text_only_as_it_is() {
    let secret = "{kind: Secret, data: {key: hunter2}}";
    let dump = "{kind: Dump, file: cluster.json}";
    let (status, held, said) = schedlab("link --show -", &[dump, secret]);
    assert_eq!((status, held), (0, format!("--- # <stdin>\n{dump}\n")));
    assert!(said.contains("left out of the link: 1 Secret"), "{said}");
    assert!(said.contains("does not hold cluster.json"), "{said}");

    let (status, link, _) = schedlab("link -", &["PW: hunter2"]);
    assert_eq!((status, link.as_str()), (2, ""));
    let (_, held, _) = schedlab("link --as-is --show -", &["PW: hunter2"]);
    assert!(held.contains("hunter2"));
}

#[test]
fn a_folder_is_applied_and_a_drain_is_in_the_json() {
    let folder = format!("{}/manifests", env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(format!("{folder}/inner")).unwrap();
    let apply = |cpu: &str, verb: &str| {
        let manifest = pod("web", cpu, "").replace("name: app", "name: app, image: app");
        std::fs::write(
            format!("{folder}/inner/web.yml"),
            format!("# mine\n{manifest}"),
        )
        .unwrap();
        std::fs::write(format!("{folder}/README.md"), "not: [yaml").unwrap();
        schedlab(&format!("{verb} --apply {folder} -"), &[&nodes("a")])
    };
    assert_eq!(apply("1", "run -o tsv").1, "default/web\ta\n");
    assert_eq!(apply("9", "run --fail-on-pending").0, 1);
    assert!(apply("9", "explain web").1.contains("stays Pending"));
    assert!(apply("1", "link --show").1.contains("kind: Apply"));
    let (status, _, errors) = apply("-1", "run");
    assert!(status == 2 && errors.contains("web.yml:2:"), "{errors}");

    let world = [
        &nodes("a b"),
        &pod("web", "1", "nodeName: a"),
        "{kind: WhatIf, drain: [a]}",
    ];
    let report: Value = serde_json::from_str(&schedlab("run -o json -", &world).1).unwrap();
    assert_eq!(
        report["drains"],
        json!([{"node": "a", "finishedAt": 30, "evicted": 1, "budgets": []}])
    );
}

#[test]
fn the_questions_about_workloads_keep_to_their_names() {
    let world = [
        &*node_with("a", "pool: general", ""),
        &workload("Deployment", "web", "replicas: 2", "3", ""),
    ];
    let ask = |verb: &str| {
        let (status, out, _) = schedlab(&format!("{verb} -o json -"), &world);
        (status, serde_json::from_str::<Value>(&out).unwrap())
    };
    let group = &ask("triage").1["groups"][0];
    assert_eq!(
        json!([
            group["workload"],
            group["pods"],
            group["plugin"],
            group["fixes"][0]["events"][0]["at"]
        ]),
        json!(["Deployment/default/web", 1, "NodeResourcesFit", "1s"])
    );
    let (status, roll) = ask("maintain");
    assert_eq!((status, &roll["steps"][0]["result"]), (0, &json!("safe")));
    let pool = &ask("capacity").1["pools"][0];
    assert_eq!(
        json!([
            pool["name"],
            pool["nodes"],
            pool["toAdd"],
            pool["removable"]
        ]),
        json!(["general", 1, 1, []])
    );
    assert_eq!(
        schedlab("maintain -", &[&nodes("a"), &pod("bare", "1", "")]).0,
        1
    );
    assert!(
        schedlab("explain deployment/web -", &world)
            .1
            .contains("web ×1: it needs 3 cpu")
    );
    let scored = |flags| {
        schedlab(flags, &[&nodes("a b"), &pod("web", "1", "")])
            .1
            .contains("total")
    };
    assert!(scored("run -o json -") && !scored("run -o json --no-scores -"));
}

#[test]
fn a_gate_trips_only_on_what_the_manifests_change() {
    let web = |cpu| workload("Deployment", "web", "replicas: 2", cpu, "");
    let cluster = concat!(env!("CARGO_TARGET_TMPDIR"), "/gated-cluster.yaml");
    std::fs::write(
        cluster,
        [nodes("a"), web("1"), pod("huge", "9", "")].join("\n---\n"),
    )
    .unwrap();
    let check = |gates, cpu| {
        schedlab(
            &format!("diff {cluster} --to-apply - --fail-on {gates} -o markdown"),
            &[&web(cpu)],
        )
    };
    assert_eq!(check("newly-pending,moved,stuck-rollout", "500m").0, 0);
    assert_eq!(
        [check("moved", "8").0, check("stuck-rollout", "8").0],
        [0, 1]
    );
    let (status, comment, _) = check("newly-pending", "8");
    assert!(
        status == 1 && comment.starts_with("**This change leaves 1 pod Pending (web ×1)"),
        "{comment}"
    );
}

#[test]
fn a_message_alone_is_an_answer_to_run_and_triage_and_to_nothing_else() {
    let message = ["0/3 nodes are available: 3 Insufficient cpu."];
    for verb in ["run", "triage", "explain web"] {
        let (status, out, _) = schedlab(&format!("{verb} -"), &message);
        assert!(
            status == 0 && out.contains("NodeResourcesFit: 3 of 3"),
            "{verb}: {out}"
        );
    }
    let json: Value = serde_json::from_str(&schedlab("run -o json -", &message).1).unwrap();
    assert_eq!(
        json["messages"][0]["stages"][0]["plugin"],
        "NodeResourcesFit"
    );
    assert_eq!(schedlab("run -o tsv -", &message).1, "");
    assert_eq!(schedlab("run --fail-on-pending -", &message).0, 1);
    assert_eq!(schedlab("maintain -", &message).0, 2);
    assert!(
        schedlab("read -", &message)
            .1
            .contains("kind: EventMessage")
    );
    assert!(schedlab("run", &[]).2.contains("--live"));
}

const DUMPED_POD: &str = "
kind: Pod
metadata: {name: web, uid: u, creationTimestamp: '2025-01-01T00:00:00Z'}
spec: {containers: [{name: app, image: app}]}
status:
  conditions:
  - {type: PodScheduled, status: 'False', message: '0/3 nodes are available: 3 Insufficient cpu.'}";

#[test]
fn with_no_nodes_expectations_are_still_checked() {
    let message = "{kind: EventMessage, message: '0/3 nodes are available: 3 Insufficient cpu.'}";
    let [placed, pending] =
        ["a", "null"].map(|it| scenario(&format!("expect: [{{pod: web, node: {it}}}]")));
    for verb in ["run -", "run -o json -", "run -o tsv -"] {
        let (status, _, errors) = schedlab(verb, &[message, &placed]);
        assert!(status == 1 && errors.contains("default/web should be on a"));
        assert_eq!(schedlab(verb, &[DUMPED_POD, &placed]).0, 1);
        assert_eq!(schedlab(verb, &[DUMPED_POD, &pending]).0, 0);
        assert_eq!(schedlab(verb, &[message, &config("parallelism: -1")]).0, 2);
    }
}

#[test]
fn a_dumped_pod_with_no_nodes_is_listed_beside_its_message() {
    assert_eq!(schedlab("run -o tsv -", &[DUMPED_POD]).1, "default/web\t\n");
    let json: Value = serde_json::from_str(&schedlab("run -o json -", &[DUMPED_POD]).1).unwrap();
    assert_eq!(json["pods"][0]["name"], "default/web");
    assert_eq!(
        json["pods"][0]["attempts"][0]["message"],
        "no nodes available to schedule pods"
    );
    assert_eq!(json["messages"][0]["nodes"], 3);
}

#[test]
fn link_prints_the_link_alone_and_its_proof_on_standard_error() {
    let world = [
        nodes("acme-a acme-b"),
        pod("acme-web", "9", ""),
        pod("other", "1", ""),
    ];
    let world = world.each_ref().map(String::as_str);
    let (status, link, proof) = schedlab("link --anonymous --only default/acme-web -", &world);
    let fragment = link.trim_end().split_once('#').unwrap().1;
    let held = schedlab::share::link::Snapshot::from_fragment(fragment).unwrap();
    assert!(status == 0 && !format!("{held:?}").contains("acme"));
    assert!(proof.contains("in the input: default/acme-web is Pending. NodeResourcesFit"));
    assert!(proof.contains(&format!(
        "in the link:  {} is Pending",
        held.view.pod.unwrap()
    )));
    let (status, link, why) = schedlab("link --only nobody -", &world);
    assert!(status == 2 && link.is_empty() && why.contains("no pod named nobody"));
}

#[test]
fn the_limits_on_expressions_can_be_raised() {
    let costly = plugin(
        "P",
        &["filter: lists.range(30000).all(i, i >= 0 && i < 30000)"],
    );
    let world = [only_plugins("P"), costly, nodes("a"), pod("p", "1", "")];
    let world = world.each_ref().map(String::as_str);
    let (_, placed, warnings) = schedlab("run -o tsv -", &world);
    assert!(placed == "default/p\t\n" && warnings.contains("--cel-budget"));
    let (_, placed, _) = schedlab("run -o tsv --cel-budget 10 -", &world);
    assert_eq!(placed, "default/p\ta\n");
}

#[test]
fn the_flag_for_feature_gates_wins_over_the_scenario() {
    let world = [
        scenario("featureGates: {PodLevelResources: false}"),
        nodes("a"),
        pod("p", "1", "resources: {requests: {cpu: 9}}"),
    ];
    let run = |flags| {
        schedlab(
            &format!("run -o tsv {flags}-"),
            &world.each_ref().map(String::as_str),
        )
    };
    assert_eq!(run("").1, "default/p\ta\n");
    assert_eq!(
        run("--feature-gates=DRADeviceTaints=true,PodLevelResources=True ").1,
        "default/p\t\n"
    );
    let (status, _, error) = run("--feature-gates PodLevelResource=true ");
    assert!(
        status == 2 && error.contains("did you mean PodLevelResources?"),
        "{error}"
    );
    let (_, shared, _) = schedlab("link --show -", &world.each_ref().map(String::as_str));
    assert!(shared.contains("PodLevelResources: false"), "{shared}");
}

#[test]
fn completions_name_the_verbs_and_help_has_an_example_of_each() {
    let (status, script, _) = schedlab("completions fish", &[]);
    assert_eq!(status, 0);
    for verb in [
        "run", "triage", "maintain", "capacity", "explain", "diff", "link",
    ] {
        assert!(script.contains(&format!("-a \"{verb}\"")), "{verb}");
        let (_, help, _) = schedlab(&format!("{verb} --help"), &[]);
        let (_, example) = help.split_once("Example:\n  schedlab ").unwrap();
        let (_, _, complaint) = schedlab(&format!("{} --help", example.trim()), &[]);
        assert_eq!(
            (example.split(' ').next(), complaint.as_str()),
            (Some(verb), "")
        );
    }
}

/// A Pending pod and this many MiB of ConfigMaps, alone in a folder. Returns the file's path.
fn padded_file(mebibytes: usize) -> String {
    let world = [
        nodes("a b"),
        pod("web", "9", ""),
        only_plugins("NodeResourcesFit"),
    ];
    let padding = format!(
        "{{\"kind\": \"ConfigMap\", \"data\": {{\"a\": \"{}\"}}}}",
        "x".repeat(1 << 20)
    );
    let folder = format!("{}/padded-{mebibytes}", env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(&folder).unwrap();
    let path = format!("{folder}/cluster.yaml");
    let documents = [&world[..], &vec![padding; mebibytes]].concat();
    std::fs::write(&path, documents.join("\n---\n")).unwrap();
    path
}

#[test]
fn a_large_file_gives_the_answers_of_a_small_one() {
    let [small, large] = [1, 65].map(padded_file);
    let anonymous = "link --anonymous --show";
    for verb in ["run", "triage", "explain web", "config", anonymous] {
        let [small, large] = [&small, &large].map(|it| schedlab(&format!("{verb} {it}"), &[]));
        assert_eq!((large.0, &large.1), (0, &small.1), "{verb}: {}", large.2);
    }
    let piped = schedlab("run -", &[&std::fs::read_to_string(&large).unwrap()]);
    let (folder, _) = large.rsplit_once('/').unwrap();
    for other_way in [piped, schedlab(&format!("run {folder}"), &[])] {
        assert_eq!(other_way.1, schedlab(&format!("run {small}"), &[]).1);
    }
    let (other, twin) = (pod("other", "9", ""), pod("web", "1", ""));
    let edits = format!("{{kind: Dump, file: cluster.yaml}}\n---\n{twin}");
    for (beside, status) in [(&other, 0), (&twin, 2), (&edits, 0)] {
        for order in ["run - FILE", "run FILE -"] {
            let [small, large] =
                [&small, &large].map(|it| schedlab(&order.replace("FILE", it), &[beside]));
            assert_eq!((large.0, &large.1), (status, &small.1), "{beside}");
        }
    }
    let (_, shared, _) = schedlab(&format!("link --only web --show {large}"), &[]);
    assert!(
        shared.contains("name: web") && shared.len() < 2000,
        "{shared}"
    );
}

#[test]
fn a_file_that_is_too_large_to_pass_on_is_named_with_a_warning() {
    let path = padded_file(257);
    let [link, read, anonymous] = ["link --show", "read", "link --anonymous"]
        .map(|verb| schedlab(&format!("{verb} {path}"), &[]));
    std::fs::remove_file(path).unwrap();
    assert!(link.2.contains("does not hold cluster.yaml"), "{link:?}");
    assert!(!link.1.contains("padded"), "{link:?}");
    assert!(read.2.contains("the text only names it"), "{read:?}");
    for (status, text, _) in [link, read] {
        assert_eq!(status, 0);
        assert!(text.contains("file: \"cluster.yaml\""), "{text}");
    }
    assert_eq!((anonymous.0, anonymous.1.as_str()), (2, ""));
    assert!(anonymous.2.contains("only one problem"), "{anonymous:?}");
}

#[test]
fn a_folder_may_hold_what_powershell_saves() {
    let folder = format!("{}/powershell", env!("CARGO_TARGET_TMPDIR"));
    std::fs::create_dir_all(&folder).unwrap();
    let text = "\u{feff}apiVersion: v1\r\nkind: Pod\r\nmetadata: {name: web}\r\n";
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    std::fs::write(format!("{folder}/pods.txt"), utf16).unwrap();
    let (_, placed, _) = schedlab(&format!("run -o tsv - {folder}"), &[&nodes("a")]);
    assert_eq!(placed, "default/web\ta\n");
}

#[test]
fn a_file_past_the_limit_is_refused_unread() {
    let path = format!("{}/sparse.json", env!("CARGO_TARGET_TMPDIR"));
    let file = std::fs::File::create(&path).unwrap();
    file.set_len((3 << 30) + 1).unwrap();
    let (status, _, said) = schedlab(&format!("run {path}"), &[]);
    std::fs::remove_file(path).unwrap();
    assert!(status == 2 && said.contains("at most 3072 MiB"), "{said}");
}
