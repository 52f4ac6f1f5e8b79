//! The order in which nodes are searched: one from each zone in turn (upstream's `nodeTree`).

use std::cell::OnceCell;

use indexmap::IndexMap;

use super::NodeId;
use crate::api::Node;
use crate::base::{Order, Sym};

#[derive(Clone, Debug, Default)]
pub struct NodeTree {
    /// By region and zone, in order of arrival.
    zones: IndexMap<(Sym, Sym), Vec<NodeId>, rustc_hash::FxBuildHasher>,
    order: OnceCell<Vec<NodeId>>,
}

pub fn zone_key(node: &Node) -> (Sym, Sym) {
    let none = crate::sym!("");
    (node.region().unwrap_or(none), node.zone().unwrap_or(none))
}

impl NodeTree {
    pub fn add(&mut self, id: NodeId, node: &Node) {
        self.zones.entry(zone_key(node)).or_default().push(id);
        self.order.take();
    }

    pub fn remove(&mut self, id: NodeId, node: &Node) {
        self.zones
            .entry(zone_key(node))
            .or_default()
            .retain(|&other| other != id);
        self.zones.retain(|_, nodes| !nodes.is_empty());
        self.order.take();
    }

    pub fn order(&self) -> &[NodeId] {
        self.order.get_or_init(|| {
            let mut ranked: Vec<_> = self
                .zones
                .values()
                .flat_map(|nodes| nodes.iter().copied().enumerate())
                .collect();
            ranked.order_by_key(|&(rank, _)| rank);
            ranked.into_iter().map(|(_, id)| id).collect()
        })
    }
}
