//! From text, large files and pasted forms to a scenario that is ready to run.

pub mod apply;
mod assemble;
pub(crate) mod documents;
pub mod dump;
mod extensions;
mod feature_gates;
pub mod fields;
mod files;
pub(crate) mod kinds;
mod loader;
mod manifests;
pub(crate) mod node_template;
pub(crate) mod objects;
pub(crate) mod other_workloads;
pub(crate) mod own_documents;
pub mod panes;
pub(crate) mod pasted;
pub(crate) mod pools;
mod scenario_document;
mod strategic_merge;
pub(crate) mod wrappers;

pub use files::{load, load_other_side};
pub use loader::{Loader, Options};
pub use objects::read_object;
pub(crate) use scenario_document::events_of;
pub(crate) use strategic_merge::{difference, merge_key};
