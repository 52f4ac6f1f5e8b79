//! Questions that take a run, or several: why nodes were rejected, what would schedule a pod, and
//! what differs between two sides. Decides nothing about scheduling.

mod causes;
pub mod compare;
mod destination;
mod expectations;
mod fixes;
mod input;
mod object_texts;
mod outage;
mod remedies;
mod variations;

pub use causes::causes;
pub(crate) use destination::destination;
pub use expectations::{ExpectationView, check_expectations};
pub(crate) use fixes::Trials;
pub use fixes::{Fixes, TriedFix};
pub use input::Input;
pub(crate) use outage::worse_outage;
pub use variations::{Variations, headroom, of_side_b};
