//! Hides each plugin's state type, so that a profile can hold different plugins in one list.
//! There is one dynamic call for each block of nodes, and the loop within it is monomorphised.

use std::rc::Rc;

use super::*;
use crate::base::Sym;
use crate::cluster::NodeInfo;
use crate::trace::{Curve, Finding};

pub trait AnyPlugin: QueuePlugin {
    /// The plugin with fresh state for one attempt.
    fn start(self: Rc<Self>) -> Box<dyn Running>;
}

impl<P: Plugin> AnyPlugin for P {
    fn start(self: Rc<Self>) -> Box<dyn Running> {
        Box::new((self, P::State::default()))
    }
}

/// The methods of [`Plugin`], with the state inside.
pub trait Running {
    /// Makes the state fresh for another attempt.
    fn reset(&mut self);
    fn pre_filter(&mut self, cx: &Cx) -> Result<Prepared, Failure>;
    fn check_pods_are_counted(&self, cx: &Cx) -> Verdict;
    fn passes_every_node(&self, cx: &Cx) -> bool;
    fn filter(&self, cx: &Cx, node: &NodeView) -> Verdict;
    /// Moves the nodes that fail from `nodes` to `rejections`.
    fn filter_block(
        &self,
        cx: &Cx,
        name: Sym,
        nodes: &mut Vec<&NodeInfo>,
        rejections: &mut Vec<NodeRejection>,
    ) -> Result<(), Sym>;
    fn post_filter(&self, cx: &Cx, failed: &mut Failed, effects: &mut Effects) -> PostFiltered;
    fn pre_score(&mut self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Prepared, Failure>;
    fn scores_nodes_alike(&self, cx: &Cx) -> bool;
    fn score(&self, cx: &Cx, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict;
    fn normalize_score(&self, cx: &Cx, nodes: &[&NodeInfo], scores: &mut [i64]) -> Option<Verdict>;
    fn reserve(&mut self, cx: &Cx, node: &NodeInfo, effects: &mut Effects) -> Verdict;
    fn unreserve(&mut self, cx: &Cx, effects: &mut Effects);
    fn permit(
        &mut self,
        cx: &Cx,
        node: &NodeInfo,
        effects: &mut Effects,
    ) -> Result<Permit, Failure>;
    fn pre_bind(
        &mut self,
        cx: &Cx,
        node: &NodeInfo,
        effects: &mut Effects,
    ) -> Result<PreBind, Failure>;
    fn bind(&mut self, cx: &Cx, node: &NodeInfo) -> Result<Bind, Failure>;
    fn post_bind(&mut self, cx: &Cx, node: &NodeInfo) -> String;
    fn explain_rejection(&self, cx: &Cx, node: &NodeView) -> Vec<Finding>;
    fn explains_every_node(&self) -> bool;
    fn shortfall(&self, cx: &Cx, node: &NodeView) -> f64;
    fn explain_score(&self, cx: &Cx, scored: &ScoredNode) -> Vec<String>;
    fn curve(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Option<Curve>;
}

impl<P: Plugin> Running for (Rc<P>, P::State) {
    fn reset(&mut self) {
        self.1 = P::State::default();
    }

    fn pre_filter(&mut self, cx: &Cx) -> Result<Prepared, Failure> {
        self.0.pre_filter(cx, &mut self.1)
    }

    fn check_pods_are_counted(&self, cx: &Cx) -> Verdict {
        self.0.check_pods_are_counted(cx, &self.1)
    }

    fn passes_every_node(&self, cx: &Cx) -> bool {
        self.0.passes_every_node(cx, &self.1)
    }

    fn filter(&self, cx: &Cx, node: &NodeView) -> Verdict {
        self.0.filter(cx, &self.1, node)
    }

    fn filter_block(
        &self,
        cx: &Cx,
        name: Sym,
        nodes: &mut Vec<&NodeInfo>,
        rejections: &mut Vec<NodeRejection>,
    ) -> Result<(), Sym> {
        let (plugin, block) = (&*self.0, nodes.as_mut_slice());
        let mut note = |node: &NodeInfo, failure| match failure {
            Failure::Rejected(rejection) => {
                rejections.push(NodeRejection {
                    node: node.id,
                    by: name,
                    rejection,
                });
                Ok(())
            }
            Failure::Error(message) => Err(message),
        };
        // Until a node fails, each is in its place already.
        let mut kept = 0;
        loop {
            let Some(&node) = block.get(kept) else {
                return Ok(());
            };
            match plugin.filter(cx, &self.1, &NodeView::of(node)) {
                Ok(()) => kept += 1,
                Err(failure) => break note(node, failure)?,
            }
        }
        for index in kept + 1..block.len() {
            let node = block[index];
            match plugin.filter(cx, &self.1, &NodeView::of(node)) {
                Ok(()) => {
                    block[kept] = node;
                    kept += 1;
                }
                Err(failure) => note(node, failure)?,
            }
        }
        nodes.truncate(kept);
        Ok(())
    }

    fn post_filter(&self, cx: &Cx, failed: &mut Failed, effects: &mut Effects) -> PostFiltered {
        self.0.post_filter(cx, &self.1, failed, effects)
    }

    fn pre_score(&mut self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Prepared, Failure> {
        self.0.pre_score(cx, &mut self.1, nodes)
    }

    fn scores_nodes_alike(&self, cx: &Cx) -> bool {
        self.0.scores_nodes_alike(cx, &self.1)
    }

    fn score(&self, cx: &Cx, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        self.0.score(cx, &self.1, nodes, scores)
    }

    fn normalize_score(&self, cx: &Cx, nodes: &[&NodeInfo], scores: &mut [i64]) -> Option<Verdict> {
        self.0.normalize_score(cx, &self.1, nodes, scores)
    }

    fn reserve(&mut self, cx: &Cx, node: &NodeInfo, effects: &mut Effects) -> Verdict {
        self.0.reserve(cx, &mut self.1, node, effects)
    }

    fn unreserve(&mut self, cx: &Cx, effects: &mut Effects) {
        self.0.unreserve(cx, &mut self.1, effects);
    }

    fn permit(
        &mut self,
        cx: &Cx,
        node: &NodeInfo,
        effects: &mut Effects,
    ) -> Result<Permit, Failure> {
        self.0.permit(cx, &mut self.1, node, effects)
    }

    fn pre_bind(
        &mut self,
        cx: &Cx,
        node: &NodeInfo,
        effects: &mut Effects,
    ) -> Result<PreBind, Failure> {
        self.0.pre_bind(cx, &mut self.1, node, effects)
    }

    fn bind(&mut self, cx: &Cx, node: &NodeInfo) -> Result<Bind, Failure> {
        self.0.bind(cx, &mut self.1, node)
    }

    fn post_bind(&mut self, cx: &Cx, node: &NodeInfo) -> String {
        self.0.post_bind(cx, &mut self.1, node)
    }

    fn explain_rejection(&self, cx: &Cx, node: &NodeView) -> Vec<Finding> {
        self.0.explain_rejection(cx, &self.1, node)
    }

    fn explains_every_node(&self) -> bool {
        self.0.explains_every_node()
    }

    fn shortfall(&self, cx: &Cx, node: &NodeView) -> f64 {
        self.0.shortfall(cx, &self.1, node)
    }

    fn explain_score(&self, cx: &Cx, scored: &ScoredNode) -> Vec<String> {
        self.0.explain_score(cx, &self.1, scored)
    }

    fn curve(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Option<Curve> {
        self.0.curve(cx, nodes)
    }
}
