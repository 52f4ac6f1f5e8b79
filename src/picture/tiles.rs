//! What the map needs to know of a node. It is small, since every run sends one for each node.

use serde::{Deserialize, Serialize};

use crate::analysis::pools::pool_of;
use crate::base::{Order, Sym, sym};
use crate::cluster::NodeInfo;
use crate::report::cluster::amounts;
use crate::sim::Sim;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub name: Sym,
    pub pool: Sym,
    pub zone: Option<Sym>,
    /// Of the resource that is fullest.
    pub percent_requested: u32,
    pub fullest: Option<Sym>,
    pub pods: u32,
    pub is_cordoned: bool,
    pub is_ready: bool,
}

/// In the order in which the nodes joined.
pub fn tiles(sim: &Sim) -> Vec<Tile> {
    let mut nodes: Vec<&NodeInfo> = sim.cluster().nodes().collect();
    nodes.order_by_key(|info| info.id);
    let tile = |info: &NodeInfo| {
        let amounts = amounts(info).into_iter().rev();
        let fullest = amounts.max_by(|a, b| a.fraction().total_cmp(&b.fraction()));
        Tile {
            name: info.name(),
            pool: sym(&pool_of(&info.node)),
            zone: info.node.zone(),
            percent_requested: fullest.as_ref().map_or(0, |it| percent(it.fraction())),
            fullest: fullest.map(|it| it.resource),
            pods: info.pods.len() as u32,
            is_cordoned: info.unschedulable,
            is_ready: info.node.is_ready(),
        }
    };
    nodes.into_iter().map(tile).collect()
}

pub fn percent(fraction: f64) -> u32 {
    (fraction * 100.0).round() as u32
}
