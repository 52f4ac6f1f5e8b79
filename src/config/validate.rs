//! What kube-scheduler refuses in a decoded configuration, in its order and its words.

use super::catalog::{invalid_since, successor};
use super::raw::{
    Duration, Extender, KubeSchedulerProfile, LeaderElectionConfiguration, Plugin, PluginSet,
};
use super::{Profile, Written};
use crate::api::{FieldError, is_extended_resource, qualified_name_problems};
use crate::base::{Diagnostic, Point, Sym};
use crate::features::{Behaviour, Release};

pub fn validate(written: &Written, release: Release) -> Vec<FieldError> {
    let config = &written.raw;
    let mut errors = Vec::new();
    if config.client_connection.burst < 0 {
        errors.push(FieldError::invalid(
            "clientConnection.burst",
            config.client_connection.burst,
            "must be non-negative",
        ));
    }
    leader_election(&config.leader_election, release, &mut errors);
    if config.parallelism <= 0 {
        errors.push(FieldError::invalid(
            "parallelism",
            config.parallelism,
            "should be an integer value greater than zero",
        ));
    }
    for index in 0..config.profiles.len() {
        profile(written, index, release, &mut errors);
    }
    common_queue_sort(written, release, &mut errors);
    for (field, address) in [
        ("healthzBindAddress", &config.healthz_bind_address),
        ("metricsBindAddress", &config.metrics_bind_address),
    ] {
        if !address.is_empty() && !address.ends_with(":0") {
            errors.push(FieldError::invalid(
                field,
                address,
                "must be empty or with an explicit 0 port",
            ));
        }
    }
    errors.extend(percentage(
        "percentageOfNodesToScore",
        config.percentage_of_nodes_to_score,
    ));
    if config.pod_initial_backoff_seconds <= 0 {
        errors.push(FieldError::invalid(
            "podInitialBackoffSeconds",
            config.pod_initial_backoff_seconds,
            "must be greater than 0",
        ));
    }
    if config.pod_max_backoff_seconds < config.pod_initial_backoff_seconds {
        errors.push(FieldError::invalid(
            "podMaxBackoffSeconds",
            config.pod_max_backoff_seconds,
            "must be greater than or equal to PodInitialBackoffSeconds",
        ));
    }
    extenders(&config.extenders, release, &mut errors);
    errors
}

fn percentage(path: impl Into<String>, value: i32) -> Option<FieldError> {
    (!(0..=100).contains(&value))
        .then(|| FieldError::invalid(path, value, "not in valid range [0-100]"))
}

fn leader_election(
    election: &LeaderElectionConfiguration,
    release: Release,
    errors: &mut Vec<FieldError>,
) {
    if election.leader_elect == Some(false) {
        return;
    }
    let or_seconds = |written: Duration, seconds| {
        if written.0 == 0 {
            Duration::from_seconds(seconds)
        } else {
            written
        }
    };
    let (lease, renew) = (
        or_seconds(election.lease_duration, 15),
        or_seconds(election.renew_deadline, 10),
    );
    for (field, value) in [
        ("leaseDuration", lease),
        ("renewDeadline", renew),
        ("retryPeriod", or_seconds(election.retry_period, 2)),
    ] {
        if value.0 <= 0 {
            errors.push(FieldError::invalid(
                format!("leaderElection.{field}"),
                value,
                "must be greater than zero",
            ));
        }
    }
    if lease <= renew {
        errors.push(FieldError::invalid(
            "leaderElection.leaseDuration",
            renew,
            if release.has(Behaviour::ValidationReworded) {
                "must be greater than `RenewDeadline`"
            } else {
                "LeaseDuration must be greater than RenewDeadline"
            },
        ));
    }
    if release.has(Behaviour::LeasesOnly)
        && !matches!(election.resource_lock.as_str(), "" | "leases")
    {
        errors.push(FieldError::invalid(
            "leaderElection.resourceLock",
            &election.resource_lock,
            "resourceLock value must be \"leases\"",
        ));
    }
}

