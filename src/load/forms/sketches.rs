//! The nodes and pods that readers made out. Two forms often tell of the same one.

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json, json};

use super::event_lines::EventLine;
use crate::base::SourceFile;
use crate::features::Release;
use crate::load::unknowns::{ANNOTATION, Unknown};
use crate::yaml::{append, block, documents, flow, read};

/// An object, of which some parts are not known.
pub(super) struct Sketch {
    pub json: Json,
    unknown: Vec<Unknown>,
    /// Its text from an earlier reading, which is kept until something is added to it.
    written: Option<String>,
}

/// Kind, namespace and name.
type Key = [String; 3];

fn key_of(json: &Json) -> Key {
    let metadata = &json["metadata"];
    [&json["kind"], &metadata["namespace"], &metadata["name"]]
        .map(|it| it.as_str().unwrap_or_default().to_owned())
}

/// For a pod that a node's description lists.
pub(super) fn stand_in(
    namespace: &str,
    name: &str,
    node: &str,
    mut requests: Map<String, Json>,
) -> Sketch {
    // An API server takes huge pages only beside cpu or memory.
    if requests.keys().any(|it| it.starts_with("hugepages-")) {
        requests.entry("memory").or_insert("0".into());
    }
    let mut limits = requests.clone();
    limits.retain(|name, _| name.contains('/') || name.starts_with("hugepages-"));
    let resources = json!({"requests": requests, "limits": limits});
    let pod = json!({
        "kind": "Pod",
        "metadata": {"name": name, "namespace": namespace},
        "spec": {
            "nodeName": node,
            "containers": [{"name": "all", "image": "unknown", "resources": resources}],
        },
    });
    let unknown = [
        Unknown::Labels,
        Unknown::Priority,
        Unknown::HostPorts,
        Unknown::Affinity,
    ];
    Sketch::new(pod, &unknown.map(|it| (true, it)))
}

impl Sketch {
    pub fn new(json: Json, unknown: &[(bool, Unknown)]) -> Self {
        Self {
            json,
            unknown: unknown.iter().filter(|it| it.0).map(|it| it.1).collect(),
            written: None,
        }
    }

    fn from_document(text: &str) -> Option<Self> {
        text.contains(ANNOTATION).then_some(())?;
        let mut all = Vec::new();
        read(text, 0, &mut |it, list| {
            all.extend(list.is_none().then(|| it.to_json()))
        })
        .ok()?;
        let [json] = <[Json; 1]>::try_from(all).ok()?;
        let unknown = Unknown::list(json["metadata"]["annotations"][ANNOTATION].as_str()?);
        // It is changed by indexing, which only a map allows.
        let is_map = |it: &str| json[it].is_object() || json[it].is_null();
        let written = Some(text.to_owned());
        (is_map("spec") && is_map("status")).then_some(Self {
            json,
            unknown,
            written,
        })
    }

    /// Keeps the scheduler's message where a pod from a cluster has it.
    pub fn record(&mut self, message: &str) {
        let condition = json!({"type": "PodScheduled", "status": "False", "message": message});
        self.json["status"]["conditions"] = json!([condition]);
        self.unknown.retain(|it| *it != Unknown::Gates);
        self.written = None;
    }

    fn lacks(&self, part: Unknown) -> bool {
        self.unknown.contains(&part)
    }

    fn is_stand_in(&self) -> bool {
        self.lacks(Unknown::HostPorts)
    }

    /// A table's row is worth least, and a description most.
    fn worth(&self) -> u8 {
        let figures = [
            &self.json["spec"]["containers"][0],
            &self.json["status"]["allocatable"]["cpu"],
        ];
        u8::from(figures.iter().any(|it| !it.is_null())) * (2 - u8::from(self.is_stand_in()))
    }

    fn merged_with(self, earlier: Self) -> Self {
        let (mut better, other) = match earlier.worth() > self.worth() {
            true => (earlier, self),
            false => (self, earlier),
        };
        if better.lacks(Unknown::Labels) && !other.lacks(Unknown::Labels) {
            better.json["metadata"]["labels"] = other.json["metadata"]["labels"].clone();
            better.unknown.retain(|it| *it != Unknown::Labels);
            better.written = None;
        }
        if other.is_stand_in() && !better.is_stand_in() {
            better.count_as(other);
        }
        better
    }

    /// The node's table knows best where a pod is and what it holds, sidecars and overhead too.
    fn count_as(&mut self, mut listed: Self) {
        let own = self.json["spec"]["containers"]
            .as_array()
            .into_iter()
            .flatten();
        let ports: Vec<_> = own
            .filter_map(|it| it["ports"].as_array())
            .flatten()
            .cloned()
            .collect();
        if let Some(Json::Object(only)) = listed.json.pointer_mut("/spec/containers/0") {
            only.insert("ports".to_owned(), ports.into());
        }
        for field in ["nodeName", "containers", "initContainers", "resources"] {
            self.json["spec"][field] = listed.json["spec"][field].take();
        }
        self.unknown
            .retain(|it| *it == Unknown::Labels || *it == Unknown::Affinity);
        self.written = None;
    }

    fn into_text(mut self) -> String {
        if let Some(written) = self.written {
            return written;
        }
        let parts = Vec::from_iter(self.unknown.iter().map(|it| it.name())).join(", ");
        self.json["metadata"]["annotations"][ANNOTATION] = parts.into();
        if self.worth() == 2 {
            return document(self.json);
        }
        // There are many of these, and little in each.
        prune(&mut self.json);
        let fields = self.json.as_object().into_iter().flatten();
        fields
            .map(|(key, value)| format!("{key}: {}\n", flow(value)))
            .collect()
    }
}

