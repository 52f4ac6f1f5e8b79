//! From text to objects and events, and the forms in which that text travels.

mod extensions;
mod header;
pub mod link;
mod load;
mod objects;
pub mod panes;
mod slips;
mod wrappers;

pub use header::{Event, Expectation, Header, Operation};
pub use load::{Options, Scenario, load};
pub use objects::read_object;
