//! Making pods from a template, and deleting them.

use std::rc::Rc;

use serde_json::Value as Json;

use super::Context;
use super::ownership::{OwnedPod, is_bound};
use super::workloads::{WorkloadId, record};
use crate::api::{Kind, Object, ObjectMeta, OwnerReference, Pod, Timestamp, Workload, hash_fields};
use crate::base::limits::MAX_MADE_PODS;
use crate::base::{Code, Diagnostic, Sym, sym};
use crate::scheduler::Cause;
use crate::sym;

pub(super) fn revision_label() -> Sym {
    sym!("controller-revision-hash")
}

/// FNV-1a of the fields that are set, so that names stay the same as schedlab learns new fields.
/// It has the look of upstream's hash, but not its value.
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

/// The metadata of something that `owner` makes from its template.
pub(super) fn owned_by(kind: Kind, owner: &Workload) -> ObjectMeta {
    ObjectMeta {
        namespace: owner.metadata.namespace,
        labels: owner.spec.template.metadata.labels.clone(),
        owner_references: vec![OwnerReference {
            api_version: if kind == Kind::Job {
                sym!("batch/v1")
            } else {
                sym!("apps/v1")
            },
            kind: sym(kind.name()),
            name: owner.metadata.name,
            uid: sym(&owner.metadata.uid),
            controller: true,
        }],
        span: owner.metadata.span,
        ..ObjectMeta::default()
    }
}

/// A pod with no name yet.
pub(super) fn from_template(kind: Kind, workload: &Workload) -> Pod {
    let template = &workload.spec.template;
    Pod {
        metadata: ObjectMeta {
            annotations: template.metadata.annotations.clone(),
            ..owned_by(kind, workload)
        },
        spec: template.spec.clone(),
        ..Pod::default()
    }
}

/// The `controller-revision-hash` of the pods that `workload` makes.
pub(super) fn revision(id: WorkloadId, workload: &Workload, cx: &mut dyn Context) -> Sym {
    let (first_hash, label) = record(id, cx).first_revision;
    let hash = template_hash(&workload.spec.template);
    if hash == first_hash { label } else { hash }
}

/// A pod with no label is taken to come from the first template.
pub(super) fn revision_of(id: WorkloadId, owned: &OwnedPod, cx: &dyn Context) -> Sym {
    let first = || Some(cx.memory().workloads.get(id)?.first_revision.1);
    let label = owned.pod.metadata.label(revision_label());
    label.or_else(first).unwrap_or_default()
}

/// Where upstream has five random characters, this counts up, so that events can name a pod.
pub(super) fn generate_name(id: WorkloadId, prefix: &str, cx: &mut dyn Context) -> Sym {
    loop {
        let serial = &mut record(id, cx).serial;
        *serial += 1;
        let name = sym(&format!("{prefix}-{serial:05}"));
        if cx.cluster().get(Kind::Pod, (id.1.0, name)).is_none() {
            return name;
        }
    }
}

/// What is made at time 0 is part of the starting state, and not news.
pub(super) fn made_by_controller(cx: &dyn Context) -> Cause {
    const VERB: &str = "created by its controller";
    if cx.memory().workloads.started {
        Cause::Consequence(VERB)
    } else {
        Cause::Routine(VERB)
    }
}

/// Whether the API server took the pod.
pub(super) fn make_pod(id: WorkloadId, pod: Pod, cx: &mut dyn Context) -> bool {
    if cx.memory().workloads.pods_made >= MAX_MADE_PODS {
        cx.cut_short(format!("the workloads made {MAX_MADE_PODS} pods"));
        return false;
    }
    let (span, cause) = (pod.metadata.span, made_by_controller(cx));
    let refusal = cx.create(Object::Pod(Rc::new(pod)), cause).err();
    let (made, (kind, (namespace, name))) = (refusal.is_none(), id);
    let earlier = std::mem::replace(&mut record(id, cx).failed_create, refusal.clone());
    if let Some(why) = refusal.filter(|why| earlier.as_ref() != Some(why)) {
        let title = format!("{} {namespace}/{name}", kind.name());
        let warning = Diagnostic::warning(format!("{title} cannot make its pods: {why}")).at(span);
        cx.warn(warning.code(Code::CannotMakePods(why)).about(title));
    }
    cx.memory_mut().workloads.pods_made += usize::from(made);
    made
}

/// A pod on a node keeps its place for its grace period. Any other goes at once.
pub(super) fn delete_pod(owned: &OwnedPod, cx: &mut dyn Context) {
    let Some(pod) = cx.cluster().pod(owned.name).map(|info| info.pod.clone()) else {
        return;
    };
    if !is_bound(owned.name, &pod, cx) {
        cx.delete(
            Object::Pod(pod),
            Cause::Consequence("deleted by its controller"),
        );
    } else if !pod.metadata.is_terminating() {
        let mut marked = (*pod).clone();
        marked.metadata.deletion_timestamp = Some(Timestamp::default());
        let cause = Cause::Consequence("deleted by its controller, and terminating");
        cx.update(Object::Pod(pod), Object::Pod(Rc::new(marked)), cause);
    }
}
