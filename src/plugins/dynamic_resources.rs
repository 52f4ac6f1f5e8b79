//! DynamicResources: stands in the lists and the messages as upstream's does for a pod with no
//! claims. A pod with claims is reported as not simulated. Upstream: `plugins/dynamicresources`.

use super::prelude::*;

pub struct DynamicResources;

#[derive(Default)]
pub struct State {
    pre_filtered: bool,
}

impl State {
    /// Behind its feature gate, the plugin never looks for its state.
    fn read(&self, cx: &Cx) -> Verdict {
        if self.pre_filtered || !cx.has(Behaviour::DynamicResources) {
            Ok(())
        } else {
            Err(Failure::error("not found"))
        }
    }
}

impl QueuePlugin for DynamicResources {}

impl Plugin for DynamicResources {
    type State = State;

    fn pre_filter(&self, _: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        state.pre_filtered = true;
        Ok(Prepared::Skip)
    }

    fn filter(&self, cx: &Cx, state: &State, _: &NodeView) -> Verdict {
        state.read(cx)
    }

    fn post_filter(&self, cx: &Cx, state: &State, _: &mut Failed, _: &mut Effects) -> PostFiltered {
        PostFiltered::failed(state.read(cx).err().unwrap_or(Failure::unschedulable(
            if cx.has(Behaviour::DynamicResources) {
                "no new claims to deallocate"
            } else {
                "plugin disabled"
            },
        )))
    }

    fn reserve(&self, cx: &Cx, state: &mut State, _: &NodeInfo, _: &mut Effects) -> Verdict {
        state.read(cx)
    }

    fn pre_bind(
        &self,
        cx: &Cx,
        state: &mut State,
        _: &NodeInfo,
        _: &mut Effects,
    ) -> Result<PreBind, Failure> {
        state.read(cx).map(|()| PreBind::Done)
    }
}
