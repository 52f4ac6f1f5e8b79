//! Some of the nodes' labels, a column for each key. A selector that is tried on thousands of nodes
//! then reads down a column, instead of visiting each node's own labels.

use std::rc::Rc;

use super::{Cluster, NodeId, NodeInfo};
use crate::api::Node;
use crate::base::Sym;

/// Beyond this many columns, all are dropped and made again on demand.
const CAPACITY: usize = 128;

#[derive(Clone, Debug, Default)]
pub struct LabelTable(Vec<(Sym, Rc<Vec<Option<Sym>>>)>);

impl LabelTable {
    /// Right for any key, and quick for those of the table.
    #[inline(always)]
    pub fn get(&self, node: &NodeInfo, key: Sym) -> Option<Sym> {
        match self.0.iter().find(|(known, _)| *known == key) {
            Some((_, column)) => column[node.id.index()],
            None => node.label(key),
        }
    }

    /// `None` for a node that has gone.
    pub(super) fn note_node(&mut self, id: NodeId, node: Option<&Node>) {
        for (key, column) in &mut self.0 {
            let column = Rc::make_mut(column);
            column.resize(column.len().max(id.index() + 1), None);
            column[id.index()] = node.and_then(|it| it.metadata.label(*key));
        }
    }

    /// A table of these keys, whose columns are also kept in this one.
    pub(super) fn select(
        &mut self,
        keys: &mut dyn Iterator<Item = Sym>,
        cluster: &Cluster,
    ) -> Self {
        let mut selected = Self::default();
        for key in keys.take(CAPACITY) {
            if selected.0.iter().any(|(known, _)| *known == key) {
                continue;
            }
            let at = self
                .0
                .iter()
                .position(|(known, _)| *known == key)
                .unwrap_or_else(|| {
                    let mut column = vec![None; cluster.node_slots()];
                    for info in cluster.nodes() {
                        column[info.id.index()] = info.label(key);
                    }
                    if self.0.len() == CAPACITY {
                        self.0.clear();
                    }
                    self.0.push((key, column.into()));
                    self.0.len() - 1
                });
            selected.0.push(self.0[at].clone());
        }
        selected
    }
}
