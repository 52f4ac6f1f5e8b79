//! `kubectl describe` and `kubectl get`, as real kubectls printed them.
#![cfg(not(target_arch = "wasm32"))]

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use schedlab::base::{Severity, SourceFile};
use schedlab::share::redact::redact;
use serde_json::Value;

use crate::replay::{json_lines, list};
use crate::support::*;

fn cases(release: &str) -> Vec<Value> {
    json_lines(&recorded_form(&format!("{release}-describe.jsonl.gz")))
}

fn case(name: &str) -> Value {
    let id = format!("describe-1.34-{name}");
    cases("1.34").into_iter().find(|it| it["id"] == id).unwrap()
}

fn text<'a>(case: &'a Value, field: &str) -> &'a str {
    case[field].as_str().unwrap()
}

fn whole(case: &Value) -> String {
    [text(case, "nodes"), text(case, "pod")].concat()
}

fn first_message(run: &Run) -> Option<&str> {
    run.report()
        .trace
        .pods
        .first()?
        .attempts
        .first()?
        .message
        .as_deref()
}

fn says(run: &Run, words: &str) -> bool {
    run.diagnostics()
        .iter()
        .any(|it| it.message.contains(words))
}

#[test]
fn the_figures_alone_give_the_real_message_however_they_are_spaced() {
    let respaced = |text: &str, indent: &str, end: &str| {
        let line = |it: &str| {
            [
                indent,
                &Vec::from_iter(it.split_whitespace()).join(" "),
                end,
            ]
            .concat()
        };
        text.lines().map(line).collect::<String>()
    };
    let mut checked = 0;
    for release in ["1.25", "1.30", "1.34"] {
        // With no kubelet version there is no telling the release.
        let scenario = scenario(&format!("kubernetes: '{release}'"));
        for case in cases(release)
            .iter()
            .filter(|it| list(&it["hidden"]).is_empty())
        {
            let plain = whole(case);
            let forms = [
                respaced(&plain, "", "\n"),
                respaced(&plain, "    ", "\r\n\r\n"),
                format!(
                    "Ours is stuck:\n```\n{}```\nAny idea?",
                    plain.replace(' ', "\u{a0}")
                ),
                plain,
            ];
            for form in forms {
                let run = paste(&[&scenario, &form]);
                assert_eq!(
                    first_message(&run),
                    case["message"].as_str(),
                    "{}\n{}",
                    case["id"],
                    run.text
                );
                assert!(
                    !says(&run, "disagrees") && !says(&run, "would refuse"),
                    "{}",
                    case["id"]
                );
            }
            checked += 1;
        }
    }
    assert_eq!(checked, 82);
}

#[test]
fn the_release_is_that_of_the_kubelets() {
    assert_eq!(
        paste(&[&whole(&cases("1.25")[0])]).report().kubernetes,
        "1.25.3"
    );
}

#[test]
fn an_event_that_disagrees_tells_what_describe_hides() {
    for (name, missing) in [
        ("node-affinity", "must have a node affinity"),
        ("anti-affinity", "pod affinity or anti-affinity"),
        ("daemon-pod", "tied to a node"),
        ("spread-skew", "labels of the running pods"),
        ("host-ports-taken", "host ports of the running pods"),
        ("volume-on-a-full-node", "claims and volumes"),
        ("sidecar", "must be a sidecar"),
        ("overhead", "must add overhead"),
    ] {
        let run = paste(&[&whole(&case(name))]);
        let said = &run.diagnostic("disagrees with this answer").0.message;
        assert!(said.contains(missing), "{name}: {said}");
    }
    paste(&[&whole(&case("gated"))]).diagnostic("scheduling gates or affinity of pod shop/web");
}

#[test]
fn forms_add_up_in_any_order_and_in_any_number_of_pastes() {
    let case = case("spread-skew");
    let labels = text(&case["tables"], "get pods -A -o wide --show-labels");
    let [nodes, pod] = ["nodes", "pod"].map(|it| text(&case, it));
    for order in [
        [nodes, pod, labels],
        [labels, pod, nodes],
        [pod, nodes, labels],
    ] {
        let in_turn = order
            .iter()
            .fold(String::new(), |work, it| paste(&[&work, it]).text);
        for run in [paste(&order), open(&[&in_turn])] {
            assert_eq!(
                first_message(&run),
                case["message"].as_str(),
                "{}",
                run.text
            );
        }
    }
}

#[test]
fn a_pod_alone_has_its_event_explained_and_is_asked_for_the_nodes() {
    let case = case("cpu-and-memory");
    let run = paste(&[text(&case, "pod")]);
    let evidence = run.session.evidence().unwrap();
    assert!(evidence.stands_alone && run.session.analysis().report.is_none());
    assert_eq!(evidence.messages[0].message, case["message"]);
    let (asked, _) = run.diagnostic("no nodes");
    assert_eq!(asked.severity, Severity::Note);
    assert!(asked.hints[0].ends_with("kubectl describe nodes"));
}

#[test]
fn each_table_alone_gets_the_command_that_has_the_figures() {
    for (command, table) in case("cpu-and-memory")["tables"].as_object().unwrap() {
        let run = paste(&[table.as_str().unwrap()]);
        assert!(run.diagnostic("no nodes").0.hints[0].ends_with("kubectl describe nodes"));
        assert_eq!(
            run.session.evidence().is_some(),
            command.contains("events"),
            "{command}"
        );
    }
}

