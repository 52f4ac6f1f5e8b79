//! Plugins from kubernetes-sigs/scheduler-plugins. They are written from that project's source, and
//! no recording checks them.

mod allocatable;
mod coscheduling;

use crate::config::{Descriptor, Provenance};

#[doc(hidden)]
#[deprecated]
pub use crate::released::out_of_tree::*;

pub(crate) fn descriptors() -> [Descriptor; 2] {
    [coscheduling::descriptor(), allocatable::descriptor()].map(|mut plugin| {
        plugin.info.about += " Written from the source of kubernetes-sigs/scheduler-plugins, \
                              and not checked against recordings.";
        plugin.provenance(Provenance::OutOfTree)
    })
}
