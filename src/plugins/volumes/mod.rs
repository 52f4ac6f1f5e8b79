//! The plugins that look at a pod's volumes.

pub mod binding;
mod binding_findings;
mod binding_hints;
mod capacity_score;
mod claims;
pub mod in_tree_limits;
pub mod limits;
mod matching;
pub mod restrictions;
pub mod zone;
