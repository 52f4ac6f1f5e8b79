//! KubeSchedulerConfiguration: as written, then defaulted, validated and expanded.
//! Knows plugins only by name and extension points.

mod args;
mod args_validation;
mod catalog;
mod decode;
pub(crate) mod defaults;
mod expand;
mod raw;
mod resolve;
mod upgrade;
mod validate;

pub use args::*;
pub use catalog::{Catalog, PluginInfo, Provenance, successor};
pub use decode::{API_VERSION, Written};
pub(crate) use decode::{check_args_schema, check_schema};
pub use expand::{Entry, Expansion, Origin};
pub use raw::Extender;
pub use resolve::{Config, Profile};
pub use upgrade::{Upgraded, upgrade};
