//! The scored nodes of one attempt, best first, whether from a run or from a scheduler's log.

use std::cmp::Reverse;
use std::ops::Range;

use crate::base::{Order, Sym, sym};
use crate::load::evidence::ScoreLog;
use crate::trace::AttemptDetail;

/// From this many nodes on, those with the very same scores are drawn as one.
const GROUPED_FROM: usize = 7;

pub struct Ranking {
    /// A log does not give the weights.
    pub scorers: Vec<(Sym, Option<i64>)>,
    /// Never empty. The chosen node is ahead of its ties.
    pub nodes: Vec<Ranked>,
    pub chosen: Option<Sym>,
}

pub struct Ranked {
    pub name: Sym,
    /// Weighted, and parallel to the scorers.
    pub points: Vec<i64>,
    pub total: i64,
}

impl Ranking {
    pub fn of_attempt(detail: &AttemptDetail, chosen: Option<Sym>) -> Option<Self> {
        let nodes = detail.nodes.iter().filter_map(|node| {
            Some(Ranked {
                name: node.name,
                points: node.scores.iter().map(|score| score.weighted).collect(),
                total: node.total?,
            })
        });
        let scorers = detail.scorers.iter().map(|it| (it.name, Some(it.weight)));
        Self::sorted(scorers.collect(), nodes.collect(), chosen)
    }

    pub fn of_log(log: &ScoreLog) -> Option<Self> {
        let (plugins, _) = log.plugins();
        let nodes = log.nodes.iter().map(|node| Ranked {
            name: sym(&node.name),
            points: plugins.iter().map(|plugin| node.points(plugin)).collect(),
            total: node.sum(),
        });
        let scorers = plugins.iter().map(|plugin| (sym(plugin), None));
        Self::sorted(
            scorers.collect(),
            nodes.collect(),
            log.chosen.as_deref().map(sym),
        )
    }

    fn sorted(
        scorers: Vec<(Sym, Option<i64>)>,
        mut nodes: Vec<Ranked>,
        chosen: Option<Sym>,
    ) -> Option<Self> {
        let standing = |node: &Ranked| (Reverse(node.total), Some(node.name) != chosen);
        nodes.order_by(|a, b| (standing(a), &a.points).cmp(&(standing(b), &b.points)));
        (!nodes.is_empty()).then_some(Self {
            scorers,
            nodes,
            chosen,
        })
    }

    /// Whether the scorer tells any two nodes apart. With one node, all are of interest.
    pub fn is_deciding(&self, scorer: usize) -> bool {
        let differs = |node: &Ranked| node.points[scorer] != self.nodes[0].points[scorer];
        self.nodes.len() == 1 || self.nodes.iter().any(differs)
    }

    /// The rank of the node to hold against the best: the picked one, or else the runner-up.
    pub fn rival(&self, picked: Option<Sym>) -> usize {
        let picked = (1..self.nodes.len()).find(|&rank| Some(self.nodes[rank].name) == picked);
        picked.unwrap_or(1).min(self.nodes.len() - 1)
    }

    /// How many nodes have the best total.
    pub fn tied(&self) -> usize {
        self.nodes
            .partition_point(|it| it.total == self.nodes[0].total)
    }

    /// Ranks with the very same scores. The best node is always alone.
    pub fn groups(&self) -> Vec<Range<usize>> {
        let mut groups: Vec<Range<usize>> = Vec::new();
        for (rank, node) in self.nodes.iter().enumerate() {
            let may_join = self.nodes.len() >= GROUPED_FROM && rank > 1;
            match groups.last_mut() {
                Some(last) if may_join && self.nodes[last.start].points == node.points => {
                    last.end += 1
                }
                _ => groups.push(rank..rank + 1),
            }
        }
        groups
    }
}
