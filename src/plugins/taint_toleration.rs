//! TaintToleration: rejects a node with a NoSchedule or NoExecute taint that the pod does not
//! tolerate. The node with the most untolerated PreferNoSchedule taints scores 0, and one with
//! none scores 100. Upstream: `plugins/tainttoleration`.

use super::prelude::*;
use crate::api::{Node, Taint, TaintEffect};
use crate::base::listed;

pub fn descriptor(_: Release) -> Option<Descriptor> {
    Some(Descriptor::new(
        "TaintToleration",
        "Rejects nodes with taints that the pod does not tolerate, and avoids PreferNoSchedule \
         ones.",
        &[Point::Filter, Point::PreScore, Point::Score],
        || TaintToleration,
    ))
}

pub struct TaintToleration;

#[derive(Default)]
pub struct State {
    pre_scored: bool,
}

fn untolerated<'a>(
    cx: &Cx<'a>,
    info: &'a NodeInfo,
    effects: &'a [TaintEffect],
) -> impl Iterator<Item = &'a Taint> {
    let tolerations = &cx.pod().spec.tolerations;
    info.node
        .spec
        .taints
        .iter()
        .filter(|taint| effects.contains(&taint.effect) && !taint.is_tolerated(tolerations))
}

impl QueuePlugin for TaintToleration {
    fn events(&self, kind: Kind, release: Release) -> Action {
        match kind {
            Kind::Node => node_events(release, Action::TAINT),
            Kind::Pod => Action::TOLERATION.when(release.has(Behaviour::QueueingHints)),
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        let tolerated = |node: &Node| node.untolerated_taint(&cx.pod().spec.tolerations).is_none();
        match change.nodes() {
            (_, Some(new)) if !tolerated(new) => {
                Hint::Skip("the node has a taint that the pod does not tolerate")
            }
            (Some(old), Some(_)) if tolerated(old) => {
                Hint::Skip("the pod tolerated this node already")
            }
            (_, Some(_)) => Hint::Queue("the pod tolerates the node's taints now"),
            _ => Hint::queue_if(
                change.is_about(cx.pod()),
                "the pod has a new toleration",
                "another pod has a new toleration",
            ),
        }
    }
}

impl Plugin for TaintToleration {
    type State = State;

    fn passes_every_node(&self, cx: &Cx, _: &State) -> bool {
        !cx.cluster.has_tainted_nodes()
    }

    #[inline(always)]
    fn filter(&self, cx: &Cx, _: &State, node: &NodeView) -> Verdict {
        match node
            .info
            .tainted
            .then(|| node.info.node.untolerated_taint(&cx.pod().spec.tolerations))
            .flatten()
        {
            None => Ok(()),
            Some(taint) if cx.has(Behaviour::TaintNamedInMessage) => {
                Err(Failure::Rejected(Rejection {
                    reason: Reason::Taint {
                        key: taint.key,
                        value: taint.value,
                    },
                    unresolvable: true,
                }))
            }
            Some(_) => Err(Failure::unresolvable("node(s) had untolerated taint(s)")),
        }
    }

    fn pre_score(&self, _: &Cx, state: &mut State, _: &[&NodeInfo]) -> Result<Prepared, Failure> {
        state.pre_scored = true;
        Ok(Prepared::Run)
    }

    fn scores_nodes_alike(&self, cx: &Cx, _: &State) -> bool {
        !cx.cluster.has_soft_taints()
    }

    fn score(&self, cx: &Cx, state: &State, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        if !state.pre_scored {
            return Err(Failure::error(
                "failed to read \"PreScoreTaintToleration\" from cycleState: not found",
            ));
        }
        for (info, score) in nodes.iter().zip(scores).filter(|(info, _)| info.tainted) {
            *score = untolerated(cx, info, &[TaintEffect::PreferNoSchedule]).count() as i64;
        }
        Ok(())
    }

    fn normalize_score(
        &self,
        _: &Cx,
        _: &State,
        _: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        normalize_by_maximum(scores, true);
        Some(Ok(()))
    }

    fn explains_every_node(&self) -> bool {
        true
    }

    fn explain_rejection(&self, cx: &Cx, _: &State, node: &NodeView) -> Vec<Finding> {
        let finding = |taint: &Taint| {
            let text = format!(
                "does not tolerate the taint {taint} on {}",
                node.info.name()
            );
            Finding::new(text, Obstacle::Taint(taint.clone()))
        };
        untolerated(
            cx,
            node.info,
            &[TaintEffect::NoSchedule, TaintEffect::NoExecute],
        )
        .map(finding)
        .collect()
    }

    fn explain_score(&self, cx: &Cx, _: &State, scored: &ScoredNode) -> Vec<String> {
        let count = match scored.score.raw {
            0 => "no untolerated PreferNoSchedule taint: 0".to_owned(),
            raw => format!(
                "untolerated {}: {raw}",
                listed(untolerated(
                    cx,
                    scored.node,
                    &[TaintEffect::PreferNoSchedule]
                ))
            ),
        };
        vec![count, scored.normalized_by_maximum(true)]
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["TaintToleration"]);
        let tainted = |name, effect, keys: &[&str]| {
            let taint = |key| format!("{{key: {key}, value: x, effect: {effect}}}");
            let taints: Vec<_> = keys.iter().map(taint).collect();
            node(
                name,
                "",
                &format!("spec: {{taints: [{}]}}", taints.join(", ")),
            )
        };
        let closed = [tainted("a", "NoSchedule", &["gpu"]), pod("p", "", "")];
        table.nodes(
            "an untolerated taint rejects the node",
            &closed,
            &["a: node(s) had untolerated taint(s) (unresolvable)"],
        );
        table.on("1.33").nodes(
            "older releases name the taint",
            &closed,
            &["a: node(s) had untolerated taint {gpu: x} (unresolvable)"],
        );
        table.nodes(
            "a toleration with no effect tolerates every effect",
            &[
                tainted("a", "NoExecute", &["gpu"]),
                pod("p", "", "tolerations: [{key: gpu, value: x}]"),
            ],
            &["a: fits"],
        );
        table.nodes(
            "the score falls with each PreferNoSchedule taint",
            &[
                plain_node("a"),
                tainted("b", "PreferNoSchedule", &["spot"]),
                tainted("c", "PreferNoSchedule", &["spot", "old", "slow"]),
                pod("p", "", ""),
            ],
            &["a: 100", "b: 67", "c: 0"],
        );
    }
}
