//! The API server's validation of names, labels, taints and tolerations. Unlike the rules in
//! `validation.rs`, an object that breaks these can still be scheduled.

use serde_json::Value as Json;

use super::field_error::{dns_label_problems, subdomain_problems};
use super::strict_resources::{pod_level_resources, resources};
use super::*;
use crate::base::Sym;

pub(super) fn check(object: &Object) -> Vec<Refusal> {
    let (mut found, metadata) = (Vec::new(), object.metadata());
    let name_problems = match object.kind() {
        Kind::Namespace | Kind::Service | Kind::StatefulSet => dns_label_problems(&metadata.name),
        Kind::CSIDriver | Kind::PodDisruptionBudget => Vec::new(),
        _ => subdomain_problems(&metadata.name),
    };
    name(
        name_problems,
        ("metadata", "name"),
        metadata.name,
        &mut found,
    );
    if object.kind().is_namespaced() {
        let problems = dns_label_problems(&metadata.namespace);
        name(
            problems,
            ("metadata", "namespace"),
            metadata.namespace,
            &mut found,
        );
    }
    labels(
        &metadata.labels,
        "metadata.labels",
        "metadata.labels",
        &mut found,
    );
    match (object, object.pod_or_template()) {
        (Object::Node(node), _) => {
            taints(&node.spec.taints, &mut found);
            let amounts = node.status.allocatable.iter();
            for (name, amount) in
                amounts.filter(|(name, it)| !it.is_whole() && is_extended_resource(name))
            {
                let path = format!("status.allocatable.{name}");
                found.push(FieldError::invalid(path, amount, "must be an integer").into());
            }
        }
        (Object::PodDisruptionBudget(budget), _)
            if budget.spec.min_available.is_some() && budget.spec.max_unavailable.is_some() =>
        {
            let why = "Invalid value: minAvailable and maxUnavailable cannot be both set";
            found.push(FieldError::new("spec", why).into());
        }
        (Object::Pod(pod), _) => pod_spec(&pod.spec, "spec", &mut found),
        (_, Some(template)) => {
            if let Some(workload) = object.workload() {
                let path = "spec.selector.matchLabels";
                labels(&workload.spec.selector.match_labels, path, path, &mut found);
            }
            // Its pods get its name as a label.
            if object.kind() == Kind::Job && metadata.name.len() > 63 {
                found.push(malformed(
                    "spec.template.labels",
                    &metadata.name,
                    "must be no more than 63 characters",
                ));
            }
            let written_at = "spec.template.metadata.labels";
            labels(
                &template.metadata.labels,
                "spec.template.labels",
                written_at,
                &mut found,
            );
            pod_spec(&template.spec, "spec.template.spec", &mut found)
        }
        _ => {}
    }
    if let Object::Deployment(deployment) = object
        && let pace = &deployment.spec.strategy.rolling_update
        && [pace.max_surge, pace.max_unavailable]
            .iter()
            .all(|it| it.is_some_and(|it| it.rounded_up(1) == 0))
    {
        let (path, why) = (
            "spec.strategy.rollingUpdate.maxUnavailable",
            "may not be 0 when `maxSurge` is 0",
        );
        found.push(FieldError::invalid(path, pace.max_unavailable, why).into());
    }
    found
}

/// Fields that the API server requires, and that a fixture may well leave out.
pub(crate) fn missing_fields(object: &Object) -> Vec<Refusal> {
    let Some(pod) = object.pod_or_template() else {
        return Vec::new();
    };
    let spec = match object.kind() {
        Kind::Pod => "spec",
        _ => "spec.template.spec",
    };
    let mut paths = Vec::new();
    if object.kind() != Kind::Job
        && object
            .workload()
            .is_some_and(|it| it.spec.selector.is_empty())
    {
        paths.push("spec.selector".to_owned());
    }
    if pod.spec.containers.is_empty() {
        paths.push(format!("{spec}.containers"));
    }
    for (path, container) in containers(&pod.spec, spec) {
        let fields = [("name", container.name), ("image", container.image)].into_iter();
        let missing = fields.filter(|(_, value)| value.is_empty());
        paths.extend(missing.map(|(field, _)| format!("{path}.{field}")));
    }
    let required = |path| FieldError::required(path, "").into();
    paths.into_iter().map(required).collect()
}

/// Each with its path.
pub(super) fn containers<'a>(
    spec: &'a PodSpec,
    path: &'a str,
) -> impl Iterator<Item = (String, &'a Container)> {
    let lists = [
        ("containers", &spec.containers),
        ("initContainers", &spec.init_containers),
    ];
    lists.into_iter().flat_map(move |(field, list)| {
        (list.iter().enumerate()).map(move |(index, it)| (format!("{path}.{field}[{index}]"), it))
    })
}

/// With a hint that names a character which came in by copying from a document or a web page.
pub(super) fn malformed(path: &str, text: &str, why: impl std::fmt::Display) -> Refusal {
    let error = FieldError::invalid(path, text, why);
    let what = match text.chars().find(|c| !c.is_ascii()) {
        None => return error.into(),
        Some('\u{a0}' | '\u{202f}') => "a no-break space".to_owned(),
        Some('\u{2018}'..='\u{201f}') => {
            "smart quotes, which YAML does not take as quotes".to_owned()
        }
        Some('\u{2010}'..='\u{2015}') => "a typographic dash in place of a hyphen".to_owned(),
        Some(other) => format!("the character U+{:04X}", u32::from(other)),
    };
    error.hint(format!("it has {what}")).into()
}

