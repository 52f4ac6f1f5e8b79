//! The plugins that weigh requests against allocatable. Upstream: `plugins/noderesources`.

mod balanced_allocation;
mod explain;
mod fit;
mod strategy;
mod usage;

pub use balanced_allocation::BalancedAllocation;
pub use fit::{Fit, fits};
