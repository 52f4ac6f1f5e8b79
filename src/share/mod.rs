//! Links, and what may travel in them.

mod allowlist;
mod annotations;
mod anonymise;
mod expressions;
mod left_out;
pub mod link;
pub mod prepare;
pub mod redact;
mod reduce;
mod same_result;
mod typed_text;
mod verdict;
