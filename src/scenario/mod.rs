//! The model of a scenario: its objects, config and events, its side B and its what-if.

mod command;
mod document;
mod other_side;
mod profile_change;
mod what_if;

pub use command::Command;
pub(crate) use document::{ANY_NODE, full_pod_name};
pub use document::{Event, Expectation, Operation, ScenarioDocument};
pub use other_side::{DEFAULT_SEEDS, MAX_SEEDS, OtherSide};
pub use profile_change::ProfileChange;
pub use what_if::{WhatIf, belongs_to_its_node};

use crate::api::Object;
use crate::config::{Catalog, Config};
use crate::plugins::Registry;

pub struct Scenario {
    pub header: ScenarioDocument,
    pub config: Config,
    pub catalog: Catalog,
    pub registry: Registry,
    /// As the API server would store them: by kind, and then as written.
    pub objects: Vec<Object>,
    pub other_side: Option<OtherSide>,
    /// With the manifests to apply. What it does before time 0 is done to `objects` already.
    pub what_if: Option<WhatIf>,
}

#[doc(hidden)]
#[deprecated]
pub use crate::released::scenario::*;
