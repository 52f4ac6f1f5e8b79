//! Questions that take a run, or several: why pods are Pending and what would mend that, what
//! maintenance would do, what capacity is needed, and what differs between two sides. Decides
//! nothing about scheduling.

mod capacity;
mod causes;
mod caveats;
mod census;
pub mod compare;
mod destination;
mod devices;
mod edits;
mod expectations;
mod fixes;
mod growth;
mod headcount;
mod impact;
mod input;
mod kubectl;
mod maintenance;
mod node_selection;
mod object_texts;
mod outage;
pub(crate) mod pools;
mod questions;
mod rehearsal;
mod remedies;
mod review;
mod sweep;
mod triage;
mod variations;
mod writes;

pub use crate::devices::{FunnelStep, PoolFunnel, RequestFunnel, Shortfall};
pub use capacity::{Capacity, Pinned, Pool, Unhelped};
pub use causes::causes;
pub use census::Stranded;
pub(crate) use census::{Census, Standing, short_name};
pub(crate) use destination::destination;
pub use devices::{Devices, HeldDevice, HeldPool, Waiting};
pub use expectations::{ExpectationView, check_expectations};
pub use fixes::{Fixes, TestedFix, TriedFix};
pub use impact::{Impact, WorkloadChange};
pub use input::Input;
pub use maintenance::{Maintenance, Step, StepResult};
pub(crate) use outage::worse_outage;
pub(crate) use pools::pool_label;
pub(crate) use questions::workload_named;
pub use questions::{Answer, AnswerBody, Inquiry, Question};
pub use review::{Gate, Review};
pub use sweep::{Sweep, SweepPoint};
pub use triage::{Group, Triage};
pub(crate) use triage::{by_cause, diagnosis};
pub use variations::{Variations, headroom, of_side_b};
