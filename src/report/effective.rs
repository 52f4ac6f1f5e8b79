//! The config as YAML that leaves nothing to the defaults.

use serde_json::{Value, json};

use crate::base::Point;
use crate::config::{API_VERSION, Extender, Profile};
use crate::features::{Behaviour, Release};
use crate::scenario::Scenario;
use crate::yaml::to_yaml;

const HEADING: &str =
    "# What decides scheduling. Connections, TLS and leader election are left out.\n";

pub fn effective_config(scenario: &Scenario) -> String {
    let config = &scenario.config;
    let mut fields = json!({
        "apiVersion": API_VERSION,
        "kind": "KubeSchedulerConfiguration",
        "podInitialBackoffSeconds": config.initial_backoff.seconds() as u64,
        "podMaxBackoffSeconds": config.max_backoff.seconds() as u64,
    });
    // 1.25 has the field only at the top, where it holds for every profile.
    let percentage = |profile: &Profile| profile.percentage_of_nodes_to_score;
    let shared = config.profiles.first().map_or(0, percentage);
    fields["percentageOfNodesToScore"] = shared.into();
    let profiles = config.profiles.iter().map(|one| {
        let mut fields = profile(one, scenario.header.release);
        if percentage(one) != shared {
            fields["percentageOfNodesToScore"] = percentage(one).into();
        }
        fields
    });
    fields["profiles"] = profiles.collect();
    if !config.extenders.is_empty() {
        fields["extenders"] = config.extenders.iter().map(extender).collect();
    }
    format!("{HEADING}{}", to_yaml(&fields))
}

fn profile(profile: &Profile, release: Release) -> Value {
    let exists =
        |point: &Point| *point != Point::PreEnqueue || release.has(Behaviour::SchedulingGates);
    let set = |point: Point| {
        let enabled = super::json::plugins_at(profile, point);
        (
            point.key(),
            json!({"disabled": [{"name": "*"}], "enabled": enabled}),
        )
    };
    let args = (profile.args.iter()).map(|it| json!({"name": it.plugin, "args": it.to_json()}));
    json!({
        "schedulerName": profile.scheduler_name,
        "plugins": Point::ALL.into_iter().filter(exists).map(set).collect::<Value>(),
        "pluginConfig": args.collect::<Value>(),
    })
}

fn extender(extender: &Extender) -> Value {
    let managed = extender
        .managed_resources
        .iter()
        .map(|it| json!({"name": it.name, "ignoredByScheduler": it.ignored_by_scheduler}));
    json!({
        "urlPrefix": extender.url_prefix,
        "filterVerb": extender.filter_verb,
        "preemptVerb": extender.preempt_verb,
        "prioritizeVerb": extender.prioritize_verb,
        "bindVerb": extender.bind_verb,
        "weight": extender.weight,
        "nodeCacheCapable": extender.node_cache_capable,
        "ignorable": extender.ignorable,
        "managedResources": managed.collect::<Value>(),
    })
}
