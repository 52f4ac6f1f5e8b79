//! Which events can undo a rejection for skew.

use super::PodTopologySpread;
use super::constraints::Constraint;
use crate::api::{DO_NOT_SCHEDULE, Node, Pod};
use crate::plugins::prelude::*;

impl QueuePlugin for PodTopologySpread {
    fn events(&self, kind: Kind, release: Release) -> Action {
        match kind {
            Kind::Pod => Action::ADD | Action::DELETE | Action::LABEL | Action::TOLERATION,
            Kind::Node => {
                Action::ADD
                    | Action::DELETE
                    | Action::LABEL
                    | Action::TAINT.when(release.has(Behaviour::QueueingHints))
            }
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        let constraints = self.constraints(cx, DO_NOT_SCHEDULE);
        if change.kind == Kind::Node {
            after_node_change(&constraints, change)
        } else {
            after_pod_change(cx, &constraints, change)
        }
    }
}

fn after_node_change(constraints: &[Constraint], change: &Change) -> Hint {
    let domains = |node: &Node| {
        constraints
            .iter()
            .map(|constraint| node.metadata.label(constraint.key))
            .collect::<Option<Vec<_>>>()
    };
    let (old, new) = change.nodes();
    let (before, after) = (
        old.and_then(|node| domains(node)),
        new.and_then(|node| domains(node)),
    );
    let retainted = old
        .zip(new)
        .is_some_and(|(old, new)| old.spec.taints != new.spec.taints);
    match (&before, &after) {
        (None, None) => Hint::Skip("the node lacks one of the pod's topology keys"),
        _ => Hint::queue_if(
            before != after || retainted,
            "the nodes of a topology domain changed",
            "the node's topology labels and taints are as they were",
        ),
    }
}

fn after_pod_change(cx: &Cx, constraints: &[Constraint], change: &Change) -> Hint {
    let (old, new) = change.pods();
    let involved = |other: &Pod| {
        hint_takes_as_placed(cx, other) && other.metadata.namespace == cx.pod().metadata.namespace
    };
    if !change.is_about(cx.pod()) && !old.or(new).is_some_and(|other| involved(other)) {
        return Hint::Skip("that pod is not on a node in this namespace");
    }
    if change.is_about(cx.pod())
        && change.action.intersects(Action::TOLERATION)
        && constraints
            .iter()
            .any(|constraint| constraint.honors_taints)
    {
        return Hint::Queue("a new toleration changes which nodes count");
    }
    let recounted = constraints.iter().any(|constraint| {
        let counted =
            |pod: Option<&std::rc::Rc<Pod>>| pod.is_some_and(|pod| constraint.matcher.selects(pod));
        counted(old) != counted(new)
    });
    Hint::queue_if(
        recounted,
        "the count of matching pods changed",
        "the count of matching pods is as it was",
    )
}
