//! Small types that every layer shares. Knows nothing of clusters or configs.

mod diagnostic;
mod point;
mod source;
mod time;

pub use diagnostic::{Diagnostic, Edit, Fix, Severity};
pub use point::Point;
pub use source::{SourceFile, Span};
pub use time::SimTime;

/// An interned string: copied and tested for equality as a pointer, ordered as text.
pub type Sym = ustr::Ustr;
