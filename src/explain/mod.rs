//! From traces to sentences and pictures' data. Decides nothing about scheduling.

mod view;

pub use view::*;
