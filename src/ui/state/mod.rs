//! The page's state, as `Copy` handles of signals. Text is the only editable state.

mod connection;
mod dumps;
mod editors;
mod engine;
mod opening;
mod saved_work;
mod saving;
mod selection;
mod sharing;
mod workspace;

pub use editors::Editors;
pub use engine::{Inspected, Status};
pub use opening::MAX_EDITED_BYTES;
pub use opening::{MAX_TEXT_BYTES, Picked};
pub use saved_work::{DumpInfo, Work};
pub use saving::Restored;
pub use selection::Tab;
pub use sharing::Sharing;
pub use workspace::{Notice, Workspace};
