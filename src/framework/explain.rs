//! Asks the plugins to explain their rejections and scores, with the numbers behind them. This
//! runs only for the attempt that a [`super::Lens`] records, and changes no decision.

use std::cmp::Reverse;

use super::cycle::with_nominated_pods;
use super::profile::Enabled;
use super::{Cx, Cycle, Failure, NodeView, ScoreTable};
use crate::base::{Order, Point, Sym};
use crate::cluster::NodeInfo;
use crate::trace::{Finding, NodeDetail, NodeVerdict, Objection, Refusal, Score, Working};

/// Numbers are worked out for this many of the nodes that came nearest to fitting, and for this
/// many of the best scored.
pub const NODES_WITH_FIGURES: usize = 500;
const CAUSES_WITH_FIGURES: usize = 32;

/// One node's score from one plugin, among the others.
pub struct ScoredNode<'a> {
    pub node: &'a NodeInfo,
    /// The list that PreScore was given.
    pub nodes: &'a [&'a NodeInfo],
    /// The node's index in `nodes` and in `raw_scores`.
    pub row: usize,
    pub score: Score,
    pub raw_scores: &'a [i64],
}

impl ScoredNode<'_> {
    /// The step that [`super::normalize_by_maximum`] took.
    pub fn normalized_by_maximum(&self, reverse: bool) -> String {
        let (raw, normalized) = (self.score.raw, self.score.normalized);
        match self.raw_scores.iter().copied().max().unwrap_or(0) {
            ..=0 => format!("every node has 0, which becomes {normalized}"),
            highest => format!(
                "the highest of any node is {highest}: {}100 × {raw} / {highest} = {normalized}",
                if reverse { "100 − " } else { "" }
            ),
        }
    }
}

impl Cycle {
    fn gets_figures(&self, rank: usize, node: Sym) -> bool {
        rank < NODES_WITH_FIGURES || self.focus == Some(node)
    }

    /// Runs every filter on each rejected node, where upstream stops at the first that fails.
    pub fn record_refusals(&self, cx: &Cx) {
        self.lens.with(|detail| {
            let mut filters = self.framework.at(Point::Filter).to_vec();
            filters.retain(|enabled| self.filters().any(|name| name == enabled.name));
            let refusal = |node| self.refusal(cx, &filters, node, false);
            let mut ranked: Vec<_> = (detail.nodes.iter())
                .filter_map(|node| Some((node, refusal(node)?)))
                .collect();
            ranked.order_by(|(_, (_, a)), (_, (_, b))| a.total_cmp(b));
            let mut causes: Vec<Refusal> = Vec::new();
            for (rank, (node, entry)) in ranked.iter_mut().enumerate() {
                // The nearest miss of each cause is the one that is shown.
                let leads = causes.len() < CAUSES_WITH_FIGURES
                    && causes.iter().all(|known| !known.has_same_cause(&entry.0));
                causes.extend(leads.then(|| entry.0.clone()));
                if (leads || self.gets_figures(rank, node.name))
                    && let Some(with_figures) = self.refusal(cx, &filters, node, true)
                {
                    *entry = with_figures;
                }
            }
            detail.refusals = ranked.into_iter().map(|(_, entry)| entry.0).collect();
        });
    }

