//! The Kubernetes objects that scheduling reads, with only the fields that it reads, and what the
//! API server does to them on the way in. Knows nothing of the scheduler.

mod admission;
mod affinity;
mod field_error;
mod limit_range;
mod map;
mod meta;
mod node;
mod object;
mod pod;
mod policy;
mod quantity;
mod quota;
mod refusal;
mod requests;
pub(crate) mod schema;
mod selector;
mod selector_text;
mod storage;
mod strict_placement;
mod strict_resources;
mod strict_validation;
mod validation;
mod volume_matching;
mod workload;

pub(crate) use admission::namespace_node_selector;
pub use admission::{admit, admit_claim, set_defaults};
pub use affinity::*;
pub use field_error::{FieldError, label_value_problems, qualified_name_problems};
pub use map::{Labels, ResourceList, SymMap};
pub use meta::*;
pub use node::*;
pub use object::{Kind, Object, Store, Table};
pub use pod::*;
pub use policy::*;
pub use quantity::Quantity;
pub(crate) use quota::QuotaUsage;
pub use quota::{QuotaScope, QuotaScopes, QuotaSpec, QuotaStatus, ResourceQuota};
pub(crate) use refusal::{Refusal, refusals};
pub use requests::{ResourceName, Resources, is_extended_resource};
pub use selector::*;
pub(crate) use selector_text::selector_from_text;
pub use storage::*;
pub(crate) use strict_validation::missing_fields;
pub use validation::validate;
pub use workload::*;
