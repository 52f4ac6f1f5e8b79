//! Warnings about a profile that kube-scheduler accepts, and that does not do what it seems to.

use indexmap::IndexMap;

use super::spelling::misspelt_plugin;
use crate::base::{Diagnostic, Diagnostics, Point, Problem, SourceFile, Span, Sym, listed};
use crate::config::{Args, Entry, Origin, Profile};
use crate::scenario::{ProfileChange, Scenario};

/// The in-tree plugins that fail at a point unless an earlier one has stored their state.
const NEEDS_STATE: [(Point, Point, &[&str]); 2] = [
    (
        Point::Filter,
        Point::PreFilter,
        &[
            "DynamicResources",
            "InterPodAffinity",
            "NodeDeclaredFeatures",
            "NodePorts",
            "NodeResourcesFit",
            "PodTopologySpread",
            "VolumeBinding",
            "VolumeRestrictions",
        ],
    ),
    (
        Point::Score,
        Point::PreScore,
        &["InterPodAffinity", "PodTopologySpread", "TaintToleration"],
    ),
];

pub fn traps(scenario: &Scenario, files: &[SourceFile]) -> Vec<Diagnostic> {
    let of_profile = |(index, profile): (usize, &Profile)| {
        let name = format!("profile {}", profile.scheduler_name);
        let check = Check {
            scenario,
            files,
            index,
            profile,
        };
        [
            check.dropped_weights(),
            check.missing_state(),
            check.narrow_wildcards(),
            check.lost_filters(),
            check.unused_args(),
            Vec::from_iter(check.outvoted_packing()),
        ]
        .concat()
        .into_iter()
        .map(move |warning| Problem::from(warning).about(&name))
    };
    let profiles = scenario.config.profiles.iter().enumerate();
    Diagnostics::fold(profiles.flat_map(of_profile))
}

struct Check<'a> {
    scenario: &'a Scenario,
    files: &'a [SourceFile],
    index: usize,
    profile: &'a Profile,
}

