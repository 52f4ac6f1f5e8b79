//! Runs natively and under wasm-pack: a link must give the same answer everywhere, and next year.

use crate::replay;
use crate::support::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

#[cfg(target_arch = "wasm32")]
wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

#[test]
fn a_sample_of_the_recordings_replays() {
    let samples: [&[u8]; 5] = [
        include_bytes!("../reference/cases/1.34-mixed.jsonl.gz"),
        include_bytes!("../reference/cases/1.34-edges.jsonl.gz"),
        include_bytes!("../reference/cases/1.34-config.jsonl.gz"),
        include_bytes!("../reference/cases/1.34-extenders.jsonl.gz"),
        include_bytes!("../reference/cases/1.34-timeline-sequences.jsonl.gz"),
    ];
    for sample in samples {
        let (asked, faults) = replay::replay(&replay::cases(sample), replay::Setup::default());
        assert!(asked > 0 && faults.is_empty(), "{faults:#?}");
    }
}

/// If these change, every shared link with a tie in it changes its answer.
#[test]
fn ties_fall_as_they_always_have() {
    let pods: Vec<_> = (0..6).map(|n| pod(&format!("p{n}"), "1", "")).collect();
    let placements = [0, 1, 2026].map(|seed| {
        let run = open(&[
            &scenario(&format!("seed: {seed}")),
            &numbered_nodes(12),
            &pods.join("\n---\n"),
        ]);
        (0..6)
            .map(|n| run.node(&format!("p{n}")))
            .collect::<Vec<_>>()
            .join(" ")
    });
    assert_eq!(
        placements,
        [
            "n2 n4 n7 n5 n0 n3",
            "n5 n6 n11 n3 n9 n2",
            "n9 n7 n2 n11 n6 n10"
        ]
    );
    let residents: Vec<_> = (0..12)
        .map(|n| pod(&format!("r{n}"), "4", &format!("nodeName: n{n}")))
        .collect();
    let preempting = open(&[
        &numbered_nodes(12),
        &residents.join("\n---\n"),
        &pod("urgent", "1", "priority: 1"),
    ]);
    assert_eq!(preempting.node("urgent"), "n1");
}

#[test]
fn the_deepest_allowed_expression_runs() {
    let deep = format!("score: {}1", "1+".repeat(63));
    let run = open(&[
        &only_plugins("P"),
        &plugin("P", &[&deep]),
        &nodes("a b"),
        &pod("p", "1", ""),
    ]);
    assert_eq!(run.inspect("p", 0).detail.nodes[0].total, Some(64));
}
