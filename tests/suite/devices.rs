//! Dynamic resource allocation, beyond what the recordings show: the search's short cuts and bound,
//! later releases, what-ifs, links, refusals, and what is not simulated.

use schedlab::analysis::{AnswerBody, Question, StepResult};
use schedlab::base::SourceFile;
use schedlab::framework::Random;
use schedlab::load::{Options, load};
use schedlab::report::json;
use schedlab::share::redact::redact;
use schedlab::sim::Sim;
use schedlab::trace::Held;
use serde_json::{Value, json};

use crate::support::*;

const CLASS: &str = "{kind: DeviceClass, metadata: {name: gpu}}";
const ONE: &str = "requests: [{name: gpu, exactly: {deviceClassName: gpu}}]";
const FROM_TEMPLATE: &str = "resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]";
const NO_FIT: &str = "cannot allocate all claims";

/// `fields` gives each device the rest of its fields, in flow style.
fn slice(node: &str, count: usize, fields: impl Fn(usize) -> String) -> String {
    let device = |index| format!("{{name: gpu-{index}, {}}}, ", fields(index));
    format!(
        "{{kind: ResourceSlice, metadata: {{name: {node}-gpus}}, spec: {{driver: example.com, \
         nodeName: {node}, pool: {{name: {node}, resourceSliceCount: 1}}, devices: [{}]}}}}",
        String::from_iter((0..count).map(device))
    )
}

fn gpus(node: &str, count: usize) -> String {
    slice(node, count, |index| {
        format!("attributes: {{numa: {{int: {}}}}}", index % 2)
    })
}

fn claim(devices: &str) -> String {
    format!("{{kind: ResourceClaim, metadata: {{name: gpu}}, spec: {{devices: {{{devices}}}}}}}")
}

fn template(devices: &str) -> String {
    format!(
        "{{kind: ResourceClaimTemplate, metadata: {{name: gpu}}, \
         spec: {{spec: {{devices: {{{devices}}}}}}}}}"
    )
}

fn exactly(fields: &str) -> String {
    format!("requests: [{{name: gpu, exactly: {{deviceClassName: gpu, {fields}}}}}]")
}

fn selecting(expression: &str) -> String {
    exactly(&format!(
        "selectors: [{{cel: {{expression: '{expression}'}}}}]"
    ))
}

fn user(name: &str) -> String {
    pod(
        name,
        "1",
        "resourceClaims: [{name: gpu, resourceClaimName: gpu}]",
    )
}

fn trainers(replicas: usize) -> String {
    workload(
        "Deployment",
        "train",
        &format!("replicas: {replicas}"),
        "100m",
        FROM_TEMPLATE,
    )
}

fn on(release: &str) -> String {
    scenario(&format!("kubernetes: '{release}'"))
}

/// The first attempt of the first pod, as the command prints it.
fn first_attempt(documents: &[&str], has_short_cuts: bool) -> Value {
    let file = SourceFile::new("test.yaml", documents.join("\n---\n"));
    let (scenario, problems) = load(&[file], Options::default());
    let scenario = scenario.unwrap_or_else(|| panic!("{problems:#?}"));
    let sim = match has_short_cuts {
        true => Sim::new(&scenario).keeping_scores(),
        false => Sim::new(&scenario).keeping_scores().without_fast_paths(),
    };
    let sim = sim.run_until(Default::default());
    json::pod(&sim, 0, &sim.trace().pods[0])["attempts"][0].take()
}

/// The devices that pod p gets, or its message.
fn outcome(documents: &[&str]) -> String {
    let attempt = first_attempt(documents, true);
    let claims = attempt["allocations"].as_object().into_iter().flatten();
    let results = claims.flat_map(|it| it.1.as_array().unwrap());
    let devices = Vec::from_iter(results.map(|it| it["device"].as_str().unwrap())).join(" ");
    attempt["message"].as_str().map_or(devices, str::to_owned)
}

fn why_not_simulated(run: &Run) -> &str {
    assert_eq!(run.node("p"), "");
    run.diagnostic("pod default/p is not simulated");
    match &run.pod("p").held {
        Some(Held::NotSimulated(why)) => why,
        other => panic!("{other:?}"),
    }
}