/// YAML, without the fields that are empty.
pub(super) fn document(mut json: Json) -> String {
    prune(&mut json);
    let fields = json.as_object().into_iter().flatten();
    fields
        .map(|(key, value)| block(key, value) + "\n")
        .collect()
}

fn prune(json: &mut Json) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(prune),
        Json::Object(fields) => fields.retain(|key, value| {
            // A label may be empty, and an empty selector matches every pod.
            if matches!(key.as_str(), "labels" | "nodeSelector" | "labelSelector") {
                return value.as_object().is_some_and(|it| !it.is_empty());
            }
            prune(value);
            ![json!(null), json!(""), json!([]), json!({})].contains(value)
        }),
        _ => {}
    }
}

#[derive(Default)]
pub(super) struct Sketches(IndexMap<Key, Sketch>);

impl Sketches {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self, kind: &str) -> usize {
        self.0.keys().filter(|it| it[0] == kind).count()
    }

    pub fn extend(&mut self, sketches: impl IntoIterator<Item = Sketch>) {
        for sketch in sketches {
            self.insert(key_of(&sketch.json), sketch);
        }
    }

    fn insert(&mut self, key: Key, sketch: Sketch) {
        match self.0.get_mut(&key) {
            Some(known) => {
                let earlier = std::mem::replace(known, Sketch::new(Json::Null, &[]));
                *known = sketch.merged_with(earlier);
            }
            None => _ = self.0.insert(key, sketch),
        }
    }

    /// That of the newest kubelet.
    pub fn release(&self) -> Option<String> {
        let versions = self
            .0
            .values()
            .map(|it| &it.json["status"]["nodeInfo"]["kubeletVersion"]);
        let minor = versions
            .filter_map(|it| Release::minor_of(it.as_str()?))
            .max()?;
        Some(format!("1.{minor}"))
    }

    /// Takes the sketches of earlier readings out of the files, and gives way to whole objects.
    pub fn merge_with(&mut self, files: &mut [SourceFile]) {
        let new = std::mem::take(&mut self.0);
        let is_described = |node: &Json| {
            let key = key_of(&json!({"kind": "Node", "metadata": {"name": node}}));
            new.get(&key).is_some_and(|it| it.worth() > 0)
        };
        let mut whole = FxHashSet::default();
        for file in files {
            let (mut left, mut has_given) = (String::new(), false);
            for (_, text) in documents(&file.text) {
                let Some(earlier) = Sketch::from_document(text) else {
                    append(&mut left, text);
                    whole.extend(keys_in(text).into_iter().filter(|_| !new.is_empty()));
                    continue;
                };
                has_given = true;
                let is_gone = earlier.is_stand_in()
                    && is_described(&earlier.json["spec"]["nodeName"])
                    && !new.contains_key(&key_of(&earlier.json));
                self.extend((!is_gone).then_some(earlier));
            }
            if has_given {
                file.text = left;
            }
        }
        let lacks_a_namespace = |it: &(Key, Sketch)| it.0[0] == "Pod" && it.0[1].is_empty();
        let (rows, others): (Vec<_>, Vec<_>) = new.into_iter().partition(lacks_a_namespace);
        others
            .into_iter()
            .for_each(|(key, sketch)| self.insert(key, sketch));
        for (key, row) in rows {
            self.insert(self.pod_named(&key[2]).unwrap_or(key), row);
        }
        self.0.retain(|key, _| !whole.contains(key));
    }

    /// `name` may have a namespace before it. `None` unless just one pod has it.
    fn pod_named(&self, name: &str) -> Option<Key> {
        let (namespace, name) = name.split_once('/').unwrap_or(("", name));
        let is_meant = |it: &&Key| {
            it[0] == "Pod" && it[2] == name && (namespace.is_empty() || it[1] == namespace)
        };
        let mut found = self.0.keys().filter(is_meant);
        found.next().filter(|_| found.next().is_none()).cloned()
    }

    /// Whether a described pod, still Pending, took the message as its own.
    pub fn record(&mut self, event: &EventLine) -> bool {
        let pod = event.pod.as_ref().filter(|_| event.is_from_the_scheduler);
        let sketch = pod
            .and_then(|it| self.pod_named(it))
            .and_then(|it| self.0.get_mut(&it));
        let pending = sketch.filter(|it| it.worth() > 0 && it.json["spec"]["nodeName"].is_null());
        pending.map(|it| it.record(&event.message)).is_some()
    }

    /// The pods that were described come first, since they are what people edit.
    pub fn write(self, text: &mut String) {
        let is_first = |it: &Sketch| it.json["kind"] == "Pod" && it.worth() == 2;
        let (first, rest): (Vec<_>, Vec<_>) = self.0.into_values().partition(is_first);
        first
            .into_iter()
            .chain(rest)
            .for_each(|it| append(text, &it.into_text()));
    }
}

fn keys_in(text: &str) -> Vec<Key> {
    let mut keys = Vec::new();
    // A document that does not parse is refused later, with its position.
    _ = read(text, 0, &mut |object, listed_kind| {
        let field = |name| object.get("metadata")?.text_at(name);
        let kind = object.text_at("kind").or(listed_kind).unwrap_or_default();
        let namespace = field("namespace").or((kind == "Pod").then_some("default"));
        keys.push([Some(kind), namespace, field("name")].map(|it| it.unwrap_or_default().into()));
    });
    keys
}
