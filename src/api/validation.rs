//! The API server's refusals of objects that the scheduler could make no sense of.

use super::*;
use crate::base::Sym;
use crate::base::limits::MAX_MADE_PODS;

pub fn validate(object: &Object) -> Vec<FieldError> {
    let mut errors = Vec::new();
    if object.metadata().name.is_empty() {
        errors.push(FieldError::required(
            "metadata.name",
            "name or generateName is required",
        ));
    }
    match object {
        Object::Pod(pod) => validate_pod_spec(&pod.spec, &mut errors),
        Object::Node(node) => {
            non_negative(
                &node.status.allocatable,
                || "status.allocatable".into(),
                &mut errors,
            );
            non_negative(
                &node.status.capacity,
                || "status.capacity".into(),
                &mut errors,
            );
            for (index, taint) in node.spec.taints.iter().enumerate() {
                if taint.effect == TaintEffect::Any {
                    let error = FieldError::required(format!("spec.taints[{index}].effect"), "");
                    errors.push(error.hint("give NoSchedule, PreferNoSchedule or NoExecute"));
                }
            }
        }
        Object::RuntimeClass(class) => non_negative(
            &class.overhead.pod_fixed,
            || "overhead.podFixed".into(),
            &mut errors,
        ),
        Object::LimitRange(range) => {
            for item in &range.spec.limits {
                for list in [&item.min, &item.max, &item.default, &item.default_request] {
                    non_negative(list, || "spec.limits".into(), &mut errors);
                }
            }
        }
        Object::PodDisruptionBudget(budget) => {
            selector(budget.spec.selector.as_ref(), "spec.selector", &mut errors)
        }
        _ => {}
    }
    if let Some(workload) = object.workload() {
        validate_workload(workload, &mut errors);
    }
    errors
}

fn validate_workload(workload: &Workload, errors: &mut Vec<FieldError>) {
    let spec = &workload.spec;
    selector(Some(&spec.selector), "spec.selector", errors);
    for (path, count) in [
        ("spec.replicas", spec.replicas),
        ("spec.parallelism", spec.parallelism),
    ] {
        let why = match count.map(usize::try_from) {
            Some(Err(_)) => "must be greater than or equal to 0".to_owned(),
            Some(Ok(count)) if count > MAX_MADE_PODS => {
                format!("schedlab makes at most {MAX_MADE_PODS} pods")
            }
            _ => continue,
        };
        errors.push(FieldError::invalid(path, count, why));
    }
    let labels = &spec.template.metadata.labels;
    if workload.makes_pods() && !spec.selector.matches(labels) {
        errors.push(FieldError::invalid(
            "spec.template.metadata.labels",
            labels,
            "`selector` does not match template `labels`",
        ));
    }
    let first = errors.len();
    validate_pod_spec(&spec.template.spec, errors);
    for error in &mut errors[first..] {
        error.path.insert_str(0, "spec.template.");
    }
}

fn non_negative(list: &ResourceList, path: impl Fn() -> String, errors: &mut Vec<FieldError>) {
    for (name, quantity) in list.iter().filter(|(_, quantity)| quantity.is_negative()) {
        errors.push(FieldError::invalid(
            format!("{}[{name}]", path()),
            quantity,
            "must be greater than or equal to 0",
        ));
    }
}

fn resources(
    asked: &ResourceRequirements,
    path: impl Fn() -> String,
    errors: &mut Vec<FieldError>,
) {
    for (field, list) in [("requests", &asked.requests), ("limits", &asked.limits)] {
        non_negative(list, || format!("{}.{field}", path()), errors);
        for (name, _) in list
            .iter()
            .filter(|&(name, _)| ResourceName::parse(name).is_none())
        {
            let error = FieldError::invalid(
                format!("{}.{field}[{name}]", path()),
                name,
                "must be a standard resource type or fully qualified",
            );
            errors.push(error.hint(
                "use cpu, memory, ephemeral-storage, hugepages-<size>, or a name like \
                 nvidia.com/gpu",
            ));
        }
    }
}

