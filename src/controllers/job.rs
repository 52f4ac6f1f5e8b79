//! The Job controller. A pod ends only when an event patches its `status.phase`.

use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::ownership::{OwnedPod, owned_pods, owner_of};
use super::pods::{from_template, generate_name, make_pod};
use super::replica_set::delete_surplus;
use super::workloads::{Stall, WorkloadId, enqueue, record, sync_workload, workload};
use super::{Context, Controller};
use crate::api::{Condition, Key, Kind, Object, Pod, Workload};
use crate::base::{SimTime, Sym, counted, sym};
use crate::cluster::Change;
use crate::sym;

const DEFAULT_BACKOFF_LIMIT: i32 = 6;
const FIRST_BACKOFF_SECONDS: u64 = 10;
const MAX_BACKOFF_SECONDS: u64 = 600;

#[derive(Clone, Default)]
pub(super) struct Progress {
    succeeded: usize,
    failed: usize,
    failed_in_a_row: u32,
    done_indexes: FxHashSet<usize>,
    /// The pods that were running or pending at the last sync. One that is missed has failed.
    active: FxHashSet<Sym>,
    backoff_ends: SimTime,
    is_failed_by_policy: bool,
}

fn index_key() -> Sym {
    sym!("batch.kubernetes.io/job-completion-index")
}

fn index_of(pod: &Pod) -> Option<usize> {
    pod.metadata.annotation(index_key())?.parse().ok()
}

fn index_ranges(list: &str) -> Vec<RangeInclusive<usize>> {
    let range = |part: &str| {
        let (first, last) = part.split_once('-').unwrap_or((part, part));
        Some(first.parse().ok()?..=last.parse().ok()?)
    };
    list.split(',').filter_map(range).collect()
}

fn count_succeeded(pod: &Pod, cx: &mut dyn Context) {
    if pod.status.phase == "Succeeded"
        && let Some(id @ (Kind::Job, _)) = owner_of(pod, cx)
    {
        let progress = &mut record(id, cx).job;
        progress.active.remove(&sym(&pod.metadata.full_name()));
        progress.done_indexes.extend(index_of(pod));
        (progress.succeeded, progress.failed_in_a_row) = (progress.succeeded + 1, 0);
    }
}

