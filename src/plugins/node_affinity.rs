//! NodeAffinity: applies `nodeSelector` and required node affinity, and scores by the weights of
//! the preferred terms that a node matches. The `addedAffinity` argument applies to every pod of
//! the profile as well. Upstream: `plugins/nodeaffinity`.

use super::prelude::*;
use crate::api::{self, Node, NodeSelector, Operator};
use crate::config::NodeAffinityArgs;

pub struct NodeAffinity {
    added: api::NodeAffinity,
}

impl NodeAffinity {
    pub fn new(args: &NodeAffinityArgs) -> Self {
        Self {
            added: args.added_affinity.clone().unwrap_or_default(),
        }
    }

    fn profile_allows(&self, node: &Node) -> bool {
        self.added
            .required
            .as_ref()
            .is_none_or(|selector| selector.matches(node))
    }
}

/// The nodes that the selector names, if every one of its terms names some.
fn named_nodes(cx: &Cx, selector: &NodeSelector) -> Option<Vec<Sym>> {
    let mut all = Vec::new();
    for term in selector.terms() {
        let mut lists = term
            .match_fields
            .iter()
            .filter(|rule| rule.key == "metadata.name" && rule.operator == Operator::In);
        let mut names = lists.next()?.values().to_vec();
        lists.for_each(|rule| names.retain(|name| rule.values().contains(name)));
        if names.is_empty() && cx.has(Behaviour::OneConflictingTermRejects) {
            return Some(names);
        }
        all.extend(names);
    }
    all.sort();
    all.dedup();
    Some(all)
}

impl QueuePlugin for NodeAffinity {
    fn events(&self, kind: Kind, release: Release) -> Action {
        node_events(release, Action::LABEL).when(kind == Kind::Node)
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        match change.nodes() {
            (_, Some(new)) if !self.profile_allows(new) => {
                Hint::Skip("the node does not match the profile's addedAffinity")
            }
            (_, Some(new)) if !cx.pod().spec.selects(new) => {
                Hint::Skip("the node does not match the pod's affinity or selector")
            }
            (Some(old), _) if cx.pod().spec.selects(old) => {
                Hint::Skip("the node matched the pod's affinity already")
            }
            _ => Hint::Queue("the node matches the pod's affinity and selector now"),
        }
    }
}

impl Plugin for NodeAffinity {
    type State = ();

    fn pre_filter(&self, cx: &Cx, (): &mut ()) -> Result<Prepared, Failure> {
        match cx
            .pod()
            .spec
            .required_node_affinity()
            .and_then(|selector| named_nodes(cx, selector))
        {
            Some(nodes) if nodes.is_empty() => {
                Err(Failure::unresolvable("pod affinity terms conflict"))
            }
            Some(nodes) => Ok(Prepared::Only(nodes)),
            None => Ok(Prepared::skip_if(self.passes_every_node(cx, &()), cx)),
        }
    }

    fn passes_every_node(&self, cx: &Cx, (): &()) -> bool {
        let spec = &cx.pod().spec;
        self.added.required.is_none()
            && spec.node_selector.is_empty()
            && spec.required_node_affinity().is_none()
    }

    fn filter(&self, cx: &Cx, (): &(), node: &NodeView) -> Verdict {
        if !self.profile_allows(&node.info.node) {
            Err(Failure::unresolvable(
                "node(s) didn't match scheduler-enforced node affinity",
            ))
        } else if !cx.pod().spec.selects(&node.info.node) {
            Err(Failure::unresolvable(
                "node(s) didn't match Pod's node affinity/selector",
            ))
        } else {
            Ok(())
        }
    }

    fn pre_score(&self, cx: &Cx, (): &mut (), _: &[&NodeInfo]) -> Result<Prepared, Failure> {
        let own = cx
            .pod()
            .spec
            .node_affinity()
            .is_some_and(|affinity| !affinity.preferred.is_empty());
        Ok(Prepared::skip_if(
            !own && self.added.preferred.is_empty() && cx.has(Behaviour::NodeAffinitySkipsScore),
            cx,
        ))
    }

    fn score(&self, cx: &Cx, (): &(), nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        let own = cx.pod().spec.node_affinity();
        for (info, score) in nodes.iter().zip(scores) {
            *score = self.added.preference(&info.node)
                + own.map_or(0, |affinity| affinity.preference(&info.node));
        }
        Ok(())
    }

    fn normalize_score(
        &self,
        _: &Cx,
        (): &(),
        _: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        normalize_by_maximum(scores, false);
        Some(Ok(()))
    }
}