/// A node of up to nine devices, and a pod whose claims have every feature, in a few sizes.
fn random_case(random: &mut Random, release: &str) -> Vec<String> {
    let mut one = |choices: &[Value]| choices[random.below(choices.len())].clone();
    let rarely = |value: Value| [vec![Value::Null; 5], vec![value]].concat();
    let numbers = |range: std::ops::Range<i64>| Vec::from_iter(range.map(Value::from));
    let has_counters = one(&rarely(true.into())) == true && release != "1.32";
    let mut devices = Vec::new();
    for index in 0..one(&numbers(6..10)).as_i64().unwrap() {
        let uses =
            json!([{"counterSet": "all", "counters": {"x": {"value": one(&numbers(1..4))}}}]);
        let mut device = json!({
            "name": format!("gpu-{index}"),
            "attributes": {
                "numa": {"int": one(&numbers(0..2))},
                "size": {"int": one(&numbers(0..4))},
            },
            "capacity": {"memory": {"value": 4}},
            "taints": one(&rarely(json!([{"key": "hot", "effect": "NoSchedule"}]))),
            "consumesCounters": has_counters.then_some(uses),
        });
        if index > 6 {
            device["allowMultipleAllocations"] = one(&rarely(true.into()));
            device["attributes"]["size"] = one(&[json!({"int": 1}), json!({"string": "big"})]);
        }
        devices.push(device);
    }
    let counters = json!([{"name": "all", "counters": {"x": {"value": 11}}}]);
    let mut slices = vec![json!({"devices": devices})];
    match release {
        _ if !has_counters => {}
        "1.33" | "1.34" => slices[0]["sharedCounters"] = counters,
        _ => slices.push(json!({"sharedCounters": counters})),
    }
    let pool = json!({"name": "a", "resourceSliceCount": slices.len()});
    let mut documents = Vec::new();
    for (index, mut spec) in slices.into_iter().enumerate() {
        (spec["driver"], spec["nodeName"], spec["pool"]) =
            ("x.io".into(), "a".into(), pool.clone());
        let metadata = json!({"name": format!("s{index}")});
        documents.push(json!({"kind": "ResourceSlice", "metadata": metadata, "spec": spec}));
    }
    for name in ["first", "second"] {
        let mut requests = Vec::new();
        for name in &["a", "b"][..one(&numbers(1..3)).as_u64().unwrap() as usize] {
            let has_alternatives = one(&rarely(true.into())) == true && release != "1.32";
            let mut wanted = |name: &str| {
                let test =
                    one(&["!= 9", "!= 9", "!= 0", "!= 1", "in [0, 1]", "> 0"].map(Value::from));
                let test = format!("device.attributes['x.io'].size {}", test.as_str().unwrap());
                let mode = one(&[rarely("All".into()), rarely(Value::Null)].concat());
                json!({
                    "name": name, "deviceClassName": "gpu", "allocationMode": mode,
                    "count": one(&numbers(1..4)), "selectors": [{"cel": {"expression": test}}],
                    "adminAccess": one(&[rarely(true.into()), rarely(Value::Null)].concat()),
                    "capacity": one(&rarely(json!({"requests": {"memory": 2}}))),
                })
            };
            requests.push(match has_alternatives {
                true => json!({"name": name, "firstAvailable": [wanted("x"), wanted("y")]}),
                false => json!({"name": name, "exactly": wanted("")}),
            });
        }
        let constraints = one(&[
            json!([]),
            json!([]),
            json!([{"matchAttribute": "x.io/numa"}]),
            json!([{"matchAttribute": "x.io/numa", "requests": ["a"]}]),
            json!([{"distinctAttribute": "x.io/size", "requests": ["a"]}]),
        ]);
        let spec = json!({"devices": {"requests": requests, "constraints": constraints}});
        documents.push(json!({"kind": "ResourceClaim", "metadata": {"name": name}, "spec": spec}));
    }
    let gates = match release {
        "1.32" => "DynamicResourceAllocation: true, DRAAdminAccess: true",
        "1.33" => {
            "DynamicResourceAllocation: true, DRAAdminAccess: true, DRAPrioritizedList: true, \
                   DRAPartitionableDevices: true, DRADeviceTaints: true"
        }
        _ => "DRAPartitionableDevices: true, DRADeviceTaints: true, DRAConsumableCapacity: true",
    };
    let entries = "resourceClaims: [{name: a, resourceClaimName: first}, \
                   {name: b, resourceClaimName: second}]";
    let rest = [
        scenario(&format!(
            "kubernetes: '{release}', featureGates: {{{gates}}}"
        )),
        CLASS.to_owned(),
        nodes("a"),
        pod("p", "1", entries),
    ];
    rest.into_iter()
        .chain(documents.iter().map(Value::to_string))
        .collect()
}

