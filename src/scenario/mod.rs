//! From text to objects and events, and the forms in which that text travels.

mod assemble;
mod claims;
pub(crate) mod clutter;
pub(crate) mod documents;
pub mod dump;
mod extensions;
pub mod fields;
mod header;
mod load;
mod loader;
pub(crate) mod node_template;
pub(crate) mod objects;
pub(crate) mod other_side;
pub mod panes;
mod slips;
mod upgrade;
mod what_if;
pub(crate) mod wrappers;

pub use claims::volume_for;
pub use documents::NEEDS_SCRIPTS;
pub use header::{Event, Expectation, Header, Operation};
pub use load::{Options, Scenario, load, load_other_side};
pub use loader::Loader;
pub use objects::read_object;
pub use other_side::{DEFAULT_SEEDS, MAX_SEEDS, OtherSide};
pub use what_if::{WhatIf, belongs_to_its_node};

#[doc(hidden)]
#[deprecated]
pub use crate::released::scenario::*;
