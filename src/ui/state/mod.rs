//! The page's state, as `Copy` handles of signals. Text is the only editable state.

mod connection;
mod dumps;
mod editors;
mod embedding;
mod engine;
mod link_worker;
mod opening;
mod saved_work;
mod saving;
mod selection;
mod sharing;
mod tab;
mod workspace;

pub use editors::Editors;
pub use embedding::{address_of_whole_page, embed_code, is_embedded};
pub use engine::{Inspected, Status};
pub use link_worker::LinkWorker;
pub use opening::{MAX_EDITED_BYTES, MAX_TEXT_BYTES, Picked};
pub use saved_work::{DumpInfo, Work};
pub use saving::Restored;
pub use selection::Colouring;
pub use sharing::{Sharing, markdown_with_link};
pub use tab::Tab;
pub use workspace::{Notice, Workspace, page_address};
