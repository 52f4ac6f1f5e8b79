//! The virtual clock and the run: a pure function of the scenario, the same natively and in wasm.

mod attempt;
mod changes;
mod controllers;
mod echoes;
mod headroom;
mod journal;
mod known_bugs;
mod run;
mod timers;
mod workloads;

pub use journal::Scored;
pub use run::Sim;
