//! The pipeline's lanes: a node each, or a group of nodes that fared alike.

use indexmap::IndexMap;

use crate::base::{Order, Point, Sym};
use crate::picture::ranking::Ranking;
use crate::trace::{Attempt, AttemptDetail, NodeDetail, NodeVerdict};

const MAX_SCORED: usize = 4;
/// Up to this many nodes that are not scored have a lane each.
const MAX_APART: usize = 6;

pub struct Lane {
    /// Never empty.
    pub nodes: Vec<Sym>,
    pub fate: Fate,
}

pub enum Fate {
    /// With the node's rank, unless scoring was skipped or failed.
    Feasible(Option<usize>),
    /// The rest of the scored nodes, from this rank on.
    Outscored(usize),
    Rejected {
        at: Point,
        by: Sym,
        why: String,
    },
    NotEvaluated(String),
}

/// Those that get furthest come first.
pub fn lanes(
    detail: &AttemptDetail,
    attempt: Option<&Attempt>,
    ranking: Option<&Ranking>,
) -> Vec<Lane> {
    let mut lanes = ranking.map(scored).unwrap_or_default();
    let unscored: Vec<_> = detail
        .nodes
        .iter()
        .filter(|it| it.total.is_none())
        .collect();
    let is_notable =
        |node: Sym| attempt.is_some_and(|it| [it.node, it.nominated_node].contains(&Some(node)));
    let gathered = |is_apart: &dyn Fn(Sym) -> bool, by_reason: bool| {
        let mut groups: IndexMap<_, Vec<&NodeDetail>> = IndexMap::new();
        for &node in &unscored {
            let alike = match &node.verdict {
                NodeVerdict::Feasible => (None, &[][..]),
                NodeVerdict::NotEvaluated(why) => (None, std::slice::from_ref(why)),
                NodeVerdict::Rejected { by, reasons, .. } => {
                    (Some(*by), if by_reason { &reasons[..] } else { &[] })
                }
            };
            let key = (is_apart(node.name).then_some(node.name), alike);
            groups.entry(key).or_default().push(node);
        }
        Vec::from_iter(groups.into_values())
    };
    let mut groups = gathered(
        &|node| unscored.len() <= MAX_APART || is_notable(node),
        true,
    );
    if groups.len() > MAX_APART {
        groups = gathered(&is_notable, false);
    }
    let mut rest: Vec<_> = groups.iter().map(|nodes| lane(nodes)).collect();
    rest.order_by_key(|lane| match &lane.fate {
        Fate::Rejected { at, by, .. } => {
            let call = detail
                .calls
                .iter()
                .position(|it| (it.point, it.plugin) == (*at, *by));
            (2, usize::MAX - call.unwrap_or(0))
        }
        Fate::NotEvaluated(_) => (3, 0),
        _ => (usize::from(!is_notable(lane.nodes[0])), 0),
    });
    lanes.append(&mut rest);
    lanes
}

fn scored(ranking: &Ranking) -> Vec<Lane> {
    let names =
        |ranks: std::ops::Range<usize>| ranking.nodes[ranks].iter().map(|it| it.name).collect();
    let mut groups = ranking.groups();
    let shown = if groups.len() > MAX_SCORED + 1 {
        MAX_SCORED
    } else {
        groups.len()
    };
    let rest = groups.split_off(shown).first().map(|next| Lane {
        nodes: names(next.start..ranking.nodes.len()),
        fate: Fate::Outscored(next.start),
    });
    let lane = |ranks: std::ops::Range<usize>| Lane {
        fate: Fate::Feasible(Some(ranks.start)),
        nodes: names(ranks),
    };
    groups.into_iter().map(lane).chain(rest).collect()
}

fn lane(nodes: &[&NodeDetail]) -> Lane {
    let fate = match &nodes[0].verdict {
        NodeVerdict::Feasible => Fate::Feasible(None),
        NodeVerdict::NotEvaluated(why) => Fate::NotEvaluated(why.clone()),
        NodeVerdict::Rejected {
            at, by, reasons, ..
        } => {
            let is_alike = |node: &&NodeDetail| matches!(&node.verdict, NodeVerdict::Rejected { reasons: own, .. } if own == reasons);
            let others = if nodes.iter().all(is_alike) {
                ""
            } else {
                ", and other reasons"
            };
            Fate::Rejected {
                at: *at,
                by: *by,
                why: reasons.join(", ") + others,
            }
        }
    };
    Lane {
        nodes: nodes.iter().map(|it| it.name).collect(),
        fate,
    }
}
