//! NodeAffinity: applies `nodeSelector` and required node affinity, and scores by the weights of
//! the preferred terms that a node matches. The `addedAffinity` argument applies to every pod of
//! the profile as well. Upstream: `plugins/nodeaffinity`.

use super::prelude::*;
use super::wording;
use crate::api::{self, Node, NodeSelector, Operator};
use crate::base::{Order, listed};
use crate::cluster::LabelTable;
use crate::config::NodeAffinityArgs;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::with_args(
        "NodeAffinity",
        "Applies nodeSelector and node affinity, required and preferred.",
        &[
            Point::PreFilter,
            Point::Filter,
            Point::PreScore,
            Point::Score,
        ],
        |args| Ok(NodeAffinity::new(&args)),
    )
    .in_tree_args::<NodeAffinityArgs>(release);
    Some(descriptor)
}

impl InTreeArgs for NodeAffinityArgs {
    fn defaulted(self, _: Release) -> Args {
        Args::NodeAffinity(self)
    }

    fn problems(&self, _: Release) -> Vec<FieldError> {
        let added = self.added_affinity.iter();
        added.flat_map(|it| it.problems("addedAffinity")).collect()
    }
}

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
    all.order();
    all.dedup();
    Some(all)
}

/// What the selector asks for, and the node's labels that it looks at.
pub fn mismatch(selector: &NodeSelector, node: &Node) -> String {
    let terms: Vec<_> = selector.terms().iter().map(wording::node_term).collect();
    let rules = selector
        .terms()
        .iter()
        .flat_map(|term| &term.match_expressions);
    let mut found: Vec<_> = rules.map(|rule| label_found(node, rule.key)).collect();
    found.order();
    found.dedup();
    let (terms, name) = (terms.join(", or "), node.metadata.name);
    match found.as_slice() {
        [] => format!("{terms}; this node is {name}"),
        found => format!("{terms}; {name} has {}", listed(found)),
    }
}

