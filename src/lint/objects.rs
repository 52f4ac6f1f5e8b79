//! Warnings about nodes and pods that are valid, but silently change the answer.

use rustc_hash::FxHashSet;

use crate::api::{Node, Object, ObjectMeta, Pod, Taint, hostname_label};
use crate::base::{Code, Diagnostic, Point, Problem, Sym, nearest};
use crate::config::{Config, Profile};
use crate::sym;

type PodLint<'a> = &'a dyn Fn(&Pod) -> Option<String>;

fn nodes(objects: &[Object]) -> Vec<&Node> {
    let nodes = objects.iter().filter_map(Object::node);
    nodes.map(AsRef::as_ref).collect()
}

/// A workload answers for its template.
fn pod_of(object: &Object) -> Option<(&ObjectMeta, &Pod)> {
    match object {
        Object::Pod(pod) => (!pod.is_finished()).then_some((&pod.metadata, &**pod)),
        _ => (object.workload())
            .filter(|workload| workload.makes_pods() && !workload.metadata.is_stored())
            .map(|workload| (&workload.metadata, &workload.spec.template)),
    }
}

pub fn check(objects: &[Object]) -> Vec<Problem> {
    let (nodes, pods) = (
        nodes(objects),
        Vec::from_iter(objects.iter().filter_map(pod_of)),
    );
    let names: FxHashSet<Sym> = nodes.iter().map(|node| node.metadata.name).collect();
    let mut warnings = Vec::new();
    let node_lints: [(_, fn(&Node) -> _); 3] = [
        ("no pods allocatable", no_pods_allocatable),
        ("no hostname", no_hostname),
        ("score overflow", score_overflow),
    ];
    for (lint, check) in node_lints {
        let warn = |node: &&Node| Some(warn(lint, "node", &node.metadata, check(node)?));
        warnings.extend(nodes.iter().filter_map(warn));
    }
    let pod_lints: [(_, PodLint); 2] = [
        ("missing node", &|pod| missing_node(pod, &names)),
        ("millibytes", &millibytes),
    ];
    for (lint, check) in pod_lints {
        let warn = |&(metadata, pod)| Some(warn(lint, "pod", metadata, check(pod)?));
        warnings.extend(pods.iter().filter_map(warn));
    }
    warnings
}

/// The few objects of a large cluster that [`check_against`] can warn of.
pub fn concerning_config(objects: &[Object]) -> Vec<Object> {
    let concerns = |object: &&Object| match object.node() {
        Some(node) => node.spec.unschedulable,
        None => pod_of(object).is_some_and(|(_, pod)| !pod.is_assigned()),
    };
    objects.iter().filter(concerns).cloned().collect()
}

pub fn check_against(config: &Config, objects: &[Object]) -> Vec<Problem> {
    let (nodes, pods) = (
        nodes(objects),
        Vec::from_iter(objects.iter().filter_map(pod_of)),
    );
    let untried = |&(metadata, pod)| {
        Some(warn(
            "no profile",
            "pod",
            metadata,
            no_profile(pod, config)?,
        ))
    };
    let mut warnings = Vec::from_iter(pods.iter().filter_map(untried));
    let is_unfiltered = |profile: &Profile| {
        (profile.plugins.at(Point::Filter).iter()).all(|it| it.plugin != "NodeUnschedulable")
    };
    let cordoned = nodes
        .iter()
        .filter(|it| it.spec.unschedulable && !it.has_taint(Taint::unschedulable().key));
    if cordoned.clone().next().is_some()
        && (config.profiles.iter().any(is_unfiltered)
            || pods
                .iter()
                .any(|(_, pod)| !pod.is_assigned() && pod.spec.spreads_by_taints()))
    {
        let what = format!(
            "is cordoned without the taint {}, which a real one has and this one gets after \
             the first attempts",
            Taint::unschedulable()
        );
        warnings.extend(
            cordoned.map(|node| warn("no cordon taint", "node", &node.metadata, what.clone())),
        );
    }
    warnings
}

fn warn(lint: &'static str, noun: &str, metadata: &ObjectMeta, what: String) -> Problem {
    let name = metadata.full_name();
    let warning = Diagnostic::warning(format!("{noun} {name} {what}")).at(metadata.span);
    warning.code(Code::Lint(lint)).about(name)
}

fn no_pods_allocatable(node: &Node) -> Option<String> {
    let what = "has no `pods` allocatable, so no pod fits on it; kubelets report 110";
    (!node.status.allocatable.contains(sym!("pods"))).then(|| what.to_owned())
}

fn no_hostname(node: &Node) -> Option<String> {
    let what = "has no kubernetes.io/hostname label, \
                so spreading and affinity by hostname do not see it";
    (!node.metadata.labels.contains(hostname_label())).then(|| what.to_owned())
}

fn score_overflow(node: &Node) -> Option<String> {
    let mut resources = node.status.allocatable.iter();
    let (name, _) = resources.find(|(_, amount)| amount.value() > i64::MAX / 100)?;
    Some(format!(
        "has so much {name} that kube-scheduler's own score overflows; \
         the wrong score is reproduced"
    ))
}

fn missing_node(pod: &Pod, nodes: &FxHashSet<Sym>) -> Option<String> {
    let node = pod.spec.node_name;
    (pod.is_assigned() && !nodes.contains(&node))
        .then(|| format!("is on node {node}, which is not in the scenario"))
}

fn millibytes(pod: &Pod) -> Option<String> {
    let key = sym!("memory");
    let resources = pod.spec.all_containers().map(|it| &it.resources);
    let mut memory = resources.filter_map(|it| it.requests.get(key).or(it.limits.get(key)));
    let tiny = memory.find(|quantity| (1..10_000).contains(&quantity.milli_value()))?;
    Some(format!(
        "asks for {} bytes of memory; `m` means thousandths, and mebibytes are `Mi`",
        tiny.to_f64()
    ))
}

fn no_profile(pod: &Pod, config: &Config) -> Option<String> {
    let profiles = || config.profiles.iter().map(|it| it.scheduler_name.as_str());
    let name = match pod.spec.scheduler_name.as_str() {
        "" => "default-scheduler",
        name => name,
    };
    if pod.is_assigned() || profiles().any(|known| known == name) {
        return None;
    }
    let likely = nearest(name, profiles()).or(profiles().next())?;
    Some(format!(
        "is for scheduler {name}, which no profile is, so it is never tried; \
         set its schedulerName to {likely}"
    ))
}
