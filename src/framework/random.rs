//! Stands in for upstream's global randomness.

use rand_core::RngCore;
use rand_pcg::Pcg32;

/// Shared links depend on these numbers, so how they are drawn must never change.
pub struct Random(Pcg32);

impl Random {
    /// Each attempt has a stream of its own, so that one pod's ties do not depend on other pods.
    pub fn for_attempt(seed: u64, pod: &str, attempt: u32) -> Self {
        let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let bytes = seed
            .to_le_bytes()
            .into_iter()
            .chain(pod.bytes())
            .chain(attempt.to_le_bytes());
        Self(Pcg32::new(bytes.fold(0xcbf2_9ce4_8422_2325, fnv), 0))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }
}
