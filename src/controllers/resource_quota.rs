//! The resource quota controller: how much of each quota the pods and claims use.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::workloads::retry_refused;
use super::{Context, Controller, LATENCY};
use crate::api::{Key, Object, Pod, QuotaUsage, Refusal, ResourceQuota};
use crate::cluster::Change;
use crate::sym;

#[derive(Clone, Default)]
pub(super) struct Quotas {
    usage: QuotaUsage,
    /// The pods that are still there after their grace period.
    released: FxHashSet<Key>,
}

pub(crate) fn quota_refusal(object: &Object, cx: &dyn Context) -> Option<Refusal> {
    let cluster = cx.cluster();
    (cx.memory().quotas.usage).refusal(object, &cluster.store, cluster.release)
}

fn has_quota(object: &Object, cx: &dyn Context) -> bool {
    let mut quotas = cx
        .cluster()
        .store
        .quotas
        .in_namespace(object.metadata().namespace);
    matches!(object, Object::Pod(_) | Object::PersistentVolumeClaim(_)) && quotas.next().is_some()
}

fn count(old: Option<&Object>, new: Option<&Object>, cx: &mut dyn Context) {
    let mut usage = std::mem::take(&mut cx.memory_mut().quotas.usage);
    let (store, release) = (&cx.cluster().store, cx.cluster().release);
    old.inspect(|old| usage.remove(old, store, release));
    new.inspect(|new| usage.add(new, store, release));
    cx.memory_mut().quotas.usage = usage;
    // Even where no room is made, the figures in a refusal change. Refused controllers are backing
    // off, so the room that a pod leaves goes to its own controller first.
    let namespace = old.or(new).map(|it| it.metadata().namespace);
    retry_refused(cx.now() + LATENCY, namespace, cx);
}

/// A pod past its grace period counts as one that has finished.
fn as_counted(pod: &Rc<Pod>, quotas: &Quotas) -> Object {
    let mut pod = pod.clone();
    if quotas.released.contains(&pod.metadata.key()) {
        Rc::make_mut(&mut pod).status.phase = sym!("Failed");
    }
    Object::Pod(pod)
}

pub(super) fn release_stuck_pod(pod: &Rc<Pod>, cx: &mut dyn Context) {
    if cx.memory_mut().quotas.released.insert(pod.metadata.key()) {
        let counted = as_counted(pod, &cx.memory().quotas);
        count(Some(&Object::Pod(pod.clone())), Some(&counted), cx);
    }
}

fn recount(quota: &ResourceQuota, cx: &mut dyn Context) {
    let mut quotas = std::mem::take(&mut cx.memory_mut().quotas);
    let (cluster, namespace) = (cx.cluster(), quota.metadata.namespace);
    let pods = cluster
        .pods()
        .map(|info| &info.pod)
        .filter(|it| it.metadata.namespace == namespace);
    let claims = cluster.store.claims.in_namespace(namespace).cloned();
    let all: Vec<_> = pods
        .map(|pod| as_counted(pod, &quotas))
        .chain(claims.map(Object::PersistentVolumeClaim))
        .collect();
    quotas.usage.recount(quota, all.iter(), cluster.release);
    cx.memory_mut().quotas = quotas;
}

pub(super) struct QuotaController;

impl Controller for QuotaController {
    fn start(&self, cx: &mut dyn Context) {
        for quota in cx
            .cluster()
            .store
            .quotas
            .iter()
            .cloned()
            .collect::<Vec<_>>()
        {
            recount(&quota, cx);
        }
    }

    fn observe(&self, change: &Change, cx: &mut dyn Context) {
        match (&change.old, &change.new) {
            (_, Some(Object::ResourceQuota(quota))) => {
                // Its status says what was used at time 0.
                let mut quota = ResourceQuota::clone(quota);
                quota.status = Default::default();
                recount(&quota, cx)
            }
            // It is counted out when it is deleted, which follows at once.
            (_, Some(Object::Pod(pod))) if pod.is_finished() => {}
            (old, new) if old.iter().chain(new).any(|it| has_quota(it, cx)) => {
                let counted = |object: &Object| match object {
                    Object::Pod(pod) => as_counted(pod, &cx.memory().quotas),
                    other => other.clone(),
                };
                let [old, new] = [old, new].map(|it| it.as_ref().map(counted));
                count(old.as_ref(), new.as_ref(), cx)
            }
            _ => {}
        }
        if let (Some(gone), None) = change.pods() {
            cx.memory_mut().quotas.released.remove(&gone.metadata.key());
        }
    }
}
