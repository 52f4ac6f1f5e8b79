//! The weights at which another node would win one attempt, all else being as it was.

use super::ranking::{Ranked, Ranking};
use crate::base::Sym;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tipping {
    /// 0 stands for a plugin that is off at Score.
    pub weight: i32,
    pub node: Sym,
    /// It draws level, and kube-scheduler would pick at random.
    pub is_tie: bool,
}

/// The nearest such weight below the scorer's own, and the nearest above.
pub fn tipping_weights(ranking: &Ranking, scorer: usize) -> Vec<Tipping> {
    let Some(weight) = ranking.scorers[scorer]
        .1
        .filter(|&it| it > 0)
        .map(i128::from)
    else {
        return Vec::new();
    };
    let best = &ranking.nodes[0];
    let behind = |node: &Ranked| i128::from(best.total) - i128::from(node.total);
    let nearest = |direction: i128| {
        let gain_per_step = |node: &Ranked| {
            direction * (i128::from(node.points[scorer]) - i128::from(best.points[scorer])) / weight
        };
        let gaining = || ranking.nodes.iter().filter(|node| gain_per_step(node) > 0);
        let steps_to_draw_level =
            |node| (behind(node) + gain_per_step(node) - 1) / gain_per_step(node);
        let steps = gaining().map(steps_to_draw_level).min()?.max(1);
        let lead = |node: &&Ranked| gain_per_step(node) * steps - behind(node);
        let node = gaining().rev().max_by_key(lead)?;
        let weight = i32::try_from(weight + direction * steps).ok()?;
        (weight >= 0).then(|| Tipping {
            weight,
            node: node.name,
            is_tie: lead(&node) == 0,
        })
    };
    [-1, 1].into_iter().filter_map(nearest).collect()
}
