//! The scheduling framework: what a plugin is, and how a profile's plugins are called.
//! Knows no particular plugin.

mod cycle;
mod descriptor;
mod diagnosis;
mod erased;
mod explain;
mod extender;
mod lens;
mod per_node;
mod plugin;
mod profile;
mod random;
mod scoring;
mod status;

pub use crate::config::Descriptor;
pub use cycle::{Cycle, Narrowing};
pub use diagnosis::{Diagnosis, NodeRejection};
pub use erased::AnyPlugin;
pub use explain::{NODES_WITH_FIGURES, ScoredNode};
pub use extender::{EXTENDER, Extender};
pub use lens::Lens;
pub use per_node::PerNode;
pub use plugin::*;
pub use profile::Framework;
pub use random::Random;
pub use scoring::{MAX_NODE_SCORE, ScoreTable, normalize_by_maximum, share_of};
pub use status::*;
