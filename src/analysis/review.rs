//! A change as a pull request's check sees it: what side B does that side A does not.

use serde::Serialize;

use super::caveats::Caveats;
use super::census::Census;
use super::compare::{Comparison, Difference, compare_sides};
use super::impact::Impact;
use super::input::Input;
use super::questions::Inquiry;
use super::triage::{Triage, triage};
use crate::base::{Diagnostic, Pace, at_once};
use crate::scenario::Scenario;
use crate::sim::Sim;
use crate::trace::Ending;

/// What a check can fail on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gate {
    NewlyPending,
    Moved,
    /// Also a controller that the API server no longer lets make its pods.
    StuckRollout,
}

#[non_exhaustive]
pub struct Review {
    pub comparison: Comparison,
    /// With the first seed.
    pub impact: Impact,
    /// Of the workloads that side B leaves with more Pending pods.
    pub triage: Triage,
    /// Whether side B applies manifests that side A does not.
    pub applies: bool,
    /// All of them, if a limit cut a side short, since nothing is then known to pass.
    pub tripped: Vec<Gate>,
    /// Those of side B.
    pub warnings: Vec<String>,
}

impl Review {
    /// `b` and `diagnostics` are what `input` loads to as side B.
    pub fn of(
        a: &Scenario,
        (input, b, diagnostics): (&Input, &Scenario, &[Diagnostic]),
        seeds: u32,
    ) -> Self {
        let pace = &Pace::default();
        let (mut comparison, spreads_differ) = at_once(compare_sides(a, b, seeds, pace));
        let writes = |side: &Scenario| side.what_if.as_ref().map_or(0, |it| it.applied.len());
        let (applies, sims) = (writes(b) > writes(a), [a, b].map(|it| Sim::new(it).run()));
        let deed = if applies {
            "This change"
        } else {
            "With the first seed, side B"
        };
        let impact = Impact::between(&Census::of(&sims[0]), &Census::of(&sims[1]), deed);
        let changes = || impact.workloads.iter();
        let is_worse =
            |name: &str, _: &_| changes().any(|it| it.workload == name && it.newly_pending > 0);
        let inquiry = Inquiry::new(input, b, diagnostics);
        let triage = at_once(triage(&inquiry.trials(&sims[1], pace), &is_worse, &|_| {}));
        let has = |difference| comparison.pods.iter().any(|it| it.difference == difference);
        let found = [
            (Gate::NewlyPending, changes().any(|it| it.newly_pending > 0)),
            // An apply is played after the same ties on both sides, so none of its moves is luck.
            (
                Gate::Moved,
                match applies {
                    true => changes().any(|it| it.moved > 0),
                    false => spreads_differ || has(Difference::Moved),
                },
            ),
            (Gate::StuckRollout, changes().any(|it| it.stuck.is_some())),
        ];
        let is_unknown = sims.iter().any(|it| it.trace().ending != Ending::Settled);
        let tripped = found
            .iter()
            .filter(|it| it.1 || is_unknown)
            .map(|it| it.0)
            .collect();
        if applies {
            comparison.verdict.clone_from(&impact.verdict);
        }
        let warnings = Caveats::of(diagnostics, &sims[1]).into_messages();
        Self {
            comparison,
            impact,
            triage,
            applies,
            tripped,
            warnings,
        }
    }
}
