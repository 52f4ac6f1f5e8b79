//! A choice of a scenario's objects and documents, and how it is written.

use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use crate::api::{Kind, Quantity, Resources};
use crate::base::{SourceFile, Sym};
use crate::load::unknowns::{self, MADE_UP_POD};
use crate::share::redact::written_anew;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Never dropped.
    Subject,
    /// A pod or a ReplicaSet of the subject's workload.
    Own,
    Other,
    Event,
    Manifest,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    Kept,
    /// A pod of which only the requests are left, in a sum for its node.
    Folded,
    Dropped,
}

#[derive(Clone)]
pub(super) struct Part {
    pub json: Rc<Json>,
    /// `None` unless it is one of the objects of time 0.
    pub kind: Option<Kind>,
    pub role: Role,
    pub fate: Fate,
    /// The node that it goes with, if any.
    pub node: Sym,
    /// A running pod's.
    pub requests: Option<Rc<Resources>>,
}

impl Part {
    pub fn document(json: Json, role: Role) -> Self {
        Self {
            json: Rc::new(json),
            kind: None,
            role,
            fate: Fate::Kept,
            node: Sym::default(),
            requests: None,
        }
    }

    pub fn can_fold(&self) -> bool {
        self.requests.is_some()
    }

    pub fn remove(&mut self, pointer: &str) {
        remove(Rc::make_mut(&mut self.json), pointer)
    }

    fn id(&self) -> (&Json, &str) {
        (&self.json["kind"], self.name())
    }

    fn name(&self) -> &str {
        self.json["metadata"]["name"].as_str().unwrap_or_default()
    }
}

fn remove(json: &mut Json, pointer: &str) {
    let (parent, field) = pointer.rsplit_once('/').unwrap_or_default();
    if let Some(Json::Object(fields)) = json.pointer_mut(parent) {
        fields.shift_remove(field);
    }
}

/// One of the running pods of the subject's workload.
pub(super) struct Replica {
    pub name: Sym,
    pub owner: Sym,
}

#[derive(Clone, Default)]
pub(super) struct Excerpt {
    /// The Scenario comes first.
    pub parts: Vec<Part>,
    /// Whether they are among the parts or not.
    pub replicas: Rc<Vec<Replica>>,
}

impl Excerpt {
    /// Falls with each drop and fold.
    pub fn size(&self) -> usize {
        let weight = |it: &Part| Fate::Dropped as usize - it.fate as usize;
        self.parts.iter().map(weight).sum()
    }

    /// Without the uids and the times that an API server adds, which take much of a link.
    pub fn as_if_typed(&self) -> Self {
        let mut typed = self.clone();
        for part in typed.parts.iter_mut().filter(|it| it.kind.is_some()) {
            let json = Rc::make_mut(&mut part.json);
            for field in [
                "/metadata/uid",
                "/metadata/creationTimestamp",
                "/spec/claimRef/uid",
            ] {
                remove(json, field);
            }
            let owners = json.pointer_mut("/metadata/ownerReferences");
            let owners = owners.and_then(Json::as_array_mut).into_iter().flatten();
            owners.for_each(|it| remove(it, "/uid"));
            if part.kind == Some(Kind::Pod) {
                without_admitted_defaults(&mut json["spec"]);
            }
        }
        typed
    }

    pub fn file(&self) -> SourceFile {
        SourceFile::new("problem.yaml", written_anew(&self.documents()))
    }

    pub fn documents(&self) -> Vec<Json> {
        let (mut documents, mut events, mut manifests) = (Vec::new(), Vec::new(), Vec::new());
        for part in self.parts.iter().filter(|it| it.fate == Fate::Kept) {
            let mut json = Json::clone(&part.json);
            match part.role {
                Role::Event => events.push(json),
                Role::Manifest => {
                    let is_its_target = |it: &&Part| {
                        matches!(it.role, Role::Subject | Role::Own) && it.id() == part.id()
                    };
                    if let Some(workload) = self.parts.iter().find(is_its_target) {
                        self.scale_down(workload, &mut json);
                    }
                    manifests.push(json)
                }
                Role::Other => documents.push(json),
                Role::Subject | Role::Own => {
                    self.scale_down(part, &mut json);
                    documents.push(json)
                }
            }
        }
        documents.extend(self.folded_pods());
        if !manifests.is_empty() {
            let apply =
                json!({"apiVersion": "schedlab/v1", "kind": "Apply", "manifests": manifests});
            documents.push(apply);
        }
        if !events.is_empty() {
            documents[0]["events"] = events.into();
        }
        if documents[0].as_object().is_some_and(|it| it.len() <= 2) {
            documents.remove(0);
        }
        documents
    }

