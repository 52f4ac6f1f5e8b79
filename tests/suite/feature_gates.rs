//! Setting feature gates. The recordings of the family `gates` hold what they do.

use crate::support::*;
use schedlab::base::Severity;
use schedlab::features::{Behaviour, Release};

fn gated(release: &str, gates: &str) -> String {
    scenario(&format!(
        "kubernetes: '{release}', featureGates: {{{gates}}}"
    ))
}

#[test]
fn a_gate_switches_its_behaviour_on_the_releases_that_have_the_gate() {
    let gate = "SchedulerPopFromBackoffQ";
    let off = Release::default().with_gate(gate, false).unwrap();
    let differs = |it: &&Behaviour| off.has(**it) != Release::default().has(**it);
    let switched: Vec<_> = Behaviour::ALL.iter().filter(differs).collect();
    assert_eq!(switched, [&Behaviour::PopFromBackoff]);
    assert_eq!(off.with_gate(gate, true), Some(Release::default()));
    assert_eq!(Release::ALL[0].with_gate(gate, true), None);
    assert_eq!(
        Release::default().with_gate("SidecarContainers", false),
        None
    );
}

#[test]
fn each_setting_that_is_not_simply_followed_is_pointed_out() {
    use Severity::*;
    #[rustfmt::skip]
    let rows = [
        ("1.34", "PodLevelResource", true, Error, "unrecognized feature gate: PodLevelResource"),
        ("1.31", "PodLevelResources", true, Error, "unrecognized feature gate: PodLevelResources"),
        ("1.34", "SidecarContainers", false, Error, "to false, feature is locked to true"),
        ("1.35", "GangScheduling", true, Error, "features that are disabled: [GenericWorkload]"),
        ("1.36", "DRAResourceClaimDeviceStatus", false, Error, "DRADeviceBindingConditions is"),
        ("1.35", "GenericWorkload", true, Warning, "GenericWorkload is not simulated"),
        ("1.31", "DynamicResourceAllocation", true, Warning, "not simulated on Kubernetes 1.31"),
        ("1.31", "SchedulerQueueingHints", true, Warning, "simulated as it works in 1.32"),
        ("1.34", "AllAlpha", true, Warning, "ContainerRestartRules and MaxUnavailableStatefulSet"),
        ("1.34", "KubeletPSI", false, Note, "KubeletPSI changes nothing"),
    ];
    for (release, gate, on, severity, words) in rows {
        let run = open(&[&gated(release, &format!("{gate}: {on}"))]);
        let (diagnostic, underlined) = run.diagnostic(words);
        assert_eq!((diagnostic.severity, underlined), (severity, gate));
    }
    let misspelt = open(&[&gated("1.34", "PodLevelResource: true")]);
    let fix = misspelt.diagnostic("unrecognized").0.fix.as_ref();
    assert_eq!(fix.unwrap().label, "Change to PodLevelResources");
    open(&[&gated("1.34", "PodLevelResources: maybe")]).diagnostic("to true or false");
    let followed = open(&[&gated(
        "1.34",
        "PodLevelResources: false, SidecarContainers: true",
    )]);
    assert_eq!(followed.diagnostics(), []);
}

fn large_at_pod_level() -> String {
    pod("p", "1", "resources: {requests: {cpu: 9}}")
}

#[test]
fn a_gate_that_is_named_wins_over_the_one_for_its_stage() {
    let node_with = |gates| {
        let run = open(&[&gated("1.34", gates), &nodes("a"), &large_at_pod_level()]);
        run.node("p").to_owned()
    };
    assert_eq!(node_with("AllBeta: false"), "a");
    assert_eq!(node_with("PodLevelResources: true, AllBeta: false"), "");
}

#[test]
fn side_b_keeps_the_scenarios_gates_unless_it_sets_them_itself() {
    let moves = |side_b: &str| {
        let run = open(&[
            &gated("1.34", "PodLevelResources: false"),
            &format!("{{kind: Comparison, {side_b}}}"),
            &nodes("a"),
            &large_at_pod_level(),
        ]);
        assert_eq!(run.node("p"), "a");
        let comparison = run.report().variations.comparison.as_ref();
        comparison.unwrap().pods.len()
    };
    assert_eq!(moves("kubernetes: '1.35'"), 0);
    assert_eq!(moves("featureGates: {PodLevelResources: true}"), 1);
}

#[test]
fn a_toleration_compares_only_with_its_gate() {
    let tainted = |value| {
        node_with(
            "a",
            "",
            &format!("spec: {{taints: [{{key: sla, value: '{value}', effect: NoSchedule}}]}}"),
        )
    };
    let tolerating = |operator| {
        pod(
            "p",
            "1",
            &format!("tolerations: [{{key: sla, operator: {operator}, value: '900'}}]"),
        )
    };
    let on = gated("1.35", "TaintTolerationComparisonOperators: true");
    for (operator, value, node) in [
        ("Gt", "950", "a"),
        ("Gt", "900", ""),
        ("Gt", "0950", ""),
        ("Lt", "-5", "a"),
        ("Lt", "950", ""),
        ("Lt", "low", ""),
    ] {
        let run = open(&[&on, &tainted(value), &tolerating(operator)]);
        assert_eq!(run.node("p"), node, "{operator} {value}");
    }
    let typed = open(&[&tainted("950"), &tolerating("Gt")]);
    assert!(typed.diagnostic("Unsupported value: \"Gt\"").0.is_error());
    let stored = "metadata: {uid: u, creationTimestamp: '2026-01-01T00:00:00Z', ";
    let dumped = open(&[
        &tainted("950"),
        &tolerating("Gt").replace("metadata: {", stored),
    ]);
    dumped.diagnostic("has a Gt or Lt toleration, which tolerates nothing here");
    assert_eq!(dumped.node("p"), "");
}

#[test]
fn the_docs_list_every_simulated_gate_with_its_releases() {
    let all = || {
        Release::SIMULATED
            .iter()
            .flat_map(|&on| on.feature_gates().map(move |it| (on, it)))
    };
    let row = |name: &str| {
        let (releases, gates): (Vec<_>, Vec<_>) = all().filter(|it| it.1.name == name).unzip();
        let on = all().find(|(_, it)| it.name == name && it.is_on_by_default);
        let on = on.map_or(String::new(), |it| it.0.to_string());
        format!(
            "| {name} | {} | {on} | {} |\n",
            range_of(&releases),
            gates[0].about
        )
    };
    let rows = std::collections::BTreeSet::from_iter(all().map(|it| row(it.1.name)));
    let table = String::from_iter(rows);
    assert!(
        include_str!("../../docs/feature-gates.md").ends_with(&table),
        "docs/feature-gates.md should end with:\n{table}"
    );
}
