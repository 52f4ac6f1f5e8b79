//! A stacked bar of weighted scores for each node, and the arithmetic behind the choice.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;

use crate::base::{Order, Point, listed};
use crate::report::comparison;
use crate::trace::{AttemptDetail, NodeDetail, Score};
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::{
    LongList, choice, cut_in_the_middle, percent, plugin_name, plugin_span, remark,
};

/// As many as styles/theme.css has `--series-N` colours.
const SERIES: usize = 8;
/// From this many nodes on, those with the very same scores share a bar.
const GROUPED_FROM: usize = 13;
/// These keep their colour in every scenario.
const FIXED_COLOURS: [&str; 7] = [
    "NodeResourcesFit",
    "NodeResourcesBalancedAllocation",
    "NodeAffinity",
    "PodTopologySpread",
    "ImageLocality",
    "InterPodAffinity",
    "TaintToleration",
];

struct Ranking {
    inspected: Arc<Inspected>,
    /// Indexes of the scored nodes, best first, with the chosen one ahead of its ties.
    nodes: Vec<usize>,
    /// Indexes of the scorers that tell nodes apart, and of those that do not.
    deciding: Vec<usize>,
    flat: Vec<usize>,
    /// The largest sum of deciding scores, which is a full bar.
    longest: f64,
}

impl Ranking {
    fn new(inspected: Arc<Inspected>) -> Option<Self> {
        let detail = &inspected.inspection.detail;
        let chosen = inspected.attempt()?.node;
        let all = &detail.nodes;
        let mut nodes: Vec<usize> = (0..all.len()).filter(|&n| all[n].total.is_some()).collect();
        let standing = |n: usize| (Reverse(all[n].total), Some(all[n].name) != chosen);
        let points = |n: usize| all[n].scores.iter().map(|score| score.weighted);
        nodes.order_by(|&a, &b| {
            (standing(a).cmp(&standing(b))).then_with(|| points(a).cmp(points(b)))
        });
        let best = &all[*nodes.first()?];
        let differs = |&scorer: &usize| {
            let same = |&n: &usize| score(&all[n], scorer).weighted == score(best, scorer).weighted;
            !nodes.iter().all(same)
        };
        let (deciding, flat): (Vec<_>, Vec<_>) = (0..detail.scorers.len()).partition(differs);
        let sums = nodes.iter().map(|&n| sum(&all[n], &deciding));
        let longest = sums.fold(0.0, f64::max);
        Some(Self {
            inspected,
            nodes,
            deciding,
            flat,
            longest,
        })
    }

    fn node(&self, rank: usize) -> &NodeDetail {
        &self.inspected.inspection.detail.nodes[self.nodes[rank]]
    }

    /// The ranks that each bar stands for. The chosen node always has its own.
    fn bars(&self) -> Vec<Range<usize>> {
        let points = |rank| self.node(rank).scores.iter().map(|score| score.weighted);
        let mut bars: Vec<Range<usize>> = Vec::new();
        for rank in 0..self.nodes.len() {
            let may_join = self.nodes.len() >= GROUPED_FROM && rank > 1;
            match bars.last_mut() {
                Some(bar) if may_join && points(bar.start).eq(points(rank)) => bar.end += 1,
                _ => bars.push(rank..rank + 1),
            }
        }
        bars
    }

    fn tied(&self) -> usize {
        let ranks = 0..self.nodes.len();
        ranks
            .take_while(|&rank| self.node(rank).total == self.node(0).total)
            .count()
    }

    fn colour(&self, scorer: usize) -> String {
        colour(&self.inspected.inspection.detail.scorers[scorer].name)
    }

    /// Stands for the scorer on its segments, so that colour is not the only key.
    fn letter(&self, scorer: usize) -> Option<String> {
        self.deciding
            .iter()
            .position(|&it| it == scorer)
            .map(letter)
    }
}

pub(super) fn colour(plugin: &str) -> String {
    let familiar = FIXED_COLOURS.iter().position(|known| plugin == *known);
    format!("--series:var(--series-{})", familiar.unwrap_or(SERIES - 1))
}

