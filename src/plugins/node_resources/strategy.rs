//! NodeResourcesFit's three ways of turning usage into a score, in upstream's integer arithmetic.

use super::usage::Gauge;
use crate::cluster::{NodeInfo, Pair, whole_percent};
use crate::config::ScoringStrategy;
use crate::framework::share_of;
use crate::plugins::shape::{broken_line, scaled};

pub enum Strategy {
    LeastAllocated,
    MostAllocated,
    /// Utilization and score, the score scaled from 0..=10 to 0..=100.
    RequestedToCapacityRatio(Vec<(i64, i64)>),
}

impl Strategy {
    pub fn new(strategy: &ScoringStrategy) -> Self {
        match (
            strategy.r#type.as_str(),
            &strategy.requested_to_capacity_ratio,
        ) {
            ("RequestedToCapacityRatio", Some(ratio)) => {
                Self::RequestedToCapacityRatio(scaled(&ratio.shape))
            }
            ("MostAllocated", _) => Self::MostAllocated,
            _ => Self::LeastAllocated,
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::LeastAllocated => "LeastAllocated",
            Self::MostAllocated => "MostAllocated",
            Self::RequestedToCapacityRatio(_) => "RequestedToCapacityRatio",
        }
    }

    /// `request` is [`Gauge::as_pair`], which allows the fast path.
    pub fn score(
        &self,
        gauges: &[Gauge],
        request: Option<Pair>,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
    ) {
        // Equal weights cancel out.
        let request =
            request.filter(|_| gauges[0].weight == gauges[1].weight && gauges[0].weight > 0);
        match (self, request) {
            (Self::LeastAllocated, Some(request)) => {
                self.score_pairs(gauges, request, nodes, scores, |used, all| all - used)
            }
            (Self::MostAllocated, Some(request)) => {
                self.score_pairs(gauges, request, nodes, scores, |used, _| used)
            }
            _ => {
                for (node, score) in nodes.iter().zip(scores) {
                    *score = self.weighted_mean(gauges, node);
                }
            }
        }
    }

    /// `part` gives the amount whose share of the allocatable is the rating.
    #[inline(always)]
    fn score_pairs(
        &self,
        gauges: &[Gauge],
        request: Pair,
        nodes: &[&NodeInfo],
        scores: &mut [i64],
        part: impl Fn(f64, f64) -> f64,
    ) {
        for (node, score) in nodes.iter().zip(scores) {
            let Some(compute) = &node.compute else {
                *score = self.weighted_mean(gauges, node);
                continue;
            };
            let (used, all) = (
                compute.used(compute.non_zero_requested, request),
                compute.allocatable,
            );
            let rating = |it: usize| whole_percent(part(used[it], all[it]), all[it]);
            *score = (rating(0) + rating(1)) / 2;
        }
    }

    #[inline(never)]
    fn weighted_mean(&self, gauges: &[Gauge], node: &NodeInfo) -> i64 {
        let (mut sum, mut weights) = (0, 0);
        for gauge in gauges {
            let Some((used, all)) = gauge.read(node, true) else {
                continue;
            };
            let used = used.min(all);
            let rating = match self {
                Self::LeastAllocated => share_of(all - used, all),
                Self::MostAllocated => share_of(used, all),
                Self::RequestedToCapacityRatio(shape) => {
                    match broken_line(shape, share_of(used, all)) {
                        // A resource that scores 0 drops out of the mean, weight and all.
                        ..=0 => continue,
                        rating => rating,
                    }
                }
            };
            sum += rating * gauge.weight;
            weights += gauge.weight;
        }
        match self {
            _ if weights == 0 => 0,
            Self::RequestedToCapacityRatio(_) => (sum as f64 / weights as f64).round() as i64,
            _ => sum / weights,
        }
    }
}
