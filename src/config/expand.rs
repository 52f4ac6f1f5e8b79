//! From a profile's plugin sets to the call order at each point: upstream's `mergePlugins`,
//! `updatePluginList` and `expandMultiPointPlugins`, with every entry's origin kept.

use serde::{Deserialize, Serialize};

use super::catalog::{Catalog, PluginInfo, successor};
use super::raw::{Plugin, PluginSet};
use super::{Written, defaults};
use crate::base::{Code, Diagnostic, Point, Problem, Span, Sym, listed};
use crate::features::{Behaviour, Release};

/// The order in which upstream builds the lists, which decides the first error.
const BUILD_ORDER: [Point; 12] = {
    use Point::*;
    [
        PreFilter, Filter, PostFilter, Reserve, PreScore, Score, PreBind, Bind, PostBind, Permit,
        PreEnqueue, QueueSort,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Default,
    /// In the profile's own `multiPoint.enabled`.
    MultiPoint,
    /// Listed at this point only.
    Listed,
    /// In multiPoint, and listed again at this point, which sets its place and weight.
    Overridden,
    Disabled,
    /// The plugin implements the point, and nothing enables it there.
    NotEnabled,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Entry {
    pub plugin: Sym,
    /// Never 0: upstream takes a missing weight as 1.
    pub weight: i64,
    pub has_weight: bool,
    pub origin: Origin,
    /// The entry that enabled, overrode or disabled the plugin.
    pub span: Option<Span>,
}

impl Entry {
    pub fn new(plugin: Sym, weight: i32, origin: Origin, span: Option<Span>) -> Self {
        Self {
            plugin,
            weight: if weight == 0 { 1 } else { weight.into() },
            has_weight: weight != 0,
            origin,
            span,
        }
    }

    fn disabled_by(self, rule: &Entry) -> Self {
        Self {
            origin: Origin::Disabled,
            span: rule.span,
            ..self
        }
    }

    fn is_enabled(&self) -> bool {
        self.origin != Origin::Disabled
    }
}

#[derive(Clone, Debug, Default)]
pub struct Expansion {
    /// The multiPoint list before the profile's own set is merged in.
    pub defaults: Vec<Entry>,
    /// The defaults merged with the profile's multiPoint set. Disabled defaults keep their place.
    pub multi_point: Vec<Entry>,
    order: [Vec<Entry>; 12],
    disabled: [Vec<Entry>; 12],
}

impl Expansion {
    pub fn at(&self, point: Point) -> &[Entry] {
        &self.order[point as usize]
    }

    /// The multiPoint plugins that would run at `point` if they were not disabled.
    pub fn disabled_at(&self, point: Point) -> &[Entry] {
        &self.disabled[point as usize]
    }
}

/// One `enabled` and `disabled` pair, with positions.
struct Set {
    enabled: Vec<Entry>,
    disabled: Vec<Entry>,
}

impl Set {
    fn wildcard(&self) -> Option<&Entry> {
        self.disabled.iter().find(|rule| rule.plugin == "*")
    }

    fn rule_against(&self, plugin: Sym) -> Option<&Entry> {
        self.disabled
            .iter()
            .find(|rule| rule.plugin == plugin)
            .or(self.wildcard())
    }
}

pub(super) struct Expander<'a> {
    catalog: &'a Catalog,
    release: Release,
    scheduler_name: Sym,
    span: Option<Span>,
    defaults: Vec<Entry>,
    multi_point: Vec<Entry>,
    sets: [Set; 12],
}

impl<'a> Expander<'a> {
    pub fn new(written: &Written, profile: usize, catalog: &'a Catalog, release: Release) -> Self {
        let raw = &written.raw.profiles[profile];
        let path = format!("profiles[{profile}].plugins");
        let locate = |key: &str, set: &PluginSet, origin| {
            let entries = |field: &str, list: &[Plugin]| {
                let span = |index| written.span_of(&format!("{path}.{key}.{field}[{index}].name"));
                list.iter()
                    .enumerate()
                    .map(|(index, plugin)| {
                        Entry::new(plugin.name, plugin.weight, origin, span(index))
                    })
                    .collect()
            };
            Set {
                enabled: entries("enabled", &set.enabled),
                disabled: entries("disabled", &set.disabled),
            }
        };
        let is_beta2 = written.is_v1beta2();
        let as_entries = |list: Vec<(&str, i32)>| {
            list.into_iter()
                .map(|(name, weight)| Entry::new(name.into(), weight, Origin::Default, None))
                .collect::<Vec<_>>()
        };
        let defaults = as_entries(if is_beta2 {
            Vec::new()
        } else {
            defaults::multi_point(release)
        });
        let mut sets =
            Point::ALL.map(|point| locate(point.key(), raw.plugins.at(point), Origin::Listed));
        for (set, point) in sets.iter_mut().zip(Point::ALL).filter(|_| is_beta2) {
            set.enabled = merge_with_defaults(set, &as_entries(defaults::v1beta2(point)));
            set.enabled.retain(Entry::is_enabled);
        }
        // v1beta2 accepts a multiPoint set, and then drops it.
        let own = if is_beta2 {
            &PluginSet::default()
        } else {
            &raw.plugins.multi_point
        };
        let multi_point =
            merge_with_defaults(&locate("multiPoint", own, Origin::MultiPoint), &defaults);
        Self {
            catalog,
            release,
            scheduler_name: raw.scheduler_name.unwrap_or_default(),
            span: written.span_of(&path),
            defaults,
            multi_point,
            sets,
        }
    }

    /// Each mention that enables a plugin, with its point, or `None` for multiPoint.
    pub fn mentions(&self) -> impl Iterator<Item = (Option<Point>, &Entry)> {
        let listed = Point::ALL.into_iter().flat_map(|point| {
            self.sets[point as usize]
                .enabled
                .iter()
                .map(move |entry| (Some(point), entry))
        });
        self.multi_point
            .iter()
            .filter(|entry| entry.is_enabled())
            .map(|entry| (None, entry))
            .chain(listed)
    }

    pub fn expand(&self) -> Result<Expansion, Problem> {
        BUILD_ORDER
            .into_iter()
            .try_for_each(|point| self.check_listed(point))?;
        let mut expansion = Expansion {
            defaults: self.defaults.clone(),
            multi_point: self.multi_point.clone(),
            ..Expansion::default()
        };
        for point in BUILD_ORDER {
            (
                expansion.order[point as usize],
                expansion.disabled[point as usize],
            ) = self.expand_point(point)?;
        }
        let name = self.scheduler_name.as_str();
        let lacking = |message: String, point: Point, hint: &str| {
            let culprit = expansion
                .disabled_at(point)
                .first()
                .or(expansion.at(point).last());
            Err(Diagnostic::error(message)
                .at(culprit.and_then(|entry| entry.span).or(self.span))
                .hint(hint)
                .into())
        };
        match expansion.at(Point::QueueSort).len() {
            1 if expansion.at(Point::Bind).is_empty() => lacking(
                format!(
                    "at least one bind plugin is needed for profile with scheduler name {name:?}"
                ),
                Point::Bind,
                "enable DefaultBinder",
            ),
            1 => Ok(self.check_total_weight().map(|()| expansion)?),
            count => lacking(
                format!(
                    "only one queue sort plugin required for profile with scheduler name \
                     {name:?}, but got {count}"
                ),
                Point::QueueSort,
                if count == 0 {
                    "enable PrioritySort"
                } else {
                    "disable PrioritySort under queueSort to use another"
                },
            ),
        }
    }

    /// Upstream's test for overflow itself overflows once the running total is negative.
    fn check_total_weight(&self) -> Result<(), Diagnostic> {
        let scores = |entry: &&Entry| {
            entry.is_enabled()
                && self
                    .catalog
                    .get(entry.plugin)
                    .is_some_and(|plugin| plugin.points.contains(Point::Score))
        };
        let (mut total, mut seen) = (0, Vec::<&Entry>::new());
        for entry in self.sets[Point::Score as usize]
            .enabled
            .iter()
            .chain(&self.multi_point)
            .filter(scores)
        {
            if seen.iter().any(|earlier| earlier.plugin == entry.plugin) {
                continue;
            }
            if total < 0 {
                let negative = seen
                    .iter()
                    .find(|earlier| earlier.weight < 0)
                    .and_then(|earlier| earlier.span);
                return Err(
                    Diagnostic::error("total score of Score plugins could overflow")
                        .at(negative)
                        .hint("this is how a negative weight is refused"),
                );
            }
            total += entry.weight;
            seen.push(entry);
        }
        Ok(())
    }

    fn look_up(&self, entry: &Entry, point: Point) -> Result<&'a PluginInfo, Problem> {
        self.catalog.get(entry.plugin).ok_or_else(|| {
            let name = entry.plugin.as_str();
            let error = Diagnostic::error(format!("{point}Plugin {name:?} does not exist"));
            let (error, code) = (error.at(entry.span), Code::UnknownPlugin(entry.plugin));
            match (successor(name), self.catalog.nearest(name)) {
                (Some(hint), _) => error.hint(hint).code(Code::RemovedPlugin),
                (_, Some(known)) => error.correct_to(known).code(code),
                _ => error.code(code),
            }
        })
    }

    fn check_listed(&self, point: Point) -> Result<(), Problem> {
        let entries = &self.sets[point as usize].enabled;
        for (index, entry) in entries.iter().enumerate() {
            let (plugin, name) = (self.look_up(entry, point)?, entry.plugin.as_str());
            if !plugin.points.contains(point) {
                return Err(Diagnostic::error(format!(
                    "plugin {name:?} does not extend {point}Plugin plugin"
                ))
                .at(entry.span)
                .hint(format!(
                    "{name} implements {}",
                    listed(plugin.points.iter().map(Point::key))
                ))
                .code(Code::UnknownPlugin(entry.plugin)));
            }
            if entries[..index]
                .iter()
                .any(|earlier| earlier.plugin == entry.plugin)
            {
                return Err(already_registered(entry, point));
            }
        }
        Ok(())
    }

    /// The plugins that run at `point`, and those that are disabled there.
    fn expand_point(&self, point: Point) -> Result<(Vec<Entry>, Vec<Entry>), Problem> {
        let set = &self.sets[point as usize];
        let is_listed = |plugin| set.enabled.iter().any(|entry| entry.plugin == plugin);
        let (mut inherited, mut overridden, mut disabled) =
            (Vec::<Entry>::new(), Vec::new(), Vec::new());
        for entry in &self.multi_point {
            let reached = entry.is_enabled() && set.wildcard().is_none();
            let plugin = if reached {
                Some(self.look_up(entry, point)?)
            } else {
                self.catalog.get(entry.plugin)
            };
            if !plugin.is_some_and(|plugin| plugin.points.contains(point)) {
                continue;
            }
            if let Some(rule) = Some(entry)
                .filter(|entry| !entry.is_enabled())
                .or(set.rule_against(entry.plugin))
            {
                disabled.push(entry.disabled_by(rule));
            } else if is_listed(entry.plugin) {
                overridden.push(entry.plugin);
            } else if inherited
                .iter()
                .any(|earlier| earlier.plugin == entry.plugin)
            {
                return Err(already_registered(entry, point));
            } else {
                inherited.push(*entry);
            }
        }
        let (mut order, rest) = self.split_overrides(&set.enabled, &overridden);
        order.extend(inherited.into_iter().chain(rest));
        disabled.retain(|entry| order.iter().all(|running| running.plugin != entry.plugin));
        Ok((order, disabled))
    }

    /// The listed plugins that override a multiPoint entry and so run first, and the others.
    fn split_overrides(&self, listed: &[Entry], overridden: &[Sym]) -> (Vec<Entry>, Vec<Entry>) {
        let (mut first, mut rest, mut walked) = (Vec::new(), listed.to_vec(), listed.to_vec());
        for index in 0..walked.len() {
            let entry = walked[index];
            if overridden.contains(&entry.plugin) {
                first.push(Entry {
                    origin: Origin::Overridden,
                    ..entry
                });
                rest.retain(|other| other.plugin != entry.plugin);
                if self.release.has(Behaviour::MultiPointLoadsTwice) {
                    // The list shrinks under the loop: one entry is stepped over, and the last
                    // repeats.
                    walked[..rest.len()].copy_from_slice(&rest);
                }
            }
        }
        (first, rest)
    }
}

fn already_registered(entry: &Entry, point: Point) -> Problem {
    Diagnostic::error(format!(
        "plugin {:?} already registered as \"{point}Plugin\"",
        entry.plugin.as_str()
    ))
    .at(entry.span)
    .hint("it is listed twice; remove one entry")
    .into()
}

/// A default that is listed again keeps its place and takes the new entry's weight.
fn merge_with_defaults(own: &Set, defaults: &[Entry]) -> Vec<Entry> {
    let mut added = own.enabled.clone();
    let defaults = defaults.iter().map(|&default| {
        let name = default.plugin;
        match (
            own.rule_against(name),
            added.iter().rposition(|entry| entry.plugin == name),
        ) {
            (Some(rule), _) => default.disabled_by(rule),
            (None, Some(index)) => added.remove(index),
            (None, None) => default,
        }
    });
    let mut merged: Vec<Entry> = defaults.collect();
    merged.append(&mut added);
    merged
}
