//! NodeResourcesFit's three ways of turning usage into a score, in upstream's integer arithmetic.

use super::usage::Gauge;
use crate::cluster::NodeInfo;
use crate::config::ScoringStrategy;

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
            ("RequestedToCapacityRatio", Some(ratio)) => Self::RequestedToCapacityRatio(
                ratio
                    .shape
                    .iter()
                    .map(|point| (point.utilization.into(), i64::from(point.score) * 10))
                    .collect(),
            ),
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

    pub fn score(&self, gauges: &[Gauge], nodes: &[&NodeInfo], scores: &mut [i64]) {
        let truncated = |sum, weights| if weights == 2 { sum / 2 } else { sum / weights };
        match self {
            Self::LeastAllocated => weighted_mean(
                gauges,
                nodes,
                scores,
                |used, all| Some(percent(all - used, all)),
                truncated,
            ),
            Self::MostAllocated => weighted_mean(
                gauges,
                nodes,
                scores,
                |used, all| Some(percent(used, all)),
                truncated,
            ),
            Self::RequestedToCapacityRatio(shape) => weighted_mean(
                gauges,
                nodes,
                scores,
                // A resource that scores 0 drops out of the mean, weight and all.
                |used, all| Some(broken_line(shape, percent(used, all))).filter(|&score| score > 0),
                |sum, weights| (sum as f64 / weights as f64).round() as i64,
            ),
        }
    }
}

fn weighted_mean(
    gauges: &[Gauge],
    nodes: &[&NodeInfo],
    scores: &mut [i64],
    rate: impl Fn(i64, i64) -> Option<i64>,
    divide: impl Fn(i64, i64) -> i64,
) {
    for (node, score) in nodes.iter().zip(scores) {
        let (mut sum, mut weights) = (0, 0);
        for gauge in gauges {
            if let Some(rating) = gauge
                .read(node, true)
                .and_then(|(used, all)| rate(used.min(all), all))
            {
                sum += rating * gauge.weight;
                weights += gauge.weight;
            }
        }
        *score = if weights == 0 {
            0
        } else {
            divide(sum, weights)
        };
    }
}

/// `part * 100 / whole`, rounded down, for `0 <= part <= whole`.
#[inline]
pub fn percent(part: i64, whole: i64) -> i64 {
    // Below 2^46 the quotient of doubles cannot round across a whole number, and is much faster.
    // From 82 PiB on the product wraps around, as it does upstream.
    if whole < 1 << 46 {
        ((part * 100) as f64 / whole as f64) as i64
    } else {
        part.wrapping_mul(100) / whole
    }
}

fn broken_line(shape: &[(i64, i64)], x: i64) -> i64 {
    match shape.iter().position(|&(utilization, _)| x <= utilization) {
        Some(0) => shape[0].1,
        Some(index) => {
            let ((x0, y0), (x1, y1)) = (shape[index - 1], shape[index]);
            y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        }
        None => shape.last().map_or(0, |&(_, score)| score),
    }
}
