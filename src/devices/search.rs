//! The depth-first search for devices on one node: by claim, request, alternative and device.
//!
//! It starts as upstream's `allocateOne`, which settles nearly every case in a few steps. If that
//! drags on, it starts again with the short cuts of `lookahead.rs`, which change no answer.

use super::allocator::Alternative;
use super::capacity::share_of;
use super::constraints::Constraint;
use super::lookahead::Lookahead;
use super::selectors::SelectorError;
use super::{Allocator, NoAllocation, Selectors, waits_for_drivers};
use crate::api::{Quantity, ResourceList};
use crate::base::limits::MAX_DEVICE_SEARCH_STEPS;
use crate::cel::device::DeviceAttribute;
use crate::cluster::{Cluster, NodeDevices, PoolDevice};
use crate::features::Behaviour;

pub(super) const MAX_DEVICES_PER_CLAIM: usize = 32;
/// The search recurses for each request and device of a pod, and has only so much stack.
pub(super) const MAX_DEPTH: usize = 256;
const STEPS_BEFORE_SHORT_CUTS: usize = 200;

/// Indexes into `Allocator::alternatives` and `NodeDevices::devices`.
pub(super) struct Pick {
    pub alternative: usize,
    pub device: usize,
    /// What it takes of a device that allows multiple allocations.
    pub share: Option<ResourceList>,
}

/// Why the search leaves a branch other than for want of devices.
pub(super) enum Stop {
    /// The claim would have too many devices, so an earlier request tries its next alternative.
    ClaimTooLarge,
    OutOfSteps,
    Ends(NoAllocation),
}

fn error(message: String) -> Stop {
    Stop::Ends(NoAllocation::Error(message))
}

/// The device that is to be chosen next.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub alternative: usize,
    /// How many the alternative has already.
    pub filled: usize,
    /// The first device to try.
    pub from: usize,
}

pub(super) struct Search<'a> {
    pub allocator: &'a Allocator,
    pub cluster: &'a Cluster,
    selectors: &'a Selectors,
    pub node: &'a NodeDevices,
    /// By alternative and then device: whether it is free of other pods' claims, and selected.
    candidates: Vec<Option<bool>>,
    /// The devices of each alternative that wants all.
    all_devices: Vec<(usize, Vec<usize>)>,
    pub picks: Vec<Pick>,
    /// Devices with the claims that have taken them. Upstream's bugs can leave some behind.
    pub taken: Vec<(usize, usize)>,
    pub constraints: Vec<Constraint>,
    /// What is left of each shared counter.
    pub counters: Vec<Quantity>,
    lookahead: Option<Lookahead>,
    /// Whether upstream's own steps have not settled it soon.
    pub is_long: bool,
    depth: usize,
    pub steps_left: usize,
}

