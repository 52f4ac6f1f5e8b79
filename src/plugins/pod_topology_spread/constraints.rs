//! Which constraints apply to a pod.

use super::PodTopologySpread;
use crate::api::{LabelSelector, Operator, Pod, Store, TopologySpreadConstraint};
use crate::cluster::{Census, Domains, NodeScope, PodMatcher, Tally};
use crate::plugins::prelude::*;

pub struct Constraint {
    pub key: Sym,
    pub max_skew: i32,
    pub min_domains: i32,
    pub matcher: PodMatcher,
    honors_affinity: bool,
    pub honors_taints: bool,
}

impl Constraint {
    fn new(rule: &TopologySpreadConstraint, selector: Option<LabelSelector>, pod: &Pod) -> Self {
        Self {
            key: rule.topology_key,
            max_skew: rule.max_skew,
            min_domains: rule.min_domains.unwrap_or(1),
            matcher: PodMatcher {
                selector,
                namespaces: vec![pod.metadata.namespace],
                namespace_selector: None,
            },
            honors_affinity: rule
                .node_affinity_policy
                .is_none_or(|policy| policy == "Honor"),
            honors_taints: rule
                .node_taints_policy
                .is_some_and(|policy| policy == "Honor"),
        }
    }

    pub fn census(&self, cx: &Cx) -> Census {
        let counts_nothing = |selector: &mut LabelSelector| {
            selector.is_empty() && cx.has(Behaviour::EmptySelectorSpreadsNothing)
        };
        let mut matcher = self.matcher.clone();
        matcher.selector.take_if(counts_nothing);
        Census::Spreading(matcher)
    }

    /// The matching pods in each domain, on the nodes that have `required_keys` and that the
    /// constraint's policies include.
    pub fn tally(&self, cx: &Cx, required_keys: &[Sym]) -> std::rc::Rc<Tally> {
        let spec = &cx.pod().spec;
        let mut scope = NodeScope {
            required_keys: required_keys.to_vec(),
            ..NodeScope::default()
        };
        if self.honors_affinity {
            (scope.node_selector, scope.affinity) = (
                spec.node_selector.clone(),
                spec.required_node_affinity().cloned(),
            );
        }
        scope.tolerations = self.honors_taints.then(|| spec.tolerations.clone());
        cx.cluster.tally(
            self.census(cx),
            Domains {
                key: self.key,
                by_node: false,
                scope,
            },
        )
    }
}

impl PodTopologySpread {
    /// The pod's own constraints with this `whenUnsatisfiable`, or the defaults if it has none at
    /// all.
    pub(super) fn constraints(&self, cx: &Cx, action: &str) -> Vec<Constraint> {
        let (pod, own) = (cx.pod(), &cx.pod().spec.topology_spread_constraints);
        let wanted = |rule: &&TopologySpreadConstraint| rule.when_unsatisfiable == action;
        if !own.is_empty() {
            let constraint = |rule: &TopologySpreadConstraint| {
                let mut selector = rule.label_selector.clone();
                selector.iter_mut().for_each(|selector| {
                    selector.require_keys(
                        &rule.match_label_keys,
                        Operator::In,
                        &pod.metadata.labels,
                    )
                });
                Constraint::new(rule, selector, pod)
            };
            return own.iter().filter(wanted).map(constraint).collect();
        }
        let mut defaults = self.defaults.iter().filter(wanted).peekable();
        let selector = defaults
            .peek()
            .map(|_| default_selector(pod, &cx.cluster.store))
            .filter(|selector| !selector.is_empty());
        defaults
            .filter(|_| selector.is_some())
            .map(|rule| Constraint::new(rule, selector.clone(), pod))
            .collect()
    }
}

/// Upstream's `DefaultSelector`: what the pod's Services and its controller all select.
pub fn default_selector(pod: &Pod, store: &Store) -> LabelSelector {
    let (namespace, mut selector) = (pod.metadata.namespace, LabelSelector::default());
    for service in store
        .services
        .in_namespace(namespace)
        .filter(|service| pod.metadata.labels.includes(&service.spec.selector))
    {
        selector.match_labels.fill_from(&service.spec.selector);
    }
    let Some(owner) = pod.metadata.controller() else {
        return selector;
    };
    let workload = match (owner.api_version.as_str(), owner.kind.as_str()) {
        ("apps/v1", "ReplicaSet") => store.replica_sets.get(namespace, owner.name),
        ("apps/v1", "StatefulSet") => store.stateful_sets.get(namespace, owner.name),
        ("v1", "ReplicationController") => {
            let labels = store
                .replication_controllers
                .get(namespace, owner.name)
                .map(|controller| controller.spec.selector.iter());
            labels
                .into_iter()
                .flatten()
                .for_each(|(key, &value)| selector.match_labels.insert(key, value));
            None
        }
        _ => None,
    };
    if let Some(own) = workload.map(|workload| &workload.spec.selector) {
        let keys: Vec<Sym> = own.match_labels.iter().map(|(key, _)| key).collect();
        selector.require_keys(&keys, Operator::In, &own.match_labels);
        selector
            .match_expressions
            .extend(own.match_expressions.iter().cloned());
    }
    selector
}
