//! From text, large files and pasted forms to a scenario that is ready to run.

mod admitted;
pub mod apply;
pub mod archive;
mod assemble;
pub(crate) mod documents;
pub mod dump;
pub mod evidence;
#[cfg(all(test, not(target_arch = "wasm32")))]
pub(crate) mod examples;
mod extensions;
mod feature_gates;
pub mod fields;
mod files;
pub mod forms;
mod fragments;
mod incomplete;
pub(crate) mod kinds;
mod loader;
mod manifests;
pub(crate) mod node_template;
pub(crate) mod objects;
pub(crate) mod other_workloads;
pub(crate) mod own_documents;
pub mod panes;
mod partial;
pub(crate) mod pasted;
pub(crate) mod pools;
mod scenario_document;
mod strategic_merge;
pub(crate) mod unknowns;
pub(crate) mod wrappers;

pub use files::{load, load_other_side};
pub use loader::{Loader, Options};
pub use objects::read_object;
pub use partial::gathered_kinds;
pub use pasted::text_of_file;
pub(crate) use scenario_document::events_of;
pub(crate) use strategic_merge::{difference, merge_key};
