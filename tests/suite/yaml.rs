//! Text is read as Kubernetes reads it, with true positions, and the grid edits it in any layout.

use schedlab::base::{Point, SourceFile, Span, decode_text, into_text};
use schedlab::scenario::ProfileChange;
use schedlab::session::Session;
use schedlab::yaml::{Value, apply, read};
use serde_json::{Value as Json, json};

use crate::support::*;

fn only_document(text: &str) -> Value<'_> {
    let mut found = Vec::new();
    read(text, 0, &mut |document, _| found.push(document)).unwrap();
    assert_eq!(found.len(), 1, "{text}");
    found.remove(0)
}

fn meaning(text: &str) -> Json {
    only_document(text).to_json()
}

#[test]
fn bare_words_keys_and_merges_mean_what_they_do_to_kubernetes() {
    let long_hex = format!("0x{}", "f".repeat(32));
    for (word, expected) in [
        ("y", json!(true)),
        ("N", json!(false)),
        ("'y'", json!("y")),
        ("!!str on", json!("on")),
        ("+010", json!(8)),
        ("-0x1F", json!(-31)),
        ("09", json!(9)),
        ("1_000.5", json!(1000.5)),
        ("2.0", json!(2)),
        ("1e3", json!(1000)),
        ("1e999", json!("1e999")),
        ("-inf", json!("-inf")),
        ("2025-01-31", json!("2025-01-31")),
        (&long_hex, json!(long_hex)),
        (
            "{on: 1, 010: 2, 'no': 3}",
            json!({"true": 1, "8": 2, "no": 3}),
        ),
        ("{a: 1, <<: {a: 2, b: 2}, b: 3}", json!({"a": 2, "b": 3})),
        ("{<<: [{a: 1}, {a: 2}]}", json!({"a": 1})),
    ] {
        assert_eq!(meaning(&format!("it: {word}"))["it"], expected, "{word}");
    }
}

#[test]
fn layouts_that_kubernetes_accepts_and_strict_yaml_does_not_are_read() {
    for (text, expected) in [
        ("a:\n  b: [\n  c\n]", json!({"b": ["c"]})),
        ("a: [\n\tb\n]", json!(["b"])),
        ("a: \"b\nc\"# why", json!("b c")),
        ("a: |\n  b", json!("b")),
        ("a: |\n  f(!b, c)\n", json!("f(!b, c)\n")),
    ] {
        assert_eq!(meaning(text)["a"], expected, "{text}");
    }
}

#[test]
fn a_bare_word_that_kubernetes_would_refuse_as_a_name_gets_a_warning() {
    let node = node_with("n", "odd: y", "").replace("'n'", "n");
    let profile =
        config("profiles: [{schedulerName: n}], extenders: [{urlPrefix: u, filterVerb: f}]");
    let stub = "{kind: ExtenderStub, urlPrefix: u, filter: {failedNodes: {y: full}}}";
    let web = pod("web", "1", "schedulerName: 'n', hostNetwork: y");
    let expect = scenario("expect: [{pod: web, node: n}]");
    let run = open(&[&nodes("y"), &node, &profile, stub, &web, &expect]);
    assert!(run.report().expectations[0].met);
    assert_eq!(run.first("web").feasible_nodes, 1);
    assert_eq!(run.diagnostic("a bare y as a boolean").1, "y");
    let (warning, _) = run.diagnostic("a bare n as a boolean, and would refuse it here (3 in all)");
    let quoted = apply(
        &[SourceFile::new("", &run.text)],
        &warning.fix.as_ref().unwrap().edits,
    );
    assert_eq!(open(&[&quoted.unwrap()[0].text]).diagnostics().len(), 1);
    let refused = open(&[&node_with("a", "odd: yes", "")]);
    assert!(refused.diagnostic("expected a string").0.is_error());
}

#[test]
fn every_scalar_has_its_true_span() {
    let yaml = "é: # a comment\n  5\nb: [&x !!int 6, # more\n  null, \"x\\ty, z\", {}, true]\nc: \
         | # why\n  one\n";
    let json = r#"{"é": 5, "b": [6, null, "x\ty, z", {}, true], "c": "one"}"#;
    for text in [yaml, json] {
        let document = only_document(text);
        let written = |span: Span| &text[span.start as usize..span.end as usize];
        let items = document.get("b").unwrap().items().iter();
        let items: Vec<_> = items.map(|item| written(item.span)).collect();
        assert_eq!(items[..3], ["6", "null", "x\\ty, z"]);
        assert!(items[3].starts_with('{') && items[4] == "true");
        assert_eq!(
            ["é", "c"].map(|key| written(document.span_of(key))),
            ["5", "one"]
        );
    }
}

/// Both took minutes while their cost was quadratic.
#[test]
fn deep_nesting_is_refused_at_once_and_a_long_run_of_json_is_read() {
    let deep = format!("a: {}", "[".repeat(1_000_000));
    let error = read(&deep, 0, &mut |_, _| {}).unwrap_err();
    assert!(error.hints[0].contains("128 deep") && error.span.unwrap().start < 200);
    let (lines, mut count) = ("{\"kind\": \"Secret\", \"data\": {}}\n".repeat(200_000), 0);
    read(&lines, 0, &mut |_, _| count += 1).unwrap();
    assert_eq!(count, 200_000);
}

#[test]
fn a_document_with_a_syntax_error_gets_no_other_error() {
    let run = open(&["apiVersion:\u{a0}v1\nkind: Pod\n"]);
    let [error] = run.diagnostics() else {
        panic!("{:#?}", run.diagnostics())
    };
    assert!(error.hints[0].contains("no-break space"));
}

