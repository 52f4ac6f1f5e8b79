//! The API server's rules on requests and limits, which the scheduler does not need to hold.

use super::requests::is_pod_level;
use super::*;
use crate::base::Sym;

/// `owner` is the path of what has the `resources`.
pub(super) fn resources(
    ResourceRequirements { requests, limits }: &ResourceRequirements,
    owner: &str,
    found: &mut Vec<Refusal>,
) {
    let at = |field| format!("{owner}.resources.{field}");
    let set = |refusal: FieldError, field: &'static str, name: Sym, amount: Quantity| {
        let (amount, noun) = (amount.canonical(&name), field.trim_end_matches('s'));
        let label = format!("Set the {name} {noun} to {amount}");
        Refusal::from(refusal).mended(label, &at(field), &name, amount)
    };
    let fractional = |field, name: Sym, amount: Quantity| {
        let (path, shown) = (
            || format!("{}[{name}]", at(field)),
            || amount.canonical(&name),
        );
        if !amount.is_whole() && is_extended_resource(&name) {
            let error = FieldError::invalid(path(), amount, "must be an integer");
            return Some(set(
                error,
                field,
                name,
                Quantity::from_value(amount.value()),
            ));
        }
        let page = name
            .strip_prefix("hugepages-")?
            .parse::<Quantity>()
            .ok()?
            .value();
        (amount.value().checked_rem(page) != Some(0)).then(|| {
            let why = format!("{} is not positive integer multiple of {name}", shown());
            FieldError::invalid(path(), shown(), why).into()
        })
    };
    found.extend(
        limits
            .iter()
            .filter_map(|(name, &it)| fractional("limits", name, it)),
    );
    for (name, &request) in requests.iter() {
        found.extend(fractional("requests", name, request));
        let must_equal = name.starts_with("hugepages-") || is_extended_resource(&name);
        let invalid = |relation, limit: &Quantity| {
            let why = format!(
                "must be {relation} {name} limit of {}",
                limit.canonical(&name)
            );
            FieldError::invalid(at("requests"), request.canonical(&name), why)
        };
        let error = match limits.get(name) {
            Some(limit) if must_equal && *limit != request => invalid("equal to", limit),
            Some(limit) if *limit < request => invalid("less than or equal to", limit),
            None if must_equal => {
                let why = "Limit must be set for non overcommitable resources";
                FieldError::required(at("limits"), why)
            }
            _ => continue,
        };
        found.push(set(error, "limits", name, request));
    }
    let names = || requests.iter().chain(limits.iter()).map(|(name, _)| name);
    if names().any(|it| it.starts_with("hugepages-"))
        && !names().any(|it| it == "cpu" || it == "memory")
    {
        let why = "Forbidden: HugePages require cpu or memory";
        found.push(FieldError::new(format!("{owner}.resources"), why).into());
    }
}

pub(super) fn pod_level_resources(spec: &PodSpec, path: &str, found: &mut Vec<Refusal>) {
    let ResourceRequirements { requests, limits } = &spec.resources;
    for (field, list) in [("limits", limits), ("requests", requests)] {
        for (name, _) in list.iter().filter(|&(name, _)| !is_pod_level(name)) {
            let path = format!("{path}.resources.{field}[{name}]");
            found.push(
                FieldError::unsupported(path, &name, &["cpu", "hugepages-", "memory"]).into(),
            );
        }
    }
    for (name, request) in requests.iter() {
        let each = spec
            .containers
            .iter()
            .filter_map(|it| it.resources.requests.get(name));
        let sum = each.fold(Quantity::default(), |sum, &it| sum.saturating_add(it));
        if sum > *request {
            let why = format!(
                "must be greater than or equal to aggregate container requests of {}",
                sum.canonical(&name)
            );
            let path = format!("{path}.resources.requests[{name}]");
            found.push(FieldError::invalid(path, request.canonical(&name), why).into());
        }
    }
    for (name, limit) in limits.iter() {
        for (index, container) in spec.containers.iter().enumerate() {
            if let Some(own) = container
                .resources
                .limits
                .get(name)
                .filter(|&own| own > limit)
            {
                let why = format!(
                    "must be less than or equal to pod limits of {}",
                    limit.canonical(&name)
                );
                let path = format!("{path}.resources.containers[{index}][{name}].limits");
                found.push(FieldError::invalid(path, own.canonical(&name), why).into());
            }
        }
    }
}
