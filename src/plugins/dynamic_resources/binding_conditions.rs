//! The wait at PreBind for devices that a driver must first attach, and report ready.

use super::claims::Claim;
use super::current;
use crate::api::{Readiness, ResourceClaim, Timestamp};
use crate::base::SimTime;
use crate::devices::waits_for_drivers;
use crate::plugins::prelude::*;

const POLL_PERIOD: SimTime = SimTime::from_seconds(5);

pub(super) struct Wait {
    pub claims: Vec<Claim>,
    pub since: SimTime,
    pub timeout: SimTime,
}

/// Whether the claim's devices have failed, or have taken too long. No node can use it then.
pub(super) fn is_given_up(cx: &Cx, claim: &ResourceClaim, timeout: SimTime) -> bool {
    waits_for_drivers(cx.cluster)
        && match claim.readiness() {
            Readiness::Ready => false,
            Readiness::Awaits(_) => has_timed_out(cx, claim, timeout),
            Readiness::Failed(_) => true,
        }
}

/// A time from a dump is always long enough ago.
fn has_timed_out(cx: &Cx, claim: &ResourceClaim, timeout: SimTime) -> bool {
    let allocated = (claim.status.allocation.as_ref()).and_then(|it| it.allocation_timestamp);
    let is_late = |at: Timestamp| at.time_in_run().is_none_or(|it| it + timeout <= cx.now);
    allocated.is_some_and(is_late)
}

impl Wait {
    pub fn poll(&self, cx: &Cx) -> Result<PreBind, Failure> {
        let is_reworded = cx.has(Behaviour::DraBindingErrorsReworded);
        let waited = cx.now - self.since;
        // A poll that falls on the deadline is still made, and finds that the claim has timed out.
        if !waited.0.is_multiple_of(POLL_PERIOD.0) {
            return match is_reworded {
                _ if waited < self.timeout => Ok(PreBind::Poll),
                true => Err(Failure::error(
                    "device binding timeout: context deadline exceeded",
                )),
                false => Err(Failure::error("device binding timeout")),
            };
        }
        for written in &self.claims {
            let name = written.metadata.name;
            // At first the cluster has yet to get what PreBind has written.
            let latest = current(cx, written).filter(|_| waited > SimTime::ZERO);
            let claim = latest.unwrap_or(written);
            let why = match claim.readiness() {
                Readiness::Ready => continue,
                Readiness::Awaits(_) if !has_timed_out(cx, claim, self.timeout) => {
                    return Ok(PreBind::Poll);
                }
                Readiness::Awaits(_) if is_reworded => {
                    format!("device binding timeout: claim={name}")
                }
                Readiness::Awaits(_) => format!("claim {name} binding timeout"),
                Readiness::Failed(condition) => {
                    let said = format!(
                        "reason={}, message={:?}",
                        condition.reason, condition.message
                    );
                    match is_reworded {
                        true => format!("device binding failed: claim={name}, {said}"),
                        false => format!("claim {name} binding failed: {said}"),
                    }
                }
            };
            return Err(Failure::error(&why));
        }
        Ok(PreBind::Done)
    }
}
