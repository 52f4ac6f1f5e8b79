//! The changes that might mend a workload, the least disturbing first. Whether they do is for a
//! run to say.

mod devices;
mod placement;
mod requests;
mod storage;
mod subject;
mod workload;

pub(crate) use subject::Subject;

use super::causes::grouped_by_cause;
use super::triage::diagnosis::{Diagnosis, obstacles};
use super::writes::Write;
use crate::api::Kind;
use crate::base::Order;
use crate::scenario::Scenario;
use crate::trace::{Obstacle, Refusal};
use crate::yaml::Change;

/// No obstacle has more remedies than this.
const ALTERNATIVES: usize = 3;
/// Among the nodes that the pods aim for, and again among the others.
const MAX_CAUSES: usize = 6;

/// How much a change upsets, from mending a slip to overriding someone else's decision. Those of a
/// fix with several changes add up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Disturbance(u32);

impl Disturbance {
    const CORRECTION: Self = Self(10);
    const SETTING: Self = Self(20);
    /// Pods restart, or go where they were not meant to.
    const MODEST: Self = Self(30);
    const WEAKER_RULE: Self = Self(40);
    pub const MORE_NODES: Self = Self(50);
    const PREEMPTION: Self = Self(60);
    const DROPPED_RULE: Self = Self(65);
    pub const FEWER_REPLICAS: Self = Self(71);
    /// Every other workload on the node feels it.
    const SHARED_NODE: Self = Self(80);
    pub const DRASTIC: Self = Self(100);
}

#[derive(Clone)]
pub(crate) struct Remedy {
    pub label: String,
    /// Of the remedies of one family, only the first that works is offered.
    pub family: String,
    pub disturbance: Disturbance,
    pub writes: Vec<Write>,
    /// It is the first choice for some of the nodes that the pods aim for.
    pub leads_a_cause: bool,
}

impl Remedy {
    pub fn new(label: String, disturbance: Disturbance, writes: Vec<Write>) -> Self {
        let (family, leads_a_cause) = (label.clone(), false);
        Self {
            label,
            family,
            disturbance,
            writes,
            leads_a_cause,
        }
    }

    fn of_family(self, family: &str) -> Self {
        let family = family.to_owned();
        Self { family, ..self }
    }

    pub fn changes_pods(&self) -> bool {
        (self.writes.iter())
            .any(|it| matches!(it, Write::Change(object, _) if object.kind() == Kind::Pod))
    }

    fn and(mut self, other: Self) -> Self {
        if self.label.contains(&other.label) {
            return self;
        }
        self.label += &format!(", and {}", other.label);
        self.family += &other.family;
        self.disturbance.0 += other.disturbance.0;
        other.writes.into_iter().for_each(|it| self.add(it));
        self
    }

    /// Each object is written once, and each list appended to once.
    fn add(&mut self, write: Write) {
        let Write::Change(object, changes) = write else {
            return self.writes.push(write);
        };
        let known = self.writes.iter_mut().find_map(|it| match it {
            Write::Change(known, changes) if *known == object => Some(changes),
            _ => None,
        });
        let Some(known) = known else {
            return self.writes.push(Write::Change(object, changes));
        };
        for (path, change) in changes {
            match (known.iter_mut().find(|it| it.0 == path), change) {
                (Some((_, Change::Append(items))), Change::Append(more)) => items.extend(more),
                (_, change) => known.push((path, change)),
            }
        }
    }
}

pub(super) fn candidates(
    subject: &Subject,
    diagnoses: &[Diagnosis],
    scenario: &Scenario,
) -> Vec<Remedy> {
    let mut all = subject.releases(scenario);
    all.extend(subject.corrections());
    all.extend(subject.workload_remedies(diagnoses));
    all.extend(subject.device_remedies(diagnoses));
    for diagnosis in diagnoses {
        let others = diagnosis.others.iter().flat_map(|it| &it.1);
        for (causes, is_aimed) in [
            (grouped_by_cause(&diagnosis.aimed), true),
            (grouped_by_cause(others), false),
        ] {
            for cause in causes.iter().take(MAX_CAUSES) {
                for (rank, mut remedy) in subject.clear(cause).into_iter().enumerate() {
                    remedy.leads_a_cause = is_aimed && rank == 0;
                    remedy.disturbance.0 += if is_aimed { 0 } else { Disturbance::MODEST.0 };
                    all.push(remedy);
                }
            }
        }
    }
    all.order_by_key(|it| it.disturbance);
    let mut labels = rustc_hash::FxHashSet::default();
    all.retain_mut(|it| {
        it.label.get_mut(..1).map(str::make_ascii_uppercase);
        labels.insert(it.label.clone())
    });
    all
}

impl Subject<'_> {
    /// Each removes all that keeps the pod off the first of these nodes, which share a cause.
    fn clear(&self, cause: &[&Refusal]) -> Vec<Remedy> {
        let remedies = |obstacle: &Obstacle| match obstacle {
            Obstacle::Shortage { resource, .. } => self.smaller_requests(*resource, cause),
            Obstacle::Storage(storage) => self.storage_remedies(storage, cause[0].node),
            other => self.placement_remedies(other, cause[0].node),
        };
        let options: Vec<_> = obstacles(cause[0]).map(remedies).collect();
        let combined = |rank: usize| {
            let chosen = options.iter().map(|it| it.get(rank).or(it.last()).cloned());
            chosen
                .collect::<Option<Vec<_>>>()?
                .into_iter()
                .reduce(Remedy::and)
        };
        (0..ALTERNATIVES).filter_map(combined).collect()
    }
}
