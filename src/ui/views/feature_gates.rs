//! The list of feature gates beside the release picker. It only edits the Scenario's text.

use std::cell::Cell;

use leptos::prelude::*;
use serde_json::{Map, Value as Json};

use super::what_if::written_field;
use crate::base::SourceFile;
use crate::features::{FeatureGate, Release};
use crate::load::fields;
use crate::ui::state::Workspace;

thread_local! {
    /// The list is drawn anew with each result, and is to stay open while gates are tried.
    static IS_OPEN: Cell<bool> = const { Cell::new(false) };
}

fn written(files: &[SourceFile]) -> Map<String, Json> {
    let text = written_field(files, "Scenario", "featureGates").unwrap_or_default();
    serde_json::from_str(&text).unwrap_or_default()
}

/// What the gate is if the Scenario does not name it. `None` if AllAlpha or AllBeta may set it.
fn unnamed(gate: FeatureGate, written: &Map<String, Json>) -> Option<bool> {
    let sets_a_stage = written.contains_key("AllAlpha") || written.contains_key("AllBeta");
    (!sets_a_stage).then_some(gate.is_on_by_default)
}

fn row(gate: FeatureGate, settings: &Map<String, Json>) -> AnyView {
    let editors = Workspace::get().editors;
    let is_on = (settings.get(gate.name).and_then(Json::as_bool)).or(unnamed(gate, settings));
    let set = move |event| {
        let (files, on) = (editors.read(), event_target_checked(&event));
        let mut settings = written(&files);
        match unnamed(gate, &settings) == Some(on) {
            true => settings.shift_remove(gate.name),
            false => settings.insert(gate.name.to_owned(), on.into()),
        };
        let entries = Vec::from_iter(settings.iter().map(|(name, on)| format!("{name}: {on}")));
        let value = format!("{{{}}}", entries.join(", "));
        editors.apply(&[fields::set(&files, "Scenario", "featureGates", &value)]);
    };
    view! {
        <label>
            <input type="checkbox" checked=is_on prop:indeterminate=is_on.is_none() on:change=set />
            <b>{gate.name}</b>
            <span>{gate.about}</span>
        </label>
    }
    .into_any()
}

pub fn feature_gates(release: Release) -> AnyView {
    let settings = written(&Workspace::get().editors.last_read());
    let title = match settings.len() {
        0 => "Feature gates".to_owned(),
        count => format!("Feature gates: {count} set"),
    };
    let rows = release.feature_gates().map(|gate| row(gate, &settings));
    let remember = |event: web_sys::Event| {
        IS_OPEN.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    };
    view! {
        <details class="gates" open=IS_OPEN.get() on:toggle=remember>
            <summary>{title}</summary>
            <div role="group" aria-label="Feature gates">{rows.collect_view()}</div>
        </details>
    }
    .into_any()
}
