//! The DaemonSet controller: one pod for each node that suits it, tied to that node by affinity.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::ownership::Member;
use super::pods::{from_template, revision_label};
use super::{Stall, WorkloadId};
use crate::api::*;
use crate::base::{Sym, counted, sym};
use crate::sim::Sim;
use crate::sym;

impl Sim<'_> {
    pub(super) fn sync_daemon_set(&mut self, id: WorkloadId, set: &Workload) {
        let (mut model, revision) = (from_template(id.0, set), self.revision(id, set));
        model.metadata.labels.insert(revision_label(), revision);
        add_daemon_tolerations(&mut model.spec);
        let members = self.members(id);
        let mut by_node = FxHashMap::<Sym, Vec<&Member>>::default();
        for member in &members {
            by_node
                .entry(target_node(&member.pod))
                .or_default()
                .push(member);
        }
        let nodes: Vec<Rc<Node>> = self.cluster.nodes().map(|info| info.node.clone()).collect();
        self.workloads.steps += nodes.len();

        let mut served = Vec::new();
        for node in nodes.iter().filter(|node| may_stay(&model.spec, node)) {
            let name = node.metadata.name;
            let pods = by_node.remove(&name).unwrap_or_default();
            if node.untolerated_taint(&model.spec.tolerations).is_some() {
                continue;
            }
            if pods.is_empty() && !self.make_daemon(id, &model, name) {
                return;
            }
            served.push((name, pods));
        }
        if self.workloads.started {
            let misplaced = members
                .iter()
                .filter(|member| by_node.contains_key(&target_node(&member.pod)));
            misplaced.for_each(|member| self.retire(member));
        }
        if self.managed(id).steered && set.spec.update_strategy.r#type != UpdateType::OnDelete {
            self.roll_daemons(id, set, &model, &served);
        }
    }

    /// One step of upstream's `rollingUpdate`.
    fn roll_daemons(
        &mut self,
        id: WorkloadId,
        set: &Workload,
        model: &Pod,
        served: &[(Sym, Vec<&Member>)],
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
            let (new, old): (Vec<&Member>, Vec<&Member>) =
                active.partition(|member| Some(self.revision_of(id, member)) == revision);
            match (old.first(), new.first()) {
                (Some(&old), None) => outdated.push((*node, old)),
                (Some(old), Some(new)) if new.available || !old.available => self.retire(old),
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
                self.make_daemon(id, model, node);
            } else {
                self.retire(old);
            }
        }
        self.managed(id).stalled = (waiting > 0)
            .then(|| Stall::Rollout(format!("with {} left", counted(waiting, "old pod"))));
    }

    fn make_daemon(&mut self, id: WorkloadId, model: &Pod, node: Sym) -> bool {
        let mut pod = model.clone();
        pod.metadata.name = self.generate_name(id, &id.1.1);
        let affinity = pod.spec.affinity.get_or_insert_default();
        affinity.node_affinity.get_or_insert_default().required =
            Some(NodeSelector::new(vec![NodeSelectorTerm {
                match_expressions: Vec::new(),
                match_fields: vec![Requirement::new(sym!("metadata.name"), Operator::In, node)],
            }]));
        self.make_pod(id, pod)
    }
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
