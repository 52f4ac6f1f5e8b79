//! Making pods from a template, and retiring them.

use std::rc::Rc;

use serde_json::Value as Json;

use super::WorkloadId;
use super::ownership::Member;
use crate::api::{Kind, Object, ObjectMeta, OwnerReference, Pod, Timestamp, Workload, hash_fields};
use crate::base::limits::MAX_MADE_PODS;
use crate::base::{Code, Diagnostic, Sym, sym};
use crate::sim::Sim;
use crate::sim::changes::Cause;
use crate::sym;
use crate::trace::Ending;

pub fn revision_label() -> Sym {
    sym!("controller-revision-hash")
}

/// FNV-1a of the fields that are set, so that names stay the same as schedlab learns new fields.
/// It has the look of upstream's hash, but not its value.
pub fn template_hash(template: &Pod) -> Sym {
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
pub fn owned_by(kind: Kind, owner: &Workload) -> ObjectMeta {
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
pub fn from_template(kind: Kind, workload: &Workload) -> Pod {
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

impl Sim<'_> {
    /// The `controller-revision-hash` of the pods that `workload` makes.
    pub(super) fn revision(&mut self, id: WorkloadId, workload: &Workload) -> Sym {
        let (first_hash, label) = self.managed(id).first_revision;
        let hash = template_hash(&workload.spec.template);
        if hash == first_hash { label } else { hash }
    }

    /// A pod with no label is taken to come from the first template.
    pub(super) fn revision_of(&self, id: WorkloadId, member: &Member) -> Sym {
        let first = || self.workloads.managed[&id].first_revision.1;
        member
            .pod
            .metadata
            .label(revision_label())
            .unwrap_or_else(first)
    }

    /// Where upstream has five random characters, this counts up, so that events can name a pod.
    pub(super) fn generate_name(&mut self, id: WorkloadId, prefix: &str) -> Sym {
        loop {
            let serial = &mut self.managed(id).serial;
            *serial += 1;
            let name = sym(&format!("{prefix}-{serial:05}"));
            if self.cluster.get(Kind::Pod, (id.1.0, name)).is_none() {
                return name;
            }
        }
    }

    /// What is made at time 0 is part of the starting state, and not news.
    pub(super) fn made_by_controller(&self) -> Cause {
        const VERB: &str = "created by its controller";
        if self.workloads.started {
            Cause::Consequence(VERB)
        } else {
            Cause::Routine(VERB)
        }
    }

    /// Whether the API server took the pod.
    pub(super) fn make_pod(&mut self, id: WorkloadId, pod: Pod) -> bool {
        if self.workloads.pods_made >= MAX_MADE_PODS {
            self.journal.trace.ending =
                Ending::Limit(format!("the workloads made {MAX_MADE_PODS} pods"));
            return false;
        }
        let span = pod.metadata.span;
        let refusal = self
            .create(Object::Pod(Rc::new(pod)), self.made_by_controller())
            .err();
        let (made, (kind, (namespace, name))) = (refusal.is_none(), id);
        if let Some(why) = refusal
            .as_ref()
            .filter(|_| refusal != self.managed(id).refusal)
        {
            let message = format!(
                "{} {namespace}/{name} cannot make its pods: {why}",
                kind.name()
            );
            let (warning, code) = (
                Diagnostic::warning(message),
                Code::CannotMakePods(why.clone()),
            );
            let title = format!("{} {namespace}/{name}", kind.name());
            self.warnings.push(warning.at(span).code(code).about(title));
        }
        self.managed(id).refusal = refusal;
        self.workloads.pods_made += usize::from(made);
        made
    }

    /// A pod on a node keeps its place for its grace period. Any other goes at once.
    pub(super) fn retire(&mut self, member: &Member) {
        let Some(pod) = self.cluster.pod(member.name).map(|info| info.pod.clone()) else {
            return;
        };
        if !self.is_bound(member.name, &pod) {
            self.delete(
                Object::Pod(pod),
                Cause::Consequence("deleted by its controller"),
            );
        } else if !pod.metadata.is_terminating() {
            let mut marked = (*pod).clone();
            marked.metadata.deletion_timestamp = Some(Timestamp::default());
            let cause = Cause::Consequence("deleted by its controller, and terminating");
            self.replace(Object::Pod(pod), Object::Pod(Rc::new(marked)), cause);
        }
    }
}
