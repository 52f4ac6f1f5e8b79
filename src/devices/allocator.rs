//! Allocates all of a pod's claims together, on one node.

use std::ops::Range;
use std::rc::Rc;

use super::Selectors;
use super::constraints::Constraint;
use super::search::{Pick, Search};
use crate::api::{
    AllocatedDevice, AllocationResult, DeviceClass, ExactDeviceRequest, NodeSelection,
    NodeSelector, NodeSelectorTerm, Operator, Requirement, ResourceClaim,
};
use crate::base::Sym;
use crate::cluster::{Cluster, NodeDevices, NodeInfo, PoolDevice};
use crate::features::Behaviour;
use crate::sym;

/// Why the claims get no devices on a node.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum NoAllocation {
    NoFit,
    /// Nothing fits, and an invalid pool was passed over.
    InvalidPools,
    /// Upstream's error, which ends the whole attempt.
    Error(String),
    /// The text names the object, and what about it is not simulated.
    NotSimulated(String),
}

/// The claims' requests in one list, prepared once for all nodes.
pub(crate) struct Allocator {
    pub(super) claims: Vec<Rc<ResourceClaim>>,
    pub(super) requests: Vec<Request>,
    pub(super) alternatives: Vec<Alternative>,
    /// Of all the claims, with no device chosen.
    pub(super) constraints: Vec<Constraint>,
    /// An error that every node would give.
    error: Option<String>,
}

pub(super) struct Request {
    pub claim: usize,
    pub alternatives: Range<usize>,
}

/// A request's `exactly`, or one entry of its `firstAvailable`.
pub(super) struct Alternative {
    pub request: usize,
    /// As results name it.
    pub name: Sym,
    pub wanted: ExactDeviceRequest,
    pub class: Rc<DeviceClass>,
    /// Those that apply to it.
    pub constraints: Vec<usize>,
}

impl Allocator {
    /// The claims need not be in the cluster. Any allocation that they have is ignored.
    pub fn new(cluster: &Cluster, claims: Vec<Rc<ResourceClaim>>) -> Self {
        let mut allocator = Self {
            claims: claims.clone(),
            requests: Vec::new(),
            alternatives: Vec::new(),
            constraints: Vec::new(),
            error: None,
        };
        allocator.error = claims.iter().enumerate().find_map(|(index, claim)| {
            let why = allocator.add_claim(index, claim, cluster).err()?;
            Some(format!("claim {}, {why}", claim.metadata.full_name()))
        });
        allocator
    }

    fn add_claim(
        &mut self,
        index: usize,
        claim: &ResourceClaim,
        cluster: &Cluster,
    ) -> Result<(), String> {
        let (devices, first_constraint) = (&claim.spec.devices, self.constraints.len());
        for request in &devices.requests {
            let start = self.alternatives.len();
            for wanted in request.alternatives() {
                let name = request.name_of(wanted);
                let class = usable_class(wanted, cluster)
                    .map_err(|why| format!("request {}: {why}", own_name(name)))?;
                let constraints = (devices.constraints.iter().zip(first_constraint..))
                    .filter(|(it, _)| it.applies_to(request.name, name));
                self.alternatives.push(Alternative {
                    request: self.requests.len(),
                    name,
                    wanted: wanted.clone(),
                    class,
                    constraints: constraints.map(|(_, place)| place).collect(),
                });
            }
            self.requests.push(Request {
                claim: index,
                alternatives: start..self.alternatives.len(),
            });
        }
        // Either gate makes upstream use the allocator that knows distinctAttribute.
        let knows_distinct = cluster.release.has(Behaviour::DraConsumableCapacity)
            || cluster.release.has(Behaviour::DraBindingConditions);
        for (number, written) in devices.constraints.iter().enumerate() {
            let constraint = Constraint::new(written);
            if constraint.attribute.is_empty() || constraint.is_distinct && !knows_distinct {
                return Err(format!(
                    "constraint #{number}: empty constraint (unsupported constraint type?)"
                ));
            }
            self.constraints.push(constraint);
        }
        Ok(())
    }

    /// As `allocate`, without writing out the results.
    pub fn check(
        &self,
        cluster: &Cluster,
        selectors: &Selectors,
        node: &NodeInfo,
    ) -> Result<(), NoAllocation> {
        let devices = cluster.devices_of(node);
        (self.run(&mut Search::new(self, cluster, selectors, &devices))).map(drop)
    }

    /// As `check`, with about how many devices upstream would look at for that. 0 if they are few.
    pub fn check_with_effort(
        &self,
        cluster: &Cluster,
        selectors: &Selectors,
        node: &NodeInfo,
    ) -> (Result<(), NoAllocation>, f64) {
        let devices = cluster.devices_of(node);
        let mut search = Search::new(self, cluster, selectors, &devices);
        let outcome = self.run(&mut search);
        let effort = match &outcome {
            Ok(picks) if search.is_long => search.upstream_effort(picks),
            Err(NoAllocation::NoFit | NoAllocation::InvalidPools) if search.is_long => {
                search.upstream_effort(&[])
            }
            _ => 0.0,
        };
        (outcome.map(drop), effort)
    }

