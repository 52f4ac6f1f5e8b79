//! Plain data: what was called, skipped and decided, and why. Holds nothing live.

mod detail;
mod reasons;
mod run;

pub use detail::*;
pub use reasons::*;
pub use run::*;
