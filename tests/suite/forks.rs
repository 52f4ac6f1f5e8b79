//! A finished run can be forked and continued with more events.
#![cfg(not(target_arch = "wasm32"))]

use schedlab::base::{SimTime, SourceFile};
use schedlab::load::{Options, load};
use schedlab::scenario::Scenario;
use schedlab::sim::Sim;

use crate::support::*;

fn loaded(text: String) -> Scenario {
    let (scenario, problems) = load(&[SourceFile::new("test.yaml", text)], Options::default());
    scenario.unwrap_or_else(|| panic!("{problems:#?}"))
}

/// Plays `events` on a fork of the finished `world`, and holds that against a run that had them
/// from the start. Returns the names of the pods that end Pending.
fn pending_after(world: &[&str], events: &str) -> Vec<String> {
    let world = world.join("\n---\n");
    let before = loaded(world.clone());
    let whole = loaded(format!("{world}\n---\n{}", scenario(events)));
    let base = Sim::new(&before).run();
    let trace_before = base.trace().clone();
    let expected = Sim::new(&whole).run();
    // The second fork would differ if the first had changed what they share.
    for _ in 0..2 {
        let mut fork = base.fork().unwrap();
        for event in &whole.header.events {
            fork.add_event(event.clone());
        }
        let fork = fork.run();
        assert_eq!(fork.trace(), expected.trace());
        assert_eq!(fork.warnings(), expected.warnings());
    }
    assert_eq!(base.trace(), &trace_before);
    assert_ne!(base.trace(), expected.trace());
    let pending = expected.trace().pods.iter().filter(|pod| pod.is_pending());
    pending.map(|pod| pod.name.to_string()).collect()
}

#[test]
fn controllers_and_the_queue_go_on_in_a_fork() {
    let web = "{kind: Deployment, metadata: {name: web}, spec: {replicas: 5, \
        selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, \
        spec: {containers: [{name: c, resources: {requests: {cpu: 2}}}]}}}}";
    let node = node_with("c", "", "");
    let events = format!(
        "events: [{}, {{at: 11m, create: {node}}}]",
        delete("10m", "Node", "a")
    );
    assert_eq!(pending_after(&[&nodes("a b"), web], &events).len(), 1);
}

#[test]
fn what_a_plugin_remembers_is_copied_to_a_fork() {
    let profile = "profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}, \
        queueSort: {disabled: [{name: PrioritySort}]}}, \
        pluginConfig: [{name: Coscheduling, args: {podGroupBackoffSeconds: 200}}]}]";
    let group = "{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, \
        metadata: {name: gang}, spec: {minMember: 2}}";
    let [one, two] = ["one", "two"]
        .map(|name| labelled_pod(name, "scheduling.x-k8s.io/pod-group: gang", "4", ""));
    let holder = pod("holder", "1", "nodeName: a");
    let world = [&config(profile), group, &nodes("a"), &holder, &one, &two];
    let node = node_with("b", "", "");
    let events = format!(
        "events: [{}, {{at: 1m, create: {node}}}]",
        delete("1m", "Pod", "holder")
    );
    // At 1m the gang is still backing off, which only the plugin's memory can tell the fork.
    assert_eq!(pending_after(&world, &events), [""; 0]);
}

#[test]
fn a_run_with_a_pod_in_mid_binding_is_not_forked() {
    let world = [
        only_plugins("Slow"),
        plugin("Slow", &["permit: wait('1m')"]),
        nodes("a"),
        pod("web", "1", ""),
    ];
    let scenario = loaded(world.join("\n---\n"));
    let sim = Sim::new(&scenario).run_until(SimTime::ZERO);
    assert_eq!(sim.pending().1.len(), 1);
    assert!(sim.fork().is_none());
}
