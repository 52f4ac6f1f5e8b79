//! Seeded properties of quantities, selectors, links and the loader.
#![cfg(not(target_arch = "wasm32"))]

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use schedlab::api::{LabelSelector, Labels, Quantity};
use schedlab::base::{SourceFile, sym};
use schedlab::load::panes;
use schedlab::session::Session;
use schedlab::share::link::{Snapshot, View};
use schedlab::share::redact::redact;
use serde_json::json;

/// A little of everything that the loader reads.
const SAMPLE: &str = r#"kind: Scenario
kubernetes: 1.34
events:
- {at: 5s, patch: {kind: Deployment, metadata: {name: web}, spec: {template: {metadata: {labels: {v: "2"}}}}}}
- {at: 9s, delete: {kind: Node, metadata: {name: n-0}}}
---
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles: [{plugins: {score: {enabled: [{name: NodeResourcesFit, weight: 2}]}}, pluginConfig: [{name: NodeResourcesFit, args: {}}]}]
---
{kind: NodeTemplate, metadata: {name: n}, count: 2, zones: [é], status: {capacity: {cpu: 2, memory: 1Gi, pods: 9}}}
---
kind: List
items:
- {kind: Secret, data: {a: b}}
- kind: Deployment
  metadata: {name: web}
  spec: &spec
    strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
    template:
      spec: {priority: 1, containers: [{env: [{name: A}], resources: {requests: {cpu: 1, memory: 1Mi}}}]}
- {kind: StatefulSet, metadata: {name: db}, spec: {<<: *spec, ordinals: {start: 1}, volumeClaimTemplates: [{metadata: {name: d}}]}}
- {kind: DaemonSet, metadata: {name: agent}, spec: *spec}
- {kind: Job, metadata: {name: j}, spec: {<<: *spec, completions: 2, completionMode: Indexed}, status: {succeeded: 1}}
"#;

const SPLINTERS: [&str; 20] = [
    "",
    "null",
    "[]",
    "{}",
    "[1]",
    "-1",
    "0",
    "3",
    "2147483647",
    "9223372036854775807",
    "8Ei",
    "1e999",
    "yes",
    "é",
    "\"",
    "*spec",
    "\n---\n",
    "\n```\n",
    "\n$ é\n",
    "EBSLimits",
];

/// The sample with a few of its words replaced.
fn damaged_sample() -> impl Strategy<Value = String> {
    prop::collection::vec((any::<Index>(), select(&SPLINTERS[..])), 0..3).prop_map(|changes| {
        let mut words: Vec<&str> = SAMPLE.split_inclusive([' ', ',', '}', '\n']).collect();
        let mut text = SAMPLE.to_owned();
        for (index, splinter) in changes {
            let at = index.index(words.len());
            let ending = &words[at][words[at].len() - 1..];
            text = [&words[..at], &[splinter, ending], &words[at + 1..]]
                .concat()
                .concat();
            words.splice(
                at..=at,
                [splinter, ending]
                    .into_iter()
                    .filter(|word| !word.is_empty() && word.is_ascii()),
            );
        }
        text
    })
}

fn placements(files: Vec<SourceFile>) -> Option<Vec<(String, Option<String>)>> {
    let session = Session::open(files.clone());
    let analysis = session.analysis();
    for span in analysis
        .diagnostics
        .iter()
        .filter_map(|diagnostic| diagnostic.span)
    {
        assert!(span.end as usize <= files[span.file as usize].text.len());
    }
    assert_eq!(
        analysis.report.is_none(),
        analysis.diagnostics.iter().any(|it| it.is_error())
    );
    let pods = analysis.report.as_ref()?.trace.pods.iter();
    Some(
        pods.map(|pod| (pod.name.to_string(), pod.node.map(|node| node.to_string())))
            .collect(),
    )
}

#[test]
fn the_sample_runs() {
    assert!(
        placements(vec![SourceFile::new("a", SAMPLE)])
            .unwrap()
            .len()
            >= 5
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_quantity_prints_as_text_that_reads_back(text in "[+-]?[0-9]{1,25}(\\.[0-9]{0,12})?(m|k|G|E|Ki|Gi|Ei|n|e-?[0-9]{1,3})?") {
        let quantity: Quantity = text.parse().unwrap();
        prop_assert_eq!(quantity.to_string().parse(), Ok(quantity));
        prop_assert_eq!(quantity.saturating_add(quantity).is_negative(), quantity.is_negative());
        prop_assert!(quantity.is_negative() || quantity.value() >= quantity.milli_value() / 1000);
    }

    #[test]
    fn every_notation_of_an_amount_is_the_same_quantity(mebibytes in 0i64..1 << 30) {
        let bytes = mebibytes << 20;
        for text in [format!("{mebibytes}Mi"), format!("{bytes}000m"), format!("{bytes}0e-1"), format!("{}.{:03}k", bytes / 1000, bytes % 1000)] {
            prop_assert_eq!(text.parse(), Ok(Quantity::from_value(bytes)));
        }
    }

    #[test]
    fn selector_operators_agree_with_their_definitions(
        labels in prop::collection::btree_map("[a-c]", "[x-z]", 0..3),
        key in "[a-c]",
        values in prop::collection::vec("[x-z]", 1..3),
    ) {
        let interned: Labels = labels.iter().map(|(key, value)| (sym(key), sym(value))).collect();
        let matches = |selector| serde_json::from_value::<LabelSelector>(selector).unwrap().matches(&interned);
        let rule = |operator: &str, values: &[String]| matches(json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]}));
        let is_in = labels.get(&key).is_some_and(|value| values.contains(value));
        prop_assert_eq!((rule("In", &values), rule("NotIn", &values)), (is_in, !is_in));
        let exists = labels.contains_key(&key);
        prop_assert_eq!((rule("Exists", &[]), rule("DoesNotExist", &[])), (exists, !exists));
        prop_assert_eq!(matches(json!({"matchLabels": {&key: values[0]}})), rule("In", &values[..1]));
    }

    #[test]
    fn a_link_opens_whole_or_not_at_all(text in any::<String>(), cut in any::<Index>()) {
        let snapshot = Snapshot { files: vec![SourceFile::new("a", text)], view: View::default() };
        let url = snapshot.url("").unwrap();
        let fragment = &url[1..];
        prop_assert!(Snapshot::from_fragment(&fragment[..cut.index(fragment.len())]).is_err());
        prop_assert_eq!(Snapshot::from_fragment(fragment), Ok(snapshot));
    }

    #[test]
    fn damaged_input_runs_or_is_refused_and_its_link_does_the_same(text in damaged_sample()) {
        let files = vec![SourceFile::new("a", text)];
        let (shared, in_panes) = (redact(&files), placements(panes::split(&files).into()));
        if let Some(result) = placements(files) {
            prop_assert_eq!(in_panes.as_ref(), Some(&result));
            match shared {
                Ok(shared) => prop_assert_eq!(placements(shared.files), Some(result)),
                Err(error) => prop_assert!(error.message.contains("runs on"), "{error:?}"),
            }
        }
    }
}
