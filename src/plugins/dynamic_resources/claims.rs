//! A pod's claims during one attempt, and what they would get on a node.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use super::binding_conditions::is_given_up;
use super::unresolvable;
use super::verdicts::{NodeVerdicts, Searched, VerdictCache};
use crate::api::{AllocationResult, ResourceClaim, is_extended_resource};
use crate::base::SimTime;
use crate::devices::{
    Allocator, NoAllocation, Selectors, claims_to_allocate, extended_resource_claim,
    is_left_to_devices, pod_claims, resources_from_devices,
};
use crate::plugins::prelude::*;

pub(super) type Claim = Rc<ResourceClaim>;

#[derive(Default)]
pub(super) struct Claims {
    /// Those of the pod's `resourceClaims`, as PreFilter found them.
    pub named: Vec<Claim>,
    /// The one for its extended resources.
    pub extended: Option<Claim>,
    /// The first of `named` that is allocated where some node cannot reach it, and has no other
    /// user.
    pub to_deallocate: Cell<Option<usize>>,
    /// For each set of extended resources that some node leaves to its devices.
    searches: RefCell<Vec<(Vec<Sym>, Rc<NodeSearch>)>>,
}

/// The claims that need devices on some nodes.
pub(super) struct NodeSearch {
    pub claims: Vec<Claim>,
    pub allocator: Allocator,
    verdicts: OnceCell<Rc<NodeVerdicts>>,
}

impl Claims {
    pub fn of_pod(cx: &Cx) -> Result<Self, Failure> {
        let named = pod_claims(cx.cluster, cx.pod()).map_err(|why| unresolvable(&why))?;
        for claim in named.iter().filter(|it| it.status.allocation.is_none()) {
            check_can_be_allocated(cx, claim)?;
        }
        Ok(Self {
            named,
            extended: extended_resource_claim(cx.cluster, cx.info),
            ..Self::default()
        })
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && self.extended.is_none()
    }

    /// A claim for extended resources that an earlier attempt has made.
    pub fn left_over(&self) -> Option<&Claim> {
        (self.extended.as_ref()).filter(|it| !it.spec.devices.requests.is_empty())
    }

    /// `None` if no claim needs devices there.
    pub fn search_on(&self, cx: &Cx, node: &NodeInfo) -> Result<Option<Rc<NodeSearch>>, Failure> {
        let resources = self.resources_from_devices(cx, node)?;
        let mut searches = self.searches.borrow_mut();
        let place = searches.iter().position(|it| it.0 == resources);
        let place = place.unwrap_or_else(|| {
            let search = Rc::new(self.search_for(cx, &resources));
            searches.push((resources, search));
            searches.len() - 1
        });
        Ok(Some(searches[place].1.clone()).filter(|it| !it.claims.is_empty()))
    }

    fn resources_from_devices(&self, cx: &Cx, node: &NodeInfo) -> Result<Vec<Sym>, Failure> {
        if self.extended.is_none() {
            return Ok(Vec::new());
        }
        if self.left_over().is_some() {
            return Err(Failure::unresolvable(
                "cannot schedule extended resource claim",
            ));
        }
        let is_missing = |&(name, amount): &(Sym, i64)| {
            amount > 0
                && is_extended_resource(&name)
                && !node.node.status.allocatable.contains(name)
                && !is_left_to_devices(cx.cluster, name, &node.node)
        };
        if cx.info.requests.scalars.iter().any(is_missing) {
            return Err(Failure::unresolvable("cannot fit resource"));
        }
        Ok(resources_from_devices(
            cx.cluster,
            cx.info,
            &node.node,
            !self.named.is_empty(),
        ))
    }

    fn search_for(&self, cx: &Cx, resources: &[Sym]) -> NodeSearch {
        let (named, extended) = (&self.named, self.extended.as_ref());
        let claims = claims_to_allocate(cx.cluster, cx.pod(), named, extended, resources);
        NodeSearch {
            allocator: Allocator::new(cx.cluster, claims.clone()),
            verdicts: OnceCell::new(),
            claims,
        }
    }

    /// Whether the node can reach the claims that have their devices already.
    pub fn are_available_on(&self, cx: &Cx, node: &NodeInfo, binding_timeout: SimTime) -> bool {
        let mut are_available = true;
        for (index, claim) in self.named.iter().enumerate() {
            let nodes = (claim.status.allocation.as_ref()).and_then(|it| it.node_selector.as_ref());
            if nodes.is_some_and(|it| !it.matches(&node.node))
                || is_given_up(cx, claim, binding_timeout)
            {
                are_available = false;
                if claim.status.reserved_for.iter().all(|it| it.is(cx.pod())) {
                    (self.to_deallocate).update(|first| Some(first.unwrap_or(index).min(index)));
                }
            }
        }
        are_available
    }
}

impl NodeSearch {
    pub fn check(
        &self,
        cx: &Cx,
        selectors: &Selectors,
        cache: &VerdictCache,
        node: &NodeInfo,
    ) -> Searched {
        let search = || {
            let (outcome, effort) = (self.allocator).check_with_effort(cx.cluster, selectors, node);
            (outcome.map_err(failure), effort)
        };
        let verdicts = self.verdicts.get_or_init(|| cache.for_claims(&self.claims));
        verdicts.get_or(cx, node, search)
    }

    /// A result for each of `claims`.
    pub fn allocate(
        &self,
        cx: &Cx,
        selectors: &Selectors,
        node: &NodeInfo,
    ) -> Result<Vec<AllocationResult>, Failure> {
        (self.allocator.allocate(cx.cluster, selectors, node)).map_err(failure)
    }
}

fn failure(why: NoAllocation) -> Failure {
    match why {
        NoAllocation::NoFit => Failure::unresolvable("cannot allocate all claims"),
        NoAllocation::InvalidPools => {
            Failure::unresolvable("invalid resource pools were encountered")
        }
        NoAllocation::Error(message) => Failure::error(&message),
        NoAllocation::NotSimulated(why) => Failure::not_simulated(&why),
    }
}

fn check_can_be_allocated(cx: &Cx, claim: &ResourceClaim) -> Verdict {
    let rejected = |why: &str| {
        let claim = claim.metadata.full_name();
        Err(unresolvable(&format!("resource claim {claim}{why}")))
    };
    if claim.in_flight.is_some() {
        return rejected(" is in the process of being allocated");
    }
    for request in &claim.spec.devices.requests {
        if request.alternatives().is_empty() {
            return rejected(&format!(", request {}: unknown request type", request.name));
        }
        if request.exactly.is_none() && !cx.has(Behaviour::DraPrioritizedList) {
            return rejected(&format!(
                ", request {}: has subrequests, but the DRAPrioritizedList feature is disabled",
                request.name
            ));
        }
        for wanted in request.alternatives() {
            let (name, class) = (request.name_of(wanted), wanted.device_class_name);
            if class.is_empty() {
                return Err(Failure::error(&format!(
                    "request {name}: unsupported request type"
                )));
            }
            if cx.cluster.store.device_classes.named(class).is_none() {
                let why = format!("request {name}: device class {class} does not exist");
                return Err(unresolvable(&why));
            }
        }
    }
    Ok(())
}
