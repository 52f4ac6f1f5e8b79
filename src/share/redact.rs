//! Takes out of a scenario what must not travel in a link. The result of the run stays the same.
//!
//! A document with nothing sensitive in it keeps its text. Any other is written anew, with only
//! the fields that schedlab reads.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::api::{Kind, Object};
use crate::base::{Diagnostic, SourceFile, counted};
use crate::document::{Data, Entry, Value, read};
use crate::scenario::documents::OWN_KINDS;
use crate::scenario::objects::{as_yaml, identify};
use crate::scenario::wrappers::{CONFIG_KIND, embedded_configs, printed_config};
use crate::scenario::{clutter, node_template, panes};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The keys that a container's fields stand under, `spec` being where a slip of indentation puts them.
const CONTAINER_PARENTS: [&str; 4] = [
    "containers",
    "initContainers",
    "ephemeralContainers",
    "spec",
];
/// What gives sensitive text away where it cannot be parsed: in a comment, or after a syntax error.
const TELLTALES: [&str; 6] = [
    "Secret",
    "env:",
    "command:",
    "args:",
    "managedFields",
    "last-applied",
];

#[derive(Debug, Default)]
pub struct Redacted {
    pub files: Vec<SourceFile>,
    /// How many of each thing were left out, by its name in the singular.
    left_out: BTreeMap<String, usize>,
}

/// Refuses text that does not parse and may hold something sensitive.
pub fn redact(files: &[SourceFile]) -> Result<Redacted, Diagnostic> {
    let mut redacted = Redacted::default();
    for (index, file) in (0..).zip(files) {
        let (text, ignored) = match read(&file.text, index, &mut |_, _| {}) {
            Ok(()) => (file.text.clone(), 0),
            Err(_) => clutter::clear(&file.text).compacted(),
        };
        let before = redacted.left_out.clone();
        redacted.count("log or prompt line", ignored);
        let mut kept = String::new();
        for document in panes::documents(&text) {
            let safe = redacted
                .document(document)
                .ok_or_else(|| unreadable(index, &file.text))?;
            panes::append(&mut kept, &safe);
        }
        let text = if redacted.left_out == before {
            file.text.clone()
        } else {
            kept
        };
        redacted.files.push(SourceFile::new(&file.name, text));
    }
    Ok(redacted)
}

fn unreadable(file: u32, text: &str) -> Diagnostic {
    let syntax = read(&clutter::clear(text).text, file, &mut |_, _| {}).err();
    let error = Diagnostic::error(
        "this text does not parse, so what is sensitive in it cannot be taken out",
    );
    error.at(syntax.and_then(|syntax| syntax.span))
}

impl Redacted {
    /// Such as "1 Secret, 4 env values", unless nothing was left out.
    pub fn summary(&self) -> Option<String> {
        let counts: Vec<_> = self
            .left_out
            .iter()
            .map(|(what, &count)| counted(count, what))
            .collect();
        (!counts.is_empty()).then(|| counts.join(", "))
    }

    fn count(&mut self, what: &str, count: usize) {
        if count > 0 {
            *self.left_out.entry(what.to_owned()).or_default() += count;
        }
    }

    fn total(&self) -> usize {
        self.left_out.values().sum()
    }

    /// `text` is one YAML document, or a run of JSON ones.
    fn document(&mut self, text: &str) -> Option<String> {
        let (before, mut objects, mut keys) = (self.total(), Vec::new(), Vec::new());
        let parsed = read(text, 0, &mut |mut value, implied_kind| {
            keys.extend(private_keys(&value, text));
            objects.extend(self.object(&mut value, implied_kind, text));
        });
        let mut safe = match parsed {
            Err(_) if is_telltale(&text.replace('"', "")) || text.contains("keyData") => {
                return None;
            }
            Ok(()) if self.total() > before => objects
                .iter()
                .map(as_yaml)
                .collect::<Vec<_>>()
                .join("---\n"),
            _ => self.without_telltale_comments(text),
        };
        self.count("TLS key", keys.len());
        for key in keys {
            safe = safe.replace(&key, "");
        }
        Some(safe)
    }

