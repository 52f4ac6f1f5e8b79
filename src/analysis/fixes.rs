//! Tries changes that might mend a workload, each by playing it on a copy of the finished run.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::caveats::Caveats;
use super::census::{Census, Standing};
use super::destination::destination;
use super::growth::Growth;
use super::input::Input;
use super::pools::{Model, pool_label};
use super::remedies::{self, Disturbance, Remedy, Subject};
use super::triage::diagnosis::{Diagnosis, obstacles};
use super::writes::{Write, play};
use super::{edits, kubectl};
use crate::base::{Edit, Fix, Order, Pace, Sym, counted, listed};
use crate::scenario::Scenario;
use crate::sim::{Sandbox, Sim};
use crate::trace::{Ending, Obstacle, Storage};
use crate::yaml::apply;

const MAX_OFFERED: usize = 5;
const MAX_TRIALS: usize = 16;
/// A StatefulSet or a rollout shows its next pod only once the last has a node.
const MAX_ROUNDS_OF_GROWTH: usize = 30;
const MAX_POOLS_TO_GROW: usize = 3;
/// An edit in place is tested by loading and running everything again. With more pods and nodes
/// than this, a fix is only offered as the events that were played.
const MAX_OBJECTS_TO_RERUN: usize = 5_000;

/// What came of trying to get a Pending pod scheduled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Fixes {
    pub tried: u32,
    /// The least disturbing first.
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
    /// How many pods it schedules, or where the only one goes, and whom it preempts.
    pub outcome: String,
}

/// A change after which the workload is healthy, and no other has more Pending pods.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestedFix {
    /// Its label, and the edits that make it in the scenario's text.
    pub fix: Fix,
    /// How many of the workload's Pending pods run afterwards.
    pub schedules: usize,
    pub preempts: Vec<Sym>,
    pub outcome: String,
    /// For a POSIX shell.
    pub command: String,
    pub diff: String,
    /// The Scenario's events that were played, each as JSON.
    pub events: Vec<String>,
}

pub(crate) struct Trials<'a> {
    pub input: &'a Input,
    pub scenario: &'a Scenario,
    pub sim: &'a Sim<'a>,
    /// The trial of `sim` that the others are copies of. `None` if it cannot be continued.
    pub start: Option<Sim<'a>>,
    pub census: Census,
    pub models: Vec<Model>,
    /// Whether fixes may edit objects where they are written, which takes one more run for each.
    pub edits_in_place: bool,
    pub pace: &'a Pace,
}

/// A remedy, and the run in which it has been played.
struct Played<'a> {
    remedy: Remedy,
    sim: Sim<'a>,
    events: Vec<Json>,
}

impl<'a> Trials<'a> {
    /// The fixes that work, and how many were tried.
    pub async fn run(&self, workload: &str, diagnoses: &[Diagnosis]) -> (Vec<TestedFix>, usize) {
        let Some(subject) = Subject::new(self.census.get(workload), self.sim) else {
            return Default::default();
        };
        let (mut working, mut tried) = (Vec::<(Remedy, TestedFix)>::new(), 0);
        for remedy in remedies::candidates(&subject, diagnoses, self.scenario) {
            let is_far_fetched = remedy.disturbance > Disturbance::DRASTIC && !working.is_empty();
            let has_enough = working.len() >= MAX_OFFERED || tried >= MAX_TRIALS || is_far_fetched;
            if has_enough && !remedy.leads_a_cause
                || working.iter().any(|it| it.0.family == remedy.family)
            {
                continue;
            }
            for remedy in [Some(remedy.clone()), subject.with_room_to_roll(remedy)]
                .into_iter()
                .flatten()
            {
                let Some(mut sim) = self.trial() else {
                    break;
                };
                tried += 1;
                let Some(events) =
                    play(&mut sim, &subject.with_restarts(&remedy.writes), self.pace).await
                else {
                    break;
                };
                if let Some(fix) = self
                    .judge(
                        workload,
                        &subject,
                        Played {
                            remedy,
                            sim,
                            events,
                        },
                    )
                    .await
                {
                    working.push(fix);
                    break;
                }
            }
        }
        let models = self.models(diagnoses);
        let mut grown = 0;
        for pool in IndexSet::<_>::from_iter(models.iter().map(|it| &it.pool)) {
            let models: Vec<_> = models.iter().filter(|it| it.pool == *pool).collect();
            if grown < MAX_POOLS_TO_GROW
                && let Some(played) = self.grow(workload, &models).await
            {
                (tried, grown) = (tried + 1, grown + 1);
                working.extend(self.judge(workload, &subject, played).await);
            }
        }
        working.order_by_key(|it| it.0.disturbance);
        (working.into_iter().map(|it| it.1).collect(), tried)
    }

