//! Files that are read in pieces, copies laid over them, and what a loader keeps between runs.

use std::cell::Cell;
use std::rc::Rc;
use std::task::{Context, Waker};

use crate::support::{config, node_with, nodes, numbered_nodes, open, pod};
use schedlab::api::Object;
use schedlab::base::{Edit, Pace, Progress, SourceFile, at_once};
use schedlab::load::dump::{Dump, DumpReader, reference_to};
use schedlab::load::{Loader, Options};
use schedlab::report::Report;
use schedlab::session::{Input, Session};
use schedlab::share::redact::needed_files;
use schedlab::yaml::{read, to_yaml};
use serde_json::{Value as Json, json};

/// Each with enough bulk that the list takes several steps to read.
fn cluster() -> Vec<Json> {
    let mut documents = vec![numbered_nodes(30), pod("huge", "5", "")];
    documents
        .extend((0..40).map(|n| pod(&format!("old-{n}"), "1", &format!("nodeName: n{}", n % 20))));
    documents.extend((0..20).map(|n| pod(&format!("new-{n}"), "500m", "")));
    let mut items = Vec::new();
    read(&documents.join("\n---\n"), 0, &mut |item, _| {
        items.push(item.to_json())
    })
    .unwrap();
    for item in &mut items {
        item["metadata"]["managedFields"] = json!(vec!["é \"}] ".repeat(100); 40]);
    }
    items
}

fn list(items: Vec<Json>) -> Json {
    json!({"apiVersion": "v1", "items": items, "kind": "List"})
}

fn dump_of(text: &str) -> Rc<Dump> {
    let bytes = text.as_bytes().to_vec();
    let fetch = move |range: std::ops::Range<u32>, buffer: &mut Vec<u8>| {
        buffer.extend(&bytes[range.start as usize..range.end as usize]);
        true
    };
    Rc::new(DumpReader::new("big".into(), 0, text.len() as u32, Rc::new(fetch)).finish())
}

fn over(dump: &Rc<Dump>, own: &str) -> Session {
    let mut loader = Loader::default();
    loader.dumps.push(dump.clone());
    let files = vec![SourceFile::new(
        "own",
        format!("{}---\n{own}", reference_to("big")),
    )];
    let input = Input {
        files,
        loader,
        ..Input::default()
    };
    at_once(Session::open_paced(input, &Pace::default()))
}

fn report(session: &Session) -> &Report {
    let analysis = session.analysis();
    analysis
        .report
        .as_ref()
        .unwrap_or_else(|| panic!("{:#?}", analysis.diagnostics))
}

fn outcome(session: &Session) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let pods = report(session).trace.pods.iter();
    pods.map(|pod| (pod.name, pod.attempts.clone())).collect()
}

fn first_error(session: &Session) -> &str {
    assert!(session.analysis().report.is_none());
    &session.analysis().diagnostics[0].message
}

#[test]
fn a_dump_gives_the_answer_of_its_text_in_every_layout() {
    let items = cluster();
    let expected = outcome(&open(&[&list(items.clone()).to_string()]).session);
    assert_eq!(expected.len(), 21);
    let stream: Vec<_> = items.iter().map(to_yaml).collect();
    let in_a_row: Vec<_> = items.iter().map(|item| format!("{item:#}")).collect();
    for text in [
        list(items.clone()).to_string(),
        format!("\u{feff}{:#}", list(items.clone())).replace('\n', "\r\n"),
        to_yaml(&list(items.clone())),
        stream.join("---\n"),
        in_a_row.join("\n==== START logs for a ====\n{\"\n==== END logs for a ====\n"),
    ] {
        assert!(text.len() > 2 << 20);
        assert_eq!(outcome(&over(&dump_of(&text), "")), expected);
        assert_eq!(outcome(&open(&[&text]).session), expected);
    }
}