    fn without_telltale_comments(&mut self, text: &str) -> String {
        let lines = text.split_inclusive('\n');
        let (comments, rest): (Vec<_>, Vec<_>) =
            lines.partition(|line| line.trim_start().starts_with('#'));
        if !comments.iter().any(|comment| is_telltale(comment)) {
            return text.to_owned();
        }
        self.count("comment line", comments.len());
        rest.concat()
    }

    /// `None` if all of it is left out.
    fn object(
        &mut self,
        value: &mut Value,
        implied_kind: Option<&str>,
        source: &str,
    ) -> Option<Json> {
        let name = value
            .text_at("kind")
            .or(implied_kind)
            .unwrap_or_default()
            .to_owned();
        let kind = Kind::parse(&name, value.text_at("apiVersion"));
        let is_own = OWN_KINDS.contains(&name.as_str())
            && (name == CONFIG_KIND
                || value
                    .text_at("apiVersion")
                    .is_none_or(|version| version.starts_with("schedlab")));
        let wraps_config = embedded_configs(value, source)
            .map_or(true, |configs| !configs.is_empty())
            || name.is_empty()
                && printed_config(value, source).map_or(true, |config| config.is_some());
        if kind.is_none() && !is_own && !wraps_config && name != "CronJob" {
            self.count_unread(&name);
            return None;
        }
        self.drop_merged_secret(value);
        self.scrub(value, "");
        if name == "ConfigMap" {
            self.keep_only_configs(value);
        }
        Some(match kind {
            Some(kind) => read_fields(kind, value),
            None if name == "Scenario" || name == crate::scenario::other_side::KIND => {
                self.scenario(value, source)
            }
            // Enough for the warning that it is not simulated.
            None if name == "CronJob" => json!({"apiVersion": "batch/v1", "kind": name}),
            None => value.to_json(),
        })
    }

    fn scenario(&mut self, value: &Value, source: &str) -> Json {
        let mut json = value.to_json();
        // A bare 1.30 would come back as 1.3.
        if let Some(version) = value
            .get("kubernetes")
            .filter(|version| version.text().is_none())
        {
            json["kubernetes"] = source
                .get(version.span.start as usize..version.span.end as usize)
                .into();
        }
        if let Some(events) = value
            .get("events")
            .filter(|events| !events.items().is_empty())
        {
            json["events"] = events
                .items()
                .iter()
                .filter_map(|event| self.event(event))
                .collect();
        }
        json
    }

    fn event(&mut self, event: &Value) -> Option<Json> {
        let mut json = event.to_json();
        for verb in ["create", "patch", "delete"] {
            let Some(target) = event
                .get(verb)
                .filter(|target| !node_template::is_one(target))
            else {
                continue;
            };
            match identify(target) {
                Ok(Some(kind)) => json[verb] = read_fields(kind, target),
                Ok(None) => {
                    self.count_unread(target.text_at("kind").unwrap_or_default());
                    return None;
                }
                Err(_) => {}
            }
        }
        Some(json)
    }

    /// With the `---` after it missing, a Secret runs into the next object, whose kind wins.
    fn drop_merged_secret(&mut self, value: &mut Value) {
        let is_secret_kind =
            |entry: &Entry| entry.key == "kind" && entry.value.text() == Some("Secret");
        if let Data::Map(entries) = &mut value.data
            && entries.iter().any(is_secret_kind)
        {
            entries.retain(|entry| entry.key != "data" && entry.key != "stringData");
            self.count("Secret", 1);
        }
    }

    fn count_unread(&mut self, kind: &str) {
        self.count(
            if kind == "Secret" {
                kind
            } else {
                "other unread object"
            },
            1,
        );
    }

