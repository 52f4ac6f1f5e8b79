//! Amounts and selectors in words, for the plugins' explanations.

use crate::api::{LabelSelector, NodeSelectorTerm, Quantity, Requirement, ResourceName};
use crate::base::Sym;
use crate::cluster::PodMatcher;

pub fn resource(name: ResourceName) -> Sym {
    match name {
        ResourceName::Cpu => "cpu".into(),
        ResourceName::Memory => "memory".into(),
        ResourceName::EphemeralStorage => "ephemeral-storage".into(),
        ResourceName::Scalar(name) => name,
    }
}

/// Exact, except that an odd number of bytes is given in Mi to one decimal place.
pub fn amount(name: ResourceName, amount: i64) -> String {
    const MI: i64 = 1 << 20;
    match name {
        ResourceName::Cpu if amount % 1000 == 0 => (amount / 1000).to_string(),
        ResourceName::Cpu => format!("{amount}m"),
        ResourceName::Scalar(name) if !name.starts_with("hugepages-") => amount.to_string(),
        _ if amount > MI && amount % MI != 0 => format!("{:.1}Mi", amount as f64 / MI as f64),
        _ => Quantity::from_value(amount).to_string(),
    }
}

pub fn requirement(rule: &Requirement) -> String {
    let values: Vec<_> = rule.values().iter().map(Sym::as_str).collect();
    let operator: Sym = rule.operator.into();
    let head = format!("{} {operator}", rule.key);
    match values.as_slice() {
        [] => head,
        values => format!("{head} [{}]", values.join(", ")),
    }
}

pub fn node_term(term: &NodeSelectorTerm) -> String {
    let rules = term.match_expressions.iter().chain(&term.match_fields);
    rules.map(requirement).collect::<Vec<_>>().join(" and ")
}

/// Such as "pods with app=web".
pub fn pods(matcher: &PodMatcher) -> String {
    let describe = |selector: &LabelSelector| {
        let labels = selector.match_labels.iter();
        let labels = labels.map(|(key, value)| format!("{key}={value}"));
        let rules = labels.chain(selector.match_expressions.iter().map(requirement));
        rules.collect::<Vec<_>>().join(", ")
    };
    match &matcher.selector {
        None => "no pods (it has no labelSelector)".to_owned(),
        Some(selector) if selector.is_empty() => "pods with any labels".to_owned(),
        Some(selector) => format!("pods with {}", describe(selector)),
    }
}
