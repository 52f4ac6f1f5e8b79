//! The paths that released items had before they moved. Nothing inside the crate uses them.
//!
//! A module that is gone is exported from the crate's root. One that still exists exports its
//! namesake here. Those exports are hidden from the docs, and marked as deprecated so that
//! `cargo semver-checks` still counts them as public.

pub mod scenario {
    pub use crate::share::{link, redact};
}
