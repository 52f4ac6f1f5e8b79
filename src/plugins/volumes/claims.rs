//! Looking up a pod's claims, in the words of upstream's listers.

use std::rc::Rc;

use crate::api::{BindingMode, Object, PersistentVolumeClaim, StorageClass};
use crate::base::nearest;
use crate::plugins::prelude::*;
use crate::trace::Storage;

pub type Claim = Rc<PersistentVolumeClaim>;

pub fn unresolvable(reason: String) -> Failure {
    Failure::unresolvable(interned(&reason))
}

pub fn not_found(resource: &str, name: Sym) -> String {
    format!("{resource} {:?} not found", name.as_str())
}

pub fn claim<'a>(cx: &Cx<'a>, name: Sym) -> Result<&'a Claim, Failure> {
    cx.cluster
        .store
        .claims
        .get(cx.pod().metadata.namespace, name)
        .ok_or_else(|| unresolvable(not_found("persistentvolumeclaim", name)))
}

/// Says that the pod names a claim that does not exist, if that is so.
pub fn missing(cx: &Cx, name: Sym) -> Option<Finding> {
    claim(cx, name).err()?;
    let namespace = cx.pod().metadata.namespace;
    let others = (cx.cluster.store.claims.iter()).filter(|it| it.metadata.namespace == namespace);
    let meant = nearest(&name, others.map(|it| it.metadata.name.as_str())).map(Sym::from);
    Some(Finding::new(
        format!("namespace {namespace} has no claim named {name}"),
        meant.map(|meant| Obstacle::Storage(Storage::Misspelt { claim: name, meant })),
    ))
}

pub fn class_of<'a>(cx: &Cx<'a>, claim: &PersistentVolumeClaim) -> Option<&'a Rc<StorageClass>> {
    cx.cluster.store.storage_classes.named(claim.class_name()?)
}

pub fn waits_for_consumer(class: &StorageClass) -> bool {
    class.volume_binding_mode == BindingMode::WaitForFirstConsumer
}

pub fn not_owner(cx: &Cx, claim: &PersistentVolumeClaim) -> String {
    format!(
        "PVC {} was not created for pod {} (pod is not owner)",
        claim.metadata.full_name(),
        cx.info.name
    )
}

/// The hint for a change to a claim.
pub fn if_own_claim(cx: &Cx, change: &Change) -> Hint {
    let own = change
        .new
        .as_ref()
        .map(Object::metadata)
        .is_some_and(|claim| {
            claim.namespace == cx.pod().metadata.namespace
                && cx
                    .pod()
                    .spec
                    .volumes
                    .iter()
                    .any(|volume| volume.claim_name(cx.pod()) == Some(claim.name))
        });
    Hint::queue_if(
        own,
        "the pod uses this claim",
        "the pod does not use this claim",
    )
}
