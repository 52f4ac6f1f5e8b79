//! From traces to sentences and pictures' data. Decides nothing about scheduling.

mod cluster;
mod expectations;
pub mod json;
mod profile;
mod session;
mod verdict;
mod view;

pub use expectations::check_expectations;
pub use profile::profile_views;
pub use session::Session;
pub use verdict::{pod_verdict, run_verdict};
pub use view::*;
