//! Plain data: what was called, skipped and decided, and why. Holds nothing live.

mod detail;
mod folds;
mod reasons;
mod run;

pub use detail::*;
pub(crate) use folds::Folds;
pub use reasons::*;
pub use run::*;
