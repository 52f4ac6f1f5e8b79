//! The plugins and extenders. Each decides from what the framework hands it, and none knows the
//! queue or the scheduler.

mod default_binder;
mod dynamic_resources;
mod extender_stub;
mod image_locality;
mod inter_pod_affinity;
mod node_affinity;
mod node_declared_features;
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
mod shape;
#[cfg(test)]
mod table;
mod taint_toleration;
mod volumes;
mod wording;

pub use extender_stub::ExtenderStub;
pub use node_resources::fit::fits;
pub use registry::Registry;
pub use scripted::{Script, stand_in_document};
pub(crate) use volumes::limits::csi_driver_of;
pub(crate) use wording::amount;

use crate::config::Descriptor;
use crate::features::Release;

/// Each in-tree plugin's descriptor, which is `None` on a release that does not have the plugin.
const IN_TREE: &[fn(Release) -> Option<Descriptor>] = &[
    scheduling_gates::descriptor,
    priority_sort::descriptor,
    node_unschedulable::descriptor,
    node_name::descriptor,
    taint_toleration::descriptor,
    node_affinity::descriptor,
    node_ports::descriptor,
    node_resources::fit::descriptor,
    volumes::restrictions::descriptor,
    volumes::in_tree_limits::descriptor::<0>,
    volumes::in_tree_limits::descriptor::<1>,
    volumes::in_tree_limits::descriptor::<2>,
    volumes::in_tree_limits::descriptor::<3>,
    volumes::limits::descriptor,
    volumes::binding::descriptor,
    volumes::zone::descriptor,
    pod_topology_spread::descriptor,
    inter_pod_affinity::descriptor,
    dynamic_resources::descriptor,
    preemption::descriptor,
    node_resources::balanced_allocation::descriptor,
    image_locality::descriptor,
    default_binder::descriptor,
    node_declared_features::descriptor,
    selector_spread::descriptor,
];

pub(crate) fn in_tree(release: Release) -> impl Iterator<Item = Descriptor> {
    IN_TREE.iter().filter_map(move |describe| describe(release))
}

/// What every plugin's file needs.
mod prelude {
    use crate::api::qualified_name_problems;
    pub use crate::api::{FieldError, Kind};
    pub use crate::base::{Point, Sym};
    pub use crate::cluster::{Action, Change, NodeInfo};
    pub use crate::config::Args;
    pub(crate) use crate::config::InTreeArgs;
    pub use crate::features::{Behaviour, Release};
    pub use crate::framework::*;
    pub use crate::trace::{Finding, Obstacle};

    pub fn in_range(path: impl Into<String>, value: i32, most: i32) -> Option<FieldError> {
        (!(0..=most).contains(&value))
            .then(|| FieldError::invalid(path, value, format!("not in valid range [0, {most}]")))
    }

    pub fn label_name(path: String, name: Sym) -> impl Iterator<Item = FieldError> {
        qualified_name_problems(&name)
            .into_iter()
            .map(move |why| FieldError::invalid(&path, name, why))
    }

    pub fn hint_takes_as_placed(cx: &Cx, pod: &crate::api::Pod) -> bool {
        let is_nominated = !pod.status.nominated_node_name.is_empty();
        pod.is_assigned() || is_nominated && cx.has(Behaviour::HintsCountNominatedPods)
    }

    /// A node's arrival and the updates in `precise`, or every update on the older releases.
    pub fn node_events(release: Release, precise: Action) -> Action {
        Action::ADD | precise | Action::UPDATE.when(release.has(Behaviour::AnyNodeUpdateWakes))
    }
}
