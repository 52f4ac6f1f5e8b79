//! Links, and what may travel in them.

pub mod link;
pub mod redact;
