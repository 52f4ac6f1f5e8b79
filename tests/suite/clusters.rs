//! Replays the recordings of whole clusters, whose format is in `tests/reference/README.md`.
//! `SCHEDLAB_CLUSTERS=FILE` replays others.
#![cfg(not(target_arch = "wasm32"))]

use std::collections::{BTreeMap, BTreeSet};

use regex_lite::Regex;
use schedlab::api::{Key, Kind};
use schedlab::base::{SimTime, SourceFile, Span, Sym, sym};
use schedlab::load::{Options, apply, load};
use schedlab::scenario::{Command, Event, Operation};
use schedlab::sim::{Sim, WorkloadState};
use schedlab::yaml::Value as Document;
use serde_json::{Value, json};

use crate::replay::{json_lines, list};

fn recorded(file: &str) -> Vec<Value> {
    json_lines(&std::fs::read(file).unwrap())
}

/// Where a case says that the real cluster had a random choice, one of this many seeds has to make the same.
const SEEDS: u64 = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Start {
    /// The objects as typed, and then the steps that set the cluster up.
    Manifests,
    /// What kubectl printed once it was set up.
    Dump,
}

fn identity(object: &Value) -> (Kind, Key) {
    let kind = Kind::parse(object["kind"].as_str().unwrap(), None).unwrap();
    let namespace = object["metadata"]["namespace"]
        .as_str()
        .unwrap_or("default");
    let name = sym(object["metadata"]["name"].as_str().unwrap());
    (
        kind,
        (sym(if kind.is_namespaced() { namespace } else { "" }), name),
    )
}

fn event(operation: Operation) -> Event {
    let (at, span) = (SimTime::ZERO, Span::default());
    Event {
        at,
        operation,
        span,
    }
}

/// `written` has each object as it was last written out.
fn take_step(
    sim: &mut Sim,
    step: &Value,
    written: &mut BTreeMap<(Kind, Key), Value>,
) -> Result<(), String> {
    let (verb, target) = step.as_object().unwrap().iter().next().unwrap();
    let name = || sym(target.as_str().unwrap());
    match verb.as_str() {
        "apply" if target["kind"] == "CronJob" => {
            let file = SourceFile::new("manifest.json", target.to_string());
            for object in load(&[file], Options::default()).0.unwrap().objects {
                sim.add_event(event(Operation::Create(object)));
            }
        }
        "apply" => {
            let id @ (kind, key) = identity(target);
            let before = written.insert(id, target.clone()).unwrap_or_default();
            let (live, manifest) = (
                sim.cluster().get(kind, key),
                Document::from_json(target, Span::default()),
            );
            let operation =
                apply::operation(kind, &manifest, live.as_ref().map(|it| (it, &before)));
            let operation = operation.map_err(|errors| errors[0].message.clone())?;
            sim.add_command(Command::Apply(vec![event(operation)]));
        }
        "patch" => {
            let (kind, key) = identity(target);
            sim.add_event(event(Operation::Patch(kind, key, target.clone())));
        }
        "delete" => {
            let (kind, key) = identity(target);
            sim.add_event(event(Operation::Delete(kind, key)));
        }
        "cordon" | "uncordon" => {
            let patch = json!({"spec": {"unschedulable": verb == "cordon"}});
            sim.add_event(event(Operation::Patch(
                Kind::Node,
                (Sym::default(), name()),
                patch,
            )));
        }
        "drain" => sim.add_command(Command::Drain {
            nodes: list(target)
                .iter()
                .map(|it| sym(it.as_str().unwrap()))
                .collect(),
            ignore_budgets: false,
        }),
        "failZone" => sim.add_command(Command::FailZones(vec![name()])),
        other => panic!("unknown step {other}"),
    }
    Ok(())
}

/// The recorder's kubelets register a node as Ready, unless it says otherwise.
fn registered(object: &Value) -> Value {
    let (mut object, ready) = (object.clone(), json!({"type": "Ready", "status": "True"}));
    let conditions = list(&object["status"]["conditions"]);
    if object["kind"] == "Node" && conditions.iter().all(|it| it["type"] != "Ready") {
        object["status"]["conditions"] = conditions.iter().cloned().chain([ready]).collect();
    }
    object
}

