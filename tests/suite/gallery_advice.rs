//! Each example's one thing to try is tried, and does what its description promises.
#![cfg(not(target_arch = "wasm32"))]

use std::collections::BTreeMap;

use schedlab::report::text::explanation;

enum Then {
    /// The story says this, and did not before.
    Says(&'static str),
    NoLongerSays(&'static str),
    NothingChanges,
}
use Then::*;

/// The example's number, a replacement in its text, and the outcome.
#[rustfmt::skip]
const ADVICE: &[(&str, &str, &str, Then)] = &[
    ("01", "weight: 3", "weight: 1", Says("web-1 goes to east-2")),
    ("02", "Seconds: 45", "Seconds: 5", Says("checkout goes to node a at 5s")),
    ("03", "Allowed: 0", "Allowed: 1", Says("after preempting default/tiny")),
    ("04", "  - {key: dedicated, effect: NoSchedule}\n", "", Says("plain goes to node a, one of 2 equally good")),
    ("05", "DoNotSchedule", "DoNotSchedule\n    nodeTaintsPolicy: Honor", Says("web-4 goes to")),
    ("06", "- pluginConfig:", "- plugins: {score: {disabled: [{name: PodTopologySpread}]}}\n  pluginConfig:", Says("web-2 goes to node a")),
    ("07", "5000000000", "500000000", NoLongerSays("web-2 goes to node a")),
    ("08", "gpu, weight: 10", "gpu, weight: 77", NothingChanges),
    ("09", "name: init,", "name: init, resources: {requests: {cpu: 0, memory: 0}},", Says("NodeResourcesFit: 93 × 1")),
    ("10", "cpu: 250m", "cpu: 500m", Says("sidecar-first goes to")),
    ("11", "NodeAffinity}", "NodeAffinity, weight: 2}", Says("lead, 200.")),
    ("12", "NodeResourcesFit, weight: 2}\n      - {name: ImageLocality", "ImageLocality, weight: 2}\n      - {name: NodeResourcesFit", Says("ran ImageLocality at Score\nran NodeResourcesFit at Score")),
    ("13", "storage: 20Gi", "storage: 100Gi", Says("db-1 goes to")),
    ("16", "requests: {cpu: 2,", "requests: {cpu: 1400m,", Says("api goes to worker-2")),
    ("17", "east-2, topology.kubernetes.io/zone: east", "east-2, topology.kubernetes.io/zone: north", Says("db-2 goes to east-2")),
    ("18", "utilization: 50", "utilization: 90", Says("web goes to node full")),
    ("19", "multiPoint:", "score:", Says("web goes to worker-1")),
    ("30", "  unschedulable: true", "", Says("ran NodeAge at Score")),
    ("30", "  nodeName: old", "", Says("ran NodeAge at QueueSort")),
    ("32", "TimeoutSeconds: 60", "TimeoutSeconds: 15", Says("rejected due to timeout after waiting 15s")),
    ("33", "      - {name: NodeResourcesFit, weight: 2}\n", "", Says("web goes to")),
    ("33", "      - {name: ImageLocality, weight: 2}\n", "", Says("web goes to")),
    ("33", "      - {name: PodTopologySpread, weight: 3}\n", "", Says("web goes to")),
    ("34", "kind: Node\nmetadata:\n  name: dedicated", "kind: Unread\nmetadata:\n  name: dedicated", Says("waiting goes to node licensed at 20s")),
    ("35", "filter}", "filter, nodeCacheCapable: true}", Says("web goes to node idle")),
    ("36", "", "{kind: WhatIf, loseZones: [east]}", Says("of 4 nodes, B gives default/training gpu-")),
    ("37", "memory: 8Gi", "memory: 24Gi", Says("cache goes to node even")),
    ("38", "type: MostAllocated", "type: RequestedToCapacityRatio", Says("web goes to node quiet")),
    ("39", "nic-0, attributes: {resource.kubernetes.io/pcieRoot: {string: pci0", "nic-0, attributes: {resource.kubernetes.io/pcieRoot: {string: pci1", Says("training goes to node a")),
    ("40", "quantity(\"80Gi", "quantity(\"79Gi", Says("inference goes to node a")),
    ("41", "count: 2", "count: 1", Says("urgent goes to node a")),
];

/// All that the page says of the run.
fn story(text: &str) -> String {
    let run = crate::support::open(&[text]);
    let report = run.report();
    let mut lines = report.pod_verdicts.clone();
    for (index, pod) in report.trace.pods.iter().enumerate() {
        for (number, attempt) in pod.attempts.iter().enumerate() {
            let inspection = run.session.inspect(index, number).unwrap();
            lines.push(format!("{} is tried at {}", pod.name, attempt.time));
            lines.extend(explanation(Some(attempt), &inspection, None));
            let calls = inspection.detail.calls.iter().filter(|it| it.count > 0);
            lines.extend(calls.map(|it| format!("ran {} at {}", it.plugin, it.point)));
        }
    }
    let compared = report.variations.comparison.iter().flat_map(|it| &it.pods);
    lines.extend(compared.map(|it| {
        format!(
            "of {} nodes, B gives {} {}",
            report.node_count, it.pod, it.ends[1]
        )
    }));
    lines.join("\n")
}

/// By number.
fn gallery() -> BTreeMap<String, String> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    let read = |entry: std::fs::DirEntry| {
        let number = entry.file_name().to_string_lossy()[..2].to_owned();
        (number, std::fs::read_to_string(entry.path()).unwrap())
    };
    folder.map(Result::unwrap).map(read).collect()
}

/// Leaves the description alone. An empty `from` adds documents.
fn changed(text: &str, from: &str, to: &str) -> String {
    let (head, body) = text.split_at(text.find("\nexpect:").unwrap());
    assert!(body.contains(from), "{head} has no {from}");
    match from {
        "" => format!("{text}---\n{to}\n"),
        _ => format!("{head}{}", body.replacen(from, to, 1)),
    }
}

#[test]
fn every_examples_advice_does_what_it_says() {
    for (number, text) in gallery() {
        let before = story(&text);
        let rows: Vec<_> = ADVICE.iter().filter(|row| row.0 == number).collect();
        assert!(!rows.is_empty(), "the advice of {number} is not tried");
        for (_, from, to, then) in rows {
            let after = story(&changed(&text, from, to));
            let (with, without, said) = match then {
                Says(said) => (&after, &before, said),
                NoLongerSays(said) => (&before, &after, said),
                NothingChanges => {
                    assert_eq!(before, after, "{number}");
                    continue;
                }
            };
            assert!(with.contains(said), "{number}: {said} is not in:\n{with}");
            assert!(!without.contains(said), "{number}: {said} either way");
        }
    }
}