/// The text with hyphens for what a name cannot have, and nothing of the sort at its ends.
fn cleaned(text: &str, also_allowed: &str) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || also_allowed.contains(c);
    let text = text.replace(|c| !is_allowed(c), "-");
    let text = text[..text.len().min(63)].trim_matches(|c: char| !c.is_ascii_alphanumeric());
    text.to_owned()
}

fn name(problems: Vec<&str>, (parent, key): (&str, &str), text: Sym, found: &mut Vec<Refusal>) {
    found.extend(problems.into_iter().map(|why| {
        let clean = cleaned(&text.to_lowercase(), "");
        let refusal = malformed(&format!("{parent}.{key}"), &text, why);
        refusal.mended(format!("Change to {clean}"), parent, key, clean)
    }));
}

fn label_value(path: &str, (parent, key): (&str, &str), value: Sym, why: &str) -> Refusal {
    let clean = cleaned(&value, "_.");
    malformed(path, &value, why).mended(format!("Change to {clean}"), parent, key, clean)
}

pub(super) fn label_key(path: &str, key: Sym, found: &mut Vec<Refusal>) {
    let problems = qualified_name_problems(&key).into_iter();
    found.extend(problems.map(|why| malformed(path, &key, why)));
}

/// The API server's `path` is not always the one at which the labels are written.
pub(super) fn labels(labels: &Labels, path: &str, written_at: &str, found: &mut Vec<Refusal>) {
    for (key, &value) in labels.iter() {
        label_key(path, key, found);
        let problems = label_value_problems(&value).into_iter();
        found.extend(problems.map(|why| label_value(path, (written_at, &key), value, why)));
    }
}

fn taints(taints: &[Taint], found: &mut Vec<Refusal>) {
    for (index, taint) in taints.iter().enumerate() {
        let path = format!("metadata.taints[{index}]");
        label_key(&format!("{path}.key"), taint.key, found);
        if let problems @ [_, ..] = label_value_problems(&taint.value).as_slice() {
            let (path, parent) = (format!("{path}.value"), format!("spec.taints[{index}]"));
            found.push(label_value(
                &path,
                (&parent, "value"),
                taint.value,
                &problems.join(";"),
            ));
        }
        if (taints[..index].iter()).any(|it| (it.key, it.effect) == (taint.key, taint.effect)) {
            let as_go_has_it = serde_json::json!({
                "Key": taint.key, "Value": taint.value, "Effect": taint.effect, "TimeAdded": null,
            });
            let mut error = FieldError::duplicate(path, as_go_has_it);
            error.problem += ": taints must be unique by key and effect pair";
            found.push(error.into());
        }
    }
}

fn pod_spec(spec: &PodSpec, path: &str, found: &mut Vec<Refusal>) {
    let mut names = Vec::new();
    for (path, container) in containers(spec, path) {
        if names.contains(&container.name) {
            found.push(FieldError::duplicate(format!("{path}.name"), container.name).into());
        } else if !container.name.is_empty() {
            names.push(container.name);
            name(
                dns_label_problems(&container.name),
                (&path, "name"),
                container.name,
                found,
            );
        }
        resources(&container.resources, &path, found);
    }
    resources(&spec.resources, path, found);
    pod_level_resources(spec, path, found);
    if !spec.node_name.is_empty() {
        let problems = subdomain_problems(&spec.node_name).into_iter();
        found.extend(
            problems.map(|why| malformed(&format!("{path}.nodeName"), &spec.node_name, why)),
        );
    }
    strict_placement::check(spec, path, found);
    if !spec.node_selector.is_empty() {
        let path = format!("{path}.nodeSelector");
        labels(&spec.node_selector, &path, &path, found);
    }
    for (index, it) in spec.tolerations.iter().enumerate() {
        toleration(it, || format!("{path}.tolerations[{index}]"), found);
    }
}

fn toleration(toleration: &Toleration, path: impl Fn() -> String, found: &mut Vec<Refusal>) {
    let at = |field| format!("{}.{field}", path());
    let without = |error: FieldError, field| {
        Refusal::from(error).mended(format!("Remove its {field}"), &path(), field, Json::Null)
    };
    if !toleration.key.is_empty() {
        label_key(&at("key"), toleration.key, found);
    }
    if toleration.toleration_seconds.is_some() && toleration.effect != TaintEffect::NoExecute {
        let why = "effect must be 'NoExecute' when `tolerationSeconds` is set";
        let error = FieldError::invalid(at("effect"), toleration.effect, why);
        found.push(without(error, "tolerationSeconds"));
    }
    let value = toleration.value;
    match (toleration.operator, label_value_problems(&value).as_slice()) {
        (TolerationOperator::Exists, _) if !value.is_empty() => {
            let why = "value must be empty when `operator` is 'Exists'";
            found.push(without(
                FieldError::invalid(at("operator"), value, why),
                "value",
            ));
        }
        (TolerationOperator::Equal, problems @ [_, ..]) => found.push(label_value(
            &at("operator"),
            (&path(), "value"),
            value,
            &problems.join(";"),
        )),
        _ => {}
    }
}
