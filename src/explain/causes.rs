//! The rejected nodes of one attempt, grouped by what keeps the pod off them.

use indexmap::IndexMap;

use crate::base::Sym;
use crate::trace::{AttemptDetail, Objection, Refusal};

/// No group is empty. The groups, and the nodes in each, start with the nearest miss.
pub fn causes(detail: &AttemptDetail) -> Vec<Vec<&Refusal>> {
    let mut groups: IndexMap<Vec<(Sym, &str)>, Vec<&Refusal>> = IndexMap::new();
    for refusal in &detail.refusals {
        let objections = refusal.objections.iter();
        let cause = objections.map(|it| (it.by, it.reason.as_str())).collect();
        groups.entry(cause).or_default().push(refusal);
    }
    groups.into_values().collect()
}

/// Its figures, or upstream's reason where the plugin gives none.
pub fn objection_lines(objection: &Objection) -> Vec<&str> {
    match objection.findings.as_slice() {
        [] => vec![&objection.reason],
        findings => findings.iter().map(|it| it.text.as_str()).collect(),
    }
}
