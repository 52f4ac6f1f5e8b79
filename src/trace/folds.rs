//! The attempts that a long run's trace leaves out, since they only repeat the one before.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::PodTrace;

/// By pod, and then by the index of an attempt: how many just like it are left out before it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Folds(BTreeMap<(usize, usize), usize>);

impl Folds {
    pub fn none() -> &'static Self {
        static NONE: Folds = Folds(BTreeMap::new());
        &NONE
    }

    #[cfg(any(test, all(target_arch = "wasm32", feature = "ui")))]
    pub fn before(&self, pod: usize, attempt: usize) -> usize {
        self.0.get(&(pod, attempt)).copied().unwrap_or(0)
    }

    pub fn add(&mut self, pod: usize, attempt: usize) {
        *self.0.entry((pod, attempt)).or_default() += 1;
    }

    /// With the pods numbered by their places in `indexes`, which is sorted.
    pub fn of_pods(&self, indexes: &[usize]) -> Self {
        let moved = |(&(pod, attempt), &left_out)| {
            Some(((indexes.binary_search(&pod).ok()?, attempt), left_out))
        };
        Self(self.0.iter().filter_map(moved).collect())
    }

    /// Which of the pod's attempts it is, counted from 1.
    pub fn number(&self, pod: usize, attempt: usize) -> usize {
        let earlier = self.0.range((pod, 0)..=(pod, attempt));
        attempt + 1 + earlier.map(|(_, left_out)| left_out).sum::<usize>()
    }

    /// How many attempts the pod at this index had.
    pub fn attempts(&self, index: usize, pod: &PodTrace) -> usize {
        self.number(index, pod.attempts.len()) - 1
    }
}