pub fn label_found(node: &Node, key: Sym) -> String {
    node.metadata.label(key).map_or_else(
        || format!("no {key} label"),
        |value| format!("{key}={value}"),
    )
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
    /// Only a short cut, so all works without PreFilter.
    type State = LabelTable;

    fn pre_filter(&self, cx: &Cx, labels: &mut LabelTable) -> Result<Prepared, Failure> {
        let spec = &cx.pod().spec;
        let affinities = spec.node_affinity().into_iter().chain([&self.added]);
        let keys = spec.node_selector.iter().map(|(key, _)| key);
        *labels = cx
            .cluster
            .label_table(keys.chain(affinities.flat_map(|it| it.label_keys())));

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
            None => Ok(Prepared::skip_if(self.passes_every_node(cx, labels), cx)),
        }
    }

    fn passes_every_node(&self, cx: &Cx, _: &LabelTable) -> bool {
        let spec = &cx.pod().spec;
        self.added.required.is_none()
            && spec.node_selector.is_empty()
            && spec.required_node_affinity().is_none()
    }

    #[inline(always)]
    fn filter(&self, cx: &Cx, labels: &LabelTable, node: &NodeView) -> Verdict {
        let label = |key| labels.get(node.info, key);
        if !self.profile_allows(&node.info.node) {
            Err(Failure::unresolvable(
                "node(s) didn't match scheduler-enforced node affinity",
            ))
        } else if !cx.pod().spec.selects_by(&node.info.node, label) {
            Err(Failure::unresolvable(
                "node(s) didn't match Pod's node affinity/selector",
            ))
        } else {
            Ok(())
        }
    }

    fn pre_score(&self, cx: &Cx, _: &mut LabelTable, _: &[&NodeInfo]) -> Result<Prepared, Failure> {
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

    fn scores_nodes_alike(&self, cx: &Cx, _: &LabelTable) -> bool {
        let own = cx.pod().spec.node_affinity();
        self.added.preferred.is_empty() && own.is_none_or(|own| own.preferred.is_empty())
    }

    fn score(
        &self,
        cx: &Cx,
        labels: &LabelTable,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Verdict {
        let own = cx.pod().spec.node_affinity();
        for (info, score) in nodes.iter().zip(scores) {
            let label = |key| labels.get(info, key);
            *score = self.added.preference_by(&info.node, label)
                + own.map_or(0, |affinity| affinity.preference_by(&info.node, label));
        }
        Ok(())
    }

    fn normalize_score(
        &self,
        _: &Cx,
        _: &LabelTable,
        _: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        normalize_by_maximum(scores, false);
        Some(Ok(()))
    }

    fn explains_every_node(&self) -> bool {
        true
    }

    fn explain_rejection(&self, cx: &Cx, _: &LabelTable, view: &NodeView) -> Vec<Finding> {
        let (spec, node, mut findings) = (&cx.pod().spec, &view.info.node, Vec::new());
        for (key, &value) in spec.node_selector.iter() {
            if node.metadata.label(key) != Some(value) {
                let (name, found) = (node.metadata.name, label_found(node, key));
                let text = format!("its nodeSelector needs {key}={value}; {name} has {found}");
                findings.push(Finding::new(text, Obstacle::NodeSelector { key, value }));
            }
        }
        for (selector, whose, obstacle) in [
            (
                spec.required_node_affinity(),
                "its node affinity",
                Some(Obstacle::NodeAffinity),
            ),
            (
                self.added.required.as_ref(),
                "the profile's addedAffinity",
                None,
            ),
        ] {
            if let Some(selector) = selector.filter(|selector| !selector.matches(node)) {
                findings.push(Finding::new(
                    format!("{whose} needs {}", mismatch(selector, node)),
                    obstacle,
                ));
            }
        }
        findings
    }

    fn explain_score(&self, cx: &Cx, _: &LabelTable, scored: &ScoredNode) -> Vec<String> {
        let affinities = cx
            .pod()
            .spec
            .node_affinity()
            .into_iter()
            .chain([&self.added]);
        let steps = affinities
            .flat_map(|affinity| &affinity.preferred)
            .map(|term| {
                let wish = wording::node_term(&term.preference);
                match term.preference.matches(&scored.node.node) {
                    true => format!("matches {wish}: +{}", term.weight),
                    false => format!("does not match {wish}: 0"),
                }
            });
        steps.chain([scored.normalized_by_maximum(false)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodeAffinity"]);
        let cluster = |spec: &str| {
            [
                node("a", "disk: ssd, gen: new", ""),
                node("b", "disk: ssd", ""),
                plain_node("c"),
                pod("p", "", spec),
            ]
        };
        let mismatch = |node| {
            format!("{node}: node(s) didn't match Pod's node affinity/selector (unresolvable)")
        };
        table.nodes(
            "a nodeSelector needs all of its labels",
            &cluster("nodeSelector: {disk: ssd, gen: new}"),
            &["a: fits", &mismatch("b"), &mismatch("c")],
        );
        let prefers = |key, weight| {
            let rule = format!("{{key: {key}, operator: Exists}}");
            format!("{{weight: {weight}, preference: {{matchExpressions: [{rule}]}}}}")
        };
        let terms = [prefers("disk", 10), prefers("gen", 30)].join(", ");
        let preferred = format!("preferredDuringSchedulingIgnoredDuringExecution: [{terms}]");
        table.nodes(
            "preferred weights add up, and the best node gets 100",
            &cluster(&format!("affinity: {{nodeAffinity: {{{preferred}}}}}")),
            &["a: 100", "b: 25", "c: 0"],
        );
        let added = "addedAffinity: {requiredDuringSchedulingIgnoredDuringExecution:
            {nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}]}]}}";
        table.with_args(added).nodes(
            "addedAffinity applies to a pod that has none",
            &cluster(""),
            &[
                "a: fits",
                "b: fits",
                "c: node(s) didn't match scheduler-enforced node affinity (unresolvable)",
            ],
        );
    }
}
