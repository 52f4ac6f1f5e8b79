//! DefaultBinder: binds the pod to the chosen node. Upstream: `plugins/defaultbinder`.

use super::prelude::*;

pub fn descriptor(_: Release) -> Option<Descriptor> {
    Some(Descriptor::new(
        "DefaultBinder",
        "Binds the pod to its node.",
        &[Point::Bind],
        || DefaultBinder,
    ))
}

pub struct DefaultBinder;

impl QueuePlugin for DefaultBinder {}

impl Plugin for DefaultBinder {
    type State = ();

    fn bind(&self, cx: &Cx, (): &mut (), _: &NodeInfo) -> Result<Bind, Failure> {
        if !cx.pod().spec.scheduling_gates.is_empty() {
            // The API server's refusal, for a profile that has switched SchedulingGates off.
            let name = cx.pod().metadata.name;
            return Err(Failure::error(&format!(
                "Operation cannot be fulfilled on pods/binding \"{name}\": pod {name} has \
                 non-empty .spec.schedulingGates"
            )));
        }
        Ok(Bind::Bound)
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["DefaultBinder"]);
        table.pods(
            "it binds the pod",
            &[plain_node("a"), pod("p", "", "")],
            &["p: bound to a"],
        );
        table.pods(
            "the API server refuses to bind a gated pod",
            &[
                plain_node("a"),
                pod("p", "", "schedulingGates: [{name: quota}]"),
            ],
            &[
                "p: running Bind plugin \"DefaultBinder\": Operation cannot be fulfilled on \
                 pods/binding \"p\": pod p has non-empty .spec.schedulingGates",
            ],
        );
    }
}