#[test]
fn the_short_cuts_give_the_answer_of_trying_every_permutation() {
    let (mut placed, mut rejected) = (0, 0);
    for release in ["1.32", "1.33", "1.34", "1.35", "1.36"] {
        for seed in 0..400 {
            let case = random_case(&mut Random::for_attempt(seed, release, 0), release);
            let case = Vec::from_iter(case.iter().map(String::as_str));
            let plain = first_attempt(&case, false);
            let message = plain["message"].as_str().unwrap_or_default();
            if !message.contains("takes more than") {
                assert_eq!(
                    first_attempt(&case, true),
                    plain,
                    "{}",
                    case.join("\n---\n")
                );
                placed += usize::from(message.is_empty());
                rejected += usize::from(message.contains(NO_FIT));
            }
        }
    }
    assert!(placed > 300 && rejected > 300, "{placed} and {rejected}");
}

#[test]
fn a_search_too_long_for_permutations_has_an_answer() {
    let ask = |devices: &str| {
        outcome(&[
            CLASS,
            &nodes("a"),
            &gpus("a", 40),
            &claim(devices),
            &user("p"),
        ])
    };
    let aligned = "constraints: [{matchAttribute: example.com/numa}]";
    assert!(ask(&format!("{}, {aligned}", exactly("count: 21"))).contains(NO_FIT));
    // The second request needs all 20 of the even devices, which the first would take half of.
    let greedy = "requests: [{name: any, exactly: {deviceClassName: gpu, count: 12}}, \
        {name: even, exactly: {deviceClassName: gpu, count: 20, \
        selectors: [{cel: {expression: 'device.attributes[\"example.com\"].numa == 0'}}]}}]";
    let devices = (1..24).step_by(2).chain((0..40).step_by(2));
    assert_eq!(
        ask(greedy),
        Vec::from_iter(devices.map(|it| format!("gpu-{it}"))).join(" ")
    );
}

#[test]
fn a_search_that_kube_scheduler_may_not_finish_gets_a_warning() {
    let warning = |header: &str, free: usize, devices: &str| {
        let run = open(&[
            header,
            CLASS,
            &nodes("a"),
            &gpus("a", free),
            &claim(devices),
            &user("p"),
        ]);
        let mut said = run.diagnostics().iter().map(|it| it.message.clone());
        said.find(|it| {
            it.contains("may not finish the search for ResourceClaim default/gpu on node a")
        })
    };
    let one_too_many = |header: &str, free: usize| {
        warning(header, free, &exactly(&format!("count: {}", free + 1)))
    };
    assert_eq!(one_too_many(&on("1.34"), 7), None);
    assert!(
        one_too_many(&on("1.34"), 12)
            .unwrap()
            .ends_with("rejects the node after 10s")
    );
    // From 1.36 it tries sets, not permutations.
    assert_eq!(one_too_many(&on("1.36"), 12), None);
    assert!(
        one_too_many(&on("1.36"), 31)
            .unwrap()
            .ends_with("in an error after 10s")
    );
    let waiting = |time: &str| {
        let args = format!("{{name: DynamicResources, args: {{filterTimeout: {time}}}}}");
        config(&format!("profiles: [{{pluginConfig: [{args}]}}]"))
    };
    assert_eq!(one_too_many(&waiting("24h"), 12), None);
    assert!(
        one_too_many(&waiting("0s"), 12)
            .unwrap()
            .contains("has no timeout")
    );

    // Both fit. Upstream gets the second only after every choice that takes an even device.
    let even = "{name: even, exactly: {deviceClassName: gpu, count: 12, selectors: \
                [{cel: {expression: 'device.attributes[\"example.com\"].numa == 0'}}]}}";
    let any = "{name: any, exactly: {deviceClassName: gpu, count: 12}}";
    assert_eq!(
        warning(&on("1.34"), 24, &format!("requests: [{even}, {any}]")),
        None
    );
    assert!(warning(&on("1.34"), 24, &format!("requests: [{any}, {even}]")).is_some());
}