    /// A workload must not make again the running pods that are left out.
    fn scale_down(&self, workload: &Part, json: &mut Json) {
        let (Some(kind), Some(replicas)) = (workload.kind, json["spec"]["replicas"].as_u64())
        else {
            return;
        };
        let kept = self.parts.iter().filter(|it| it.fate == Fate::Kept);
        let kept: Vec<_> = (kept.filter(|it| it.kind == Some(Kind::Pod) && it.role != Role::Other))
            .map(Part::name)
            .collect();
        let is_its = |it: &&Replica| kind != Kind::ReplicaSet || it.owner == workload.name();
        let gone = self.replicas.iter().filter(is_its);
        let gone = gone.filter(|it| !kept.contains(&it.name.as_str()));
        if kind != Kind::StatefulSet {
            return json["spec"]["replicas"] = replicas.saturating_sub(gone.count() as u64).into();
        }
        let gone = gone.filter_map(|it| it.name.rsplit('-').next()?.parse().ok());
        let gone: Vec<u64> = gone.collect();
        let start = json["spec"]["ordinals"]["start"].as_u64().unwrap_or(0);
        let mut left = (start..start + replicas).filter(|it| !gone.contains(it));
        let Some(first) = left.next() else { return };
        json["spec"]["replicas"] = (left.next_back().unwrap_or(first) + 1 - first).into();
        if first != start {
            json["spec"]["ordinals"] = json!({"start": first});
        }
    }

    /// One for each node and priority.
    fn folded_pods(&self) -> Vec<Json> {
        let mut sums: IndexMap<_, (Resources, &Json)> = IndexMap::new();
        for part in self.parts.iter().filter(|it| it.fate == Fate::Folded) {
            let priority = part.json["spec"]["priority"].as_i64().unwrap_or(0);
            let unknown = &part.json["metadata"]["annotations"][unknowns::ANNOTATION];
            let entry = sums.entry((part.node, priority));
            let (sum, _) = entry.or_insert((Resources::default(), unknown));
            part.requests.iter().for_each(|it| sum.add(it));
        }
        let pod =
            |(((node, priority), (sum, unknown)), number): (((Sym, i64), (_, &Json)), usize)| {
                let container =
                    json!({"name": "others", "image": "others", "resources": asking(&sum)});
                let mut pod = json!({
                    "apiVersion": "v1",
                    "kind": "Pod",
                    "metadata": {"name": format!("{MADE_UP_POD}{number}")},
                    "spec": {"nodeName": node, "containers": [container]},
                });
                if priority != 0 {
                    pod["spec"]["priority"] = Json::from(priority);
                }
                if !unknown.is_null() {
                    pod["metadata"]["annotations"][unknowns::ANNOTATION] = unknown.clone();
                }
                pod
            };
        sums.into_iter().zip(1..).map(pod).collect()
    }
}

/// A container's `resources`.
fn asking(sum: &Resources) -> Json {
    let mut resources = json!({});
    let usual = [
        ("cpu", Quantity::from_milli(sum.milli_cpu)),
        ("memory", Quantity::from_value(sum.memory)),
        (
            "ephemeral-storage",
            Quantity::from_value(sum.ephemeral_storage),
        ),
    ];
    for (name, amount) in usual.into_iter().filter(|it| it.1.milli_value() > 0) {
        resources["requests"][name] = json!(amount);
    }
    // The API server wants a limit for these, and takes it for the request.
    for &(name, amount) in &sum.scalars {
        resources["limits"][name.as_str()] = json!(Quantity::from_value(amount));
    }
    resources
}

/// Admission gives these back to a pod that was typed.
fn without_admitted_defaults(spec: &mut Json) {
    let Json::Object(fields) = spec else { return };
    let is_default = |it: &Json| {
        let key = it["key"].as_str().unwrap_or_default();
        it["tolerationSeconds"] == 300
            && matches!(
                key,
                "node.kubernetes.io/not-ready" | "node.kubernetes.io/unreachable"
            )
    };
    fields.retain(|key, value| match (key.as_str(), value) {
        ("schedulerName", name) => *name != "default-scheduler",
        ("priority", priority) => *priority != 0,
        ("preemptionPolicy", policy) => *policy != "PreemptLowerPriority",
        ("tolerations", Json::Array(all)) => {
            all.retain(|it| !is_default(it));
            !all.is_empty()
        }
        _ => true,
    });
}
