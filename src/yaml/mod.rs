//! YAML and JSON: one reader that keeps positions, typed values decoded from its trees, and one
//! editor that keeps comments. Knows no Kubernetes kind.

mod cutter;
mod decode;
mod edit;
mod embedded;
mod events;
mod json;
mod layout;
mod lists;
mod printed;
mod read;
mod scalar;
mod splice;
mod split;
mod tree;
mod value;
mod write;

pub use cutter::{CUT_OFF, Cut, Cutter};
pub(crate) use cutter::{LOGS_END, LOGS_START};
pub use decode::{DecodeError, Oddity, UnknownField, decode};
pub use edit::apply;
pub(crate) use edit::{Change, Editor, Path, path};
pub use embedded::Embedded;
pub(crate) use layout::comments;
pub(crate) use printed::read_printed;
pub use read::{is_json, read, read_json};
pub(crate) use read::{read_as_written, read_with_codes};
pub use split::continuation;
pub(crate) use split::{append, documents, kind};
pub use value::{Data, Entry, Value, merge_patch};
pub use write::to_yaml;
pub(crate) use write::{block, flow};
