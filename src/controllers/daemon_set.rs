//! The DaemonSet controller: one pod for each node that suits it, tied to that node by affinity.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ownership::{OwnedPod, owned_pods};
use super::pods::*;
use super::workloads::{Stall, WorkloadId, enqueue_each, record, sync_workload};
use super::{Context, Controller};
use crate::api::*;
use crate::base::{Sym, counted, sym};
use crate::cluster::Change;
use crate::sym;

pub(super) struct DaemonSetController;

impl Controller for DaemonSetController {
    fn workload_kind(&self) -> Option<Kind> {
        Some(Kind::DaemonSet)
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if change.kind == Kind::Node {
            enqueue_each(cx, |kind, _| kind == Kind::DaemonSet);
        }
    }

    fn sync(&self, key: Key, cx: &mut dyn Context) {
        sync_workload((Kind::DaemonSet, key), cx, reconcile);
    }
}

fn reconcile(id: WorkloadId, set: &Rc<Workload>, cx: &mut dyn Context) {
    let (mut model, revision) = (from_template(id.0, set), revision(id, set, cx));
    model.metadata.labels.insert(revision_label(), revision);
    add_daemon_tolerations(&mut model.spec);
    let owned = owned_pods(id, cx);
    let mut by_node = FxHashMap::<Sym, Vec<&OwnedPod>>::default();
    for member in &owned {
        by_node
            .entry(target_node(&member.pod))
            .or_default()
            .push(member);
    }
    let nodes: Vec<Rc<Node>> = cx.cluster().nodes().map(|info| info.node.clone()).collect();
    cx.memory_mut().workloads.steps += nodes.len();

    let mut served = Vec::new();
    for node in nodes.iter().filter(|node| may_stay(&model.spec, node)) {
        let name = node.metadata.name;
        let pods = by_node.remove(&name).unwrap_or_default();
        if node.untolerated_taint(&model.spec.tolerations).is_some() {
            continue;
        }
        if pods.is_empty() && !make_daemon(id, &model, name, cx) {
            return;
        }
        served.push((name, pods));
    }
    if cx.memory().workloads.started {
        let misplaced = owned
            .iter()
            .filter(|member| by_node.contains_key(&target_node(&member.pod)));
        misplaced.for_each(|member| delete_pod(member, cx));
    }
    if record(id, cx).is_edited && set.spec.update_strategy.r#type != UpdateType::OnDelete {
        roll_daemons(id, set, &model, &served, cx);
    }
}

/// One step of upstream's `rollingUpdate`.
fn roll_daemons(
    id: WorkloadId,
    set: &Workload,
    model: &Pod,
    served: &[(Sym, Vec<&OwnedPod>)],
    cx: &mut dyn Context,
) {
    let pace = &set.spec.update_strategy.rolling_update;
    let surge = pace
        .max_surge
        .map_or(0, |most| most.rounded_up(served.len()));
    let unavailable = pace
        .max_unavailable
        .map_or(1, |most| most.rounded_up(served.len()));
    let mut allowance = if surge > 0 { surge } else { unavailable.max(1) };
    let revision = model.metadata.label(revision_label());
    let mut outdated = Vec::new();
    for (node, pods) in served {
        let active = pods.iter().filter(|member| member.is_active());
        let (new, old): (Vec<&OwnedPod>, Vec<&OwnedPod>) =
            active.partition(|member| Some(revision_of(id, member, cx)) == revision);
        match (old.first(), new.first()) {
            (Some(&old), None) => outdated.push((*node, old)),
            (Some(old), Some(new)) if new.available || !old.available => delete_pod(old, cx),
            (None, Some(new)) if new.available => {}
            (None, _) if surge > 0 => {}
            _ => allowance = allowance.saturating_sub(1),
        }
    }
    let mut waiting = 0;
    for (node, old) in outdated {
        if old.available && allowance == 0 {
            waiting += 1;
            continue;
        }
        // Without surge, a pod that was unavailable anyway is replaced whatever the allowance.
        allowance = allowance.saturating_sub(usize::from(old.available || surge == 0));
        if surge > 0 {
            make_daemon(id, model, node, cx);
        } else {
            delete_pod(old, cx);
        }
    }
    record(id, cx).stalled =
        (waiting > 0).then(|| Stall::Rollout(format!("with {} left", counted(waiting, "old pod"))));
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

/// A NoSchedule taint keeps new pods away, but does not drive one off.
fn may_stay(spec: &PodSpec, node: &Node) -> bool {
    let mut evicting = node
        .spec
        .taints
        .iter()
        .filter(|taint| taint.effect == TaintEffect::NoExecute);
    (spec.node_name.is_empty() || spec.node_name == node.metadata.name)
        && spec.selects(node)
        && evicting.all(|taint| taint.is_tolerated(&spec.tolerations))
}

fn target_node(pod: &Pod) -> Sym {
    if pod.is_assigned() {
        return pod.spec.node_name;
    }
    let terms = pod
        .spec
        .required_node_affinity()
        .into_iter()
        .flat_map(NodeSelector::terms);
    let mut names = terms
        .flat_map(|term| &term.match_fields)
        .flat_map(Requirement::values);
    names.next().copied().unwrap_or_default()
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
    spec.tolerations.extend(
        always
            .into_iter()
            .chain(on_host_network)
            .map(|(name, effect)| Toleration {
                key: sym(&format!("node.kubernetes.io/{name}")),
                operator: TolerationOperator::Exists,
                value: sym!(""),
                effect,
            }),
    );
}
