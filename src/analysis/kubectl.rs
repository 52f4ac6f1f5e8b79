//! A write as the `kubectl` command that makes it in a real cluster, and as a diff.

use serde_json::{Map, Value as Json, json};

use super::writes::{Write, as_new, changed, is_immutable, manifest, without_blanks};
use crate::api::{Kind, Object};
use crate::load::merge_key;
use crate::yaml::to_yaml;

/// Control characters are escaped first, so that no name can steer a terminal.
fn quoted(word: &str) -> String {
    let escaped = |c: char| match c.is_control() {
        true => format!("\\u{:04x}", c as u32),
        false => c.into(),
    };
    let word: String = word.chars().map(escaped).collect();
    shlex::try_quote(&word)
        .map(String::from)
        .unwrap_or_default()
}

fn target(kind: &str, namespace: &str, name: &str) -> String {
    let object = quoted(&format!("{}/{name}", kind.to_lowercase()));
    match namespace {
        "" => object,
        _ => format!("{object} -n {}", quoted(namespace)),
    }
}

fn target_of(object: &Object) -> String {
    let (namespace, name) = object.metadata().key();
    target(object.kind().name(), &namespace, &name)
}

/// For a Pending pod whose name the run has made up: all such pods of its workload.
fn pending_siblings(object: &Object) -> Option<String> {
    let Object::Pod(pod) = object else {
        return None;
    };
    let metadata = &pod.metadata;
    let is_made_up = !metadata.is_stored() && metadata.controller()?.kind != "StatefulSet";
    // The hashes are made up too.
    let labels = (metadata.labels.iter()).filter(|it| {
        !matches!(
            it.0.as_str(),
            "pod-template-hash" | "controller-revision-hash"
        )
    });
    let selector = Vec::from_iter(labels.map(|(key, value)| format!("{key}={value}"))).join(",");
    (is_made_up && !pod.is_assigned() && !selector.is_empty()).then(|| {
        let (namespace, selector) = (quoted(&metadata.namespace), quoted(&selector));
        format!("pods -n {namespace} -l {selector} --field-selector spec.nodeName=")
    })
}

/// A strategic merge patch, which leaves alone the fields that schedlab does not read.
fn patch(field: &str, old: &Json, new: &Json) -> Json {
    match (old, new, merge_key(field)) {
        (Json::Object(before), Json::Object(after), _) => {
            let keys = before.keys().chain(after.keys());
            let differing = keys.filter(|&it| before.get(it) != after.get(it));
            let entry = |key: &String| (key.clone(), patch(key, &old[key], &new[key]));
            differing.map(entry).collect::<Map<_, _>>().into()
        }
        (Json::Array(before), Json::Array(after), Some(key)) => {
            let is_shared =
                |item: &Json| after.iter().filter(|it| it[key] == item[key]).count() > 1;
            if field != "ports" && after.iter().any(is_shared) {
                return after
                    .iter()
                    .cloned()
                    .chain([json!({"$patch": "replace"})])
                    .collect();
            }
            let item = |(old, new): (&Json, &Json)| {
                let mut item = Map::from_iter([(key.to_owned(), new[key].clone())]);
                item.extend(patch("", old, new).as_object().cloned().unwrap_or_default());
                Json::from(item)
            };
            before
                .iter()
                .zip(after)
                .filter(|(old, new)| old != new)
                .map(item)
                .collect()
        }
        _ => new.clone(),
    }
}

/// `None` for a new node, which no kubectl command makes.
pub(super) fn command(write: &Write) -> Option<String> {
    Some(match write {
        Write::Create(object) if object["kind"] == "Node" || object["kind"] == "CSINode" => {
            return None;
        }
        Write::Create(object) => {
            format!(
                "printf %s {} | kubectl create -f -",
                quoted(&object.to_string())
            )
        }
        Write::Delete(object) => {
            let target = pending_siblings(object).unwrap_or_else(|| target_of(object));
            format!("kubectl delete {target}")
        }
        Write::Change(object, changes) => {
            let fields = patch("", &manifest(object), &changed(object, changes));
            change_command(object, fields)
        }
    })
}

fn change_command(object: &Object, fields: Json) -> String {
    let (metadata, sent) = (object.metadata(), quoted(&fields.to_string()));
    let Some(owner) = metadata.controller() else {
        let target = target_of(object);
        if !is_immutable(object.kind()) {
            return format!("kubectl patch {target} -p {sent}");
        }
        let local = |patch: &str| format!("kubectl patch --local -f - -o json -p {patch}");
        let (change, clear) = (
            local(&sent),
            local(&quoted(&as_new(object.kind()).to_string())),
        );
        return format!(
            "kubectl get {target} -o json | {change} | {clear} | kubectl replace \
         --force -f -"
        );
    };
    // The owner is not in the scenario, and would undo a change to this object.
    let hash = metadata
        .label(crate::sym!("pod-template-hash"))
        .unwrap_or_default();
    let (kind, name) = match owner.name.strip_suffix(&format!("-{hash}")) {
        Some(deployment) if owner.kind == "ReplicaSet" => ("Deployment", deployment),
        _ => (owner.kind.as_str(), owner.name.as_str()),
    };
    let target = target(kind, &metadata.namespace, name);
    match (object.kind(), kind) {
        (Kind::Pod, "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet") => {
            let fields = json!({"spec": {"template": fields}});
            format!("kubectl patch {target} -p {}", quoted(&fields.to_string()))
        }
        _ => format!("kubectl edit {target}"),
    }
}

/// The lines of the manifest that change, under the keys that lead to them.
pub(super) fn diff(write: &Write) -> String {
    let (title, old, new) = match write {
        Write::Create(object) => (String::new(), String::new(), to_yaml(object)),
        Write::Delete(object) => return format!("- {}\n", object.title()),
        Write::Change(object, changes) => (
            format!("# {}\n", object.title()),
            to_yaml(&manifest(object)),
            to_yaml(&without_blanks("", changed(object, changes))),
        ),
    };
    // A list's items are indented as far as its key, and yet lie under it.
    let depth = |line: &str| {
        let rest = line.trim_start();
        2 * (line.len() - rest.len()) + usize::from(rest.starts_with("- "))
    };
    let (mut kept, mut below) = (Vec::new(), 0);
    for line in diff::lines(old.trim_end(), new.trim_end())
        .into_iter()
        .rev()
    {
        let (mark, text) = match line {
            diff::Result::Left(text) => ('-', text),
            diff::Result::Right(text) => ('+', text),
            diff::Result::Both(text, _) if depth(text) < below => (' ', text),
            diff::Result::Both(..) => continue,
        };
        below = depth(text);
        kept.push(format!("{mark} {text}\n"));
    }
    title + &String::from_iter(kept.into_iter().rev())
}