    fn keep_only_configs(&mut self, config_map: &mut Value) {
        let Data::Map(fields) = &mut config_map.data else {
            return;
        };
        for field in fields
            .iter_mut()
            .filter(|field| field.key == "data" || field.key == "binaryData")
        {
            if let Data::Map(files) = &mut field.value.data {
                let others = files.extract_if(.., |file| {
                    !file
                        .value
                        .text()
                        .is_some_and(|text| text.contains(CONFIG_KIND))
                });
                self.count("ConfigMap key", others.count());
            }
        }
    }

    /// Removes the sensitive fields at any depth. `parent` is the key that `value` stands under.
    fn scrub(&mut self, value: &mut Value, parent: &str) {
        match &mut value.data {
            Data::List(items) => items.iter_mut().for_each(|item| self.scrub(item, parent)),
            Data::Map(entries) => entries.retain_mut(|entry| {
                let what = match (parent, entry.key.as_ref()) {
                    ("metadata", "managedFields") => "managedFields list",
                    ("annotations", LAST_APPLIED) => "last-applied annotation",
                    (_, "env" | "envFrom") if CONTAINER_PARENTS.contains(&parent) => {
                        self.count("env value", entry.value.items().len().max(1));
                        return false;
                    }
                    (
                        _,
                        "command" | "args" | "lifecycle" | "livenessProbe" | "readinessProbe"
                        | "startupProbe",
                    ) if CONTAINER_PARENTS.contains(&parent) => "command or probe field",
                    _ => {
                        self.scrub(&mut entry.value, &entry.key);
                        return true;
                    }
                };
                self.count(what, 1);
                false
            }),
            _ => {}
        }
    }
}

/// A plugin's `args` in a config are no secret, so that word counts only beside an image.
fn is_telltale(text: &str) -> bool {
    TELLTALES
        .iter()
        .any(|&word| text.contains(word) && (word != "args:" || text.contains("image:")))
}

/// The `keyData` of each extender, in a config that is `document` or is inside it.
fn private_keys(document: &Value, source: &str) -> Vec<String> {
    let mut configs = embedded_configs(document, source).unwrap_or_default();
    configs.extend(printed_config(document, source).ok().flatten());
    let extenders = configs
        .iter()
        .chain([document])
        .filter_map(|config| config.get("extenders"))
        .flat_map(Value::items);
    let keys = extenders.filter_map(|extender| extender.get("tlsConfig")?.text_at("keyData"));
    // Anything shorter is a placeholder, and might also stand elsewhere in the text.
    keys.flat_map(str::split_whitespace)
        .filter(|key| key.len() >= 16)
        .map(str::to_owned)
        .collect()
}

/// The object with only the fields that are read, and its kind even if a List implied that.
fn read_fields(kind: Kind, value: &Value) -> Json {
    let mut fields = value.to_json();
    if let Ok((object, _)) = Object::decode(kind, value, |_, _| false) {
        keep_read_fields(&mut fields, &object.to_json());
    }
    let mut named = serde_json::Map::new();
    named.extend(
        value
            .get("apiVersion")
            .map(|version| ("apiVersion".into(), version.to_json())),
    );
    named.insert("kind".into(), kind.name().into());
    fields
        .as_object_mut()
        .into_iter()
        .for_each(|fields| named.append(fields));
    named.into()
}

/// Drops what `read`, the decoded object, does not have. In a patch, an empty value means something.
fn keep_read_fields(written: &mut Json, read: &Json) {
    match (written, read) {
        (Json::Object(fields), Json::Object(known)) => fields.retain(|key, value| {
            let known = known
                .get(key)
                .inspect(|known| keep_read_fields(value, known));
            known.is_some() || value.is_null() || value.as_array().is_some_and(Vec::is_empty)
        }),
        (Json::Array(items), Json::Array(known)) => {
            items
                .iter_mut()
                .zip(known)
                .for_each(|(item, known)| keep_read_fields(item, known));
        }
        _ => {}
    }
}
