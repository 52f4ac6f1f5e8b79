//! `kind: Plugin`, expressions in extender stubs, stand-ins, and the two out-of-tree plugins.

use crate::support::*;
use schedlab::base::{Edit, Point};
use schedlab::trace::{Ending, Outcome};

fn with_plugin(lines: &[&str]) -> Run {
    open(&[
        &only_plugins("P"),
        &plugin("P", lines),
        &node_with("a", "disk: ssd", ""),
        &nodes("b"),
        &pod("resident", "1500m", "nodeName: a"),
        &pod("p", "500m", ""),
    ])
}

#[test]
fn expressions_see_objects_by_their_field_names_and_quantities_as_numbers() {
    for fact in [
        "pod.spec.containers[0].resources.requests.cpu == quantity('500m')",
        "pod.requests.cpu < 1 && pod.requests.memory == 0",
        "node.status.allocatable.memory > quantity('7Gi')",
        "node.metadata.labels[?'disk'].orValue('') in ['ssd', '']",
        "node.requested.cpu == sum(node.pods.map(p, p.requests.cpu))",
        "100 * node.requested.cpu / 4 in [0.0, 37.5]",
        "size(nodes) == 2 && pods.exists(p, p.metadata.name == 'resident') && now == 0",
        "7 / 2 == 3 && 'a' + 'b' == 'ab' && min(1, 2.5) == 1 && has(pod.spec.priority) && !has(pod.spec.affinity)",
    ] {
        let run = with_plugin(&[&format!("filter: {fact}"), "score: 0"]);
        assert_eq!(
            run.first("p").feasible_nodes,
            2,
            "{fact}: {}",
            run.message("p")
        );
    }
}

#[test]
fn expressions_have_the_libraries_and_the_meaning_of_kubernetes() {
    for fact in [
        "true && !has(node.spec.taints) && size(node.spec.taints) == 0",
        "true && !has(node.spec.unschedulable) && !node.spec.unschedulable",
        "true && !has(pod.spec.nodeSelector) && !has(pod.spec.resources)",
        "has(pod.spec.containers[0].resources) && !has(pod.spec.containers[0].resources.limits)",
        "pod.spec.?priorityClassName.orValue('none') == 'none' && has(pod.requests.memory)",
        "quantity('100m') + quantity('200m') <= quantity('300m') && 3 * quantity('100m') <= 0.3",
        "quantity('300m') - quantity('100m') - quantity('200m') >= 0 && sum([0.1, 0.2]) == 0.3",
        "int(100 * quantity('290m')) == 28 && sum([1, 2]) / 2 == 1.5",
        "3 == [1, 2].sum() && [1, 0.5].sum() == 1.5 && [0.1, 0.2].sum() == 0.3",
        "pod.requests.cpu.add(quantity('100m')).compareTo(quantity('0.6')) == 0",
        "node.status.allocatable.memory.isGreaterThan(quantity('7Gi'))",
        "cel.bind(name, node.metadata.name.upperAscii(), name.matches('^[AB]$'))",
        "semver('1.10.0').isGreaterThan(semver('1.9.0'))",
        "pod in pods && nodes.exists(n, n == node) && {} == pod.spec.nodeSelector",
        // What is the same for all nodes may fail, if no node gets as far as that.
        "node.metadata.name != '' || size(pod.metadata.labels.missing) > 0",
        "node.pods.all(pod, pod.metadata.name.startsWith('res'))",
    ] {
        let run = with_plugin(&[&format!("filter: {fact}"), "score: 0"]);
        let feasible = run.first("p").feasible_nodes;
        assert_eq!(feasible, 2, "{fact}: {}", run.message("p"));
    }
}

