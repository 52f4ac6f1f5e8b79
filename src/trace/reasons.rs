//! The figures behind one attempt's rejections and scores, as the plugins give them.

use serde::{Deserialize, Serialize, Serializer};

use crate::api::{PersistentVolumeClaim, Quantity, Taint};
use crate::base::{Span, Sym};

/// All that stands between the pod and one node.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub node: Sym,
    /// In call order. Never empty.
    pub objections: Vec<Objection>,
}

impl Refusal {
    /// Upstream has one message for all taints, and one for all selectors, so the findings decide.
    pub(crate) fn has_same_cause(&self, other: &Self) -> bool {
        let mut pairs = self.objections.iter().zip(&other.objections);
        self.objections.len() == other.objections.len() && pairs.all(|(a, b)| a.is_like(b))
    }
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

impl Objection {
    /// The message for a storage obstacle names its cause already.
    fn obstacles(&self) -> impl Iterator<Item = &Obstacle> {
        let all = self.findings.iter().filter_map(|it| it.obstacle.as_deref());
        all.filter(|obstacle| !matches!(obstacle, Obstacle::Storage(_)))
    }

    fn is_like(&self, other: &Self) -> bool {
        let includes = |a: &Self, b: &Self| {
            (b.obstacles()).all(|theirs| a.obstacles().any(|ours| ours.is_like(theirs)))
        };
        let lacks_figures = self.findings.is_empty() || other.findings.is_empty();
        (self.by, &self.reason) == (other.by, &other.reason)
            && (lacks_figures || includes(self, other) && includes(other, self))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Such as "needs 2 cpu; worker-2 has 1400m free of 4".
    pub text: String,
    /// Fixes are made from it, and nodes are grouped by it.
    #[serde(serialize_with = "unless_about_storage")]
    pub obstacle: Option<Box<Obstacle>>,
}

/// A storage obstacle holds whole claims, and only the engine has a use for it.
fn unless_about_storage<S: Serializer>(
    obstacle: &Option<Box<Obstacle>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let kept = (obstacle.as_deref()).filter(|it| !matches!(it, Obstacle::Storage(_)));
    kept.serialize(serializer)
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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    #[serde(skip)]
    Storage(Storage),
}

impl Obstacle {
    /// Whether the same thing is in the way, by whatever amount.
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Shortage { resource: a, .. }, Self::Shortage { resource: b, .. }) => a == b,
            (Self::Spread { key: a, .. }, Self::Spread { key: b, .. }) => a == b,
            _ => self == other,
        }
    }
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
