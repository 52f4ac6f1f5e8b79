//! The `Comparison` document: what side B has in place of the scenario's release and config.

use crate::base::Span;
use crate::features::Release;
use crate::yaml::Value;

pub const MAX_SEEDS: i64 = 50;
pub const DEFAULT_SEEDS: u32 = 5;

#[derive(Debug)]
pub struct OtherSide {
    pub release: Option<Release>,
    pub(crate) config: Option<Value<'static>>,
    /// How many seeds each side is run with.
    pub seeds: u32,
    pub span: Span,
}
