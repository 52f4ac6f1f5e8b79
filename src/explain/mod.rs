//! From traces to sentences and pictures' data. Decides nothing about scheduling.

mod causes;
pub(crate) mod cluster;
pub(crate) mod effective;
mod expectations;
pub(crate) mod fixes;
pub(crate) mod input;
pub mod json;
pub(crate) mod profile;
mod remedies;
pub mod text;
mod texts;
mod variations;
pub(crate) mod verdict;
mod view;

pub use causes::{causes, objection_lines};
pub use expectations::check_expectations;
pub use profile::profile_views;
pub use variations::{Variations, headroom, of_side_b};
pub use verdict::{comparison, pod_verdict, run_verdict};
pub use view::*;

#[doc(hidden)]
#[deprecated]
pub use crate::released::explain::*;
