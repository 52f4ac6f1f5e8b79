//! The virtual clock and the API server, which join the scheduler and the controllers into a run:
//! a pure function of the scenario, the same natively and in wasm.

mod api_server;
mod commands;
mod headroom;
mod run;
mod sandbox;
mod start;
mod timers;

pub use crate::controllers::{NodeDrain, WorkloadState};
pub use crate::scheduler::Scored;
pub use run::Sim;
pub(crate) use sandbox::Sandbox;
pub(crate) use start::Start;
