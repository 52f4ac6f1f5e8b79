//! In-tree plugins whose decisions are not modelled. Each answers as upstream's does for a pod that
//! is none of its business, and has any other pod reported as not simulated.

use super::prelude::*;
use super::volumes::uses_in_tree_disk;

/// Upstream: `plugins/dynamicresources`.
pub struct DynamicResources;

#[derive(Default)]
pub struct State {
    pre_filtered: bool,
}

impl State {
    fn read(&self) -> Verdict {
        if self.pre_filtered {
            Ok(())
        } else {
            Err(Failure::error("not found"))
        }
    }
}

impl QueuePlugin for DynamicResources {
    fn not_simulated(&self, cx: &Cx) -> Option<&'static str> {
        (!cx.pod().spec.resource_claims.is_empty())
            .then_some("it has resourceClaims, and dynamic resource allocation is not simulated")
    }
}

impl Plugin for DynamicResources {
    type State = State;

    fn pre_filter(&self, _: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        state.pre_filtered = true;
        Ok(Prepared::Skip)
    }

    fn filter(&self, _: &Cx, state: &State, _: &NodeView) -> Verdict {
        state.read()
    }

    fn post_filter(&self, _: &Cx, state: &State, _: &mut Failed, _: &mut Effects) -> PostFiltered {
        PostFiltered::failed(
            state
                .read()
                .err()
                .unwrap_or(Failure::unschedulable("no new claims to deallocate")),
        )
    }

    fn reserve(&self, _: &Cx, state: &mut State, _: &NodeInfo, _: &mut Effects) -> Verdict {
        state.read()
    }

    fn pre_bind(
        &self,
        _: &Cx,
        state: &mut State,
        _: &NodeInfo,
        _: &mut Effects,
    ) -> Result<PreBind, Failure> {
        state.read().map(|()| PreBind::Done)
    }
}

/// SelectorSpread and the in-tree volume limits, which only older releases have.
pub struct Removed(pub Sym);

impl QueuePlugin for Removed {
    fn not_simulated(&self, cx: &Cx) -> Option<&'static str> {
        if self.0 == "SelectorSpread" {
            return Some("its profile enables SelectorSpread, which is not simulated");
        }
        uses_in_tree_disk(cx).then_some(
            "it uses an in-tree cloud disk, and this release's limits on those are not simulated",
        )
    }
}

impl Plugin for Removed {
    type State = ();

    fn pre_filter(&self, cx: &Cx, (): &mut ()) -> Result<Prepared, Failure> {
        Ok(Prepared::skip_if(
            cx.pod()
                .spec
                .volumes
                .iter()
                .all(|volume| volume.claim_name(cx.pod()).is_none()),
            cx,
        ))
    }

    fn passes_every_node(&self, _: &Cx, (): &()) -> bool {
        true
    }
}