fn profile(written: &Written, index: usize, release: Release, errors: &mut Vec<FieldError>) {
    let (profiles, version) = (&written.raw.profiles, &written.raw.api_version);
    let (profile, path) = (&profiles[index], format!("profiles[{index}]"));
    let name_of = |profile: &KubeSchedulerProfile| profile.scheduler_name.unwrap_or_default();
    let removed = |path: String, name: Sym| {
        invalid_since(version, &name, release).map(|since| {
            let why = format!(
                "was invalid in version {since:?} (KubeSchedulerConfiguration is version \
                 {version:?})"
            );
            FieldError {
                hint: successor(&name),
                ..FieldError::invalid(path, name, why)
            }
        })
    };
    if name_of(profile).is_empty() {
        errors.push(
            FieldError::required(format!("{path}.schedulerName"), "")
                .hint("only a lone profile may leave its name out"),
        );
    }
    errors.extend(
        profile
            .percentage_of_nodes_to_score
            .and_then(|value| percentage(format!("{path}.percentageOfNodesToScore"), value)),
    );
    for point in Point::ALL {
        for (position, plugin) in profile.plugins.at(point).enabled.iter().enumerate() {
            errors.extend(removed(
                format!("{path}.plugins.{}.enabled[{position}]", point.key()),
                plugin.name,
            ));
        }
    }
    let all_args = &written.args[index];
    for (position, entry) in all_args.iter().enumerate() {
        let path = format!("{path}.pluginConfig[{position}]");
        if all_args[..position]
            .iter()
            .any(|earlier| earlier.plugin == entry.plugin)
        {
            errors.push(FieldError::duplicate(&path, entry.plugin));
        }
        errors.extend(removed(path, entry.plugin));
        errors.extend(entry.problems(false).into_iter().map(|mut error| {
            error.path = format!("{}.{}", entry.path, error.path);
            error
        }));
        if entry.plugin == "NodeResourcesFitArgs" {
            // The misspelt key in upstream's table of validators.
            errors.push(
                FieldError::invalid(
                    &entry.path,
                    entry.args.to_json(),
                    "has to match plugin args",
                )
                .hint("the plugin's name is NodeResourcesFit"),
            );
        }
    }
    if let Some(first) = profiles[..index]
        .iter()
        .position(|earlier| name_of(earlier) == name_of(profile))
    {
        // Upstream means to print the other profile's path, which comes out as an empty object.
        let error = FieldError::duplicate(format!("{path}.schedulerName"), serde_json::json!({}));
        errors.push(error.hint(format!("profiles[{first}] has the same name")));
    }
}

fn common_queue_sort(written: &Written, release: Release, errors: &mut Vec<FieldError>) {
    // Defaulting drops the weights of disabled entries, and an empty list becomes null.
    let comparable = |set: &PluginSet| {
        let disabled: Vec<_> = set
            .disabled
            .iter()
            .map(|plugin| Plugin {
                name: plugin.name,
                weight: 0,
            })
            .collect();
        let or_null = |list: Vec<Plugin>| Some(list).filter(|list| !list.is_empty());
        serde_json::json!({"Enabled": or_null(set.enabled.clone()), "Disabled": or_null(disabled)})
    };
    let sets: Vec<_> = written
        .raw
        .profiles
        .iter()
        .map(|profile| profile.plugins.at(Point::QueueSort))
        .collect();
    let Some(first) = sets.first() else { return };
    if first.enabled.len() > 1 {
        errors.push(FieldError::invalid(
            "profiles[0].plugins.queueSort.Enabled",
            first.enabled.len(),
            "only one queue sort plugin can be enabled",
        ));
    }
    let must_match = if release.has(Behaviour::QueueSortNamesItself) {
        "queueSort must be the same for all profiles"
    } else if release.has(Behaviour::QueueSortHasToMatch) {
        "has to match for all profiles"
    } else {
        "must be the same for all profiles"
    };
    let args_in = |index: usize| {
        let sorter = first.enabled.first()?.name;
        written.args[index]
            .iter()
            .find(|entry| entry.plugin == sorter)
            .map(|entry| entry.args.to_json())
    };
    for (index, set) in sets.iter().enumerate().skip(1) {
        if comparable(set) != comparable(first) {
            let error = FieldError::invalid(
                format!("profiles[{index}].plugins.queueSort"),
                comparable(set),
                must_match,
            );
            errors.push(error.hint(
                "all profiles share one queue: write the same queueSort in each, or in none",
            ));
        }
        if let Some(args) = args_in(index).filter(|args| Some(args) != args_in(0).as_ref()) {
            errors.push(FieldError::invalid(
                format!("profiles[{index}].pluginConfig.args"),
                args,
                if release.has(Behaviour::QueueSortHasToMatch) {
                    "has to match for all profiles"
                } else {
                    "queueSort must be the same for all profiles"
                },
            ));
        }
    }
}

