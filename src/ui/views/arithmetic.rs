//! The sums behind two nodes' scores, side by side.

use leptos::prelude::*;

use crate::base::Point;
use crate::picture::ranking::Ranking;
use crate::picture::{colour, signed};
use crate::report::comparison;
use crate::trace::{AttemptDetail, NodeDetail, Score};
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::{plugin_name, plugin_span, remark};

/// `rival` is a rank.
pub fn arithmetic(inspected: &Inspected, ranking: &Ranking, rival: usize) -> Option<AnyView> {
    let workspace = Workspace::get();
    let (detail, plugins) = (&inspected.inspection.detail, inspected.plugins());
    let node = |rank: usize| {
        detail
            .nodes
            .iter()
            .find(|it| it.name == ranking.nodes[rank].name)
    };
    let (winner, rival) = (node(0)?, node(rival)?);
    let (deciding, flat): (Vec<_>, Vec<_>) =
        (0..detail.scorers.len()).partition(|&it| ranking.is_deciding(it));
    let rows = deciding.iter().chain(&flat).map(|&index| {
        let (name, weight) = (detail.scorers[index].name, detail.scorers[index].weight);
        let (ours, theirs) = (winner.scores[index], rival.scores[index]);
        let row = plugins.iter().find(|row| row.plugin == name);
        let span = row.and_then(|row| plugin_span(row, Point::Score));
        let (swatch, lead) = match deciding.contains(&index) {
            true => (colour(&name), difference(ours.weighted, theirs.weighted)),
            false => ("dim", "same for all".into()),
        };
        let open = Memo::new(move |_| workspace.selection.plugin.get() == Some(name));
        let toggle = move |_| {
            workspace.selection.toggle_plugin(name);
            workspace.reveal(span);
        };
        let steps = [winner, rival].map(|node| steps(detail, node, index));
        view! {
            <tr class:flat=flat.contains(&index)>
                <th scope="row">
                    <button aria-expanded=move || open.get().to_string() on:click=toggle>
                        <span class=format!("swatch {swatch}")></span>
                        {plugin_name(name, plugins)}
                    </button>
                </th>
                {formula(ours, weight)}
                {formula(theirs, weight)}
                <td class="lead">{lead}</td>
            </tr>
            <tr class="steps" hidden=move || !open.get()><td colspan="4">{steps}</td></tr>
        }
    });
    let view = view! {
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
                        <td class="lead">{difference(winner.total?, rival.total?)}</td>
                    </tr>
                </tfoot>
            </table>
        </div>
    };
    Some(view.into_any())
}

fn difference(of: i64, from: i64) -> String {
    match of.saturating_sub(from) {
        0 => "same".into(),
        lead => signed(lead),
    }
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
