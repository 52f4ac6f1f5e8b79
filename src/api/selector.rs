//! Label selectors and node selectors.

use serde::{Deserialize, Serialize};

use super::field_error::{FieldError, label_value_problems, qualified_name_problems};
use super::{Labels, Node};
use crate::base::Sym;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Requirement {
    pub key: Sym,
    pub operator: Operator,
    #[serde(skip_serializing_if = "Requirement::has_none")]
    values: Option<Vec<Sym>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "Sym", into = "Sym")]
pub enum Operator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
    Gt,
    Lt,
    /// Kept so that validation can refuse it in upstream's words.
    Unknown(Sym),
    #[default]
    Missing,
}

const OPERATORS: [(&str, Operator); 7] = [
    ("In", Operator::In),
    ("NotIn", Operator::NotIn),
    ("Exists", Operator::Exists),
    ("DoesNotExist", Operator::DoesNotExist),
    ("Gt", Operator::Gt),
    ("Lt", Operator::Lt),
    ("", Operator::Missing),
];

impl From<Sym> for Operator {
    fn from(text: Sym) -> Self {
        OPERATORS
            .iter()
            .find(|(name, _)| text == *name)
            .map_or(Self::Unknown(text), |&(_, known)| known)
    }
}

impl From<Operator> for Sym {
    fn from(operator: Operator) -> Sym {
        match operator {
            Operator::Unknown(text) => text,
            _ => OPERATORS
                .iter()
                .find(|(_, known)| *known == operator)
                .map_or("", |(name, _)| name)
                .into(),
        }
    }
}

impl Requirement {
    pub fn new(key: Sym, operator: Operator, value: Sym) -> Self {
        Self {
            key,
            operator,
            values: Some(vec![value]),
        }
    }

    pub fn values(&self) -> &[Sym] {
        self.values.as_deref().unwrap_or_default()
    }

    fn has_none(values: &Option<Vec<Sym>>) -> bool {
        values.as_ref().is_none_or(Vec::is_empty)
    }

    #[inline(always)]
    fn accepts(&self, found: Option<Sym>) -> bool {
        let numbers = || {
            Some((
                found?.parse::<i64>().ok()?,
                self.values().first()?.parse::<i64>().ok()?,
            ))
        };
        match self.operator {
            Operator::In => found.is_some_and(|value| self.values().contains(&value)),
            Operator::NotIn => !found.is_some_and(|value| self.values().contains(&value)),
            Operator::Exists => found.is_some(),
            Operator::DoesNotExist => found.is_none(),
            Operator::Gt => numbers().is_some_and(|(value, bound)| value > bound),
            Operator::Lt => numbers().is_some_and(|(value, bound)| value < bound),
            Operator::Unknown(_) | Operator::Missing => false,
        }
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.accepts(labels.get(self.key).copied())
    }

    /// What upstream's `labels.NewRequirement` would refuse.
    pub fn problems(&self, path: &str) -> Vec<FieldError> {
        let mut errors = Vec::new();
        let at = |field: &str| format!("{path}.{field}");
        if matches!(self.operator, Operator::Unknown(_) | Operator::Missing) {
            let supported = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];
            return vec![FieldError::unsupported(
                at("operator"),
                &Into::<Sym>::into(self.operator),
                &supported,
            )];
        }
        if let problems @ [_, ..] = qualified_name_problems(&self.key).as_slice() {
            errors.push(FieldError::invalid(
                at("key"),
                self.key,
                problems.join("; "),
            ));
        }
        let arity = match (self.operator, self.values().len()) {
            (Operator::In | Operator::NotIn, 0) => {
                Some("for 'in', 'notin' operators, values set can't be empty")
            }
            (Operator::Exists | Operator::DoesNotExist, 1..) => {
                Some("values set must be empty for exists and does not exist")
            }
            (Operator::Gt | Operator::Lt, 0 | 2..) => {
                Some("for 'Gt', 'Lt' operators, exactly one value is required")
            }
            _ => None,
        };
        errors.extend(arity.map(|why| FieldError::invalid(at("values"), &self.values, why)));
        for (index, value) in self.values().iter().enumerate() {
            if matches!(self.operator, Operator::Gt | Operator::Lt) && value.parse::<i64>().is_err()
            {
                let why = "for 'Gt', 'Lt' operators, the value must be an integer";
                errors.push(FieldError::invalid(
                    at(&format!("values[{index}]")),
                    value,
                    why,
                ));
            }
        }
        for (index, value) in self.values().iter().enumerate() {
            if let problems @ [_, ..] = label_value_problems(value).as_slice() {
                let path = at(&format!("values[{index}][{}]", self.key));
                errors.push(FieldError::invalid(path, value, problems.join("; ")));
            }
        }
        errors
    }

    fn field_problem(&self, path: &str) -> Option<FieldError> {
        match self.operator {
            Operator::In | Operator::NotIn => (self.values().len() != 1).then(|| {
                FieldError::invalid(
                    format!("{path}.values"),
                    &self.values,
                    "must have one element",
                )
            }),
            other => Some(FieldError::unsupported(
                format!("{path}.operator"),
                &Into::<Sym>::into(other),
                &["In", "NotIn"],
            )),
        }
    }
}

