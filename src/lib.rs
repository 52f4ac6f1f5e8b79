//! A re-implementation of kube-scheduler that records why it did what it did.
//!
//! Start at [`session`]. Each module imports only from those declared above it.

#![forbid(unsafe_code)]

pub mod base;

pub mod yaml;

pub mod features;

pub mod api;

pub mod config;

pub mod cluster;

pub mod trace;

pub mod cel;

mod devices;
pub mod framework;

pub mod plugins;

pub mod queue;

pub mod scheduler;

pub mod scenario;

pub mod lint;

pub mod load;

mod controllers;

pub mod sim;

pub mod analysis;

pub mod report;

#[cfg(any(test, all(target_arch = "wasm32", feature = "ui")))]
#[cfg_attr(not(target_arch = "wasm32"), allow(dead_code, unused_imports))]
mod picture;

pub mod share;

pub mod session;

#[cfg(all(target_arch = "wasm32", feature = "ui"))]
pub mod ui;

mod released;

#[doc(hidden)]
#[deprecated]
pub use released::{compare, document, explain, release, script};
