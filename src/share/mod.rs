//! Links, and what may travel in them.

mod allowlist;
mod annotations;
mod expressions;
mod left_out;
pub mod link;
pub mod redact;
mod same_result;
mod typed_text;
