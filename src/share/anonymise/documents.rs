//! Renames every string of a document, keys included, but for those that cannot be anyone's own.
//!
//! For an API object the decoder says which those are: the names of its fields, and the values of
//! fields that refuse free text, such as quantities. A new kind or field needs nothing here.

use rustc_hash::FxHashMap;
use serde_json::{Value as Json, json};

use super::cel;
use super::names::Names;
use super::survey::version_length;
use crate::api::schema::Shape;
use crate::api::{Kind, Object};
use crate::base::{Point, Span, parse_go_duration};
use crate::load::apply::LAST_APPLIED;
use crate::load::node_template;
use crate::load::unknowns::{self, Unknown};
use crate::yaml::Value;

/// In a path: an item of a list, and any key of a map that is no struct.
const ITEM: &str = "[]";
const ANY_KEY: &str = "*";
const FREE_TEXT: &str = "free text";

/// In a config and in schedlab's own kinds. Their other keys are fields, or they would be refused.
const MAPS: [&str; 7] = [
    "failedNodes",
    "failedAndUnresolvableNodes",
    "prioritize",
    "scores",
    "ties",
    "labels",
    "matchLabels",
];
const DURATIONS: [&str; 8] = [
    "at",
    "until",
    "leaseDuration",
    "renewDeadline",
    "retryPeriod",
    "httpTimeout",
    "filterTimeout",
    "bindingTimeout",
];

pub(super) fn is_expression(kind: &str, field: &str) -> bool {
    match (kind, field) {
        ("Plugin", "when" | "normalizeScore") => true,
        ("Plugin", _) => Point::ALL.iter().any(|it| it.key() == field),
        ("ExtenderStub", _) => matches!(field, "filter" | "prioritize" | "preempt" | "bind"),
        _ => field == "expression",
    }
}

pub(super) struct Renamer {
    pub names: Names,
    /// What the decoder makes of a probe at a path: an error, or whether all is read.
    probes: FxHashMap<(Kind, String), Option<bool>>,
}

impl Renamer {
    pub fn new(names: Names) -> Self {
        let probes = FxHashMap::default();
        Self { names, probes }
    }

    pub fn document(&mut self, json: &Json) -> Json {
        let name = json["kind"].as_str().unwrap_or_default();
        match Kind::parse(name, json["apiVersion"].as_str()) {
            Some(kind) => self.in_object(kind, &mut Vec::new(), json),
            None if name == node_template::KIND => {
                self.in_object(Kind::Node, &mut Vec::new(), json)
            }
            None => self.in_own(name, "", json),
        }
    }

    /// With no key kept.
    pub fn all_of(&mut self, json: &Json) -> Json {
        match json {
            Json::String(text) => self.names.text(text).into(),
            Json::Array(items) => items.iter().map(|it| self.all_of(it)).collect(),
            Json::Object(fields) => (fields.iter())
                .map(|(key, value)| (self.names.text(key), self.all_of(value)))
                .collect(),
            other => other.clone(),
        }
    }

    /// `None` if the decoder refuses `leaf` at `path`, or else whether it reads it.
    fn probe(&mut self, kind: Kind, path: &[&str], leaf: &str) -> Option<bool> {
        let key = (kind, format!("{}={leaf}", path.join(".")));
        *self.probes.entry(key).or_insert_with(|| {
            let json = path.iter().rfold(json!(leaf), |inner, &step| match step {
                ITEM => json!([inner]),
                key => json!({key: inner}),
            });
            let decoded =
                Object::decode(kind, &Value::from_json(&json, Span::default()), |_, _| true);
            decoded.ok().map(|(_, unknown)| unknown.is_empty())
        })
    }

