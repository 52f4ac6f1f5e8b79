//! The page's pictures, laid out for a width and written as SVG. Knows nothing of the DOM; colours
//! are classes that www/styles/picture.css defines.

pub mod call_order;
pub mod expansion;
pub mod map;
mod names;
mod palette;
pub mod ranking;
pub mod scores;
mod svg;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod text;
pub mod tiles;
pub mod tipping;

pub use palette::{SERIES, colour};
pub use scores::signed;
pub use svg::{Action, Picture};