#[test]
fn outputs_that_are_joined_with_no_marker_lose_nothing() {
    let text = to_yaml(&list(cluster()));
    let lone =
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec:\n  containers:\n  - name: c\n";
    let warned = format!("Warning: v1 Endpoints is deprecated\n{:#}", list(cluster()));
    for (text, pods) in [
        (format!("{text}{lone}"), 22),
        (format!("{lone}{}{text}", lone.replace(": a", ": b")), 23),
        (warned, 21),
    ] {
        let whole = outcome(&open(&[&text]).session);
        assert_eq!(whole.len(), pods);
        assert_eq!(outcome(&over(&dump_of(&text), "")), whole);
    }
    // Of another group, so no Service that scheduling reads.
    let foreign = "apiVersion: serving.knative.dev/v1\nkind: Service\nmetadata:\n  name: s\n";
    assert_eq!(
        dump_of(&format!("{text}{foreign}")).find("service").1.len(),
        0
    );

    let cut_off = format!("{text}apiVersion: v1\nitems:\n- kind: Pod\n  metadata:\n    name: a\n");
    assert!(first_error(&over(&dump_of(&cut_off), "")).contains("cut off"));
    let whole = open(&[&cut_off]).session;
    assert_eq!(first_error(&whole), "Object 'Kind' is missing");
    assert!(whole.analysis().diagnostics[0].hints[0].contains("cut off"));
}

#[test]
fn logs_with_no_end_are_warned_of() {
    let text = format!("{:#}\n==== START logs for a ====\nup\n", list(cluster()));
    let prompted = format!("$ kubectl cluster-info dump\n{text}");
    let is_warned = |session: Session| {
        let mut all = session.analysis().diagnostics.iter();
        all.any(|it| it.message.contains("its last logs have no END line"))
    };
    for text in [text, prompted] {
        assert!(is_warned(open(&[&text]).session));
        assert!(is_warned(over(&dump_of(&text), "")));
        let ended = text + "==== END logs for a ====\n";
        assert!(!is_warned(open(&[&ended]).session) && !is_warned(over(&dump_of(&ended), "")));
    }
}

#[test]
fn one_page_of_a_list_is_warned_of() {
    let warnings = |list: &Json| {
        let texts = [format!("{list:#}"), to_yaml(list)].into_iter();
        let sessions = texts.flat_map(|it| [open(&[&it]).session, over(&dump_of(&it), "")]);
        let all = sessions.flat_map(|it| it.analysis().diagnostics.clone());
        all.filter(|it| it.message.contains("one page of several"))
            .count()
    };
    let mut list = list(cluster());
    list["metadata"] = json!({"continue": ""});
    assert_eq!(warnings(&list), 0);
    list["metadata"] =
        json!({"continue": "eyJ2IjoibWV0YS5rOHMuaW8vdjEiLCJydiI6NywgInN0YXJ0IjoiYSJ9"});
    assert_eq!(warnings(&list), 4);
}

#[test]
fn a_file_whose_items_do_not_stand_alone_is_read_whole() {
    let text = to_yaml(&list(cluster()));
    let pods = "- {kind: Pod, metadata: {name: a}, spec: &spec {containers: [{name: c}]}}\n\
                - {kind: Pod, metadata: {name: b}, spec: *spec}\nkind: List";
    let more = to_yaml(&list(
        ["a", "b"]
            .map(|name| json!({"kind": "Pod", "metadata": {"name": name}}))
            .into(),
    ));
    let kindless = "items:\n- metadata: {name: a}\n- metadata: {name: b}\nkind: PodList\n";
    for text in [
        text.replace("kind: List", pods),
        format!("{text}{more}"),
        format!("$ kubectl get all -o yaml\n{text}$ kubectl get pods -o yaml\n{more}"),
        format!("{text}---\n{kindless}"),
    ] {
        assert_eq!(outcome(&open(&[&text]).session).len(), 23);
        let dump = dump_of(&text);
        assert_eq!(outcome(&over(&dump, "")).len(), 23);
        let opened = dump.open(dump.find("default/b").1[0].span).unwrap().2;
        assert!(
            opened.contains("name: b") && opened.contains("kind: Pod"),
            "{opened}"
        );
    }
}

