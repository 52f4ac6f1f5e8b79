//! The four plugins that look at a pod's volumes.

mod binding;
mod binding_hints;
mod claims;
mod limits;
mod matching;
mod restrictions;
mod zone;

pub use binding::VolumeBinding;
pub use limits::{NodeVolumeLimits, uses_in_tree_disk};
pub use restrictions::VolumeRestrictions;
pub use zone::VolumeZone;
