//! NodePorts: rejects a node where one of the pod's host ports is taken, for the same protocol and
//! an overlapping address. Upstream: `plugins/nodeports`.

use super::prelude::*;
use crate::cluster::HostPort;

pub fn descriptor(_: Release) -> Option<Descriptor> {
    Some(Descriptor::new(
        "NodePorts",
        "Rejects nodes where a host port that the pod needs is taken.",
        &[Point::PreFilter, Point::Filter],
        || NodePorts,
    ))
}

pub struct NodePorts;

#[derive(Default)]
pub struct State {
    pre_filtered: bool,
}

fn conflicts(cx: &Cx, taken: &[HostPort]) -> bool {
    cx.info
        .host_ports
        .iter()
        .any(|wanted| taken.iter().any(|port| port.conflicts(wanted)))
}

impl QueuePlugin for NodePorts {
    fn events(&self, kind: Kind, release: Release) -> Action {
        match kind {
            Kind::Node => node_events(release, Action::NONE),
            Kind::Pod => Action::DELETE,
            _ => Action::NONE,
        }
    }

    fn hint(&self, cx: &Cx, change: &Change) -> Hint {
        match change.pods() {
            (Some(deleted), _) => Hint::queue_if(
                conflicts(cx, &HostPort::of(deleted, cx.cluster.release)),
                "the deleted pod held a port that this pod needs",
                "the deleted pod held no port that this pod needs",
            ),
            _ => Hint::Queue("a new node has all its ports free"),
        }
    }
}

impl Plugin for NodePorts {
    type State = State;

    fn pre_filter(&self, cx: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        state.pre_filtered = true;
        Ok(Prepared::skip_if(cx.info.host_ports.is_empty(), cx))
    }

    fn filter(&self, cx: &Cx, state: &State, node: &NodeView) -> Verdict {
        if !state.pre_filtered {
            Err(Failure::error(
                "reading \"PreFilterNodePorts\" from cycleState: not found",
            ))
        } else if conflicts(cx, &node.info.used_ports) {
            Err(Failure::unschedulable(
                "node(s) didn't have free ports for the requested pod ports",
            ))
        } else {
            Ok(())
        }
    }

    fn explains_every_node(&self) -> bool {
        true
    }

    fn explain_rejection(&self, cx: &Cx, _: &State, node: &NodeView) -> Vec<Finding> {
        let finding = |wanted: &HostPort| {
            let mut pods = node.info.pods.iter();
            let holder =
                pods.find(|pod| pod.host_ports.iter().any(|port| port.conflicts(wanted)))?;
            let text = format!(
                "needs host port {}; {} holds it on {}",
                wanted.port,
                holder.name,
                node.info.name()
            );
            Some(Finding::new(text, Obstacle::HostPort(wanted.port)))
        };
        cx.info.host_ports.iter().filter_map(finding).collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["NodePorts"]);
        let on_80 = |name, port: &str, spec: &str| {
            let ports = format!("ports: [{{containerPort: 80, hostPort: 80, {port}}}]");
            pod(
                name,
                "",
                &format!("containers: [{{name: app, {ports}}}], {spec}"),
            )
        };
        let taken = "a: node(s) didn't have free ports for the requested pod ports";
        for (claim, held, wanted, expected) in [
            ("the same port conflicts", "", "", taken),
            ("another protocol does not", "protocol: UDP", "", "a: fits"),
            (
                "another address does not",
                "hostIP: 10.0.0.1",
                "hostIP: 10.0.0.2",
                "a: fits",
            ),
            (
                "no address means every address",
                "hostIP: 10.0.0.1",
                "",
                taken,
            ),
        ] {
            let holder = on_80("holder", held, "nodeName: a");
            table.nodes(
                claim,
                &[plain_node("a"), holder, on_80("p", wanted, "")],
                &[expected],
            );
        }
    }
}
