//! Kubernetes objects as CEL values, under their own field names and with quantities as numbers.

use std::collections::HashMap;
use std::rc::Rc;

use cel::common::types::{
    CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelString,
};
use cel::common::value::Val;
use serde_json::{Map, Value as Json, json};

use super::record::{Field, Record};
use crate::api::{Quantity, Resources};
use crate::cluster::{NodeInfo, PodInfo};

pub type Boxed<'v> = Box<dyn Val + 'v>;

/// A value that is ready to be bound to a name.
#[derive(Clone, Debug)]
pub struct Variable(pub(super) Rc<dyn Val>);

impl Variable {
    pub fn from_json(json: &Json) -> Self {
        Self(convert(json, Keys::Plain).into())
    }

    /// An API object, whose quantities become numbers.
    pub fn from_object(json: &Json) -> Self {
        Self(convert(json, Keys::Object).into())
    }

    /// The node, with `pods` that are converted already.
    pub(super) fn node(info: &NodeInfo, pods: impl Iterator<Item = Variable>) -> Self {
        let node = node_json(info, false);
        let others = node.as_object().into_iter().flatten();
        let others = (others.filter(|(key, _)| *key != "pods"))
            .map(|(key, value)| Field::new(key, convert(value, Keys::Object.under(key))));
        let pods = Field::new("pods", list(pods.map(|pod| pod.0.clone_as_boxed())));
        Self(Rc::new(Record::from_iter(others.chain([pods]))))
    }

    /// Whether it is certain that nothing has changed, without a look at the contents.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || self.0.downcast_ref::<CelDouble>().is_some() && self.0.equals(&*other.0)
    }

    pub fn list(items: impl IntoIterator<Item = Variable>) -> Self {
        Self(list(items.into_iter().map(|item| item.0.clone_as_boxed())).into())
    }
}

pub fn text(text: &str) -> Boxed<'static> {
    Box::new(CelString::from(text.to_owned()))
}

pub fn list<'v>(items: impl Iterator<Item = Boxed<'v>>) -> Boxed<'v> {
    Box::new(CelList::from(items.collect::<Vec<_>>()))
}

pub fn map<'k, 'v>(entries: impl IntoIterator<Item = (&'k str, Boxed<'v>)>) -> Boxed<'v> {
    Box::new(CelMap::from(
        entries
            .into_iter()
            .map(|(key, value)| (CelMapKey::from(key.to_owned()), value))
            .collect::<HashMap<_, _>>(),
    ))
}

#[derive(Clone, Copy, PartialEq)]
enum Keys {
    Plain,
    Object,
    Quantities,
}

impl Keys {
    fn under(self, key: &str) -> Self {
        match key {
            _ if self != Self::Object => self,
            "labels" | "annotations" | "matchLabels" | "nodeSelector" => Self::Plain,
            "requests" | "limits" | "allocatable" | "capacity" | "overhead" | "requested"
            | "allocatedResources" => Self::Quantities,
            _ => self,
        }
    }
}

fn convert(json: &Json, keys: Keys) -> Boxed<'static> {
    match json {
        Json::Null => Box::new(CelNull),
        Json::Bool(value) => Box::new(CelBool::from(*value)),
        Json::Number(number) => match number.as_i64() {
            Some(int) => Box::new(CelInt::from(int)),
            None => Box::new(CelDouble::from(number.as_f64().unwrap_or_default())),
        },
        Json::String(string) => match (keys == Keys::Quantities)
            .then(|| string.parse::<Quantity>().ok())
            .flatten()
        {
            Some(quantity) => Box::new(CelDouble::from(quantity.to_f64())),
            None => text(string),
        },
        Json::Array(items) => list(items.iter().map(|item| convert(item, keys))),
        Json::Object(fields) => Box::new(record(fields, keys)),
    }
}

fn record(fields: &Map<String, Json>, keys: Keys) -> Record {
    let field = |(key, value): (&String, &Json)| {
        let mut field = Field::new(key, convert(value, keys.under(key)));
        field.is_set = keys != Keys::Object || is_set(key, value);
        field
    };
    fields.iter().map(field).collect()
}

/// Whether the API server would print this field. It leaves out what is empty, but for a pointer,
/// such as `priority: 0` or `emptyDir: {}`.
fn is_set(key: &str, value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(false) => key == "hostUsers",
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Number(number) => key != "hostPort" || number.as_i64() != Some(0),
        Json::Object(fields) if Keys::Object.under(key) != Keys::Object => !fields.is_empty(),
        Json::Object(fields) if ["resources", "nodeInfo"].contains(&key) => {
            fields.iter().any(|(key, value)| is_set(key, value))
        }
        _ => true,
    }
}

fn amounts(resources: &Resources) -> Json {
    let whole = [
        ("memory", resources.memory),
        ("ephemeral-storage", resources.ephemeral_storage),
    ];
    let scalars = resources
        .scalars
        .iter()
        .map(|&(name, amount)| (name.as_str(), amount));
    let whole = whole
        .into_iter()
        .chain(scalars)
        .map(|(name, amount)| (name, amount as f64));
    [("cpu", resources.milli_cpu as f64 / 1000.0)]
        .into_iter()
        .chain(whole)
        .collect()
}

/// The pod, with `requests`: what the scheduler counts for all of it.
pub fn pod_json(info: &PodInfo) -> Json {
    let mut pod = json!(info.pod);
    pod["requests"] = amounts(&info.requests);
    pod
}

/// The node, with `requested` for each of its resources, and its `pods` if they are wanted.
pub fn node_json(info: &NodeInfo, with_pods: bool) -> Json {
    let mut requested = info.requested.clone();
    requested.add(&Resources {
        scalars: info
            .allocatable
            .scalars
            .iter()
            .map(|&(name, _)| (name, 0))
            .collect(),
        ..Resources::default()
    });
    let mut node = json!(info.node);
    node["requested"] = amounts(&requested);
    node["requested"]["pods"] = (info.pods.len() as f64).into();
    node["pods"] = info
        .pods
        .iter()
        .filter(|_| with_pods)
        .map(|pod| pod_json(pod))
        .collect();
    node
}

/// The fields under `root.path`, where they are fixed.
pub fn fields_of(root: &str, path: &[&str]) -> Option<Vec<String>> {
    let (mut shape, added) = match root {
        "pod" => (json!(crate::api::Pod::default()), "requests"),
        "a" | "b" => (
            json!(crate::api::Pod::default()),
            "requests arrival attempts",
        ),
        "node" => (json!(crate::api::Node::default()), "requested pods"),
        _ => return None,
    };
    // These are absent unless they are set.
    let optional = match (root, path) {
        (_, []) => added,
        (_, ["metadata"]) => "creationTimestamp deletionTimestamp deletionGracePeriodSeconds",
        ("node", ["spec"]) => "",
        ("node", ["status"]) => "declaredFeatures",
        (_, ["spec"]) => {
            "affinity priority preemptionPolicy terminationGracePeriodSeconds hostUsers"
        }
        (_, ["status"]) => "startTime resize resources allocatedResources",
        _ => return None,
    };
    path.iter().for_each(|step| shape = shape[step].take());
    Some(
        shape
            .as_object()?
            .keys()
            .cloned()
            .chain(optional.split_whitespace().map(str::to_owned))
            .collect(),
    )
}