impl<'a> Search<'a> {
    pub fn new(
        allocator: &'a Allocator,
        cluster: &'a Cluster,
        selectors: &'a Selectors,
        node: &'a NodeDevices,
    ) -> Self {
        Self {
            allocator,
            cluster,
            selectors,
            node,
            candidates: vec![None; allocator.alternatives.len() * node.devices.len()],
            all_devices: Vec::new(),
            picks: Vec::new(),
            taken: Vec::new(),
            constraints: Vec::new(),
            counters: Vec::new(),
            lookahead: None,
            is_long: false,
            depth: 0,
            steps_left: 0,
        }
    }

    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.cluster.release.has(behaviour)
    }

    pub fn run(&mut self) -> Result<Vec<Pick>, NoAllocation> {
        match self.size_claims().and_then(|()| self.search()) {
            Ok(true) => Ok(std::mem::take(&mut self.picks)),
            Ok(false) => Err(NoAllocation::NoFit),
            Err(Stop::Ends(why)) => Err(why),
            Err(Stop::ClaimTooLarge) => Err(NoAllocation::Error(
                "allocation max size exceeded".to_owned(),
            )),
            Err(Stop::OutOfSteps) => Err(self.gave_up(&format!(
                "takes more than {MAX_DEVICE_SEARCH_STEPS} steps on one node, and kube-scheduler \
                 may time out{}",
                match self.has(Behaviour::DraTimeoutIsError) {
                    true => " with an error",
                    false => "",
                }
            ))),
        }
    }

    fn gave_up(&self, why: &str) -> NoAllocation {
        let claims = self.allocator.claims.iter();
        let names: Vec<_> = claims.map(|it| it.metadata.full_name()).collect();
        let names = names.join(" and ");
        NoAllocation::NotSimulated(format!("the search for ResourceClaim {names} {why}"))
    }

    fn search(&mut self) -> Result<bool, Stop> {
        if self.cluster.fast_paths_off {
            self.start_over(MAX_DEVICE_SEARCH_STEPS);
            return self.fill_request(0);
        }
        self.start_over(STEPS_BEFORE_SHORT_CUTS);
        match self.fill_request(0) {
            Err(Stop::OutOfSteps) => self.start_over(MAX_DEVICE_SEARCH_STEPS),
            outcome => return outcome,
        }
        self.is_long = true;
        let lookahead = Lookahead::new(self);
        if lookahead.rules_out_all(self) {
            return Ok(false);
        }
        self.lookahead = Some(lookahead).filter(|it| !it.depends_on_history);
        self.fill_request(0)
    }

    pub fn start_over(&mut self, steps: usize) {
        self.picks.clear();
        self.taken.clear();
        self.constraints.clone_from(&self.allocator.constraints);
        let counters = self.node.counters.iter();
        self.counters = Vec::from_iter(counters.map(|it| it.left_in(self.cluster)));
        self.steps_left = steps;
    }

    /// Lists the devices of the requests for all, and refuses a claim that cannot be small enough.
    fn size_claims(&mut self) -> Result<(), Stop> {
        let allocator = self.allocator;
        for requests in allocator.requests.chunk_by(|a, b| a.claim == b.claim) {
            let mut least = 0u64;
            for request in requests {
                for alternative in request.alternatives.clone() {
                    if allocator.alternatives[alternative].wanted.wants_all() {
                        self.list_all_devices(alternative)?;
                    }
                }
                let counts = request.alternatives.clone().map(|it| self.count(it));
                least = least.saturating_add(counts.min().unwrap_or(0));
            }
            if least > MAX_DEVICES_PER_CLAIM as u64 {
                return Err(error(format!(
                    "claim {}: number of requested devices {least} exceeds the claim limit of \
                     {MAX_DEVICES_PER_CLAIM}",
                    allocator.claims[requests[0].claim].metadata.full_name()
                )));
            }
        }
        Ok(())
    }

    fn list_all_devices(&mut self, alternative: usize) -> Result<(), Stop> {
        let mut all = Vec::new();
        for pool in &self.node.pools {
            if pool.is_incomplete || pool.flaw.is_some() {
                return Err(error(format!(
                    "{}: asks for all devices, but resource pool {}/{} is currently {}",
                    self.allocator.title_of(alternative),
                    pool.driver,
                    pool.name,
                    if pool.is_incomplete {
                        "being updated"
                    } else {
                        "invalid"
                    }
                )));
            }
            for device in pool.devices.clone() {
                if self.is_selected(alternative, device)? && self.has_room(alternative, device) {
                    all.push(device);
                }
            }
        }
        self.all_devices.push((alternative, all));
        Ok(())
    }

    pub fn all_devices(&self, alternative: usize) -> Option<&[usize]> {
        let found = self.all_devices.iter().find(|it| it.0 == alternative);
        found.map(|it| it.1.as_slice())
    }

    /// How many devices the alternative needs.
    pub fn count(&self, alternative: usize) -> u64 {
        match self.all_devices(alternative) {
            Some(all) => all.len() as u64,
            None => self.alternative(alternative).wanted.exact_count(),
        }
    }

    pub fn alternative(&self, index: usize) -> &'a Alternative {
        &self.allocator.alternatives[index]
    }

    fn device(&self, index: usize) -> &'a PoolDevice {
        &self.node.devices[index]
    }

    fn step(&mut self) -> Result<(), Stop> {
        self.steps_left = self.steps_left.checked_sub(1).ok_or(Stop::OutOfSteps)?;
        Ok(())
    }

    /// True once this request and all later ones have their devices.
    fn fill_request(&mut self, index: usize) -> Result<bool, Stop> {
        let requests = &self.allocator.requests;
        let Some(request) = requests.get(index) else {
            return Ok(true);
        };
        let starts_later_claim = index > 0 && requests[index - 1].claim != request.claim;
        let mut are_all_too_large = !starts_later_claim && !request.alternatives.is_empty();
        for alternative in request.alternatives.clone() {
            match self.fill(Slot {
                alternative,
                filled: 0,
                from: 0,
            }) {
                Err(Stop::ClaimTooLarge) => {}
                Ok(false) => are_all_too_large = false,
                outcome => return outcome,
            }
        }
        match are_all_too_large {
            true => Err(Stop::ClaimTooLarge),
            false => Ok(false),
        }
    }

    fn fill(&mut self, slot: Slot) -> Result<bool, Stop> {
        self.step()?;
        if self.depth == MAX_DEPTH {
            let why = format!("is for more than {MAX_DEPTH} requests and devices");
            return Err(Stop::Ends(self.gave_up(&why)));
        }
        self.depth += 1;
        let outcome = self.fill_within_depth(slot);
        self.depth -= 1;
        outcome
    }

    fn fill_within_depth(&mut self, slot: Slot) -> Result<bool, Stop> {
        let count = self.count(slot.alternative);
        if count == 0 && self.has(Behaviour::DraAllNeedsADevice) {
            return Ok(false);
        }
        let Some(missing @ 1..) = count.checked_sub(slot.filled as u64) else {
            return self.fill_request(self.alternative(slot.alternative).request + 1);
        };
        let claim = self.allocator.claim_of(slot.alternative);
        let of_claim = |it: &&Pick| self.allocator.claim_of(it.alternative) == claim;
        let chosen = self.picks.iter().rev().take_while(of_claim).count();
        if chosen as u64 + missing > MAX_DEVICES_PER_CLAIM as u64 {
            return Err(Stop::ClaimTooLarge);
        }
        if let Some(all) = self.all_devices(slot.alternative) {
            return self.fill_with_next_of_all(slot, all[slot.filled]);
        }
        if let Some(lookahead) = self.lookahead.take() {
            let is_hopeless = lookahead.rules_out(self, slot);
            self.lookahead = Some(lookahead);
            if is_hopeless {
                return Ok(false);
            }
        }
        self.fill_with_any(slot)
    }

    fn fill_with_any(&mut self, slot: Slot) -> Result<bool, Stop> {
        for pool in &self.node.pools {
            if let Some(flaw) = &pool.flaw
                && !self.has(Behaviour::DraSkipsInvalidPools)
            {
                return Err(error(format!("pool {} is invalid: {flaw}", pool.name)));
            }
            for device in pool.devices.start.max(slot.from)..pool.devices.end {
                self.step()?;
                let before = self.picks.len();
                if !self.try_device(slot, device)? {
                    continue;
                }
                let from = match self.has(Behaviour::DraTriesEachSetOnce) {
                    true => device + 1,
                    // Any set with an earlier device has been tried, in another order.
                    false if self.lookahead.is_some() => device,
                    false => 0,
                };
                let filled = slot.filled + 1;
                match self.fill(Slot {
                    filled,
                    from,
                    ..slot
                }) {
                    Ok(true) => return Ok(true),
                    outcome => {
                        self.give_back(before);
                        outcome?;
                    }
                }
            }
        }
        Ok(false)
    }

    /// Gives the slot the device, if it can have it.
    pub fn try_device(&mut self, slot: Slot, device: usize) -> Result<bool, Stop> {
        Ok(!self.is_taken_from(slot.alternative, device)
            && self.is_candidate(slot.alternative, device)?
            && self.has_room(slot.alternative, device)
            && self.take(slot, device)?)
    }

    fn fill_with_next_of_all(&mut self, slot: Slot, device: usize) -> Result<bool, Stop> {
        let before = self.picks.len();
        let is_busy =
            self.is_held(slot.alternative, device) || self.is_taken_from(slot.alternative, device);
        if is_busy || !self.take(slot, device)? {
            return match self.has(Behaviour::DraAllBacktracks) {
                true => Ok(false),
                false => Err(Stop::Ends(NoAllocation::NoFit)),
            };
        }
        let request = &self.allocator.requests[self.alternative(slot.alternative).request];
        let outcome = self.fill(Slot {
            alternative: match self.has(Behaviour::DraAllKeepsItsAlternative) {
                true => slot.alternative,
                false => request.alternatives.start,
            },
            filled: slot.filled + 1,
            from: 0,
        });
        if !matches!(outcome, Ok(true)) && self.has(Behaviour::DraAllIsGivenBack) {
            self.give_back(before);
        }
        outcome
    }

    /// Whether an allocated claim keeps the device from this alternative.
    pub fn is_held(&self, alternative: usize, device: usize) -> bool {
        !self.alternative(alternative).wanted.admin_access
            && self.cluster.is_device_taken(self.device(device).id)
    }

    /// Whether this search has given the device to a request already.
    pub fn is_taken_from(&self, alternative: usize, device: usize) -> bool {
        match self.alternative(alternative).wanted.admin_access {
            true if !self.has(Behaviour::DraAdminAccessTakesDevice) => false,
            true => (self.taken).contains(&(device, self.allocator.claim_of(alternative))),
            false => self.taken.iter().any(|it| it.0 == device),
        }
    }

    /// A device that is held is never shown to the selectors, so it cannot make them fail.
    pub fn is_candidate(&mut self, alternative: usize, device: usize) -> Result<bool, Stop> {
        let place = alternative * self.node.devices.len() + device;
        if let Some(known) = self.candidates[place] {
            return Ok(known);
        }
        let is_candidate =
            !self.is_held(alternative, device) && self.is_selected(alternative, device)?;
        Ok(*self.candidates[place].insert(is_candidate))
    }

    fn is_selected(&self, alternative: usize, device: usize) -> Result<bool, Stop> {
        let (Alternative { wanted, class, .. }, device) =
            (self.alternative(alternative), self.device(device));
        if !device.device().binding_conditions.is_empty() && !waits_for_drivers(self.cluster) {
            return Ok(false);
        }
        let claim = &self.allocator.claims[self.allocator.claim_of(alternative)];
        for (word, kind, owner, selectors) in [
            (
                "class",
                "DeviceClass",
                &class.metadata,
                &class.spec.selectors,
            ),
            ("claim", "ResourceClaim", &claim.metadata, &wanted.selectors),
        ] {
            for (number, selector) in selectors.iter().enumerate() {
                let verdict = self.selectors.matches(selector.expression(), device);
                let matches = verdict.map_err(|why| match (why, owner.full_name()) {
                    (SelectorError::Failed(why), name) => {
                        error(format!("{word} {name}: selector #{number}: {why}"))
                    }
                    (SelectorError::Unsupported(why), name) => Stop::Ends(
                        NoAllocation::NotSimulated(format!("a selector of {kind} {name}: {why}")),
                    ),
                })?;
                if !matches {
                    return Ok(false);
                }
            }
        }
        Ok(device.reaches_node)
    }

    pub fn is_shareable(&self, device: usize) -> bool {
        self.has(Behaviour::DraConsumableCapacity)
            && self.device(device).device().allow_multiple_allocations
    }

    /// Whether the device's capacity has room for the request, beside the shares that it has.
    pub fn has_room(&self, alternative: usize, index: usize) -> bool {
        if !self.has(Behaviour::DraConsumableCapacity) {
            return true;
        }
        let device = self.device(index);
        let Some(share) = share_of(device.device(), &self.alternative(alternative).wanted) else {
            return false;
        };
        device.device().capacity.iter().all(|(name, capacity)| {
            let shares = self.shares_of(index).chain([&share]);
            let amounts = shares.filter_map(|it| it.get(name).copied());
            amounts.fold(Quantity::default(), Quantity::saturating_add) <= capacity.value
        })
    }

    fn shares_of(&self, device: usize) -> impl Iterator<Item = &ResourceList> {
        let held = self.cluster.uses_of(self.device(device).id);
        let held = held.filter(|it| !it.share_id.is_empty());
        let picked = self.picks.iter().filter(move |it| it.device == device);
        (held.map(|it| &it.consumed_capacity)).chain(picked.filter_map(|it| it.share.as_ref()))
    }

    pub fn is_tolerated(&self, alternative: usize, device: usize) -> bool {
        let wanted = &self.alternative(alternative).wanted;
        let taints = || self.selectors.taints(self.cluster, self.device(device));
        !self.has(Behaviour::DraDeviceTaints) || taints().iter().all(|it| wanted.tolerates(it.0))
    }

    /// A device that is shared takes its counters only once.
    fn needs_counters(&self, device: usize) -> bool {
        let has_them = || {
            self.has(Behaviour::DraCountersSpanPool)
                && self.is_shareable(device)
                && self.shares_of(device).next().is_some()
        };
        !self.device(device).device().consumes_counters.is_empty() && !has_them()
    }

    pub fn has_counters(&self, index: usize) -> bool {
        let device = self.device(index);
        !self.needs_counters(index)
            || self.has(Behaviour::DraPartitionableDevices)
                && (device.consumes.iter()).all(|&(it, amount)| amount <= self.counters[it])
                && !(self.counters[device.counters.clone()].iter()).any(|it| it.is_negative())
    }

    fn change_counters(&mut self, device: usize, change: fn(Quantity, Quantity) -> Quantity) {
        for &(counter, amount) in &self.device(device).consumes {
            self.counters[counter] = change(self.counters[counter], amount);
        }
    }

    /// Upstream's `allocateDevice`, with what it fails to undo when it turns a device down.
    fn take(&mut self, slot: Slot, device: usize) -> Result<bool, Stop> {
        if !self.has_counters(device) {
            return Ok(false);
        }
        let keeps_counters = self.has(Behaviour::DraRejectedDeviceKeepsCounters);
        let needs_counters = self.needs_counters(device);
        let is_accepted =
            self.is_tolerated(slot.alternative, device) && self.constrain(slot, device)?;
        if needs_counters && (is_accepted || keeps_counters) {
            self.change_counters(device, Quantity::saturating_sub);
        }
        if !is_accepted {
            return Ok(false);
        }
        let (wanted, is_shared) = (
            &self.alternative(slot.alternative).wanted,
            self.is_shareable(device),
        );
        if !is_shared && (!wanted.admin_access || self.has(Behaviour::DraAdminAccessTakesDevice)) {
            (self.taken).push((device, self.allocator.claim_of(slot.alternative)));
        }
        if !self.has_room(slot.alternative, self.rechecked_device(slot, device)?) {
            return Ok(false);
        }
        let share = is_shared.then(|| share_of(self.device(device).device(), wanted));
        self.picks.push(Pick {
            alternative: slot.alternative,
            device,
            share: share.flatten(),
        });
        Ok(true)
    }

    /// Upstream checks the capacity a second time. 1.34 mixes up two indexes there, and checks the
    /// slice's first device for a request's first, and so on.
    fn rechecked_device(&self, slot: Slot, index: usize) -> Result<usize, Stop> {
        if !self.rechecks_wrong_device() {
            return Ok(index);
        }
        let device = self.device(index);
        if slot.filled >= device.slice.spec.devices.len() {
            return Err(Stop::Ends(NoAllocation::NotSimulated(format!(
                "kube-scheduler {} crashes on {}: with DRAConsumableCapacity it reads past the \
                 last device of ResourceSlice {}",
                self.cluster.release.patch_version(),
                self.allocator.title_of(slot.alternative),
                device.slice.metadata.name
            ))));
        }
        Ok(index - device.index + slot.filled)
    }

    pub fn rechecks_wrong_device(&self) -> bool {
        self.has(Behaviour::DraConsumableCapacity) && self.has(Behaviour::DraRechecksWrongDevice)
    }

    /// Adds the device to each of the alternative's constraints, or else to none.
    fn constrain(&mut self, slot: Slot, index: usize) -> Result<bool, Stop> {
        let (alternative, device) = (self.alternative(slot.alternative), self.device(index));
        let compares_values = self.has(Behaviour::DraDistinctComparesValues);
        let broken = alternative.constraints.iter().position(|&it| {
            let constraint = &mut self.constraints[it];
            let mut value = device.attribute(constraint.attribute);
            if constraint.is_distinct && !compares_values {
                // 1.34 compares the values' addresses, so a device clashes only with itself.
                value = value.and(Some(DeviceAttribute::Int(index as i64)));
            }
            !constraint.add(alternative.request, value)
        });
        let Some(broken) = broken else {
            return Ok(true);
        };
        if alternative.wanted.wants_all() {
            return Err(error(format!(
                "{}: cannot add device {} because a claim constraint would not be satisfied",
                self.allocator.title_of(slot.alternative),
                device.id
            )));
        }
        for &added in &alternative.constraints[..broken] {
            self.constraints[added].remove(alternative.request);
        }
        Ok(false)
    }

    /// Undoes the pick at `place`, and drops any that were left after it.
    pub fn give_back(&mut self, place: usize) {
        let Some(pick) = self.picks.drain(place..).next() else {
            return;
        };
        let alternative = self.alternative(pick.alternative);
        for &constraint in &alternative.constraints {
            self.constraints[constraint].remove(alternative.request);
        }
        let taken = (pick.device, self.allocator.claim_of(pick.alternative));
        if !alternative.wanted.admin_access || self.has(Behaviour::DraAdminAccessTakesDevice) {
            self.taken.retain(|&it| it != taken);
        }
        // Upstream never returns the counters of a device that is shared.
        if pick.share.is_none() {
            self.change_counters(pick.device, Quantity::saturating_add);
        }
    }
}