#[test]
fn a_node_with_its_top_and_middle_cut_out_is_read_as_far_as_it_goes() {
    let run = paste(&[
        "$ kubectl describe node big\n...\nAllocatable:\ncpu: 2\nmemory: 4Gi\npods: 110\n...\n\
         Allocated resources:\nResource Requests Limits\ncpu 1500m (75%) 2 (100%)\n\
         memory 1Gi (25%) 0 (0%)\n...\n",
        &pod("web", "1", ""),
    ]);
    assert!(run.message("web").contains("1 Insufficient cpu"));
    run.diagnostic("does not show the labels, taints or images of node big");
}

#[test]
fn the_yaml_that_a_warning_asks_for_takes_the_place_of_what_was_read() {
    let read = paste(&[
        "Name: a\nRoles: <none>\nAllocatable:\ncpu: 8\nmemory: 8Gi\nacme.io/gpu: 2\npods: 110\n\
        Non-terminated Pods: (1 in total)\ndefault old 1 (12%) 0 (0%) 0 (0%) 0 (0%) 2s\n\
        Allocated resources:\ncpu 1 (12%) 0 (0%)\nmemory 0 (0%) 0 (0%)\nacme.io/gpu 1 1\nEvents: <none>",
    ]);
    let with_gpus = |metadata: &str, spec: &str, count: u8| {
        format!(
            "{{kind: Pod, metadata: {{{metadata}}}, spec: {{containers: [{{name: a, image: a, \
             resources: {{limits: {{acme.io/gpu: {count}}}, requests: {{acme.io/gpu: {count}}}}}}}], {spec}}}}}"
        )
    };
    let old = with_gpus(
        "name: old, uid: u, creationTimestamp: '2026-01-01T00:00:00Z'",
        "nodeName: a",
        1,
    );
    let run = open(&[&read.text, &old, &with_gpus("name: new", "", 1)]);
    assert_eq!(run.node("new"), "a");
    assert!(!says(&run, "of pod"));
    let run = open(&[&read.text, &with_gpus("name: new", "", 2)]);
    assert!(run.message("new").contains("Insufficient acme.io/gpu"));
}

#[test]
fn a_link_holds_the_objects_and_none_of_the_text() {
    let case = case("multi-line-text");
    let secret = "    Environment:\n      API_TOKEN:  hunter2\n";
    let pasted = whole(&case).replacen("    Environment:\n", secret, 1);
    assert!(pasted.contains("hunter2"));
    assert!(redact(&[SourceFile::new("a", &pasted)]).is_err());
    let shared = redact(&[SourceFile::new("a", paste(&[&pasted]).text)]).unwrap();
    let text = &shared.files[0].text;
    assert!(!text.contains("hunter2") && !text.contains("Annotations:"));
    let run = open(&[text]);
    assert_eq!(first_message(&run), case["message"].as_str());
    run.diagnostic("affinity of pod shop/web");
}

#[test]
fn text_that_was_not_read_first_gets_a_fix_that_reads_it() {
    let case = case("taints");
    let run = open(&[&whole(&case)]);
    let fix = run.diagnostic("not plain YAML").0.fix.as_ref().unwrap();
    let fixed = schedlab::yaml::apply(&[SourceFile::new("a", &run.text)], &fix.edits).unwrap();
    let run = open(&Vec::from_iter(fixed.iter().map(|it| it.text.as_str())));
    assert_eq!(first_message(&run), case["message"].as_str());
}

#[test]
fn what_a_documents_strings_hold_is_no_form() {
    let described = whole(&case("taints")).replace('\n', "\n    ");
    let text = format!("kind: ConfigMap\ndata:\n  notes: |\n    {described}");
    assert_eq!(
        schedlab::load::forms::read(&[SourceFile::new("a", text)]),
        None
    );
}

thread_local!(static CASES: Vec<Value> = cases("1.34"));

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(16),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    /// Half a node gives the real reasons, or a warning that names it.
    #[test]
    fn a_node_that_is_cut_off_gives_no_confident_answer(case: Index, cut: Index) {
        let case = CASES.with(|it| case.get(it).clone());
        let nodes = text(&case, "nodes");
        let last = nodes.rfind("\nName:").unwrap_or(0);
        let end = nodes.floor_char_boundary(last + cut.index(nodes.len() - last));
        // Without its event, nothing but the node itself can show the damage.
        let pod = text(&case, "pod").split("Events:").next().unwrap().to_owned() + "Events: <none>";
        let [whole, cut] = [nodes, &nodes[..end]].map(|it| paste(&[it, &pod]));
        let is_named = nodes[last..end].contains("Roles:");
        if let Some(report) = &cut.session.analysis().report && is_named {
            let is_warned = cut.diagnostics().iter().any(|it| {
                it.severity == Severity::Warning
                    && ["left out node", " of node"].iter().any(|words| it.message.contains(words))
            });
            let is_same = report.node_count == whole.report().node_count
                && first_message(&cut) == first_message(&whole);
            prop_assert!(is_warned || is_same, "{}", &nodes[last..end]);
        }
    }

    #[test]
    fn no_damage_to_a_form_makes_a_reader_panic(
        case: Index,
        form in 0..4usize,
        cuts in prop::collection::vec((any::<Index>(), 0..200usize, "[ -~\n\u{a0}é]{0,3}"), 1..6),
    ) {
        let case = CASES.with(|it| case.get(it).clone());
        let tables = case["tables"].as_object().unwrap().values();
        let mut text = match form {
            0 => tables.filter_map(Value::as_str).collect(),
            1 => case["message"].as_str().unwrap_or_default().to_owned(),
            2 => crate::messages::log("1.25-scores.log.gz"),
            _ => whole(&case),
        };
        for (at, length, put) in cuts {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + length), &put);
        }
        let run = paste(&[&text]);
        let is_answered = run.session.analysis().report.is_some() || run.session.evidence().is_some();
        prop_assert!(is_answered || run.diagnostics().iter().any(|it| it.is_error()));
    }
}
