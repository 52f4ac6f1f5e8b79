//! Estimates how many devices upstream's search looks at, which decides whether it times out.
//!
//! This is Knuth's estimate of a backtracking tree: a few of the branches at each level are
//! walked, and stand for the rest. It never changes an answer.

use super::search::{MAX_DEPTH, MAX_DEVICES_PER_CLAIM, Pick, Search, Slot};
use crate::features::Behaviour;

/// How many of the branches that fail below one point are walked.
const SAMPLES: usize = 8;
/// Beyond this, what is left counts for nothing.
const MAX_STEPS: usize = 200_000;

impl Search<'_> {
    /// Until it finds `answer`, or has tried everything if there is none.
    pub fn upstream_effort(&mut self, answer: &[Pick]) -> f64 {
        self.start_over(MAX_STEPS);
        self.effort_of_request(0, answer, SAMPLES)
    }

    /// `answer` is what is still to be picked, or empty in a branch that fails.
    fn effort_of_request(&mut self, index: usize, answer: &[Pick], samples: usize) -> f64 {
        let Some(request) = self.allocator.requests.get(index) else {
            return 0.0;
        };
        let mut looks = 0.0;
        for alternative in request.alternatives.clone() {
            let slot = Slot {
                alternative,
                filled: 0,
                from: 0,
            };
            if answer
                .first()
                .is_some_and(|it| it.alternative == alternative)
            {
                return looks + self.effort_of_slot(slot, answer, samples);
            }
            looks += self.effort_of_slot(slot, &[], samples);
        }
        looks
    }

    fn effort_of_slot(&mut self, slot: Slot, answer: &[Pick], samples: usize) -> f64 {
        let count = self.count(slot.alternative);
        if !(1..=MAX_DEVICES_PER_CLAIM as u64).contains(&count) || self.steps_left == 0 {
            return 0.0;
        }
        if slot.filled as u64 == count {
            let next = self.alternative(slot.alternative).request + 1;
            return self.effort_of_request(next, answer, samples);
        }
        let only = self.all_devices(slot.alternative).map(|it| it[slot.filled]);
        let end = answer
            .first()
            .map_or(self.node.devices.len(), |it| it.device);
        let looked_at = only.map_or(0..end, |it| it..end.min(it + 1));
        self.steps_left = self.steps_left.saturating_sub(looked_at.len() + 1);
        let mut failing = Vec::from_iter(looked_at.clone());
        failing.retain(|&it| self.effort_below(slot, it, None).is_some());
        let (mut below, walked) = (0.0, samples.min(failing.len()));
        for sample in 0..walked {
            let device = failing[(2 * sample + 1) * failing.len() / (2 * walked)];
            let branch = self.effort_below(slot, device, Some((&[], samples / walked)));
            below += branch.unwrap_or(0.0) * failing.len() as f64 / walked as f64;
        }
        // This walks permutations. Each set of n devices is reached in n ways from the sets of n-1.
        if self.has(Behaviour::DraTriesEachSetOnce) && only.is_none() {
            below /= (slot.filled + 1) as f64;
        }
        if let [pick, rest @ ..] = answer {
            below += (self.effort_below(slot, pick.device, Some((rest, samples)))).unwrap_or(0.0);
        }
        looked_at.len() as f64 + below
    }

    /// `None` if the slot cannot have the device. The search goes on only with `further`, which has
    /// the rest of the answer and the number of samples.
    fn effort_below(
        &mut self,
        slot: Slot,
        device: usize,
        further: Option<(&[Pick], usize)>,
    ) -> Option<f64> {
        let (picks, taken, counters) = (self.picks.len(), self.taken.len(), self.counters.clone());
        let is_taken = picks < MAX_DEPTH && matches!(self.try_device(slot, device), Ok(true));
        let filled = slot.filled + 1;
        let below = is_taken.then(|| {
            further.map_or(0.0, |it| {
                self.effort_of_slot(Slot { filled, ..slot }, it.0, it.1)
            })
        });
        self.give_back(picks);
        self.taken.truncate(taken);
        self.counters = counters;
        below
    }
}
