//! Which events can undo a rejection for affinity or anti-affinity.

use super::InterPodAffinity;
use crate::api::{Node, Pod, Store};
use crate::cluster::{AffinityTerm, TermKind};
use crate::plugins::prelude::*;

impl QueuePlugin for InterPodAffinity {
    fn events(&self, kind: Kind, _: Release) -> Action {
        match kind {
            Kind::Pod => Action::ADD | Action::DELETE | Action::LABEL,
            Kind::Node => Action::ADD | Action::LABEL,
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        match change.nodes() {
            (old, Some(new)) => after_node_change(cx, old.map(|old| &**old), new),
            _ => after_pod_change(cx, change),
        }
    }
}

fn after_node_change(cx: &Cx, old: Option<&Node>, new: &Node) -> Hint {
    let helps = cx.info.terms.iter().any(|term| {
        let (before, after) = (
            old.and_then(|old| old.metadata.label(term.topology_key)),
            new.metadata.label(term.topology_key),
        );
        match term.kind {
            TermKind::Required | TermKind::RequiredAnti
                if !cx.has(Behaviour::AffinityHintComparesDomains) =>
            {
                after.is_some()
            }
            TermKind::Required => after.is_some() && before != after,
            TermKind::RequiredAnti => old.is_none() || before.is_some() && before != after,
            TermKind::Preferred(_) => false,
        }
    });
    Hint::queue_if(
        helps,
        "the node is in a new domain for one of the pod's terms",
        "the node's domains for the pod's terms did not change for the better",
    )
}

/// Upstream asks for a match with all the terms here, even for anti-affinity, where one is enough
/// to block. It looks up no namespace's labels.
fn matches_all(terms: &[AffinityTerm], kind: TermKind, pod: &Pod) -> bool {
    let mut terms = terms.iter().filter(|term| term.kind == kind).peekable();
    terms.peek().is_some() && terms.all(|term| term.matcher.matches(pod, &Store::default()))
}

fn after_pod_change(cx: &Cx, change: &Change) -> Hint {
    let (old, new) = change.pods();
    let matches = |kind, pod: Option<&std::rc::Rc<Pod>>| {
        pod.is_some_and(|pod| matches_all(&cx.info.terms, kind, pod))
    };
    let looks_both_ways = cx.has(Behaviour::AffinityHintLooksBothWays);
    let repelled =
        |gone: &Pod| matches_all(&AffinityTerm::of(gone), TermKind::RequiredAnti, cx.pod());
    if change.is_about(cx.pod()) && looks_both_ways {
        Hint::Queue("with its new labels, other pods' anti-affinity may no longer match it")
    } else if !old
        .into_iter()
        .chain(new)
        .all(|it| hint_takes_as_placed(cx, it))
    {
        Hint::Skip("it looks only at pods that are on a node")
    } else if !matches(TermKind::Required, old) && matches(TermKind::Required, new) {
        Hint::Queue("a pod now matches this pod's affinity")
    } else if matches(TermKind::RequiredAnti, old) && !matches(TermKind::RequiredAnti, new) {
        Hint::Queue("a pod that matched this pod's anti-affinity no longer does")
    } else if looks_both_ways && new.is_none() && old.is_some_and(|it| repelled(it)) {
        Hint::Queue("a pod whose anti-affinity matched this pod is gone")
    } else {
        Hint::Skip("that pod makes no difference to this pod's required terms")
    }
}
