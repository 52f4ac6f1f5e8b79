//! Plugins that a scenario declares with `kind: Plugin`: one CEL expression for each point.

mod answers;
mod plugin;
mod script;
mod triggers;
mod working;

pub use answers::{read_score, read_verdict};
pub use plugin::Scripted;
pub use script::{Script, stand_in_document};
pub use working::{findings, working};
