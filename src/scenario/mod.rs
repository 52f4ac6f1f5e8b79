//! From text to objects and events, and the forms in which that text travels.

mod claims;
mod clutter;
mod extensions;
mod header;
pub mod link;
mod load;
mod node_template;
mod objects;
pub mod panes;
pub mod redact;
mod slips;
mod upgrade;
mod wrappers;

pub use header::{Event, Expectation, Header, Operation};
pub use load::{Options, Scenario, load};
pub use objects::read_object;
