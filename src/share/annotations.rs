//! Which annotations travel in a link.
//!
//! An annotation that nothing reads can still matter: it is part of a pod template's hash, and
//! changing it starts a rollout or wakes a pod. There a 32-bit digest takes its place.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::expressions::Expressions;
use super::left_out::{LeftOut, Omission};
use crate::api::{ANNOTATIONS_DIGEST, EXTENDED_RESOURCE_CLAIM, ObjectMeta, POD_CLAIM_NAME};
use crate::load::apply::RESTARTS_PODS;
use crate::yaml::{Value, merge_patch};

/// Those that the scheduler, the API server or a controller reads, and two that are harmless.
pub(super) const READ: [&str; 20] = [
    "batch.kubernetes.io/job-completion-index",
    "cluster-autoscaler.kubernetes.io/safe-to-evict",
    "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes",
    "cluster-autoscaler.kubernetes.io/scale-down-disabled",
    "controller.kubernetes.io/pod-deletion-cost",
    "deployment.kubernetes.io/revision",
    "kubernetes.io/config.mirror",
    "pv.kubernetes.io/bind-completed",
    "scheduler.alpha.kubernetes.io/node-selector",
    "storage.alpha.kubernetes.io/migrated-plugins",
    "storageclass.beta.kubernetes.io/is-default-class",
    "storageclass.kubernetes.io/is-default-class",
    "volume.beta.kubernetes.io/storage-class",
    "volume.kubernetes.io/selected-node",
    "kubectl.kubernetes.io/restartedAt",
    POD_CLAIM_NAME,
    EXTENDED_RESOURCE_CLAIM,
    ANNOTATIONS_DIGEST,
    RESTARTS_PODS,
    crate::load::unknowns::ANNOTATION,
];

pub(super) const OF_OBJECT: &str = "metadata.annotations";
pub(super) const OF_TEMPLATE: &str = "spec.template.metadata.annotations";

/// An object's kind, namespace and name, and where in it the annotations stand.
type Owner = ([String; 3], &'static str);

fn owner(kind: &str, object: &Value, place: &'static str) -> Owner {
    let field = |key| object.get("metadata")?.text_at(key);
    let namespace = field("namespace").unwrap_or("default");
    let names = [kind, namespace, field("name").unwrap_or_default()];
    (names.map(str::to_owned), place)
}

/// Follows the annotations of patched objects, so that each digest is of the whole set.
#[derive(Default)]
pub(super) struct Annotations(FxHashMap<Owner, Json>);

impl Annotations {
    /// Notes the annotations that a workload's template starts with.
    pub fn collect_from(&mut self, kind: &str, object: &Value) {
        let mut path = OF_TEMPLATE.split('.');
        if let Some(written) = path.try_fold(object, |value, key| value.get(key)) {
            self.0
                .insert(owner(kind, object, OF_TEMPLATE), written.to_json());
        }
    }

    /// The annotations that the object has at `place` once `patch` is applied.
    pub fn patched(
        &mut self,
        (kind, object): (&str, &Value),
        place: &'static str,
        patch: &Json,
    ) -> Json {
        let current = self.0.entry(owner(kind, object, place)).or_default();
        merge_patch(current, patch);
        current.clone()
    }
}

fn is_read(key: &str, expressions: &Expressions) -> bool {
    READ.contains(&key) || expressions.read_annotation(key)
}

pub(super) fn retain_read(written: &mut Json, expressions: &Expressions, left_out: &mut LeftOut) {
    if let Json::Object(annotations) = written {
        let before = annotations.len();
        annotations.retain(|key, _| is_read(key, expressions));
        left_out.add(Omission::Annotation, before - annotations.len());
    }
}

/// What stands for `all` of an object's annotations. Null if they can all travel as they are.
pub(super) fn digest(all: &Json, expressions: &Expressions) -> Json {
    let mut keys = all.as_object().into_iter().flat_map(|map| map.keys());
    if keys.all(|key| is_read(key, expressions)) {
        return Json::Null;
    }
    let metadata = ObjectMeta {
        annotations: serde_json::from_value(all.clone()).unwrap_or_default(),
        ..ObjectMeta::default()
    };
    format!("x{:08x}", metadata.annotations_digest()).into()
}
