//! Holds a finished run against the scenario's `expect` entries.

use serde::{Deserialize, Serialize};

use crate::base::{Span, Sym};
use crate::scenario::Expectation;
use crate::sim::Sim;
use crate::trace::Held;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExpectationView {
    pub pod: Sym,
    pub met: bool,
    /// Such as "default/web on a or b", and on a miss what happened instead.
    pub text: String,
    pub span: Option<Span>,
}

pub fn check_expectations(expectations: &[Expectation], sim: &Sim) -> Vec<ExpectationView> {
    let check = |expectation: &Expectation| {
        let Expectation { pod, nodes, span } = expectation;
        let traced = sim.trace().pods.iter().rfind(|traced| traced.name == *pod);
        let running = sim.cluster().pod(*pod).map(|info| info.pod.spec.node_name);
        let on = |node: Sym| (nodes.contains(&node), format!("is on {node}"));
        let (met, found) = match (traced, traced.map_or(running, |traced| traced.final_node())) {
            (_, Some(node)) => on(node),
            (Some(traced), _) if traced.is_deleted() => {
                (nodes.is_empty(), "was deleted".to_owned())
            }
            (Some(traced), _) if matches!(traced.held, Some(Held::NotSimulated(_))) => {
                (false, "is not simulated".to_owned())
            }
            (Some(_), _) => (nodes.is_empty(), "is Pending".to_owned()),
            (None, _) => (false, "is not in the cluster".to_owned()),
        };
        let wanted = match nodes.as_slice() {
            [] => "stay Pending".to_owned(),
            nodes => format!(
                "on {}",
                nodes
                    .iter()
                    .map(Sym::as_str)
                    .collect::<Vec<_>>()
                    .join(" or ")
            ),
        };
        let text = if met && nodes.is_empty() {
            format!("{pod} {}", found.replace("is Pending", "stays Pending"))
        } else if nodes.is_empty() {
            format!("{pod} should {wanted}, but {found}")
        } else if met {
            format!("{pod} {wanted}")
        } else {
            format!("{pod} should be {wanted}, but {found}")
        };
        ExpectationView {
            pod: *pod,
            met,
            text,
            span: Some(*span),
        }
    };
    expectations.iter().map(check).collect()
}
