//! The DaemonSet controller: one pod for each node that suits it, tied to that node by affinity.

use std::rc::Rc;

use super::daemon_nodes::{DaemonNode, DaemonNodes, Verdict, target_node};
use super::ownership::{OwnedPod, owned_among, owned_pods, owner_of};
use super::pods::{delete_pod, from_template, generate_name, make_pod};
use super::revisions::{revision, revision_label, revision_of};
use super::workloads::{Stall, WorkloadId, daemon_sets, enqueue, record, sync_workload};
use super::{Context, Controller};
use crate::api::*;
use crate::base::{Order, Sym, counted, sym};
use crate::cluster::{Change, zone_key};
use crate::sym;

pub(super) struct DaemonSetController;

impl Controller for DaemonSetController {
    fn workload_kind(&self) -> Option<Kind> {
        Some(Kind::DaemonSet)
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let Some(Object::DaemonSet(set)) = &change.new {
            record((Kind::DaemonSet, set.metadata.key()), cx).daemon_nodes = None;
        }
        if let (old, new) = change.nodes()
            && let Some(node) = old.or(new)
        {
            let (now, fast_paths_off) = (cx.now(), cx.cluster().fast_paths_off);
            let is_reordered = cx.memory().picks_at_random
                || old.map(|it| zone_key(it)) != new.map(|it| zone_key(it));
            for id in daemon_sets(cx) {
                match &mut record(id, cx).daemon_nodes {
                    nodes if fast_paths_off => *nodes = None,
                    Some(nodes) => nodes.node_changed(node.metadata.name, is_reordered, now),
                    None => {}
                }
                enqueue(now, id, cx);
            }
        }
        let (old, new) = change.pods();
        for pod in old.into_iter().chain(new) {
            if cx.cluster().store.daemon_sets.iter().next().is_some()
                && let Some(id @ (Kind::DaemonSet, _)) = owner_of(pod, cx)
                && let Some(nodes) = &mut record(id, cx).daemon_nodes
            {
                nodes.pod_changed(pod);
            }
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        sync_workload((Kind::DaemonSet, key), cx, reconcile);
    }
}

type NodeWithPods = (Sym, Verdict, Vec<OwnedPod>);

fn reconcile(id: WorkloadId, set: &Rc<Workload>, cx: &mut dyn Context) {
    let (mut model, revision) = (from_template(id.0, set), revision(id, set, cx));
    model.metadata.labels.insert(revision_label(), revision);
    model.share_maps();
    add_daemon_tolerations(&mut model.spec);
    let mut nodes = record(id, cx).daemon_nodes.take().unwrap_or_else(|| {
        let mut nodes = DaemonNodes::new(cx);
        (owned_pods(id, cx).iter()).for_each(|owned| nodes.pod_changed(&owned.pod));
        nodes
    });
    nodes.judge_changed_nodes(&model.spec, cx);
    let strategy = &set.spec.update_strategy;
    let rolls = record(id, cx).is_edited && strategy.r#type != UpdateType::OnDelete;
    let share = |most: Option<IntOrPercent>| most.map_or(0, |it| it.rounded_up(nodes.should_run));
    let (surge, allowance) = match share(strategy.rolling_update.max_surge) {
        0 => (false, share(strategy.rolling_update.max_unavailable).max(1)),
        surge => (true, surge),
    };
    let examined = examine(id, &mut nodes, rolls.then_some(revision), allowance, cx);
    let not_examined = nodes.outdated.len().saturating_sub(allowance);
    record(id, cx).daemon_nodes = Some(nodes);

    let (mut served, mut misplaced) = (Vec::new(), Vec::new());
    for (node, verdict, pods) in examined {
        match verdict {
            Verdict::ShouldRun if pods.is_empty() && !make_daemon(id, &model, node, cx) => return,
            Verdict::ShouldRun if rolls && !surge => {
                // A node keeps one pod, which is not the one that a surge left Pending.
                let mut pods = pods;
                pods.order_by_key(|it| (!it.is_active(), !it.pod.is_assigned()));
                let active = pods.iter().filter(|it| it.is_active()).count();
                misplaced.extend(pods.drain(active.min(1)..active));
                served.push((node, pods))
            }
            Verdict::ShouldRun => served.push((node, pods)),
            // A rollout deletes an old pod even from a node on which it will make no new one.
            Verdict::MayStay if !surge && !pods.is_empty() => served.push((node, pods)),
            Verdict::MayStay if rolls => misplaced.extend(
                pods.into_iter()
                    .filter(|it| revision_of(id, it, cx) != revision),
            ),
            Verdict::MustLeave if cx.memory().workloads.started => misplaced.extend(pods),
            _ => {}
        }
    }
    let pods = &record(id, cx).pods;
    misplaced.order_by_key(|owned| pods.arrival(owned.name));
    misplaced.iter().for_each(|owned| delete_pod(owned, cx));
    if rolls {
        let left = not_examined + roll(id, &model, &served, (surge, allowance), cx);
        let stall = || Stall::Rollout(format!("with {} left", counted(left, "old pod")));
        record(id, cx).stalled = (left > 0).then(stall);
    }
}

/// The nodes where there may be something to do, with the first `allowance` of the outdated ones.
/// `revision` is the one that is being rolled out, if any is.
fn examine(
    id: WorkloadId,
    nodes: &mut DaemonNodes,
    revision: Option<Sym>,
    allowance: usize,
    cx: &mut dyn Context,
) -> Vec<NodeWithPods> {
    cx.memory_mut().workloads.steps += nodes.unsettled.len();
    let look_at = |node: Sym, nodes: &DaemonNodes| {
        let DaemonNode { verdict, pods, .. } = nodes.all.get(node).expect("it was unsettled");
        let mut pods = owned_among(id, pods.iter().copied(), cx);
        pods.retain(|it| target_node(&it.pod) == node);
        (node, *verdict, pods)
    };
    let mut examined = Vec::new();
    for node in std::mem::take(&mut nodes.unsettled) {
        match look_at(node, nodes) {
            (_, Verdict::ShouldRun, pods) if pods.len() == 1 && pods[0].available => {
                if revision.is_some_and(|it| it != revision_of(id, &pods[0], cx)) {
                    nodes.mark_outdated(node, cx);
                }
            }
            (_, verdict, pods) if verdict == Verdict::ShouldRun || !pods.is_empty() => {
                nodes.unsettled.insert(node);
                examined.push((node, verdict, pods));
            }
            _ => {}
        }
    }
    let next = nodes.outdated.iter().take(allowance);
    examined.extend(next.map(|&(_, node)| look_at(node, nodes)));
    examined.order_by_key(|it| nodes.turn_of(it.0, cx));
    examined
}

/// One step of upstream's `rollingUpdate`. Returns how many old pods have to wait for their turn.
fn roll(
    id: WorkloadId,
    model: &Pod,
    served: &[(Sym, Vec<OwnedPod>)],
    (surge, mut allowance): (bool, usize),
    cx: &mut dyn Context,
) -> usize {
    let revision = model.metadata.label(revision_label());
    let mut outdated = Vec::new();
    for (node, pods) in served {
        let active = pods.iter().filter(|owned| owned.is_active());
        let (new, old): (Vec<&OwnedPod>, Vec<&OwnedPod>) =
            active.partition(|owned| Some(revision_of(id, owned, cx)) == revision);
        match (old.first(), new.first()) {
            (Some(&old), None) => outdated.push((*node, old)),
            (Some(old), Some(new)) if new.available || !old.available => delete_pod(old, cx),
            (None, Some(new)) if new.available => {}
            (None, _) if surge => {}
            _ => allowance = allowance.saturating_sub(1),
        }
    }
    let mut waiting = 0;
    outdated.order_by_key(|(_, old)| old.available);
    for (node, old) in outdated {
        if old.available && allowance == 0 {
            waiting += 1;
            continue;
        }
        // Without surge, a pod that was unavailable anyway is replaced whatever the allowance.
        allowance = allowance.saturating_sub(usize::from(old.available || !surge));
        if surge {
            make_daemon(id, model, node, cx);
        } else {
            delete_pod(old, cx);
        }
    }
    waiting
}

fn make_daemon(id: WorkloadId, model: &Pod, node: Sym, cx: &mut dyn Context) -> bool {
    let mut pod = model.clone();
    pod.metadata.name = generate_name(id, &id.1.1, cx);
    let affinity = pod.spec.affinity.get_or_insert_default();
    affinity.node_affinity.get_or_insert_default().required =
        Some(NodeSelector::new(vec![NodeSelectorTerm {
            match_expressions: Vec::new(),
            match_fields: vec![Requirement::new(sym!("metadata.name"), Operator::In, node)],
        }]));
    make_pod(id, pod, cx)
}

/// Upstream's `AddOrUpdateDaemonPodTolerations`.
fn add_daemon_tolerations(spec: &mut PodSpec) {
    use TaintEffect::{NoExecute, NoSchedule};
    let always = [
        ("not-ready", NoExecute),
        ("unreachable", NoExecute),
        ("disk-pressure", NoSchedule),
        ("memory-pressure", NoSchedule),
        ("pid-pressure", NoSchedule),
        ("unschedulable", NoSchedule),
    ];
    let on_host_network = spec
        .host_network
        .then_some(("network-unavailable", NoSchedule));
    for (name, effect) in always.into_iter().chain(on_host_network) {
        let toleration = Toleration::of_key(sym(&format!("node.kubernetes.io/{name}")), effect);
        // It takes the place of one that holds only for a while.
        let is_alike = |it: &Toleration| {
            (it.key, it.operator, it.effect) == (toleration.key, toleration.operator, effect)
        };
        spec.tolerations.retain(|it| !is_alike(it));
        spec.tolerations.push(toleration);
    }
}
