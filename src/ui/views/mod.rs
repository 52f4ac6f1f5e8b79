//! The pictures. Each draws plain data from the engine, and decides nothing.

mod answer;
mod calls;
mod capacity;
mod cluster;
mod compare;
mod curve;
mod describe;
mod devices;
mod evidence;
mod feature_gates;
mod funnel;
mod maintenance;
mod pod;
mod pools;
mod preemption;
mod profile;
mod reasons;
mod scores;
mod stepper;
mod sweep;
mod time_axis;
mod timeline;
mod triage;
mod what_if;

pub use capacity::capacity;
pub use cluster::cluster;
pub use compare::compare;
pub use devices::devices;
pub use evidence::evidence;
pub use maintenance::maintenance;
pub use pod::pod;
pub use profile::profile;
pub use timeline::timeline;
pub use triage::triage;
pub use what_if::release_picker;
