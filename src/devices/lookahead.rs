//! Tells when a branch of the search cannot succeed, so that it need not be walked.
//!
//! Each test is one that any answer must pass: the requests that are left can be matched with
//! devices of their own, and can be for some one value of each `matchAttribute`. A branch in which
//! upstream could meet an error is never ruled out, since the error would be its answer.

use super::search::{Search, Slot};
use crate::cel::device::DeviceAttribute;
use crate::features::Behaviour;

pub(super) struct Lookahead {
    /// Upstream's search leaves marks here that alter what it does later, so none of its steps may
    /// be left out.
    pub depends_on_history: bool,
    /// For each alternative, the devices that it could get if it were alone.
    candidates: Vec<Vec<usize>>,
    /// For each request, whether looking for its devices may end in an error.
    may_fail: Vec<bool>,
}

/// A constraint's index, with the value that it is supposed to take.
type Supposition = Option<(usize, DeviceAttribute)>;

/// So many of these devices, each for one request only.
struct Demand {
    count: usize,
    devices: Vec<usize>,
}

impl Lookahead {
    pub fn new(search: &mut Search) -> Self {
        let (allocator, node) = (search.allocator, search.node);
        let has_invalid_pool = !search.has(Behaviour::DraSkipsInvalidPools)
            && node.pools.iter().any(|it| it.flaw.is_some());
        let mut lookahead = Self {
            depends_on_history: false,
            candidates: Vec::new(),
            may_fail: vec![has_invalid_pool; allocator.requests.len()],
        };
        for (index, alternative) in allocator.alternatives.iter().enumerate() {
            let wants_all = alternative.wanted.wants_all();
            let mut may_fail = wants_all && !alternative.constraints.is_empty();
            let mut devices: Vec<_> = (0..node.devices.len())
                .filter(|&it| match search.all_devices(index) {
                    Some(all) => all.contains(&it) && !search.is_held(index, it),
                    None => search.is_candidate(index, it).unwrap_or_else(|_| {
                        may_fail = true;
                        false
                    }),
                })
                .collect();
            lookahead.depends_on_history |= leaves_marks(search, index, &devices);
            devices.retain(|&it| search.is_tolerated(index, it) && search.has_room(index, it));
            lookahead.candidates.push(devices);
            lookahead.may_fail[alternative.request] |=
                may_fail || strays_from_alternative(search, index);
        }
        lookahead
    }

    /// Before any device is chosen.
    pub fn rules_out_all(&self, search: &mut Search) -> bool {
        self.rules_out_from(search, 0, None)
    }

    pub fn rules_out(&self, search: &mut Search, slot: Slot) -> bool {
        let request = search.alternative(slot.alternative).request;
        self.rules_out_from(search, request, Some(slot))
    }

    fn rules_out_from(&self, search: &mut Search, request: usize, slot: Option<Slot>) -> bool {
        if !self.can_match(search, request, slot, None) {
            return true;
        }
        (0..search.constraints.len()).any(|index| {
            let constraint = &search.constraints[index];
            if constraint.is_distinct || constraint.required_value().is_some() {
                return false;
            }
            let mut values = Vec::new();
            for device in &search.node.devices {
                let value = device.attribute(constraint.attribute);
                values.extend(value.filter(|it| !values.contains(it)));
            }
            let mut suppositions = values.iter().map(|&value| Some((index, value)));
            !values.is_empty() && !suppositions.any(|it| self.can_match(search, request, slot, it))
        })
    }

    /// Whether the requests from `first` on can all have devices, as far as can be told.
    fn can_match(
        &self,
        search: &mut Search,
        first: usize,
        slot: Option<Slot>,
        supposed: Supposition,
    ) -> bool {
        let requests = search.allocator.requests.iter().enumerate().skip(first);
        let mut demands = Vec::new();
        for (index, request) in requests.take_while(|(index, _)| !self.may_fail[*index]) {
            let slots = request
                .alternatives
                .clone()
                .filter_map(|alternative| match slot {
                    Some(slot) if index == first => {
                        Some(slot).filter(|it| it.alternative == alternative)
                    }
                    _ => Some(Slot {
                        alternative,
                        filled: 0,
                        from: 0,
                    }),
                });
            // Whichever alternative is taken, it needs at least the fewest, from among them all.
            let either = |mut a: Demand, b: Demand| {
                a.devices.extend(b.devices);
                a.count = a.count.min(b.count);
                a
            };
            match (slots.filter_map(|it| self.demand(search, it, supposed))).reduce(either) {
                Some(demand) => demands.push(demand),
                None => return false,
            }
        }
        let mut matching = Matching {
            demands: &demands,
            users: vec![None; search.node.devices.len()],
            visited: Vec::new(),
            steps: 0,
        };
        let is_matched = matching.is_complete();
        search.steps_left = search.steps_left.saturating_sub(matching.steps);
        is_matched
    }