    /// Upstream's first answer, with a result for each claim.
    pub fn allocate(
        &self,
        cluster: &Cluster,
        selectors: &Selectors,
        node: &NodeInfo,
    ) -> Result<Vec<AllocationResult>, NoAllocation> {
        let devices = cluster.devices_of(node);
        let picks = self.run(&mut Search::new(self, cluster, selectors, &devices))?;
        let of_claim = |claim| {
            let picks = (picks.iter()).filter(|it| self.claim_of(it.alternative) == claim);
            let chosen = picks.clone().map(|it| &devices.devices[it.device]);
            let mut allocation = AllocationResult {
                node_selector: nodes_that_reach(chosen, node.name()),
                ..AllocationResult::default()
            };
            allocation.devices.results = picks.map(|it| self.result(it, &devices)).collect();
            allocation
        };
        Ok((0..self.claims.len()).map(of_claim).collect())
    }

    fn run(&self, search: &mut Search) -> Result<Vec<Pick>, NoAllocation> {
        if let Some(error) = &self.error {
            return Err(NoAllocation::Error(error.clone()));
        }
        match search.run() {
            Err(NoAllocation::NoFit)
                if search.has(Behaviour::DraSkipsInvalidPools)
                    && search.node.pools.iter().any(|it| it.flaw.is_some()) =>
            {
                Err(NoAllocation::InvalidPools)
            }
            outcome => outcome,
        }
    }

    pub(super) fn claim_of(&self, alternative: usize) -> usize {
        self.requests[self.alternatives[alternative].request].claim
    }

    /// Such as "claim default/gpus, request large", as upstream's errors begin.
    pub(super) fn title_of(&self, alternative: usize) -> String {
        let claim = self.claims[self.claim_of(alternative)].metadata.full_name();
        let request = own_name(self.alternatives[alternative].name);
        format!("claim {claim}, request {request}")
    }

    fn result(&self, pick: &Pick, devices: &NodeDevices) -> AllocatedDevice {
        let alternative = &self.alternatives[pick.alternative];
        let device = &devices.devices[pick.device];
        AllocatedDevice {
            request: alternative.name,
            driver: device.id.driver,
            pool: device.id.pool,
            device: device.id.device,
            admin_access: alternative.wanted.admin_access,
            // Upstream's is random. All that is read is whether there is one.
            share_id: (pick.share.as_ref()).map_or(Sym::default(), |_| sym!("shared")),
            consumed_capacity: pick.share.clone().unwrap_or_default(),
            binding_conditions: device.device().binding_conditions.clone(),
            binding_failure_conditions: device.device().binding_failure_conditions.clone(),
        }
    }
}

/// An alternative's name without that of its request.
fn own_name(name: Sym) -> &'static str {
    name.as_str().rsplit('/').next().unwrap_or_default()
}

/// The request's class, unless the request is one that the allocator refuses.
fn usable_class(wanted: &ExactDeviceRequest, cluster: &Cluster) -> Result<Rc<DeviceClass>, String> {
    let has = |behaviour| cluster.release.has(behaviour);
    if !wanted.capacity.requests.is_empty() && !has(Behaviour::DraConsumableCapacity) {
        let why = "has capacity requests, but the DRAConsumableCapacity feature is disabled";
        return Err(why.to_owned());
    }
    if wanted.admin_access && !has(Behaviour::DraAdminAccess) {
        return Err("admin access is requested, but the feature is disabled".to_owned());
    }
    if !wanted.has_known_mode() {
        return Err(format!("unsupported count mode {}", wanted.allocation_mode));
    }
    let name = wanted.device_class_name;
    (cluster.store.device_classes.named(name).cloned())
        .ok_or_else(|| format!("could not retrieve device class {name}"))
}

/// Only `node` if any device is local, and otherwise what the devices' selectors have in common.
fn nodes_that_reach<'a>(
    devices: impl Iterator<Item = &'a PoolDevice>,
    node: Sym,
) -> Option<NodeSelector> {
    let mut common = NodeSelectorTerm::default();
    for device in devices {
        let nodes = device.slice.spec.nodes_of(device.device());
        if matches!(nodes, NodeSelection::Node(_)) || device.device().binds_to_node {
            common = NodeSelectorTerm::default();
            (common.match_fields).push(Requirement::new(sym!("metadata.name"), Operator::In, node));
            break;
        }
        if let NodeSelection::Selector(selector) = nodes
            && let [term, ..] = selector.terms()
        {
            add_new(&mut common.match_fields, &term.match_fields);
            add_new(&mut common.match_expressions, &term.match_expressions);
        }
    }
    (common != NodeSelectorTerm::default()).then(|| NodeSelector::new(vec![common]))
}

fn add_new(known: &mut Vec<Requirement>, more: &[Requirement]) {
    for requirement in more {
        if !known.contains(requirement) {
            known.push(requirement.clone());
        }
    }
}
