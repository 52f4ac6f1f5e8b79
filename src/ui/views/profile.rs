//! What a config really enables: the steps from the defaults to the call order at each point.

use std::sync::Arc;

use leptos::prelude::*;

use crate::base::{Point, Sym};
use crate::report::{Cell, EntryView, Origin, PluginRow, ProfileView, Report};
use crate::scenario::ProfileChange;
use crate::ui::glue;
use crate::ui::state::{Notice, Workspace};
use crate::ui::widgets::{choice, plugin_name, remark};

struct Step {
    /// Links hold this.
    key: &'static str,
    label: &'static str,
    about: &'static str,
    draw: fn(&ProfileView, usize) -> AnyView,
}

const STEPS: [Step; 4] = [
    Step {
        key: "defaults",
        label: "1 Defaults",
        about: "Every profile starts from this release's multiPoint list.",
        draw: |profile, _| list(&profile.defaults, &profile.rows),
    },
    Step {
        key: "merged",
        label: "2 Merged",
        about: "Your multiPoint entries are merged in. A default that you list again keeps its \
            place and takes your weight.",
        draw: |profile, _| list(&profile.merged, &profile.rows),
    },
    Step {
        key: "expanded",
        label: "3 Expanded",
        about: "Each plugin spreads over the points that it implements. A number is its place in \
            the call order, and × its weight. Pick a plugin to switch it or change its weight.",
        draw: grid,
    },
    Step {
        key: "order",
        label: "4 Call order",
        about: "At each point, overridden plugins come first, then the rest of multiPoint, then \
            those listed only there.",
        draw: |profile, _| order(profile),
    },
];
const FIRST_SHOWN: usize = 2;
const ORIGINS: [Origin; 6] = [
    Origin::Default,
    Origin::MultiPoint,
    Origin::Listed,
    Origin::Overridden,
    Origin::Disabled,
    Origin::NotEnabled,
];

/// An origin's CSS class, which gives it a shape as well as a colour, and its meaning.
fn style(origin: Origin) -> (&'static str, &'static str) {
    match origin {
        Origin::Default => ("default", "default"),
        Origin::MultiPoint => ("multi-point", "your multiPoint"),
        Origin::Listed => ("listed", "listed at this point"),
        Origin::Overridden => ("overridden", "overridden"),
        Origin::Disabled => ("disabled", "disabled"),
        Origin::NotEnabled => ("not-enabled", "not enabled"),
    }
}

pub fn profile(report: Arc<Report>) -> AnyView {
    let workspace = Workspace::get();
    let view = workspace.selection.view;
    apply_changes(workspace);
    let names: Vec<_> = report.profiles.iter().map(|it| it.scheduler_name).collect();
    let chosen = Memo::new(move |_| {
        let is_named = |name: &Sym| view.read().profile.as_deref() == Some(name);
        names.iter().position(is_named).unwrap_or(0)
    });
    let step = Memo::new(move |_| {
        let is_named = |step: &Step| view.read().step.as_deref() == Some(step.key);
        STEPS.iter().position(is_named).unwrap_or(FIRST_SHOWN)
    });
    let profiles = report.profiles.iter().enumerate().map(|(index, profile)| {
        let (name, span) = (profile.scheduler_name, profile.span);
        let choose = move || {
            view.write().profile = Some(name.to_string());
            workspace.reveal(span);
        };
        choice("", move || chosen.get() == index, choose, name.as_str())
    });
    let steps = STEPS.iter().enumerate().map(|(index, it)| {
        let choose = move || view.write().step = Some(it.key.into());
        choice("", move || step.get() == index, choose, it.label)
    });
    let controls = view! {
        <div class="controls">
            <div class="segmented" role="group" aria-label="Step">{steps.collect_view()}</div>
            <div class="segmented" role="group" aria-label="Profile">{profiles.collect_view()}</div>
        </div>
    };
    let legend = ORIGINS.map(|origin| {
        let (class, meaning) = style(origin);
        view! { <span><i class=format!("origin {class}")></i>{meaning}</span> }
    });
    let effective = report.effective_config.clone();
    let copy = move |_| {
        let text = effective.clone();
        leptos::task::spawn_local(async move {
            workspace.notice.set(Some(match glue::copy(&text).await {
                Ok(()) => Notice::Done("Copied the config, with every default written out.".into()),
                Err(_) => Notice::Warning("The browser refused the clipboard.".into()),
            }));
        });
    };
    let body = move || {
        report
            .profiles
            .get(chosen.get())
            .map(|profile| (STEPS[step.get()].draw)(profile, chosen.get()))
    };
    view! {
        <section class="profile">
            {controls}
            {move || remark(STEPS[step.get()].about)}
            <div class="legend">{legend}</div>
            {body}
            <button class="button" on:click=copy>"Copy the effective config"</button>
        </section>
    }
    .into_any()
}

fn list(entries: &[EntryView], plugins: &[PluginRow]) -> AnyView {
    let workspace = Workspace::get();
    let items = entries.iter().map(|entry| {
        let ((class, meaning), span) = (style(entry.origin), entry.span);
        view! {
            <li>
                <button
                    class=format!("origin {class}")
                    class:pointed=move || workspace.editors.points_at(span)
                    title=meaning
                    on:click=move |_| workspace.reveal(span)
                >
                    {plugin_name(entry.plugin, plugins)}
                    {entry.weight.map(|weight| view! { <b>{format!("×{weight}")}</b> })}
                    {(entry.origin != Origin::Default).then(|| view! { <small>{meaning}</small> })}
                </button>
            </li>
        }
    });
    view! { <ol class="entries">{items.collect_view()}</ol> }.into_any()
}

