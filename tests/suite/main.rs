//! Every integration test, as one program: it is linked once, and its tests run side by side.

mod replay;
mod support;

mod apply;
mod binding_cycle;
mod cluster_faults;
mod clusters;
mod command;
mod compare;
mod config;
mod dumps;
mod explain;
mod feature_gates;
mod figures;
mod forks;
mod gallery;
mod gallery_advice;
mod input_properties;
mod inputs;
mod links;
mod mistakes;
mod newer_releases;
mod own_plugins;
mod pools;
mod properties;
mod queue;
mod reference;
mod registered_plugins;
mod released_command;
mod released_library;
mod releases;
mod scheduling_cycle;
mod targets_agree;
mod triage;
mod workloads;
mod yaml;
