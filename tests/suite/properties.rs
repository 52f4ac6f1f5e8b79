//! Invariants over seeded random clusters.
#![cfg(not(target_arch = "wasm32"))]

use crate::support::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use schedlab::base::{SimTime, SourceFile};
use schedlab::load::{Options, load};
use schedlab::scenario::Scenario;
use schedlab::sim::Sim;

const WEB: &str = "labelSelector: {matchLabels: {app: web}}";

fn wishes() -> Vec<String> {
    let spread = |key, when| {
        format!(
            "topologySpreadConstraints: [{{maxSkew: 1, topologyKey: {key}, whenUnsatisfiable: {when}, {WEB}}}]"
        )
    };
    let required = |kind, key| {
        format!(
            "affinity: {{{kind}: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: {key}, {WEB}}}]}}}}"
        )
    };
    let preferred = |kind| {
        format!(
            "affinity: {{{kind}: {{preferredDuringSchedulingIgnoredDuringExecution: [{{weight: 30, podAffinityTerm: {{topologyKey: zone, {WEB}}}}}]}}}}"
        )
    };
    let host = "kubernetes.io/hostname";
    vec![
        String::new(),
        spread("zone", "DoNotSchedule"),
        spread("zone", "ScheduleAnyway"),
        spread(host, "ScheduleAnyway"),
        required("podAffinity", "zone"),
        required("podAntiAffinity", host),
        preferred("podAffinity"),
        preferred("podAntiAffinity"),
    ]
}

/// App, CPU, wish and priority.
type Pod = (&'static str, &'static str, String, u8);

fn pods() -> impl Strategy<Value = Vec<Pod>> {
    prop::collection::vec(
        (
            select(&["web", "db"][..]),
            select(&["100m", "700m", "1500m", "3"][..]),
            select(wishes()),
            0..3u8,
        ),
        1..14,
    )
}

fn zoned_nodes(count: usize) -> String {
    (0..count)
        .map(|n| node_with(&format!("n{n}"), &format!("zone: z{}", n % 3), ""))
        .collect::<Vec<_>>()
        .join("\n---\n")
}

fn written(index: usize, (app, cpu, wish, _): &Pod, spec: &str) -> String {
    labelled_pod(
        &format!("p{index}"),
        &format!("app: {app}"),
        cpu,
        &format!("{spec}, {wish}"),
    )
}

fn loaded(documents: &[String]) -> Scenario {
    let (scenario, diagnostics) = load(
        &[SourceFile::new("random.yaml", documents.join("\n---\n"))],
        Options::default(),
    );
    scenario.unwrap_or_else(|| panic!("{diagnostics:?}"))
}

/// Pods that arrive over time, preempt and wait at Permit, while others and their nodes are deleted.
fn eventful() -> impl Strategy<Value = Vec<String>> {
    (
        2..5usize,
        pods(),
        prop::collection::vec((0..60u32, any::<bool>(), 0..5usize), 0..5),
    )
        .prop_map(|(count, pods, deletions)| {
            let arrivals = pods.iter().enumerate().map(|(n, pod)| {
                format!(
                    "{{at: {}s, create: {}}}",
                    n / 3 * 7,
                    written(n, pod, &format!("priority: {}", pod.3))
                )
            });
            let deletions = deletions.iter().map(|&(at, is_node, n)| {
                if is_node {
                    delete(&format!("{at}s"), "Node", &format!("n{n}"))
                } else {
                    delete(&format!("{at}s"), "Pod", &format!("p{n}"))
                }
            });
            vec![
                scenario(&format!(
                    "events: [{}]",
                    arrivals.chain(deletions).collect::<Vec<_>>().join(", ")
                )),
                config("profiles: [{plugins: {permit: {enabled: [{name: Slow}]}}}]"),
                plugin(
                    "Slow",
                    &["permit: pod.requests.cpu == 1.5 ? wait(9, pod.spec.priority * 5) : true"],
                ),
                zoned_nodes(count),
            ]
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_pod_is_in_exactly_one_place_and_no_node_is_overcommitted(documents in eventful()) {
        let scenario = loaded(&documents);
        let mut sim = Sim::new(&scenario);
        for second in 0..100 {
            sim = sim.run_until(SimTime::from_seconds(second));
            let (queued, assumed) = sim.pending();
            for pod in sim.trace().pods.iter() {
                let holders: Vec<_> = sim.cluster().nodes().filter(|node| node.pods.iter().any(|resident| resident.name == pod.name)).collect();
                let in_queue = queued.iter().filter(|&&name| name == pod.name).count();
                // A pod may still wait at Permit for a node that has gone.
                let stranded = usize::from(assumed.contains(&pod.name) && holders.is_empty());
                prop_assert_eq!(holders.len() + in_queue + stranded, usize::from(!pod.is_deleted()), "{} at {}s", pod.name, second);
            }
            for node in sim.cluster().nodes() {
                let requested: i64 = node.pods.iter().map(|pod| pod.requests.milli_cpu).sum();
                prop_assert!(requested == node.requested.milli_cpu && requested <= node.allocatable.milli_cpu);
            }
        }
    }

    #[test]
    fn recording_changes_no_decision(documents in eventful()) {
        let scenario = loaded(&documents);
        let plain = Sim::new(&scenario).run();
        let with_scores = Sim::new(&scenario).keeping_scores().run();
        prop_assert_eq!(with_scores.trace(), plain.trace());
        for (index, pod) in plain.trace().pods.iter().enumerate().filter(|(_, pod)| !pod.attempts.is_empty()) {
            let mut watched = Sim::new(&scenario);
            prop_assert!(watched.inspect(index as u32, pod.attempts.len() as u32 - 1).is_some());
            let watched = watched.run();
            prop_assert_eq!(watched.trace(), plain.trace());
        }
    }

    #[test]
    fn pods_in_a_row_score_as_if_the_earlier_ones_had_been_loaded(count in 2..7usize, pods in pods()) {
        let arrivals: Vec<_> = pods.iter().enumerate().map(|(n, pod)| format!("{{at: {}s, create: {}}}", n + 1, written(n, pod, "priority: 0"))).collect();
        let in_a_row = loaded(&[scenario(&format!("events: [{}]", arrivals.join(", "))), zoned_nodes(count)]);
        let mut sim = Sim::new(&in_a_row).keeping_scores();
        for (index, pod) in pods.iter().enumerate() {
            let placed = sim.trace().pods.iter().enumerate().filter_map(|(n, traced)| Some(written(n, &pods[n], &format!("nodeName: {}", traced.node?))));
            let afresh = loaded(&placed.chain([zoned_nodes(count), written(index, pod, "priority: 0")]).collect::<Vec<_>>());
            let afresh = Sim::new(&afresh).keeping_scores().run();
            sim = sim.run_until(SimTime::from_seconds(index as u64 + 1));
            prop_assert_eq!(sim.scores(index, 0).map(|scored| (&scored.nodes, &scored.table)), afresh.scores(0, 0).map(|scored| (&scored.nodes, &scored.table)));
            prop_assert_eq!(&sim.trace().pods[index].attempts[0].message, &afresh.trace().pods[0].attempts[0].message);
        }
    }
}
