//! Every file in `scenarios/` meets its expectations, and keeps its story.
#![cfg(not(target_arch = "wasm32"))]

use std::fmt::Write;

#[test]
fn every_scenario_meets_its_expectations_and_tells_the_same_story() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/scenarios")).unwrap();
    for path in folder.map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let run = crate::support::open(&[&std::fs::read_to_string(&path).unwrap()]);
        let report = run.report();
        assert!(!report.expectations.is_empty(), "{name} expects nothing");
        report
            .expectations
            .iter()
            .for_each(|expectation| assert!(expectation.met, "{name}: {}", expectation.text));
        let mut story = String::new();
        for (index, pod) in report.trace.pods.iter().enumerate() {
            for (number, attempt) in pod.attempts.iter().enumerate() {
                let detail = run.session.inspect(index, number).unwrap().detail;
                let totals: String = detail
                    .nodes
                    .iter()
                    .filter_map(|node| Some(format!(" {}={}", node.name, node.total?)))
                    .collect();
                let result = attempt
                    .message
                    .as_deref()
                    .or(attempt.node.map(|node| node.as_str()))
                    .unwrap();
                writeln!(story, "{} at {}: {result}{totals}", pod.name, attempt.time).unwrap();
            }
        }
        insta::with_settings!({ omit_expression => true, prepend_module_to_snapshot => false }, { insta::assert_snapshot!(name, story) });
    }
}
