//! Scheduler configs that are shipped inside other objects.

use crate::base::Diagnostic;
use crate::document::{Embedded, Value};

pub const CONFIG_KIND: &str = "KubeSchedulerConfiguration";

/// The configs in a ConfigMap or an AKS `SchedulerConfiguration`. `source` is the file's text.
pub fn embedded_configs(document: &Value, source: &str) -> Result<Vec<Value<'static>>, Diagnostic> {
    let strings: Vec<&Value> = match document.text_at("kind") {
        Some("ConfigMap") => document
            .get("data")
            .iter()
            .flat_map(|data| data.entries())
            .map(|entry| &entry.value)
            .collect(),
        Some("SchedulerConfiguration") => document
            .get("spec")
            .and_then(|spec| spec.get("rawConfig"))
            .into_iter()
            .collect(),
        _ => Vec::new(),
    };
    let mut configs = Vec::new();
    for (text, span) in strings
        .iter()
        .filter_map(|string| Some((string.text()?, string.span)))
        .filter(|(text, _)| text.contains(CONFIG_KIND))
    {
        let documents = Embedded::new(text, span, source).documents()?;
        configs.extend(
            documents
                .into_iter()
                .filter(|inner| inner.text_at("kind") == Some(CONFIG_KIND))
                .map(Value::into_owned),
        );
    }
    Ok(configs)
}
