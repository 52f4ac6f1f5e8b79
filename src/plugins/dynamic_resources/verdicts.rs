//! What the search has said of each node. Claims from one template ask the same, and a pod changes
//! the devices of one node only, so nearly every answer can be used again.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::claims::Claim;
use crate::api::ResourceClaimSpec;
use crate::plugins::prelude::*;

/// Bounds the memory, which is this times the number of nodes.
const MAX_REMEMBERED_SPECS: usize = 128;

#[derive(Default)]
pub(super) struct VerdictCache(RefCell<FxHashMap<Vec<ResourceClaimSpec>, Rc<NodeVerdicts>>>);

/// With about how many devices upstream would look at for it.
pub(super) type Searched = (Verdict, f64);

/// By the node's index, each with the revision of the node's devices that it is for.
#[derive(Default)]
pub(super) struct NodeVerdicts(RefCell<Vec<Option<(u64, Searched)>>>);

impl VerdictCache {
    pub fn for_claims(&self, claims: &[Claim]) -> Rc<NodeVerdicts> {
        let mut all = self.0.borrow_mut();
        if all.len() > MAX_REMEMBERED_SPECS {
            all.clear();
        }
        let specs = claims.iter().map(|it| it.spec.clone()).collect();
        all.entry(specs).or_default().clone()
    }
}

impl NodeVerdicts {
    pub fn get_or(&self, cx: &Cx, node: &NodeInfo, search: impl FnOnce() -> Searched) -> Searched {
        let (index, revision) = (node.id.index(), cx.cluster.device_revision(node.name()));
        let mut verdicts = self.0.borrow_mut();
        if let Some(&Some((known, verdict))) = verdicts.get(index)
            && known == revision
        {
            return verdict;
        }
        let verdict = search();
        // An error names its claim, and so is no answer for another.
        if !matches!(verdict.0, Err(Failure::Error(_))) && !cx.cluster.fast_paths_off {
            verdicts.resize(cx.cluster.node_slots(), None);
            verdicts
                .get_mut(index)
                .map(|it| it.insert((revision, verdict)));
        }
        verdict
    }
}
