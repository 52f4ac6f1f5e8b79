//! What kube-scheduler refuses in plugin arguments.

use super::args::*;
use crate::api::{DO_NOT_SCHEDULE, FieldError, SCHEDULE_ANYWAY, qualified_name_problems};
use crate::base::Sym;
use crate::features::{Behaviour, Release};

impl Args {
    /// Checked with the rest of the config, whether or not the plugin is enabled.
    pub(super) fn problems(&self, path: &str, release: Release) -> Vec<FieldError> {
        let mut errors = match self {
            Args::DefaultPreemption(args) => preemption(args),
            Args::DynamicResources(args) if args.filter_timeout.0 < 0 => {
                vec![FieldError::invalid(
                    "filterTimeout",
                    args.filter_timeout,
                    "must be zero or positive",
                )]
            }
            Args::InterPodAffinity(args) => {
                in_range("hardPodAffinityWeight", args.hard_pod_affinity_weight, 100)
                    .into_iter()
                    .collect()
            }
            Args::NodeAffinity(args) => args
                .added_affinity
                .iter()
                .flat_map(|added| added.problems("addedAffinity"))
                .collect(),
            Args::NodeResourcesBalancedAllocation(args) => balanced(args),
            Args::PodTopologySpread(args) => spread(args),
            Args::VolumeBinding(args) => volume_binding(args, release),
            _ => Vec::new(),
        };
        errors
            .iter_mut()
            .for_each(|error| error.path = format!("{path}.{}", error.path));
        errors
    }

    /// Checked only when the plugin starts: upstream's table of validators misspells its name.
    pub(super) fn start_up_problems(&self, release: Release) -> Vec<FieldError> {
        if let Args::NodeResourcesFit(args) = self {
            fit(args, release)
        } else {
            Vec::new()
        }
    }
}

fn in_range(path: impl Into<String>, value: i32, most: i32) -> Option<FieldError> {
    (!(0..=most).contains(&value))
        .then(|| FieldError::invalid(path, value, format!("not in valid range [0, {most}]")))
}

fn label_name(path: String, name: Sym) -> impl Iterator<Item = FieldError> {
    qualified_name_problems(&name)
        .into_iter()
        .map(move |why| FieldError::invalid(&path, name, why))
}

fn preemption(args: &DefaultPreemptionArgs) -> Vec<FieldError> {
    let (percentage, absolute) = ("minCandidateNodesPercentage", "minCandidateNodesAbsolute");
    let mut errors = Vec::from_iter(in_range(
        percentage,
        args.min_candidate_nodes_percentage,
        100,
    ));
    if args.min_candidate_nodes_absolute < 0 {
        errors.push(FieldError::invalid(
            absolute,
            args.min_candidate_nodes_absolute,
            "not in valid range [0, inf)",
        ));
    }
    if (
        args.min_candidate_nodes_percentage,
        args.min_candidate_nodes_absolute,
    ) == (0, 0)
    {
        for (one, other) in [(percentage, absolute), (absolute, percentage)] {
            errors.push(FieldError::invalid(
                one,
                0,
                format!("cannot be zero at the same time as {other}"),
            ));
        }
    }
    errors
}

fn balanced(args: &NodeResourcesBalancedAllocationArgs) -> Vec<FieldError> {
    let mut errors = Vec::new();
    for (index, resource) in args.resources.iter().enumerate() {
        if args.resources[..index]
            .iter()
            .any(|earlier| earlier.name == resource.name)
        {
            errors.push(FieldError::duplicate(
                format!("resources[{index}].name"),
                resource.name,
            ));
        }
        if resource.weight != 1 {
            errors.push(FieldError::invalid(
                format!("resources[{index}].weight"),
                resource.weight,
                "must be 1",
            ));
        }
    }
    errors
}

fn spread(args: &PodTopologySpreadArgs) -> Vec<FieldError> {
    let mut errors = Vec::new();
    match args.defaulting_type.as_str() {
        "System" if !args.default_constraints.is_empty() => errors.push(
            FieldError::invalid(
                "defaultingType",
                "System",
                "when .defaultConstraints are not empty",
            )
            .hint("set defaultingType: List to use your own constraints"),
        ),
        "System" | "List" => {}
        other => errors.push(FieldError::unsupported(
            "defaultingType",
            other,
            &["System", "List"],
        )),
    }
    for (index, constraint) in args.default_constraints.iter().enumerate() {
        let at = |field| format!("defaultConstraints[{index}].{field}");
        let (key, action) = (constraint.topology_key, constraint.when_unsatisfiable);
        if constraint.max_skew <= 0 {
            errors.push(FieldError::invalid(
                at("maxSkew"),
                constraint.max_skew,
                "not in valid range (0, inf)",
            ));
        }
        if key.is_empty() {
            errors.push(FieldError::required(at("topologyKey"), "can not be empty"));
        } else {
            errors.extend(label_name(at("topologyKey"), key));
        }
        match action.as_str() {
            DO_NOT_SCHEDULE | SCHEDULE_ANYWAY => {}
            "" => errors.push(FieldError::required(
                at("whenUnsatisfiable"),
                "can not be empty",
            )),
            other => errors.push(FieldError::unsupported(
                at("whenUnsatisfiable"),
                other,
                &[DO_NOT_SCHEDULE, SCHEDULE_ANYWAY],
            )),
        }
        if constraint.label_selector.is_some() {
            errors.push(FieldError::new(
                at("labelSelector"),
                "Forbidden: constraint must not define a selector, as they deduced for each pod",
            ));
        }
        if args.default_constraints[..index]
            .iter()
            .any(|earlier| (earlier.topology_key, earlier.when_unsatisfiable) == (key, action))
        {
            errors.push(FieldError::duplicate(
                format!("defaultConstraints[{index}]"),
                format!("{{{key}, {action}}}"),
            ));
        }
    }
    errors
}

