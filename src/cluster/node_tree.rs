//! The order in which nodes are searched: one from each zone in turn (upstream's `nodeTree`).

use std::cell::OnceCell;

use indexmap::IndexMap;

use super::NodeId;
use crate::api::Node;
use crate::base::Sym;

#[derive(Clone, Debug, Default)]
pub struct NodeTree {
    /// By region and zone, in order of arrival.
    zones: IndexMap<(Sym, Sym), Vec<NodeId>, rustc_hash::FxBuildHasher>,
    order: OnceCell<Vec<NodeId>>,
    places: OnceCell<Vec<u32>>,
}

pub fn zone_key(node: &Node) -> (Sym, Sym) {
    let none = crate::sym!("");
    (node.region().unwrap_or(none), node.zone().unwrap_or(none))
}

impl NodeTree {
    pub fn add(&mut self, id: NodeId, node: &Node) {
        self.zones.entry(zone_key(node)).or_default().push(id);
        (self.order, self.places) = Default::default();
    }

    pub fn remove(&mut self, id: NodeId, node: &Node) {
        self.zones
            .entry(zone_key(node))
            .or_default()
            .retain(|&other| other != id);
        self.zones.retain(|_, nodes| !nodes.is_empty());
        (self.order, self.places) = Default::default();
    }

    pub fn order(&self) -> &[NodeId] {
        self.order.get_or_init(|| {
            let (mut zones, mut order) = (Vec::from_iter(self.zones.values()), Vec::new());
            let mut taken = 0;
            while let Some(shortest) = zones.iter().map(|nodes| nodes.len()).min() {
                for rank in taken..shortest {
                    order.extend(zones.iter().map(|nodes| nodes[rank]));
                }
                taken = shortest;
                zones.retain(|nodes| nodes.len() > taken);
            }
            order
        })
    }

    /// For each of the `slots` ids, its index in the order.
    pub fn places(&self, slots: usize) -> &[u32] {
        self.places.get_or_init(|| {
            let mut places = vec![0; slots];
            for (place, id) in (0..).zip(self.order()) {
                places[id.index()] = place;
            }
            places
        })
    }
}
