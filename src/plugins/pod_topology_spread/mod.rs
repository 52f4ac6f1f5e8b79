//! PodTopologySpread: keeps matching pods evenly spread over the values of a node label.
//! `DoNotSchedule` constraints filter and `ScheduleAnyway` ones score. A pod with no constraints
//! gets the profile's defaults, if a Service or its owner selects it.
//! Upstream: `plugins/podtopologyspread`.

mod constraints;
mod explain;
mod filter;
mod hints;
mod score;

pub use constraints::default_selector;

use crate::api::{
    DO_NOT_SCHEDULE, SCHEDULE_ANYWAY, TopologySpreadConstraint, hostname_label, zone_label,
};
use crate::config::PodTopologySpreadArgs;
use crate::plugins::prelude::*;

pub fn descriptor(release: Release) -> Option<Descriptor> {
    let descriptor = Descriptor::with_args(
        "PodTopologySpread",
        "Spreads matching pods over nodes, zones or other domains.",
        &[
            Point::PreFilter,
            Point::Filter,
            Point::PreScore,
            Point::Score,
        ],
        |args| Ok(PodTopologySpread::new(&args)),
    )
    .in_tree_args::<PodTopologySpreadArgs>(release);
    Some(descriptor)
}

impl InTreeArgs for PodTopologySpreadArgs {
    fn defaulted(mut self, _: Release) -> Args {
        if self.defaulting_type.is_empty() {
            self.defaulting_type = "System".into();
        }
        Args::PodTopologySpread(self)
    }

    fn problems(&self, _: Release) -> Vec<FieldError> {
        let mut errors = Vec::new();
        match self.defaulting_type.as_str() {
            "System" if !self.default_constraints.is_empty() => errors.push(
                FieldError::invalid(
                    "defaultingType",
                    "System",
                    "when .defaultConstraints are not empty",
                )
                .hint("set defaultingType: List to use your own constraints"),
            ),
            "System" | "List" => {}
            other => errors.push(FieldError::unsupported(
                "defaultingType",
                other,
                &["System", "List"],
            )),
        }
        for (index, constraint) in self.default_constraints.iter().enumerate() {
            let at = |field| format!("defaultConstraints[{index}].{field}");
            let (key, action) = (constraint.topology_key, constraint.when_unsatisfiable);
            if constraint.max_skew <= 0 {
                errors.push(FieldError::invalid(
                    at("maxSkew"),
                    constraint.max_skew,
                    "not in valid range (0, inf)",
                ));
            }
            if key.is_empty() {
                errors.push(FieldError::required(at("topologyKey"), "can not be empty"));
            } else {
                errors.extend(label_name(at("topologyKey"), key));
            }
            match action.as_str() {
                DO_NOT_SCHEDULE | SCHEDULE_ANYWAY => {}
                "" => errors.push(FieldError::required(
                    at("whenUnsatisfiable"),
                    "can not be empty",
                )),
                other => errors.push(FieldError::unsupported(
                    at("whenUnsatisfiable"),
                    other,
                    &[DO_NOT_SCHEDULE, SCHEDULE_ANYWAY],
                )),
            }
            if constraint.label_selector.is_some() {
                errors.push(FieldError::new(
                at("labelSelector"),
                "Forbidden: constraint must not define a selector, as they deduced for each pod",
            ));
            }
            if self.default_constraints[..index]
                .iter()
                .any(|earlier| (earlier.topology_key, earlier.when_unsatisfiable) == (key, action))
            {
                errors.push(FieldError::duplicate(
                    format!("defaultConstraints[{index}]"),
                    format!("{{{key}, {action}}}"),
                ));
            }
        }
        errors
    }
}

pub struct PodTopologySpread {
    defaults: Vec<TopologySpreadConstraint>,
    system_defaulted: bool,
}

impl PodTopologySpread {
    pub fn new(args: &PodTopologySpreadArgs) -> Self {
        let system_defaulted = args.defaulting_type == "System";
        let soft = |(topology_key, max_skew)| TopologySpreadConstraint {
            topology_key,
            max_skew,
            when_unsatisfiable: SCHEDULE_ANYWAY.into(),
            ..Default::default()
        };
        let defaults = if system_defaulted {
            [(hostname_label(), 3), (zone_label(), 5)].map(soft).into()
        } else {
            args.default_constraints.clone()
        };
        Self {
            defaults,
            system_defaulted,
        }
    }
}

#[derive(Default)]
pub struct State {
    hard: Option<Vec<filter::Hard>>,
    soft: Option<score::Soft>,
}

