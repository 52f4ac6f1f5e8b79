//! The pictures. Each draws plain data from the engine, and decides nothing.

mod calls;
mod cluster;
mod curve;
mod describe;
mod funnel;
mod pod;
mod preemption;
mod profile;
mod reasons;
mod scores;
mod stepper;
mod time_axis;
mod timeline;

pub use cluster::cluster;
pub use pod::pod;
pub use profile::profile;
pub use timeline::timeline;
