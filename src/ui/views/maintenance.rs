//! Whether every node can be rolled and any zone lost: a tile for each step, and a table.

use leptos::prelude::*;

use super::answer::{answer, lead, table, tile, tiles};
use crate::analysis::{AnswerBody, Question, Step, StepResult};
use crate::base::Order;
use crate::load::fields;
use crate::report::answer::{like_steps, targets};
use crate::ui::state::{Tab, Workspace};
use crate::ui::widgets::{button, grouped, remark};

pub fn maintenance() -> AnyView {
    let question = Workspace::get().selection.maintenance;
    let (nodes, surge) = match question.get_untracked() {
        Some(Question::Roll { nodes, surge }) => (nodes, surge),
        Some(Question::LoseEachZone { nodes }) => (nodes, 0),
        _ => Default::default(),
    };
    let (nodes, surge) = (RwSignal::new(nodes), RwSignal::new(surge));
    let roll = move || {
        question.set(Some(Question::Roll {
            nodes: nodes.get(),
            surge: surge.get(),
        }))
    };
    let zones = move || question.set(Some(Question::LoseEachZone { nodes: nodes.get() }));
    let how = "A roll drains the nodes one after another, within the budgets, and replaces each. \
        Zones fail one at a time, and their nodes stay, unreachable.";
    view! {
        <div class="variations asking">
            {button("Can I roll every node?", roll)}
            {button("Can I lose any zone?", zones)}
            <input
                type="search"
                aria-label="Node selector"
                placeholder="Only label=value"
                value=nodes.get_untracked()
                on:input=move |it| nodes.set(event_target_value(&it))
            />
            <label>
                "Surge "
                <input
                    type="number"
                    min="0"
                    value=surge.get_untracked()
                    on:input=move |it| surge.set(event_target_value(&it).parse().unwrap_or(0))
                />
            </label>
        </div>
        {remark(how)}
        {answer(question.into(), draw)}
    }
    .into_any()
}

fn draw(body: &AnswerBody) -> AnyView {
    let AnswerBody::Maintenance(maintenance) = body else {
        return ().into_any();
    };
    let place = |it: &Step| {
        format!(
            "{} {}",
            it.pool,
            if it.pool.is_empty() {
                it.target
            } else {
                it.zone
            }
        )
    };
    let mut places = grouped(maintenance.steps.iter().map(|it| (place(it), it)));
    places.order_by(|a, b| a.0.cmp(&b.0));
    let step = |step: &Step| {
        let title = format!("{}: {}", step.target, step.detail);
        let (class, glyph) = match step.result {
            StepResult::Safe => return tile("good", "✓", title),
            StepResult::Blocked => ("tile warn", "‖"),
            StepResult::Strands => ("tile bad", "✕"),
        };
        let (workspace, target) = (Workspace::get(), serde_json::json!([step.target]));
        let field = if step.pool.is_empty() {
            "failZones"
        } else {
            "drain"
        };
        let play = move |_| {
            let editors = workspace.editors;
            workspace.selection.show(Tab::Compare);
            editors.apply(&[fields::set(
                &editors.read(),
                "WhatIf",
                field,
                &target.to_string(),
            )]);
        };
        view! { <button class=class aria-label=title.clone() title=title on:click=play>{glyph}</button> }
            .into_any()
    };
    let picture = places
        .into_iter()
        .map(|(name, steps)| tiles(name, steps.into_iter().map(step).collect()));
    let rows = like_steps(maintenance)
        .into_iter()
        .map(|it| vec![targets(&it), it[0].detail.clone()]);
    view! {
        {lead(&maintenance.verdict)}
        <div class="places">{picture.collect_view()}</div>
        {remark("✓ safe · ‖ blocked · ✕ strands pods. Pick a ‖ or a ✕ to play it alone, and see why.")}
        {table(&["Where", "Result"], rows.collect())}
    }
    .into_any()
}
