//! The scheduling cycle and the binding cycle, for one pod. Upstream: `schedule_one.go`.
//! Reads the cluster and returns decisions; changes nothing.

mod binding;
mod schedule_pod;
mod search;
mod verdicts;

pub use binding::{Binding, Setback};
pub use schedule_pod::{Choice, Miss, Scheduler};
pub use search::num_feasible_nodes_to_find;