#[test]
fn a_tie_on_1_35_and_a_pod_that_1_36_would_bind_in_parallel_are_named() {
    let says = |documents: &[&str], words: &str| {
        let run = open(documents);
        (run.diagnostics().iter()).any(|it| it.message.contains(words))
    };
    let (tie, plain) = ("the seed broke a tie for default/p", pod("p", "1", ""));
    assert!(says(&[&on("1.35"), &nodes("a b"), &plain], tie));
    assert!(!says(&[&on("1.35"), &nodes("a"), &plain], tie));
    assert!(!says(&[&on("1.34"), &nodes("a b"), &plain], tie));

    let mount = "volumes: [{name: v, persistentVolumeClaim: {claimName: v}}]";
    let world = [
        CLASS,
        &nodes("a"),
        &gpus("a", 1),
        &claim(ONE),
        "{kind: StorageClass, metadata: {name: s}, provisioner: x.io, \
         volumeBindingMode: WaitForFirstConsumer}",
        "{kind: PersistentVolumeClaim, metadata: {name: v}, spec: {storageClassName: s, \
         accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
    ]
    .join("\n---\n");
    let both = user("p").replace("resourceClaims", &format!("{mount}, resourceClaims"));
    let in_turn = "pod default/p has its volumes and its ResourceClaims bound in turn";
    assert!(says(&[&on("1.36"), &world, &both], in_turn));
    assert!(!says(&[&on("1.35"), &world, &both], in_turn));
    assert!(!says(
        &[&on("1.36"), &world, &pod("p", "1", mount)],
        in_turn
    ));
}

#[test]
fn a_search_that_reaches_its_bound_is_not_simulated() {
    let uses = "consumesCounters: [{counterSet: all, counters: {x: {value: 1}}}]";
    let counters = "sharedCounters: [{name: all, counters: {x: {value: 19}}}], devices:";
    let run = open(&[
        &scenario("featureGates: {DRAPartitionableDevices: true}"),
        CLASS,
        &nodes("a"),
        &slice("a", 40, |_| uses.to_owned()).replace("devices:", counters),
        &claim(&exactly("count: 20")),
        &user("p"),
    ]);
    let why = why_not_simulated(&run);
    assert!(
        why.contains("default/gpu takes more than 1000000 steps"),
        "{why}"
    );
}

#[test]
fn what_is_not_simulated_is_named() {
    let (node, pod) = (nodes("a"), user("p"));
    let with_url = claim(&selecting("isURL(device.driver)"));
    let run = open(&[CLASS, &node, &gpus("a", 1), &with_url, &pod]);
    assert!(why_not_simulated(&run).contains("selector of ResourceClaim default/gpu"));

    let dumped = pod.replace(
        "metadata: {",
        "metadata: {uid: u, creationTimestamp: '2025-01-01T00:00:00Z', ",
    );
    assert!(why_not_simulated(&open(&[&node, &dumped])).contains("the dump has no DeviceClass"));
    assert!(why_not_simulated(&open(&[&on("1.33"), &node, &dumped])).contains("gate"));

    let old = "{apiVersion: resource.k8s.io/v1alpha2, kind: ResourceClaim, \
               metadata: {name: gpu, uid: u}, spec: {resourceClassName: gpu}}";
    open(&[&node, old, &pod])
        .diagnostic("ResourceClaim default/gpu is in resource.k8s.io/v1alpha2");

    let quota = "{kind: ResourceQuota, metadata: {name: q}, \
                 spec: {hard: {gpu.deviceclass.resource.k8s.io/devices: 1}}}";
    assert_eq!(
        open(&[&node, quota]).diagnostic("which is not simulated").1,
        "q"
    );

    let failing = slice("a", 1, |_| {
        "taints: [{key: hot, effect: NoExecute}]".to_owned()
    });
    let header = scenario(&format!(
        "kubernetes: '1.36', events: [{{at: 9s, patch: {failing}}}]"
    ));
    open(&[&header, CLASS, &node, &gpus("a", 1), &claim(ONE), &pod])
        .diagnostic("pod default/p would be evicted for a NoExecute taint on device");
}

