//! Whether a Karpenter NodePool's taints and requirements allow a pod.

use crate::analysis::pools::KARPENTER_LABEL;
use crate::api::{Labels, Node, Operator, Pod, Requirement};
use crate::base::{Sym, sym};
use crate::load::pools::NodePool;

/// Labels that a node gets from its instance, though the NodePool does not name them.
const WELL_KNOWN: [&str; 3] = ["kubernetes.io/", "karpenter.", "topology."];

/// `None` if it allows the pod.
pub(super) fn refusal(pool: &NodePool, pod: &Pod) -> Option<String> {
    let mut node = Node::default();
    node.spec.taints.clone_from(&pool.spec.template.spec.taints);
    if let Some(taint) = node.untolerated_taint(&pod.spec.tolerations) {
        return Some(format!("has the taint {taint}"));
    }
    let equals = |(key, value): (Sym, &Sym)| Requirement::new(key, Operator::In, *value);
    let selector: Vec<_> = pod.spec.node_selector.iter().map(equals).collect();
    let terms = pod
        .spec
        .required_node_affinity()
        .map_or(&[][..], |it| it.terms());
    let mut conflicts = terms
        .iter()
        .map(|it| conflict(pool, &[&selector[..], &it.match_expressions].concat()));
    let key = match terms.is_empty() {
        true => conflict(pool, &selector),
        false => conflicts.try_fold(Sym::default(), |_, it| it),
    };
    key.map(|key| format!("cannot give a node the {key} that it asks for"))
}

/// A key for which no value suits both.
fn conflict(pool: &NodePool, wanted: &[Requirement]) -> Option<Sym> {
    let template = &pool.spec.template;
    wanted.iter().map(|it| it.key).find(|&key| {
        let own = || template.spec.requirements.iter().filter(|it| it.key == key);
        let rules = || own().chain(wanted.iter().filter(|it| it.key == key));
        let fixed = match key == KARPENTER_LABEL {
            true => Some(pool.metadata.name),
            false => template.metadata.labels.get(key).copied(),
        };
        let is_open = own().next().is_some() || WELL_KNOWN.iter().any(|it| key.contains(it));
        let named = rules().flat_map(Requirement::values).copied();
        // Gt and Lt are met by the numbers next to their bounds.
        let beside = named
            .clone()
            .filter_map(|it| it.parse::<i32>().ok())
            .flat_map(|it| [i64::from(it) - 1, i64::from(it) + 1]);
        let values = named
            .chain(beside.map(|it| sym(&it.to_string())))
            .chain([sym("other")]);
        let candidates: Vec<Option<Sym>> = match fixed {
            None if is_open => values.map(Some).chain([None]).collect(),
            fixed => vec![fixed],
        };
        !candidates.into_iter().any(|value| {
            let mut labels = Labels::default();
            value.into_iter().for_each(|it| labels.insert(key, it));
            rules().all(|it| it.matches(&labels))
        })
    })
}
