//! The ResourceClaim controller: makes a pod's claims from their templates, and releases its claims
//! when it ends.
//!
//! A claim that is reserved for a pod which the scenario lacks stays so: the pod may only have been
//! left out, and freeing its devices would make room that the real cluster does not have.

use std::rc::Rc;

use super::{Context, Controller};
use crate::api::{
    DeviceTaint, Key, Kind, Object, Pod, ResourceClaim, ResourceClaimConsumer, Timestamp,
};
use crate::base::{Code, Diagnostic, Problem, Span, Sym};
use crate::cluster::{Change, Cluster};
use crate::devices::{Selectors, claim_of_entry, claims_in_use, with_generated_claims};
use crate::features::Behaviour;
use crate::scheduler::Cause;

pub(super) struct ResourceClaimController;

impl Controller for ResourceClaimController {
    fn start(&self, cx: &mut dyn Context) {
        let finished = cx.initial_objects().iter().filter_map(|it| match it {
            Object::Pod(pod) if pod.is_finished() => Some(pod.clone()),
            _ => None,
        });
        for pod in finished.collect::<Vec<_>>() {
            release_claims(&pod, true, cx);
        }
        self.sync_pods_that_lack_claims(cx);
        let pods = cx.cluster().pods().map(|it| &it.pod);
        let running = pods.filter(|it| it.is_assigned() && !it.spec.claim_sources.is_empty());
        for pod in running.cloned().collect::<Vec<_>>() {
            reserve_claims(&pod, cx);
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        if let (None, Some(pod)) = change.pods()
            && pod.is_assigned()
        {
            reserve_claims(pod, cx);
        }
        match change.pods() {
            (None, Some(pod)) if lacks_claims(pod) => self.sync(pod.metadata.key(), cx),
            (Some(_), Some(pod)) if pod.is_finished() => {
                (cx.memory_mut().just_finished) = Some(pod.metadata.key())
            }
            (Some(pod), None) => {
                let has_finished = cx.memory_mut().just_finished.take() == Some(pod.metadata.key());
                release_claims(pod, has_finished, cx)
            }
            _ if change.kind == Kind::ResourceClaimTemplate => self.sync_pods_that_lack_claims(cx),
            _ => {}
        }
    }

    /// Makes the claims that a pod lacks, unless a template is missing.
    fn sync(&self, key: Key, cx: &mut dyn Context) {
        let Some(Object::Pod(pod)) = cx.cluster().get(Kind::Pod, key) else {
            return;
        };
        let Some((served, claims)) = with_generated_claims(cx.cluster(), &pod) else {
            return;
        };
        // Only this pod can use them, and it hears of them through its own status.
        (claims.into_iter()).for_each(|it| cx.store_unannounced(Object::ResourceClaim(it)));
        let cause = Cause::Routine("has its ResourceClaims made from their templates");
        cx.update(Object::Pod(pod), Object::Pod(Rc::new(served)), cause);
    }

    fn findings(&self, cx: &dyn Context) -> Vec<Problem> {
        let cluster = cx.cluster();
        if !cluster.release.has(Behaviour::DynamicResources) {
            return Vec::new();
        }
        let pods = cluster.pods().map(|it| &*it.pod);
        let missing = pods.filter_map(|pod| match pod.is_assigned() {
            true => uncounted_devices(pod, cx),
            false => missing_template(pod, cluster),
        });
        let (claims, selectors) = (cluster.store.resource_claims.iter(), Selectors::default());
        let evictions = claims.filter_map(|it| taint_eviction(it, cluster, &selectors));
        missing.chain(evictions).collect()
    }
}

impl ResourceClaimController {
    fn sync_pods_that_lack_claims(&self, cx: &mut dyn Context) {
        let pods = cx.cluster().pods().filter(|it| lacks_claims(&it.pod));
        for key in pods.map(|it| it.pod.metadata.key()).collect::<Vec<_>>() {
            self.sync(key, cx);
        }
    }
}

fn lacks_claims(pod: &Pod) -> bool {
    pod.entries_without_claim().next().is_some() && !pod.metadata.is_terminating()
}

/// A pod that came with its `nodeName` has never been through the scheduler.
fn reserve_claims(pod: &Pod, cx: &mut dyn Context) {
    for mut claim in claims_in_use(cx.cluster(), pod) {
        if claim.status.allocation.is_some() && !claim.is_reserved_for(pod) {
            let users = &mut Rc::make_mut(&mut claim).status.reserved_for;
            users.push(ResourceClaimConsumer::of(pod));
            cx.store_unannounced(Object::ResourceClaim(claim));
        }
    }
}

/// The claims that the pod owns go with it, and the others lose a user.
fn release_claims(pod: &Pod, has_finished: bool, cx: &mut dyn Context) {
    // Upstream looks at no finished pod without `resourceClaims`, and so keeps its devices.
    if has_finished && pod.spec.claim_sources.is_empty() {
        return;
    }
    for old in claims_in_use(cx.cluster(), pod) {
        let is_owned = old.is_owned_by(pod);
        if !is_owned && !old.is_reserved_for(pod) {
            continue;
        }
        let new = Rc::new(old.released_by(pod));
        let is_unused = new.status.reserved_for.is_empty();
        let goes = is_unused && (is_owned || new.metadata.is_terminating());
        let [old, new] = [old, new].map(Object::ResourceClaim);
        if old != new {
            let verb = if is_unused {
                "deallocated"
            } else {
                "has one user fewer"
            };
            cx.update(old, new.clone(), Cause::Minor(verb));
        }
        if goes {
            cx.delete(new, Cause::Routine("went with its last user"));
        }
    }
}

/// A finalizer keeps a claim for as long as it has users.
pub(crate) fn delete_resource_claim(claim: Rc<ResourceClaim>, span: Span, cx: &mut dyn Context) {
    let mut new = ResourceClaim::clone(&claim);
    (new.metadata.deletion_timestamp).get_or_insert(Timestamp::in_run(cx.now()));
    let is_used = !new.status.reserved_for.is_empty();
    new.status.allocation.take_if(|_| !is_used);
    let [old, new] = [claim.clone(), Rc::new(new)].map(Object::ResourceClaim);
    if is_used {
        return cx.update(
            old,
            new,
            Cause::Event(span, "is to be deleted once it has no user"),
        );
    }
    if claim.status.allocation.is_some() {
        cx.update(old, new.clone(), Cause::Minor("deallocated"));
    }
    cx.delete(new, Cause::Event(span, "deleted"));
}

fn missing_template(pod: &Pod, cluster: &Cluster) -> Option<Problem> {
    let namespace = pod.metadata.namespace;
    let name = (pod.entries_without_claim())
        .map(|it| it.resource_claim_template_name)
        .find(|&it| cluster.store.claim_templates.get(namespace, it).is_none())?;
    let pod_name = pod.metadata.full_name();
    let warning = Diagnostic::warning(format!(
        "pod {pod_name} waits for ResourceClaimTemplate {namespace}/{name}, which does not exist"
    ));
    Some(
        (warning
            .at(pod.metadata.span)
            .code(Code::Lint("no claim template")))
        .about(pod_name),
    )
}

fn uncounted_devices(pod: &Pod, cx: &dyn Context) -> Option<Problem> {
    let entry = pod.spec.claim_sources.iter().find(|&entry| {
        let claim = claim_of_entry(cx.cluster(), pod, entry);
        claim.is_none_or(|it| it.status.allocation.is_none() && it.in_flight.is_none())
    })?;
    cx.cluster().store.resource_slices.iter().next()?;
    let name = pod.metadata.full_name();
    let warning = Diagnostic::warning(format!(
        "pod {name} is on a node with no allocated ResourceClaim for {}, so it holds no device",
        entry.name
    ));
    let warning = (warning.at(pod.metadata.span))
        .hint("add the claim with its status.allocation, or leave the pod to the scheduler");
    Some(warning.code(Code::Lint("uncounted devices")).about(name))
}

/// The controller that evicts pods from tainted devices is not played.
fn taint_eviction(
    claim: &ResourceClaim,
    cluster: &Cluster,
    selectors: &Selectors,
) -> Option<Problem> {
    let user: &ResourceClaimConsumer = claim.status.reserved_for.first()?;
    let tolerates = |name: Sym, taint: &DeviceTaint| {
        claim.spec.devices.requests.iter().any(|request| {
            let mut alternatives = request.alternatives().iter();
            alternatives.any(|it| request.name_of(it) == name && it.tolerates_for_ever(taint))
        })
    };
    let mut results =
        (claim.devices().iter()).filter(|_| cluster.release.has(Behaviour::DraDeviceTaints));
    let (tainted, rule) = results.find_map(|result| {
        let device = cluster.published(result.id())?;
        let mut taints = selectors.taints(cluster, &device).into_iter();
        let evicts = |it: &DeviceTaint| it.effect == "NoExecute" && !tolerates(result.request, it);
        Some((result, taints.find(|it| evicts(it.0))?.1))
    })?;
    let by = rule.map(|it| format!(" by DeviceTaintRule {it}"));
    let pod = format!("{}/{}", claim.metadata.namespace, user.name);
    let warning = Diagnostic::warning(format!(
        "pod {pod} would be evicted for a NoExecute taint on device {}{}, which is not simulated",
        tainted.id(),
        by.unwrap_or_default()
    ));
    Some(
        (warning
            .at(claim.metadata.span)
            .code(Code::Lint("device taint eviction")))
        .about(pod),
    )
}
