//! The disruption controller, which keeps each PodDisruptionBudget's status, and the API server's
//! answer to an eviction, which rests on it.
//!
//! A status that comes with the scenario holds until one of the budget's pods changes.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::kubelet::{START_UP, has_not_started, is_ready_for, pods_affected_by_node};
use super::ownership::wanted_owner;
use super::workloads::workload;
use super::{Context, Controller, deployment, drain};
use crate::api::*;
use crate::base::{SharedMap, SimTime, Sym, sym};
use crate::cluster::Change;

#[derive(Clone, Default)]
pub(super) struct Budgets {
    /// Each budget's pods, by `namespace/name`, from when a status is first worked out.
    pods: Option<SharedMap<Key, Rc<IndexSet<Sym, FxBuildHasher>>>>,
    due: FxHashSet<(SimTime, Key)>,
}

fn budgets_of<'a>(
    pod: &'a Pod,
    cx: &'a dyn Context,
) -> impl Iterator<Item = &'a Rc<PodDisruptionBudget>> {
    let budgets = cx
        .cluster()
        .store
        .budgets
        .in_namespace(pod.metadata.namespace);
    budgets.filter(|budget| budget.covers(&pod.metadata))
}

fn keys<'a>(budgets: impl Iterator<Item = &'a Rc<PodDisruptionBudget>>) -> Vec<Key> {
    budgets.map(|budget| budget.metadata.key()).collect()
}

fn enqueue(time: SimTime, budget: Key, cx: &mut dyn Context) {
    if cx.memory_mut().budgets.due.insert((time, budget)) {
        cx.sync_at(time, &DisruptionController, budget);
    }
}

pub(super) struct DisruptionController;

