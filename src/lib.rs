//! A re-implementation of kube-scheduler that records why it did what it did.
//!
//! Each module imports only from those declared above it.

pub mod base;

pub mod trace;

pub mod scenario;

pub mod explain;
