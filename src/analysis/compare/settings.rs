//! What differs between two sides before any pod is tried.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::base::Point;
use crate::config::Entry;
use crate::features::{Behaviour, Release};
use crate::scenario::Scenario;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setting {
    /// Such as "default-scheduler: score".
    pub name: String,
    /// A list in call order, or one value. Empty if the side has none.
    pub values: [Vec<String>; 2],
}

fn flatten(name: String, value: &Json, into: &mut IndexMap<String, Vec<String>>) {
    match value {
        Json::Object(fields) => fields
            .iter()
            .for_each(|(key, inner)| flatten(format!("{name}.{key}"), inner, into)),
        Json::Array(items) => drop(into.insert(name, items.iter().map(Json::to_string).collect())),
        _ => drop(into.insert(
            name,
            vec![value.as_str().map_or_else(|| value.to_string(), str::to_owned)],
        )),
    }
}

fn settings(scenario: &Scenario) -> IndexMap<String, Vec<String>> {
    let (config, mut all) = (&scenario.config, IndexMap::new());
    for profile in &config.profiles {
        let name = profile.scheduler_name;
        for point in Point::ALL {
            let entry = |entry: &Entry| {
                if point == Point::Score {
                    format!("{} ×{}", entry.plugin, entry.weight)
                } else {
                    entry.plugin.to_string()
                }
            };
            all.insert(
                format!("{name}: {}", point.key()),
                profile.plugins.at(point).iter().map(entry).collect(),
            );
        }
        profile.args.iter().for_each(|entry| {
            flatten(
                format!("{name}: {}", entry.plugin),
                &entry.args.to_json(),
                &mut all,
            )
        });
        all.insert(
            format!("{name}: percentageOfNodesToScore"),
            vec![profile.percentage_of_nodes_to_score.to_string()],
        );
    }
    all.insert(
        "backoff".to_owned(),
        vec![format!(
            "{} to {}",
            config.initial_backoff, config.max_backoff
        )],
    );
    let extender = |extender: &crate::config::Extender| {
        let verbs = [
            &extender.filter_verb,
            &extender.preempt_verb,
            &extender.prioritize_verb,
            &extender.bind_verb,
        ]
        .into_iter()
        .filter(|verb| !verb.is_empty())
        .cloned();
        let flags = [
            (extender.node_cache_capable, "nodeCacheCapable"),
            (extender.ignorable, "ignorable"),
        ]
        .into_iter()
        .filter(|(set, _)| *set)
        .map(|(_, flag)| flag.to_owned());
        let managed = extender
            .managed_resources
            .iter()
            .map(|resource| resource.name.to_string());
        (
            format!("extender {}", extender.url_prefix),
            verbs
                .chain([format!("×{}", extender.weight)])
                .chain(flags)
                .chain(managed)
                .collect(),
        )
    };
    all.extend(config.extenders.iter().map(extender));
    all
}

pub fn differences(a: &Scenario, b: &Scenario) -> Vec<Setting> {
    let [a, b] = [a, b].map(settings);
    let setting = |name: &String| Setting {
        name: name.clone(),
        values: [&a, &b].map(|side| side.get(name).cloned().unwrap_or_default()),
    };
    a.keys()
        .chain(b.keys().filter(|name| !a.contains_key(*name)))
        .map(setting)
        .filter(|setting| setting.values[0] != setting.values[1])
        .collect()
}

pub fn behaviours(releases: [Release; 2]) -> Vec<(String, [bool; 2])> {
    let all = Behaviour::ALL.iter().map(|&behaviour| {
        (
            behaviour.about().to_owned(),
            releases.map(|release| release.has(behaviour)),
        )
    });
    all.filter(|(_, [a, b])| a != b).collect()
}
