//! Objects that the API server refuses, though the scheduler could work with them.

use serde_json::Value as Json;

use super::{
    FieldError, Kind, Object, Store, limit_range, namespace_node_selector, strict_validation,
};
use crate::features::{Behaviour, Release};

/// One reason for which the API server refuses an object.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub error: FieldError,
    /// An admission plugin forbids the object, which is valid in itself.
    pub is_forbidden: bool,
    pub mend: Option<Mend>,
}

/// One change to the object that does away with a refusal.
#[derive(Clone, Debug)]
pub(crate) struct Mend {
    pub label: String,
    /// Keys and indexes, from the top of the object.
    pub path: Vec<String>,
    /// Null removes the field.
    pub value: Json,
}

impl From<FieldError> for Refusal {
    fn from(error: FieldError) -> Self {
        Self {
            error,
            is_forbidden: false,
            mend: None,
        }
    }
}

impl Refusal {
    pub fn forbidden(path: impl Into<String>, why: impl Into<String>) -> Self {
        Self {
            is_forbidden: true,
            ..FieldError::new(path, why).into()
        }
    }

    /// `parent` is a path such as `spec.containers[0]`. `key` may have dots of its own.
    pub(super) fn mended(
        self,
        label: String,
        parent: &str,
        key: &str,
        value: impl Into<Json>,
    ) -> Self {
        let steps = parent
            .split(['.', '[', ']'])
            .filter(|step| !step.is_empty());
        let (path, value) = (
            steps.chain([key]).map(str::to_owned).collect(),
            value.into(),
        );
        Self {
            mend: Some(Mend { label, path, value }),
            ..self
        }
    }

    /// The API server's whole answer. The refusals are all of one sort, as [`refusals`] gives them.
    pub fn message(all: &[Self], kind: Kind, name: &str) -> String {
        let words = |it: &Self| match it.is_forbidden {
            true => it.error.problem.clone(),
            false => it.error.to_string(),
        };
        let distinct: indexmap::IndexSet<_> = all.iter().map(words).collect();
        let why = match Vec::from_iter(distinct).as_slice() {
            [only] => only.clone(),
            several => format!("[{}]", several.join(", ")),
        };
        let is_named = !name.is_empty();
        let name = super::field_error::json(name);
        match all.iter().any(|it| it.is_forbidden) {
            true if !is_named => format!("{} is forbidden: {why}", kind.resource()),
            true => format!("{} {name} is forbidden: {why}", kind.resource()),
            false => format!("{} {name} is invalid: {why}", kind.qualified(kind.name())),
        }
    }
}

/// For an object that has been through [`admit`](super::admit). Quotas are not looked at. The API
/// server stops at the first of its steps that refuses, and so does this.
pub(crate) fn refusals(object: &Object, store: &Store, release: Release) -> Vec<Refusal> {
    if let Object::Pod(pod) = object
        && release.has(Behaviour::PodNodeSelector)
        && let of_namespace = namespace_node_selector(pod.metadata.namespace, store)
        && !pod.spec.node_selector.includes(&of_namespace)
    {
        let why = "pod node label selector conflicts with its namespace node label selector";
        return vec![Refusal::forbidden("spec.nodeSelector", why)];
    }
    let mut invalid = strict_validation::check(object);
    invalid.extend(super::strict_devices::check(object, store, release));
    match invalid {
        invalid if invalid.is_empty() => limit_range::check(object, store, release),
        invalid => invalid,
    }
}
