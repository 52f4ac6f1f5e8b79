//! A pod with the facts that scheduling needs again and again.

use std::rc::Rc;

use crate::api::{LabelSelector, Labels, Pod, PodAffinityTerm, Protocol, Resources, Store};
use crate::base::{Sym, sym};
use crate::features::{Behaviour, Release};
use crate::sym;

#[derive(Clone, Debug)]
pub struct PodInfo {
    pub pod: Rc<Pod>,
    /// `namespace/name`.
    pub name: Sym,
    pub priority: i32,
    pub requests: Resources,
    /// Millicores and bytes, where a container with no request counts as 100m and 200Mi.
    pub non_zero_requests: (i64, i64),
    pub host_ports: Vec<HostPort>,
    pub terms: Vec<AffinityTerm>,
}

impl PodInfo {
    pub fn new(pod: Rc<Pod>, release: Release) -> Self {
        let non_zero = pod.non_zero_requests(release);
        Self {
            name: sym(&pod.metadata.full_name()),
            priority: pod.priority(),
            requests: pod.requests(release),
            non_zero_requests: (non_zero.milli_cpu, non_zero.memory),
            host_ports: HostPort::of(&pod, release),
            terms: AffinityTerm::of(&pod),
            pod,
        }
    }

    /// The same pod, placed on `node`.
    pub fn on(&self, node: Sym) -> Self {
        let mut placed = self.clone();
        let pod = Rc::make_mut(&mut placed.pod);
        (pod.spec.node_name, pod.status.nominated_node_name) = (node, sym!(""));
        placed
    }

    pub fn terms_of(&self, kind: TermKind) -> impl Iterator<Item = &AffinityTerm> {
        self.terms.iter().filter(move |term| term.kind == kind)
    }

    /// The claims that the pod names directly.
    pub fn claim_names(&self) -> impl Iterator<Item = Sym> {
        self.pod
            .spec
            .volumes
            .iter()
            .filter_map(|volume| Some(volume.persistent_volume_claim.as_ref()?.claim_name))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostPort {
    /// `None` for every address.
    ip: Option<Sym>,
    protocol: Protocol,
    pub port: i32,
}

impl HostPort {
    pub fn of(pod: &Pod, release: Release) -> Vec<Self> {
        let sidecars = pod
            .spec
            .init_containers
            .iter()
            .filter(|container| container.is_sidecar() && release.has(Behaviour::SidecarPorts));
        let ports = sidecars
            .chain(&pod.spec.containers)
            .flat_map(|container| &container.ports);
        ports
            .filter(|port| port.host_port > 0)
            .map(|port| Self {
                ip: Some(port.host_ip).filter(|ip| !ip.is_empty() && *ip != "0.0.0.0"),
                protocol: port.protocol,
                port: port.host_port,
            })
            .collect()
    }

    pub fn conflicts(&self, other: &Self) -> bool {
        (self.port, self.protocol) == (other.port, other.protocol)
            && (self.ip.is_none() || other.ip.is_none() || self.ip == other.ip)
    }
}

/// A set of pods, by namespace and labels.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PodMatcher {
    pub selector: Option<LabelSelector>,
    pub namespaces: Vec<Sym>,
    pub namespace_selector: Option<LabelSelector>,
}

impl PodMatcher {
    pub fn matches(&self, pod: &Pod, store: &Store) -> bool {
        let namespace = pod.metadata.namespace;
        let selected = |selector: &LabelSelector| match store.namespaces.named(namespace) {
            Some(object) => selector.matches(&object.metadata.labels),
            // A namespace that the scenario does not declare has only the label that all have.
            None => selector.matches(&Labels::from_iter([(
                sym!("kubernetes.io/metadata.name"),
                namespace,
            )])),
        };
        (self.namespaces.contains(&namespace)
            || self.namespace_selector.as_ref().is_some_and(selected))
            && self.selects(pod)
    }

    /// Whether the labels match, whatever the namespace.
    pub fn selects(&self, pod: &Pod) -> bool {
        self.selector
            .as_ref()
            .is_some_and(|selector| selector.matches(&pod.metadata.labels))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TermKind {
    Required,
    RequiredAnti,
    /// The weight is negative for anti-affinity.
    Preferred(i32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffinityTerm {
    pub kind: TermKind,
    pub topology_key: Sym,
    pub matcher: PodMatcher,
}

impl AffinityTerm {
    pub fn of(pod: &Pod) -> Vec<Self> {
        let Some(affinity) = &pod.spec.affinity else {
            return Vec::new();
        };
        let resolve = |kind, term: &PodAffinityTerm| {
            let own_namespace = term.namespaces.is_empty() && term.namespace_selector.is_none();
            let matcher = PodMatcher {
                selector: term.label_selector.clone(),
                namespaces: if own_namespace {
                    vec![pod.metadata.namespace]
                } else {
                    term.namespaces.clone()
                },
                namespace_selector: term.namespace_selector.clone(),
            };
            Self {
                kind,
                topology_key: term.topology_key,
                matcher,
            }
        };
        let mut terms = Vec::new();
        for (rules, required, sign) in [
            (&affinity.pod_affinity, TermKind::Required, 1),
            (&affinity.pod_anti_affinity, TermKind::RequiredAnti, -1),
        ] {
            let Some(rules) = rules else { continue };
            terms.extend(rules.required.iter().map(|term| resolve(required, term)));
            terms.extend(rules.preferred.iter().map(|term| {
                resolve(
                    TermKind::Preferred(sign * term.weight),
                    &term.pod_affinity_term,
                )
            }));
        }
        terms
    }
}
