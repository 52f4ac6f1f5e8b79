//! DefaultBinder: binds the pod to the chosen node. Upstream: `plugins/defaultbinder`.

use super::prelude::*;

pub struct DefaultBinder;

impl QueuePlugin for DefaultBinder {}

impl Plugin for DefaultBinder {
    type State = ();

    fn bind(&self, _: &Cx, (): &mut (), _: &NodeInfo) -> Result<Bind, Failure> {
        Ok(Bind::Bound)
    }
}
