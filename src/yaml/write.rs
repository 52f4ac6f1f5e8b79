//! Writes YAML. The only module that names `serde_yaml`, which is no longer maintained.

use serde_json::Value as Json;

use super::{scalar, tree};

/// A whole document. It is JSON where the YAML would not read back the same, since `serde_yaml`
/// leaves a string like `yes` bare.
pub fn to_yaml(value: &Json) -> String {
    let reads_back =
        |yaml: &String| tree::whole(yaml).is_some_and(|read| is_same(&read.to_json(), value));
    let yaml = serde_yaml::to_string(value).ok().filter(reads_back);
    yaml.unwrap_or_else(|| format!("{value:#}\n"))
}

/// Whether they are equal once `2.0` is taken for `2`, and an empty list or map for no value.
pub(super) fn is_same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Json::Object(ours), Json::Object(theirs)) => {
            ours.iter().all(|(key, value)| is_same(value, &b[key]))
                && theirs
                    .iter()
                    .all(|(key, value)| ours.contains_key(key) || is_same(value, &Json::Null))
        }
        (Json::Array(items), Json::Null) | (Json::Null, Json::Array(items)) => items.is_empty(),
        (Json::Object(fields), Json::Null) | (Json::Null, Json::Object(fields)) => {
            fields.values().all(|value| is_same(value, &Json::Null))
        }
        _ => a == b,
    }
}

/// On one line, to fit into a document that someone else wrote.
pub(crate) fn flow(value: &Json) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Json::String(text) if needs_no_quotes(text) => text.clone(),
        Json::Array(items) => format!("[{}]", joined(items.iter().map(flow).collect())),
        Json::Object(fields) => {
            let field = |(key, value): (&String, _)| {
                format!("{}: {}", flow(&key.as_str().into()), flow(value))
            };
            format!("{{{}}}", joined(fields.iter().map(field).collect()))
        }
        _ => value.to_string(),
    }
}

/// A map's entry, on as many lines as it has fields and items.
pub(crate) fn block(key: &str, value: &Json) -> String {
    let lines = |fields: &serde_json::Map<String, Json>| {
        let entries: Vec<_> = fields
            .iter()
            .map(|(key, value)| block(key, value))
            .collect();
        entries.join("\n").replace('\n', "\n  ")
    };
    let item = |item: &Json| match item.as_object() {
        Some(fields) if fields.values().any(Json::is_object) => format!("\n- {}", lines(fields)),
        _ => format!("\n- {}", flow(item)),
    };
    let rest = match value {
        Json::Object(fields) if !fields.is_empty() => format!("\n  {}", lines(fields)),
        Json::Array(items) if !items.is_empty() => items.iter().map(item).collect(),
        _ => format!(" {}", flow(value)),
    };
    format!("{}:{rest}", flow(&key.into()))
}

fn needs_no_quotes(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphanumeric())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && scalar::resolve(text).is_none()
}