fn play(case: &Value, start: Start, seed: u64) -> Result<Value, String> {
    let (objects, setup) = match start {
        Start::Manifests => (list(&case["objects"]), list(&case["setup"])),
        Start::Dump => (list(&case["dump"]), &[][..]),
    };
    let objects: Vec<_> = objects.iter().map(registered).collect();
    let mut header = json!({"kind": "Scenario", "kubernetes": case["release"], "seed": seed});
    header["admission"] = list(&case["admission"]).into();
    let text: String = objects
        .iter()
        .chain([&header])
        .map(|it| format!("{it}\n"))
        .collect();
    let (scenario, problems) = load(&[SourceFile::new("case.json", text)], Options::default());
    let scenario = scenario.ok_or_else(|| problems[0].message.clone())?;
    let mut written = objects
        .iter()
        .map(|it| (identity(it), it.clone()))
        .collect();
    let mut sim = match seed {
        0 => Sim::new(&scenario).run(),
        _ => Sim::new(&scenario).picking_at_random().run(),
    };
    for step in setup.iter().chain(list(&case["changes"])) {
        // A command that does nothing waits for the cluster to come to rest.
        sim.add_command(Command::Apply(Vec::new()));
        sim = sim.run();
        take_step(&mut sim, step, &mut written)?;
        sim = sim.run();
    }
    Ok(ending(&sim, case))
}