fn order(profile: &ProfileView) -> AnyView {
    let stops = Point::ALL
        .iter()
        .zip(&profile.order)
        .map(|(point, entries)| {
            view! {
                <div class="stop" class:idle=entries.is_empty()>
                    <h4>{point.to_string()}</h4>
                    {list(entries, &profile.rows)}
                </div>
            }
        });
    view! { <div class="pipeline">{stops.collect_view()}</div> }.into_any()
}

fn grid(profile: &ProfileView, index: usize) -> AnyView {
    let headings = Point::ALL.map(|point| {
        let name = point.to_string();
        let (first, last) = name.split_at(name.rfind(char::is_uppercase).unwrap_or(0));
        view! { <th scope="col"><span>{first.to_owned()}</span>{last.to_owned()}</th> }
    });
    let rows = profile
        .rows
        .iter()
        .map(|row| grid_row(row, &profile.rows, index));
    view! {
        <div class="wide">
            <table class="grid">
                <thead><tr><td></td>{headings}</tr></thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

fn grid_row(row: &PluginRow, plugins: &[PluginRow], profile: usize) -> AnyView {
    let workspace = Workspace::get();
    let view = workspace.selection.view;
    let (name, args_span) = (row.plugin, row.args_span);
    let unfolded = Memo::new(move |_| view.read().plugin.as_deref() == Some(&name));
    let toggle = move || {
        let plugin = (!unfolded.get()).then(|| name.to_string());
        view.write().plugin = plugin;
        workspace.reveal(args_span);
    };
    let label = (
        plugin_name(name, plugins),
        args_span.map(|_| view! { <span class="badge info">"args"</span> }),
    );
    let switch = |cell| switch(workspace, profile, cell);
    let cells = Point::ALL.map(|point| {
        let cell = row.cells.iter().find(|cell| cell.point == point);
        view! { <td>{cell.map(|cell| grid_cell(workspace, cell))}</td> }
    });
    view! {
        <tr class:off=row.cells.iter().all(|cell| cell.place.is_none())>
            <th scope="row">{choice("", move || unfolded.get(), toggle, label)}</th>
            {cells}
        </tr>
        <tr class="about" hidden=move || !unfolded.get()>
            <td colspan=Point::ALL.len() + 1>
                {row.about.clone()}
                <div class="switches">{row.cells.iter().map(switch).collect_view()}</div>
                {row.args.clone().map(|args| view! { <pre>{args}</pre> })}
            </td>
        </tr>
    }
    .into_any()
}

/// Writes the worker's answer to a [`switch`] into the editor, where undo can take it back.
pub(super) fn apply_changes(workspace: Workspace) {
    let engine = workspace.engine;
    Effect::new(move || {
        let Some(answer) = engine.configured.get() else {
            return;
        };
        engine.configured.set(None);
        match answer {
            Ok(fix) => workspace.editors.apply_if_current(engine, &fix),
            Err(why) => workspace.notice.set(Some(Notice::Warning(why))),
        }
    });
}

fn switch(workspace: Workspace, profile: usize, cell: &Cell) -> AnyView {
    let (plugin, point, is_on) = (cell.entry.plugin, cell.point, cell.place.is_some());
    let change = move |enabled, weight| {
        workspace.engine.configure(ProfileChange {
            profile,
            plugin,
            point,
            enabled,
            weight,
        })
    };
    let slider = cell.entry.weight.filter(|_| is_on).map(|weight| {
        let dragged = move |event| change(true, event_target_value(&event).parse().ok());
        let most = weight.saturating_mul(2).clamp(10, i32::MAX.into());
        let input =
            view! { <input type="range" min="1" max=most value=weight on:change=dragged /> };
        view! { <label>{format!("weight {weight}")} {input}</label> }
    });
    let label = format!("{} at {point}", if is_on { "Disable" } else { "Enable" });
    let toggle = move |_| change(!is_on, None);
    view! { <button class="button" on:click=toggle>{label}</button> {slider} }.into_any()
}

fn grid_cell(workspace: Workspace, cell: &Cell) -> AnyView {
    let EntryView {
        plugin,
        weight,
        origin,
        span,
    } = cell.entry;
    let (class, meaning) = style(origin);
    let weight = weight.filter(|_| cell.place.is_some());
    let mut label = format!("{plugin} at {}: {meaning}", cell.point);
    label.extend((origin == Origin::Disabled).then_some(", off"));
    label.extend(cell.place.map(|place| format!(", place {place}")));
    label.extend(weight.map(|weight| format!(", weight {weight}")));
    view! {
        <button
            class=format!("origin {class}")
            class:pointed=move || workspace.editors.points_at(span)
            title=label.clone()
            aria-label=label
            on:click=move |_| workspace.reveal(span)
        >
            {cell.place}
            {(origin == Origin::Disabled).then_some("off")}
            {weight.map(|weight| view! { <b data-weight=weight></b> })}
        </button>
    }
    .into_any()
}