/// Only the rules on a pod's conditions are played, since no container exits here.
fn apply_failure_policy(pod: &Pod, cx: &mut dyn Context) {
    if pod.metadata.is_terminating()
        && let Some(id @ (Kind::Job, _)) = owner_of(pod, cx)
        && let Some(job) = workload(id, cx)
    {
        let holds = |wanted: &Condition| {
            pod.condition(&wanted.r#type)
                .is_some_and(|it| it.status == "True")
        };
        let mut rules = job.spec.pod_failure_policy.rules.iter();
        let rule = rules.find(|rule| rule.on_pod_conditions.iter().any(holds));
        let progress = &mut record(id, cx).job;
        match rule.map(|rule| rule.action.as_str()) {
            Some("Ignore") => _ = progress.active.remove(&sym(&pod.metadata.full_name())),
            Some("FailJob") => progress.is_failed_by_policy = true,
            _ => {}
        }
    }
}

/// A dump has a Job's past in its status, in its finished pods, or in both.
fn count_finished_before_start(cx: &mut dyn Context) {
    let jobs: Vec<_> = cx.cluster().store.jobs.iter().cloned().collect();
    if jobs.is_empty() {
        return;
    }
    let finished = cx
        .initial_objects()
        .iter()
        .filter_map(|object| match object {
            Object::Pod(pod) if pod.is_finished() => Some(pod.clone()),
            _ => None,
        });
    for pod in finished.collect::<Vec<_>>() {
        count_succeeded(&pod, cx);
    }
    for job in jobs {
        let progress = &mut record((Kind::Job, job.metadata.key()), cx).job;
        progress.succeeded = progress.succeeded.max(job.status.succeeded.max(0) as usize);
        progress.failed = job.status.failed.max(0) as usize;
    }
}

pub(super) struct JobController;

impl Controller for JobController {
    fn workload_kind(&self) -> Option<Kind> {
        Some(Kind::Job)
    }

    fn start(&self, cx: &mut dyn Context) {
        count_finished_before_start(cx);
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (_, Some(pod)) = change.pods() {
            count_succeeded(pod, cx);
            apply_failure_policy(pod, cx);
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        sync_workload((Kind::Job, key), cx, reconcile);
    }
}

fn reconcile(id: WorkloadId, job: &Rc<Workload>, cx: &mut dyn Context) {
    let endings = ["Complete", "Failed", "SuccessCriteriaMet", "FailureTarget"];
    if endings.iter().any(|it| job.condition(it).is_some()) {
        return;
    }
    if let manager = job.spec.managed_by
        && !matches!(manager.as_str(), "" | "kubernetes.io/job-controller")
    {
        let why = format!("makes no pods here: it is run by {manager}, which is not simulated");
        record(id, cx).stalled = Some(Stall::Other(why));
        return;
    }
    let mut owned = owned_pods(id, cx);
    if job.spec.pod_replacement_policy != "Failed" && job.spec.pod_failure_policy.rules.is_empty() {
        owned.retain(OwnedPod::is_active);
    }
    count_failures(id, &owned, cx);
    let (started, now) = (cx.memory().workloads.started, cx.now());
    let state = record(id, cx);
    let Progress {
        succeeded,
        failed,
        backoff_ends,
        ..
    } = state.job;
    let has_failed = state.job.is_failed_by_policy
        || failed
            > job
                .spec
                .backoff_limit
                .unwrap_or(DEFAULT_BACKOFF_LIMIT)
                .max(0) as usize;
    let wanted = match job.spec.completions {
        _ if job.spec.suspend || has_failed => 0,
        Some(completions) => (completions.max(0) as usize).saturating_sub(succeeded),
        None if succeeded > 0 => owned.len(),
        None => usize::MAX,
    }
    .min(job.replicas());
    state.stalled = has_failed.then(|| {
        Stall::Other(format!(
            "has failed: it lost {}, which is past its {}",
            counted(failed, "pod"),
            if state.job.is_failed_by_policy {
                "podFailurePolicy"
            } else {
                "backoffLimit"
            },
        ))
    });
    if job.spec.suspend && !has_failed {
        let why =
            "is suspended, so it has no pods until someone or a queue such as Kueue resumes it";
        state.stalled = Some(Stall::Other(why.to_owned()));
    }
    if wanted < owned.len() && (state.is_edited || has_failed && started) {
        delete_surplus(owned, wanted, &[], cx);
    } else if backoff_ends <= now {
        make_job_pods(id, job, &owned, wanted, cx);
    } else if wanted > owned.len() {
        enqueue(backoff_ends, id, cx);
    }
    let active = owned_pods(id, cx).into_iter().filter(OwnedPod::is_active);
    record(id, cx).job.active = active.map(|owned| owned.name).collect();
}

/// A pod that is deleted or preempted counts as failed, and delays the next.
fn count_failures(id: WorkloadId, owned: &[OwnedPod], cx: &mut dyn Context) {
    let now = cx.now();
    let progress = &mut record(id, cx).job;
    let kept = owned
        .iter()
        .filter(|owned| owned.is_active() && progress.active.contains(&owned.name));
    let lost = progress.active.len() - kept.count();
    if lost > 0 {
        progress.failed += lost;
        progress.failed_in_a_row += lost as u32;
        let seconds = FIRST_BACKOFF_SECONDS << (progress.failed_in_a_row - 1).min(8);
        progress.backoff_ends = now + SimTime::from_seconds(seconds.min(MAX_BACKOFF_SECONDS));
    }
}

fn make_job_pods(
    id: WorkloadId,
    job: &Workload,
    owned: &[OwnedPod],
    wanted: usize,
    cx: &mut dyn Context,
) {
    let mut taken = record(id, cx).job.done_indexes.clone();
    taken.extend(owned.iter().filter_map(|owned| index_of(&owned.pod)));
    let (completed, mut index) = (index_ranges(&job.status.completed_indexes), 0);
    let name = job.metadata.name;
    for _ in owned.len()..wanted {
        let (mut pod, mut prefix) = (from_template(id.0, job), name.to_string());
        pod.metadata.labels.insert(sym!("job-name"), name);
        pod.metadata
            .labels
            .insert(sym!("batch.kubernetes.io/job-name"), name);
        if job.spec.completion_mode == "Indexed" {
            while index < usize::MAX {
                match completed.iter().find(|range| range.contains(&index)) {
                    Some(range) => index = range.end().saturating_add(1),
                    None if taken.insert(index) => break,
                    None => index += 1,
                }
            }
            pod.metadata
                .labels
                .insert(index_key(), sym(&index.to_string()));
            pod.metadata
                .annotations
                .insert(index_key(), index.to_string());
            prefix = format!("{name}-{index}");
        }
        pod.metadata.name = generate_name(id, &prefix, cx);
        if !make_pod(id, pod, cx) {
            return;
        }
    }
}