#[test]
fn a_damaged_dump_is_refused_or_holds_what_its_text_does() {
    let mut items = cluster().split_off(27);
    items.truncate(5);
    for item in &mut items {
        item["metadata"]["managedFields"].take();
    }
    let names = |session: &Session| {
        let view = session.cluster_at(Default::default())?;
        Some((
            view.pending,
            view.nodes.iter().map(|node| node.name).collect::<Vec<_>>(),
        ))
    };
    for text in [format!("{:#}", list(items.clone())), to_yaml(&list(items))] {
        let (mut compared, mut refused) = (0, 0);
        for (at, damage) in (0..text.len())
            .step_by(3)
            .zip(["", "\"", "\n", "]", "}", "- ", ",", "é"].iter().cycle())
        {
            let damaged = [&text[..at], damage, &text[at + 1..]].concat();
            let (in_pieces, whole) = (over(&dump_of(&damaged), ""), open(&[&damaged]).session);
            match names(&in_pieces).zip(names(&whole)) {
                Some((in_pieces, whole)) => {
                    assert_eq!(in_pieces, whole, "{damaged}");
                    compared += 1;
                }
                None => refused += 1,
            }
        }
        assert!(
            compared >= 50 && refused >= 50,
            "{compared} compared, {refused} refused"
        );
    }
}

#[test]
fn a_copy_takes_the_place_of_the_original_in_the_page_and_in_the_command() {
    let (text, copy) = (
        nodes("a b c") + "\n---\n" + &pod("p", "1", ""),
        node_with("a", "", "spec: {unschedulable: true}"),
    );
    let own = format!("{}---\n{copy}", reference_to("big"));
    let files = [("own", own), ("some/folder/big", text.clone())];
    let as_files = Session::open(files.map(|(name, text)| SourceFile::new(name, text)).into());
    for session in [over(&dump_of(&text), &copy), as_files] {
        let view = session.cluster_at(Default::default()).unwrap();
        let nodes: Vec<_> = view
            .nodes
            .iter()
            .map(|it| (it.name.as_str(), it.unschedulable))
            .collect();
        assert_eq!(nodes, [("a", true), ("b", false), ("c", false)]);
    }
}

#[test]
fn one_copy_mends_an_object_that_is_in_the_dump_twice() {
    let dump = dump_of(&nodes("a b a"));
    assert_eq!(first_error(&over(&dump, "")), "Node a already exists");
    assert_eq!(report(&over(&dump, &nodes("a"))).node_count, 2);
}

#[test]
fn a_refused_object_is_reported_however_many_warnings_come_first() {
    let mut pods: Vec<_> = (0..500)
        .map(|n| pod(&format!("p{n}"), "1", "odd: 1"))
        .collect();
    pods.push(pod("last", "-1", "odd: 1"));
    let session = over(&dump_of(&pods.join("\n---\n")), "");
    assert!(first_error(&session).contains("\"last\" is invalid"));
}

#[test]
fn without_its_dump_a_scenario_gives_no_answer() {
    let run = open(&[&reference_to("big"), &nodes("a")]);
    assert_eq!(run.diagnostic("which is not open").1, "big");
    assert!(run.session.analysis().report.is_none());
}

#[test]
fn a_file_that_names_itself_is_not_the_dump() {
    let files = [
        SourceFile::new("a/pods.json", reference_to("pods.json")),
        SourceFile::new("b/pods.json", nodes("a")),
    ];
    assert_eq!(needed_files(&files), ["pods.json"]);
    let (scenario, diagnostics) = Input::new(files[..1].to_vec(), Default::default()).load();
    assert!(scenario.is_none() && diagnostics[0].message.ends_with("which is not open"));
}

#[test]
fn a_refused_object_is_placed_by_line_and_mended_by_a_copy() {
    let mut items = cluster();
    items[80]["spec"]["priority"] = json!("high");
    let name = items[80]["metadata"]["name"].as_str().unwrap().to_owned();
    for text in [
        format!("{:#}", list(items.clone())),
        list(items.clone()).to_string(),
        to_yaml(&list(items)),
    ] {
        let before = &text[..text.find("high").unwrap()];
        let line = before.lines().count();
        let dump = dump_of(&text);
        let session = over(&dump, "");
        assert!(
            first_error(&session).starts_with(&format!("big:{line}:")),
            "{}",
            first_error(&session)
        );
        let span = session.analysis().diagnostics[0].span.unwrap();
        assert_eq!(span.start as usize, before.len());
        let (_, key, copy) = dump.open(span).unwrap();
        assert_eq!(key.1, name.as_str());
        assert_eq!(outcome(&over(&dump, &copy.replace("high", "1"))).len(), 21);
    }
}