#[test]
fn what_is_the_same_for_all_nodes_is_paid_for_once_in_each_attempt() {
    let each = format!(
        "{:?}.exists(i, i == pod.spec.priority || {:?} == [])",
        [0; 300], [0; 500]
    );
    let lines = [
        &format!("filter: node.metadata.name != '' && {each}"),
        "score: size(pods.filter(p, p.spec.nodeName != '')) + size(node.pods) + 1",
        "normalizeScore: 100 * score / max(scores)",
    ];
    let (profile, nodes) = (only_plugins("P"), numbered_nodes(5000));
    let pods = ["p", "q", "r"]
        .map(|name| pod(name, "0", ""))
        .join("\n---\n");
    let run = open(&[&profile, &plugin("P", &lines), &nodes, &pods]);
    assert!(!matches!(run.report().trace.ending, Ending::Limit(_)));
    assert_ne!(run.node("r"), "");

    let counting =
        ["filter: node.metadata.name != '' && size(pods.filter(p, p.spec.nodeName != '')) < 2"];
    let run = open(&[&profile, &plugin("P", &counting), &numbered_nodes(2), &pods]);
    assert_eq!((run.node("q").is_empty(), run.node("r")), (false, ""));
}

#[test]
fn values_computed_early_in_the_cycle_reach_the_later_points() {
    let run = with_plugin(&[
        "preFilter: [only(['a', 'b']), {'wanted': pod.requests.cpu}]",
        "preScore: {'busiest': max(feasible.map(n, n.requested.cpu))}",
        "score: 100 * node.requested.cpu / state.busiest",
        "postBind: state",
    ]);
    assert_eq!(run.node("p"), "a");
    assert_eq!(
        run.call("p", Point::PostBind, "P").note,
        r#"{"busiest":1.5,"wanted":0.5}"#
    );
}

#[test]
fn skip_spares_the_later_call() {
    let run = with_plugin(&[
        "preFilter: skip()",
        "filter: false",
        "preScore: skip()",
        "score: 999",
        "bind: skip()",
    ]);
    assert_eq!(
        (
            run.first("p").outcome,
            run.call("p", Point::Bind, "DefaultBinder").count
        ),
        (Outcome::Bound, 1)
    );
}

#[test]
fn a_plugin_can_gate_sort_and_preempt() {
    let sorter = config(
        "profiles: [{plugins: {multiPoint: {enabled: [{name: P}], disabled: [{name: PrioritySort}, {name: DefaultPreemption}]}}}]",
    );
    let lines = [
        "preEnqueue: pod.metadata.name != 'gated'",
        "queueSort: a.metadata.name > b.metadata.name",
        "postFilter: pod.metadata.name == 'x' && pod.status.nominatedNodeName == '' ? nominate(nodes[0], nodes[0].pods.filter(p, p.metadata.name == 'z')) : false",
    ];
    let run = open(&[
        &sorter,
        &plugin("P", &lines),
        &nodes("a"),
        &pod("gated", "0", ""),
        &pod("x", "3", ""),
        &pod("z", "3", ""),
    ]);
    assert_eq!(run.lane("gated"), "0 Gated");
    assert_eq!(run.first("x").victims[0], "default/z");
    assert_eq!(run.residents("a"), ["x"]);
}

#[test]
fn only_the_listed_events_requeue_and_when_narrows_them() {
    let lines = [
        "filter: size(node.pods) == 0",
        "events: [{event: Pod/Delete, when: old.metadata.name == 'last'}]",
    ];
    let events = scenario(&format!(
        "events: [{}, {}]",
        delete("10s", "Pod", "first"),
        delete("20s", "Pod", "last")
    ));
    let run = open(&[
        &events,
        &only_plugins("P"),
        &plugin("P", &lines),
        &nodes("a"),
        &pod("first", "1", "nodeName: a"),
        &pod("last", "1", "nodeName: a"),
        &pod("p", "1", ""),
    ]);
    assert_eq!(run.times("p"), [0, 20]);
}

#[test]
fn an_extender_stub_can_relent() {
    let stub = "{kind: ExtenderStub, urlPrefix: x, filter: \"size(node.pods) == 0 ? '' : 'no free licence'\", prioritize: \"node.metadata.name == 'b' ? 10 : 0\"}";
    let extender = config(
        "extenders: [{urlPrefix: x, filterVerb: f, prioritizeVerb: p, weight: 1, nodeCacheCapable: true}]",
    );
    let events = scenario(&format!(
        "events: [{}, {}]",
        delete("20s", "Pod", "one"),
        delete("20s", "Pod", "two")
    ));
    let run = open(&[
        &events,
        &extender,
        stub,
        &nodes("a b"),
        &pod("one", "0", "nodeName: a"),
        &pod("two", "0", "nodeName: b"),
        &pod("p", "1", ""),
    ]);
    assert!(run.message("p").contains("2 no free licence"));
    assert_eq!((run.times("p").last(), run.node("p")), (Some(&20), "b"));
}

