//! Warnings about objects and configs that are accepted, and do not do what they seem to.

pub(crate) mod spelling;
