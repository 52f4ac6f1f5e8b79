//! InterPodAffinity: places a pod in the same domain as other pods, or keeps it out of theirs. The
//! terms of pods that are already running count too. Upstream: `plugins/interpodaffinity`.

mod explain;
mod filter;
mod hints;
mod score;

use std::rc::Rc;

use crate::cluster::{AffinityTerm, Census, Domains, Tally};
use crate::config::InterPodAffinityArgs;
use crate::plugins::prelude::*;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::with_args(
        "InterPodAffinity",
        "Places pods near, or away from, other pods.",
        &[
            Point::PreFilter,
            Point::Filter,
            Point::PreScore,
            Point::Score,
        ],
        |args| Ok(InterPodAffinity(args)),
    )
    .in_tree_args::<InterPodAffinityArgs>(release);
    Some(descriptor)
}

impl InTreeArgs for InterPodAffinityArgs {
    fn defaulted(self, _: Release) -> Args {
        Args::InterPodAffinity(self)
    }

    fn problems(&self, _: Release) -> Vec<FieldError> {
        let weight = self.hard_pod_affinity_weight;
        Vec::from_iter(in_range("hardPodAffinityWeight", weight, 100))
    }

    fn newer_field(release: Release) -> Option<&'static str> {
        (!release.has(Behaviour::IgnorePreferredTermsArg))
            .then_some("ignorePreferredTermsOfExistingPods")
    }
}

pub struct InterPodAffinity(pub InterPodAffinityArgs);

#[derive(Default)]
pub struct State {
    required: Option<filter::Required>,
    preferred: Option<score::Preferred>,
}

impl State {
    #[inline(always)]
    fn required(&self) -> Result<&filter::Required, Failure> {
        self.required.as_ref().ok_or_else(|| {
            Failure::error("error reading \"PreFilterInterPodAffinity\" from cycleState: not found")
        })
    }
}

/// Where the pods are that the incoming pod's `term` matches.
fn matched_by(cx: &Cx, term: &AffinityTerm) -> Rc<Tally> {
    cx.cluster.tally(
        Census::Matching(vec![term.matcher.clone()]),
        Domains::of_label(term.topology_key),
    )
}

/// Where the running pods are that have `term`, if it matches the incoming pod.
fn holders_of(cx: &Cx, term: &AffinityTerm) -> Option<Rc<Tally>> {
    let matches = term.matcher.matches(cx.pod(), &cx.cluster.store);
    matches.then(|| {
        cx.cluster.tally(
            Census::Holding(term.clone()),
            Domains::of_label(term.topology_key),
        )
    })
}

impl Plugin for InterPodAffinity {
    type State = State;

    fn pre_filter(&self, cx: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        Ok(Prepared::skip_if(
            state.required.insert(filter::Required::new(cx)).is_empty(),
            cx,
        ))
    }

    fn check_pods_are_counted(&self, _: &Cx, state: &State) -> Verdict {
        state.required().map(drop)
    }

    #[inline(always)]
    fn filter(&self, cx: &Cx, state: &State, node: &NodeView) -> Verdict {
        state.required()?.check(cx, node)
    }

    fn pre_score(&self, cx: &Cx, state: &mut State, _: &[&NodeInfo]) -> Result<Prepared, Failure> {
        Ok(Prepared::skip_if(
            state
                .preferred
                .insert(score::Preferred::new(cx, &self.0))
                .is_empty(),
            cx,
        ))
    }

    fn score(&self, _: &Cx, state: &State, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        let missing = || {
            Failure::error("failed to read \"PreScoreInterPodAffinity\" from cycleState: not found")
        };
        state
            .preferred
            .as_ref()
            .ok_or_else(missing)
            .map(|preferred| preferred.score(nodes, scores))
    }

    fn normalize_score(
        &self,
        _: &Cx,
        _: &State,
        _: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        score::normalize(scores);
        Some(Ok(()))
    }

    fn explain_rejection(&self, cx: &Cx, state: &State, node: &NodeView) -> Vec<Finding> {
        state
            .required
            .iter()
            .flat_map(|required| required.findings(cx, node))
            .collect()
    }

    fn explain_score(&self, _: &Cx, state: &State, scored: &ScoredNode) -> Vec<String> {
        state
            .preferred
            .iter()
            .flat_map(|preferred| preferred.steps(scored))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["InterPodAffinity"]);
        let term = "{topologyKey: zone, labelSelector: {matchLabels: {app: x}}}";
        let required = format!("requiredDuringSchedulingIgnoredDuringExecution: [{term}]");
        let preferred = format!(
            "preferredDuringSchedulingIgnoredDuringExecution: \
             [{{weight: 5, podAffinityTerm: {term}}}]"
        );
        let near = |terms| format!("affinity: {{podAffinity: {{{terms}}}}}");
        let apart = |terms| format!("affinity: {{podAntiAffinity: {{{terms}}}}}");
        let cluster = |resident: &str, incoming: &str| {
            [
                node("a", "zone: east", ""),
                node("b", "zone: west", ""),
                pod("resident", "app: x", &format!("nodeName: a, {resident}")),
                pod("p", "app: x", incoming),
            ]
        };
        table.nodes(
            "affinity needs a matching pod in the domain",
            &cluster("", &near(&required)),
            &[
                "a: fits",
                "b: node(s) didn't match pod affinity rules (unresolvable)",
            ],
        );
        table.nodes(
            "anti-affinity needs none there",
            &cluster("", &apart(&required)),
            &["a: node(s) didn't match pod anti-affinity rules", "b: fits"],
        );
        table.nodes(
            "a running pod's anti-affinity counts too",
            &cluster(&apart(&required), ""),
            &[
                "a: node(s) didn't satisfy existing pods anti-affinity rules",
                "b: fits",
            ],
        );
        table.nodes(
            "a preferred term scores",
            &cluster("", &apart(&preferred)),
            &["a: 0", "b: 100"],
        );
        table
            .with_args("hardPodAffinityWeight: 101")
            .refuses("the weight is at most 100", "not in valid range [0, 100]");
    }
}
