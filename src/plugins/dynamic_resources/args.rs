//! DynamicResources' arguments.

use serde::{Deserialize, Serialize};

use crate::base::SimTime;
use crate::config::{Duration, DynamicResourcesArgs};
use crate::plugins::prelude::*;

const DEFAULT_BINDING_TIMEOUT: Duration = Duration::from_seconds(600);

/// The plugin's arguments. Each is there only with its feature gates, which the public
/// [`DynamicResourcesArgs`] cannot say.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename = "DynamicResourcesArgs", rename_all = "camelCase")]
pub(super) struct Timeouts {
    filter_timeout: Option<Duration>,
    #[serde(skip_serializing_if = "Option::is_none")]
    binding_timeout: Option<Duration>,
}

fn in_sim_time(Duration(nanoseconds): Duration) -> SimTime {
    SimTime(nanoseconds.max(0) as u64 / 1_000_000)
}

impl Timeouts {
    /// `None` if a search may take for ever.
    pub fn filter(&self) -> Option<SimTime> {
        self.filter_timeout.filter(|it| it.0 > 0).map(in_sim_time)
    }

    pub fn binding(&self) -> SimTime {
        in_sim_time(self.binding_timeout.unwrap_or(DEFAULT_BINDING_TIMEOUT))
    }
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
            self.binding_timeout.get_or_insert(DEFAULT_BINDING_TIMEOUT);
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
