//! A profile as a grid of plugins by extension points, in which each can be switched or weighed.

use leptos::prelude::*;

use crate::base::Point;
use crate::report::{Cell, EntryView, Origin, PluginRow, ProfileView};
use crate::scenario::ProfileChange;
use crate::ui::state::Workspace;
use crate::ui::widgets::{choice, plugin_name};

/// The number box takes any weight.
const MOST_ON_THE_SLIDER: i32 = 20;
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

pub fn grid(profile: &ProfileView, index: usize) -> AnyView {
    let legend = ORIGINS.map(|origin| {
        let (class, meaning) = style(origin);
        view! { <span><i class=format!("origin {class}")></i>{meaning}</span> }
    });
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
        <div class="legend">{legend}</div>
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
    let is_picked_here = workspace.selection.is_in_grid;
    let (name, args_span) = (row.plugin, row.args_span);
    let unfolded = Memo::new(move |_| workspace.selection.plugin.get() == Some(name));
    let whole = row.clone();
    let toggle = move || {
        is_picked_here.set(true);
        workspace.selection.toggle_plugin(name);
        workspace.reveal(args_span);
    };
    let label = (
        plugin_name(name, plugins),
        args_span.map(|_| view! { <span class="badge info">"args"</span> }),
    );
    let cells = Point::ALL.map(|point| {
        let cell = row.cells.iter().find(|cell| cell.point == point);
        view! { <td>{cell.map(|cell| grid_cell(workspace, cell))}</td> }
    });
    view! {
        <tr class:off=row.cells.iter().all(|cell| cell.place.is_none())>
            <th scope="row">{choice("", move || unfolded.get(), toggle, label)}</th>
            {cells}
        </tr>
        {move || (unfolded.get() && is_picked_here.get()).then(|| view! {
            <tr><td colspan=Point::ALL.len() + 1>{plugin_card(&whole, profile)}</td></tr>
        })}
    }
    .into_any()
}

/// What the plugin decides, its arguments, and a switch for each of its points.
pub fn plugin_card(row: &PluginRow, profile: usize) -> AnyView {
    let switch = |cell| switch(Workspace::get(), profile, cell);
    view! {
        <div class="about">
            <strong>{row.plugin.as_str()}</strong> " " {row.about.clone()}
            <div class="switches">{row.cells.iter().map(switch).collect_view()}</div>
            {row.args.clone().map(|args| view! { <pre>{args}</pre> })}
        </div>
    }
    .into_any()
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
        let shown = RwSignal::new(weight.to_string());
        let set = move |event| {
            if let Some(weight) = event_target_value(&event).parse().ok().filter(|&it| it > 0) {
                change(true, Some(weight))
            }
        };
        let input = move |kind: &'static str, most: i32| {
            view! {
                <input
                    type=kind
                    min="1"
                    max=most
                    aria-label=format!("Weight of {plugin}")
                    data-key=kind
                    prop:value=shown
                    on:input=move |event| shown.set(event_target_value(&event))
                    on:change=set
                />
            }
        };
        view! { <span>"weight" {input("range", MOST_ON_THE_SLIDER)} {input("number", i32::MAX)}</span> }
    });
    let label = format!("{} at {point}", if is_on { "Disable" } else { "Enable" });
    let toggle = move |_| change(!is_on, None);
    view! { <button class="button" data-key=point.key() on:click=toggle>{label}</button> {slider} }
        .into_any()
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