impl Controller for DisruptionController {
    fn start(&self, cx: &mut dyn Context) {
        for key in keys(
            cx.cluster()
                .store
                .budgets
                .iter()
                .filter(|it| it.status.is_none()),
        ) {
            enqueue(SimTime::ZERO, key, cx);
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        let (now, (old, new)) = (cx.now(), change.pods());
        for pod in pods_affected_by_node(change, cx) {
            (keys(budgets_of(&pod, cx)).into_iter()).for_each(|key| enqueue(now, key, cx));
        }
        for (pod, is_there) in old
            .map(|it| (it, false))
            .into_iter()
            .chain(new.map(|it| (it, true)))
        {
            // A pod that arrives counts once it is ready, and one that leaves counts no more at
            // once.
            let is_arriving = new.is_some() && old.is_none_or(|it| !it.is_assigned());
            for key in keys(budgets_of(pod, cx)) {
                if let Some(index) = &mut cx.memory_mut().budgets.pods {
                    let (pods, name) = (
                        Rc::make_mut(index.get_or_default(key)),
                        sym(&pod.metadata.full_name()),
                    );
                    _ = if is_there {
                        pods.insert(name)
                    } else {
                        pods.swap_remove(&name)
                    };
                }
                enqueue(if is_arriving { now + START_UP } else { now }, key, cx);
            }
        }
        // Upstream does not watch the workloads, so a change of replicas alone leaves a status
        // stale.
        if let Some(Object::PodDisruptionBudget(budget)) = &change.new {
            cx.memory_mut().budgets.pods = None;
            let has_written_status = match &change.old {
                Some(Object::PodDisruptionBudget(old)) => old.status != budget.status,
                _ => budget.status.is_some(),
            };
            if !has_written_status {
                enqueue(now, budget.metadata.key(), cx);
            }
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        let now = cx.now();
        cx.memory_mut().budgets.due.remove(&(now, key));
        let Some(mut budget) = cx.cluster().store.budgets.get(key.0, key.1).cloned() else {
            return;
        };
        let status = Some(status(&budget, &pods_of(key, cx), cx));
        if status != budget.status {
            Rc::make_mut(&mut budget).status = status;
            cx.store_unannounced(Object::PodDisruptionBudget(budget));
            drain::retry_later(cx);
        }
    }
}

pub(super) fn index_pods(cx: &mut dyn Context) {
    if cx.memory().budgets.pods.is_none() {
        let mut index = SharedMap::<_, Rc<IndexSet<_, _>>>::default();
        for info in cx.cluster().pods() {
            for budget in budgets_of(&info.pod, cx) {
                Rc::make_mut(index.get_or_default(budget.metadata.key())).insert(info.name);
            }
        }
        cx.memory_mut().budgets.pods = Some(index);
    }
}

fn pods_of(budget: Key, cx: &mut dyn Context) -> Vec<Rc<Pod>> {
    index_pods(cx);
    let names = (cx.memory().budgets.pods.iter())
        .flat_map(|index| index.get(budget))
        .flat_map(|pods| pods.iter());
    let pods = names.filter_map(|&name| Some(cx.cluster().pod(name)?.pod.clone()));
    let pods: Vec<_> = pods
        .filter(|it| !cx.memory().unmanaged.is_only_shown(it))
        .collect();
    cx.memory_mut().workloads.steps += pods.len();
    pods
}

fn status(budget: &PodDisruptionBudget, pods: &[Rc<Pod>], cx: &dyn Context) -> BudgetStatus {
    let before = budget.status.clone().unwrap_or_default();
    let scale = || expected_scale(pods, before.expected_pods.unwrap_or(0), cx);
    let wanted = match (budget.spec.max_unavailable, budget.spec.min_available) {
        (Some(most), _) => scale().map(|all| (all, all.saturating_sub(most.rounded_up(all)))),
        (_, Some(IntOrPercent::Int(least))) => Some((pods.len(), least as usize)),
        (_, Some(share)) => scale().map(|all| (all, share.rounded_up(all))),
        (None, None) => Some((0, 0)),
    };
    // Upstream's `failSafe`.
    let Some((expected, desired)) = wanted else {
        return BudgetStatus {
            disruptions_allowed: 0,
            ..before
        };
    };
    let healthy = pods
        .iter()
        .filter(|pod| is_ready_for(SimTime::ZERO, pod, cx))
        .count();
    let count = |count: usize| i32::try_from(count).unwrap_or(i32::MAX);
    BudgetStatus {
        disruptions_allowed: count(if expected == 0 {
            0
        } else {
            healthy.saturating_sub(desired)
        }),
        current_healthy: count(healthy),
        desired_healthy: count(desired),
        expected_pods: Some(count(expected)),
        disrupted_pods: SymMap::default(),
    }
}

/// The replicas of the pods' controllers together. A pod with no controller adds nothing. `None`
/// if a controller has no replicas, as a DaemonSet or a Job.
fn expected_scale(pods: &[Rc<Pod>], expected_before: i32, cx: &dyn Context) -> Option<usize> {
    let (mut scales, mut of_unknown_owners) = (IndexMap::<_, _, FxBuildHasher>::default(), 0);
    for pod in pods {
        let adopter = || {
            cx.memory()
                .owners
                .by_pod
                .get(sym(&pod.metadata.full_name()))
                .copied()
        };
        let owner = pod
            .metadata
            .controller()
            .map_or_else(adopter, |_| wanted_owner(pod));
        match owner.map(|id| (id, workload(id, cx))) {
            Some(((Kind::DaemonSet | Kind::Job, _), _)) => return None,
            Some((id, Some(set))) => {
                let id = deployment::owner_of_set(&set, cx).unwrap_or(id);
                scales.insert(id, workload(id, cx).map_or(0, |it| it.replicas()));
            }
            _ => of_unknown_owners += usize::from(pod.metadata.controller().is_some()),
        }
    }
    // A controller that is not in the scenario is taken to want the pods that it has.
    let at_least = if of_unknown_owners > 0 {
        expected_before.max(0) as usize
    } else {
        0
    };
    Some((scales.values().sum::<usize>() + of_unknown_owners).max(at_least))
}

/// Why the API server does not evict a pod.
#[derive(Clone, Debug)]
pub(super) enum EvictionRefusal {
    /// For now: kubectl tries again.
    ByBudget(Key),
    /// For good: a pod may have only one budget.
    SeveralBudgets(Vec<Key>),
}

/// The Eviction API's check. The caller deletes the pod, and then calls [`count_eviction`].
pub(super) fn check_eviction(pod: &Pod, cx: &dyn Context) -> Result<(), EvictionRefusal> {
    let budgets: Vec<_> = budgets_of(pod, cx).collect();
    let budget = match budgets[..] {
        _ if has_not_started(pod, cx) => return Ok(()),
        [] => return Ok(()),
        [only] => only,
        _ => return Err(EvictionRefusal::SeveralBudgets(keys(budgets.into_iter()))),
    };
    let status = budget.status.clone().unwrap_or_default();
    let is_healthy = (1..=status.current_healthy).contains(&status.desired_healthy);
    let may_go_unready = is_healthy || budget.spec.unhealthy_pod_eviction_policy == "AlwaysAllow";
    match status.disruptions_allowed > 0 || may_go_unready && !is_ready_for(SimTime::ZERO, pod, cx)
    {
        true => Ok(()),
        false => Err(EvictionRefusal::ByBudget(budget.metadata.key())),
    }
}

/// The API server counts an eviction at once, so that two cannot both take the last disruption.
pub(super) fn count_eviction(pod: &Pod, cx: &mut dyn Context) {
    for key in keys(budgets_of(pod, cx)) {
        DisruptionController.sync(key, cx);
    }
}
