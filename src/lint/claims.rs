//! Claims that wait for a provisioner which is not simulated, and the fix that binds them.

use rustc_hash::FxHashSet;
use serde_json::{Value as Json, json};

use crate::api::*;
use crate::base::{Diagnostic, Edit, listed};
use crate::scenario::{Event, Operation};
use crate::yaml::to_yaml;

/// One fix adds at most this many volumes.
const MAX_VOLUMES: usize = 200;

/// A warning if pending pods need claims that are neither bound nor left to the scheduler.
pub fn unbound_immediate(
    objects: &[Object],
    store: &Store,
    events: &[Event],
) -> Option<Diagnostic> {
    let is_stuck = |claim: &PersistentVolumeClaim| {
        !claim.is_bound()
            && !store.waits_for_consumer(claim)
            && store.volume_to_bind(claim).is_none()
    };
    let mut stuck: Vec<_> = store
        .claims
        .iter()
        .filter(|claim| is_stuck(claim))
        .map(|claim| (**claim).clone())
        .collect();
    if !stuck.is_empty() {
        let needed = needed_claims(objects);
        stuck.retain(|claim| needed.contains(&claim.metadata.key()));
    }
    stuck.extend(future_claims(store).filter(is_stuck).take(MAX_VOLUMES));
    // The scenario may play the provisioner's part itself.
    for event in events {
        if let Operation::Patch(Kind::PersistentVolumeClaim, key, _) = &event.operation {
            stuck.retain(|claim| claim.metadata.key() != *key);
        }
    }
    stuck.truncate(MAX_VOLUMES);
    let span = stuck.first()?.metadata.span;
    let names = listed(stuck.iter().map(|claim| claim.metadata.full_name()));
    let volumes: Vec<_> = stuck.iter().map(|it| to_yaml(&volume_for(it))).collect();
    let warning = Diagnostic::warning(format!(
        "no provisioner is simulated for Immediate claims, so nothing binds {names}"
    ))
    .at(span)
    .hint(
        "the fix adds volumes that every node can reach; give them a nodeAffinity to \
             tie them to a zone",
    );
    let label = if stuck.len() == 1 {
        "Bind the claim"
    } else {
        "Bind the claims"
    };
    Some(warning.fix(
        label,
        vec![Edit::AddDocuments {
            text: volumes.join("---\n"),
        }],
    ))
}

fn needed_claims(objects: &[Object]) -> FxHashSet<Key> {
    let pods = objects.iter().filter_map(|object| match object {
        Object::Pod(pod) => Some((pod.metadata.namespace, &**pod)),
        _ => object
            .workload()
            .map(|workload| (workload.metadata.namespace, &workload.spec.template)),
    });
    pods.filter(|(_, pod)| !pod.is_assigned())
        .flat_map(|(namespace, pod)| {
            pod.spec
                .volumes
                .iter()
                .filter_map(move |volume| Some((namespace, volume.claim_name(pod)?)))
        })
        .collect()
}

/// Those that StatefulSets have yet to make, as they will be stored.
fn future_claims(store: &Store) -> impl Iterator<Item = PersistentVolumeClaim> {
    let sets = store
        .stateful_sets
        .iter()
        .filter(|set| !set.spec.volume_claim_templates.is_empty());
    sets.flat_map(|set| {
        let ordinals = set.ordinals().take(MAX_VOLUMES);
        ordinals.flat_map(|ordinal| set.claims_of(&set.pod_name(ordinal)).collect::<Vec<_>>())
    })
    .filter(|(_, claim)| {
        store
            .claims
            .get(claim.metadata.namespace, claim.metadata.name)
            .is_none()
    })
    .map(move |(_, mut claim)| {
        admit_claim(&mut claim, store);
        claim
    })
}

/// A volume that binds the claim from the start, and that every node can reach.
pub fn volume_for(claim: &PersistentVolumeClaim) -> Json {
    json!({
        "apiVersion": "v1",
        "kind": "PersistentVolume",
        "metadata": {"name": claim.binding_volume_name()},
        "spec": {
            "capacity": {"storage": claim.size().unwrap_or_default()},
            "accessModes": claim.spec.access_modes,
            "storageClassName": claim.class_name().unwrap_or_default(),
            "claimRef": {"namespace": claim.metadata.namespace, "name": claim.metadata.name},
        },
        "status": {"phase": "Bound"},
    })
}
