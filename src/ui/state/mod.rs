//! The page's state, as `Copy` handles of signals. Text is the only editable state.

mod drafts;
mod editors;
mod engine;
mod files;
mod line;
mod selection;
mod sharing;
mod workspace;

pub use drafts::Draft;
pub use editors::Editors;
pub use engine::{Inspected, Status};
pub use files::MAX_TEXT_BYTES;
pub use selection::Tab;
pub use sharing::Sharing;
pub use workspace::{Notice, Workspace};
