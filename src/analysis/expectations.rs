//! Holds a finished run against the scenario's `expect` entries.

use serde::{Deserialize, Serialize};

use super::census::Census;
use crate::base::{Span, Sym, counted, listed};
use crate::scenario::{ANY_NODE, Expectation};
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
    let census = std::cell::OnceCell::new();
    let check = |expectation: &Expectation| {
        let Expectation { pod, nodes, span } = expectation;
        if pod.split('/').count() == 3 {
            return check_workload(expectation, census.get_or_init(|| Census::of(sim)));
        }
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

fn check_workload(
    Expectation {
        pod: name,
        nodes,
        span,
    }: &Expectation,
    census: &Census,
) -> ExpectationView {
    let (standing, anywhere) = (census.get(name), nodes.iter().any(|it| *it == ANY_NODE));
    let astray = standing
        .running
        .iter()
        .filter(|it| !anywhere && !nodes.contains(&it.1));
    let astray = listed(astray.map(|(pod, node)| format!("{pod} on {node}")));
    let pending = standing.pending.len();
    let goal = match nodes.as_slice() {
        [] => "have Pending pods".to_owned(),
        _ if anywhere => "run all its pods".to_owned(),
        nodes => format!(
            "run all its pods on {}",
            listed(nodes).replace(" and ", " or ")
        ),
    };
    let miss = match &standing.stall {
        _ if !census.0.contains_key(name.as_str()) => Some("is not in the cluster".to_owned()),
        _ if nodes.is_empty() => (pending == 0).then(|| "has none".to_owned()),
        _ if pending > 0 => Some(format!("has {} Pending", counted(pending, "pod"))),
        Some(stall) => Some(stall.clone()),
        None if standing.running.is_empty() => Some("runs none".to_owned()),
        None => (!astray.is_empty()).then(|| format!("has {astray}")),
    };
    ExpectationView {
        pod: *name,
        met: miss.is_none(),
        text: match miss {
            Some(miss) => format!("{name} should {goal}, but {miss}"),
            None => format!("{name} does {goal}"),
        },
        span: Some(*span),
    }
}
