//! KubeSchedulerConfiguration: as written, then defaulted, validated and expanded.
//! Knows plugins only by their descriptors.

mod args;
mod catalog;
mod decode;
pub(crate) mod defaults;
mod expand;
mod raw;
mod resolve;
mod resolved;
mod upgrade;
mod validate;

pub use args::*;
pub(crate) use catalog::Factory;
pub(crate) use catalog::Ties;
pub use catalog::{Catalog, Descriptor, PluginInfo, Provenance, successor};
pub use decode::Written;
pub(crate) use decode::{check_args_schema, check_schema};
pub use expand::{Entry, Expansion, Origin};
pub use raw::{API_VERSION, Extender};
pub(crate) use raw::{CONFIG_KIND, Duration};
pub use resolved::{Config, Profile};
pub use upgrade::Upgraded;
pub(crate) use upgrade::upgrade_with;

#[doc(hidden)]
#[deprecated]
pub use crate::released::config::*;