fn selector(selector: Option<&LabelSelector>, path: &str, errors: &mut Vec<FieldError>) {
    let rules = selector
        .iter()
        .flat_map(|selector| &selector.match_expressions);
    for (index, rule) in rules.enumerate() {
        let path = format!("{path}.matchExpressions[{index}]");
        requirement(rule, false, &path, errors);
        errors.extend(malformed_values(rule, &path));
    }
}

/// Only a node selector has Gt and Lt.
fn requirement(rule: &Requirement, is_for_nodes: bool, path: &str, errors: &mut Vec<FieldError>) {
    let values = || format!("{path}.values");
    errors.extend(match (rule.operator, rule.values().len()) {
        (Operator::In | Operator::NotIn, count) => (count == 0).then(|| {
            FieldError::required(
                values(),
                "must be specified when `operator` is 'In' or 'NotIn'",
            )
        }),
        (Operator::Exists | Operator::DoesNotExist, count) => (count > 0).then(|| {
            let why =
                "Forbidden: may not be specified when `operator` is 'Exists' or 'DoesNotExist'";
            FieldError::new(values(), why)
        }),
        (Operator::Gt | Operator::Lt, count) if is_for_nodes => (count != 1).then(|| {
            FieldError::required(
                values(),
                "must be specified single value when `operator` is 'Lt' or 'Gt'",
            )
        }),
        (other, _) => {
            let error = FieldError::invalid(
                format!("{path}.operator"),
                other,
                "not a valid selector operator",
            );
            Some(error.hint("use In, NotIn, Exists or DoesNotExist"))
        }
    });
    let of_key = qualified_name_problems(&rule.key).into_iter();
    errors.extend(of_key.map(|why| FieldError::invalid(format!("{path}.key"), rule.key, why)));
}

pub(super) fn malformed_values(rule: &Requirement, path: &str) -> Vec<FieldError> {
    let of_value = |(index, value): (usize, &Sym)| {
        let invalid = |why| FieldError::invalid(format!("{path}.values[{index}]"), value, why);
        Vec::from_iter(label_value_problems(value).into_iter().map(invalid))
    };
    rule.values()
        .iter()
        .enumerate()
        .flat_map(of_value)
        .collect()
}

fn node_term(term: &NodeSelectorTerm, path: &str, errors: &mut Vec<FieldError>) {
    for (index, rule) in term.match_expressions.iter().enumerate() {
        requirement(
            rule,
            true,
            &format!("{path}.matchExpressions[{index}]"),
            errors,
        );
    }
    for (index, rule) in term.match_fields.iter().enumerate() {
        let at = |field| format!("{path}.matchFields[{index}].{field}");
        errors.extend(match rule.operator {
            Operator::In | Operator::NotIn => (rule.values().len() != 1).then(|| {
                let why = "must be only one value when `operator` is 'In' or 'NotIn' for node \
                 field selector";
                FieldError::required(at("values"), why)
            }),
            other => Some(FieldError::invalid(
                at("operator"),
                other,
                "not a valid selector operator",
            )),
        });
    }
}

fn weight(weight: i32, path: &str, errors: &mut Vec<FieldError>) {
    if !(1..=100).contains(&weight) {
        errors.push(FieldError::invalid(
            format!("{path}.weight"),
            weight,
            "must be in the range 1-100",
        ));
    }
}

fn pod_term(term: &PodAffinityTerm, path: &str, errors: &mut Vec<FieldError>) {
    selector(
        term.label_selector.as_ref(),
        &format!("{path}.labelSelector"),
        errors,
    );
    selector(
        term.namespace_selector.as_ref(),
        &format!("{path}.namespaceSelector"),
        errors,
    );
    if term.topology_key.is_empty() {
        errors.push(FieldError::required(
            format!("{path}.topologyKey"),
            "can not be empty",
        ));
    }
}