/// A release that validation lets any lock through on fails later, when it makes the lock.
pub fn resource_lock(written: &Written) -> Result<(), Diagnostic> {
    let LeaderElectionConfiguration {
        leader_elect,
        resource_lock,
        ..
    } = &written.raw.leader_election;
    if *leader_elect == Some(false)
        || matches!(
            resource_lock.as_str(),
            "" | "leases" | "endpointsleases" | "configmapsleases"
        )
    {
        return Ok(());
    }
    Err(Diagnostic::error(format!(
        "couldn't create resource lock: Invalid lock-type {resource_lock}"
    ))
    .at(written.span_of("leaderElection.resourceLock"))
    .hint("use leases"))
}

/// Sets that are written alike can still expand to different plugins, through multiPoint.
pub fn same_queue_sort(profiles: &[Profile]) -> Result<(), Diagnostic> {
    let sorter = |profile: &Profile| {
        profile
            .plugins
            .at(Point::QueueSort)
            .first()
            .map_or("", |entry| entry.plugin.as_str())
    };
    let args = |profile: &Profile| {
        profile
            .args_of(sorter(profile).into())
            .map(|entry| entry.args.to_json())
    };
    let Some((first, others)) = profiles.split_first() else {
        return Ok(());
    };
    others.iter().try_for_each(|other| {
        let name = other.scheduler_name.as_str();
        let difference = if sorter(other) != sorter(first) {
            format!(
                "plugins for profile {name:?}: {:?}, first: {:?}",
                sorter(other),
                sorter(first)
            )
        } else if args(other) != args(first) {
            format!("plugin args for profile {name:?}")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(format!(
            "initializing profiles: different queue sort {difference}"
        ))
        .at(other.span))
    })
}

fn extenders(extenders: &[Extender], release: Release, errors: &mut Vec<FieldError>) {
    let mut managed = Vec::new();
    for (index, extender) in extenders.iter().enumerate() {
        if !extender.prioritize_verb.is_empty() && extender.weight <= 0 {
            let error = FieldError::invalid(
                format!("extenders[{index}].weight"),
                extender.weight,
                "must have a positive weight applied to it",
            );
            errors.push(error.hint("an extender with a prioritizeVerb needs a weight"));
        }
        for (position, resource) in extender.managed_resources.iter().enumerate() {
            let mut problems = qualified_name_problems(&resource.name);
            if problems.is_empty() && !is_extended_resource(&resource.name) {
                problems.push("is an invalid extended resource name".to_owned());
            }
            if managed.contains(&resource.name) {
                problems.push("duplicate extender managed resource name".to_owned());
            }
            managed.push(resource.name);
            let path = format!("extenders[{index}].managedResources[{position}].name");
            // Older releases print a malformed name as a Go value, without quotes.
            let bare = !release.has(Behaviour::ValidationReworded)
                && !qualified_name_problems(&resource.name).is_empty();
            let refusal = |why| {
                if bare {
                    FieldError::new(&path, format!("Invalid value: {}: {why}", resource.name))
                } else {
                    FieldError::invalid(&path, resource.name, why)
                }
            };
            errors.extend(problems.into_iter().map(refusal));
        }
    }
    let binders = extenders
        .iter()
        .filter(|extender| !extender.bind_verb.is_empty())
        .count();
    if binders > 1 {
        errors.push(FieldError::invalid(
            "extenders",
            format!("found {binders} extenders implementing bind"),
            "only one extender can implement bind",
        ));
    }
}
