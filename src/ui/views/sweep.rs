//! One plugin's weight against the outcome. A click on a column sets that weight.

use leptos::prelude::*;

use super::answer::{answer, lead};
use crate::analysis::{AnswerBody, Question, SweepPoint};
use crate::base::Point;
use crate::report::Report;
use crate::scenario::ProfileChange;
use crate::ui::picker::{picker, plain};
use crate::ui::state::Workspace;
use crate::ui::widgets::{choice, percent};

const FIGURES: [&str; 3] = ["Nodes used", "Pending pods", "Zone skew"];

pub fn sweep(report: &Report) -> AnyView {
    let workspace = Workspace::get();
    let swept = workspace.selection.swept;
    let scorers = report
        .profiles
        .iter()
        .take(1)
        .flat_map(|it| &it.order[Point::Score as usize]);
    let scorers = StoredValue::new(Vec::from_iter(scorers.map(|it| it.plugin)));
    let current = move || swept.get().map(|it| it.to_string());
    let pick = move |index: usize| swept.set(Some(scorers.read_value()[index]));
    view! {
        <div class="variations">
            <b>"Sweep"</b>
            {picker("A plugin's weight", current, move || plain(scorers.get_value()), pick)}
        </div>
        {answer(Signal::derive(move || swept.get().map(Question::Sweep)), draw)}
    }
    .into_any()
}

fn draw(body: &AnswerBody) -> AnyView {
    let AnswerBody::Sweep(sweep) = body else {
        return ().into_any();
    };
    let (engine, plugin) = (Workspace::get().engine, sweep.plugin);
    let figures = |it: &SweepPoint| [it.nodes_used, it.pending, it.zone_skew];
    let highest = [0, 1, 2].map(|figure| {
        sweep
            .points
            .iter()
            .map(|it| figures(it)[figure])
            .max()
            .unwrap_or(0)
    });
    let current = engine.report.get_untracked().and_then(|report| {
        let mut scorers = report.profiles.first()?.order[Point::Score as usize].iter();
        scorers.find(|it| it.plugin == plugin)?.weight
    });
    let column = |point: &SweepPoint| {
        let weight = point.weight;
        let bars = figures(point)
            .into_iter()
            .zip(highest)
            .map(|(value, highest)| {
                let style = format!("height:{}", percent(value.into(), highest.into()));
                view! { <span><i style=style></i><small>{value}</small></span> }
            });
        let change = ProfileChange::of_weight(0, plugin, weight);
        let content = view! { {bars.collect_view()}<b>{format!("×{weight}")}</b> };
        choice(
            "weight",
            move || current == Some(weight.into()),
            move || engine.configure(change),
            content,
        )
    };
    view! {
        {lead(&sweep.verdict)}
        <div class="sweep">
            <div>{FIGURES.map(|it| view! { <span>{it}</span> })}<b>"Click to set"</b></div>
            {sweep.points.iter().map(column).collect_view()}
        </div>
    }
    .into_any()
}
