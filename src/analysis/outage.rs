//! Whether a zone that fails would be worse than the one that a what-if removes.

use crate::api::OwnerReference;
use crate::base::{Diagnostic, Pace, counted};
use crate::scenario::Scenario;
use crate::sim::Sim;

/// A warning if an outage of the zones in `loseZones` leaves more pods with no node than `removal`,
/// the scenario's own run, does.
pub(crate) async fn worse_outage(
    scenario: &Scenario,
    removal: &Sim<'_>,
    pace: &Pace,
) -> Option<Diagnostic> {
    let what_if = scenario.what_if.as_ref()?;
    let (objects, as_outage) = what_if.as_outage()?;
    let mut outage = Sim::varied(scenario, objects, Some(&as_outage));
    outage.run_paced(pace).await;
    let [removed, failed] = [removal, &outage].map(stranded);
    let message = format!(
        "an outage would be worse: it leaves {} Pending or unreplaced, where removing the \
         nodes leaves {removed}",
        counted(failed, "pod")
    );
    let hint = "nodes that are down stay in the cluster, and still count for spreading; \
     failZones plays that";
    (failed > removed).then(|| Diagnostic::warning(message).at(what_if.span).hint(hint))
}

/// The pods that are Pending, and those of StatefulSets that are stuck on their nodes.
fn stranded(sim: &Sim) -> usize {
    let pods = sim.cluster().pods().map(|info| &info.pod);
    let is_stateful = |owner: &OwnerReference| owner.kind == "StatefulSet";
    pods.filter(|pod| {
        !pod.is_assigned()
            || pod.metadata.is_terminating() && pod.metadata.controller().is_some_and(is_stateful)
    })
    .count()
}
