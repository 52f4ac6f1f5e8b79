//! The API server's rules on affinity and spreading, which the scheduler does not need to hold.

use super::field_error::dns_label_problems;
use super::strict_validation::{label_key, labels, malformed};
use super::validation::malformed_values;
use super::*;

pub(super) fn check(spec: &PodSpec, path: &str, found: &mut Vec<Refusal>) {
    let terms = spec
        .required_node_affinity()
        .into_iter()
        .flat_map(NodeSelector::terms);
    for (index, term) in terms.enumerate() {
        let path = format!("{path}.affinity.nodeAffinity.{REQUIRED}.nodeSelectorTerms[{index}]");
        node_term(term, &path, found);
    }
    let affinity = spec.affinity.iter();
    let sides = affinity.flat_map(|it| {
        [
            ("podAffinity", &it.pod_affinity),
            ("podAntiAffinity", &it.pod_anti_affinity),
        ]
    });
    for (field, rules) in sides.filter_map(|(field, rules)| Some((field, rules.as_ref()?))) {
        for (index, term) in rules.required.iter().enumerate() {
            pod_term(
                term,
                &format!("{path}.affinity.{field}.{REQUIRED}[{index}]"),
                found,
            );
        }
        for (index, term) in rules.preferred.iter().enumerate() {
            let path = format!("{path}.affinity.{field}.{PREFERRED}[{index}].podAffinityTerm");
            pod_term(&term.pod_affinity_term, &path, found);
        }
    }
    let mut later = spec.topology_spread_constraints.iter();
    for index in 0..later.len() {
        if let Some(constraint) = later.next() {
            let path = format!("{path}.topologySpreadConstraints[{index}]");
            spreading(constraint, later.as_slice(), &path, found);
        }
    }
}

fn node_term(term: &NodeSelectorTerm, path: &str, found: &mut Vec<Refusal>) {
    for (index, rule) in term.match_expressions.iter().enumerate() {
        let errors = malformed_values(rule, &format!("{path}.matchExpressions[{index}]"));
        found.extend(errors.into_iter().map(Refusal::from));
    }
    for (index, rule) in term.match_fields.iter().enumerate() {
        if rule.key != "metadata.name" {
            let path = format!("{path}.matchFields[{index}].key");
            found.push(malformed(
                &path,
                &rule.key,
                "not a valid field selector key",
            ));
        }
    }
}

fn selector(selector: Option<&LabelSelector>, owner: &str, found: &mut Vec<Refusal>) {
    if let Some(selector) = selector {
        let path = format!("{owner}.labelSelector.matchLabels");
        labels(&selector.match_labels, &path, &path, found);
    }
}

fn pod_term(term: &PodAffinityTerm, path: &str, found: &mut Vec<Refusal>) {
    selector(term.label_selector.as_ref(), path, found);
    for namespace in &term.namespaces {
        let problems = dns_label_problems(namespace).into_iter();
        found.extend(problems.map(|why| malformed(&format!("{path}.namespace"), namespace, why)));
    }
    label_key(&format!("{path}.topologyKey"), term.topology_key, found);
}

fn spreading(
    constraint: &TopologySpreadConstraint,
    later: &[TopologySpreadConstraint],
    path: &str,
    found: &mut Vec<Refusal>,
) {
    let pair = |it: &TopologySpreadConstraint| (it.topology_key, it.when_unsatisfiable);
    let (key, action) = pair(constraint);
    if later.iter().any(|it| pair(it) == (key, action)) {
        let path = format!("{path}.{{topologyKey, whenUnsatisfiable}}");
        found.push(FieldError::duplicate(path, format!("{{{key}, {action}}}")).into());
    }
    let why = match constraint.min_domains {
        Some(..=0) => Some("must be greater than zero".to_owned()),
        Some(_) if action != DO_NOT_SCHEDULE => Some(format!(
            "can only use minDomains if whenUnsatisfiable={DO_NOT_SCHEDULE}, not {action}"
        )),
        _ => None,
    };
    found.extend(why.map(|why| {
        let refusal = Refusal::from(FieldError::invalid(
            format!("{path}.minDomains"),
            constraint.min_domains,
            why,
        ));
        refusal.mended("Remove minDomains".to_owned(), path, "minDomains", ())
    }));
    let written = constraint.label_selector.as_ref();
    for (index, &key) in constraint.match_label_keys.iter().enumerate() {
        if written.is_some_and(|it| it.match_labels.contains(key)) {
            let why = "exists in both matchLabelKeys and labelSelector";
            found.push(malformed(&format!("{path}[{index}]"), &key, why));
        }
    }
    selector(written, path, found);
}
