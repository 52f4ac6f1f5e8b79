//! What the `Scenario` document says: title, release, seed, events and expectations.

use crate::api::{Key, Kind, Object};
use crate::base::{SimTime, Span, Sym, sym};
use crate::features::Release;

#[derive(Debug, Default)]
pub struct ScenarioDocument {
    pub title: Option<String>,
    pub description: Option<String>,
    pub release: Release,
    /// False if `release` is only the default.
    pub names_release: bool,
    pub seed: u64,
    /// The run lasts at least this long, even if nothing more can change.
    pub until: SimTime,
    /// By time, and then as written.
    pub events: Vec<Event>,
    pub expectations: Vec<Expectation>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub at: SimTime,
    pub operation: Operation,
    pub span: Span,
}

impl Event {
    pub fn creates(&self, kind: Kind, key: Key) -> bool {
        let is_it = |object: &Object| object.kind() == kind && object.metadata().key() == key;
        matches!(&self.operation, Operation::Create(object) if is_it(object))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    Create(Object),
    Patch(Kind, Key, serde_json::Value),
    Delete(Kind, Key),
}

/// In `Expectation::nodes`, for a workload that only has to be healthy.
pub(crate) const ANY_NODE: &str = "*";

#[derive(Debug)]
pub struct Expectation {
    /// `namespace/name`, or a workload's `Kind/namespace/name`.
    pub pod: Sym,
    /// Any of these will do. Empty means that the pod ends on no node.
    pub nodes: Vec<Sym>,
    pub span: Span,
}

/// A name with no namespace is in `default`.
pub(crate) fn full_pod_name(pod: &str) -> Sym {
    if pod.contains('/') {
        sym(pod)
    } else {
        sym(&format!("default/{pod}"))
    }
}