#[test]
fn a_driver_is_taken_to_meet_the_binding_conditions_unless_an_event_plays_it() {
    let conditions = "bindingConditions: [Attached], bindingFailureConditions: [Broken]";
    let slow = slice("a", 1, |_| conditions.to_owned());
    let world = [CLASS, &nodes("a"), &slow, &claim(ONE), &user("p")].join("\n---\n");
    let run = open(&[&on("1.36"), &world]);
    assert_eq!(run.node("p"), "a");
    run.diagnostic("waits for the bindingConditions of device example.com/a/gpu-0");

    let first_error = |condition: &str| {
        let header = scenario(&format!(
            "kubernetes: '1.36', events: [{{at: 9s, patch: {{kind: ResourceClaim, metadata: \
             {{name: gpu}}, status: {{devices: [{{driver: example.com, pool: a, device: gpu-0, \
             conditions: [{{type: {condition}, status: 'True', reason: Slot}}]}}]}}}}}}]"
        ));
        let impatient = config(
            "profiles: [{pluginConfig: [{name: DynamicResources, args: {bindingTimeout: 30s}}]}]",
        );
        let run = open(&[&header, &impatient, &world]);
        let attempts = &run.pod("p").attempts;
        (
            attempts[0].message.clone().unwrap(),
            attempts[1].time.seconds(),
        )
    };
    let failed = |why: &str| format!("running PreBind plugin \"DynamicResources\": {why}");
    assert_eq!(
        first_error("Broken"),
        (
            failed("device binding failed: claim=gpu, reason=Slot, message=\"\""),
            12.0
        )
    );
    assert_eq!(
        first_error("Other"),
        (failed("device binding timeout: claim=gpu"), 32.0)
    );
}

#[test]
fn within_a_pool_a_slice_with_binding_conditions_goes_last_only_before_1_36() {
    let slow = slice("a", 1, |_| {
        "bindingConditions: [A], bindingFailureConditions: [B]".into()
    });
    let at_hand = gpus("a", 1)
        .replace("a-gpus", "later")
        .replace("gpu-0", "at-hand");
    let pool = format!("{slow}\n---\n{at_hand}").replace("Count: 1", "Count: 2");
    let waits = |release: &str| {
        let gate = "featureGates: {DRADeviceBindingConditions: true}";
        let header = scenario(&format!("kubernetes: '{release}', {gate}"));
        let run = open(&[&header, CLASS, &nodes("a"), &pool, &claim(ONE), &user("p")]);
        (run.diagnostics().iter()).any(|it| it.message.contains("waits for the bindingConditions"))
    };
    assert_eq!(["1.35", "1.36"].map(waits), [false, true]);
}

#[test]
fn a_taint_rule_is_named_wherever_it_counts_and_travels_in_a_link() {
    let rule = "{apiVersion: resource.k8s.io/v1beta2, kind: DeviceTaintRule, metadata: {name: r}, \
                spec: {deviceSelector: {device: gpu-0}, taint: {key: hot, effect: NoSchedule}}}";
    let gated = scenario("kubernetes: '1.36', featureGates: {DRADeviceTaintRules: true}");
    let world = [CLASS, &nodes("a"), &gpus("a", 2), &user("p")].join("\n---\n");
    let applied = format!("{{kind: Apply, manifests: [{rule}]}}");
    for given in [rule, &applied] {
        let text = [&gated, &world, &claim(ONE), given].join("\n---\n");
        let shared = redact(&[SourceFile::new("test.yaml", text)]).unwrap();
        assert_eq!(outcome(&[&shared.files[0].text]), "gpu-1");
    }

    let run = open(&[&gated, &world, &claim(&exactly("count: 2")), rule]);
    let AnswerBody::Devices(devices) = run.ask(Question::Devices).body else {
        panic!("no devices");
    };
    let cause = &devices.waiting[0].shortfall.cause;
    assert!(
        cause.ends_with("(tainted hot:NoSchedule by DeviceTaintRule r)"),
        "{cause}"
    );

    let run = open(&[&on("1.36"), &world, &claim(&exactly("count: 2")), rule]);
    assert_eq!(run.node("p"), "a");
    assert_eq!(run.diagnostic("DeviceTaintRule r taints nothing").1, "r");
}

