//! CEL expressions over the cluster, at a bounded cost. The only module that names the `cel` crate.
//! Knows no extension point.

mod compile;
mod functions;
mod meter;
mod objects;
mod reply;
mod runtime;

pub use compile::Expression;
pub use objects::{Variable, node_json, pod_json};
pub use reply::Reply;
pub use runtime::Runtime;
