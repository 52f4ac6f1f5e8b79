//! Plain data: what was called, skipped and decided, and why. Holds nothing live.

mod detail;
mod run;

pub use detail::*;
pub use run::*;