    fn probe_field<'a>(&mut self, kind: Kind, path: &mut Vec<&'a str>, key: &'a str) -> bool {
        path.push(key);
        let is_field = self.probe(kind, path, FREE_TEXT) != Some(false);
        path.pop();
        is_field
    }

    fn in_object<'a>(&mut self, kind: Kind, path: &mut Vec<&'a str>, json: &'a Json) -> Json {
        match json {
            Json::Array(items) => {
                path.push(ITEM);
                let items = items
                    .iter()
                    .map(|it| self.in_object(kind, path, it))
                    .collect();
                path.pop();
                items
            }
            Json::Object(fields) => {
                let is_struct = !self.probe_field(kind, path, ANY_KEY);
                let entry = |(key, value): (&'a String, &'a Json)| {
                    let is_outer =
                        matches!(key.as_str(), "apiVersion" | "kind" | "count" | "zones");
                    let is_field = path.is_empty() && is_outer
                        || is_struct
                            && (key == "restartPolicy" || self.probe_field(kind, path, key));
                    path.push(if is_field { key } else { ANY_KEY });
                    let value = match value.as_str().and_then(|it| self.annotation(key, it)) {
                        Some(text) => text.into(),
                        None => self.in_object(kind, path, value),
                    };
                    path.pop();
                    (
                        if is_field {
                            key.clone()
                        } else {
                            self.names.text(key)
                        },
                        value,
                    )
                };
                fields.iter().map(entry).collect()
            }
            Json::String(text) => {
                let is_typed = self.probe(kind, path, FREE_TEXT).is_none()
                    && self.probe(kind, path, text) == Some(true);
                match is_typed {
                    true => json.clone(),
                    false => self
                        .string(kind.name(), path.last().unwrap_or(&""), text)
                        .into(),
                }
            }
            other => other.clone(),
        }
    }

    /// Those whose values have a form of their own.
    fn annotation(&mut self, key: &str, text: &str) -> Option<String> {
        match key {
            LAST_APPLIED => Some(self.document(&serde_json::from_str(text).ok()?).to_string()),
            unknowns::ANNOTATION => {
                Some(Vec::from_iter(Unknown::list(text).into_iter().map(Unknown::name)).join(", "))
            }
            _ => None,
        }
    }

    fn string(&mut self, kind: &str, field: &str, text: &str) -> String {
        let is_of_indexes = || text.bytes().all(|it| b"0123456789,-".contains(&it));
        match field {
            _ if is_expression(kind, field) => cel::rename(text, &mut self.names),
            "message" => self.names.message(text),
            "version" | "kubeletVersion" | "kubernetes" => {
                let (version, rest) = text.split_at(version_length(text));
                version.to_owned() + &self.names.text(rest)
            }
            "completedIndexes" if is_of_indexes() => text.to_owned(),
            _ if DURATIONS.contains(&field) && parse_go_duration(text).is_ok() => text.to_owned(),
            _ => self.names.text(text),
        }
    }

    /// `json` is under `field`, in a config or in one of schedlab's own kinds.
    fn in_own(&mut self, kind: &str, field: &str, json: &Json) -> Json {
        match (field, json) {
            (_, Json::Array(items)) => items
                .iter()
                .map(|it| self.in_own(kind, field, it))
                .collect(),
            ("create" | "patch" | "delete" | "manifests", Json::Object(_)) => self.document(json),
            // Any that is not one of Kubernetes' own is refused.
            ("featureGates", _) | ("events" | "event", Json::String(_)) => json.clone(),
            (_, Json::String(text)) => self.string(kind, field, text).into(),
            _ if MAPS.contains(&field) => self.all_of(json),
            (_, Json::Object(fields)) => {
                let is_built_in = json["name"]
                    .as_str()
                    .is_some_and(|it| self.names.is_public(it));
                let entry = |(key, value): (&String, &Json)| {
                    let value = match key.as_str() {
                        "title" | "description" => return None,
                        "args" if !is_built_in || !has_only_fields(value) => self.all_of(value),
                        _ => self.in_own(kind, key, value),
                    };
                    Some((key.clone(), value))
                };
                fields.iter().filter_map(entry).collect()
            }
            (_, other) => other.clone(),
        }
    }
}

/// A `Plugin` can take a built-in one's name, and then has arguments of its own.
fn has_only_fields(json: &Json) -> bool {
    match json {
        Json::Array(items) => items.iter().all(has_only_fields),
        Json::Object(fields) => fields.iter().all(|(key, value)| {
            Shape::is_field_of_any(key) && (MAPS.contains(&key.as_str()) || has_only_fields(value))
        }),
        _ => true,
    }
}