#[test]
fn a_running_pod_keeps_its_allocated_claim_and_is_named_if_it_has_none() {
    let running = pod(
        "old",
        "4",
        "nodeName: a, resourceClaims: [{name: x, resourceClaimName: gpu}]",
    );
    let allocated = claim(ONE).replace(
        "spec:",
        "status: {allocation: {devices: {results: \
         [{driver: example.com, pool: a, device: gpu-0}]}, \
         nodeSelector: {nodeSelectorTerms: [{matchFields: \
         [{key: metadata.name, operator: In, values: [a]}]}]}}}, spec:",
    );
    let world = [
        CLASS,
        &nodes("a b"),
        &gpus("a", 1),
        &gpus("b", 1),
        &running,
        &user("p"),
    ];
    let run = open(&[&world.join("\n---\n"), &allocated]);
    assert!(run.message("p").contains("still not schedulable"));
    let run = open(&[&world[..5].join("\n---\n"), &claim(ONE)]);
    assert_eq!(run.diagnostic("so it holds no device").1, "old");
}

#[test]
fn later_releases_pass_over_faulty_pools_and_score_alternatives() {
    let ask = |release, slices: &str| {
        outcome(&[
            &on(release),
            CLASS,
            &nodes("a"),
            slices,
            &claim(ONE),
            &user("p"),
        ])
    };
    let half = gpus("a", 1).replace("resourceSliceCount: 1", "resourceSliceCount: 2");
    assert_eq!(ask("1.34", &half), "gpu-0");
    assert!(ask("1.35", &half).contains(NO_FIT));
    let with = |other: String| format!("{half}\n---\n{}", other.replace("a-gpus", "more"));
    assert_eq!(
        ask("1.35", &with(half.replace("nodeName: a", "nodeName: b"))),
        "gpu-0"
    );
    assert!(ask("1.34", &with(half.clone())).ends_with("duplicate device name gpu-0"));
    assert!(ask("1.35", &with(half.clone())).contains("1 invalid resource pools were encountered"));

    let either = claim(
        "requests: [{name: gpu, firstAvailable: \
         [{name: two, deviceClassName: gpu, count: 2}, {name: one, deviceClassName: gpu}]}]",
    );
    let world = [
        &on("1.35"),
        CLASS,
        &nodes("a b"),
        &gpus("a", 1),
        &gpus("b", 2),
        &either,
        &user("p"),
    ];
    let scores = &first_attempt(&world, true)["scores"];
    // 7 and 8 points, scaled to 87 and 100, at a weight of 2.
    assert_eq!(
        ["a", "b"].map(|it| &scores[it]["plugins"]["DynamicResources"]),
        [174, 200]
    );
}

#[test]
fn distinct_attribute_compares_values_only_from_1_35_and_1_34_says_so() {
    let apart = "constraints: [{distinctAttribute: example.com/numa}]";
    let alike = slice("a", 3, |it| {
        format!("attributes: {{numa: {{int: {}}}}}", it / 2)
    });
    let wanted = claim(&format!("{}, {apart}", exactly("count: 2")));
    let world = [CLASS, &nodes("a"), &alike, &wanted, &user("p")].join("\n---\n");
    let [old, new] = ["1.34", "1.35"].map(|release| {
        scenario(&format!(
            "kubernetes: '{release}', featureGates: {{DRAConsumableCapacity: true}}"
        ))
    });
    assert_eq!(outcome(&[&old, &world]), "gpu-0 gpu-1");
    assert_eq!(open(&[&old, &world]).diagnostic("known bug").1, "gpu");
    assert_eq!(outcome(&[&new, &world]), "gpu-0 gpu-2");
}

