//! What a Filter keeps for later points, such as the devices that it found on each node.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::NodeView;
use crate::cluster::{NodeId, NodeInfo};

/// A part of a plugin's state that its Filter can write, with a result for each node.
pub struct PerNode<T>(RefCell<FxHashMap<NodeId, T>>);

impl<T> Default for PerNode<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T: Clone> PerNode<T> {
    /// Keeps the result for a node as it is. Filter also runs on nodes with nominated pods added or
    /// victims removed, and those results are dropped.
    pub fn keep(&self, node: &NodeView, result: T) {
        if !node.is_changed() {
            self.0.borrow_mut().insert(node.info.id, result);
        }
    }

    /// `None` if Filter kept nothing for the node, as when it is not enabled.
    pub fn get(&self, node: &NodeInfo) -> Option<T> {
        self.0.borrow().get(&node.id).cloned()
    }
}
