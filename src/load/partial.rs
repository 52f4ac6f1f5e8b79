//! Dumps that lack whole kinds. What a pod from a cluster names was most likely there, so it gets
//! a stand-in that hinders nothing, and is not blamed.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::unknowns::is_sketch;
use crate::api::*;
use crate::base::{Diagnostic, listed, sym};
use crate::sym;

pub(crate) const KIND: &str = "PartialDump";

/// The kinds that `kubectl cluster-info dump` lacks, and that most often change an answer.
const OFTEN_MISSING: [Kind; 7] = [
    Kind::PersistentVolumeClaim,
    Kind::PersistentVolume,
    Kind::StorageClass,
    Kind::PodDisruptionBudget,
    Kind::PriorityClass,
    Kind::StatefulSet,
    Kind::Job,
];

/// Names the kinds that could not be listed.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct PartialDump {
    pub missing: Vec<String>,
}

/// The kinds that `kubectl get` can list and that scheduling reads, with the nodes first.
pub fn gathered_kinds() -> Vec<(Kind, String)> {
    let is_wanted = |kind: &&Kind| **kind != Kind::Node && !kind.group().ends_with(".x-k8s.io");
    let kinds = std::iter::once(&Kind::Node).chain(Kind::ALL.iter().filter(is_wanted));
    kinds.map(|&kind| (kind, kind.plural())).collect()
}

pub(super) fn fill_in(objects: &mut Vec<Object>, declared: &[String]) -> Vec<Diagnostic> {
    let is_real = |object: &&Object| object.metadata().is_stored() || is_sketch(object);
    let present: FxHashSet<_> = objects.iter().filter(is_real).map(Object::kind).collect();
    let mut stand_ins = StandIns {
        known: FxHashSet::default(),
        present: &present,
        made: IndexMap::new(),
    };
    // Every cluster has Namespaces, so a dump without them was never meant to be whole.
    let is_whole =
        present.contains(&Kind::Namespace) && OFTEN_MISSING.iter().any(|it| present.contains(it));
    if !present.is_empty() {
        let others = objects.iter().filter(|it| it.kind() != Kind::Pod);
        stand_ins
            .known
            .extend(others.map(|it| (it.kind(), it.metadata().key())));
        stand_ins.add_for(&Vec::from_iter(objects.iter().filter(is_real)));
    }

    let is_dump = objects
        .iter()
        .any(|it| it.kind() == Kind::Node && it.metadata().is_stored());
    let is_absent =
        |kind: &&Kind| is_dump && !is_whole && objects.iter().all(|it| it.kind() != **kind);
    let absent = OFTEN_MISSING.iter().filter(is_absent).map(|it| it.name());
    let missing: IndexSet<_> = declared.iter().map(String::as_str).chain(absent).collect();
    let mut said = Vec::new();
    if !missing.is_empty() {
        let missing = Vec::from_iter(missing).join(", ");
        let warning = Diagnostic::warning(format!(
            "this dump is partial, so whatever these kinds would forbid is allowed: {missing}"
        ));
        said.push(warning.hint("--live, or the command under My cluster, gathers every kind"));
    }
    let mut by_kind: IndexMap<Kind, IndexSet<&String>> = IndexMap::new();
    for ((kind, _), (_, user)) in &stand_ins.made {
        by_kind.entry(*kind).or_default().extend(user);
    }
    for (kind, users) in by_kind.into_iter().filter(|it| !it.1.is_empty()) {
        let warning = Diagnostic::warning(format!(
            "the input has no {}, so those of {} are taken to exist and to suit every node",
            kind.plural(),
            listed(users)
        ));
        said.push(warning.hint(format!(
            "add the output of: kubectl get {} -A -o yaml",
            kind.plural()
        )));
    }
    objects.extend(stand_ins.made.into_values().map(|it| it.0));
    said
}

struct StandIns<'a> {
    known: FxHashSet<(Kind, Key)>,
    /// The kinds of which the input has some from a cluster.
    present: &'a FxHashSet<Kind>,
    /// Each with the object that needs it, unless it is needed only by another stand-in.
    made: IndexMap<(Kind, Key), (Object, Option<String>)>,
}

