//! The rejected nodes of one attempt, grouped by what keeps the pod off them.

use crate::trace::{AttemptDetail, Refusal};

/// No group is empty. The groups, and the nodes in each, start with the nearest miss.
pub fn causes(detail: &AttemptDetail) -> Vec<Vec<&Refusal>> {
    grouped_by_cause(&detail.refusals)
}

pub(super) fn grouped_by_cause<'a>(
    refusals: impl IntoIterator<Item = &'a Refusal>,
) -> Vec<Vec<&'a Refusal>> {
    let mut groups: Vec<Vec<&Refusal>> = Vec::new();
    for refusal in refusals {
        match groups.iter_mut().find(|it| it[0].has_same_cause(refusal)) {
            Some(group) => group.push(refusal),
            None => groups.push(vec![refusal]),
        }
    }
    groups
}