#[test]
fn on_1_36_a_class_serves_extended_resources_and_init_containers_reuse_them() {
    let wanting = |name: &str| {
        let asks =
            |count| format!("[{{name: c{count}, resources: {{limits: {{{name}: {count}}}}}}}]");
        format!(
            "{{kind: Pod, metadata: {{name: p}}, spec: {{initContainers: {}, containers: {}}}}}",
            asks(3),
            asks(2)
        )
    };
    let class =
        "{kind: DeviceClass, metadata: {name: gpu}, spec: {extendedResourceName: x.io/gpu}}";
    let node = nodes("a").replace("pods: 110", "pods: 110, x.io/gpu: 0");
    for name in ["x.io/gpu", "deviceclass.resource.kubernetes.io/gpu"] {
        let ask = |release| outcome(&[&on(release), class, &node, &gpus("a", 3), &wanting(name)]);
        assert_eq!(ask("1.36"), "gpu-0 gpu-1 gpu-2");
        assert!(ask("1.35").contains("Insufficient"));
    }
}

#[test]
fn a_claim_is_in_flight_while_its_pod_waits_and_is_free_again_if_that_fails() {
    let run = open(&[
        &config(
            "profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}, \
                 queueSort: {disabled: [{name: PrioritySort}]}}}]",
        ),
        "{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: g}, \
         spec: {minMember: 2}}",
        CLASS,
        &nodes("a"),
        &gpus("a", 1),
        &claim(ONE),
        &template(ONE),
        &[user("one"), user("two")]
            .map(|it| it.replace("labels: {", "labels: {scheduling.x-k8s.io/pod-group: g"))
            .join("\n---\n"),
        &scenario(&format!(
            "events: [{}, {}, {{at: 2m, create: {}}}]",
            delete("90s", "Pod", "one"),
            delete("90s", "Pod", "two"),
            pod("late", "1", FROM_TEMPLATE)
        )),
    ]);
    assert!(
        run.message("two")
            .contains("default/gpu is in the process of being allocated")
    );
    assert_eq!(run.node("late"), "a");
}

#[test]
fn a_pod_that_is_taken_off_its_node_gives_up_its_devices() {
    let held = claim(ONE).replace(
        "spec:",
        "status: {reservedFor: [{resource: pods, name: p}], allocation: {devices: {results: \
         [{driver: example.com, pool: a, device: gpu-0}]}, nodeSelector: {nodeSelectorTerms: \
         [{matchFields: [{key: metadata.name, operator: In, values: [a]}]}]}}}, spec:",
    );
    let running = user("p").replace("resourceClaims", "nodeName: a, resourceClaims");
    let east = node_with("a", "topology.kubernetes.io/zone: east", "");
    let world = [
        CLASS,
        &east,
        &nodes("b c"),
        &gpus("a", 1),
        &gpus("c", 1),
        &held,
        &running,
    ];
    for change in [
        "{kind: WhatIf, drain: [a]}",
        "{kind: WhatIf, loseZones: [east]}",
        &scenario(&format!(
            "events: [{}, {{at: 9s, create: {}}}]",
            delete("5s", "Node", "a"),
            user("p")
        )),
    ] {
        let run = open(&[&world.join("\n---\n"), change]);
        assert_eq!(
            (run.node("p"), run.pod("p").attempts.len()),
            ("c", 1),
            "{change}"
        );
    }
}

#[test]
fn a_new_node_brings_the_devices_of_the_one_that_it_is_like() {
    let agent = workload("DaemonSet", "agent", "", "100m", FROM_TEMPLATE);
    let ask = |replicas, more: &str, question| {
        let world = [
            CLASS,
            &nodes("a b"),
            &gpus("b", 3),
            &template(ONE),
            &trainers(replicas),
            more,
        ];
        open(&world).ask(question).body
    };
    for (more, to_add) in [("", 2), (agent.as_str(), 4)] {
        let AnswerBody::Capacity(capacity) = ask(9, more, Question::Capacity) else {
            panic!("no capacity");
        };
        assert_eq!(
            capacity.pools.iter().map(|it| it.to_add).sum::<usize>(),
            to_add
        );
    }
    let (nodes, surge) = (String::new(), 1);
    let AnswerBody::Maintenance(roll) = ask(3, "", Question::Roll { nodes, surge }) else {
        panic!("no roll");
    };
    assert_eq!(
        Vec::from_iter(roll.steps.iter().map(|it| it.result)),
        [StepResult::Safe; 2]
    );
}

