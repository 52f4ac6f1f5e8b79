//! Scheduler configs that are shipped inside other objects, or printed by a running scheduler.

use serde_json::json;

use crate::base::Diagnostic;
use crate::config::{API_VERSION, CONFIG_KIND};
use crate::yaml::{Data, Embedded, Value};

/// Values in a HelmChart's string may hold the config in a string of their own.
const MAX_STRINGS_DEEP: usize = 3;

/// The configs at any depth of another object, as maps or as strings. `source` is the file's text.
pub fn embedded_configs(document: &Value, source: &str) -> Result<Vec<Value<'static>>, Diagnostic> {
    if is_openshift_scheduler(document) {
        return Ok(vec![openshift_config(document)?]);
    }
    // Elsewhere a string that names the kind may be a script, or prose.
    let is_meant = matches!(
        document.text_at("kind"),
        None | Some("ConfigMap" | "SchedulerConfiguration")
    );
    let mut configs = Vec::new();
    match find_configs(document, source, MAX_STRINGS_DEEP, &mut configs) {
        Some(error) if is_meant && configs.is_empty() => Err(error),
        _ => Ok(configs),
    }
}

/// Returns the first error in a string that names the kind.
fn find_configs(
    value: &Value,
    source: &str,
    strings_left: usize,
    configs: &mut Vec<Value<'static>>,
) -> Option<Diagnostic> {
    let mut search = |all: &mut dyn Iterator<Item = &Value>, strings_left| {
        let errors = all.map(|it| find_configs(it, source, strings_left, configs));
        errors.fold(None, Option::or)
    };
    match &value.data {
        Data::Map(_) if value.text_at("kind") == Some(CONFIG_KIND) => {
            configs.push(value.clone().into_owned());
            None
        }
        // An annotation holds an earlier copy of the object.
        Data::Map(entries) => {
            let fields = entries.iter().filter(|it| it.key != "metadata");
            search(&mut fields.map(|it| &it.value), strings_left)
        }
        Data::List(items) => search(&mut items.iter(), strings_left),
        Data::Text(text) if strings_left > 0 && text.contains(CONFIG_KIND) => {
            match Embedded::new(text, value.span, source).documents() {
                Ok(documents) => search(&mut documents.iter(), strings_left - 1),
                Err(error) => Some(error),
            }
        }
        _ => None,
    }
}

fn is_openshift_scheduler(document: &Value) -> bool {
    document.text_at("kind") == Some("Scheduler")
        && document
            .text_at("apiVersion")
            .is_some_and(|it| it.starts_with("config.openshift.io/"))
}

/// What OpenShift's scheduler operator makes of each profile.
fn openshift_config(scheduler: &Value) -> Result<Value<'static>, Diagnostic> {
    let (span, all) = (scheduler.span_of("spec.profile"), json!([{"name": "*"}]));
    let profile = match scheduler.at("spec.profile").map_or(Some(""), Value::text) {
        Some("" | "LowNodeUtilization") => json!({}),
        Some("HighNodeUtilization") => json!({
            "plugins": {"score": {
                "disabled": [{"name": "NodeResourcesBalancedAllocation"}],
                "enabled": [{"name": "NodeResourcesFit", "weight": 5}],
            }},
            "pluginConfig": [
                {"name": "NodeResourcesFit", "args": {"scoringStrategy": {"type": "MostAllocated"}}},
            ],
        }),
        Some("NoScoring") => {
            json!({"plugins": {"preScore": {"disabled": all}, "score": {"disabled": all}}})
        }
        _ => {
            let profiles = "LowNodeUtilization, HighNodeUtilization and NoScoring";
            return Err(Diagnostic::error(format!("OpenShift's profiles are {profiles}")).at(span));
        }
    };
    let config = json!({"apiVersion": API_VERSION, "kind": CONFIG_KIND, "profiles": [profile]});
    Ok(Value::from_json(&config, span).into_owned())
}

/// For what an OpenShift `Scheduler` sets besides its profile.
pub(super) fn unplayed_settings(document: &Value) -> Option<Diagnostic> {
    let is_set = |path: &&str| {
        document
            .at(path)
            .and_then(Value::text)
            .is_some_and(|it| !it.is_empty())
    };
    let path = ["spec.defaultNodeSelector", "spec.policy.name"]
        .into_iter()
        .find(is_set)?;
    let warning = Diagnostic::warning(format!("the Scheduler's {path} is not simulated"));
    is_openshift_scheduler(document).then(|| warning.at(document.span_of(path)))
}

/// The config in a document with no kind: the answer of `/configz`, the string in a log line, or a
/// part of a Talos patch or of a chart's values.
pub fn printed_config(
    document: &Value,
    source: &str,
) -> Result<Option<Value<'static>>, Diagnostic> {
    let Some(served) = document.get("componentconfig") else {
        let mut configs = embedded_configs(document, source)?;
        return match configs.get(1) {
            Some(second) => {
                let error = format!("a second {CONFIG_KIND}; a scenario has at most one");
                Err(Diagnostic::error(error).at(second.span_of("kind")))
            }
            None => Ok(configs.pop()),
        };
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
