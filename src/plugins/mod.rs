//! The plugins and extenders. Each decides from what the framework hands it, and none knows the
//! queue or the scheduler.

mod default_binder;
mod dynamic_resources;
mod extender_stub;
mod image_locality;
mod inter_pod_affinity;
mod node_affinity;
mod node_name;
mod node_ports;
mod node_resources;
mod node_unschedulable;

pub mod out_of_tree;
mod pod_topology_spread;
mod preemption;
mod priority_sort;
mod registry;
mod scheduling_gates;
mod scripted;
mod selector_spread;
mod taint_toleration;
mod volumes;
mod wording;

pub use extender_stub::ExtenderStub;
pub use node_resources::fits;
pub use registry::Registry;
pub use scripted::{Script, stand_in_document};

/// What every plugin's file needs.
mod prelude {
    pub use crate::api::Kind;
    pub use crate::base::Sym;
    pub use crate::cluster::{Action, Change, NodeInfo};
    pub use crate::features::{Behaviour, Release};
    pub use crate::framework::*;
    pub use crate::trace::{Finding, Obstacle};

    /// A node's arrival and the updates in `precise`, or every update on the older releases.
    pub fn node_events(release: Release, precise: Action) -> Action {
        Action::ADD | precise | Action::UPDATE.when(release.has(Behaviour::AnyNodeUpdateWakes))
    }
}