pub(super) fn letter(place: usize) -> String {
    char::from(b'A' + (place % 26) as u8).to_string()
}

/// One plugin's part of a node's bar.
pub(super) fn segment(plugin: &str, letter: Option<String>, points: i64, longest: f64) -> AnyView {
    let style = format!(
        "width:{};{}",
        percent(points as f64, longest),
        colour(plugin)
    );
    view! {
        <span class="segment" style=style title=format!("{plugin}: {points}")>
            <span><b>{letter}</b> {points}</span>
        </span>
    }
    .into_any()
}

fn score(node: &NodeDetail, scorer: usize) -> Score {
    node.scores.get(scorer).copied().unwrap_or_default()
}

fn sum(node: &NodeDetail, scorers: &[usize]) -> f64 {
    scorers
        .iter()
        .map(|&it| score(node, it).weighted as f64)
        .sum()
}

pub fn scores(inspected: Arc<Inspected>) -> Option<AnyView> {
    let ranking = Arc::new(Ranking::new(inspected)?);
    let workspace = Workspace::get();
    let count = ranking.nodes.len();
    let tied = ranking.tied();
    let rival = Memo::new({
        let ranking = ranking.clone();
        move |_| {
            let picked = workspace.selection.node.get();
            let is_picked = |&rank: &usize| Some(ranking.node(rank).name) == picked;
            (1..count).find(is_picked).unwrap_or(1).min(count - 1)
        }
    });
    let tie = (tied > 1).then(|| {
        let text = format!(
            "A tie: {tied} nodes share the best total. kube-scheduler picks one of them at \
                random; here the scenario's seed picks."
        );
        view! { <p class="callout info">{text}</p> }
    });
    let bars = ranking.bars();
    let (count, start_at) = (
        bars.len(),
        bars.partition_point(|bar| bar.end <= rival.get_untracked()),
    );
    let row = {
        let ranking = ranking.clone();
        move |n: usize| bar(workspace, &ranking, bars[n].clone(), tied, rival)
    };
    let view = view! {
        <section class="scores">
            <h3>
                "Score"
                <small>
                    "the highest total wins; pick a node to compare, and a plugin for its \
                        arithmetic"
                </small>
            </h3>
            {tie}
            <LongList count row_px=30 rows=8 start_at row />
            {move || arithmetic(workspace, &ranking, rival.get())}
        </section>
    };
    Some(view.into_any())
}

fn bar(
    workspace: Workspace,
    ranking: &Ranking,
    ranks: Range<usize>,
    tied: usize,
    rival: Memo<usize>,
) -> AnyView {
    let (rank, alike) = (ranks.start, ranks.len() - 1);
    let names = listed(ranks.clone().map(|rank| ranking.node(rank).name));
    let inspection = &ranking.inspected.inspection;
    let node = ranking.node(rank);
    let (name, span) = (node.name, inspection.node_spans[ranking.nodes[rank]]);
    let scoring = ranking
        .deciding
        .iter()
        .filter(|&&it| score(node, it).weighted > 0);
    let segments = scoring.map(|&scorer| {
        let (plugin, points) = (
            inspection.detail.scorers[scorer].name,
            score(node, scorer).weighted,
        );
        segment(&plugin, ranking.letter(scorer), points, ranking.longest)
    });
    let shared = sum(node, &ranking.flat);
    let standing = match rank {
        0 => view! { <span class="badge good">"chosen"</span> }.into_any(),
        _ if rank < tied => view! { <span class="badge info">"tied"</span> }.into_any(),
        _ => view! { <small>{difference(node.total, ranking.node(0).total)}</small> }.into_any(),
    };
    let content = view! {
        <span class="nodes" title=names>
            {cut_in_the_middle(name.as_str())}
            {(alike > 0).then(|| view! { <small>{format!("+{alike} alike")}</small> })}
        </span>
        <span class="shared" title="From scorers that gave every node the same">
            {(shared != 0.0).then_some(shared)}
        </span>
        <span class="stack">{segments.collect_view()}</span>
        <b class="total">{node.total}</b>
        <span class="standing">{standing}</span>
    };
    let choose = move || {
        workspace.selection.choose_node(name);
        workspace.reveal(span);
    };
    choice(
        "score-bar",
        move || ranks.contains(&rival.get()),
        choose,
        content,
    )
}