#[test]
fn a_dump_that_is_cut_off_or_broken_gives_no_answer() {
    let text = format!("{:#}", list(cluster()));
    let cut = &text[..text.floor_char_boundary(text.len() / 2)];
    assert!(first_error(&over(&dump_of(cut), "")).contains("cut off"));
    let yaml = to_yaml(&list(cluster()));
    let cut = &yaml[..yaml.rfind("\n- kind").unwrap()];
    assert!(first_error(&over(&dump_of(cut), "")).contains("cut off"));
    assert!(open(&[cut]).session.analysis().report.is_none());
    assert!(
        first_error(&over(&dump_of(&text.replace("\"Node\"", "\"node\"")), ""))
            .contains("no kind \"node\"")
    );
    let broken = text.replace("\"name\": \"new-7\"", "\"name\" \"new-7\"");
    let line = text[..text.find("new-7").unwrap()].lines().count();
    let error = first_error(&over(&dump_of(&broken), "")).to_owned();
    assert!(
        error.starts_with(&format!("big:{line}:")) && error.contains("json: "),
        "{error}"
    );
}

#[test]
fn a_dump_hands_over_what_is_not_the_cluster_and_counts_what_it_ignores() {
    let written = format!("# mine\n{}\n", config("percentageOfNodesToScore: 7"));
    let secret = "{apiVersion: v1, kind: Secret}";
    let dump = dump_of(&[&nodes("a"), secret, secret, &written].join("\n---\n"));
    assert!(dump.other_documents.contains("percentageOfNodesToScore: 7"));
    assert_eq!(dump.len(), 1);
    let session = over(&dump, "");
    assert!(
        session.analysis().diagnostics[0]
            .message
            .ends_with("2 Secret")
    );
}

#[test]
fn a_search_needs_every_word() {
    let dump = dump_of(&list(cluster()).to_string());
    let count = |words| dump.find(words).0;
    assert_eq!(
        [
            count(""),
            count("PENDING"),
            count("pod n19"),
            count("node pending")
        ],
        [91, 21, 2, 0]
    );
    let row = &dump.find("huge").1[0];
    assert_eq!(
        [&row.kind, &row.name, &row.note],
        ["Pod", "default/huge", "Pending"]
    );
    assert!(dump.open(row.span).unwrap().2.contains("managedFields"));
}

#[test]
fn a_fix_to_a_dump_adds_an_edited_copy_that_works() {
    let dump = dump_of(&to_yaml(&list(cluster())));
    let fixes = over(&dump, "").fixes(0).unwrap();
    assert!(!fixes.working.is_empty(), "{fixes:?}");
    for tried in fixes.working {
        let [Edit::AddDocuments { text }] = &tried.fix.edits[..] else {
            panic!("{tried:?}");
        };
        assert!(!report(&over(&dump, text)).trace.pods[0].is_pending());
    }
}

#[test]
fn an_edit_to_one_file_does_not_parse_the_others_again() {
    let loader = Loader::remembering();
    let first_node = |config: &str, cluster: &str| {
        let files = [config, cluster].map(|text| SourceFile::new("", text));
        let scenario = loader.load(&files, Options::default()).0.unwrap();
        let Object::Node(node) = &scenario.objects[0] else {
            unreachable!()
        };
        node.clone()
    };
    let before = first_node("", &nodes("a"));
    assert!(Rc::ptr_eq(
        &before,
        &first_node(&config("parallelism: 2"), &nodes("a"))
    ));
    assert_eq!(first_node("", &nodes("b")).metadata.name, "b");
}

#[test]
fn a_run_that_pauses_reports_its_progress_and_ends_the_same() {
    let text = list(cluster()).to_string();
    let checks = Rc::new(Cell::new(0));
    let pace = Pace::pausing_when(move || checks.replace(checks.get() + 1) < 2);
    let input = Input {
        files: vec![SourceFile::new("", &text)],
        ..Input::default()
    };
    let mut run = Box::pin(Session::open_paced(input, &pace));
    for tried in [8, 16] {
        assert!(
            run.as_mut()
                .poll(&mut Context::from_waker(Waker::noop()))
                .is_pending()
        );
        assert_eq!(pace.progress(), Some(Progress::Scheduling(tried, 21)));
    }
    assert_eq!(outcome(&at_once(run)), outcome(&open(&[&text]).session));
}

