//! How a Deployment shares its replicas among its ReplicaSets.

use std::cmp::Reverse;
use std::rc::Rc;

use crate::api::{IntOrPercent, UpdateType, Workload};
use crate::base::Order;

const DEFAULT_PACE: IntOrPercent = IntOrPercent::Percent(25);

/// One of a Deployment's ReplicaSets.
pub(super) struct Revision {
    pub set: Rc<Workload>,
    pub replicas: usize,
    pub available: usize,
    /// Terminating ones too.
    pub pods: usize,
}

pub(super) fn total(revisions: &[Revision]) -> usize {
    revisions.iter().map(|revision| revision.replicas).sum()
}

/// `maxSurge` and `maxUnavailable`, in pods.
pub(super) fn pace(deployment: &Workload) -> (usize, usize) {
    let (wanted, strategy) = (deployment.replicas(), &deployment.spec.strategy);
    let written = &strategy.rolling_update;
    let surge = match strategy.r#type {
        UpdateType::Recreate => 0,
        _ => written.max_surge.unwrap_or(DEFAULT_PACE).rounded_up(wanted),
    };
    let unavailable = written
        .max_unavailable
        .unwrap_or(DEFAULT_PACE)
        .rounded_down(wanted);
    (surge, unavailable.max(usize::from(surge == 0)))
}

/// One step of upstream's `rolloutRolling`.
pub(super) fn roll(deployment: &Workload, new: &mut Revision, old: &mut [Revision]) {
    let (wanted, (surge, unavailable)) = (deployment.replicas(), pace(deployment));
    let min_available = wanted.saturating_sub(unavailable);

    let room = wanted.saturating_add(surge).saturating_sub(total(old));
    new.replicas = new.replicas.max(room).min(wanted);

    // Old pods that are not available go first, since losing them costs nothing.
    let new_available = new.available.min(new.replicas);
    let mut spare = (total(old) + new_available).saturating_sub(min_available);
    for keeps_available in [true, false] {
        for revision in old.iter_mut() {
            let floor = if keeps_available {
                revision.available
            } else {
                0
            };
            let cut = revision.replicas.saturating_sub(floor).min(spare);
            (revision.replicas, spare) = (revision.replicas - cut, spare - cut);
        }
    }
}

/// Upstream's `scale`: a change of replicas in mid-rollout is shared out by size. `all` are oldest
/// first. `most` is the replicas with the surge, as `most_before` was.
pub(super) fn scale_in_proportion(
    all: &mut Vec<&mut Revision>,
    (wanted, most): (usize, usize),
    most_before: usize,
) {
    all.retain(|revision| revision.replicas > 0);
    if all.len() == 1 || wanted == 0 {
        return all
            .iter_mut()
            .for_each(|revision| revision.replicas = wanted);
    }
    let mut to_add = most as i64 - all.iter().map(|it| it.replicas as i64).sum::<i64>();
    let grows = to_add > 0;
    if grows {
        all.reverse();
    }
    all.order_by_key(|revision| Reverse(revision.replicas));
    for revision in all.iter_mut() {
        let size = revision.replicas as f64;
        let share = ((size * most as f64 / most_before.max(1) as f64).round() - size) as i64;
        let share = match to_add {
            0 => 0,
            _ if grows => share.min(to_add),
            _ => share.max(to_add),
        };
        (revision.replicas, to_add) = ((size as i64 + share).max(0) as usize, to_add - share);
    }
    if let Some(largest) = all.first_mut() {
        largest.replicas = (largest.replicas as i64 + to_add).max(0) as usize;
    }
}
