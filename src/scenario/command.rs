//! What someone does to a running cluster that is more than one write.

use super::Event;
use crate::base::Sym;

/// A run plays each command once the cluster has come to rest after the one before it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Command {
    /// The writes of one `kubectl apply`, as [`crate::load::apply::operation`] works them out.
    /// Their times do not count.
    Apply(Vec<Event>),
    /// The nodes of these zones stop answering.
    FailZones(Vec<Sym>),
    /// One `kubectl drain` of these nodes.
    Drain {
        nodes: Vec<Sym>,
        ignore_budgets: bool,
    },
    /// Creates again the evicted pods that have no controller, to show where they would go.
    RecreateBarePods,
}
