//! Values as YAML that fits into a document that someone else wrote.

use serde_json::Value as Json;

use crate::api::Quantity;

/// On one line.
pub fn flow(value: &Json, as_json: bool) -> String {
    let yaml = |value| flow(value, false);
    match value {
        _ if as_json => value.to_string(),
        Json::String(text) if needs_no_quotes(text) => text.clone(),
        Json::Array(items) => format!(
            "[{}]",
            items.iter().map(yaml).collect::<Vec<_>>().join(", ")
        ),
        Json::Object(fields) => {
            let field = |(key, value): (&String, _)| format!("{}: {}", scalar(key), yaml(value));
            format!(
                "{{{}}}",
                fields.iter().map(field).collect::<Vec<_>>().join(", ")
            )
        }
        _ => value.to_string(),
    }
}

/// A map's entry, with `indent` before each line but the first.
pub fn block(key: &str, value: &Json, indent: &str) -> String {
    let deeper = format!("{indent}  ");
    let rest: String = match value {
        Json::Object(fields) if !fields.is_empty() => (fields.iter())
            .map(|(key, value)| format!("\n{deeper}{}", block(key, value, &deeper)))
            .collect(),
        Json::Array(items) if !items.is_empty() => {
            let item = |item: &Json| match item
                .as_object()
                .filter(|it| it.values().any(Json::is_object))
            {
                Some(fields) => {
                    let lines: Vec<_> = fields
                        .iter()
                        .map(|(key, value)| block(key, value, &deeper))
                        .collect();
                    lines.join(&format!("\n{deeper}"))
                }
                None => flow(item, false),
            };
            items
                .iter()
                .map(|it| format!("\n{indent}- {}", item(it)))
                .collect()
        }
        _ => format!(" {}", flow(value, false)),
    };
    format!("{}:{rest}", scalar(key))
}

fn scalar(text: &str) -> String {
    flow(&text.into(), false)
}

fn needs_no_quotes(text: &str) -> bool {
    const KEYWORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_word = text.starts_with(char::is_alphabetic)
        && text
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "-_./".contains(it))
        && !KEYWORDS.contains(&text.to_lowercase().as_str());
    is_word || text.ends_with(['m', 'i']) && text.parse::<Quantity>().is_ok()
}
