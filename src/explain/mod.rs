//! From traces to sentences and pictures' data. Decides nothing about scheduling.

mod causes;
mod cluster;
mod configure;
mod effective;
mod expectations;
mod fixes;
pub mod json;
mod profile;
mod remedies;
mod render;
mod rewrite;
mod session;
pub mod text;
mod texts;
mod traps;
mod variations;
mod verdict;
mod view;

pub use causes::{causes, objection_lines};
pub use configure::ProfileChange;
pub use expectations::check_expectations;
pub use profile::profile_views;
pub use rewrite::apply;
pub use session::{Input, Session};
pub use traps::traps;
pub use variations::{Variations, headroom, of_side_b};
pub use verdict::{comparison, pod_verdict, run_verdict};
pub use view::*;
