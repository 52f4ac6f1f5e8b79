//! Reads the `Scenario` document.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::node_template;
use super::objects::{decode_object, generate_name, identify};
use super::other_workloads::{caveat, workloads_of};
use super::own_documents::{decode_strictly, read_release};
use crate::api::{DeviceTaintRule, Kind, Object, SymMap};
use crate::base::limits::MAX_EVENTS;
use crate::base::{
    Diagnostic, Order, Problem, SimTime, Sym, listed, nearest, parse_go_duration, sym, uncoded,
};
use crate::config::Ties;
use crate::features::Behaviour;
use crate::lint::admission::PLUGINS;
use crate::scenario::{ANY_NODE, Event, Expectation, Operation, ScenarioDocument, full_pod_name};
use crate::yaml::{Data, Value};

/// The document's shape. What is ignored here is read from the tree, which has the positions.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Shape {
    api_version: IgnoredAny,
    kind: IgnoredAny,
    metadata: IgnoredAny,
    title: Option<String>,
    description: Option<String>,
    kubernetes: IgnoredAny,
    feature_gates: IgnoredAny,
    seed: i64,
    ties: SymMap<Vec<Sym>>,
    until: IgnoredAny,
    admission: Vec<String>,
    events: Vec<EventShape>,
    expect: Vec<ExpectationShape>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EventShape {
    at: IgnoredAny,
    create: IgnoredAny,
    patch: IgnoredAny,
    delete: IgnoredAny,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ExpectationShape {
    pod: IgnoredAny,
    workload: IgnoredAny,
    node: IgnoredAny,
}

impl ScenarioDocument {
    /// `source` is the text of the document's file.
    pub(crate) fn from_document(
        document: &Value,
        source: &str,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let Some(shape) = uncoded(problems, |it| decode_strictly::<Shape>(document, it)) else {
            return Self::default();
        };
        let mut header = Self {
            title: shape.title,
            description: shape.description,
            seed: shape.seed as u64,
            ..Self::default()
        };
        if let Some(version) = document.get("kubernetes") {
            header.release = uncoded(problems, |it| read_release(version, source, it));
            header.names_release = true;
        }
        header.until = document
            .get("until")
            .and_then(|until| {
                read_time(until)
                    .map_err(|error| problems.push(error.into()))
                    .ok()
            })
            .unwrap_or_default();
        let items = |key| document.get(key).map_or(&[][..], Value::items);
        header.events = read_events(items("events"), problems);
        header.events.order_by_key(|event| event.at);
        leave_phases_to_events(&mut header.events);
        header.expectations = items("expect")
            .iter()
            .filter_map(|entry| {
                read_expectation(entry)
                    .map_err(|error| problems.push(error.into()))
                    .ok()
            })
            .collect();
        header
    }
}

pub(super) fn read_ties(document: &Value) -> Ties {
    let entries = document.get("ties").map_or(&[][..], Value::entries);
    let nodes = |of: &Value| of.items().iter().filter_map(Value::text).map(sym).collect();
    let ties = (entries.iter()).map(|it| (full_pod_name(&it.key), nodes(&it.value)));
    Ties::new(ties.collect())
}

/// The admission plugins that a Scenario turns on.
pub(super) fn read_admission(
    document: &Value,
    problems: &mut Vec<Problem>,
) -> Option<Vec<Behaviour>> {
    let plugin = |value: &Value| {
        let name = value.text()?;
        let known = PLUGINS.iter().find(|it| it.0 == name);
        if known.is_none() {
            let names = PLUGINS.map(|it| it.0);
            let message = format!(
                "the admission plugins that can be turned on are {}",
                listed(names)
            );
            let error = Diagnostic::error(message).at(value.span);
            problems.push(
                nearest(name, names)
                    .into_iter()
                    .fold(error, Diagnostic::correct_to)
                    .into(),
            );
        }
        known.map(|it| it.1)
    };
    Some(
        document
            .get("admission")?
            .items()
            .iter()
            .filter_map(plugin)
            .collect(),
    )
}

/// A new volume becomes Available at once, unless the scenario plays that part with a later patch.
fn leave_phases_to_events(events: &mut [Event]) {
    let mut patched = Vec::new();
    for event in events.iter_mut().rev() {
        match &mut event.operation {
            Operation::Patch(Kind::PersistentVolume, key, patch)
                if patch["status"]["phase"].is_string() =>
            {
                patched.push(*key)
            }
            Operation::Create(Object::PersistentVolume(volume))
                if volume.status.phase.is_empty() && patched.contains(&volume.metadata.key()) =>
            {
                std::rc::Rc::make_mut(volume).status.phase = sym("Pending");
            }
            _ => {}
        }
    }
}

/// A Go duration, or a number of seconds.
fn read_time(value: &Value) -> Result<SimTime, Diagnostic> {
    let nanoseconds = match &value.data {
        Data::Int(seconds) => Ok(*seconds as f64 * 1e9),
        Data::Float(seconds) => Ok(seconds * 1e9),
        _ => parse_go_duration(value.text().unwrap_or_default())
            .map(|nanoseconds| nanoseconds as f64),
    };
    nanoseconds
        .and_then(|nanoseconds| {
            if nanoseconds >= 0.0 {
                Ok(SimTime((nanoseconds / 1e6).round() as u64))
            } else {
                Err("a time cannot be negative".to_owned())
            }
        })
        .map_err(|message| {
            Diagnostic::error(message)
                .at(value.span)
                .hint("write a time like 20s, 1m30s or 500ms")
        })
}

/// As they would be read in a Scenario. `None` if it would be refused.
pub(crate) fn events_of(written: &[serde_json::Value]) -> Option<Vec<Event>> {
    let values = written
        .iter()
        .map(|it| Value::from_json(it, Default::default()));
    let mut problems = Vec::new();
    let events = read_events(&Vec::from_iter(values), &mut problems);
    (problems
        .into_iter()
        .all(|it| !Diagnostic::from(it).is_error()))
    .then_some(events)
}

fn read_events(written: &[Value], problems: &mut Vec<Problem>) -> Vec<Event> {
    if let Some(extra) = written.get(MAX_EVENTS) {
        problems.push(
            Diagnostic::error(format!("a scenario has at most {MAX_EVENTS} events"))
                .at(extra.span)
                .into(),
        );
        return Vec::new();
    }
    let (mut events, mut template_nodes, mut generated_names) = (Vec::new(), 0, 0);
    for event in written {
        let Some((at, operations)) = read_event(event, &mut template_nodes, problems) else {
            continue;
        };
        for mut operation in operations {
            if let Operation::Create(object) = &mut operation {
                generate_name(object, "e", &mut generated_names);
            }
            events.push(Event {
                at,
                operation,
                span: event.span,
            });
        }
    }
    events
}

fn read_event(
    event: &Value,
    template_nodes: &mut usize,
    problems: &mut Vec<Problem>,
) -> Option<(SimTime, Vec<Operation>)> {
    let verbs: Vec<_> = ["create", "patch", "delete"]
        .into_iter()
        .filter_map(|verb| Some((verb, event.get(verb)?)))
        .collect();
    let (Some(at), &[(verb, target)]) = (event.get("at"), verbs.as_slice()) else {
        problems.push(
            Diagnostic::error("an event needs `at` and exactly one of create, patch and delete")
                .at(event.span)
                .into(),
        );
        return None;
    };
    let at = read_time(at)
        .map_err(|error| problems.push(error.into()))
        .ok()?;
    if verb == "create" && node_template::is_one(target) {
        let nodes = node_template::expand(target, template_nodes, problems);
        return Some((at, nodes.into_iter().map(Operation::Create).collect()));
    }
    let kind = match identify(target) {
        Ok(Some(kind)) => kind,
        Ok(None)
            if verb == "create"
                && let workloads @ [_, ..] = &workloads_of(target)[..] =>
        {
            let objects = workloads
                .iter()
                .filter_map(|(kind, it)| decode_object(*kind, it, true, problems));
            let objects: Vec<_> = objects.collect();
            problems.extend(objects.iter().filter_map(caveat));
            return Some((at, objects.into_iter().map(Operation::Create).collect()));
        }
        Ok(None) if DeviceTaintRule::is_one(target) => {
            let name = target.text_at("metadata.name").unwrap_or_default();
            let warning = Diagnostic::warning(format!(
                "this event has no effect: a change to DeviceTaintRule {name} is not simulated"
            ));
            let hint = "give the rule as a document, or patch the taints in a ResourceSlice";
            problems.push(warning.at(target.span_of("kind")).hint(hint).into());
            return None;
        }
        Ok(None) => {
            let name = target.text_at("kind").unwrap_or_default();
            problems.push(
                Diagnostic::warning(format!(
                    "this event has no effect: a {name} is not simulated"
                ))
                .at(target.span_of("kind"))
                .into(),
            );
            return None;
        }
        Err(error) => {
            problems.push(error.into());
            return None;
        }
    };
    // A patch is part of an object, so it is checked as one, but the rules for a whole one wait.
    let object = decode_object(kind, target, verb == "create", problems)?;
    let operation = match verb {
        "create" => Operation::Create(object),
        "patch" => Operation::Patch(kind, object.metadata().key(), target.to_json()),
        _ => Operation::Delete(kind, object.metadata().key()),
    };
    Some((at, vec![operation]))
}

fn read_expectation(entry: &Value) -> Result<Expectation, Diagnostic> {
    let malformed = || {
        Diagnostic::error("an expectation needs `pod` and `node`, or `workload`")
            .at(entry.span)
            .hint(
                "node is a name, a list of names of which any will do, \
                 or null for a pod that ends Pending",
            )
    };
    let workload = entry.text_at("workload");
    if workload.is_some_and(|it| it.split('/').count() != 3) {
        let error = Diagnostic::error("a workload is written Kind/namespace/name");
        return Err(error
            .at(entry.span_of("workload"))
            .hint("such as Deployment/shop/web"));
    }
    let span = entry.span_of(workload.map_or("pod", |_| "workload"));
    let pod = workload.or(entry.text_at("pod")).ok_or_else(malformed)?;
    let Some(node) = entry.entry("node") else {
        let (pod, nodes) = (sym(pod), vec![sym(ANY_NODE)]);
        return workload
            .map(|_| Expectation { pod, nodes, span })
            .ok_or_else(malformed);
    };
    let names = match &node.value.data {
        Data::Null => &[],
        Data::List(names) => names.as_slice(),
        _ => std::slice::from_ref(&node.value),
    };
    Ok(Expectation {
        pod: full_pod_name(pod),
        nodes: names
            .iter()
            .map(|name| name.text().map(sym))
            .collect::<Option<_>>()
            .ok_or_else(malformed)?,
        span,
    })
}
