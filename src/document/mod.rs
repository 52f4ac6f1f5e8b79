//! YAML and JSON text as trees that remember their positions, and typed values read from them.
//! Knows no Kubernetes kind.

mod build;
mod cutter;
mod decode;
mod read;
mod value;
mod yaml;

pub use cutter::{CUT_OFF, Cut, Cutter};
pub use decode::{DecodeError, Oddity, UnknownField, decode};
pub use read::{Embedded, is_json, read, read_json};

pub use value::{Data, Entry, Value, merge_patch};
pub use yaml::to_yaml;
