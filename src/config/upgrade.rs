//! An old configuration in the terms of v1, where there is one plain way to say the same.

use serde_json::{Value as Json, json};

use super::catalog::successor;
use super::{API_VERSION, Catalog};

/// The score plugins that became NodeResourcesFit's strategies.
const STRATEGIES: [(&str, &str); 3] = [
    ("NodeResourcesLeastAllocated", "LeastAllocated"),
    ("NodeResourcesMostAllocated", "MostAllocated"),
    ("RequestedToCapacityRatio", "RequestedToCapacityRatio"),
];
const IN_TREE_LIMITS: [&str; 4] = [
    "EBSLimits",
    "GCEPDLimits",
    "AzureDiskLimits",
    "CinderLimits",
];
const FIT: &str = "NodeResourcesFit";

pub struct Upgraded {
    pub config: Json,
    /// What was done beside setting each `apiVersion`.
    pub changes: Vec<String>,
}

/// The error says what only the author can decide.
pub fn upgrade_with(mut config: Json, catalog: &Catalog) -> Result<Upgraded, String> {
    let mut changes = Vec::new();
    let fields = config.as_object_mut().ok_or("it is not a map")?;
    let version = fields.insert("apiVersion".into(), API_VERSION.into());
    let had_strategy_plugins = (version.as_ref().and_then(Json::as_str))
        .is_some_and(|version| version.ends_with("beta1") || version.contains("alpha"));
    for field in ["healthzBindAddress", "metricsBindAddress"] {
        changes.extend(fields.shift_remove(field).map(|_| format!("drops {field}")));
    }
    for profile in list(&mut config, "/profiles").filter(|profile| profile.is_object()) {
        for entry in list(profile, "/pluginConfig") {
            entry
                .pointer_mut("/args/apiVersion")
                .into_iter()
                .for_each(|version| *version = API_VERSION.into());
        }
        changes.extend(merge_strategies(profile, had_strategy_plugins)?);
        let is_gone = |name: &str| successor(name).is_some() && catalog.get(name.into()).is_none();
        let points = profile.get_mut("plugins").and_then(Json::as_object_mut);
        for point in points.into_iter().flat_map(|points| points.values_mut()) {
            changes.extend(replace_removed(point, is_gone)?);
        }
        if let Some(entry) = items(&profile["pluginConfig"])
            .iter()
            .find(|entry| is_gone(name(entry)))
        {
            return Err(successor(name(entry)).unwrap_or_default());
        }
    }
    changes.dedup();
    Ok(Upgraded { config, changes })
}

fn list<'a>(parent: &'a mut Json, pointer: &str) -> impl Iterator<Item = &'a mut Json> + use<'a> {
    parent
        .pointer_mut(pointer)
        .and_then(Json::as_array_mut)
        .into_iter()
        .flatten()
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn name(entry: &Json) -> &str {
    entry["name"].as_str().unwrap_or_default()
}

fn remove(parent: &mut Json, pointer: &str, unwanted: impl Fn(&str) -> bool) {
    if let Some(entries) = parent.pointer_mut(pointer).and_then(Json::as_array_mut) {
        entries.retain(|entry| !unwanted(name(entry)));
    }
}

/// NodeResourcesFit has one strategy, so this is safe only if at most one was in use.
fn merge_strategies(
    profile: &mut Json,
    had_strategy_plugins: bool,
) -> Result<Option<String>, String> {
    let is_strategy = |plugin: &str| STRATEGIES.iter().any(|(old, _)| *old == plugin);
    let score = &profile["plugins"]["score"];
    let has = |list: &Json, plugin: &str| items(list).iter().any(|entry| name(entry) == plugin);
    // Since v1beta2, disabling one of them has done nothing, and the upgrade keeps it so.
    let lists = [&score["enabled"], &profile["pluginConfig"]]
        .into_iter()
        .chain(had_strategy_plugins.then_some(&score["disabled"]));
    if !lists.flat_map(items).any(|entry| is_strategy(name(entry))) {
        return Ok(None);
    }
    let default_stays = !has(&score["disabled"], "*") && !has(&score["disabled"], STRATEGIES[0].0);
    let in_use: Vec<_> = (STRATEGIES.into_iter())
        .filter(|&(old, _)| has(&score["enabled"], old) || old == STRATEGIES[0].0 && default_stays)
        .collect();
    if in_use.len() > 1 || has(&score["enabled"], FIT) {
        return Err(format!(
            "the profile scores resources in more than one way, and {FIT} has one scoringStrategy"
        ));
    }
    let Some(&(old, strategy)) = in_use.first() else {
        for entry in
            list(profile, "/plugins/score/disabled").filter(|entry| name(entry) == STRATEGIES[0].0)
        {
            entry["name"] = FIT.into();
        }
        remove(profile, "/pluginConfig", is_strategy);
        return Ok(Some(format!(
            "disables the score of {FIT} in place of {}",
            STRATEGIES[0].0
        )));
    };
    let mut entries = items(&profile["pluginConfig"]).to_vec();
    let args_of = |plugin: &str| {
        entries
            .iter()
            .find(|entry| name(entry) == plugin)
            .map(|entry| &entry["args"])
    };
    let mut scoring = json!({"type": strategy});
    if let Some(resources) = args_of(old).and_then(|args| args.get("resources")) {
        scoring["resources"] = resources.clone();
    }
    if let Some(shape) = args_of(old).and_then(|args| args.get("shape")) {
        scoring["requestedToCapacityRatio"] = json!({"shape": shape});
    }
    let mut args = args_of(FIT)
        .and_then(Json::as_object)
        .cloned()
        .unwrap_or_default();
    if args.insert("scoringStrategy".into(), scoring).is_some() {
        return Err(format!("{FIT} has a scoringStrategy already"));
    }
    entries.retain(|entry| !is_strategy(name(entry)) && name(entry) != FIT);
    entries.push(json!({"name": FIT, "args": args}));
    profile["pluginConfig"] = entries.into();
    remove(profile, "/plugins/score/disabled", is_strategy);
    for entry in list(profile, "/plugins/score/enabled").filter(|entry| name(entry) == old) {
        entry["name"] = FIT.into();
    }
    Ok(Some(format!(
        "replaces {old} with the {strategy} strategy of {FIT}"
    )))
}

/// For the `enabled` and `disabled` lists of one extension point.
fn replace_removed(
    point: &mut Json,
    is_gone: impl Fn(&str) -> bool,
) -> Result<Option<String>, String> {
    let enabled = items(&point["enabled"]);
    let gone: Vec<&str> = enabled
        .iter()
        .map(name)
        .filter(|plugin| is_gone(plugin))
        .collect();
    if let Some(plugin) = gone.iter().find(|plugin| !IN_TREE_LIMITS.contains(plugin)) {
        return Err(successor(plugin).unwrap_or_default());
    }
    if gone.is_empty() {
        return Ok(None);
    }
    let change = format!("leaves the work of {} to NodeVolumeLimits", gone.join(", "));
    if enabled
        .iter()
        .all(|entry| name(entry) != "NodeVolumeLimits")
    {
        let first = list(point, "/enabled").find(|entry| is_gone(name(entry)));
        first
            .into_iter()
            .for_each(|entry| entry["name"] = "NodeVolumeLimits".into());
    }
    remove(point, "/enabled", is_gone);
    Ok(Some(change))
}