impl StandIns<'_> {
    fn add_for(&mut self, objects: &[&Object]) {
        let pods = objects.iter().filter_map(|&object| match object {
            Object::Pod(pod) if !pod.is_finished() => Some((pod, object)),
            _ => None,
        });
        let mut claims = FxHashMap::default();
        for object in objects {
            if let Object::PersistentVolumeClaim(claim) = object {
                claims.insert(claim.metadata.key(), claim);
            }
        }
        for (pod, object) in pods {
            self.add_classes(&pod.spec, object);
            // What the real scheduler found missing is missing.
            let said = pod.condition("PodScheduled").map_or("", |it| &it.message);
            let is_unbound = said.contains("unbound immediate");
            if !is_unbound && (said.contains("not found") || said.contains("non-existent")) {
                continue;
            }
            for key in pod.claim_names().map(|it| (pod.metadata.namespace, it)) {
                match claims.get(&key) {
                    None => self.add_claim(key, pod, is_unbound, object),
                    // With no message, nothing shows that an unbound claim ever had its class.
                    Some(claim) if claim.is_bound() || !is_unbound && !said.is_empty() => {
                        self.add_storage(claim, Some(object))
                    }
                    Some(_) => {}
                }
            }
        }
    }

    /// Whether it was needed.
    fn add(&mut self, key: Key, mut object: Object, user: Option<&Object>) -> bool {
        let kind = object.kind();
        let is_needed = !key.1.is_empty()
            && (user.is_none() || !self.present.contains(&kind))
            && self.known.insert((kind, key));
        if is_needed {
            (object.metadata_mut().namespace, object.metadata_mut().name) = key;
            self.made
                .insert((kind, key), (object, user.map(Object::title)));
        }
        is_needed
    }

    /// A pod has what its classes gave it, which its workload's next pod needs too.
    fn add_classes(&mut self, spec: &PodSpec, user: &Object) {
        let name = spec.priority_class_name;
        if !name.starts_with("system-") && !self.present.contains(&Kind::PriorityClass) {
            let class = PriorityClass {
                value: spec.priority.unwrap_or(0),
                preemption_policy: spec.preemption_policy.unwrap_or_default(),
                ..PriorityClass::default()
            };
            self.add(
                (sym!(""), name),
                Object::PriorityClass(Rc::new(class)),
                None,
            );
        }
        let class = Object::RuntimeClass(Rc::default());
        self.add((sym!(""), spec.runtime_class_name), class, Some(user));
    }

    fn add_claim(&mut self, key: Key, pod: &Pod, is_unbound: bool, user: &Object) {
        let mut claim = PersistentVolumeClaim::default();
        (claim.metadata.namespace, claim.metadata.name) = key;
        claim.spec.storage_class_name = Some(sym!(""));
        let is_ephemeral =
            |it: &Volume| it.ephemeral.is_some() && it.claim_name(pod) == Some(key.1);
        if pod.spec.volumes.iter().any(is_ephemeral) {
            claim.metadata.owner_references.push(OwnerReference {
                api_version: sym!("v1"),
                kind: sym!("Pod"),
                name: pod.metadata.name,
                uid: sym(&pod.metadata.uid),
                controller: true,
            });
        }
        if !is_unbound {
            claim.bind_to(sym(&format!("unknown-{}-{}", key.0, key.1)));
        }
        let claim = Rc::new(claim);
        if self.add(
            key,
            Object::PersistentVolumeClaim(claim.clone()),
            Some(user),
        ) {
            self.add_storage(&claim, None);
        }
    }

    fn add_storage(&mut self, claim: &PersistentVolumeClaim, user: Option<&Object>) {
        if claim.is_bound() {
            let mut volume = PersistentVolume::default();
            volume.status.phase = sym!("Bound");
            let volume = Object::PersistentVolume(Rc::new(volume));
            self.add((sym!(""), claim.spec.volume_name), volume, user);
        } else if let Some(name) = claim.class_name() {
            let class = StorageClass {
                provisioner: sym!("unknown"),
                volume_binding_mode: BindingMode::WaitForFirstConsumer,
                ..StorageClass::default()
            };
            self.add((sym!(""), name), Object::StorageClass(Rc::new(class)), user);
        }
    }
}
