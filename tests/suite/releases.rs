//! What differs between releases, beyond what the recordings show.

use crate::support::*;
use schedlab::features::{Behaviour, Release};

fn on(release: &str) -> String {
    scenario(&format!("kubernetes: '{release}'"))
}

#[test]
fn the_docs_list_every_behaviour_with_its_releases() {
    let row = |&behaviour: &Behaviour| {
        let releases = Release::SIMULATED.iter().copied();
        let releases = Vec::from_iter(releases.filter(|release| release.has(behaviour)));
        format!("| {} | {} |\n", range_of(&releases), behaviour.about())
    };
    let is_a_default = |it: &&Behaviour| Release::SIMULATED.iter().any(|release| release.has(**it));
    let mut rows: Vec<_> = Behaviour::ALL
        .iter()
        .filter(is_a_default)
        .map(row)
        .collect();
    rows.sort();
    let table = rows.concat();
    assert!(
        include_str!("../../docs/releases.md").ends_with(&table),
        "docs/releases.md should end with:\n{table}"
    );
}

#[test]
fn a_release_that_was_not_recorded_names_its_substitute() {
    let run = open(&[&on("v1.27.3-eks-1")]);
    assert_eq!(run.report().kubernetes, "1.29.4");
    run.diagnostic("has not been recorded, so 1.29.4 is used instead");
}

#[test]
fn a_run_that_meets_a_known_bug_says_so_and_names_a_release_without_it() {
    let overrides = config(
        "profiles: [{plugins: {score: {enabled: [{name: NodeResourcesFit}, {name: ImageLocality}, {name: PodTopologySpread}]}}}]",
    );
    let extender = config("extenders: [{urlPrefix: x, filterVerb: f}]");
    let refusing = format!(
        "{extender}\n---\n{{kind: ExtenderStub, urlPrefix: x, filter: {{failedNodes: {{b: full}}}}}}"
    );
    for (bad, good, profile, cpu, what) in [
        (
            "1.25",
            "1.29",
            &overrides,
            "1",
            "loads PodTopologySpread twice",
        ),
        (
            "1.33",
            "1.32",
            &extender,
            "1",
            "scored as if they were empty",
        ),
        ("1.29", "1.30", &refusing, "3", "sleeps through events"),
    ] {
        let run = |release| {
            open(&[
                &on(release),
                profile,
                &nodes("a b"),
                &pod("resident", "2", "nodeName: a"),
                &pod("p", cpu, ""),
            ])
        };
        assert!(
            run(bad).diagnostic(what).0.hints[0].starts_with(&format!("Kubernetes {good}")),
            "{what}"
        );
        assert!(
            run(good)
                .diagnostics()
                .iter()
                .all(|diagnostic| !diagnostic.message.contains("known bug")),
            "{what}"
        );
    }
}

#[test]
fn on_1_25_a_pod_with_no_requests_totals_as_a_small_one_does() {
    let scorers = "[{name: PrioritySort}, {name: NodeResourcesFit}, {name: NodeResourcesBalancedAllocation}, {name: SelectorSpread}, {name: DefaultBinder}]";
    let profile = config(&format!(
        "profiles: [{{plugins: {{multiPoint: {{disabled: [{{name: '*'}}], enabled: {scorers}}}}}}}]"
    ))
    .replace("/v1,", "/v1beta3,");
    let node = |name: &str| {
        format!(
            "{{kind: Node, metadata: {{name: {name}}}, status: {{allocatable: {{cpu: 1, memory: 2000Mi, pods: 100}}}}}}"
        )
    };
    let sized = |name: &str, requests: &str, on: &str| {
        format!(
            "{{kind: Pod, metadata: {{name: {name}}}, spec: {{nodeName: '{on}', containers: [{{resources: {{requests: {{{requests}}}}}}}]}}}}"
        )
    };
    let (small, large) = ("cpu: 100m, memory: 200Mi", "cpu: 300m, memory: 600Mi");
    let residents = [
        sized("r1", large, "a"),
        sized("r2", "", "a"),
        sized("r3", large, "b"),
        sized("r4", small, "b"),
    ]
    .join("\n---\n");
    for (requests, total) in [("", 250), (small, 250), (large, 230)] {
        let run = open(&[
            &on("1.25"),
            &profile,
            &node("a"),
            &node("b"),
            &residents,
            &sized("p", requests, ""),
        ]);
        assert_eq!(
            run.inspect("p", 0)
                .detail
                .nodes
                .iter()
                .map(|node| node.total)
                .collect::<Vec<_>>(),
            [Some(total); 2]
        );
    }
}

fn node_running(name: &str, kubelet: &str) -> String {
    let status = format!("status: {{nodeInfo: {{kubeletVersion: {kubelet}}}, ");
    nodes(name).replace("status: {", &status)
}

#[test]
fn nodes_newer_than_every_recorded_release_get_a_warning_unless_theirs_is_used() {
    let cluster = |newest| {
        [("a", "v1.34.1"), ("b", newest), ("c", "v1.9.0")]
            .map(|(name, kubelet)| node_running(name, kubelet))
            .join("\n---\n")
    };
    for (header, used) in [
        (scenario(""), "1.34.3"),
        (on("1.34"), "1.34.3"),
        (on("1.31"), "1.31.4"),
    ] {
        let run = open(&[&header, &cluster("v1.36.2-gke.1")]);
        let (warning, _) = run.diagnostic("kubelet v1.36.2-gke.1");
        assert!(warning.message.ends_with(used), "{header}");
        let fix = warning.fix.as_ref().unwrap();
        assert_eq!(fix.label, "Use 1.36.2 (from source, not recorded)");
    }
    let theirs = open(&[&on("1.36"), &cluster("v1.36.2-gke.1")]);
    assert!(
        theirs
            .diagnostics()
            .iter()
            .all(|it| !it.message.contains("kubelet"))
    );
    let later = open(&[&on("1.36"), &cluster("v1.37.0")]);
    let (warning, _) = later.diagnostic("kubelet v1.37.0");
    assert!(warning.hints[0].starts_with("no release after 1.36 is simulated"));
    assert_eq!(warning.fix, None);
    assert_eq!(open(&[&node_running("a", "v1.34.9")]).diagnostics(), []);
}

#[test]
fn a_pod_with_resource_claims_that_nothing_allocates_is_named_however_it_arrives() {
    let claims = "resourceClaims: [{name: gpu, resourceClaimName: gpu}]";
    let workload = format!(
        "{{kind: StatefulSet, metadata: {{name: db}}, spec: {{selector: {{matchLabels: {{a: b}}}}, \
         template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{}}], {claims}}}}}}}}}"
    );
    let events = format!("events: [{{at: 5s, create: {}}}]", pod("late", "1", claims));
    for release in Release::SIMULATED {
        let lacks_gate = !release.has(Behaviour::DynamicResources);
        let profiles = lacks_gate.then(|| config("")).into_iter();
        for profile in profiles.chain([only_plugins("NodeResourcesFit")]) {
            let run = open(&[
                &scenario(&format!("kubernetes: '{release}', {events}")),
                &profile,
                &nodes("a"),
                &pod("typed", "1", claims),
                &workload,
            ]);
            let (warning, _) = run.diagnostic("gets no devices");
            for name in ["typed", "db-0", "late"] {
                assert_eq!(run.node(name), "a", "{name} on {release}");
                assert!(warning.hints.concat().contains(name), "{name} on {release}");
            }
        }
    }
}
