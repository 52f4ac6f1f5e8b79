//! Dynamic resource allocation: which claims a pod has, and which devices a node can give them.
//! Knows no plugin. Upstream: `structured` in k8s.io/dynamic-resource-allocation.

mod allocator;
mod capacity;
mod claims;
mod constraints;
mod effort;
mod extended;
mod funnel;
mod lookahead;
mod search;
mod selectors;
mod shortfall;
mod taints;

pub(crate) use allocator::{Allocator, NoAllocation};
pub(crate) use claims::{
    claim_of_entry, claims_in_use, pod_claims, waits_for_drivers, with_generated_claims,
    without_generated_names,
};
pub(crate) use extended::{
    claims_to_allocate, class_serving, extended_resource_claim, is_left_to_devices,
    resources_from_devices,
};
pub(crate) use funnel::holders;
pub use funnel::{FunnelStep, PoolFunnel, RequestFunnel};
pub(crate) use selectors::Selectors;
pub use shortfall::Shortfall;
pub(crate) use taints::has_taint_rules;