#[test]
fn a_node_in_focus_has_its_figures_however_far_down_it_is() {
    let every_node = config("percentageOfNodesToScore: 100");
    let run = open(&[
        &every_node,
        &numbered_nodes(600),
        &pod("fits", "1", ""),
        &pod("huge", "5", ""),
    ]);
    let (last, pace) = ("n599".into(), Pace::default());
    for focus in [None, Some(last)] {
        let [fits, huge] = [0, 1].map(|pod| {
            at_once(run.session.inspect_paced(pod, 0, focus, &pace))
                .unwrap()
                .detail
        });
        assert_eq!(fits.steps(last, 0).is_empty(), focus.is_none());
        let far = huge.refusals.last().unwrap().node;
        let huge = at_once(run.session.inspect_paced(1, 0, focus.map(|_| far), &pace))
            .unwrap()
            .detail;
        assert_eq!(
            huge.refusals.last().unwrap().objections[0]
                .findings
                .is_empty(),
            focus.is_none()
        );
    }
}

#[test]
fn each_cause_leads_with_figures_however_many_nodes_are_nearer() {
    let tainted = node_with(
        "odd",
        "",
        "spec: {taints: [{key: gpu, effect: NoSchedule}]}",
    );
    let run = open(&[&numbered_nodes(600), &tainted, &pod("huge", "5", "")]);
    let detail = run.inspect("huge", 0).detail;
    let farthest = detail.refusals.last().unwrap();
    assert_eq!(farthest.node, "odd");
    assert!(
        farthest.objections[0].findings[0]
            .text
            .contains("gpu:NoSchedule")
    );
}

#[test]
fn a_warning_in_a_dump_is_counted_to_the_end_but_for_what_a_copy_mends() {
    let odd = |n| pod(&format!("p{n}"), "1", "odd: 1");
    let dump = dump_of(&Vec::from_iter((0..700).map(odd)).join("\n---\n"));
    let session = over(&dump, &pod("p0", "1", ""));
    let [warning, note] = &session.analysis().diagnostics[..] else {
        panic!("{:#?}", session.analysis().diagnostics)
    };
    assert!(note.message.ends_with("Dump's own: Pod default/p0"));
    assert!(warning.message.starts_with("big:3:"), "{warning:?}");
    assert!(warning.message.ends_with("(699 in all)"), "{warning:?}");
    assert!(warning.hints.concat().contains("for Pod default/p1, "));
}

#[test]
fn an_object_whose_kind_ends_in_list_is_counted_by_both_readers() {
    let (kind, name) = (json!("AllowList"), json!({"name": "office"}));
    for object in [
        json!({"kind": kind, "metadata": name, "spec": {}}),
        json!({"kind": kind, "spec": {}}),
        json!({"kind": kind, "metadata": name, "items": []}),
        json!({"kind": kind, "metadata": name, "items": [{"cidr": "a"}, {"cidr": "b"}]}),
        json!({"kind": kind, "items": [{"cidr": "a"}], "metadata": name}),
        json!({"items": ["a", "b"], "kind": kind, "metadata": name}),
    ] {
        let in_list = list(vec![object.clone()]);
        for text in [
            object.to_string(),
            to_yaml(&object),
            in_list.to_string(),
            to_yaml(&in_list),
            to_yaml(&object) + &"#\n".repeat(1 << 20),
        ] {
            for session in [open(&[&text]).session, over(&dump_of(&text), "")] {
                let said = session.analysis().diagnostics.iter().map(|it| &it.message);
                let note = "ignored, since scheduling does not read them: 1 AllowList";
                assert_eq!(Vec::from_iter(said), [note], "{text:.300}");
            }
        }
    }
}

#[test]
fn a_pod_in_a_dump_keeps_a_name_that_equals_its_generate_name() {
    let dump = dump_of("{kind: Pod, metadata: {name: web, generateName: web}}");
    assert_eq!(report(&over(&dump, "")).trace.pods[0].name, "default/web");
}

#[test]
fn one_object_past_its_limit_is_refused() {
    let text = format!(
        r#"{{"items": [{{"kind": "ConfigMap", "data": {{"a": "{}"}}}}], "kind": "List"}}"#,
        "x".repeat(65 << 20)
    );
    let session = over(&dump_of(&text), "");
    let error = &session.analysis().diagnostics[0].message;
    assert!(error.ends_with("does not end within 64 MiB"), "{error}");
}
