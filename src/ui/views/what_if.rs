//! The controls that pick a release, a side B or a what-if. Each only edits the scenario's text.

use leptos::prelude::*;

use crate::base::{Edit, Fix, SourceFile};
use crate::explain::{Report, Variations};
use crate::release::Release;
use crate::scenario::fields;
use crate::ui::state::Workspace;

/// From the files and the chosen value to the edit.
type Action = Box<dyn Fn(&[SourceFile], &str) -> Edit>;

fn edit(workspace: Workspace, make: impl FnOnce(&[SourceFile]) -> Vec<Edit>) {
    let edits = make(&workspace.editors.read());
    workspace.editors.apply(&Fix {
        label: String::new(),
        edits,
    });
}

/// `options` are values with their labels. With no `chosen`, the menu shows `label` and only acts.
fn menu(
    label: &'static str,
    options: Vec<(String, String)>,
    chosen: Option<&str>,
    act: Action,
) -> AnyView {
    let workspace = Workspace::get();
    let pick = move |event| {
        let value = event_target_value(&event);
        if !value.is_empty() {
            edit(workspace, |files| vec![act(files, &value)]);
        }
    };
    let prompt = chosen
        .is_none()
        .then(|| (String::new(), format!("{label}…")));
    let option = |(value, text): (String, String)| {
        let selected = chosen.map_or(value.is_empty(), |chosen| text.ends_with(chosen));
        view! { <option value=value selected=selected>{text}</option> }
    };
    view! { <select aria-label=label on:change=pick>{prompt.into_iter().chain(options).map(option).collect_view()}</select> }.into_any()
}

fn releases(
    label: &'static str,
    prefix: &str,
    chosen: Option<&str>,
    kind: &'static str,
) -> AnyView {
    let options = Release::ALL
        .iter()
        .rev()
        .map(|release| {
            (
                release.to_string(),
                format!("{prefix}{}", release.patch_version()),
            )
        })
        .collect();
    menu(
        label,
        options,
        chosen,
        Box::new(move |files, release| {
            fields::set(files, kind, "kubernetes", &format!("\"{release}\""))
        }),
    )
}

pub fn release_picker(report: &Report) -> AnyView {
    releases(
        "Kubernetes release",
        "Kubernetes ",
        Some(&report.kubernetes),
        "Scenario",
    )
}

/// A menu that sets one field of the WhatIf to the chosen name.
fn what_if(
    label: &'static str,
    key: &'static str,
    as_list: bool,
    names: impl Iterator<Item = crate::base::Sym>,
) -> AnyView {
    let act = move |files: &[SourceFile], name: &str| {
        let quoted = serde_json::Value::from(name).to_string();
        fields::set(
            files,
            "WhatIf",
            key,
            &if as_list {
                format!("[{quoted}]")
            } else {
                quoted
            },
        )
    };
    menu(
        label,
        names
            .map(|name| (name.to_string(), name.to_string()))
            .collect(),
        None,
        Box::new(act),
    )
}

fn button(label: &'static str, make: fn(&[SourceFile], Workspace) -> Option<Edit>) -> AnyView {
    let workspace = Workspace::get();
    view! { <button on:click=move |_| edit(workspace, |files| make(files, workspace).into_iter().collect())>{label}</button> }.into_any()
}

/// A config that is inside a wrapper is copied in its effective form.
fn copy_of_config(files: &[SourceFile], workspace: Workspace) -> Option<Edit> {
    let report = workspace.engine.report.get_untracked();
    let written = (report.as_ref()).filter(|it| it.profiles.iter().any(|it| it.span.is_some()));
    let lines = (fields::find(files, "KubeSchedulerConfiguration").map(|(.., text)| text))
        .or(written.map(|it| it.effective_config.as_str()))
        .map(|text| text.lines().filter(|line| !line.starts_with("---")));
    let indented: String = lines
        .into_iter()
        .flatten()
        .map(|line| format!("\n  {line}"))
        .collect();
    Some(fields::set(
        files,
        "Comparison",
        "config",
        if indented.is_empty() {
            "\n  profiles:\n  - schedulerName: default-scheduler"
        } else {
            &indented
        },
    ))
}

pub fn controls(variations: &Variations) -> AnyView {
    let other_release = variations
        .comparison
        .as_ref()
        .map(|comparison| comparison.kubernetes[1].as_str());

    view! {
        <div class="variations" role="group" aria-label="Side B">
            <b>"Side B"</b>
            {releases("Another release", "", other_release, "Comparison")}
            {button("The default config", |files, _| Some(fields::set(files, "Comparison", "config", "{}")))}
            {button("A copy of the config, to edit", copy_of_config)}
            {variations.has_other_side.then(|| button("Stop comparing", |files, _| fields::remove(files, "Comparison")))}
        </div>
        <div class="variations" role="group" aria-label="What if">
            <b>"What if"</b>
            {button("Reschedule everything", |files, _| Some(fields::set(files, "WhatIf", "reschedule", "true")))}
            {what_if("Drain a node", "drain", true, variations.nodes.iter().copied())}
            {(!variations.zones.is_empty()).then(|| what_if("Lose a zone", "loseZones", true, variations.zones.iter().copied()))}
            {what_if("How many more fit", "howManyMore", false, variations.pods.iter().copied())}
            {variations.has_what_if.then(|| button("Undo the what-if", |files, _| fields::remove(files, "WhatIf")))}
        </div>
    }
    .into_any()
}
