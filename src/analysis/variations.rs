//! What a scenario's `Comparison` and `WhatIf` ask for, beyond its own run.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::input::Input;
use crate::analysis::compare::{Comparison, compare_paced};
use crate::api::Object;
use crate::base::{Diagnostic, Edit, Fix, Pace, Severity, Sym, sym};
use crate::scenario::Scenario;
use crate::sim::Sim;
use crate::trace::Trace;

/// A longer menu is no help; any name can be typed into the WhatIf.

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variations {
    /// `None` without a `Comparison`, or if its side B is refused.
    pub comparison: Option<Comparison>,
    pub has_other_side: bool,
    /// The answer to `howManyMore`.
    pub headroom: Option<String>,
    pub has_what_if: bool,
    /// What a what-if can name.
    pub nodes: Vec<Sym>,
    pub zones: Vec<Sym>,
    pub pods: Vec<Sym>,
}

impl Variations {
    /// Side B's refusal is added to `problems` as warnings, since side A still has its result.
    pub(crate) async fn of(
        scenario: &Scenario,
        trace: &Trace,
        input: &Input,
        problems: &mut Vec<Diagnostic>,
        pace: &Pace,
    ) -> Self {
        let mut comparison = None;
        if let Some(side) = &scenario.other_side {
            let (other, found) = input.load_side_b(scenario, input.files.len(), None);
            problems.extend(marked_as_side_b(found, problems, side.config.is_some()));
            if let Some(other) = other {
                comparison = Some(compare_paced(scenario, &other, side.seeds, pace).await);
            }
        }
        let mut pods = IndexSet::<_>::from_iter(trace.pods.iter().map(|pod| pod.name));
        let (mut nodes, mut zones) = (Vec::new(), IndexSet::new());
        let mut controllers = FxHashSet::default();
        for object in &scenario.objects {
            match object {
                Object::Node(node) => {
                    nodes.push(node.metadata.name);
                    zones.extend(node.zone());
                }
                Object::Pod(pod) => {
                    // One replica stands for all.
                    let owner = pod.metadata.controller();
                    let owner = owner.map(|it| (pod.metadata.namespace, it.kind, it.name));
                    if owner.is_none_or(|it| controllers.insert(it)) {
                        pods.insert(sym(&pod.metadata.full_name()));
                    }
                }
                _ => {}
            }
        }
        Self {
            comparison,
            has_other_side: scenario.other_side.is_some(),
            headroom: None,
            has_what_if: scenario.what_if.is_some(),
            nodes,
            zones: zones.into_iter().collect(),
            pods: pods.into_iter().collect(),
        }
    }
}

/// The answer to the WhatIf's `howManyMore`, if it asks.
pub fn headroom(scenario: &Scenario) -> Option<String> {
    let pod = scenario.what_if.as_ref()?.pod_to_copy()?;
    Some(Sim::new(scenario).run().headroom(pod))
}

/// Those of side B's diagnostics that side A does not have too.
pub fn of_side_b(found: Vec<Diagnostic>, of_a: &[Diagnostic]) -> Vec<Diagnostic> {
    marked_as_side_b(found, of_a, false)
}

fn marked_as_side_b(
    found: Vec<Diagnostic>,
    of_a: &[Diagnostic],
    has_own_config: bool,
) -> Vec<Diagnostic> {
    let is_new = |problem: &Diagnostic| {
        let mut known = of_a.iter();
        known.all(|known| (&known.message, known.span) != (&problem.message, problem.span))
    };
    // Any other fix would change the text that side A runs too.
    let changes_only_b = |fix: &Fix| {
        has_own_config
            && fix
                .edits
                .iter()
                .all(|edit| matches!(edit, Edit::Replace { .. }))
    };
    let marked = |problem: Diagnostic| {
        let lead = match problem.is_error() {
            true => "side B is refused",
            false => "on side B",
        };
        Diagnostic {
            severity: problem.severity.max(Severity::Warning),
            message: format!("{lead}: {}", problem.message),
            fix: problem.fix.filter(changes_only_b),
            ..problem
        }
    };
    found.into_iter().filter(is_new).map(marked).collect()
}
