//! The plugins that weigh requests against allocatable. Upstream: `plugins/noderesources`.

pub mod balanced_allocation;
mod explain;
pub mod fit;
mod strategy;
mod usage;