fn workload(sim: &Sim, state: &WorkloadState) -> Value {
    thread_local!(static POD_NAME: Regex = Regex::new(r#"^(pods?|Pod) "[^"]*""#).unwrap());
    let (mut running, mut terminating, mut pending) = (0, 0, 0);
    let [mut nodes, mut zones] = <[BTreeMap<Sym, usize>; 2]>::default();
    let mut messages = BTreeSet::new();
    for &name in &state.pods {
        let pod = &sim.cluster().pod(name).unwrap().pod;
        if pod.metadata.is_terminating() {
            terminating += 1;
        } else if let Some(info) = sim.cluster().node_named(pod.spec.node_name) {
            running += 1;
            *nodes.entry(info.name()).or_default() += 1;
            info.node
                .zone()
                .inspect(|&zone| *zones.entry(zone).or_default() += 1);
        } else {
            pending += 1;
            let traced = sim.trace().pods.iter().rfind(|it| it.name == name).unwrap();
            let is_random = pod
                .metadata
                .controller()
                .is_some_and(|it| it.kind != "StatefulSet");
            let own_name = if is_random { &pod.metadata.name } else { "POD" };
            messages.extend(
                traced
                    .condition
                    .as_ref()
                    .map(|it| it.message.replace(own_name, "POD")),
            );
        }
    }
    let refusals = state.failed_create.iter();
    let refusals: Vec<_> = refusals
        .map(|it| POD_NAME.with(|name| name.replace(it, "$1 \"POD\"").into_owned()))
        .collect();
    json!({
        "running": running, "terminating": terminating, "pending": pending,
        "nodes": nodes, "zones": zones, "updated": state.updated,
        "messages": messages, "failedCreate": refusals,
    })
}

/// In the form of a case's `expected`.
fn ending(sim: &Sim, case: &Value) -> Value {
    let (cluster, mut ending) = (sim.cluster(), json!({}));
    for name in case["expected"]["workloads"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.keys())
    {
        ending["workloads"][name] = workload(sim, &WorkloadState::default());
    }
    for state in sim.workloads() {
        ending["workloads"][&state.name] = workload(sim, &state);
    }
    for budget in cluster.store.budgets.iter() {
        let mut status = json!(budget.status);
        status["expectedPods"] = status["expectedPods"].as_i64().unwrap_or(0).into();
        ending["budgets"][budget.metadata.full_name()] = status;
    }
    for info in cluster.nodes() {
        let taints = info
            .node
            .spec
            .taints
            .iter()
            .map(|it| format!("{}:{:?}", it.key, it.effect));
        ending["taints"][info.name().as_str()] = json!(taints.collect::<BTreeSet<_>>());
    }
    for claim in cluster.store.claims.iter() {
        ending["claims"][claim.metadata.full_name()] =
            json!(if claim.is_bound() { "Bound" } else { "Pending" });
    }
    let claims = || cluster.store.resource_claims.iter();
    let allocated = claims().filter(|it| it.status.allocation.is_some()).count();
    ending["resourceClaims"] =
        json!({"allocated": allocated, "pending": claims().count() - allocated});
    let mut nodes = sim.drained_nodes();
    let drains = list(&case["changes"]).iter().filter_map(|step| step.get("drain")).map(|named| {
        let nodes: Vec<_> = nodes.by_ref().take(list(named).len()).collect();
        let budgets = nodes.iter().flat_map(|it| &it.blocked_by).map(|it| format!("{}/{}", it.0, it.1));
        json!({"finished": nodes.iter().all(|it| it.finished_at.is_some()), "budgets": budgets.collect::<BTreeSet<_>>()})
    });
    ending["drains"] = drains.collect();
    ending
}

/// The recorded facts that `got` does not have. A workload's `nodes` and `zones` count as wholes.
fn differences(got: &Value, want: &Value, path: &str) -> Vec<String> {
    let below = |key: &str, got, want| differences(got, want, &format!("{path} {key}"));
    match want {
        Value::Object(facts) if !path.ends_with(" nodes") && !path.ends_with(" zones") => facts
            .iter()
            .flat_map(|(key, want)| below(key, &got[key], want))
            .collect(),
        Value::Array(drains) if path == " drains" => drains
            .iter()
            .enumerate()
            .flat_map(|(index, want)| below(&index.to_string(), &got[index], want))
            .collect(),
        _ if got == want => Vec::new(),
        _ => vec![format!("{path}: got {got}, the cluster has {want}")],
    }
}

fn check(case: &Value, start: Start) -> Result<(), String> {
    let faults = |seed| match play(case, start, seed) {
        Ok(got) => {
            let mut faults = differences(&got, &case["expected"], "");
            let all = got["workloads"].as_object().into_iter().flatten();
            let extra = all.filter(|(name, it)| {
                case["expected"]["workloads"].get(name).is_none() && it["running"] != 0
            });
            faults.extend(
                extra.map(|(name, _)| format!(" {name} runs, and the cluster has no such pods")),
            );
            faults
        }
        Err(refusal) => vec![format!(" refused: {refusal}")],
    };
    let seeds = if list(&case["chance"]).is_empty() {
        1
    } else {
        SEEDS
    };
    match (0..seeds).any(|seed| faults(seed).is_empty()) {
        true => Ok(()),
        false => Err(format!(
            "{} from {start:?}:\n {}",
            case["id"],
            faults(0).join("\n ")
        )),
    }
}

/// The number of cases. Panics unless each agrees from both starts.
fn replay(file: &str) -> usize {
    let cases = recorded(file);
    let both = |case| [Start::Manifests, Start::Dump].map(|start| check(case, start));
    let faults: Vec<_> = cases
        .iter()
        .flat_map(both)
        .filter_map(Result::err)
        .collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    cases.len()
}

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/clusters");

#[test]
fn every_corner_case_ends_as_on_a_real_cluster() {
    assert_eq!(replay(&format!("{FOLDER}/1.34-corners.jsonl.gz")), 266);
}

#[test]
fn workloads_that_need_devices_end_as_on_a_real_cluster() {
    assert_eq!(replay(&format!("{FOLDER}/1.34-device-claims.jsonl.gz")), 11);
}

#[test]
fn every_random_cluster_ends_as_a_real_one() {
    match std::env::var("SCHEDLAB_CLUSTERS") {
        Ok(file) => assert!(replay(&file) > 0),
        Err(_) => assert_eq!(replay(&format!("{FOLDER}/1.34-random.jsonl.gz")), 168),
    }
}

/// These are refused in other words: we give a field's path as it is written, know no difference
/// between an empty field and a missing one, or find a further fault.
const WORDED_OTHERWISE: [&str; 7] = [
    "taint-no-effect",
    "taint-unknown-effect",
    "node-negative-cpu",
    "toleration-no-key-no-operator",
    "deployment-empty-selector",
    "deployment-bad-label",
    "in-invalid-namespace",
];

/// Each of our errors must be in the API server's message. It may have more, since we stop sooner.
#[test]
fn a_manifest_is_refused_as_the_api_server_refuses_it() {
    let cases = recorded(&format!("{FOLDER}/1.34-refusals.jsonl.gz"));
    let fault = |case: &Value| {
        let header = json!({"kind": "Scenario", "admission": list(&case["admission"])});
        let applied = json!({"kind": "Apply", "manifests": [case["object"]]});
        let documents = list(&case["objects"]).iter().chain([&header, &applied]);
        let file = SourceFile::new(
            "case.json",
            documents.map(|it| format!("{it}\n")).collect::<String>(),
        );
        let problems = load(&[file], Options::default()).1;
        let errors: Vec<_> = problems
            .iter()
            .filter(|it| it.is_error())
            .map(|it| &it.message)
            .collect();
        let agrees = match case["expected"]["message"].as_str() {
            None => errors.is_empty(),
            Some(_)
                if WORDED_OTHERWISE
                    .iter()
                    .any(|it| case["id"].as_str().unwrap().ends_with(it)) =>
            {
                !errors.is_empty()
            }
            // No namespaces are given, so there is no telling that one is missing.
            Some(real) if real.starts_with("namespaces ") && errors.is_empty() => true,
            // Go's decoder has words of its own for a value of the wrong form.
            Some(real) if real.contains("cannot be handled as") => !errors.is_empty(),
            Some(real) => {
                let is_part = |ours: &&String| match ours
                    .split_once(" is invalid: ")
                    .or(ours.split_once(" is forbidden: "))
                {
                    Some((object, why)) => real.starts_with(object) && real.contains(why),
                    None => real.contains(*ours),
                };
                !errors.is_empty() && errors.iter().all(is_part)
            }
        };
        (!agrees).then(|| {
            format!(
                "{}:\n got {errors:?}\n not {}",
                case["id"], case["expected"]["message"]
            )
        })
    };
    let faults: Vec<_> = cases.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    assert_eq!(cases.len(), 235);
}