    /// Every filter's rejection of the node, and how far the pod is from fitting there: each
    /// rejection counts 1 plus its `Plugin::shortfall`.
    fn refusal(
        &self,
        cx: &Cx,
        filters: &[Enabled],
        node: &NodeDetail,
        with_figures: bool,
    ) -> Option<(Refusal, f64)> {
        let NodeVerdict::Rejected {
            at, by, reasons, ..
        } = &node.verdict
        else {
            return None;
        };
        let info = cx.cluster.node_named(node.name)?;
        let (with_nominated, added) = with_nominated_pods(cx, info);
        let with_nominated = NodeView {
            added: &added,
            ..NodeView::of(&with_nominated)
        };
        let mut objections = vec![Objection {
            by: *by,
            reason: reasons.join(", "),
            called: true,
            findings: Vec::new(),
        }];
        if with_figures {
            objections[0].findings = self.findings_outside_filters(cx, *at, *by, info);
        }
        let mut shortfalls = vec![1.0];
        for enabled in filters {
            let plugin = self.plugin(enabled);
            // An error says nothing of the node: after an early rejection, a PreFilter has not run.
            let rejects = |view| match plugin.filter(cx, &view) {
                Err(failure @ Failure::Rejected(_)) => Some((view, failure)),
                _ => None,
            };
            let Some((view, failure)) =
                rejects(with_nominated).or_else(|| rejects(NodeView::of(info)))
            else {
                continue;
            };
            let findings = match with_figures || plugin.explains_every_node() {
                true => plugin.explain_rejection(cx, &view),
                false => Vec::new(),
            };
            if enabled.name == *by {
                (objections[0].findings, shortfalls[0]) = (findings, plugin.shortfall(cx, &view));
            } else {
                shortfalls.push(plugin.shortfall(cx, &view));
                objections.push(Objection {
                    by: enabled.name,
                    reason: failure.message(cx.info),
                    called: false,
                    findings,
                });
            }
        }
        let distance = shortfalls.iter().map(|shortfall| 1.0 + shortfall).sum();
        let node = node.name;
        Some((Refusal { node, objections }, distance))
    }

    /// For a node that a PreFilter or an extender rejected.
    fn findings_outside_filters(
        &self,
        cx: &Cx,
        at: Point,
        by: Sym,
        node: &NodeInfo,
    ) -> Vec<Finding> {
        let mut pre_filters = self.framework.at(Point::PreFilter).iter();
        match pre_filters.find(|it| at == Point::PreFilter && it.name == by) {
            Some(enabled) => self
                .plugin(enabled)
                .explain_rejection(cx, &NodeView::of(node)),
            None => (self.framework.extenders_at(Point::Filter))
                .find(|extender| extender.name() == by)
                .map_or(Vec::new(), |it| it.explain_rejection(cx, node)),
        }
    }

    pub(super) fn record_workings(&self, cx: &Cx, nodes: &[&NodeInfo], table: &ScoreTable) {
        self.lens.with(|detail| {
            let mut rows: Vec<usize> = (0..nodes.len()).collect();
            rows.order_by_key(|&row| Reverse(table.totals[row]));
            let mut ranks = 0..;
            rows.retain(|&row| {
                ranks
                    .next()
                    .is_some_and(|rank| self.gets_figures(rank, nodes[row].name()))
            });
            let blank = |&row: &usize| Working {
                node: nodes[row].name(),
                steps: Vec::new(),
            };
            detail.workings = rows.iter().map(blank).collect();
            let best: Vec<_> = rows.iter().map(|&row| nodes[row]).collect();
            for column in &table.columns {
                let plugin = (self.framework.at(Point::Score).iter())
                    .find(|enabled| enabled.name == column.scorer.name && !column.scorer.extender)
                    .map(|enabled| self.plugin(enabled));
                let extender = (self.framework.extenders_at(Point::Score))
                    .find(|extender| extender.name() == column.scorer.name);
                let raw_scores: Vec<_> =
                    (0..nodes.len()).map(|row| column.score(row).raw).collect();
                for (&row, working) in rows.iter().zip(&mut detail.workings) {
                    let scored = ScoredNode {
                        node: nodes[row],
                        nodes,
                        row,
                        score: column.score(row),
                        raw_scores: &raw_scores,
                    };
                    let steps = plugin.map(|plugin| plugin.explain_score(cx, &scored));
                    let steps = steps.or_else(|| Some(extender?.explain_score(cx, &scored)));
                    working.steps.push(steps.unwrap_or_default());
                }
                if let Some(curve) = plugin.and_then(|plugin| plugin.curve(cx, &best)) {
                    detail.curve = Some(curve);
                }
            }
        });
    }
}
