//! From text to objects and events, and the forms in which that text travels.

pub mod link;
pub mod panes;