pub(super) fn difference(of: Option<i64>, from: Option<i64>) -> String {
    match of.unwrap_or(0).saturating_sub(from.unwrap_or(0)) {
        0 => "same".into(),
        less @ ..0 => format!("−{}", less.unsigned_abs()),
        more => format!("+{more}"),
    }
}

/// Doubles as the bars' legend.
fn arithmetic(workspace: Workspace, ranking: &Ranking, rival: usize) -> AnyView {
    let (winner, rival) = (ranking.node(0), ranking.node(rival));
    let plugins = ranking.inspected.plugins();
    let detail = &ranking.inspected.inspection.detail;
    let rows = ranking.deciding.iter().chain(&ranking.flat).map(|&index| {
        let scorer = &detail.scorers[index];
        let (ours, theirs) = (score(winner, index), score(rival, index));
        let letter = ranking.letter(index);
        let row = plugins.iter().find(|row| row.plugin == scorer.name);
        let span = row.and_then(|row| plugin_span(row, Point::Score));
        let lead = match letter {
            Some(_) => difference(Some(ours.weighted), Some(theirs.weighted)),
            None => "same for all".into(),
        };
        let (view, name) = (workspace.selection.view, scorer.name);
        let open = Memo::new(move |_| view.read().plugin.as_deref() == Some(&name));
        let toggle = move |_| {
            let plugin = (!open.get()).then(|| name.to_string());
            view.write().plugin = plugin;
            workspace.reveal(span);
        };
        let steps = [winner, rival].map(|node| steps(detail, node, index));
        view! {
            <tr class:flat=letter.is_none()>
                <th scope="row">
                    <button aria-expanded=move || open.get().to_string() on:click=toggle>
                        <span class="swatch" style=ranking.colour(index)>{letter.clone()}</span>
                        {plugin_name(scorer.name, plugins)}
                    </button>
                </th>
                {formula(ours, scorer.weight)}
                {formula(theirs, scorer.weight)}
                <td class="lead">{lead}</td>
            </tr>
            <tr class="steps" hidden=move || !open.get()><td colspan="4">{steps}</td></tr>
        }
    });
    view! {
        <p class="callout quiet">{comparison(detail, winner, rival)}</p>
        <div class="wide">
            <table class="arithmetic">
                <thead>
                    <tr>
                        <th>"raw → normalised × weight"</th>
                        <th>{winner.name.as_str()}</th>
                        <th>{rival.name.as_str()}</th>
                        <th>"Lead"</th>
                    </tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
                <tfoot>
                    <tr>
                        <th scope="row">"Total"</th>
                        <td><b>{winner.total}</b></td>
                        <td><b>{rival.total}</b></td>
                        <td class="lead">{difference(winner.total, rival.total)}</td>
                    </tr>
                </tfoot>
            </table>
        </div>
    }
    .into_any()
}

fn steps(detail: &AttemptDetail, node: &NodeDetail, scorer: usize) -> AnyView {
    let line = |step: &String| view! { <p>{step.clone()}</p> }.into_any();
    let mut lines: Vec<_> = detail.steps(node.name, scorer).iter().map(line).collect();
    if lines.is_empty() {
        lines.push(remark("No steps are recorded for this score."));
    }
    view! { <b>{node.name.as_str()}</b> {lines} }.into_any()
}

fn formula(score: Score, weight: i64) -> AnyView {
    let Score {
        raw,
        normalized,
        weighted,
    } = score;
    let steps = match raw == normalized {
        true => format!("{normalized} × {weight} = "),
        false => format!("{raw} → {normalized} × {weight} = "),
    };
    view! { <td><small>{steps}</small> <b>{weighted}</b></td> }.into_any()
}
