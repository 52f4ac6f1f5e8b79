//! The questions about workloads and pools. Each continues copies of one finished run.

use serde::{Deserialize, Serialize};

use super::capacity::{Capacity, capacity};
use super::caveats::Caveats;
use super::census::{Census, Standing};
use super::devices::{Devices, devices};
use super::fixes::{Fixes, Trials, TriedFix};
use super::impact::Impact;
use super::input::Input;
use super::maintenance::{Maintenance, fail_each_zone, roll};
use super::node_selection::NodeSelection;
use super::pools::Model;
use super::sweep::{Sweep, sweep};
use super::triage::{Triage, triage};
use crate::base::{Diagnostic, Pace, Sym, at_once, listed};
use crate::load::pools::DeclaredPools;
use crate::scenario::Scenario;
use crate::sim::{Sim, Start};

/// `nodes` is a label selector, as `kubectl -l` takes it. An empty one chooses every node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Question {
    Triage,
    /// Triage of one workload: `Kind/namespace/name`, `Kind/name`, `namespace/name` or `name`.
    Workload(String),
    Roll {
        nodes: String,
        surge: usize,
    },
    LoseEachZone {
        nodes: String,
    },
    Capacity,
    /// Before and after the scenario's what-if.
    Impact,
    /// Of this Score plugin's weight, in the first profile.
    Sweep(Sym),
    /// Who holds each device, and why pods that wait for some get none.
    Devices,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    pub body: AnswerBody,
    /// Of loading and of the run, such as what is not simulated. They belong with the answer.
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AnswerBody {
    Triage(Triage),
    Maintenance(Maintenance),
    Capacity(Capacity),
    Impact(Impact),
    Sweep(Sweep),
    Devices(Devices),
}

/// A scenario that has been loaded, to put questions to.
#[non_exhaustive]
pub struct Inquiry<'a> {
    input: &'a Input,
    scenario: &'a Scenario,
    diagnostics: &'a [Diagnostic],
    /// Whether fixes are to edit objects where they are written, as someone with an editor wants.
    pub(crate) edits_in_place: bool,
    pub(crate) start: Option<&'a Start>,
}

impl<'a> Inquiry<'a> {
    /// `scenario` and `diagnostics` are what `input` loads to.
    pub fn new(input: &'a Input, scenario: &'a Scenario, diagnostics: &'a [Diagnostic]) -> Self {
        Self {
            input,
            scenario,
            diagnostics,
            edits_in_place: false,
            start: None,
        }
    }

    /// The error says why the question has no answer.
    pub fn ask(&self, question: &Question) -> Result<Answer, String> {
        at_once(self.ask_paced(question, &Pace::default()))
    }

    pub async fn ask_paced(&self, question: &Question, pace: &Pace) -> Result<Answer, String> {
        self.ask_showing(question, pace, &drop).await
    }

    /// Triage takes a while on a large cluster, and gives `show` its first groups meanwhile.
    pub(crate) async fn ask_showing(
        &self,
        question: &Question,
        pace: &Pace,
        show: &dyn Fn(Answer),
    ) -> Result<Answer, String> {
        let mut sim = Sim::from_start(self.scenario, self.start).folding_repeats();
        sim.run_paced(pace).await;
        let mut caveats = Caveats::of(self.diagnostics, &sim);
        if matches!(question, Question::Triage | Question::Workload(_)) {
            caveats.add_disagreements(&sim);
        }
        let body = match question {
            Question::Triage => {
                let show = |so_far: &Triage| {
                    show(Answer {
                        body: AnswerBody::Triage(so_far.clone()),
                        warnings: caveats.clone().into_messages(),
                    })
                };
                AnswerBody::Triage(triage(&self.trials(&sim, pace), &|_, _| true, &show).await)
            }
            Question::Workload(name) => {
                let trials = self.trials(&sim, pace);
                let meant = workload_named(name, &trials.census)?;
                AnswerBody::Triage(triage(&trials, &|it, _| it == meant, &|_| {}).await)
            }
            Question::Roll { nodes, surge } => {
                let chosen = NodeSelection::among(nodes, sim.cluster())?;
                let is_chosen = |it: &_| chosen.matches(it);
                AnswerBody::Maintenance(roll(&sim, &is_chosen, *surge, &mut caveats, pace).await)
            }
            Question::LoseEachZone { nodes } => {
                let chosen = NodeSelection::among(nodes, sim.cluster())?;
                let zones =
                    fail_each_zone(&sim, &|it| chosen.matches(it), &mut caveats, pace).await;
                if zones.steps.is_empty() && zones.unplayed.is_empty() {
                    return Err("none of the nodes has a zone label".to_owned());
                }
                AnswerBody::Maintenance(zones)
            }
            Question::Capacity => {
                let capacity = capacity(&sim, &self.pools(), &mut caveats, pace).await;
                let why = "the run does not come to rest, so it cannot be continued";
                AnswerBody::Capacity(capacity.ok_or(why)?)
            }
            Question::Devices => AnswerBody::Devices(devices(&sim)),
            Question::Impact => {
                let what_if = self
                    .scenario
                    .what_if
                    .as_ref()
                    .ok_or("the scenario has no what-if")?;
                let mut before = Sim::varied(
                    self.scenario,
                    what_if.objects_before(&self.scenario.objects),
                    None,
                );
                before.run_paced(pace).await;
                AnswerBody::Impact(Impact::between(
                    &Census::of(&before),
                    &Census::of(&sim),
                    &what_if.in_words(),
                ))
            }
            Question::Sweep(plugin) => {
                AnswerBody::Sweep(sweep(self.scenario, self.input, *plugin, pace).await?)
            }
        };
        Ok(Answer {
            body,
            warnings: caveats.into_messages(),
        })
    }

