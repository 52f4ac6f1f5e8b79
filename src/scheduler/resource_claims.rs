//! The scheduler's part in ResourceClaims: it writes them, and notes what each pod was bound with.

use std::rc::Rc;

use super::own_writes::OwnWrite;
use super::{Binding, KubeScheduler, Output, known_bugs};
use crate::api::{Kind, Object, Pod, ResourceClaim};
use crate::base::{Code, Diagnostic, Point, Problem, Sym};
use crate::cluster::{Change, PodInfo};
use crate::devices::{claims_in_use, waits_for_drivers};
use crate::features::Behaviour;
use crate::framework::{Cx, Cycle, Effects, Framework, Lens, NodeView};
use crate::sym;

pub(super) const DEVICES_PLUGIN: &str = "DynamicResources";
const VOLUMES_PLUGIN: &str = "VolumeBinding";

impl KubeScheduler {
    /// Other pods hear of it only if the status changed. Devices in flight are not in the status.
    pub(super) fn write_claim(&mut self, claim: Rc<ResourceClaim>) {
        let (namespace, name) = claim.metadata.key();
        let old = self.cluster.store.resource_claims.get(namespace, name);
        let old = old.filter(|it| it.status != claim.status).cloned();
        let new = Object::ResourceClaim(claim.clone());
        if claim.metadata.is_terminating() && claim.devices().is_empty() {
            self.cluster.remove(Kind::ResourceClaim, (namespace, name));
        } else {
            self.cluster.put(new.clone());
        }
        if claim.status.allocation.is_some() && claim.has_binding_conditions() {
            let for_drivers = Change::status_written(new.clone());
            self.outbox.push_back(Output::Changed(for_drivers));
        }
        let Some(old) = old else { return };
        let verb = match (&old.status.allocation, &claim.status.allocation) {
            (None, _) => "allocated",
            (_, None) => "deallocated",
            _ => "has another set of users",
        };
        let change = Change::updated(Object::ResourceClaim(old), new, self.cluster.release);
        self.own_writes.push(OwnWrite::ResourceClaim(change, verb));
    }

    /// Outside any attempt: calls DynamicResources alone, as for a pod that goes to this node.
    pub fn allocate_devices(&mut self, info: &Rc<PodInfo>, node: Sym) -> Option<()> {
        let framework = self.profiles.named(info.pod.spec.scheduler_name)?.clone();
        let enabled = (framework.at(Point::Reserve).iter()).find(|it| it.name == DEVICES_PLUGIN)?;
        let mut cycle = Cycle::new(framework.clone(), Lens::default());
        let (plugin, now) = (cycle.plugin_mut(enabled), self.now);
        for point in [Point::Reserve, Point::PreBind] {
            let (cluster, mut effects) = (&self.cluster, Effects::new());
            let (cx, node) = (Cx { cluster, info, now }, cluster.node_named(node)?);
            if point == Point::Reserve {
                plugin.pre_filter(&cx).ok()?;
                plugin.filter(&cx, &NodeView::of(node)).ok()?;
                plugin.reserve(&cx, node, &mut effects).ok()?;
            } else {
                plugin.pre_bind(&cx, node, &mut effects).ok()?;
            }
            self.apply_effects(effects);
        }
        Some(())
    }

    /// Upstream reports a wait even if the devices are ready already.
    pub(super) fn record_binding_conditions(&mut self, info: &PodInfo) {
        if waits_for_drivers(&self.cluster)
            && (claims_in_use(&self.cluster, &info.pod).iter())
                .any(|it| it.has_binding_conditions())
        {
            let (spec, reason) = (&info.pod.spec, sym!("BindingConditionsPending"));
            let node = spec.node_name;
            let message = format!("waiting for binding conditions for device on node {node}");
            (self.journal).pod_event(self.now, info.name, reason, spec.scheduler_name, message);
        }
    }

    /// While the pod waits for one of the two plugins, upstream has the other at work already.
    pub(super) fn warn_of_parallel_pre_bind(&mut self, info: &PodInfo, binding: &Binding) {
        let pod = &info.pod;
        let is_due = |name: &str| {
            let mut plugins = binding.cycle.framework.at(Point::PreBind).iter();
            plugins.any(|it| it.name == name) && !binding.has_reached(name)
        };
        let keeps_other_waiting = match binding.waits_at_pre_bind().map(|it| it.as_str()) {
            _ if !self.cluster.release.has(Behaviour::PreBindInParallel) => false,
            Some(VOLUMES_PLUGIN) => {
                is_due(DEVICES_PLUGIN) && !claims_in_use(&self.cluster, pod).is_empty()
            }
            Some(DEVICES_PLUGIN) => {
                is_due(VOLUMES_PLUGIN)
                    && (pod.spec.volumes.iter()).any(|it| it.claim_name(pod).is_some())
            }
            _ => false,
        };
        if keeps_other_waiting {
            let warning = Diagnostic::warning(format!(
                "pod {} has its volumes and its ResourceClaims bound in turn; Kubernetes {} binds \
                 them side by side, which is not simulated",
                info.name, self.cluster.release
            ));
            let warning = warning.at(pod.metadata.span).hint(
                "there a pod that shares a claim need not wait for the volumes, and the claim \
                 keeps its devices if they fail",
            );
            self.warn(
                warning
                    .code(Code::Lint("parallel PreBind"))
                    .about(info.name),
            );
        }
    }

    pub(super) fn record_allocations(&mut self, id: u32, pod: &Pod) {
        let mut claims = claims_in_use(&self.cluster, pod);
        claims.retain(|it| it.is_reserved_for(pod));
        let release = self.cluster.release;
        for bug in claims
            .iter()
            .filter_map(|it| known_bugs::in_claim(it, release))
        {
            self.warn(bug);
        }
        if !claims.is_empty() {
            self.journal.resource_claims.insert(id, claims.into());
        }
    }
}

/// A real cluster would place this pod too, and without its devices.
pub(super) fn claims_are_ignored(cx: &Cx, framework: &Framework) -> Option<Problem> {
    let runs_at = |point| (framework.at(point).iter()).any(|it| it.name == DEVICES_PLUGIN);
    let (why, hint) = match cx.has(Behaviour::DynamicResources) {
        _ if cx.pod().spec.claim_sources.is_empty() => return None,
        true if runs_at(Point::Reserve) && runs_at(Point::PreBind) => return None,
        true => (
            "its profile does not run DynamicResources at Reserve and PreBind",
            "the kubelet does not start a pod whose claims are not reserved for it",
        ),
        false => (
            "the feature gate DynamicResourceAllocation is off, so the API server drops its \
             resourceClaims",
            "it is on from Kubernetes 1.34, and featureGates can turn it on from 1.32",
        ),
    };
    let warning = Diagnostic::warning(format!("pod {} gets no devices: {why}", cx.info.name));
    let warning = warning.at(cx.pod().metadata.span).hint(hint);
    Some(warning.code(Code::Lint(why)).about(cx.info.name))
}

pub(super) fn room_is_freed_early(info: &PodInfo) -> Problem {
    let warning = Diagnostic::warning(format!(
        "pod {} is deleted while it waits for bindingConditions, and frees its room at once; \
         kube-scheduler may hold that until the wait ends",
        info.name
    ));
    let warning = warning.at(info.pod.metadata.span);
    (warning.code(Code::Lint("room freed early"))).about(info.name)
}
