//! Small types that every layer shares. Knows nothing of clusters or configs.

mod diagnostic;
pub mod limits;
mod order;
mod pace;
mod point;
mod source;
mod text;
mod time;

pub use diagnostic::{Diagnostic, Edit, Fix, Severity};
pub use order::Order;
pub use pace::{Pace, Progress, at_once};
pub use point::{Point, PointSet};
pub use source::{SourceFile, Span, decode_text, into_text};
pub use text::{counted, listed, nearest};
pub use time::{SimTime, parse_go_duration};

/// An interned string: copied and tested for equality as a pointer, ordered as text.
pub type Sym = ustr::Ustr;

pub fn sym(text: &str) -> Sym {
    Sym::from(text)
}

/// The [`Sym`] for a literal, interned once.
#[macro_export]
macro_rules! sym {
    ($text:expr) => {{
        static SYM: std::sync::LazyLock<$crate::base::Sym> =
            std::sync::LazyLock::new(|| $crate::base::sym($text));
        *SYM
    }};
}
