//! From text to objects and events, and the forms in which that text travels.

mod assemble;
mod claims;
mod clutter;
mod documents;
pub mod dump;
mod extensions;
pub mod fields;
mod header;
pub mod link;
mod load;
mod loader;
mod node_template;
mod objects;
mod other_side;
pub mod panes;
pub mod redact;
mod slips;
mod upgrade;
mod what_if;
mod wrappers;

pub use claims::volume_for;
pub use documents::NEEDS_SCRIPTS;
pub use header::{Event, Expectation, Header, Operation};
pub use load::{Options, Scenario, load, load_other_side};
pub use loader::Loader;
pub use objects::read_object;
pub use other_side::{DEFAULT_SEEDS, MAX_SEEDS, OtherSide};
pub use what_if::{WhatIf, belongs_to_its_node};
