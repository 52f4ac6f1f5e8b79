//! Stands in for upstream's global randomness.

use rand_core::RngCore;
use rand_pcg::Pcg32;

use crate::cluster::NodeId;

/// Shared links depend on these numbers, so how they are drawn must never change.
pub struct Random {
    stream: Pcg32,
    /// The first of these that is among the nodes to draw from takes the draw's place.
    pub(crate) favoured: Vec<NodeId>,
}

impl Random {
    /// Each attempt has a stream of its own, so that one pod's ties do not depend on other pods.
    pub fn for_attempt(seed: u64, pod: &str, attempt: u32) -> Self {
        let fnv = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        let bytes = seed
            .to_le_bytes()
            .into_iter()
            .chain(pod.bytes())
            .chain(attempt.to_le_bytes());
        Self {
            stream: Pcg32::new(bytes.fold(0xcbf2_9ce4_8422_2325, fnv), 0),
            favoured: Vec::new(),
        }
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.stream.next_u32()) * bound as u64) >> 32) as usize
    }

    /// The index of one of `count` nodes.
    pub(crate) fn among(&mut self, count: usize, node: &dyn Fn(usize) -> NodeId) -> usize {
        let drawn = self.below(count);
        let index_of = |&wanted: &NodeId| (0..count).find(|&it| node(it) == wanted);
        self.favoured.iter().find_map(index_of).unwrap_or(drawn)
    }
}