#[test]
fn no_text_makes_the_reader_panic() {
    let sample =
        "a: [1, {b: \"x\\n\"}, 'y', !t z]\nc:\n- d: |\n    t\n  e: &x f\n- *x\n--- {\"g\": [[]]}";
    let splinters =
        "\n \t # : - , \" ' \r é [ ] { } ? ! % | > \\ * & \u{feff} \u{2028} \0 !, !<a,b>,";
    let mut refused = 0;
    for at in 0..sample.len() {
        for splinter in splinters.split(' ').chain(["", " "]) {
            for rest in ["", &sample[at..], &sample[at + 1..]] {
                let text = [&sample[..at], splinter, rest].concat();
                if let Err(error) = read(&text, 0, &mut |_, _| {}) {
                    assert!(text.is_char_boundary(error.span.unwrap().end as usize));
                    refused += 1;
                }
            }
        }
    }
    assert!(refused > 1000);
}

#[test]
fn bytes_become_text_by_their_bom_or_the_cause_is_named() {
    let text = "a: 1\nb: é\n";
    let marked = format!("\u{feff}{text}");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        text.encode_utf16().flat_map(bytes).collect()
    };
    let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16(&marked, order));
    for bytes in [text.into(), marked.into(), little, big] {
        assert_eq!(into_text(bytes).unwrap(), text);
    }
    let latin = decode_text(b"a: 1\nb: \xe9\n").unwrap_err();
    assert!(latin.starts_with("line 2 is not UTF-8"), "{latin}");
    let unmarked = decode_text(&utf16("a: 1", u16::to_le_bytes)).unwrap();
    assert!(open(&[&unmarked]).diagnostics()[0].hints[0].contains("UTF-16"));
}

const HEAD: &str = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n";

fn change(plugin: &str, point: Point, enabled: bool) -> ProfileChange {
    ProfileChange {
        profile: 0,
        plugin: plugin.into(),
        point,
        enabled,
        weight: None,
    }
}

fn switched(text: &str, change: ProfileChange) -> String {
    let files = vec![SourceFile::new("", text)];
    let fix = Session::open(files.clone()).configure(change).expect(text);
    apply(&files, &fix.edits).unwrap().remove(0).text
}

fn order(text: &str, point: Point) -> Vec<(String, Option<i64>)> {
    let run = open(&[text]);
    let entries = run.report().profiles[0].order[point as usize].iter();
    entries
        .map(|it| (it.plugin.to_string(), it.weight))
        .collect()
}

#[test]
fn off_and_then_on_restores_what_was_there() {
    let score = |set: &str| format!("{HEAD}profiles:\n- plugins:\n    score:\n      {set}\n");
    let beta2 =
        |text: String| text.replace("/v1", "/v1beta2") + "---\n" + &scenario("kubernetes: '1.25'");
    let block = score(
        "enabled:\n      - # note\n        name: NodeResourcesFit\n        weight: 3 # \
         more\n      - name: ImageLocality",
    );
    let flow = "enabled: [{name: NodeResourcesFit, weight: 3}, {name: ImageLocality}]";
    let json = meaning(&score("enabled: [{name: NodeResourcesFit, weight: 3}]"));
    for (text, is_exact) in [
        (
            include_str!("../../scenarios/01-first-tour.yaml").to_owned(),
            true,
        ),
        (block.replace('\n', "\r\n"), true),
        (beta2(block), true),
        (
            beta2(format!("{HEAD}profiles:\n- schedulerName: a\n")),
            true,
        ),
        (
            score(
                "disabled: [{name: NodeResourcesFit}]\n      enabled:\n      - name: \
                 NodeResourcesFit",
            ),
            true,
        ),
        (
            score(
                "enabled: [\n        {name: NodeResourcesFit,\n         weight: 3}, # \
                 note\n        {name: ImageLocality}\n      ]",
            ),
            true,
        ),
        (score(flow), false),
        (format!("{json:#}"), false),
    ] {
        for plugin in ["NodeResourcesFit", "ImageLocality", "TaintToleration"] {
            let before = order(&text, Point::Score);
            let mut others = before.clone();
            others.retain(|(name, _)| name != plugin);
            if others == before {
                continue;
            }
            let off = switched(&text, change(plugin, Point::Score, false));
            assert_eq!(order(&off, Point::Score), others, "{off}");
            let mut comments = text.lines().filter_map(|line| line.split_once('#'));
            assert!(comments.all(|(_, comment)| off.contains(comment)), "{off}");
            let on = switched(&off, change(plugin, Point::Score, true));
            assert_eq!(order(&on, Point::Score), before, "{on}");
            if is_exact && plugin != "ImageLocality" {
                assert_eq!(on, text);
            }
        }
    }
}

#[test]
fn the_grid_never_leaves_a_config_that_is_refused() {
    let text = format!("{HEAD}profiles:\n- schedulerName: a\n");
    let no_binder = change("DefaultBinder", Point::Bind, false);
    let refusal = open(&[&text]).session.try_configure(no_binder).unwrap_err();
    assert!(refusal.contains("at least one bind plugin is needed"));
    let gangs = switched(&text, change("Coscheduling", Point::QueueSort, true));
    assert_eq!(order(&gangs, Point::QueueSort)[0].0, "Coscheduling");
    let back = switched(&gangs, change("PrioritySort", Point::QueueSort, true));
    assert_eq!(order(&back, Point::QueueSort)[0].0, "PrioritySort");
}
