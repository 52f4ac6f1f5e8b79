//! The controls that pick a release, a side B or a what-if. Each only edits the scenario's text.

use leptos::prelude::*;

use super::feature_gates::feature_gates;
use crate::analysis::Variations;
use crate::base::{Edit, SourceFile, Sym};
use crate::features::Release;
use crate::load::fields;
use crate::report::Report;
use crate::ui::picker::{picker, plain};
use crate::ui::state::Workspace;
use crate::ui::widgets::confirm;
use crate::yaml::read;

/// `chosen` is a patch version.
fn releases(
    label: &'static str,
    prefix: &str,
    chosen: Option<&str>,
    kind: &'static str,
) -> AnyView {
    let editors = Workspace::get().editors;
    let newest_first = || Release::SIMULATED.iter().rev();
    let current = newest_first().find(|it| chosen == Some(&it.patch_version()));
    let current = current.map(|it| format!("{prefix}{}", it.label()));
    let pick = move |index| {
        let quoted = newest_first().nth(index).map(|it| format!("\"{it}\""));
        let edit = quoted.map(|it| fields::set(&editors.read(), kind, "kubernetes", &it));
        editors.apply(edit.as_slice());
    };
    let all = move || plain(newest_first().map(|it| it.label()));
    picker(label, move || current.clone(), all, pick)
}

/// One field of one of schedlab's own documents, as it is written.
pub(super) fn written_field(files: &[SourceFile], kind: &str, key: &str) -> Option<String> {
    let (.., text) = fields::find(files, kind)?;
    let mut written = None;
    _ = read(text, 0, &mut |document, _| {
        written = document.get(key).map(|value| match value.text() {
            Some(text) => text.to_owned(),
            // A bare 1.30 is the number 1.3.
            None if value.to_json().is_number() => {
                let range = value.span.start as usize..value.span.end as usize;
                text.get(range).unwrap_or_default().to_owned()
            }
            None => value.to_json().to_string(),
        });
    });
    written
}

/// Without a report, it shows the release that the text names.
pub fn release_picker(report: Option<&Report>) -> AnyView {
    let named = || {
        let files = Workspace::get().editors.last_read();
        let written = written_field(&files, "Scenario", "kubernetes");
        let release = written.and_then(|version| Release::nearest(&version).ok());
        release.unwrap_or_default().0.patch_version()
    };
    let chosen = report.map_or_else(named, |report| report.kubernetes.clone());
    let picker = releases(
        "Kubernetes release",
        "Kubernetes ",
        Some(&chosen),
        "Scenario",
    );
    let (release, _) = Release::nearest(&chosen).unwrap_or_default();
    (picker, feature_gates(release)).into_any()
}

/// Asks first if side B has a config of its own.
fn set_config_of_side_b(files: &[SourceFile], config: &str) -> Option<Edit> {
    let has_own = written_field(files, "Comparison", "config").is_some_and(|it| it != "{}");
    (!has_own || confirm("Side B has a config of its own. Overwrite it?"))
        .then(|| fields::set(files, "Comparison", "config", config))
}

/// A menu that sets one field of the WhatIf to the chosen name, or adds the name to its list.
fn what_if(label: &'static str, key: &'static str, as_list: bool, names: &[Sym]) -> AnyView {
    let act = move |files: &[SourceFile], name: &str| {
        let written = written_field(files, "WhatIf", key).unwrap_or_default();
        let mut list: Vec<serde_json::Value> = serde_json::from_str(&written).unwrap_or_default();
        list.retain(|it| it != name);
        list.push(name.into());
        let quoted: Vec<_> = list.iter().map(ToString::to_string).collect();
        let value = match as_list {
            true => format!("[{}]", quoted.join(", ")),
            false => serde_json::Value::from(name).to_string(),
        };
        fields::set(files, "WhatIf", key, &value)
    };
    let (editors, names) = (Workspace::get().editors, StoredValue::new(names.to_vec()));
    let pick =
        move |index: usize| editors.apply(&[act(&editors.read(), &names.read_value()[index])]);
    picker(label, || None, move || plain(names.get_value()), pick)
}

fn button<E: IntoIterator<Item = Edit> + 'static>(
    label: &'static str,
    make: fn(&[SourceFile], Workspace) -> E,
) -> AnyView {
    let workspace = Workspace::get();
    let editors = workspace.editors;
    let click = move |_| editors.apply(&Vec::from_iter(make(&editors.read(), workspace)));
    view! { <button class="button" on:click=click>{label}</button> }.into_any()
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
    let config = match indented.as_str() {
        "" => "\n  profiles:\n  - schedulerName: default-scheduler",
        config => config,
    };
    set_config_of_side_b(files, config)
}

pub fn controls(variations: &Variations) -> AnyView {
    let other_release = variations
        .comparison
        .as_ref()
        .map(|comparison| comparison.kubernetes[1].as_str());
    let stop = || button("Stop comparing", |it, _| fields::remove(it, "Comparison"));
    let undo = || {
        button("Undo the what-if", |it, _| {
            fields::remove_all(it, &["WhatIf", "Apply"])
        })
    };
    let reschedule = button("Reschedule everything", |files, _| {
        Some(fields::set(files, "WhatIf", "reschedule", "true"))
    });
    let zones = |label, key| {
        (!variations.zones.is_empty()).then(|| what_if(label, key, true, &variations.zones))
    };
    let files = Workspace::get().editors.last_read();
    let written = |key| written_field(&files, "WhatIf", key);
    let budgets = written("drain").map(|_| match written("ignoreBudgets").as_deref() {
        Some("true") => button("Respect budgets", |it, _| {
            [fields::set(it, "WhatIf", "ignoreBudgets", "false")]
        }),
        _ => button("Ignore budgets", |it, _| {
            [fields::set(it, "WhatIf", "ignoreBudgets", "true")]
        }),
    });
    view! {
        <div class="variations" role="group" aria-label="Side B">
            <b>"Side B"</b>
            {releases("Another release", "", other_release, "Comparison")}
            {button("The default config", |files, _| set_config_of_side_b(files, "{}"))}
            {button("A copy of the config, to edit", copy_of_config)}
            {variations.has_other_side.then(stop)}
        </div>
        <div class="variations" role="group" aria-label="What if">
            <b>"What if"</b>
            {zones("A zone fails", "failZones")}
            {what_if("Drain a node", "drain", true, &variations.nodes)}
            {budgets}
            {zones("Remove a zone's nodes", "loseZones")}
            {reschedule}
            {what_if("How many more fit", "howManyMore", false, &variations.pods)}
            {variations.has_what_if.then(undo)}
        </div>
    }
    .into_any()
}
