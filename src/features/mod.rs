//! What differs between Kubernetes releases. A release and its feature gates are resolved once to
//! a set of named behaviours. Other code asks for a behaviour, and never compares versions.

mod behaviour;
mod gate_settings;
mod known_gates;
mod release;
mod simulated_gates;

pub use behaviour::Behaviour;
pub(crate) use gate_settings::GateSetting;
pub use release::Release;
pub use simulated_gates::FeatureGate;
