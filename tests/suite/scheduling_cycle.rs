//! From PreFilter to the choice of a node, driven by small scripted plugins and extenders.

use crate::support::*;
use schedlab::base::Point;
use schedlab::scheduler::num_feasible_nodes_to_find;
use schedlab::trace::{NodeVerdict, Outcome};

const BY_NUMBER: &str = "score: int(node.metadata.name)";

fn place(plugins: &[(&str, &[&str])], node_names: &str, pod_name: &str) -> Run {
    let enabled: Vec<_> = plugins.iter().map(|(name, _)| *name).collect();
    let declared: Vec<_> = plugins
        .iter()
        .map(|(name, lines)| plugin(name.split('*').next().unwrap(), lines))
        .collect();
    open(&[
        &only_plugins(&enabled.join(" ")),
        &declared.join("\n---\n"),
        &nodes(node_names),
        &pod(pod_name, "1", ""),
    ])
}

#[test]
fn filters_decide_who_may_be_chosen_and_scores_decide_who_is() {
    let same_name: (&str, &[&str]) = (
        "SameName",
        &["filter: node.metadata.name == pod.metadata.name"],
    );
    let number: (&str, &[&str]) = ("Number", &[BY_NUMBER]);
    let reverse: (&str, &[&str]) = (
        "Reverse*2",
        &[
            BY_NUMBER,
            "normalizeScore: max(scores) + min(scores) - score",
        ],
    );
    assert_eq!(place(&[same_name], "a b", "b").node("b"), "b");
    assert_eq!(place(&[number], "3 2 1", "p").node("p"), "3");
    assert_eq!(place(&[same_name, number], "3 2 1", "2").node("2"), "2");
    assert_eq!(place(&[number, reverse], "3 2 1", "p").node("p"), "1");
    assert_eq!(
        place(
            &[("NotThree", &["filter: node.metadata.name != '3'"]), number],
            "3 2 1",
            "p"
        )
        .node("p"),
        "2"
    );
}

#[test]
fn each_node_is_blamed_on_the_first_filter_that_rejects_it() {
    let run = open(&[
        &only_plugins("Vacant SameName Never"),
        &plugin("Vacant", &["filter: size(node.pods) == 0 ? '' : 'taken'"]),
        &plugin(
            "SameName",
            &[
                "filter: node.metadata.name == pod.metadata.name ? success() : unresolvable('misnamed')",
            ],
        ),
        &plugin("Never", &["filter: false"]),
        &nodes("a b c"),
        &pod("resident", "1", "nodeName: b"),
        &pod("b", "1", ""),
    ]);
    assert_eq!(
        run.message("b"),
        "0/3 nodes are available: 1 taken, 2 misnamed."
    );
    assert_eq!(run.first("b").rejected_by.len(), 2);
    let verdicts: Vec<_> = run
        .inspect("b", 0)
        .detail
        .nodes
        .into_iter()
        .map(|node| match node.verdict {
            NodeVerdict::Rejected {
                by, unresolvable, ..
            } => format!("{by} {unresolvable}"),
            other => panic!("{other:?}"),
        })
        .collect();
    assert_eq!(verdicts, ["SameName true", "Vacant false", "SameName true"]);
    assert_eq!(run.call("b", Point::Filter, "Never").count, 0);
}

#[test]
fn a_hundred_equal_rejections_make_a_short_message() {
    let big = "{kind: Pod, metadata: {name: p}, spec: {containers: [{resources: {requests: {cpu: 8, memory: 40Gi}}}]}}";
    let run = open(&[&only_plugins("NodeResourcesFit"), &numbered_nodes(100), big]);
    assert_eq!(
        run.message("p"),
        "0/100 nodes are available: 100 Insufficient cpu, 100 Insufficient memory."
    );
}