    /// `None` if the alternative has too few devices left.
    fn demand(&self, search: &mut Search, slot: Slot, supposed: Supposition) -> Option<Demand> {
        let (alternative, candidates) = (
            search.alternative(slot.alternative),
            &self.candidates[slot.alternative],
        );
        search.steps_left = search.steps_left.saturating_sub(candidates.len() + 1);
        let meets = |device: usize, index: usize| {
            let constraint = &search.constraints[index];
            let supposed = supposed.filter(|it| it.0 == index).map(|it| it.1);
            let required = constraint.required_value().or(supposed);
            (search.node.devices[device].attribute(constraint.attribute))
                .is_some_and(|value| required.is_none_or(|it| it == value))
        };
        let is_left = |&device: &usize| {
            device >= slot.from
                && !search.is_taken_from(slot.alternative, device)
                && search.has_counters(device)
                && search.has_room(slot.alternative, device)
                && alternative.constraints.iter().all(|&it| meets(device, it))
        };
        let devices: Vec<_> = candidates.iter().copied().filter(is_left).collect();
        let missing = (search.count(slot.alternative)).saturating_sub(slot.filled as u64);
        let is_admin = alternative.wanted.admin_access;
        let has_shared = devices.iter().any(|&it| search.is_shareable(it));
        let may_repeat = !alternative.wanted.wants_all()
            && !search.has(Behaviour::DraTriesEachSetOnce)
            && (has_shared || is_admin && !search.has(Behaviour::DraAdminAccessTakesDevice));
        let least = if may_repeat { missing.min(1) } else { missing };
        (devices.len() as u64 >= least).then_some(Demand {
            count: if is_admin || has_shared {
                0
            } else {
                missing as usize
            },
            devices,
        })
    }
}

/// Before 1.36, a later alternative that wants all goes on as the first one after one device.
fn strays_from_alternative(search: &Search, index: usize) -> bool {
    let alternative = search.alternative(index);
    alternative.wanted.wants_all()
        && !search.has(Behaviour::DraAllKeepsItsAlternative)
        && index
            != search.allocator.requests[alternative.request]
                .alternatives
                .start
}

/// Whether trying `devices` for the alternative can meet one of upstream's failures to undo.
fn leaves_marks(search: &Search, index: usize, devices: &[usize]) -> bool {
    let alternative = search.alternative(index);
    let (wants_all, is_several) = (alternative.wanted.wants_all(), search.count(index) > 1);
    let loses_counters = |&device: &usize| {
        let may_be_rejected =
            !alternative.constraints.is_empty() || !search.is_tolerated(index, device);
        !search.node.devices[device].consumes.is_empty()
            && (search.is_shareable(device)
                || may_be_rejected && search.has(Behaviour::DraRejectedDeviceKeepsCounters))
    };
    let may_fail_recheck = |&device: &usize| {
        let first = device - search.node.devices[device].index;
        let in_slice = search.node.devices[device].slice.spec.devices.len();
        let count = search.count(index);
        count > in_slice as u64
            || (first..first + count as usize)
                .any(|it| search.is_shareable(it) || !search.has_room(index, it))
    };
    let is_distinct = |&it: &usize| search.constraints[it].is_distinct;
    devices.iter().any(loses_counters)
        || search.rechecks_wrong_device() && devices.iter().any(may_fail_recheck)
        || is_several && alternative.constraints.iter().any(is_distinct)
        || strays_from_alternative(search, index)
        || wants_all && !search.has(Behaviour::DraAllIsGivenBack)
        || wants_all && devices.iter().any(|&it| search.is_shareable(it))
}

/// Kuhn's algorithm for a matching of demands to devices.
struct Matching<'a> {
    demands: &'a [Demand],
    /// For each device, the demand that has it.
    users: Vec<Option<usize>>,
    visited: Vec<bool>,
    steps: usize,
}

impl Matching<'_> {
    fn is_complete(&mut self) -> bool {
        self.demands.iter().enumerate().all(|(index, demand)| {
            (0..demand.count).all(|_| {
                self.visited.clear();
                self.visited.resize(self.demands.len(), false);
                self.give_one_more(index)
            })
        })
    }

    fn give_one_more(&mut self, demand: usize) -> bool {
        self.visited[demand] = true;
        let devices = &self.demands[demand].devices;
        self.steps += 1 + devices.len() / 16;
        let free = devices.iter().find(|&&it| self.users[it].is_none());
        let found = free.or_else(|| {
            devices.iter().find(|&&it| {
                self.users[it].is_some_and(|user| !self.visited[user] && self.give_one_more(user))
            })
        });
        found
            .inspect(|&&it| self.users[it] = Some(demand))
            .is_some()
    }
}
