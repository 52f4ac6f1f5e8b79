//! Which template a pod comes from.

use serde_json::Value as Json;

use super::Context;
use super::ownership::{OwnedPod, owned_pods};
use super::workloads::{WorkloadId, record, workload};
use crate::api::{Kind, Object, Pod, Workload, hash_fields};
use crate::base::{Sym, sym};
use crate::sym;

pub(super) fn revision_label() -> Sym {
    sym!("controller-revision-hash")
}

/// FNV-1a of the fields that are set. It has the look of upstream's hash, but not its value.
pub(super) fn template_hash(template: &Pod) -> Sym {
    fn set_fields(json: &Json, path: &str, found: &mut Vec<String>) {
        match json {
            Json::Object(fields) => (fields.iter())
                .for_each(|(key, value)| set_fields(value, &format!("{path}.{key}"), found)),
            Json::Array(items) => (items.iter().enumerate())
                .for_each(|(index, item)| set_fields(item, &format!("{path}.{index}"), found)),
            _ if json.is_null() || json == "" || json == 0 || json == false => {}
            _ => found.push(format!("{path}={json}")),
        }
    }
    let mut fields = Vec::new();
    let mut json = serde_json::to_value(template).unwrap_or_default();
    json["metadata"]["annotations"].take();
    set_fields(&json, "", &mut fields);
    let hash = hash_fields(template.metadata.annotations_digest(), fields);
    let letter = |digit: u8| char::from(b"456789bcdf"[usize::from(digit - b'0')]);
    sym(&hash.to_string().bytes().map(letter).collect::<String>())
}

/// The hash in the names of a Deployment's pods. Those names are released, so it leaves out the
/// fields that schedlab has learnt since.
pub(super) fn name_hash(template: &Pod) -> Sym {
    let mut template = template.clone();
    template.spec.active_deadline_seconds = None;
    (template.spec.tolerations.iter_mut()).for_each(|it| it.toleration_seconds = None);
    (template.spec.volumes.iter_mut()).for_each(|it| (it.empty_dir, it.image) = (None, None));
    let spec = &mut template.spec;
    spec.host_users = None;
    for entry in &mut spec.claim_sources {
        (
            entry.resource_claim_name,
            entry.resource_claim_template_name,
        ) = Default::default();
    }
    (spec.containers.iter_mut().chain(&mut spec.init_containers))
        .for_each(|it| it.restart_policy_rules.clear());
    template_hash(&template)
}

/// The `controller-revision-hash` of the pods that `workload` makes.
pub(super) fn revision(id: WorkloadId, workload: &Workload, cx: &dyn Context) -> Sym {
    let record = cx.memory().workloads.get(id);
    let (first_hash, label) = record.map(|it| it.first_revision).unwrap_or_default();
    let hash = template_hash(&workload.spec.template);
    if hash == first_hash { label } else { hash }
}

/// A pod with no label is taken to come from the first template.
pub(super) fn revision_of(id: WorkloadId, owned: &OwnedPod, cx: &dyn Context) -> Sym {
    let first = || Some(cx.memory().workloads.get(id)?.first_revision.1);
    let label = owned.pod.metadata.label(revision_label());
    label.or_else(first).unwrap_or_default()
}

/// A dump's pods carry upstream's hash of the template, which schedlab cannot work out.
pub(super) fn record_first_revision(id: WorkloadId, cx: &mut dyn Context) {
    let Some(workload) = workload(id, cx) else {
        return;
    };
    let (hash, pods) = (template_hash(&workload.spec.template), owned_pods(id, cx));
    let newest = (pods.iter()).max_by_key(|it| it.pod.metadata.creation_timestamp);
    let label = newest.and_then(|it| it.pod.metadata.label(revision_label()));
    // Nothing says that pods from before a workload's creation come from its template.
    let first_revision = match cx.memory().workloads.started && !pods.is_empty() {
        true => (Sym::default(), label.unwrap_or_default()),
        false => (hash, label.unwrap_or(hash)),
    };
    let record = record(id, cx);
    (record.first_revision, record.rolled_out) = (first_revision, Some(workload));
}

/// A template may return to that of a dump's older pods, which are then up to date again.
pub(super) fn recognise_rollback(id: WorkloadId, old: &Object, new: &Object, cx: &mut dyn Context) {
    let (Kind::StatefulSet | Kind::DaemonSet, Some(old), Some(new)) =
        (id.0, old.pod_or_template(), new.pod_or_template())
    else {
        return;
    };
    let current = record(id, cx).first_revision.1;
    let label = |OwnedPod { pod, .. }: &OwnedPod| {
        let is_alike = pod.metadata.is_stored() && pod.spec.containers == new.spec.containers;
        (pod.metadata.label(revision_label())).filter(|&it| is_alike && it != current)
    };
    if old.spec.containers != new.spec.containers
        && let Some(label) = owned_pods(id, cx).iter().find_map(label)
    {
        record(id, cx).first_revision = (template_hash(new), label);
    }
}