/// An empty selector matches everything. Where one is optional, its absence matches nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LabelSelector {
    pub match_labels: Labels,
    pub match_expressions: Vec<Requirement>,
}

impl LabelSelector {
    /// Labels that everything it selects has.
    pub fn required_labels(&self) -> impl Iterator<Item = (Sym, Sym)> {
        let rules = self.match_expressions.iter();
        let single = rules.filter_map(|rule| match (rule.operator, rule.values()) {
            (Operator::In, &[value]) => Some((rule.key, value)),
            _ => None,
        });
        let labels = self.match_labels.iter();
        labels.map(|(key, &value)| (key, value)).chain(single)
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        labels.includes(&self.match_labels)
            && self
                .match_expressions
                .iter()
                .all(|rule| rule.matches(labels))
    }

    pub fn is_empty(&self) -> bool {
        self.match_labels.is_empty() && self.match_expressions.is_empty()
    }

    /// Also requires each of `keys` to be (or not to be) what it is in `labels`, if it is there.
    pub fn require_keys(&mut self, keys: &[Sym], operator: Operator, labels: &Labels) {
        for (key, &value) in keys.iter().filter_map(|&key| Some((key, labels.get(key)?))) {
            let rule = Requirement::new(key, operator, value);
            if !self.match_expressions.contains(&rule) {
                self.match_expressions.push(rule);
            }
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSelector {
    node_selector_terms: Option<Vec<NodeSelectorTerm>>,
}

impl NodeSelector {
    pub fn new(terms: Vec<NodeSelectorTerm>) -> Self {
        Self {
            node_selector_terms: Some(terms),
        }
    }

    pub fn terms(&self) -> &[NodeSelectorTerm] {
        self.node_selector_terms.as_deref().unwrap_or_default()
    }

    pub fn matches(&self, node: &Node) -> bool {
        self.matches_by(node, |key| node.metadata.label(key))
    }

    /// As `matches`, with the node's labels looked up by `label`.
    #[inline(always)]
    pub fn matches_by(&self, node: &Node, label: impl Fn(Sym) -> Option<Sym> + Copy) -> bool {
        self.terms().iter().any(|term| term.matches_by(node, label))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSelectorTerm {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub match_expressions: Vec<Requirement>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub match_fields: Vec<Requirement>,
}

impl NodeSelectorTerm {
    pub fn matches(&self, node: &Node) -> bool {
        self.matches_by(node, |key| node.metadata.label(key))
    }

    pub fn label_keys(&self) -> impl Iterator<Item = Sym> {
        self.match_expressions.iter().map(|rule| rule.key)
    }

    /// An empty term matches no node.
    #[inline(always)]
    pub fn matches_by(&self, node: &Node, label: impl Fn(Sym) -> Option<Sym>) -> bool {
        let field = |key: Sym| {
            if key == "metadata.name" {
                node.metadata.name
            } else {
                Sym::default()
            }
        };
        !(self.match_expressions.is_empty() && self.match_fields.is_empty())
            && self
                .match_expressions
                .iter()
                .all(|rule| rule.accepts(label(rule.key)))
            && self
                .match_fields
                .iter()
                .all(|rule| rule.accepts(Some(field(rule.key))))
    }

    pub fn problems(&self, path: &str) -> Vec<FieldError> {
        let expressions = self.match_expressions.iter().enumerate();
        let fields = self.match_fields.iter().enumerate();
        expressions
            .flat_map(|(index, rule)| rule.problems(&format!("{path}.matchExpressions[{index}]")))
            .chain(fields.filter_map(|(index, rule)| {
                rule.field_problem(&format!("{path}.matchFields[{index}]"))
            }))
            .collect()
    }
}
