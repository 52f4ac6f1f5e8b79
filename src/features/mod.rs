//! What differs between Kubernetes releases. A release and its feature gates are resolved once to
//! a set of named behaviours. Other code asks for a behaviour, and never compares versions.

mod behaviour;
mod release;

pub use behaviour::Behaviour;
pub use release::Release;
