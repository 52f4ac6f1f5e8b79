//! What a config really enables: the steps from the defaults to the call order at each point.

use std::sync::Arc;

use leptos::prelude::*;

use super::plugin_grid::{grid, plugin_card};
use crate::picture::Action;
use crate::picture::expansion::{Step, expansion};
use crate::report::Report;
use crate::ui::figure::figure;
use crate::ui::glue;
use crate::ui::state::{Notice, Workspace};
use crate::ui::widgets::{button, choice, remark, segmented};

/// Each has the name that links hold, its label, and what happens in it.
const STEPS: [(Step, &str, &str, &str); 4] = [
    (
        Step::Defaults,
        "defaults",
        "1 Defaults",
        "Every profile starts from this release's multiPoint list.",
    ),
    (
        Step::Merged,
        "merged",
        "2 Merged",
        "Your multiPoint lines join it. A default that you list again keeps its place and takes \
         your weight.",
    ),
    (
        Step::Expanded,
        "expanded",
        "3 Expanded",
        "Each plugin spreads over the extension points that it implements.",
    ),
    (
        Step::Ordered,
        "order",
        "4 Final order",
        "Your lines for single points apply last: overrides go first, and additions at the end.",
    ),
];

pub fn profile(report: Arc<Report>) -> AnyView {
    let workspace = Workspace::get();
    let selection = workspace.selection;
    let (view, report) = (selection.view, StoredValue::new(report));
    let chosen = Memo::new(move |_| {
        let (view, report) = (view.read(), report.read_value());
        let mut names = report.profiles.iter().map(|it| it.scheduler_name.as_str());
        names
            .position(|it| view.profile.as_deref() == Some(it))
            .unwrap_or(0)
    });
    let step = Memo::new(move |_| {
        let named = STEPS
            .iter()
            .position(|it| view.read().step.as_deref() == Some(it.1));
        named.unwrap_or(STEPS.len() - 1)
    });
    let steps = STEPS
        .iter()
        .enumerate()
        .map(|(index, &(_, key, label, _))| {
            let choose = move || view.write().step = Some(key.into());
            choice("", move || step.get() == index, choose, label)
        });
    let draw = move |width| {
        let report = report.read_value();
        let profile = report.profiles.get(chosen.get())?;
        Some(expansion(
            profile,
            STEPS[step.get()].0,
            selection.plugin.get(),
            width,
        ))
    };
    let act = move |action| {
        if let Action::Plugin(plugin, span) = action {
            selection.is_in_grid.set(false);
            selection.toggle_plugin(plugin);
            workspace.reveal(span);
        }
    };
    let card = move || {
        let plugin = selection
            .plugin
            .get()
            .filter(|_| !selection.is_in_grid.get())?;
        let report = report.read_value();
        let mut rows = report.profiles.get(chosen.get())?.rows.iter();
        Some(plugin_card(
            rows.find(|it| it.plugin == plugin)?,
            chosen.get(),
        ))
    };
    let grid = move || {
        Some(grid(
            report.read_value().profiles.get(chosen.get())?,
            chosen.get(),
        ))
    };
    let copy = move || copy_config(workspace, report.read_value().effective_config.clone());
    view! {
        <section class="profile">
            <div class="controls">
                {segmented("Step", steps.collect())}
                {profile_choices(&report.read_value(), chosen)}
            </div>
            {move || remark(STEPS[step.get()].3)}
            {figure("multipoint-expansion", draw, act)}
            <div class="more">
                <div class="floating">{card}</div>
                <h3>
                    "Edit the profile"
                    <small>"pick a plugin to switch it or weigh it; a number is its place, × its weight"</small>
                </h3>
                {grid}
                {button("Copy the effective config", copy)}
            </div>
        </section>
    }
    .into_any()
}

fn profile_choices(report: &Report, chosen: Memo<usize>) -> AnyView {
    let workspace = Workspace::get();
    let choices = report.profiles.iter().enumerate().map(|(index, profile)| {
        let (name, span) = (profile.scheduler_name, profile.span);
        let choose = move || {
            workspace.selection.view.write().profile = Some(name.to_string());
            workspace.reveal(span);
        };
        choice("", move || chosen.get() == index, choose, name.as_str())
    });
    segmented("Profile", choices.collect())
}

fn copy_config(workspace: Workspace, text: String) {
    leptos::task::spawn_local(async move {
        workspace.notice.set(Some(match glue::copy(&text).await {
            Ok(()) => Notice::Done("Copied the config, with every default written out.".into()),
            Err(_) => Notice::Warning("The browser refused the clipboard.".into()),
        }));
    });
}
