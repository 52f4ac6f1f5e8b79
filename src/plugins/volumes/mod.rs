//! The plugins that look at a pod's volumes.

mod binding;
mod binding_findings;
mod binding_hints;
mod claims;
mod in_tree_limits;
mod limits;
mod matching;
mod restrictions;
mod zone;

pub use binding::VolumeBinding;
pub use in_tree_limits::InTreeLimits;
pub use limits::NodeVolumeLimits;
pub use restrictions::VolumeRestrictions;
pub use zone::VolumeZone;
