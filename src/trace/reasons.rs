//! The figures behind one attempt's rejections and scores, as the plugins give them.

use serde::{Deserialize, Serialize};

use crate::api::{PersistentVolumeClaim, Quantity, Taint};
use crate::base::{Span, Sym};

/// All that stands between the pod and one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub node: Sym,
    /// In call order. Never empty.
    pub objections: Vec<Objection>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Objection {
    pub by: Sym,
    /// In upstream's words.
    pub reason: String,
    /// False if kube-scheduler had already rejected the node, and so never asked.
    pub called: bool,
    /// Filled in for the nearest misses, by the plugins that have figures to give.
    pub findings: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Such as "needs 2 cpu; worker-2 has 1400m free of 4".
    pub text: String,
    /// Stays with the engine, which makes fixes from it.
    #[serde(skip)]
    pub obstacle: Option<Box<Obstacle>>,
}

impl Finding {
    pub fn new(text: String, obstacle: impl Into<Option<Obstacle>>) -> Self {
        Self {
            text,
            obstacle: obstacle.into().map(Box::new),
        }
    }
}

/// What would have to change for a finding to go away.
#[derive(Clone, Debug, PartialEq)]
pub enum Obstacle {
    Cordon,
    Taint(Taint),
    /// In millicores for cpu, and else in whole units. `pods` is a resource here.
    Shortage {
        resource: Sym,
        missing: i64,
        allocatable: i64,
    },
    NodeSelector {
        key: Sym,
        value: Sym,
    },
    NodeAffinity,
    HostPort(i32),
    /// The spread constraint on `key` would need this `maxSkew`, or the node lacks the label.
    Spread {
        key: Sym,
        skew: Option<i32>,
    },
    PodAffinity,
    PodAntiAffinity,
    Storage(Storage),
}

/// Each span is that of the name of the object that would have to change.
#[derive(Clone, Debug, PartialEq)]
pub enum Storage {
    /// The pod names a claim that does not exist, and `meant` does.
    Misspelt { claim: Sym, meant: Sym },
    /// The claim waits for a provisioner. `class` is its class, if that binds at once.
    Immediate {
        claim: Box<PersistentVolumeClaim>,
        class: Option<(Sym, Span)>,
    },
    /// The node has no volume for the claim, but could give one of the size `largest`.
    NoVolume {
        claim: Box<PersistentVolumeClaim>,
        largest: Option<Quantity>,
    },
    /// The volume can be reached from a node with these labels.
    Elsewhere(Vec<(Sym, Sym)>),
    /// The CSINode's driver at `index` would need this `count`.
    AttachLimit {
        csi_node: Option<Span>,
        index: usize,
        count: usize,
    },
    /// Another pod holds this ReadWriteOncePod claim.
    Held { claim: Sym, span: Option<Span> },
}

impl From<Storage> for Option<Obstacle> {
    fn from(storage: Storage) -> Self {
        Some(Obstacle::Storage(storage))
    }
}

/// How one node's scores came about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Working {
    pub node: Sym,
    /// The steps from inputs to the normalised score. Parallel to `AttemptDetail::scorers`.
    pub steps: Vec<Vec<String>>,
}

/// A RequestedToCapacityRatio shape, with both axes from 0 to 100.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub shape: Vec<CurvePoint>,
    /// One for each scored resource of each node.
    pub marks: Vec<CurvePoint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CurvePoint {
    pub label: String,
    pub utilization: i64,
    pub score: i64,
}