    /// Those of the pod's workload.
    pub(crate) async fn fixes(&self, pod: Sym, pace: &Pace) -> Fixes {
        let mut sim = Sim::from_start(self.scenario, self.start).folding_repeats();
        sim.run_paced(pace).await;
        let has_it = |_: &str, standing: &Standing| standing.pending.contains(&pod);
        let triage = triage(&self.trials(&sim, pace), &has_it, &|_| {}).await;
        let group = triage.groups.into_iter().next().unwrap_or_default();
        let working = group.fixes.into_iter().map(|it| TriedFix {
            fix: it.fix,
            outcome: it.outcome,
        });
        Fixes {
            tried: group.tried as u32,
            working: working.collect(),
        }
    }

    fn pools(&self) -> DeclaredPools {
        DeclaredPools::in_files(&self.input.files, self.scenario.header.release)
    }

    pub(super) fn trials<'s>(&'s self, sim: &'s Sim<'s>, pace: &'s Pace) -> Trials<'s> {
        let Self {
            input,
            scenario,
            edits_in_place,
            ..
        } = *self;
        Trials {
            input,
            scenario,
            sim,
            start: sim.trial(),
            census: Census::of(sim),
            models: Model::all(sim.cluster(), &self.pools()),
            edits_in_place,
            pace,
        }
    }
}

pub(crate) fn workload_named(name: &str, census: &Census) -> Result<String, String> {
    let is_meant = |full: &&String| {
        let [kind, namespace, own] = full.splitn(3, '/').collect::<Vec<_>>()[..] else {
            return false;
        };
        match name.split('/').collect::<Vec<_>>()[..] {
            [name] => name == own,
            [first, name] => {
                name == own && (first == namespace || first.eq_ignore_ascii_case(kind))
            }
            [first, second, name] => {
                first.eq_ignore_ascii_case(kind) && (second, name) == (namespace, own)
            }
            _ => false,
        }
    };
    match census.0.keys().filter(is_meant).collect::<Vec<_>>()[..] {
        [only] => Ok(only.clone()),
        [] => Err(format!("there is no workload {name}")),
        ref several => Err(format!("{name} could be {}", listed(several))),
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::base::SourceFile;

    #[test]
    fn triage_shows_the_first_groups_of_its_answer_before_the_last() {
        let pod = |name| {
            let spec = "{nodeSelector: {pool: b}, containers: [{name: app, image: app}]}";
            format!("\n---\n{{kind: Pod, metadata: {{name: {name}}}, spec: {spec}}}")
        };
        let node = "{kind: Node, metadata: {name: a}, status: {allocatable: {pods: 9}}}";
        let text = node.to_owned() + &["x", "y", "z"].map(pod).concat();
        let input = Input::new(vec![SourceFile::new("", text)], Default::default());
        let ((scenario, diagnostics), shown) = (input.load(), RefCell::new(Vec::new()));
        let inquiry = Inquiry::new(&input, scenario.as_ref().unwrap(), &diagnostics);
        let (pace, show) = (Pace::default(), |it| shown.borrow_mut().push(it));
        let whole = at_once(inquiry.ask_showing(&Question::Triage, &pace, &show)).unwrap();
        let first = |count| {
            let mut part = whole.clone();
            if let AnswerBody::Triage(triage) = &mut part.body {
                assert!(triage.groups.len() == 3 && !triage.groups[0].fixes.is_empty());
                triage.groups.truncate(count);
            }
            part
        };
        assert!(!whole.warnings.is_empty());
        assert_eq!(shown.take(), [first(1), first(2)]);
    }
}
