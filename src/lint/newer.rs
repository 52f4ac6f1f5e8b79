//! What 1.35 and later releases bring that is not recorded, not simulated, or off in this run.

use crate::api::Object;
use crate::base::{Code, Diagnostic, Point, Problem, listed};
use crate::config::{Args, Catalog, Config, Extender, Profile, Provenance};
use crate::features::{Behaviour, Release};
use crate::trace::{PodTrace, Trace};
use crate::yaml::Value;

pub fn unrecorded(release: Release) -> Option<Diagnostic> {
    let message = format!("these answers are for Kubernetes {}", release.label());
    (!release.is_recorded()).then(|| Diagnostic::note(message))
}

/// The pods that the seed has placed, where upstream would not draw. It still does among nodes that
/// an extender has scored.
pub(crate) fn ties(trace: &Trace, config: &Config, release: Release) -> Option<Diagnostic> {
    let scores_every_pod =
        |it: &Extender| !it.prioritize_verb.is_empty() && it.managed_resources.is_empty();
    if !release.has(Behaviour::TiesFollowFilterOrder)
        || config.extenders.iter().any(scores_every_pod)
    {
        return None;
    }
    let is_tied = |pod: &&PodTrace| pod.attempts.last().is_some_and(|it| it.tied_nodes > 1);
    let tied = Vec::from_iter(trace.pods.iter().filter(is_tied));
    let span = tied.first()?.span;
    let note = Diagnostic::note(format!(
        "the seed broke a tie for {}; Kubernetes {release} breaks it by the order in which the \
         nodes pass its filters, which is not simulated",
        listed(tied.iter().map(|it| it.name))
    ));
    Some(
        note.at(span)
            .hint("a real cluster may favour the same few of the tied nodes"),
    )
}

/// Objects from a cluster whose `Gt` and `Lt` tolerations count for nothing. Any other is refused.
pub fn idle_comparisons(objects: &[Object], release: Release) -> Vec<Problem> {
    let warn = |object: &Object| {
        let pod = object
            .pod_or_template()
            .filter(|_| object.metadata().is_stored())?;
        pod.spec.tolerations.iter().find(|it| it.compares())?;
        let message = format!(
            "{} has a Gt or Lt toleration, which tolerates nothing here",
            object.title()
        );
        let warning = Diagnostic::warning(message).at(object.metadata().span);
        let warning = warning.hint(crate::api::COMPARISONS_NEED_A_GATE);
        Some(
            warning
                .code(Code::Lint("idle comparison"))
                .about(object.title()),
        )
    };
    match release.has(Behaviour::TolerationComparisons) {
        true => Vec::new(),
        false => objects.iter().filter_map(warn).collect(),
    }
}

/// Upstream batches only if there is no extender, and each plugin can sign a pod. PodTopologySpread
/// signs none while it has default constraints.
pub fn batching(config: &Config, catalog: &Catalog, release: Release) -> Vec<Diagnostic> {
    let can_batch = |profile: &&Profile| {
        let points = [
            Point::PreFilter,
            Point::Filter,
            Point::PreScore,
            Point::Score,
        ];
        let mut plugins = points.into_iter().flat_map(|it| profile.plugins.at(it));
        plugins.all(
            |entry| match profile.args_of(entry.plugin).map(|it| &it.args) {
                Some(Args::PodTopologySpread(args)) => {
                    args.defaulting_type == "List" && args.default_constraints.is_empty()
                }
                _ => catalog.get(entry.plugin).is_some_and(|it| {
                    matches!(it.provenance, Provenance::InTree | Provenance::NotSimulated)
                }),
            },
        )
    };
    let warn = |profile: &Profile| {
        let message = format!(
            "profile {} allows opportunistic batching, which is not simulated",
            profile.scheduler_name
        );
        Diagnostic::warning(message).hint(
            "when a pod fills its node, a like pod that follows within 500 ms takes the next best \
             node with no new scoring",
        )
    };
    let is_possible = release.has(Behaviour::OpportunisticBatching) && config.extenders.is_empty();
    let profiles = config.profiles.iter().filter(|_| is_possible);
    profiles.filter(can_batch).map(warn).collect()
}

pub fn placement_points(config: &Value) -> impl Iterator<Item = Diagnostic> {
    let profiles = config.get("profiles").map_or(&[][..], Value::items);
    let points = (profiles.iter().filter_map(|it| it.get("plugins"))).flat_map(Value::entries);
    let placing = points.filter(|it| matches!(&*it.key, "placementGenerate" | "placementScore"));
    placing.map(|point| {
        let message = format!(
            "{} serves pod groups, and is neither checked nor simulated",
            point.key
        );
        Diagnostic::warning(message).at(point.key_span)
    })
}
