//! The Job controller. A pod ends only when an event patches its `status.phase`.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::ownership::Member;
use super::pods::from_template;
use super::{Stall, WorkloadId};
use crate::api::{Kind, Object, Pod, Workload};
use crate::base::{SimTime, Sym, counted, sym};
use crate::sim::Sim;
use crate::sym;

const DEFAULT_BACKOFF_LIMIT: i32 = 6;
const FIRST_BACKOFF_SECONDS: u64 = 10;
const MAX_BACKOFF_SECONDS: u64 = 600;

#[derive(Default)]
pub struct Progress {
    succeeded: usize,
    failed: usize,
    failed_in_a_row: u32,
    done_indexes: FxHashSet<usize>,
    /// The pods that were running or pending at the last sync. One that is missed has failed.
    active: FxHashSet<Sym>,
    backoff_ends: SimTime,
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

impl Sim<'_> {
    pub(in crate::sim) fn count_finished(&mut self, pod: &Pod) {
        if let Some(id @ (Kind::Job, _)) = self
            .owner_of(pod)
            .filter(|_| pod.status.phase == "Succeeded")
        {
            let progress = &mut self.managed(id).progress;
            progress.active.remove(&sym(&pod.metadata.full_name()));
            progress.done_indexes.extend(index_of(pod));
            (progress.succeeded, progress.failed_in_a_row) = (progress.succeeded + 1, 0);
        }
    }

    /// A dump has a Job's past in its status, in its finished pods, or in both.
    pub(super) fn count_finished_before_start(&mut self) {
        let jobs: Vec<_> = self.cluster.store.jobs.iter().cloned().collect();
        if jobs.is_empty() {
            return;
        }
        for object in &self.scenario.objects {
            if let Object::Pod(pod) = object
                && pod.is_finished()
            {
                self.count_finished(pod);
            }
        }
        for job in jobs {
            let progress = &mut self.managed((Kind::Job, job.metadata.key())).progress;
            progress.succeeded = progress.succeeded.max(job.status.succeeded.max(0) as usize);
            progress.failed = job.status.failed.max(0) as usize;
        }
    }

    pub(super) fn sync_job(&mut self, id: WorkloadId, job: &Workload) {
        let is_over = job.status.conditions.iter().any(|condition| {
            matches!(
                condition.r#type.as_str(),
                "Complete" | "Failed" | "SuccessCriteriaMet" | "FailureTarget"
            ) && condition.status == "True"
        });
        if is_over {
            return;
        }
        let mut members = self.members(id);
        if job.spec.pod_replacement_policy != "Failed" {
            members.retain(Member::is_active);
        }
        self.count_failures(id, &members);
        let (started, now) = (self.workloads.started, self.now);
        let managed = self.managed(id);
        let Progress {
            succeeded,
            failed,
            backoff_ends,
            ..
        } = managed.progress;
        let has_failed = failed
            > job
                .spec
                .backoff_limit
                .unwrap_or(DEFAULT_BACKOFF_LIMIT)
                .max(0) as usize;
        let wanted = match job.spec.completions {
            _ if job.spec.suspend || has_failed => 0,
            Some(completions) => (completions.max(0) as usize).saturating_sub(succeeded),
            None if succeeded > 0 => members.len(),
            None => usize::MAX,
        }
        .min(job.replicas());
        managed.stalled = has_failed.then(|| {
            Stall::Other(format!(
                "has failed: it lost {}, which is past its backoffLimit",
                counted(failed, "pod")
            ))
        });
        if wanted < members.len() && (managed.steered || has_failed && started) {
            self.retire_surplus(members, wanted, &[]);
        } else if backoff_ends <= now {
            self.make_job_pods(id, job, &members, wanted);
        } else if wanted > members.len() {
            self.sync_at(backoff_ends, id);
        }
        let active = self.members(id).into_iter().filter(Member::is_active);
        self.managed(id).progress.active = active.map(|member| member.name).collect();
    }

    /// A pod that is deleted or preempted counts as failed, and delays the next.
    fn count_failures(&mut self, id: WorkloadId, members: &[Member]) {
        let now = self.now;
        let progress = &mut self.managed(id).progress;
        let kept = members
            .iter()
            .filter(|member| member.is_active() && progress.active.contains(&member.name));
        let lost = progress.active.len() - kept.count();
        if lost > 0 {
            progress.failed += lost;
            progress.failed_in_a_row += lost as u32;
            let seconds = FIRST_BACKOFF_SECONDS << (progress.failed_in_a_row - 1).min(8);
            progress.backoff_ends = now + SimTime::from_seconds(seconds.min(MAX_BACKOFF_SECONDS));
        }
    }

    fn make_job_pods(&mut self, id: WorkloadId, job: &Workload, members: &[Member], wanted: usize) {
        let mut taken = self.managed(id).progress.done_indexes.clone();
        taken.extend(members.iter().filter_map(|member| index_of(&member.pod)));
        let (completed, mut index) = (index_ranges(&job.status.completed_indexes), 0);
        let name = job.metadata.name;
        for _ in members.len()..wanted {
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
            pod.metadata.name = self.generate_name(id, &prefix);
            if !self.make_pod(id, pod) {
                return;
            }
        }
    }
}
