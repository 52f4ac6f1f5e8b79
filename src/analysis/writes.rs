//! Changes to a running cluster, as the Scenario's events that make them.

use serde_json::{Value as Json, json};

use crate::api::{Kind, Object};
use crate::base::Pace;
use crate::controllers::Context;
use crate::load::{difference, events_of};
use crate::sim::Sim;
use crate::yaml::{Change, Path, merge_patch};

/// A Job that is made anew at once would take the old one's pods for its own.
const JOB_CLEANUP_SECONDS: u64 = 5;

#[derive(Clone)]
pub(crate) enum Write {
    Change(Object, Vec<(Path, Change)>),
    Create(Json),
    Delete(Object),
}

impl Write {
    pub fn create(object: &Object) -> Self {
        Self::Create(manifest(object))
    }

    /// Each as its verb and its object.
    fn operations(&self) -> Vec<(&'static str, Json)> {
        match self {
            Self::Create(object) => vec![("create", object.clone())],
            Self::Delete(object) => vec![("delete", reference(object))],
            Self::Change(object, changes) if is_immutable(object.kind()) => {
                let mut new = changed(object, changes);
                merge_patch(&mut new, &as_new(object.kind()));
                vec![
                    ("delete", reference(object)),
                    ("create", without_blanks("", new)),
                ]
            }
            Self::Change(object, changes) => {
                let mut patch = reference(object);
                let fields = difference(&manifest(object), &changed(object, changes));
                for (key, value) in fields.as_object().into_iter().flatten() {
                    match (key.as_str(), value.as_object()) {
                        ("metadata", Some(more)) => more
                            .iter()
                            .for_each(|(key, it)| patch["metadata"][key] = it.clone()),
                        _ => patch[key] = value.clone(),
                    }
                }
                vec![("patch", patch)]
            }
        }
    }
}

/// The fields of these that matter to scheduling change only by making the object anew.
pub(crate) fn is_immutable(kind: Kind) -> bool {
    matches!(
        kind,
        Kind::Pod
            | Kind::Job
            | Kind::StorageClass
            | Kind::PersistentVolumeClaim
            | Kind::ResourceClaim
            | Kind::ResourceClaimTemplate
    )
}

/// The patch that clears what the API server filled in.
pub(crate) fn as_new(kind: Kind) -> Json {
    let mut patch = json!({"metadata": {"uid": null, "creationTimestamp": null}, "status": null});
    let labels = json!({"controller-uid": null, "batch.kubernetes.io/controller-uid": null});
    match kind {
        Kind::Pod => patch["spec"] = json!({"priority": null}),
        Kind::Job => {
            patch["spec"] = json!({"selector": null, "template": {"metadata": {"labels": labels}}})
        }
        _ => {}
    }
    patch
}

fn reference(object: &Object) -> Json {
    let (kind, (namespace, name)) = (object.kind(), object.metadata().key());
    let version = format!("{}/v1", kind.group());
    let version = version.trim_start_matches('/');
    let metadata = json!({"name": name, "namespace": namespace});
    without_blanks(
        "",
        json!({"apiVersion": version, "kind": kind.name(), "metadata": metadata}),
    )
}

/// The object as someone would write it.
pub(crate) fn manifest(object: &Object) -> Json {
    let mut json = reference(object);
    merge_patch(&mut json, &without_blanks("", object.to_json()));
    if object.kind() == Kind::Job {
        // All workloads share one type here, with the defaults of each.
        let foreign =
            json!({"podManagementPolicy": null, "strategy": null, "updateStrategy": null});
        merge_patch(&mut json["spec"], &foreign);
    }
    json
}

/// `field` is the key under which `json` stands. An empty selector or label value says something.
pub(crate) fn without_blanks(field: &str, json: Json) -> Json {
    let holds_labels = ["labels", "matchLabels", "nodeSelector", "annotations"].contains(&field);
    let says_something = |(key, value): &(String, Json)| match value {
        Json::Null => false,
        Json::String(text) => !text.is_empty() || holds_labels || key == "storageClassName",
        Json::Array(items) => !items.is_empty(),
        Json::Object(fields) => {
            !fields.is_empty()
                || ["labelSelector", "namespaceSelector", "emptyDir", "hostPath"]
                    .contains(&key.as_str())
        }
        // A Deployment has no such field.
        _ => key != "partition" || *value != 0,
    };
    match json {
        Json::Array(items) => items.into_iter().map(|it| without_blanks("", it)).collect(),
        Json::Object(fields) => (fields.into_iter())
            .map(|(key, value)| (key.clone(), without_blanks(&key, value)))
            .filter(says_something)
            .collect(),
        other => other,
    }
}

pub(crate) fn changed(object: &Object, changes: &[(Path, Change)]) -> Json {
    let mut json = manifest(object);
    for (path, change) in changes {
        apply(&mut json, path, change);
    }
    json
}

fn apply(json: &mut Json, path: &[String], change: &Change) -> Option<()> {
    let Some((key, rest)) = path.split_first() else {
        match change {
            Change::Set(value) => *json = value.clone(),
            Change::Append(items) => {
                *json = json
                    .as_array()
                    .into_iter()
                    .flatten()
                    .chain(items)
                    .cloned()
                    .collect()
            }
            _ => {}
        }
        return Some(());
    };
    let is_removed = rest.is_empty() && *change == Change::Remove;
    match json {
        Json::Array(items) => {
            let index = key.parse().ok().filter(|&it: &usize| it < items.len())?;
            match is_removed {
                true => _ = items.remove(index),
                false => apply(&mut items[index], rest, change)?,
            }
        }
        Json::Object(fields) if is_removed => _ = fields.shift_remove(key),
        Json::Object(_) | Json::Null if !is_removed => apply(&mut json[key], rest, change)?,
        _ => {}
    }
    Some(())
}

/// Makes the writes in the second after the run's end, and runs on. Returns them as events.
pub(crate) async fn play(sim: &mut Sim<'_>, writes: &[Write], pace: &Pace) -> Option<Vec<Json>> {
    let second = sim.now().0 / 1000 + 1;
    let event = |(verb, object): (&str, Json)| {
        let wait = if verb == "create" && object["kind"] == "Job" {
            JOB_CLEANUP_SECONDS
        } else {
            0
        };
        json!({"at": format!("{}s", second + wait), verb: object})
    };
    let events: Vec<_> = writes
        .iter()
        .flat_map(Write::operations)
        .map(event)
        .collect();
    for event in events_of(&events)? {
        sim.add_event(event);
    }
    sim.run_paced(pace).await;
    Some(events)
}