fn validate_pod_spec(spec: &PodSpec, errors: &mut Vec<FieldError>) {
    for (field, containers) in [
        ("containers", &spec.containers),
        ("initContainers", &spec.init_containers),
    ] {
        for (index, container) in containers.iter().enumerate() {
            resources(
                &container.resources,
                || format!("spec.{field}[{index}].resources"),
                errors,
            );
        }
    }
    resources(&spec.resources, || "spec.resources".into(), errors);
    non_negative(&spec.overhead, || "spec.overhead".into(), errors);
    for (index, toleration) in spec.tolerations.iter().enumerate() {
        if toleration.key.is_empty() && toleration.operator != TolerationOperator::Exists {
            let why = "operator must be Exists when `key` is empty, which means \"match all \
                 values and all keys\"";
            errors.push(FieldError::invalid(
                format!("spec.tolerations[{index}].operator"),
                toleration.operator,
                why,
            ));
        }
    }
    for (index, constraint) in spec.topology_spread_constraints.iter().enumerate() {
        let at = |field| format!("spec.topologySpreadConstraints[{index}].{field}");
        if constraint.max_skew <= 0 {
            errors.push(FieldError::invalid(
                at("maxSkew"),
                constraint.max_skew,
                "must be greater than zero",
            ));
        }
        if constraint.topology_key.is_empty() {
            errors.push(FieldError::required(at("topologyKey"), "can not be empty"));
        }
        let actions = [DO_NOT_SCHEDULE, SCHEDULE_ANYWAY];
        if !actions.contains(&constraint.when_unsatisfiable.as_str()) {
            errors.push(FieldError::unsupported(
                at("whenUnsatisfiable"),
                &constraint.when_unsatisfiable,
                &actions,
            ));
        }
        for (field, policy) in [
            ("nodeAffinityPolicy", constraint.node_affinity_policy),
            ("nodeTaintsPolicy", constraint.node_taints_policy),
        ] {
            let policies = ["Honor", "Ignore"];
            errors.extend(
                policy
                    .filter(|policy| !policies.contains(&policy.as_str()))
                    .map(|policy| FieldError::unsupported(at(field), &policy, &policies)),
            );
        }
        selector(
            constraint.label_selector.as_ref(),
            &at("labelSelector"),
            errors,
        );
    }
    if let Some(affinity) = &spec.affinity {
        validate_affinity(affinity, errors);
    }
}

fn validate_affinity(affinity: &Affinity, errors: &mut Vec<FieldError>) {
    if let Some(rules) = &affinity.node_affinity {
        let path = "spec.affinity.nodeAffinity";
        for (index, term) in rules
            .required
            .iter()
            .flat_map(NodeSelector::terms)
            .enumerate()
        {
            node_term(
                term,
                &format!("{path}.{REQUIRED}.nodeSelectorTerms[{index}]"),
                errors,
            );
        }
        if rules
            .required
            .as_ref()
            .is_some_and(|required| required.terms().is_empty())
        {
            errors.push(FieldError::required(
                format!("{path}.{REQUIRED}.nodeSelectorTerms"),
                "must have at least one node selector term",
            ));
        }
        for (index, term) in rules.preferred.iter().enumerate() {
            let path = format!("{path}.{PREFERRED}[{index}]");
            weight(term.weight, &path, errors);
            node_term(&term.preference, &format!("{path}.preference"), errors);
        }
    }
    for (field, rules) in [
        ("podAffinity", &affinity.pod_affinity),
        ("podAntiAffinity", &affinity.pod_anti_affinity),
    ] {
        let Some(rules) = rules else { continue };
        for (index, term) in rules.required.iter().enumerate() {
            pod_term(
                term,
                &format!("spec.affinity.{field}.{REQUIRED}[{index}]"),
                errors,
            );
        }
        for (index, term) in rules.preferred.iter().enumerate() {
            let path = format!("spec.affinity.{field}.{PREFERRED}[{index}]");
            weight(term.weight, &path, errors);
            pod_term(
                &term.pod_affinity_term,
                &format!("{path}.podAffinityTerm"),
                errors,
            );
        }
    }
}
