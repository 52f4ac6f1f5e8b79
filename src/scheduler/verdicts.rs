//! Writes what became of each node into the lens, and why filters were not called for some.

use rustc_hash::FxHashMap;

use super::search::Search;
use crate::base::{Point, counted};
use crate::cluster::{NodeId, NodeInfo};
use crate::framework::{Cx, Cycle, Rejection, ScoreTable};
use crate::trace::{AttemptDetail, Missed, NodeDetail, NodeVerdict, Role};

pub fn record_search(cx: &Cx, cycle: &Cycle, search: &Search) {
    let pre_filter_rejector = search
        .diagnosis
        .others
        .filter(|_| search.narrowed.is_none())
        .map(|(plugin, _)| plugin);
    if let Some(plugin) = pre_filter_rejector {
        cycle
            .lens
            .explain_rest(Point::PreFilter..=Point::Filter, || {
                format!("{plugin} rejected the pod at PreFilter")
            });
    }
    cycle.lens.with(|detail| {
        detail.nodes_to_find = search.quota as u32;
        detail.nodes = node_details(cx, search);
        if pre_filter_rejector.is_none() {
            explain_missed_filters(detail, cycle, search);
        }
    });
    cycle.lens.explain_rest(Point::Filter..=Point::Filter, || {
        "no node was left to ask about".to_owned()
    });
}

fn explain_missed_filters(detail: &mut AttemptDetail, cycle: &Cycle, search: &Search) {
    let verdicts = || detail.nodes.iter().map(|node| &node.verdict);
    let rejections = || {
        verdicts().filter_map(|verdict| match verdict {
            NodeVerdict::Rejected { at, by, .. } => Some((*at, *by)),
            _ => None,
        })
    };
    let narrowed = rejections().filter(|it| it.0 == Point::PreFilter).count();
    let unvisited = verdicts().filter(|it| matches!(it, NodeVerdict::NotEvaluated(_)));
    let unvisited = unvisited.count() - usize::from(search.surplus.is_some());
    let mut rejected_earlier = 0;
    for name in cycle.filters() {
        let rejected = rejections()
            .filter(|&it| it == (Point::Filter, name))
            .count();
        let reasons = [
            ("a PreFilter narrowed the search to other nodes", narrowed),
            (unvisited_reason(search), unvisited),
            ("an earlier filter rejected the node", rejected_earlier),
        ];
        let own_call = (Point::Filter, Role::Plugin, name);
        for call in
            (detail.calls.iter_mut()).filter(|it| (it.point, it.role, it.plugin) == own_call)
        {
            for &(why, nodes) in reasons.iter().filter(|(_, nodes)| *nodes > 0) {
                let (why, nodes) = (why.to_owned(), Some(nodes as u32));
                call.missed.push(Missed { why, nodes });
            }
            call.note = match rejected {
                0 => String::new(),
                _ => format!("rejected {}", counted(rejected, "node")),
            };
        }
        rejected_earlier += rejected;
    }
}

fn unvisited_reason(search: &Search) -> &'static str {
    if search.nominated_node_fitted {
        "the nominated node fitted, so no other was tried"
    } else {
        "the node was outside the sample"
    }
}

/// The searched nodes from the start on, then those that a PreFilter ruled out.
fn node_details(cx: &Cx, search: &Search) -> Vec<NodeDetail> {
    let rejected = |at, by, rejection: Rejection| NodeVerdict::Rejected {
        at,
        by,
        reasons: rejection.reason.words(cx.info),
        unresolvable: rejection.unresolvable,
    };
    let mut verdicts: FxHashMap<NodeId, NodeVerdict> = search
        .feasible
        .iter()
        .map(|node| (node.id, NodeVerdict::Feasible))
        .collect();
    verdicts.extend(search.diagnosis.rejections.iter().map(|entry| {
        (
            entry.node,
            rejected(Point::Filter, entry.by, entry.rejection),
        )
    }));
    verdicts.extend(search.surplus.map(|node| {
        (
            node,
            NodeVerdict::NotEvaluated("it passed the filters, but the sample was full".to_owned()),
        )
    }));
    let mut order = search
        .narrowed
        .as_ref()
        .map_or(cx.cluster.order(), |(nodes, _)| nodes)
        .to_vec();
    order.rotate_left(search.start);
    let searched = if search.diagnosis.others.is_some() && search.narrowed.is_none() {
        0
    } else {
        order.len()
    };
    if let Some((kept, _)) = &search.narrowed {
        order.extend(
            cx.cluster
                .order()
                .iter()
                .filter(|node| kept.binary_search(node).is_err()),
        );
    }
    let ruled_out = match (search.diagnosis.others, &search.narrowed) {
        (Some((by, rejection)), _) => Some(rejected(Point::PreFilter, by, rejection)),
        (None, narrowed) => narrowed.as_ref().map(|&(_, by)| NodeVerdict::Rejected {
            at: Point::PreFilter,
            by,
            reasons: vec!["not among the nodes that it named".to_owned()],
            unresolvable: true,
        }),
    };
    let detail = |(place, id): (usize, NodeId)| {
        let verdict = verdicts
            .remove(&id)
            .or_else(|| ruled_out.clone().filter(|_| place >= searched));
        let verdict = verdict
            .unwrap_or_else(|| NodeVerdict::NotEvaluated(unvisited_reason(search).to_owned()));
        NodeDetail {
            name: cx.cluster.node(id).name(),
            verdict,
            scores: Vec::new(),
            total: None,
        }
    };
    order.into_iter().enumerate().map(detail).collect()
}

pub fn record_scores(cycle: &Cycle, feasible: &[&NodeInfo], table: &ScoreTable) {
    cycle.lens.with(|detail| {
        detail.scorers = table
            .columns
            .iter()
            .map(|column| column.scorer.clone())
            .collect();
        let rows: FxHashMap<_, _> = feasible
            .iter()
            .map(|node| node.name())
            .zip(0..table.totals.len())
            .collect();
        for node in &mut detail.nodes {
            if let Some(&row) = rows.get(&node.name) {
                node.scores = table
                    .columns
                    .iter()
                    .map(|column| column.score(row))
                    .collect();
                node.total = Some(table.totals[row]);
            }
        }
    });
}
