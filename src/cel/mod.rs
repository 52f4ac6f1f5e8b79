//! CEL as Kubernetes has it, at a bounded cost, for plugins and device selectors. The only module
//! that names the `cel` crate. Knows no extension point.

mod check;
pub(crate) mod device;
mod expression;
mod invariants;
mod library;
mod macros;
mod meter;
mod objects;
mod program;
mod record;
mod reply;
mod rewrite;
mod runtime;
mod tree;

pub use expression::Expression;
pub use objects::{Variable, node_json, pod_json};
pub use reply::Reply;
pub use runtime::Runtime;

/// What an expression is for. Both have the same libraries.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Dialect {
    /// Exactly Kubernetes' language: a quantity has a type of its own, and no operators.
    DeviceSelector,
    /// A quantity is a number, ints mix with doubles, and there are functions that make a status.
    Plugin,
}
