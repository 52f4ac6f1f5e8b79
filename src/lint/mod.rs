//! Warnings about objects and configs that do not do what they seem to, and the fixes for them.

pub(crate) mod admission;
pub(crate) mod claims;
pub(crate) mod devices;
pub(crate) mod extensions;
pub(crate) mod kubelets;
pub(crate) mod newer;
pub(crate) mod objects;
mod profile;
pub(crate) mod refusals;
pub(crate) mod spelling;
pub(crate) mod suspended;
pub(crate) mod upgrade;

pub use claims::volume_for;
pub use profile::traps;
