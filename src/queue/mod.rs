//! Pending pods: active, backing off or unschedulable, and the rules that move them.
//! Upstream: `backend/queue`. Knows nothing of how a pod is scheduled.

mod heap;
mod offer;
mod queued_pod;
mod queues;
mod requeue;
mod unschedulable;

pub(crate) use offer::{Audience, MAX_LISTED_PODS, Offered};
pub use queued_pod::QueuedPod;
pub use queues::{Move, Now, Queue};
pub use requeue::Decision;
