//! Small types that every layer shares. Knows nothing of clusters or configs.

mod cow_vec;
mod diagnostic;
mod footprint;
pub mod limits;
mod order;
mod pace;
mod point;
mod problems;
mod shared;
mod source;
mod sym;
mod text;
mod time;

pub(crate) use cow_vec::CowVec;
pub use diagnostic::{Diagnostic, Edit, Fix, Severity};
pub(crate) use footprint::footprint;
pub use order::Order;
pub use pace::{Pace, Progress, at_once};
pub use point::{Point, PointSet};
pub(crate) use problems::{Code, Diagnostics, Problem, uncoded};
pub(crate) use shared::{SharedMap, SharedVec};
pub(crate) use source::into_text_sparing;
#[cfg(all(target_arch = "wasm32", feature = "ui"))]
pub(crate) use source::not_text;
pub use source::{SourceFile, Span, decode_text, into_text, line_column};
#[cfg(test)]
pub(crate) use sym::is_interned;
pub use sym::{Sym, sym};
pub(crate) use text::is_typo;
pub use text::{counted, listed, nearest};
pub use time::{SimTime, parse_go_duration};
