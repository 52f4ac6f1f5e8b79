//! DynamicResources: stands in the lists and the messages as upstream's does for a pod with no
//! claims. A pod with claims is reported as not simulated. Upstream: `plugins/dynamicresources`.

use super::prelude::*;
use crate::config::{DynamicResourcesArgs, Provenance};

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::new(
        "DynamicResources",
        "Allocates devices to resource claims. Pods with claims are not simulated.",
        &[
            Point::PreEnqueue,
            Point::PreFilter,
            Point::Filter,
            Point::PostFilter,
            Point::Reserve,
        ],
        || DynamicResources,
    )
    .provenance(Provenance::NotSimulated)
    .also_at(
        Point::PreBind,
        release.has(Behaviour::DynamicResourcesPreBind),
    )
    .also_at(
        Point::PreScore,
        release.has(Behaviour::DynamicResourcesPreScore),
    )
    .also_at(
        Point::PostBind,
        release.has(Behaviour::DynamicResourcesPreScore),
    );
    if release.has(Behaviour::DynamicResources) {
        return Some(descriptor.in_tree_args::<DynamicResourcesArgs>(release));
    }
    release
        .has(Behaviour::DynamicResourcesRegistered)
        .then_some(descriptor)
}

impl InTreeArgs for DynamicResourcesArgs {
    fn defaulted(self) -> Args {
        Args::DynamicResources(self)
    }

    fn problems(&self, _: Release) -> Vec<FieldError> {
        let timeout = self.filter_timeout;
        let error = || FieldError::invalid("filterTimeout", timeout, "must be zero or positive");
        Vec::from_iter((timeout.0 < 0).then(error))
    }
}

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

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["DynamicResources", "NodeResourcesFit"]);
        let too_large = [plain_node("a"), requesting("p", "cpu: 5", "")];
        let failed = |ending| format!("p: 0/1 nodes are available: 1 Insufficient cpu. {ending}");
        table.pods(
            "its PostFilter has nothing to give back",
            &too_large,
            &[&failed("no new claims to deallocate")],
        );
        table.on("1.33").pods(
            "behind its gate it says so",
            &too_large,
            &[&failed("plugin disabled")],
        );
        table
            .with_args("filterTimeout: -1s")
            .refuses("a timeout cannot be negative", "must be zero or positive");
    }
}
