//! A profile as a grid of plugins by extension points, with the steps that led to it.

use super::{Cell, EntryView, Origin, PluginRow, ProfileView};
use crate::base::{Order, Point, Sym, listed};
use crate::config::{Catalog, Entry, PluginInfo, Profile, Provenance};
use crate::scenario::Scenario;
use crate::trace::{Answer, Call, Missed, PodTrace, Role};
use crate::yaml::to_yaml;

pub fn profile_views(scenario: &Scenario) -> Vec<ProfileView> {
    let catalog = &scenario.catalog;
    let in_multi_point = |entry: &Entry| {
        view(
            entry,
            catalog
                .get(entry.plugin)
                .is_some_and(|plugin| plugin.points.contains(Point::Score)),
        )
    };
    let profile_view = |profile: &Profile| ProfileView {
        scheduler_name: profile.scheduler_name,
        span: profile.span,

        defaults: profile
            .plugins
            .defaults
            .iter()
            .map(in_multi_point)
            .collect(),
        merged: profile
            .plugins
            .multi_point
            .iter()
            .map(in_multi_point)
            .collect(),
        rows: row_names(profile, catalog)
            .into_iter()
            .filter_map(|name| Some(row(profile, catalog.get(name)?)))
            .collect(),
        order: Point::ALL
            .map(|point| {
                profile
                    .plugins
                    .at(point)
                    .iter()
                    .map(|entry| view(entry, point == Point::Score))
                    .collect()
            })
            .into(),
    };
    scenario.config.profiles.iter().map(profile_view).collect()
}

pub fn known_plugins(scenario: &Scenario) -> Vec<(Sym, String)> {
    let plugins = scenario.catalog.iter();
    plugins.map(|it| (it.name, it.about.clone())).collect()
}

/// Adds to an attempt's calls the plugins that someone may expect there, and that the pod's profile
/// does not run.
pub fn add_plugins_left_out(calls: &mut Vec<Call>, scenario: &Scenario, pod: &PodTrace) {
    let profiles = &scenario.config.profiles;
    let Some(own) = profiles
        .iter()
        .find(|it| it.scheduler_name == pod.scheduler_name)
    else {
        return;
    };
    let why_not = |point: Point, plugin: &PluginInfo| {
        let lists = |entries: &[Entry]| entries.iter().any(|entry| entry.plugin == plugin.name);
        let others = profiles
            .iter()
            .filter(|other| lists(other.plugins.at(point)));
        let others: Vec<_> = others.map(|other| other.scheduler_name).collect();
        let is_own_plugin = plugin.provenance == Provenance::Scripted;
        if lists(own.plugins.at(point)) {
            None
        } else if lists(own.plugins.disabled_at(point)) {
            Some(format!("this pod's profile disables it at {point}"))
        } else if !others.is_empty() {
            let (others, own) = (listed(others), own.scheduler_name);
            Some(format!(
                "it is enabled here only in {others}, and this pod's profile is {own}"
            ))
        } else {
            (is_own_plugin && plugin.points.contains(point))
                .then(|| format!("no profile enables it at {point}"))
        }
    };
    for point in Point::ALL {
        calls.extend(scenario.catalog.iter().filter_map(|plugin| {
            let why = why_not(point, plugin)?;
            Some(Call {
                point,
                plugin: plugin.name,
                role: Role::Plugin,
                count: 0,
                answer: Answer::NotCalled,
                note: String::new(),
                missed: vec![Missed { why, nodes: None }],
            })
        }));
    }
    calls.order_by_key(|call| call.point);
}

fn view(entry: &Entry, scores: bool) -> EntryView {
    EntryView {
        plugin: entry.plugin,
        weight: scores.then_some(entry.weight),
        origin: entry.origin,
        span: entry.span,
    }
}

/// The plugins in multiPoint, then those listed by point, then the scenario's own that are unused.
fn row_names(profile: &Profile, catalog: &Catalog) -> indexmap::IndexSet<Sym> {
    let listed = Point::ALL
        .into_iter()
        .flat_map(|point| profile.plugins.at(point));
    let declared = catalog
        .iter()
        .filter(|plugin| plugin.provenance == Provenance::Scripted)
        .map(|plugin| plugin.name);
    profile
        .plugins
        .multi_point
        .iter()
        .chain(listed)
        .map(|entry| entry.plugin)
        .chain(declared)
        .collect()
}

fn row(profile: &Profile, plugin: &PluginInfo) -> PluginRow {
    let cell = |point| {
        let place = profile
            .plugins
            .at(point)
            .iter()
            .position(|entry| entry.plugin == plugin.name);
        let entry = profile
            .plugins
            .at(point)
            .iter()
            .chain(profile.plugins.disabled_at(point))
            .find(|entry| entry.plugin == plugin.name);
        let entry = entry
            .copied()
            .unwrap_or(Entry::new(plugin.name, 0, Origin::NotEnabled, None));
        Cell {
            point,
            place: place.map(|index| index as u32 + 1),
            entry: view(&entry, point == Point::Score && place.is_some()),
        }
    };
    let args = profile.args_of(plugin.name);
    PluginRow {
        plugin: plugin.name,
        about: plugin.about.clone(),
        caveat: plugin.provenance.caveat().map(str::to_owned),
        args: args
            .map(|entry| entry.to_json())
            .filter(|json| json.as_object().is_some_and(|fields| !fields.is_empty()))
            .map(|json| to_yaml(&json)),
        args_span: args.and_then(|entry| entry.span),
        cells: plugin.points.iter().map(cell).collect(),
    }
}
