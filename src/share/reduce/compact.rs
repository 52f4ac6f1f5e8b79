//! An object as someone would write it: without the fields that say what goes without saying.

use serde_json::{Value as Json, json};

use crate::api::{Kind, Object};
use crate::base::Span;
use crate::yaml::Value;

/// Values that are often a field's default.
const USUAL: [&str; 8] = [
    "",
    "Equal",
    "TCP",
    "Filesystem",
    "Immediate",
    "OrderedReady",
    "RollingUpdate",
    "PreemptLowerPriority",
];

/// Each round puts back one level of maps that were empty.
const MAX_ROUNDS: usize = 8;

pub(super) fn compact(object: &Object) -> Json {
    let (kind, full) = (object.kind(), object.to_json());
    let mut short = full.clone();
    prune(&mut short);
    // Some empty values mean something, as `replicas: 0` and `labelSelector: {}` do.
    for _ in 0..MAX_ROUNDS {
        let written = Value::from_json(&short, Span::default());
        let read_back = Object::decode(kind, &written, |_, _| false).map(|it| it.0.to_json());
        match read_back.unwrap_or_default() {
            read_back if read_back == full => break,
            read_back => restore(&mut short, &full, &read_back),
        }
    }
    let version = match (kind, kind.group()) {
        (_, "") => "v1".to_owned(),
        (Kind::PodGroup, group) => format!("{group}/v1alpha1"),
        (_, group) => format!("{group}/v1"),
    };
    let mut json = json!({"apiVersion": version, "kind": kind.name()});
    for (key, value) in short.as_object_mut().into_iter().flatten() {
        json[key] = value.take();
    }
    json
}

/// Says whether the value itself can go.
fn prune(json: &mut Json) -> bool {
    match json {
        Json::Object(fields) => {
            fields.retain(|_, value| !prune(value));
            fields.is_empty()
        }
        Json::Array(items) => {
            items.iter_mut().for_each(|it| _ = prune(it));
            items.is_empty()
        }
        Json::String(text) => USUAL.contains(&text.as_str()),
        other => other.is_null() || *other == 0 || *other == false,
    }
}

fn restore(short: &mut Json, full: &Json, read_back: &Json) {
    match (full, short) {
        _ if full == read_back => {}
        (Json::Object(_), short @ Json::Null) => *short = json!({}),
        (Json::Object(fields), short) => {
            for (key, value) in fields.iter().filter(|it| read_back[it.0] != *it.1) {
                restore(&mut short[key], value, &read_back[key]);
            }
        }
        (Json::Array(items), Json::Array(short)) => (short.iter_mut().zip(items).enumerate())
            .for_each(|(at, (short, item))| restore(short, item, &read_back[at])),
        (_, short) => *short = full.clone(),
    }
}