#[test]
fn a_mistake_is_underlined_where_it_is() {
    for (line, words, underlined) in [
        (
            "filter: node.metadata.name == == 'a'",
            "invalid expression",
            "=",
        ),
        (
            "filter: true && nod.spec.unschedulable",
            "unknown variable",
            "nod",
        ),
        (
            "preFilter: node.spec.unschedulable",
            "unknown variable",
            "node",
        ),
        (
            "filter: node.metadata.lables.disk == 'é'",
            "unknown field",
            "lables",
        ),
        (
            "filter: 'é' == 'é' && quantty('1') > 0",
            "unknown function",
            "quantty",
        ),
        (
            "filter: node.metadata.labels.disk == 'ssd'",
            "no such key: disk",
            "disk",
        ),
        (
            "filter: isURL('a')",
            "does not have Kubernetes' URL",
            "isURL",
        ),
        ("filter: 42", "filter cannot answer 42", "42"),
        ("score: 'high'", "a score must be a number", "'high'"),
        ("filtre: true", "unknown field", "filtre"),
        ("events: [Node/Added]", "unknown event", "Node/Added"),
    ] {
        assert_eq!(
            with_plugin(&[line]).diagnostic(words).1,
            underlined,
            "{line}"
        );
    }
}

#[test]
fn a_costly_expression_fails_instead_of_hanging() {
    let ten = "[0,1,2,3,4,5,6,7,8,9]";
    let loops = (0..10).fold("true".to_owned(), |inner, _| {
        format!("{ten}.all(i, {inner})")
    });
    let doubling = (0..25).fold("['0123456789abcdef']".to_owned(), |inner, _| {
        format!("{inner}.map(s, s + s + s + s)")
    });
    let nesting = (0..25).fold("[1]".to_owned(), |inner, _| {
        format!("{inner}.map(x, [x, x, x, x])")
    });
    for expression in [
        loops,
        format!("size({doubling}) > 0"),
        format!("size({nesting}) > 0 || true"),
    ] {
        let run = with_plugin(&[&format!("filter: {expression}")]);
        assert!(
            run.message("p").contains("costs more than 200000 steps"),
            "{}",
            run.message("p")
        );
    }
    with_plugin(&[&format!("filter: {}1", "1+".repeat(500))]).diagnostic("may nest at most");
    with_plugin(&[&format!("filter: {}1{}", "[".repeat(500), "]".repeat(500))])
        .diagnostic("invalid expression");
}

#[test]
fn many_costly_expressions_end_the_run_at_a_stated_limit() {
    // A loop is paid for in advance, even if it ends at its first item.
    let early = format!("{:?}.exists(i, true || {:?} == [])", [0; 300], [0; 500]);
    let run = open(&[
        &config(
            "percentageOfNodesToScore: 100, profiles: [{plugins: {filter: {enabled: [{name: P}]}}}]",
        ),
        &plugin("P", &[&format!("filter: {early}")]),
        &numbered_nodes(1400),
        &pod("p", "1", ""),
    ]);
    assert!(
        matches!(&run.report().trace.ending, Ending::Limit(limit) if limit.contains("steps in all"))
    );
}

#[test]
fn a_point_that_is_implemented_but_not_enabled_is_pointed_out() {
    let run = open(&[
        &config("profiles: [{plugins: {filter: {enabled: [{name: P}]}}}]"),
        &plugin("P", &["filter: true", "score: 7"]),
    ]);
    assert_eq!(
        run.diagnostic("P implements Score, but no profile enables it there")
            .1,
        "7"
    );
    open(&[&plugin("P", &["filter: true"])]).diagnostic("no profile enables P");
    assert!(
        open(&[&plugin("NodeName", &["filter: true"])])
            .diagnostic("already exists")
            .0
            .is_error()
    );
}

