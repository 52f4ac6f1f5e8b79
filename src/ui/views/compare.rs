//! Side A against side B: what moved, why, and the outcome in figures.

use std::sync::Arc;

use leptos::prelude::*;

use super::answer::{answer, lead, table};
use super::maps::{of_comparison, of_what_if};
use super::sweep::sweep;
use super::what_if::controls;
use crate::analysis::compare::{Comparison, Difference, Figure, Setting};
use crate::analysis::{AnswerBody, Question};
use crate::report::Report;
use crate::report::answer::{IMPACT_COLUMNS, impact_rows};
use crate::ui::state::{Tab, Workspace};
use crate::ui::widgets::{
    LongList, button, counted, cut_in_the_middle, percent, remark, without_namespace,
};

const ROW_PX: usize = 32;
const SIDES: [&str; 2] = ["A", "B"];

pub fn compare(report: &Report) -> AnyView {
    let variations = &report.variations;
    let headroom = variations
        .headroom
        .clone()
        .map(|text| view! { <p class="callout info">{text}</p> });
    let body = match &variations.comparison {
        Some(comparison) => both_sides(Arc::new(comparison.clone())),
        None if variations.has_other_side => {
            remark("Side B is refused; the problem above says why.")
        }
        None if variations.has_what_if => ().into_any(),
        None => remark("Give side B another release or another config, to see what would move."),
    };
    let asks = variations.has_what_if && variations.headroom.is_none();
    let impact = asks.then(|| answer(Signal::stored(Some(Question::Impact)), before_and_after));
    view! {
        <section class="compare">
            <div class="more">{controls(variations)} {sweep(report)}</div> {headroom} {impact} {body}
        </section>
    }
    .into_any()
}

fn before_and_after(body: &AnswerBody) -> AnyView {
    let selection = Workspace::get().selection;
    let why = || button("Why are they Pending?", move || selection.show(Tab::Triage));
    match body {
        AnswerBody::Impact(it) => (
            lead(&it.verdict),
            it.workloads.iter().any(|it| it.newly_pending > 0).then(why),
            of_what_if(&it.verdict),
            table(&IMPACT_COLUMNS, impact_rows(it)),
        )
            .into_any(),
        _ => ().into_any(),
    }
}

fn both_sides(comparison: Arc<Comparison>) -> AnyView {
    // Side A's are already above the views.
    let warnings = comparison.warnings[1]
        .iter()
        .map(|warning| format!("On B, {warning}."));
    let head = |first: String| {
        let sides = [0, 1].map(
            |side| view! { <b>{format!("{} · {}", SIDES[side], comparison.kubernetes[side])}</b> },
        );
        view! { <div class="sides head"><h4>{first}</h4>{sides}</div> }.into_any()
    };
    let pods = (!comparison.pods.is_empty())
        .then(|| (head("Pods".to_owned()), pod_list(comparison.clone())));
    let settings = (!comparison.settings.is_empty()).then(|| {
        (
            head("Profiles".to_owned()),
            comparison.settings.iter().map(setting).collect_view(),
        )
    });
    let behaviour = |(about, [on_a, _]): &(String, [bool; 2])| {
        let side = if *on_a { "Only A: " } else { "Only B: " };
        view! { <li><b>{side}</b>{about.clone()}</li> }
    };
    let behaviours = (!comparison.behaviours.is_empty()).then(|| {
        let ways = counted(comparison.behaviours.len(), "way");
        view! {
            <details>
                <summary>{format!("The releases differ in {ways}")}</summary>
                <ul>{comparison.behaviours.iter().map(behaviour).collect_view()}</ul>
            </details>
        }
    });
    view! {
        <h3>{comparison.verdict.clone()}</h3>
        {comparison.cause.clone().map(|text| view! { <p>{text}</p> })}
        {warnings.map(|text| view! { <p class="callout warn">{text}</p> }).collect_view()}
        {of_comparison(&comparison)}
        {remark("Each node by its fullest resource, with the first seed.")}
        {pods}
        {head(format!("Outcome, over {}", counted(comparison.seeds as usize, "seed")))}
        {comparison.figures.iter().map(figure).collect_view()}
        {settings}
        {behaviours}
    }
    .into_any()
}

fn row(name: AnyView, [a, b]: [AnyView; 2]) -> AnyView {
    view! { <div class="sides"><span>{name}</span><span>{a}</span><span>{b}</span></div> }
        .into_any()
}

fn pod_list(comparison: Arc<Comparison>) -> AnyView {
    let count = comparison.pods.len();
    let row = move |index: usize| {
        let pod = &comparison.pods[index];
        let tone = match pod.difference {
            Difference::BecamePending => "badge bad",
            Difference::BecameSchedulable => "badge good",
            Difference::Luck => "badge quiet",
            _ => "badge info",
        };
        row(
            view! {
                {cut_in_the_middle(without_namespace(pod.pod))}
                <span class=tone>{pod.difference.words()}</span>
            }
            .into_any(),
            pod.ends.clone().map(IntoAny::into_any),
        )
    };
    view! { <LongList count row_px=ROW_PX rows=8 row /> }.into_any()
}

/// A bar that is solid up to `low` and pale up to `high`.
fn bar(low: f64, high: f64, whole: f64, text: String) -> AnyView {
    view! {
        <span class="range">
            <i style=format!("width:{}", percent(high, whole))></i>
            <i style=format!("width:{}", percent(low, whole))></i>
        </span>
        <small>{text}</small>
    }
    .into_any()
}

fn figure(figure: &Figure) -> AnyView {
    let whole = if figure.name.ends_with('%') {
        100.0
    } else {
        figure.ranges[0].1.max(figure.ranges[1].1)
    };
    let badge = || view! { <span class="badge info">"differs"</span> };
    let name = (figure.name.clone(), figure.differs.then(badge));
    row(
        name.into_any(),
        [0, 1].map(|side| {
            bar(
                figure.ranges[side].0,
                figure.ranges[side].1,
                whole,
                figure.range(side),
            )
        }),
    )
}

/// What both sides have is left out, unless only the order differs.
fn setting(setting: &Setting) -> AnyView {
    let own = [0, 1].map(|side| {
        setting.values[side]
            .iter()
            .filter(|value| !setting.values[1 - side].contains(value))
            .cloned()
            .collect::<Vec<_>>()
    });
    let shown = if own.iter().all(Vec::is_empty) {
        setting.values.clone()
    } else {
        own
    };
    row(
        setting.name.clone().into_any(),
        shown.map(|values| {
            if values.is_empty() {
                "—".to_owned()
            } else {
                values.join(", ")
            }
            .into_any()
        }),
    )
}
