//! Warnings about input that is valid, but silently changes the answer.

use rustc_hash::FxHashSet;

use crate::api::{Container, Node, Object, ObjectMeta, Pod, hostname_label};
use crate::base::{Code, Diagnostic, Problem, Sym, nearest};
use crate::config::Config;
use crate::sym;

pub fn check(objects: &[Object], config: &Config) -> Vec<Problem> {
    let nodes: Vec<&Node> = objects
        .iter()
        .filter_map(Object::node)
        .map(AsRef::as_ref)
        .collect();
    // A workload answers for its template.
    let pods: Vec<(&ObjectMeta, &Pod)> = objects
        .iter()
        .filter_map(|object| match object {
            Object::Pod(pod) => (!pod.is_finished()).then_some((&pod.metadata, &**pod)),
            _ => (object.workload())
                .filter(|workload| workload.makes_pods() && !workload.metadata.is_stored())
                .map(|workload| (&workload.metadata, &workload.spec.template)),
        })
        .collect();
    let names: FxHashSet<Sym> = nodes.iter().map(|node| node.metadata.name).collect();
    let profiles = || config.profiles.iter().map(|profile| profile.scheduler_name);
    let on_nodes = |lint, check: &dyn Fn(&Node) -> Option<String>| -> Vec<Problem> {
        let warn = |node: &&Node| Some(warn(lint, "node", &node.metadata, check(node)?));
        nodes.iter().filter_map(warn).collect()
    };
    let on_pods = |lint, check: &dyn Fn(&Pod) -> Option<String>| -> Vec<Problem> {
        let warn = |&(metadata, pod)| Some(warn(lint, "pod", metadata, check(pod)?));
        pods.iter().filter_map(warn).collect()
    };
    let warnings = [
        on_nodes("no pods allocatable", &|node| {
            (!node.status.allocatable.contains(sym!("pods"))).then(|| {
                "has no `pods` allocatable, so no pod fits on it; kubelets report 110".to_owned()
            })
        }),
        on_nodes("no hostname", &|node| {
            node.metadata.label(hostname_label()).is_none().then(|| "has no kubernetes.io/hostname label, so spreading and affinity by hostname do not see it".to_owned())
        }),
        on_nodes("score overflow", &|node| {
            let (name, _) = node
                .status
                .allocatable
                .iter()
                .find(|(_, amount)| amount.value() > i64::MAX / 100)?;
            Some(format!(
                "has so much {name} that kube-scheduler's own score overflows; the wrong score is reproduced"
            ))
        }),
        on_pods("missing node", &|pod| {
            (pod.is_assigned() && !names.contains(&pod.spec.node_name)).then(|| {
                format!(
                    "is on node {}, which is not in the scenario",
                    pod.spec.node_name
                )
            })
        }),
        on_pods("millibytes", &|pod| {
            let mut memory =
                pod.spec
                    .all_containers()
                    .filter_map(|Container { resources, .. }| {
                        resources
                            .requests
                            .get(sym!("memory"))
                            .or(resources.limits.get(sym!("memory")))
                    });
            let tiny = memory.find(|quantity| (1..10_000).contains(&quantity.milli_value()))?;
            Some(format!(
                "asks for {} bytes of memory; `m` means thousandths, and mebibytes are `Mi`",
                tiny.to_f64()
            ))
        }),
        on_pods("no profile", &|pod| {
            let name = Some(pod.spec.scheduler_name)
                .filter(|name| !name.is_empty())
                .unwrap_or(sym!("default-scheduler"));
            (!pod.is_assigned() && profiles().all(|known| known != name)).then(|| {
                let likely = nearest(&name, profiles().map(|known| known.as_str())).or(profiles().next().map(|known| known.as_str()));
                format!("is for scheduler {name}, which no profile is, so it is never tried; set its schedulerName to {}", likely.unwrap_or_default())
            })
        }),
    ];
    warnings.into_iter().flatten().collect()
}

fn warn(lint: &'static str, noun: &str, metadata: &ObjectMeta, what: String) -> Problem {
    let name = metadata.full_name();
    let warning = Diagnostic::warning(format!("{noun} {name} {what}")).at(metadata.span);
    warning.code(Code::Lint(lint)).about(name)
}
