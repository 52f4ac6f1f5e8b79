//! SchedulingGates: keeps a pod out of the queue until its last gate is removed.
//! Upstream: `plugins/schedulinggates`.

use super::prelude::*;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::new(
        "SchedulingGates",
        "Keeps a pod out of the queue while it has scheduling gates.",
        &[Point::PreEnqueue],
        || SchedulingGates,
    );
    release
        .has(Behaviour::SchedulingGates)
        .then_some(descriptor)
}

pub struct SchedulingGates;

impl QueuePlugin for SchedulingGates {
    fn pre_enqueue(&self, cx: &Cx) -> Verdict {
        let gates: Vec<_> = cx
            .pod()
            .spec
            .scheduling_gates
            .iter()
            .map(|gate| gate.name.as_str())
            .collect();
        if gates.is_empty() {
            return Ok(());
        }
        Err(Failure::unresolvable(interned(&format!(
            "waiting for scheduling gates: [{}]",
            gates.join(" ")
        ))))
    }

    fn events(&self, kind: Kind, _: Release) -> Action {
        Action::GATES_REMOVED.when(kind == Kind::Pod)
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        Hint::queue_if(
            change.is_about(cx.pod()),
            "its last gate was removed",
            "another pod's gates were removed",
        )
    }
}

impl Plugin for SchedulingGates {
    type State = ();
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["SchedulingGates"]);
        let gates = "schedulingGates: [{name: quota}, {name: review}]";
        table.pods(
            "only a pod with gates is held",
            &[
                plain_node("a"),
                pod("gated", "", gates),
                pod("free", "", ""),
            ],
            &[
                "gated: waiting for scheduling gates: [quota review]",
                "free: bound to a",
            ],
        );
    }
}
