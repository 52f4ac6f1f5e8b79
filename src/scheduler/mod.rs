//! kube-scheduler: its cache, its queue, and the scheduling and binding cycles between them.
//! Knows nothing of scenarios or controllers. What it wants of them, it leaves in its outbox.

mod assumed;
mod attempt;
mod binding;
mod event_handlers;
mod eviction;
mod folding;
mod journal;
mod known_bugs;
mod kube_scheduler;
mod own_writes;
mod probe;
mod resource_claims;
mod retries;
mod schedule_pod;
mod search;
mod verdicts;

pub(crate) use assumed::BindingTimer;
pub use binding::{Binding, BindingFailure};
pub(crate) use event_handlers::Cause;
pub(crate) use journal::Journal;
pub use journal::Scored;
pub(crate) use kube_scheduler::{KubeScheduler, Output, Profiles};
pub use schedule_pod::{Choice, Scheduler, SchedulingFailure};
pub use search::num_feasible_nodes_to_find;

#[doc(hidden)]
#[deprecated]
pub use crate::released::scheduler::*;