#[test]
fn the_fix_for_unknown_plugins_writes_stand_ins_that_say_what_they_are() {
    let profile = config(
        "profiles: [{plugins: {multiPoint: {enabled: [{name: Mystery}]}, postBind: {enabled: [{name: Coscheduling}]}}}]",
    );
    let refused = open(&[&profile]);
    let fix = refused
        .diagnostic(r#"plugin "Coscheduling" does not extend PostBindPlugin"#)
        .0
        .fix
        .clone()
        .unwrap();
    let [Edit::AddDocuments { text }] = fix.edits.as_slice() else {
        panic!("{fix:?}")
    };
    let run = open(&[&profile, text, &nodes("a b"), &pod("p", "1", "")]);
    run.diagnostic("these results rest on a stand-in for Mystery, Coscheduling");
    let calls = run.inspect("p", 0).detail.calls;
    let points: Vec<_> = calls
        .iter()
        .filter(|call| call.plugin == "Mystery" && call.count > 0)
        .map(|call| call.point)
        .collect();
    assert_eq!(
        points,
        [
            Point::PreFilter,
            Point::Filter,
            Point::PreScore,
            Point::Score,
            Point::Reserve
        ]
    );
}

fn gang(min_member: u32, members: &[&str], more: &str) -> Run {
    let profile = config(
        "profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}, queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: '*'}]}}, pluginConfig: [{name: Coscheduling, args: {permitWaitingTimeSeconds: 10, podGroupRejectPercentage: 50}}]}]",
    );
    let group = format!(
        "{{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {{name: g}}, spec: {{minMember: {min_member}}}}}"
    );
    let pods: Vec<_> = members
        .iter()
        .enumerate()
        .map(|(n, cpu)| {
            labelled_pod(
                &format!("m{n}"),
                "scheduling.x-k8s.io/pod-group: g",
                cpu,
                "",
            )
        })
        .collect();
    open(&[&profile, &group, &nodes("a"), more, &pods.join("\n---\n")])
}

#[test]
fn a_gang_goes_first_in_the_queue_and_binds_together() {
    let run = gang(3, &["1", "1", "1"], &pod("loner", "2", ""));
    assert_eq!(
        (
            run.lane("m0").as_str(),
            run.lane("m2").as_str(),
            run.node("loner")
        ),
        ("0 Active, 0 Waiting, 0 Bound", "0 Active, 0 Bound", "")
    );
    run.diagnostic("Coscheduling is out-of-tree");
}

#[test]
fn a_gang_that_cannot_be_completed_is_rejected_whole() {
    let short = gang(3, &["1", "1"], "");
    assert!(short.message("m0").contains(
        "cannot find enough sibling pods, current pods number: 2, minMember of group: 3"
    ));
    let timed_out = gang(3, &["1", "1", "9"], "");
    assert!(
        timed_out
            .message("m0")
            .ends_with("rejected due to timeout after waiting 10s at plugin Coscheduling.")
    );
    assert!(timed_out.message("m1").ends_with("rejection in Unreserve."));
    assert!(timed_out.lane("m1").starts_with("0 Active, 0 Waiting, 10 "));
    assert!(
        ["m0", "m1", "m2"]
            .iter()
            .all(|member| timed_out.node(member).is_empty())
    );
    assert!(
        gang(3, &["1", "9", "9"], "")
            .message("m0")
            .ends_with("optimistic rejection in PostFilter.")
    );
}

#[test]
fn allocatable_prefers_small_or_large_nodes() {
    let large = "{kind: Node, metadata: {name: large}, status: {allocatable: {cpu: 64, memory: 8Gi, pods: 110}}}";
    let run = |args: &str| {
        let profile = format!(
            "profiles: [{{plugins: {{score: {{enabled: [{{name: NodeResourcesAllocatable}}], disabled: [{{name: '*'}}]}}}}, pluginConfig: [{{name: NodeResourcesAllocatable, args: {{{args}}}}}]}}]"
        );
        open(&[
            &config(&profile),
            &nodes("small"),
            large,
            &pod("p", "1", ""),
        ])
    };
    assert_eq!(
        (run("").node("p"), run("mode: Most").node("p")),
        ("small", "large")
    );
    assert!(
        run("mode: Biggest")
            .diagnostic("Unsupported value")
            .0
            .is_error()
    );
}
