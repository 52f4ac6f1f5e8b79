//! The scheduling cycle: filter, then score, then choose.

use super::search::Search;
use super::verdicts;
use crate::base::{Point, Sym};
use crate::cluster::PodInfo;
use crate::cluster::{NodeId, NodeInfo};
use crate::features::Behaviour;
use crate::framework::{Cx, Cycle, Effects, Nomination, PostFiltered, Random, ScoreTable};

/// What the scheduler remembers from one pod to the next, across all profiles.
#[derive(Clone, Default)]
pub struct Scheduler {
    next_start_node_index: usize,
}

pub struct Choice {
    pub node: NodeId,
    pub evaluated_nodes: usize,
    pub feasible: Vec<NodeId>,
    pub tied_nodes: usize,
    /// Whether nodes that hold pods were scored as if they held none.
    pub load_was_hidden: bool,
    /// Empty where upstream does not score.
    pub scores: ScoreTable,
}

pub struct SchedulingFailure {
    pub message: String,
    /// False for a rejection.
    pub is_error: bool,
    pub rejected_by: Vec<Sym>,
    pub evaluated_nodes: usize,
    /// Whether an extender rejected a node.
    pub by_extender: bool,
    pub nomination: Nomination,
    pub victims: Vec<std::rc::Rc<PodInfo>>,
}

impl SchedulingFailure {
    pub fn error(message: String) -> Self {
        Self {
            message,
            is_error: true,
            rejected_by: Vec::new(),
            evaluated_nodes: 0,
            by_extender: false,
            nomination: Nomination::Clear,
            victims: Vec::new(),
        }
    }

    /// For a failure that no PostFilter has seen. On 1.34 a feature gate spares the nomination.
    pub(super) fn sparing_nomination(mut self, cx: &Cx) -> Self {
        if cx.has(Behaviour::NominatesWhileBinding)
            && !cx.has(Behaviour::FailureAlwaysEndsNomination)
        {
            self.nomination = Nomination::Keep;
        }
        self
    }
}

impl Scheduler {
    pub fn schedule_pod(
        &mut self,
        cx: &Cx,
        cycle: &mut Cycle,
        random: &mut Random,
        effects: &mut Effects,
    ) -> Result<Choice, SchedulingFailure> {
        let lens = cycle.lens.clone();
        let after_error = |message| {
            lens.explain_rest(Point::PreFilter..=Point::PostBind, || {
                "an error ended the attempt".to_owned()
            });
            SchedulingFailure::error(message).sparing_nomination(cx)
        };
        if cx.cluster.order().is_empty() {
            lens.explain_rest(Point::PreFilter..=Point::PostBind, || {
                "the cluster has no nodes".to_owned()
            });
            return Err(SchedulingFailure {
                is_error: false,
                ..SchedulingFailure::error("no nodes available to schedule pods".to_owned())
                    .sparing_nomination(cx)
            });
        }
        let search =
            Search::run(cx, cycle, &mut self.next_start_node_index).map_err(after_error)?;
        verdicts::record_search(cx, cycle, &search);
        cycle.record_refusals(cx);
        if search.feasible.is_empty() {
            return Err(post_filter(cx, cycle, search, random, effects));
        }
        lens.explain_rest(Point::PostFilter..=Point::PostFilter, || {
            "a node was feasible".to_owned()
        });
        let scores = prioritize(cx, cycle, &search).map_err(after_error)?;
        verdicts::record_scores(cycle, &search.feasible, &scores);
        let (winner, tied_nodes) = select_host(&search.feasible, &scores, random);
        Ok(Choice {
            node: winner.id,
            evaluated_nodes: search.evaluated_nodes(),
            feasible: search.feasible.iter().map(|node| node.id).collect(),
            tied_nodes,
            load_was_hidden: search.hides_load(cx)
                && !scores.totals.is_empty()
                && search.feasible.iter().any(|node| !node.pods.is_empty()),
            scores,
        })
    }
}

fn post_filter(
    cx: &Cx,
    cycle: &Cycle,
    search: Search,
    random: &mut Random,
    effects: &mut Effects,
) -> SchedulingFailure {
    let mut message = search.diagnosis.message(cx.info, cx.cluster.order().len());
    let (
        PostFiltered {
            nomination,
            victims,
            ..
        },
        addendum,
    ) = cycle.run_post_filters(cx, &search.diagnosis, random, effects);
    if !addendum.is_empty() {
        message = format!("{message} {addendum}");
    }
    cycle
        .lens
        .explain_rest(Point::PostFilter..=Point::PostFilter, || {
            "preemption found no candidate to ask about".to_owned()
        });
    cycle
        .lens
        .explain_rest(Point::PreScore..=Point::PostBind, || {
            "no node was feasible".to_owned()
        });
    let has_no_post_filter = cycle.framework.at(Point::PostFilter).is_empty();
    let nomination = match has_no_post_filter && cx.has(Behaviour::FailureAlwaysEndsNomination) {
        true => Nomination::Clear,
        false => nomination,
    };
    SchedulingFailure {
        message,
        is_error: false,
        evaluated_nodes: search.evaluated_nodes(),
        by_extender: search.rejected_by_extender,
        rejected_by: search.diagnosis.plugins,
        nomination,
        victims,
    }
}

fn prioritize(cx: &Cx, cycle: &mut Cycle, search: &Search) -> Result<ScoreTable, String> {
    let unscored = match search.feasible.len() {
        1 if search.nominated_node_fitted => {
            Some("the nominated node fitted, so there was no choice to make")
        }
        1 => Some("only one node was feasible, so there was no choice to make"),
        _ if cycle.framework.at(Point::Score).is_empty()
            && cycle.framework.extenders.is_empty() =>
        {
            Some("the profile has no Score plugin")
        }
        _ => None,
    };
    if let Some(why) = unscored {
        cycle
            .lens
            .explain_rest(Point::PreScore..=Point::Score, || why.to_owned());
        return Ok(ScoreTable::default());
    }
    if search.hides_load(cx) {
        let emptied: Vec<NodeInfo> = search.feasible.iter().map(|node| node.emptied()).collect();
        return cycle.score_nodes(cx, &emptied.iter().collect::<Vec<_>>());
    }
    cycle.score_nodes(cx, &search.feasible)
}

/// One of the best nodes, at random, and how many are that good.
fn select_host<'a>(
    nodes: &[&'a NodeInfo],
    scores: &ScoreTable,
    random: &mut Random,
) -> (&'a NodeInfo, usize) {
    if scores.totals.is_empty() {
        return (
            nodes[random.among(nodes.len(), &|it| nodes[it].id)],
            nodes.len(),
        );
    }
    let tied = best_rows(&scores.totals);
    let drawn = random.among(tied.len(), &|it| nodes[tied[it]].id);
    (nodes[tied[drawn]], tied.len())
}

/// Ties are many and fall anywhere, so they are gathered without a branch.
#[inline(never)]
fn best_rows(totals: &[i64]) -> Vec<usize> {
    let (mut best, mut rows, mut count) = (i64::MIN, vec![0; totals.len() + 1], 0);
    for (row, &total) in totals.iter().enumerate() {
        if total > best {
            std::hint::cold_path();
            (best, count) = (total, 0);
        }
        rows[count] = row;
        count += usize::from(total == best);
    }
    rows.truncate(count);
    rows
}
