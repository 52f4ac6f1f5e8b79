//! From traces and analyses to sentences, the data of the page's pictures, and JSON.

pub mod answer;
pub(crate) mod cluster;
pub(crate) mod effective;
pub mod evidence;
pub mod json;
mod memo;
pub(crate) mod profile;
pub mod text;
pub(crate) mod verdict;
mod view;

pub use memo::{Block, Memo};
pub use profile::profile_views;
pub use text::objection_lines;
pub use verdict::{comparison, pod_verdict, run_verdict, whole_verdict};
pub use view::*;
