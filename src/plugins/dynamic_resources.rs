//! DynamicResources: stands in the lists and the messages as upstream's does for a pod with no
//! claims. A pod with claims is reported as not simulated. Upstream: `plugins/dynamicresources`.

use serde::{Deserialize, Serialize};

use super::prelude::*;
use crate::config::{Duration, DynamicResourcesArgs, Provenance};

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
    )
    .also_at(Point::Score, release.has(Behaviour::DraScoresAlternatives));
    if release.has(Behaviour::DynamicResourcesArgs) {
        return Some(descriptor.in_tree_args::<Timeouts>(release));
    }
    release
        .has(Behaviour::DynamicResourcesRegistered)
        .then_some(descriptor)
}

/// The plugin's arguments. Each is there only with its feature gates, which the public
/// [`DynamicResourcesArgs`] cannot say.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename = "DynamicResourcesArgs", rename_all = "camelCase")]
struct Timeouts {
    filter_timeout: Option<Duration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    binding_timeout: Option<Duration>,
}

fn has_binding_timeout(release: Release) -> bool {
    use Behaviour::{DraBindingConditions, DraBindingTimeoutArg, DraDeviceStatus};
    [DraBindingTimeoutArg, DraBindingConditions, DraDeviceStatus].map(|it| release.has(it))
        == [true; 3]
}

impl InTreeArgs for Timeouts {
    fn defaulted(mut self, release: Release) -> Args {
        if release.has(Behaviour::DraFilterTimeout) {
            (self.filter_timeout).get_or_insert(DynamicResourcesArgs::default().filter_timeout);
        }
        if has_binding_timeout(release) {
            self.binding_timeout
                .get_or_insert(Duration::from_seconds(600));
        }
        match (self.filter_timeout, self.binding_timeout) {
            (Some(filter_timeout), None) => {
                Args::DynamicResources(DynamicResourcesArgs { filter_timeout })
            }
            _ => Args::Opaque(serde_json::json!(self)),
        }
    }

    fn problems(&self, release: Release) -> Vec<FieldError> {
        let filter = self.filter_timeout.and_then(|timeout| match timeout {
            _ if !release.has(Behaviour::DraFilterTimeout) => Some(FieldError::forbidden(
                "filterTimeout",
                "DRASchedulingFilterTimeout feature gate is disabled",
            )),
            Duration(..0) => Some(FieldError::invalid(
                "filterTimeout",
                timeout,
                "must be zero or positive",
            )),
            _ => None,
        });
        let binding = self.binding_timeout.and_then(|timeout| {
            let why = "DRADeviceBindingConditions or DRAResourceClaimDeviceStatus feature gate \
                       is disabled";
            match has_binding_timeout(release) {
                true => (timeout < Duration::from_seconds(1)).then(|| {
                    FieldError::invalid("bindingTimeout", timeout, "must be at least 1 second")
                }),
                false => Some(FieldError::forbidden("bindingTimeout", why)),
            }
        });
        filter.into_iter().chain(binding).collect()
    }

    fn newer_field(release: Release) -> Option<&'static str> {
        (!release.has(Behaviour::DraBindingTimeoutArg)).then_some("bindingTimeout")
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

    fn scores_nodes_alike(&self, _: &Cx, _: &State) -> bool {
        true
    }

    fn explain_score(&self, _: &Cx, _: &State, _: &ScoredNode) -> Vec<String> {
        vec!["the pod has no claim with alternatives, so 0".to_owned()]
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
        let binding = table.with_args("bindingTimeout: 0s");
        binding.refuses(
            "1.34 has no binding timeout",
            "unknown field \"bindingTimeout\"",
        );
        binding
            .on("1.35")
            .refuses("1.35 has it behind a gate", "feature gate is disabled");
        binding
            .on("1.36")
            .refuses("1.36 wants a second", "must be at least 1 second");
    }
}
