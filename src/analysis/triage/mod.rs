//! The Pending pods of a finished run, by workload and cause.

mod cause;
mod device_errors;
pub(crate) mod diagnosis;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::cause::Narrator;
use self::diagnosis::Diagnosis;
use super::census::{Census, Standing};
use super::fixes::{TestedFix, Trials};
use crate::base::{Order, Sym, counted};
use crate::devices::{claims_in_use, without_generated_names};
use crate::sim::{Sandbox, Sim};
use crate::trace::{Held, Outcome, PodTrace};

/// Each workload's fixes take a dozen runs.
const WORKLOADS_WITH_FIXES: usize = 20;
/// Of one workload's pods that differ, as a StatefulSet's do, this many are looked into.
const MAX_DIAGNOSES: usize = 12;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Triage {
    pub verdict: String,
    /// The largest first.
    pub groups: Vec<Group>,
}

/// The pods of one workload that are Pending for one cause.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Group {
    /// `Kind/namespace/name`.
    pub workload: String,
    pub pods: Vec<Sym>,
    /// The blocker among the nodes that the pods aim for. Empty if no plugin was asked.
    pub plugin: Sym,
    pub cause: String,
    /// A line on the other nodes, or nothing.
    pub elsewhere: String,
    /// The least disturbing first.
    pub fixes: Vec<TestedFix>,
    /// How many changes were played.
    pub tried: usize,
}

/// Of every workload, or of those for which `is_wanted` holds. While some are still to come,
/// `show` is given the groups of those that have had their fixes tried.
pub(crate) async fn triage(
    trials: &Trials<'_>,
    is_wanted: &dyn Fn(&str, &Standing) -> bool,
    show: &dyn Fn(&Triage),
) -> Triage {
    let Trials { sim, census, .. } = trials;
    let mut workloads: Vec<_> = census.0.iter().collect();
    workloads.retain(|(name, it)| !it.pending.is_empty() && is_wanted(name, it));
    workloads.order_by_key(|(name, it)| (std::cmp::Reverse(it.pending.len()), *name));
    let traced: FxHashMap<_, _> = sim.trace().pods.iter().map(|it| (it.name, it)).collect();
    let pods = workloads.iter().flat_map(|it| &it.1.pending);
    let pods = pods.filter(|it| traced.contains_key(it)).count();
    let mut triage = Triage {
        verdict: verdict(census, workloads.len(), pods),
        groups: Vec::new(),
    };
    let sandbox = trials.start.as_ref().and_then(Sandbox::of);
    for (rank, &(workload, standing)) in workloads.iter().enumerate() {
        trials.pace.reach(rank, workloads.len());
        if (1..=WORKLOADS_WITH_FIXES).contains(&rank) {
            show(&triage);
        }
        let pods = standing
            .pending
            .iter()
            .filter_map(|it| traced.get(it).copied());
        let (own, diagnoses) = by_cause(pods, standing, sim, sandbox.as_ref());
        let (fixes, tried) = match rank < WORKLOADS_WITH_FIXES {
            true => trials.run(workload, &diagnoses).await,
            false => Default::default(),
        };
        triage.groups.extend(own.into_iter().map(|group| Group {
            workload: workload.clone(),
            fixes: fixes.clone(),
            tried,
            ..group
        }));
    }
    triage
}

fn verdict(census: &Census, workloads: usize, pods: usize) -> String {
    let stalled = census
        .0
        .values()
        .filter(|it| it.stall.is_some() && it.pending.is_empty());
    let mut verdict = match pods {
        0 => "No pod is Pending".to_owned(),
        1 => "1 pod is Pending".to_owned(),
        _ => format!(
            "{pods} pods of {} are Pending",
            counted(workloads, "workload")
        ),
    };
    if let count @ 1.. = stalled.count() {
        verdict += &format!(", and {} cannot make every pod", counted(count, "workload"));
    }
    if workloads > WORKLOADS_WITH_FIXES {
        verdict += &format!("; fixes were tried for the {WORKLOADS_WITH_FIXES} largest");
    }
    verdict + "."
}

pub(crate) fn by_cause<'a>(
    pods: impl Iterator<Item = &'a PodTrace>,
    standing: &Standing,
    sim: &Sim,
    sandbox: Option<&Sandbox>,
) -> (Vec<Group>, Vec<Diagnosis>) {
    let cluster = sim.cluster();
    let mut alike: IndexMap<_, Vec<&PodTrace>> = IndexMap::new();
    for pod in pods {
        let message = pod.attempts.last().and_then(|it| it.message.as_deref());
        let own = cluster
            .pod(pod.name)
            .map(|it| claims_in_use(cluster, &it.pod));
        let message = message.map(|it| without_generated_names(it, &own.unwrap_or_default()));
        let claims = cluster
            .pod(pod.name)
            .map(|it| Vec::from_iter(it.claim_names()));
        let claims = claims.filter(|_| alike.len() < MAX_DIAGNOSES);
        alike
            .entry((message, claims, pod.held.is_some()))
            .or_default()
            .push(pod);
    }
    let (mut groups, mut diagnoses) = (Vec::<Group>::new(), Vec::new());
    for pods in alike.into_values() {
        let (first, mut group) = (pods[0], Group::default());
        let last = (first.attempts.last()).filter(|it| first.held.is_none() && it.node.is_none());
        let outcome = last.map(|it| it.outcome);
        let has_claims =
            (cluster.pod(first.name)).is_some_and(|it| !it.pod.spec.claim_sources.is_empty());
        // Of all errors, only those of a search for devices can be traced to nodes.
        let is_traceable =
            outcome == Some(Outcome::Rejected) || outcome == Some(Outcome::Error) && has_claims;
        let subject = sandbox.zip(cluster.pod(first.name));
        let subject =
            subject.filter(|(sandbox, pod)| is_traceable && sandbox.fitting_node(pod).is_none());
        let diagnosis = subject.map(|(sandbox, pod)| Diagnosis::of(pod, sandbox));
        match diagnosis.filter(|it| outcome == Some(Outcome::Rejected) || !it.aimed.is_empty()) {
            Some(diagnosis) => {
                let narrator = Narrator {
                    diagnosis: &diagnosis,
                    standing,
                    cluster,
                };
                (group.plugin, group.cause) = narrator.headline();
                group.elsewhere = narrator.elsewhere();
                diagnoses.push(diagnosis);
            }
            None => (group.plugin, group.cause) = cause_in_trace(first),
        }
        group.pods = pods.iter().map(|it| it.name).collect();
        match groups.iter_mut().find(|it| it.cause == group.cause) {
            Some(known) => known.pods.extend(group.pods),
            None => groups.push(group),
        }
    }
    (groups, diagnoses)
}

/// For a pod that the filters do not explain.
fn cause_in_trace(pod: &PodTrace) -> (Sym, String) {
    let no_plugin = Sym::default();
    match (&pod.held, pod.attempts.last()) {
        (Some(Held::Gated { plugin, message }), _) => (*plugin, message.clone()),
        (Some(Held::NotSimulated(why)), _) => (no_plugin, format!("not simulated: {why}")),
        (Some(Held::OtherScheduler), _) => (
            no_plugin,
            format!("no profile has its schedulerName, {}", pod.scheduler_name),
        ),
        (None, Some(last)) => (
            last.rejected_by.first().copied().unwrap_or_default(),
            (last.message.clone()).unwrap_or("it is still waiting to be bound".to_owned()),
        ),
        (None, None) => (no_plugin, "it was never tried".to_owned()),
    }
}