#[test]
fn a_link_keeps_what_the_allocator_reads_and_leaves_out_a_drivers_config() {
    let secret = "config: [{opaque: {parameters: {key: hunter2}}}]";
    let wanted = "requests: [{name: gpu, deviceClassName: gpu, count: 2}], \
                  constraints: [{matchAttribute: example.com/numa}]";
    let beta = slice("a", 4, |it| {
        format!("basic: {{attributes: {{numa: {{int: {}}}}}}}", it % 2)
    });
    let world = [
        CLASS,
        &nodes("a"),
        &beta,
        &template(&format!("{wanted}, {secret}")),
        &trainers(1),
    ];
    let shared = redact(&[SourceFile::new("test.yaml", world.join("\n---\n"))]).unwrap();
    let text = &shared.files[0].text;
    assert!(!text.contains("hunter2"));
    assert_eq!(outcome(&[text]), "gpu-0 gpu-2");
}

/// The words are those of kube-apiserver 1.34.3.
#[test]
fn faulty_objects_get_the_api_servers_refusal() {
    let attribute = |text: &'static str| slice("a", 1, move |_| format!("attributes: {{{text}}}"));
    for (object, words) in [
        (
            claim(&exactly("count: -1")),
            "exactly.count: Invalid value: -1: must be greater than zero",
        ),
        (
            claim(&exactly("count: 2, allocationMode: All")),
            "Invalid value: 2: must not be specified when allocationMode is 'All'",
        ),
        (
            claim("requests: [{name: gpu}]"),
            "requests[0]: Required value: exactly one of `exactly` or `firstAvailable` is required",
        ),
        (
            claim(&exactly("adminAccess: true")),
            "requests[0].adminAccess: Forbidden: admin access to devices requires the \
             `resource.kubernetes.io/admin-access: true` label on the containing namespace",
        ),
        (
            claim(&format!("{ONE}, constraints: [{{matchAttribute: numa}}]")),
            "constraints[0].matchAttribute: Invalid value: \"numa\": must include a domain",
        ),
        (
            claim(&format!(
                "{ONE}, constraints: [{{requests: [nic], matchAttribute: a.io/b}}]"
            )),
            "constraints[0].requests[0]: Invalid value: \"nic\": must be the name of a request",
        ),
        (
            template(&selecting("device.driver ==")),
            "spec.spec.devices.requests[0].exactly.selectors[0].cel.expression: Invalid value: \
             \"device.driver ==\": compilation failed",
        ),
        (
            gpus("a", 129),
            "spec.devices: Too many: 129: must have at most 128 items",
        ),
        (
            gpus("a", 2).replace("gpu-1", "gpu-0"),
            "spec.devices[1].name: Duplicate value: \"gpu-0\"",
        ),
        (
            gpus("a", 1).replace("nodeName: a", "nodeName: a, allNodes: true"),
            "spec: Invalid value: \"{`nodeName`, `allNodes`}\": exactly one of `nodeName`, \
             `nodeSelector`, `allNodes`, `perDeviceNodeSelection` is required, but multiple",
        ),
        (
            gpus("a", 1).replace("Count: 1", "Count: 0"),
            "spec.pool.resourceSliceCount: Invalid value: 0: must be greater than zero",
        ),
        (
            attribute("a: {}"),
            "attributes[a]: Required value: exactly one value must be specified",
        ),
        (
            attribute("a: {version: '1.2'}"),
            "must be a string compatible with semver.org spec 2.0.0",
        ),
        (
            attribute("a-b: {int: 1}"),
            "Invalid value: \"a-b\": a valid C identifier must start",
        ),
        (
            pod("p", "1", "resourceClaims: [{name: g}]"),
            "must specify one of: `resourceClaimName`, `resourceClaimTemplateName`",
        ),
    ] {
        let run = open(&[&nodes("a"), &object]);
        let message = &run.diagnostic(words).0.message;
        assert!(
            message.starts_with("a real API server would refuse this"),
            "{message}"
        );
    }
    let sound = open(&[
        CLASS,
        &nodes("a"),
        &gpus("a", 1),
        &template(ONE),
        &trainers(1),
    ]);
    assert_eq!(sound.diagnostics(), []);
}
