//! Tries changes that might schedule a Pending pod, each by running the edited scenario.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::causes;
use super::destination::destination;
use super::input::Input;
use super::object_texts::ObjectTexts;
use super::remedies::Subjects;
use crate::base::{Fix, Order, Pace, Sym, counted, listed, nearest};
use crate::scenario::Scenario;
use crate::sim::Sim;
use crate::trace::{PodTrace, Trace};
use crate::yaml::apply;

const MAX_OFFERED: usize = 5;
/// Each trial reads the whole input again, so a large one gets fewer.
const BYTES_FOR_TRIALS: usize = 16 << 20;
/// What an object of a dump, which is not read again, counts as.
const BYTES_PER_OBJECT: usize = 20;
const TRIALS: std::ops::RangeInclusive<usize> = 3..=16;

/// What came of trying to get a Pending pod scheduled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fixes {
    pub tried: u32,
    /// Those with the fewest edits first.
    pub working: Vec<TriedFix>,
}

impl Fixes {
    pub fn summary(&self) -> String {
        let tried = counted(self.tried as usize, "change");
        match (self.tried, self.working.len()) {
            (0, _) => "schedlab has no change to try for this cause.".to_owned(),
            (_, 0) => format!("Ran {tried}, and the pod stayed Pending."),
            (_, working) => format!("Ran {tried}, of which {working} got the pod scheduled:"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TriedFix {
    pub fix: Fix,
    /// Where the pod went, and any other pod that this left Pending.
    pub outcome: String,
}

struct Candidate {
    fix: Fix,
    /// It is the first choice for the nodes that share some cause.
    leads_a_cause: bool,
}

pub(crate) struct Trials<'a> {
    pub input: &'a Input,
    pub pace: &'a Pace,
    pub scenario: &'a Scenario,
    pub trace: &'a Trace,
    /// The pod's index in `trace`.
    pub pod: usize,
}

impl Trials<'_> {
    pub async fn run(&self) -> Option<Fixes> {
        let pod = self
            .trace
            .pods
            .get(self.pod)
            .filter(|pod| pod.is_pending())?;
        let written: usize = self.input.files.iter().map(|file| file.text.len()).sum();
        let size = written.max(self.scenario.objects.len() * BYTES_PER_OBJECT);
        let budget = (BYTES_FOR_TRIALS / size.max(1)).clamp(*TRIALS.start(), *TRIALS.end());
        let mut fixes = Fixes::default();
        let texts = ObjectTexts::new(self.input);
        let candidates = self.candidates(&texts, pod, budget / 2).await;
        let mut candidates: Vec<_> = candidates.into_iter().enumerate().collect();
        // Every cause gets its best fix before any gets a second.
        candidates.order_by_key(|(_, candidate)| !candidate.leads_a_cause);
        let mut working = Vec::new();
        for (place, Candidate { fix, leads_a_cause }) in candidates {
            if fixes.tried as usize == budget || working.len() >= MAX_OFFERED && !leads_a_cause {
                break;
            }
            let Some(fix) = texts.settle(fix) else {
                continue;
            };
            fixes.tried += 1;
            let outcome = self.outcome(&fix).await;
            working.extend(outcome.map(|outcome| (place, TriedFix { fix, outcome })));
        }
        working.order_by_key(|&(place, _)| place);
        fixes.working = working.into_iter().map(|(_, fix)| fix).collect();
        Some(fixes)
    }

    /// For the nearest miss of each of the first `cause_count` causes.
    async fn candidates(
        &self,
        texts: &ObjectTexts<'_>,
        pod: &PodTrace,
        cause_count: usize,
    ) -> Vec<Candidate> {
        let plain = |fix| Candidate {
            fix,
            leads_a_cause: false,
        };
        let written = pod.span.and_then(|span| texts.object(span));
        let subjects = Subjects {
            texts,
            pod: written.as_ref(),
            node: None,
        };
        if let Some(held) = &pod.held {
            let profiles =
                || (self.scenario.config.profiles.iter()).map(|it| it.scheduler_name.as_str());
            let meant = nearest(&pod.scheduler_name, profiles()).or(profiles().next());
            let fix = subjects.release(held, meant.unwrap_or_default().into());
            return Vec::from_iter(fix.map(plain));
        }
        let mut sim = Sim::new(self.scenario);
        let last = pod.attempts.len().saturating_sub(1);
        let detail = sim
            .inspect_paced(self.pod as u32, last as u32, self.pace)
            .await
            .unwrap_or_default();
        let (mut changes, mut additions) = (Vec::<Candidate>::new(), Vec::new());
        for cause in causes(&detail).iter().take(cause_count) {
            let (refusal, cluster) = (cause[0], sim.cluster());
            let span = cluster
                .node_named(refusal.node)
                .and_then(|it| it.node.metadata.span);
            let node = span.and_then(|span| texts.object(span));
            let subjects = Subjects {
                node: node.as_ref(),
                ..subjects
            };
            for (rank, fix) in subjects.fixes(refusal).into_iter().enumerate() {
                if changes.iter().all(|known| known.fix.label != fix.label) {
                    let leads_a_cause = rank == 0;
                    changes.push(Candidate { fix, leads_a_cause });
                }
            }
            let is_taken = |name| cluster.node_named(name).is_some();
            let mut names = (2..).map(|copy| Sym::from(&format!("{}-{copy}", refusal.node)));
            let name = names.find(|&name| !is_taken(name));
            additions.extend(name.and_then(|name| subjects.another_node(refusal, name, &is_taken)));
        }
        changes.order_by_key(|candidate| candidate.fix.edits.len());
        changes.extend(additions.into_iter().map(plain));
        changes
    }

    /// What happens with the fix, if the pod is then scheduled.
    async fn outcome(&self, fix: &Fix) -> Option<String> {
        let Input {
            files,
            options,
            loader,
        } = self.input;
        let scenario = loader
            .for_trials()
            .load(&apply(files, &fix.edits)?, *options)
            .0?;
        let mut sim = Sim::new(&scenario);
        sim.run_paced(self.pace).await;
        let (before, after) = (self.trace, sim.trace());
        let by_name: FxHashMap<Sym, &PodTrace> =
            after.pods.iter().map(|pod| (pod.name, pod)).collect();
        // A workload's pods may be renamed by a change to its template.
        let afterwards = |index: usize| {
            let renamed = || {
                after
                    .pods
                    .get(index)
                    .filter(|_| after.pods.len() == before.pods.len())
            };
            by_name
                .get(&before.pods[index].name)
                .copied()
                .or_else(renamed)
        };
        let pod = afterwards(self.pod)?;
        let mut outcome = format!("{} {}", pod.name, destination(pod, pod.final_node()?));
        let stranded = (0..before.pods.len())
            .filter(|&index| !before.pods[index].is_pending())
            .filter_map(|index| Some(afterwards(index).filter(|pod| pod.is_pending())?.name));
        let stranded = listed(stranded);
        if !stranded.is_empty() {
            outcome += &format!(", but that leaves {stranded} Pending");
        }
        Some(outcome + ".")
    }
}