impl State {
    #[inline(always)]
    fn hard(&self) -> Result<&[filter::Hard], Failure> {
        self.hard.as_deref().ok_or_else(|| {
            Failure::error("reading \"PreFilterPodTopologySpread\" from cycleState: not found")
        })
    }

    fn soft(&self) -> Result<&score::Soft, Failure> {
        self.soft.as_ref().ok_or_else(|| {
            Failure::error("error reading \"PreScorePodTopologySpread\" from cycleState: not found")
        })
    }
}

impl Plugin for PodTopologySpread {
    type State = State;

    fn pre_filter(&self, cx: &Cx, state: &mut State) -> Result<Prepared, Failure> {
        let hard = state
            .hard
            .insert(filter::prepare(cx, self.constraints(cx, DO_NOT_SCHEDULE)));
        Ok(Prepared::skip_if(hard.is_empty(), cx))
    }

    fn check_pods_are_counted(&self, _: &Cx, state: &State) -> Verdict {
        state.hard().map(drop)
    }

    #[inline(always)]
    fn filter(&self, cx: &Cx, state: &State, node: &NodeView) -> Verdict {
        for constraint in state.hard()? {
            if node.is_changed() || !constraint.admits(node.info) {
                constraint.check(cx, node)?;
            }
        }
        Ok(())
    }

    fn pre_score(
        &self,
        cx: &Cx,
        state: &mut State,
        nodes: &[&NodeInfo],
    ) -> Result<Prepared, Failure> {
        let constraints = self.constraints(cx, SCHEDULE_ANYWAY);
        let idle = constraints.is_empty();
        // Under the system defaults, a node without a zone is still spread over by hostname.
        let require_all_keys =
            !self.system_defaulted || !cx.pod().spec.topology_spread_constraints.is_empty();
        state.soft = Some(score::Soft::new(cx, constraints, require_all_keys, nodes));
        Ok(Prepared::skip_if(idle, cx))
    }

    fn score(&self, _: &Cx, state: &State, nodes: &[&NodeInfo], scores: &mut [i64]) -> Verdict {
        state.soft().map(|soft| soft.score(nodes, scores))
    }

    fn normalize_score(
        &self,
        _: &Cx,
        state: &State,
        _: &[&NodeInfo],
        scores: &mut [i64],
    ) -> Option<Verdict> {
        Some(state.soft().map(|soft| soft.normalize(scores)))
    }

    fn explain_rejection(&self, cx: &Cx, state: &State, node: &NodeView) -> Vec<Finding> {
        state
            .hard
            .iter()
            .flatten()
            .filter_map(|hard| hard.finding(cx, node))
            .collect()
    }

    fn explain_score(&self, _: &Cx, state: &State, scored: &ScoredNode) -> Vec<String> {
        state
            .soft
            .iter()
            .flat_map(|soft| soft.steps(scored))
            .collect()
    }

    fn shortfall(&self, cx: &Cx, state: &State, node: &NodeView) -> f64 {
        state
            .hard
            .iter()
            .flatten()
            .map(|hard| hard.shortfall(cx, node))
            .fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use crate::plugins::table::*;

    #[test]
    fn table() {
        let table = Table::of(&["PodTopologySpread"]);
        let cluster = |rule: &str| {
            let rule = format!(
                "{{topologyKey: zone, labelSelector: {{matchLabels: {{app: web}}}}, {rule}}}"
            );
            [
                node("a", "zone: east", ""),
                node("b", "zone: west", ""),
                plain_node("c"),
                pod("web", "app: web", "nodeName: a"),
                pod(
                    "p",
                    "app: web",
                    &format!("topologySpreadConstraints: [{rule}]"),
                ),
            ]
        };
        let skewed = "a: node(s) didn't match pod topology spread constraints";
        let unlabelled = "c: node(s) didn't match pod topology spread constraints \
            (missing required label) (unresolvable)";
        table.nodes(
            "a domain may not get more than maxSkew ahead",
            &cluster("maxSkew: 1, whenUnsatisfiable: DoNotSchedule"),
            &[skewed, "b: fits", unlabelled],
        );
        table.nodes(
            "a larger maxSkew allows it",
            &cluster("maxSkew: 2, whenUnsatisfiable: DoNotSchedule"),
            &["a: fits", "b: fits", unlabelled],
        );
        table.nodes(
            "ScheduleAnyway prefers the emptier domain, and a node with no domain least",
            &cluster("maxSkew: 2, whenUnsatisfiable: ScheduleAnyway"),
            &["a: 50", "b: 100", "c: 0"],
        );
        table.with_args("defaultConstraints: [{}]").refuses(
            "default constraints need defaultingType: List",
            "when .defaultConstraints are not empty",
        );
    }
}
