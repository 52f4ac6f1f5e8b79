//! The indexes and caches that make a long run cheap change nothing in it.
#![cfg(not(target_arch = "wasm32"))]

use crate::support::*;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use schedlab::base::SourceFile;
use schedlab::load::{Options, load};
use schedlab::sim::Sim;
use schedlab::trace::Trace;

const ZONE: &str = "topology.kubernetes.io/zone";
const NODES: usize = 7;

fn node(number: usize, zone: usize) -> String {
    node_with(&format!("n{number}"), &format!("{ZONE}: z{zone}"), "")
}

/// Local ones, zonal ones, and some that any node reaches.
fn volumes() -> impl Iterator<Item = String> {
    let class = "{kind: StorageClass, metadata: {name: local}, \
        provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}";
    let volume = |number: usize| {
        let only_on = |key: &str, value: String| {
            format!(
                "nodeAffinity: {{required: {{nodeSelectorTerms: \
                 [{{matchExpressions: [{{key: {key}, operator: In, values: [{value}]}}]}}]}}}}"
            )
        };
        let place = match number % 5 {
            0 => String::new(),
            1 => only_on(ZONE, format!("z{}", number % 3)),
            _ => only_on("kubernetes.io/hostname", format!("n{}", number % NODES)),
        };
        format!(
            "{{kind: PersistentVolume, metadata: {{name: v{number}}}, spec: {{storageClassName: \
             local, accessModes: [ReadWriteOnce], capacity: {{storage: {}Gi}}, {place}}}}}",
            1 + number % 4
        )
    };
    (0..10).map(volume).chain([class.to_owned()])
}

fn workloads() -> impl Strategy<Value = Vec<String>> {
    let selector = "labelSelector: {matchLabels: {app: web}}";
    let wishes = vec![
        String::new(),
        "priority: 5".to_owned(),
        format!("nodeSelector: {{{ZONE}: z1}}"),
        format!(
            "topologySpreadConstraints: [{{maxSkew: 1, topologyKey: {ZONE}, \
             whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, {selector}}}]"
        ),
        format!(
            "affinity: {{podAntiAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: \
             [{{topologyKey: kubernetes.io/hostname, {selector}}}]}}}}"
        ),
    ];
    let claims = "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: local, \
        accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]";
    let of_a_set = vec![
        "",
        "podManagementPolicy: Parallel",
        "minReadySeconds: 4",
        claims,
    ];
    let of_daemons = vec![
        "",
        "updateStrategy: {rollingUpdate: {maxUnavailable: 40%}}",
        "updateStrategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}}",
    ];
    let wishes = [(); 3].map(|()| select(wishes.clone()));
    (1..70, 1..9, wishes, select(of_a_set), select(of_daemons)).prop_map(
        |(web, db, wishes, of_a_set, of_daemons)| {
            let of_a_set = format!("replicas: {db}, {of_a_set}");
            vec![
                workload(
                    "Deployment",
                    "web",
                    &format!("replicas: {web}"),
                    "900m",
                    &wishes[0],
                ),
                workload("StatefulSet", "db", &of_a_set, "1", &wishes[1]),
                workload("DaemonSet", "agent", of_daemons, "300m", &wishes[2]),
            ]
        },
    )
}

fn event() -> impl Strategy<Value = String> {
    (0..150, 0..12, 0..NODES + 2, 0..3usize).prop_map(|(second, sort, number, other)| {
        let patch = |kind, name: &str, labels: &str, rest: &str| {
            format!("patch: {{kind: {kind}, metadata: {{name: {name}, {labels}}}, {rest}}}")
        };
        let name = format!("n{number}");
        let (kind, owner) = [
            ("Deployment", "web"),
            ("StatefulSet", "db"),
            ("DaemonSet", "agent"),
        ][other];
        let effect = ["NoSchedule", "NoExecute", "PreferNoSchedule"][other];
        let ready = ["True", "False", "Unknown"][other];
        let operation = match sort {
            0 => format!("create: {}", node(number, other)),
            1 => format!("delete: {{kind: Node, metadata: {{name: {name}}}}}"),
            2 => patch("Node", &name, &format!("labels: {{{ZONE}: z{other}}}"), ""),
            3 => patch(
                "Node",
                &name,
                "",
                &format!("spec: {{taints: [{{key: t, effect: {effect}}}]}}"),
            ),
            4 => patch(
                "Node",
                &name,
                "",
                "spec: {taints: [], unschedulable: false}",
            ),
            5 => patch("Node", &name, "", "spec: {unschedulable: true}"),
            6 => patch(
                "Node",
                &name,
                "",
                &format!("status: {{conditions: [{{type: Ready, status: '{ready}'}}]}}"),
            ),
            7 => format!("delete: {{kind: Pod, metadata: {{name: db-{number}}}}}"),
            8 if kind != "DaemonSet" => {
                patch(kind, owner, "", &format!("spec: {{replicas: {number}}}"))
            }
            _ => patch(
                kind,
                owner,
                "",
                &format!("spec: {{template: {{metadata: {{annotations: {{at: '{second}'}}}}}}}}"),
            ),
        };
        format!("{{at: {second}s, {operation}}}")
    })
}

/// The plain path goes node by node, so it meets the plugins that reject a pod in another order.
/// That order decides which of them speaks for a wake-up.
fn story(sim: &Sim) -> Trace {
    let mut trace = sim.trace().clone();
    let attempts = trace.pods.iter_mut().flat_map(|pod| &mut pod.attempts);
    attempts.for_each(|attempt| attempt.rejected_by.sort());
    let wakes = trace.events.iter_mut().flat_map(|event| &mut event.wakes);
    wakes.for_each(|wake| wake.why.clear());
    trace
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn workloads_on_changing_nodes_run_as_on_the_plain_paths(
        mut documents in workloads(),
        events in prop::collection::vec(event(), 0..12),
        release in select(vec!["1.29", "1.34"]),
    ) {
        documents.push(scenario(&format!("kubernetes: '{release}', events: [{}]", events.join(", "))));
        documents.extend((0..NODES).map(|number| node(number, number % 3)).chain(volumes()));
        let files = [SourceFile::new("random.yaml", documents.join("\n---\n"))];
        let (scenario, diagnostics) = load(&files, Options::default());
        let scenario = scenario.unwrap_or_else(|| panic!("{diagnostics:?}"));
        let (fast, plain) = (Sim::new(&scenario).run(), Sim::new(&scenario).without_fast_paths().run());
        prop_assert_eq!(story(&fast), story(&plain));
        prop_assert_eq!(fast.warnings(), plain.warnings());
    }
}