    fn trial(&self) -> Option<Sim<'a>> {
        self.start.as_ref()?.trial()
    }

    /// Those of the pools, and copies of them where the pods' volumes are.
    fn models(&self, diagnoses: &[Diagnosis]) -> Vec<Model> {
        let mut models = self.models.clone();
        let nearest = diagnoses.iter().filter_map(|it| it.aimed.first());
        for refusal in nearest {
            let wanted = obstacles(refusal).filter_map(|it| match it {
                Obstacle::Storage(Storage::Elsewhere(labels)) => Some(labels),
                _ => None,
            });
            let moved: Vec<_> = wanted.flatten().copied().collect();
            let like = self
                .sim
                .cluster()
                .node_named(refusal.node)
                .filter(|_| !moved.is_empty());
            models.extend(like.map(|it| Model {
                moved,
                ..Model::of(&it.node)
            }));
        }
        models
    }

    /// Adds nodes of one pool for as long as they take the workload's Pending pods.
    async fn grow(&self, workload: &str, models: &[&Model]) -> Option<Played<'a>> {
        let (mut sim, mut added) = (self.trial()?, Vec::new());
        let (mut writes, mut events) = (Vec::new(), Vec::new());
        for _ in 0..MAX_ROUNDS_OF_GROWTH {
            let (census, cluster) = (self.census.after(&sim, workload), sim.cluster());
            let pending = census.get(workload).pending.iter();
            let pods: Vec<_> = pending.filter_map(|&it| cluster.pod(it).cloned()).collect();
            let mut growth = Growth::new(Sandbox::of(&sim)?);
            growth.place(&pods, models);
            if growth.added.is_empty() {
                break;
            }
            let objects = growth
                .added
                .iter()
                .flat_map(|(model, name)| model.objects(*name, cluster));
            let round: Vec<_> = objects.map(|it| Write::create(&it)).collect();
            events.extend(play(&mut sim, &round, self.pace).await?);
            writes.extend(round);
            added.extend(growth.added);
        }
        let (first, nodes) = (&added.first()?.0, counted(added.len(), "node"));
        let mut label = match pool_label(&first.node).is_some() || !first.is_real {
            true => format!("Add {nodes} to pool {}", first.pool),
            false => format!("Add {nodes} like {}", first.node.metadata.name),
        };
        let moved = added
            .iter()
            .flat_map(|it| &it.0.moved)
            .map(|(key, value)| format!("{key}={value}"));
        let moved = listed(IndexSet::<_>::from_iter(moved));
        if !moved.is_empty() {
            label += &format!(", with {moved}");
        }
        let remedy = Remedy::new(label, Disturbance::MORE_NODES, writes);
        Some(Played {
            remedy,
            sim,
            events,
        })
    }

    /// Whether the run ends with the workload healthy, and no other with more pods Pending or
    /// stalled.
    fn is_mended(&self, workload: &str, sim: &Sim, after: &Census) -> bool {
        let is_no_worse = |(name, now): (&String, &Standing)| {
            let before = self.census.get(name);
            now.pending.len() <= before.pending.len()
                && (now.stall.is_none() || before.stall.is_some())
        };
        sim.trace().ending == Ending::Settled
            && after.get(workload).is_healthy()
            && after.0.iter().all(is_no_worse)
    }

    async fn judge(
        &self,
        workload: &str,
        subject: &Subject<'_>,
        played: Played<'_>,
    ) -> Option<(Remedy, TestedFix)> {
        let Played {
            remedy,
            sim,
            events,
        } = played;
        let (before, after) = (self.census.get(workload), self.census.after(&sim, workload));
        if !self.is_mended(workload, &sim, &after) {
            return None;
        }
        let running = &after.get(workload).running;
        let victims = (sim.trace().pod_events.iter())
            .filter(|it| it.reason == "Preempted")
            .map(|it| it.pod);
        let preempts = Vec::from_iter(IndexSet::<_>::from_iter(victims));
        let (of, scales_down) = (
            before.pending.len(),
            remedy.disturbance == Disturbance::FEWER_REPLICAS,
        );
        let only = match running[..] {
            [(pod, node)] if of == 1 => {
                let index = sim.trace().pods.iter().rposition(|it| it.name == pod);
                index.zip(Some(node))
            }
            _ => None,
        };
        let mut outcome = match only {
            _ if scales_down => format!(
                "nothing is left Pending, with {} running",
                counted(running.len(), "pod")
            ),
            Some((index, node)) if preempts.is_empty() => {
                let pod = &sim.trace().pods[index];
                let attempts = sim.folds().attempts(index, pod);
                format!("{} {}", pod.name, destination(pod, node, attempts))
            }
            _ => format!("schedules {of} of {of}"),
        };
        if !preempts.is_empty() {
            outcome += &format!(", by preempting {}", listed(&preempts));
        }
        if subject.lacks_its_owner() && remedy.changes_pods() {
            outcome += "; its owner is not in the scenario, so the rollout is not played";
        }
        for caveat in Caveats::new_in(&sim, self.sim) {
            outcome += &format!("; {caveat}");
        }
        let writes = subject.with_restarts(&remedy.writes);
        let commands = IndexSet::<_>::from_iter(writes.iter().filter_map(kubectl::command));
        let command = match Vec::from_iter(commands).join(" && ") {
            none if none.is_empty() => "# kubectl adds no machines: grow the pool where it is \
             managed"
                .to_owned(),
            command => command,
        };
        let edits = match self.edits_that_work(workload, &remedy.writes).await {
            Some(edits) => edits,
            None => vec![edits::as_events(&self.input.files, &events)],
        };
        let shown = remedy.writes.iter().take(3);
        let fix = TestedFix {
            fix: Fix {
                label: remedy.label.clone(),
                edits,
            },
            schedules: if scales_down { 0 } else { of },
            preempts,
            outcome: outcome + ".",
            command,
            diff: shown.map(kubectl::diff).collect(),
            events: events.iter().map(Json::to_string).collect(),
        };
        Some((remedy, fix))
    }

    /// Where nothing happens over time, the objects can as well be written so from the start.
    async fn edits_that_work(&self, workload: &str, writes: &[Write]) -> Option<Vec<Edit>> {
        let is_timeless = self.scenario.header.events.is_empty() && self.scenario.what_if.is_none();
        let cluster = self.sim.cluster();
        let is_small = cluster.pod_count() + cluster.order().len() <= MAX_OBJECTS_TO_RERUN;
        (self.edits_in_place && is_timeless && is_small).then_some(())?;
        let edits = edits::in_place(self.input, writes)?;
        let Input {
            files,
            options,
            loader,
        } = self.input;
        let scenario = loader
            .for_trials()
            .load(&apply(files, &edits)?, *options)
            .0?;
        let mut sim = Sim::new(&scenario);
        sim.run_paced(self.pace).await;
        (self.is_mended(workload, &sim, &Census::of(&sim))).then_some(edits)
    }
}
