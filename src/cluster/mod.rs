//! The scheduler's picture of the cluster: nodes with their pods, node order, and indexes.
//! Knows no plugin.

mod change;
mod compute;
mod device_index;
mod label_table;
mod movements;
mod node_devices;
mod node_info;
mod node_tree;
mod pod_info;
mod pod_table;
mod state;
mod tally;
mod topology;

pub use change::{Action, Change};
pub use compute::{Compute, EXACT_BELOW, Pair, whole_percent, whole_score};
pub use label_table::LabelTable;
pub(crate) use node_devices::{NodeDevices, PoolDevice};
pub use node_info::{NodeId, NodeInfo};
pub(crate) use node_tree::zone_key;
pub use pod_info::{AffinityTerm, HostPort, PodInfo, PodMatcher, TermKind};
pub use state::{Cluster, ImageState};
pub use tally::{Census, Tally};
pub use topology::{Domains, NodeScope};
