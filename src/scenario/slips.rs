//! Warnings about input that is valid, but silently changes the answer.

use rustc_hash::FxHashSet;

use crate::api::{Container, Node, Object, ObjectMeta, Pod, hostname_label};
use crate::base::{Diagnostic, Sym, counted, nearest};
use crate::config::Config;
use crate::document::{Oddity, UnknownField};
use crate::sym;

/// Whether Kubernetes has no such field either, for the structs where a slip matters.
pub fn is_no_field(owner: &str, field: &str) -> bool {
    let unread = match owner {
        "Pod" | "Node" | "Workload" => return field != "apiVersion" && field != "kind",
        "PodSpec" => {
            "activeDeadlineSeconds automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks \
             ephemeralContainers hostAliases hostIPC hostPID hostUsers hostname hostnameOverride imagePullSecrets os \
             readinessGates restartPolicy securityContext serviceAccount serviceAccountName setHostnameAsFQDN \
             shareProcessNamespace subdomain"
        }
        "Container" => {
            "args command env envFrom imagePullPolicy lifecycle livenessProbe readinessProbe resizePolicy \
             restartPolicyRules securityContext startupProbe stdin stdinOnce terminationMessagePath \
             terminationMessagePolicy tty volumeDevices volumeMounts workingDir"
        }
        "ObjectMeta" => "finalizers generation managedFields resourceVersion selfLink",
        "NodeSpec" => "configSource externalID podCIDR podCIDRs providerID",
        "NodeStatus" => {
            "addresses config daemonEndpoints features phase runtimeHandlers volumesAttached volumesInUse"
        }
        "WorkloadSpec" => {
            "activeDeadlineSeconds backoffLimitPerIndex managedBy manualSelector maxFailedIndexes \
             persistentVolumeClaimRetentionPolicy podFailurePolicy progressDeadlineSeconds revisionHistoryLimit \
             serviceName successPolicy ttlSecondsAfterFinished"
        }
        "ContainerPort" => "name",
        "ResourceRequirements" => "claims",
        "Taint" => "timeAdded",
        "Toleration" => "tolerationSeconds",
        "Affinity"
        | "NodeAffinity"
        | "NodeSelector"
        | "NodeSelectorTerm"
        | "PreferredSchedulingTerm"
        | "PodAffinity"
        | "PodAffinityTerm"
        | "WeightedPodAffinityTerm"
        | "TopologySpreadConstraint"
        | "LabelSelector"
        | "UpdateStrategy"
        | "RollingUpdate"
        | "Requirement" => "",
        _ => return false,
    };
    !unread.split_ascii_whitespace().any(|known| known == field)
}

pub fn unknown_field(field: &UnknownField) -> Option<Diagnostic> {
    Some(field.explain(Diagnostic::warning(match field.oddity {
        Oddity::Duplicate => format!("{} is written twice, and only the last counts", field.path),
        Oddity::Unknown => format!("unknown field {:?} is ignored", field.path),
        Oddity::Overrides => return None,
    })))
}

/// One warning for each kind of slip, at the first object that has it.
pub fn check(objects: &[Object], config: &Config) -> Vec<Diagnostic> {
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
    let on_nodes = |slip: &dyn Fn(&Node) -> Option<String>| {
        first_of(
            "node",
            nodes
                .iter()
                .filter_map(|node| Some((&node.metadata, slip(node)?))),
        )
    };
    let on_pods = |slip: &dyn Fn(&Pod) -> Option<String>| {
        first_of(
            "pod",
            pods.iter()
                .filter_map(|&(metadata, pod)| Some((metadata, slip(pod)?))),
        )
    };
    let warnings = [
        on_nodes(&|node| {
            (!node.status.allocatable.contains(sym!("pods"))).then(|| {
                "has no `pods` allocatable, so no pod fits on it; kubelets report 110".to_owned()
            })
        }),
        on_nodes(&|node| {
            node.metadata.label(hostname_label()).is_none().then(|| "has no kubernetes.io/hostname label, so spreading and affinity by hostname do not see it".to_owned())
        }),
        on_nodes(&|node| {
            let (name, _) = node
                .status
                .allocatable
                .iter()
                .find(|(_, amount)| amount.value() > i64::MAX / 100)?;
            Some(format!(
                "has so much {name} that kube-scheduler's own score overflows; the wrong score is reproduced"
            ))
        }),
        on_pods(&|pod| {
            (pod.is_assigned() && !names.contains(&pod.spec.node_name)).then(|| {
                format!(
                    "is on node {}, which is not in the scenario",
                    pod.spec.node_name
                )
            })
        }),
        on_pods(&|pod| {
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
        on_pods(&|pod| {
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

fn first_of<'a>(
    noun: &str,
    mut slips: impl Iterator<Item = (&'a ObjectMeta, String)>,
) -> Option<Diagnostic> {
    let (metadata, what) = slips.next()?;
    let warning =
        Diagnostic::warning(format!("{noun} {} {what}", metadata.full_name())).at(metadata.span);
    Some(match slips.count() {
        0 => warning,
        more => warning.hint(format!(
            "the same goes for {}",
            counted(more, &format!("other {noun}"))
        )),
    })
}