#[test]
fn errors_are_worded_by_the_point_at_which_they_happen() {
    for (lines, message) in [
        (
            &["preFilter: error('no')"][..],
            r#"running PreFilter plugin "P": no"#,
        ),
        (&["filter: error('no')"], r#"running "P" filter plugin: no"#),
        (
            &["preScore: error('no')", "score: 1"],
            r#"running PreScore plugin "P": no"#,
        ),
        (
            &["score: error('no')"],
            r#"running Score plugins: plugin "P" failed with: no"#,
        ),
        (
            &["score: 1", "normalizeScore: error('no')"],
            r#"running Normalize on Score plugins: plugin "P" failed with: no"#,
        ),
        (
            &["score: 101"],
            r#"applying score defaultWeights on Score plugins: plugin "P" returns an invalid score 101, it should in the range of [0, 100] after normalizing"#,
        ),
    ] {
        let run = place(&[("P", lines)], "a b", "p");
        assert_eq!(
            (run.first("p").outcome, run.message("p")),
            (Outcome::Error, message)
        );
    }
}

#[test]
fn pre_filters_reject_or_narrow() {
    let narrowing = |second: &str, third: &str| {
        place(
            &[
                ("One", &["preFilter: true"]),
                ("Two", &[second]),
                ("Three", &[third]),
            ],
            "a b c",
            "p",
        )
    };
    let narrowed = narrowing("preFilter: only(['b'])", "preFilter: only(['a', 'b'])");
    assert_eq!(
        (narrowed.node("p"), narrowed.first("p").evaluated_nodes),
        ("b", 1)
    );
    for (second, third, reason) in [
        (
            "preFilter: only(['b'])",
            "preFilter: only(['a'])",
            "node(s) didn't satisfy plugin(s) [Three Two] simultaneously",
        ),
        (
            "preFilter: only([])",
            "preFilter: true",
            "node(s) didn't satisfy plugin Two",
        ),
        (
            "preFilter: unresolvable('not today')",
            "preFilter: error('never reached')",
            "not today",
        ),
    ] {
        assert_eq!(
            narrowing(second, third).message("p"),
            format!("0/3 nodes are available: {reason}.")
        );
    }
}

#[test]
fn a_claim_must_exist_and_not_be_on_its_way_out() {
    let with_claim = |claim: &str| {
        let volume = "{kind: PersistentVolume, metadata: {name: disk}}";
        open(&[
            &only_plugins("VolumeBinding"),
            &nodes("a b"),
            volume,
            claim,
            &pod(
                "p",
                "1",
                "volumes: [{persistentVolumeClaim: {claimName: data}}]",
            ),
        ])
    };
    let claim = |metadata: &str| {
        format!(
            "{{kind: PersistentVolumeClaim, metadata: {{name: data, annotations: {{pv.kubernetes.io/bind-completed: 'yes'}}, {metadata}}}, spec: {{volumeName: disk}}}}"
        )
    };
    assert_eq!(with_claim(&claim("")).first("p").feasible_nodes, 2);
    assert_eq!(
        with_claim("").message("p"),
        r#"0/2 nodes are available: persistentvolumeclaim "data" not found."#
    );
    assert_eq!(
        with_claim(&claim("deletionTimestamp: '2025-01-01T00:00:00Z'")).message("p"),
        r#"0/2 nodes are available: persistentvolumeclaim "data" is being deleted."#
    );
}

#[test]
fn spreading_leaves_the_nodes_within_the_skew() {
    for (skew, residents, feasible) in [
        (1, "a", vec!["b", "c"]),
        (2, "a a b", vec!["b", "c"]),
        (1, "a a b", vec!["c"]),
    ] {
        let running: Vec<_> = residents
            .split(' ')
            .enumerate()
            .map(|(n, node)| {
                labelled_pod(
                    &format!("r{n}"),
                    "app: web",
                    "0",
                    &format!("nodeName: {node}"),
                )
            })
            .collect();
        let rule = format!(
            "topologySpreadConstraints: [{{maxSkew: {skew}, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: {{matchLabels: {{app: web}}}}}}]"
        );
        let run = open(&[
            &nodes("a b c"),
            &running.join("\n---\n"),
            &labelled_pod("p", "app: web", "1", &rule),
        ]);
        let detail = run.inspect("p", 0).detail;
        assert_eq!(
            detail
                .nodes
                .iter()
                .filter(|node| node.verdict == NodeVerdict::Feasible)
                .map(|node| node.name.as_str())
                .collect::<Vec<_>>(),
            feasible
        );
    }
}

#[test]
fn each_profile_places_its_own_pods_and_signs_their_events() {
    let profile = |node: &str| {
        format!(
            "{{schedulerName: to-{node}, plugins: {{filter: {{enabled: [{{name: Pin}}]}}}}, pluginConfig: [{{name: Pin, args: {{node: {node}}}}}]}}"
        )
    };
    let run = open(&[
        &config(&format!("profiles: [{}, {}]", profile("b"), profile("c"))),
        &plugin("Pin", &["filter: node.metadata.name == args.node"]),
        &nodes("a b c"),
        &pod("one", "1", "schedulerName: to-c"),
        &pod("two", "1", "schedulerName: to-b"),
    ]);
    let events: Vec<_> = run
        .report()
        .trace
        .pod_events
        .iter()
        .map(|event| format!("{}: {}", event.from, event.message))
        .collect();
    assert_eq!(
        events,
        [
            "to-c: Successfully assigned default/one to c",
            "to-b: Successfully assigned default/two to b"
        ]
    );
}

#[test]
fn the_seed_picks_among_the_best_nodes_and_reaches_each_of_them() {
    let winners: std::collections::BTreeSet<_> = (0..30)
        .map(|seed| {
            let documents = [
                &scenario(&format!("seed: {seed}")),
                &only_plugins("Tens"),
                &plugin("Tens", &["score: int(node.metadata.name) / 10"]),
                &nodes("31 32 21 11 33"),
                &pod("p", "1", ""),
            ];
            open(&documents.map(String::as_str)).node("p").to_owned()
        })
        .collect();
    assert_eq!(Vec::from_iter(winners), ["31", "32", "33"]);
}

#[test]
fn a_pod_with_no_requests_is_scored_as_100m_and_200mi() {
    let sized = |name: &str, requests: &str, spec: &str| {
        format!(
            "{{kind: Pod, metadata: {{name: {name}}}, spec: {{containers: [{{resources: {{requests: {{{requests}}}}}}}], {spec}}}}}"
        )
    };
    let totals = |requests| {
        let run = open(&[
            &only_plugins("NodeResourcesFit"),
            &nodes("a b"),
            &sized("bare", "", "nodeName: a"),
            &sized("small", "cpu: 100m, memory: 200Mi", "nodeName: b"),
            &sized("p", requests, ""),
        ]);
        run.inspect("p", 0)
            .detail
            .nodes
            .iter()
            .map(|node| node.total.unwrap())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [
            totals(""),
            totals("cpu: 100m, memory: 200Mi"),
            totals("cpu: 300m, memory: 600Mi")
        ],
        [[95, 95], [95, 95], [90, 90]]
    );
}

#[test]
fn the_sample_shrinks_as_the_cluster_grows() {
    for (percentage, nodes, sample) in [
        (0, 10, 10),
        (40, 10, 10),
        (0, 150, 100),
        (0, 1000, 420),
        (40, 1000, 400),
        (0, 6000, 300),
        (40, 6000, 2400),
    ] {
        assert_eq!(
            num_feasible_nodes_to_find(percentage, nodes),
            sample,
            "{percentage}% of {nodes}"
        );
    }
}

#[test]
fn each_search_starts_where_the_last_one_stopped() {
    let pods: Vec<_> = (0..8).map(|n| pod(&format!("p{n}"), "0", "")).collect();
    let run = open(&[
        &config("percentageOfNodesToScore: 30"),
        &numbered_nodes(500),
        &pods.join("\n---\n"),
    ]);
    for n in 0..8 {
        let detail = run.inspect(&format!("p{n}"), 0).detail;
        assert_eq!(
            (detail.nodes[0].name.to_string(), detail.nodes_to_find),
            (format!("n{}", n * 150 % 500), 150)
        );
    }
}

fn nominated(pod: &str, node: &str) -> String {
    format!(
        "{}, status: {{nominatedNodeName: {node}}}}}",
        pod.strip_suffix('}').unwrap()
    )
}

#[test]
fn filters_run_twice_beside_a_nominated_pod_of_higher_priority() {
    for (priority, calls) in [(1000, 1), (0, 2)] {
        let rival = nominated(
            &pod(
                "rival",
                "1",
                "priority: 100, schedulingGates: [{name: hold}]",
            ),
            "a",
        );
        let run = open(&[
            &nodes("a"),
            &rival,
            &pod("p", "1", &format!("priority: {priority}")),
        ]);
        assert_eq!(
            run.call("p", Point::Filter, "NodeResourcesFit").count,
            calls
        );
    }
}

#[test]
fn a_pod_tries_its_nominated_node_first() {
    for (nomination, filter, calls) in [
        ("a", "filter: true", 1),
        ("''", "filter: true", 3),
        ("a", "filter: node.metadata.name != 'a'", 4),
    ] {
        let run = open(&[
            &only_plugins("P ImageLocality"),
            &plugin("P", &[filter]),
            &nodes("a b c"),
            &nominated(&pod("p", "1", ""), nomination),
        ]);
        assert_eq!(run.call("p", Point::Filter, "P").count, calls);
    }
}

#[test]
fn extenders_filter_in_turn() {
    let ask = |first: &str, second: &str| {
        let stub = |url: &str, filter: &str| {
            format!("{{kind: ExtenderStub, urlPrefix: {url}, filter: \"{filter}\"}}")
        };
        let run = open(&[
            &config(
                "extenders: [{urlPrefix: one, filterVerb: f}, {urlPrefix: two, filterVerb: f}]",
            ),
            &stub("one", first),
            &stub("two", second),
            &nodes("a b c"),
            &pod("p", "1", ""),
        ]);
        let verdict = |node: schedlab::trace::NodeDetail| match node.verdict {
            NodeVerdict::Rejected {
                by,
                reasons,
                unresolvable,
                ..
            } => format!("{by} {} {unresolvable}", reasons[0]),
            other => format!("{other:?}"),
        };
        (
            run.message("p").to_owned(),
            run.inspect("p", 0)
                .detail
                .nodes
                .into_iter()
                .map(verdict)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(ask("true", "true").1, ["Feasible"; 3]);
    assert_eq!(ask("error('down')", "true").0, "down");
    let (_, verdicts) = ask(
        "node.metadata.name == 'c' ? unresolvable('never') : true",
        "node.metadata.name == 'a' ? '' : 'full'",
    );
    assert_eq!(verdicts, ["Feasible", "two full false", "one never true"]);
}
