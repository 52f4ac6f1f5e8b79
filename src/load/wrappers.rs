//! Scheduler configs that are shipped inside other objects, or printed by a running scheduler.

use crate::base::Diagnostic;
use crate::config::{API_VERSION, CONFIG_KIND};
use crate::yaml::{Data, Embedded, Value};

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
    configs_in(&strings, source)
}

/// The config in a document with no kind: the answer of `/configz`, or the string in a log line.
pub fn printed_config(
    document: &Value,
    source: &str,
) -> Result<Option<Value<'static>>, Diagnostic> {
    let Some(served) = document.get("componentconfig") else {
        let logged = document.get("config").unwrap_or(document);
        return Ok(configs_in(&[logged], source)?.pop());
    };
    let mut config = served.clone().into_owned();
    if served.get("Profiles").is_some() {
        respell_go_fields(&mut config);
    }
    config.default_to("kind", CONFIG_KIND);
    config.default_to("apiVersion", API_VERSION);
    Ok(Some(config))
}

/// `/configz` prints the scheduler's internal structs, with Go's field names and its nils.
fn respell_go_fields(value: &mut Value) {
    match &mut value.data {
        Data::List(items) => items.iter_mut().for_each(respell_go_fields),
        Data::Map(entries) => {
            entries.retain(|entry| !entry.value.is_null());
            for entry in entries
                .iter_mut()
                .filter(|entry| entry.key != "matchLabels")
            {
                // `Name`, `QPS` and `URLPrefix` are `name`, `qps` and `urlPrefix`.
                let capitals = entry.key.bytes().take_while(u8::is_ascii_uppercase).count();
                let starts_a_word = capitals > 1 && capitals < entry.key.len();
                entry.key.to_mut()[..capitals - usize::from(starts_a_word)].make_ascii_lowercase();
                respell_go_fields(&mut entry.value);
            }
        }
        _ => {}
    }
}

fn configs_in(strings: &[&Value], source: &str) -> Result<Vec<Value<'static>>, Diagnostic> {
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