fn volume_binding(args: &VolumeBindingArgs, release: Release) -> Vec<FieldError> {
    let mut errors = Vec::new();
    if args.bind_timeout_seconds < 0 {
        errors.push(FieldError::invalid(
            "bindTimeoutSeconds",
            args.bind_timeout_seconds,
            "invalid BindTimeoutSeconds, should not be a negative value",
        ));
    }
    if let Some(shape) = &args.shape {
        let points: Vec<_> = shape
            .iter()
            .map(
                |point| serde_json::json!({"Utilization": point.utilization, "Score": point.score}),
            )
            .collect();
        errors.push(FieldError::invalid(
            "shape",
            points,
            format!(
                "unexpected field `shape`, remove it or turn on the feature gate {}",
                if release.has(Behaviour::StorageCapacityScoringGate) {
                    "StorageCapacityScoring"
                } else {
                    "VolumeCapacityPriority"
                }
            ),
        ));
    }
    errors
}

fn fit(args: &NodeResourcesFitArgs, release: Release) -> Vec<FieldError> {
    let mut errors = Vec::new();
    for (index, &name) in args.ignored_resources.iter().enumerate() {
        errors.extend(label_name(format!("ignoredResources[{index}]"), name));
    }
    for (index, &group) in args.ignored_resource_groups.iter().enumerate() {
        let path = format!("ignoredResourceGroups[{index}]");
        if group.contains('/') {
            errors.push(
                FieldError::invalid(&path, group, "resource group name can't contain '/'")
                    .hint("a whole name belongs in ignoredResources"),
            );
        }
        errors.extend(label_name(path, group));
    }
    let strategy = &args.scoring_strategy;
    let types = [
        "LeastAllocated",
        "MostAllocated",
        "RequestedToCapacityRatio",
    ];
    if !types.contains(&strategy.r#type.as_str()) {
        errors.push(FieldError::unsupported(
            "scoringStrategy.type",
            &strategy.r#type,
            &types,
        ));
    }
    for (index, resource) in strategy.resources.iter().enumerate() {
        if !(1..=100).contains(&resource.weight) {
            let why = format!(
                "resource weight of {} not in valid range (0, 100]",
                resource.name
            );
            errors.push(FieldError::invalid(
                format!("scoringStrategy.resources[{index}].weight"),
                resource.weight,
                why,
            ));
        }
    }
    match &strategy.requested_to_capacity_ratio {
        Some(ratio) => shape(&ratio.shape, release, &mut errors),
        None if errors.is_empty() && strategy.r#type == "RequestedToCapacityRatio" => errors.push(
            FieldError::required(
                "scoringStrategy.requestedToCapacityRatio",
                "this type needs a shape",
            )
            .hint("kube-scheduler crashes on this config at start-up, with a nil pointer panic"),
        ),
        None => {}
    }
    errors
}

fn shape(points: &[UtilizationShapePoint], release: Release, errors: &mut Vec<FieldError>) {
    let path = "scoringStrategy.shape";
    if points.is_empty() {
        errors.push(FieldError::required(
            path,
            "at least one point must be specified",
        ));
    }
    if let Some(index) =
        (1..points.len()).find(|&index| points[index - 1].utilization >= points[index].utilization)
    {
        errors.push(FieldError::invalid(
            format!("{path}[{index}].utilization"),
            points[index].utilization,
            format!(
                "{}values must be sorted in increasing order",
                if release.has(Behaviour::ValidationReworded) {
                    ""
                } else {
                    "utilization "
                }
            ),
        ));
    }
    for (index, point) in points.iter().enumerate() {
        errors.extend(in_range(
            format!("{path}[{index}].utilization"),
            point.utilization,
            100,
        ));
        errors.extend(in_range(format!("{path}[{index}].score"), point.score, 10));
    }
}
