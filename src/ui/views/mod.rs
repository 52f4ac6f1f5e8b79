//! The pictures. Each draws plain data from the engine, and decides nothing.

mod calls;
mod cluster;
mod compare;
mod curve;
mod describe;
mod funnel;
mod pod;
mod pools;
mod preemption;
mod profile;
mod reasons;
mod scores;
mod stepper;
mod time_axis;
mod timeline;
mod what_if;

pub use cluster::cluster;
pub use compare::compare;
pub use pod::pod;
pub use profile::profile;
pub use timeline::timeline;
pub use what_if::release_picker;
