//! VolumeBinding's score: how full a pod's new claims would make the storage that a node offers.
//! Upstream: `volumebinding/scorer.go`.

use super::claims::{Claim, class_of};
use super::matching::{Assignment, capacity_for};
use crate::api::{Node, ResourceName};
use crate::plugins::prelude::*;
use crate::plugins::shape::broken_line;
use crate::plugins::wording::amount;

/// In bytes, for one StorageClass.
pub struct Usage {
    class: Sym,
    requested: i64,
    capacity: i64,
}

impl Usage {
    fn percent(&self) -> i64 {
        match self.capacity == 0 || self.requested > self.capacity {
            true => 100,
            false => share_of(self.requested, self.capacity),
        }
    }
}

pub fn has_existing_volume(assignments: &[Assignment]) -> bool {
    assignments.iter().any(|(_, volume)| volume.is_some())
}

/// Volumes that are to be provisioned count only for a pod that gets no existing one.
pub fn usages(cx: &Cx, assignments: &[Assignment], node: &Node) -> Vec<Usage> {
    let provisions =
        !has_existing_volume(assignments) && cx.has(Behaviour::StorageCapacityScoringGate);
    let pool_size = |claim: &Claim| {
        let pool = capacity_for(cx, class_of(cx, claim).filter(|_| provisions)?, claim, node)?;
        Some(pool.capacity.unwrap_or_default())
    };
    let mut usages: Vec<Usage> = Vec::new();
    for (claim, volume) in assignments {
        let Some(size) = (volume.as_ref().map(|it| it.size())).or_else(|| pool_size(claim)) else {
            continue;
        };
        let (class, capacity) = (claim.class_name().unwrap_or_default(), size.value());
        let requested = claim.size().unwrap_or_default().value();
        match usages.iter_mut().find(|it| it.class == class) {
            Some(usage) => {
                // Volumes add up, while claims that are provisioned share one pool.
                let others = if provisions { 0 } else { usage.capacity };
                usage.capacity = others.saturating_add(capacity);
                usage.requested = usage.requested.saturating_add(requested);
            }
            None => usages.push(Usage {
                class,
                requested,
                capacity,
            }),
        }
    }
    usages
}

pub fn score(usages: &[Usage], shape: &[(i64, i64)]) -> i64 {
    let sum: i64 = (usages.iter().map(|it| broken_line(shape, it.percent()))).sum();
    (sum as f64 / usages.len().max(1) as f64).round() as i64
}

pub fn explain(usages: &[Usage], shape: &[(i64, i64)]) -> Vec<String> {
    let step = |usage: &Usage| {
        let [requested, capacity] =
            [usage.requested, usage.capacity].map(|it| amount(ResourceName::Memory, it));
        let (class, percent) = (usage.class, usage.percent());
        let score = broken_line(shape, percent);
        format!(
            "class {class}: {requested} of {capacity} is {percent}%, where the shape gives {score}"
        )
    };
    let mut steps = Vec::from_iter(usages.iter().map(step));
    match usages {
        [] => steps.push("no claim waits for storage of a known size here, so 0".to_owned()),
        [_] => {}
        _ => steps.push(format!("their mean rounds to {}", score(usages, shape))),
    }
    steps
}
