//! Hides each plugin's state type, so that a profile can hold different plugins in one list.
//! There is one dynamic call for each block of nodes, and the loop within it is monomorphised.

use std::rc::Rc;

use super::*;
use crate::base::{Diagnostic, Sym};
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

/// Declares `Running`, and forwards each listed method to the plugin's own, adding its state.
macro_rules! running {
    (
        reading { $(fn $read:ident($($read_arg:ident: $read_type:ty),*) -> $answer:ty;)* }
        writing { $(fn $write:ident($($write_arg:ident: $write_type:ty),*) -> $result:ty;)* }
    ) => {
        /// The methods of [`Plugin`], with the state inside.
        pub trait Running {
            $(fn $read(&self, cx: &Cx, $($read_arg: $read_type),*) -> $answer;)*
            $(fn $write(&mut self, cx: &Cx, $($write_arg: $write_type),*) -> $result;)*
            /// Makes the state fresh for another attempt.
            fn reset(&mut self);
            fn explains_every_node(&self) -> bool;
            fn caveat(&self, _cx: &Cx) -> Option<Diagnostic> {
                None
            }
            fn curve(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Option<Curve>;
            /// Moves the nodes that fail from `nodes` to `rejections`.
            fn filter_block(
                &self, cx: &Cx, name: Sym, nodes: &mut Vec<&NodeInfo>,
                rejections: &mut Vec<NodeRejection>,
            ) -> Result<(), Sym>;
        }

        impl<P: Plugin> Running for (Rc<P>, P::State) {
            $(fn $read(&self, cx: &Cx, $($read_arg: $read_type),*) -> $answer {
                self.0.$read(cx, &self.1, $($read_arg),*)
            })*

            $(fn $write(&mut self, cx: &Cx, $($write_arg: $write_type),*) -> $result {
                self.0.$write(cx, &mut self.1, $($write_arg),*)
            })*

            fn reset(&mut self) {
                self.1 = P::State::default();
            }

            fn explains_every_node(&self) -> bool {
                self.0.explains_every_node()
            }

            fn caveat(&self, cx: &Cx) -> Option<Diagnostic> {
                self.0.caveat(cx, &self.1)
            }

            fn curve(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Option<Curve> {
                self.0.curve(cx, nodes)
            }

            fn filter_block(
                &self, cx: &Cx, name: Sym, nodes: &mut Vec<&NodeInfo>,
                rejections: &mut Vec<NodeRejection>,
            ) -> Result<(), Sym> {
                filter_block(&*self.0, cx, &self.1, name, nodes, rejections)
            }
        }
    };
}

running! {
    reading {
        fn check_pods_are_counted() -> Verdict;
        fn passes_every_node() -> bool;
        fn filter(node: &NodeView) -> Verdict;
        fn post_filter(failed: &mut Failed, effects: &mut Effects) -> PostFiltered;
        fn scores_nodes_alike() -> bool;
        fn score(nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict;
        fn normalize_score(nodes: &[&NodeInfo], scores: &mut [i64]) -> Option<Verdict>;
        fn explain_rejection(node: &NodeView) -> Vec<Finding>;
        fn shortfall(node: &NodeView) -> f64;
        fn explain_score(scored: &ScoredNode) -> Vec<String>;
    }
    writing {
        fn pre_filter() -> Result<Prepared, Failure>;
        fn pre_score(nodes: &[&NodeInfo]) -> Result<Prepared, Failure>;
        fn reserve(node: &NodeInfo, effects: &mut Effects) -> Verdict;
        fn unreserve(effects: &mut Effects) -> ();
        fn permit(node: &NodeInfo, effects: &mut Effects) -> Result<Permit, Failure>;
        fn pre_bind(node: &NodeInfo, effects: &mut Effects) -> Result<PreBind, Failure>;
        fn bind(node: &NodeInfo) -> Result<Bind, Failure>;
        fn post_bind(node: &NodeInfo) -> String;
    }
}

#[inline(always)]
fn filter_block<P: Plugin>(
    plugin: &P,
    cx: &Cx,
    state: &P::State,
    name: Sym,
    nodes: &mut Vec<&NodeInfo>,
    rejections: &mut Vec<NodeRejection>,
) -> Result<(), Sym> {
    let block = nodes.as_mut_slice();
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
        match plugin.filter(cx, state, &NodeView::of(node)) {
            Ok(()) => kept += 1,
            Err(failure) => break note(node, failure)?,
        }
    }
    for index in kept + 1..block.len() {
        let node = block[index];
        match plugin.filter(cx, state, &NodeView::of(node)) {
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
