//! Bounds on input, each above what real clusters bring: Kubernetes supports 5,000 nodes and
//! 150,000 pods. docs/inputs.md lists them.

/// For one file. Positions are 32-bit offsets.
pub const MAX_FILE_BYTES: usize = 3 << 30;
/// For all node templates together.
pub const MAX_TEMPLATE_NODES: usize = 50_000;
/// A template's node counts once more for each time that it is this large.
pub(crate) const TEMPLATE_NODE_BYTES: u64 = 8 << 10;
/// For the pods of all workloads together, with their records.
pub(crate) const MAX_MADE_POD_BYTES: u64 = 768 << 20;
/// For all workloads together, over a whole run.
pub const MAX_MADE_PODS: usize = 300_000;
pub const MAX_EVENTS: usize = 100_000;
/// How many pods and nodes the workloads' controllers may look at in one run.
pub const MAX_CONTROLLER_STEPS: usize = 50_000_000;
/// For one archive, once it is unpacked.
pub const MAX_UNPACKED_BYTES: usize = 1 << 30;
pub const MAX_PACKED_FILES: usize = 200_000;
/// How many devices one search may look at, for one pod on one node.
pub const MAX_DEVICE_SEARCH_STEPS: usize = 1_000_000;