impl Check<'_> {
    fn entry(&self, point: Point, plugin: &str) -> Option<&Entry> {
        self.profile
            .plugins
            .at(point)
            .iter()
            .find(|entry| entry.plugin == plugin)
    }

    fn implements(&self, plugin: Sym, point: Point) -> bool {
        self.scenario
            .catalog
            .get(plugin)
            .is_some_and(|it| it.points.contains(point))
    }

    fn fixed_by_enabling(
        &self,
        warning: Diagnostic,
        plugin: Sym,
        point: Point,
        weight: Option<i32>,
    ) -> Diagnostic {
        let change = ProfileChange {
            profile: self.index,
            plugin,
            point,
            enabled: true,
            weight,
        };
        Diagnostic {
            fix: change.fix(self.files, self.scenario),
            ..warning
        }
    }

    fn dropped_weights(&self) -> Vec<Diagnostic> {
        let warn = |(plugin, default): (Sym, i32)| {
            let entry = self
                .entry(Point::Score, &plugin)
                .filter(|it| default > 1 && !it.has_weight)?;
            let text = format!(
                "{plugin} is listed again without a weight, so its weight drops from {default} to 1"
            );
            Some(self.fixed_by_enabling(
                Diagnostic::warning(text).at(entry.span),
                plugin,
                Point::Score,
                Some(default),
            ))
        };
        self.profile
            .plugins
            .defaults
            .iter()
            .map(|it| (it.plugin, it.weight as i32))
            .filter_map(warn)
            .collect()
    }

    fn missing_state(&self) -> Vec<Diagnostic> {
        let warn = |point, earlier, plugin: &str| {
            let entry = self.entry(point, plugin)?;
            if self.entry(earlier, plugin).is_some() || !self.implements(entry.plugin, earlier) {
                return None;
            }
            let rule = self
                .profile
                .plugins
                .disabled_at(earlier)
                .iter()
                .find(|it| it.plugin == plugin);
            let warning = Diagnostic::warning(format!(
                "{plugin} runs at {point} without its {earlier}, so an attempt that calls it \
                 ends in an error"
            ));
            let span = entry.span.or(rule.and_then(|rule| rule.span));
            Some(self.fixed_by_enabling(warning.at(span), entry.plugin, earlier, None))
        };
        (NEEDS_STATE.iter())
            .flat_map(|&(point, earlier, plugins)| {
                plugins
                    .iter()
                    .filter_map(move |plugin| warn(point, earlier, plugin))
            })
            .collect()
    }

    fn is_wildcard(&self, span: Span) -> bool {
        let file = self.files.get(span.file as usize);
        file.is_some_and(|file| span.text_in(&file.text) == "*")
    }

    fn narrow_wildcards(&self) -> Vec<Diagnostic> {
        let plugins = &self.profile.plugins;
        let note = |point: Point| {
            let off_here = plugins.disabled_at(point).iter().filter(|entry| {
                entry.span.is_some_and(|span| self.is_wildcard(span))
                    && plugins.multi_point.iter().all(|it| it.span != entry.span)
            });
            let runs = |point, entry: &Entry| self.entry(point, &entry.plugin).is_some();
            let left: Vec<_> = off_here
                .filter(|entry| Point::ALL.iter().any(|&it| runs(it, entry)))
                .collect();
            let points = Point::ALL
                .into_iter()
                .filter(|&it| left.iter().any(|entry| runs(it, entry)));
            let note = Diagnostic::note(format!(
                "`*` under {} leaves the other points alone",
                point.key()
            ));
            let names = listed(left.iter().map(|entry| entry.plugin));
            Some(
                note.at(left.first()?.span)
                    .hint(format!("{names} can still run at {}", listed(points))),
            )
        };
        Point::ALL.into_iter().filter_map(note).collect()
    }

    fn lost_filters(&self) -> Vec<Diagnostic> {
        let mut by_rule: IndexMap<Option<Span>, Vec<Sym>> = IndexMap::new();
        for entry in &self.profile.plugins.multi_point {
            let does_both = [Point::Filter, Point::Score]
                .map(|it| self.implements(entry.plugin, it))
                == [true; 2];
            // Whoever writes `*` here means to start from nothing.
            let is_named = !entry.span.is_some_and(|span| self.is_wildcard(span));
            if entry.origin == Origin::Disabled
                && is_named
                && does_both
                && self.entry(Point::Filter, &entry.plugin).is_none()
            {
                by_rule.entry(entry.span).or_default().push(entry.plugin);
            }
        }
        let warn = |(span, plugins): (Option<Span>, Vec<Sym>)| {
            let text = format!(
                "disabling {} under multiPoint removes the filter as well as the score",
                listed(plugins)
            );
            Diagnostic::warning(text).at(span).hint(
                "pods can land on nodes that it would reject; to drop only the score, \
                 disable it under score",
            )
        };
        by_rule.into_iter().map(warn).collect()
    }

    fn unused_args(&self) -> Vec<Diagnostic> {
        let is_off = |plugin: Sym| {
            Point::ALL
                .iter()
                .all(|&point| self.entry(point, &plugin).is_none())
        };
        (self.profile.args.iter())
            .filter(|args| args.span.is_some() && is_off(args.plugin))
            .map(|args| {
                let warning = Diagnostic::warning(format!(
                    "these args have no effect: {} is not enabled in this profile",
                    args.plugin
                ));
                let name = args.plugin.strip_suffix("Args").unwrap_or(&args.plugin);
                let catalog = &self.scenario.catalog;
                let meant = misspelt_plugin(name, catalog)
                    .or(Some(name)
                        .filter(|&it| args.plugin != it && catalog.get(it.into()).is_some()));
                meant
                    .into_iter()
                    .fold(warning.at(args.span), Diagnostic::correct_to)
            })
            .collect()
    }

    fn outvoted_packing(&self) -> Option<Diagnostic> {
        let (fit, spread) = (
            self.entry(Point::Score, "NodeResourcesFit")?,
            self.entry(Point::Score, "PodTopologySpread")?,
        );
        let (fit_args, spread_args) = (
            self.profile.args_of(fit.plugin)?,
            self.profile.args_of(spread.plugin)?,
        );
        let (Args::NodeResourcesFit(packing), Args::PodTopologySpread(spreading)) =
            (&fit_args.args, &spread_args.args)
        else {
            return None;
        };
        let at_risk = packing.scoring_strategy.r#type == "MostAllocated"
            && spreading.defaulting_type == "System"
            && spread.weight >= fit.weight;
        at_risk.then(|| {
            Diagnostic::warning(format!(
                "MostAllocated, at weight {}, can be outvoted by PodTopologySpread, at weight {}",
                fit.weight, spread.weight
            ))
            .at(fit_args.span)
            .hint(
                "the pods of a Deployment, StatefulSet or Service are spread by default; \
                 raise the weight of NodeResourcesFit, or disable PodTopologySpread under \
                 score",
            )
        })
    }
}
