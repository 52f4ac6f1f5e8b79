//! The steps from a decoded configuration to one that can run, in kube-scheduler's order.

use indexmap::IndexMap;

use super::expand::Expander;
use super::resolved::{Config, Profile};
use super::{Args, Catalog, PluginArgs, Provenance, Written, successor, validate};
use crate::api::FieldError;
use crate::base::{
    Code, Diagnostic, Diagnostics, Order, Point, PointSet, Problem, SimTime, Span, Sym,
};
use crate::features::Release;

impl Written {
    /// Validates and expands, refusing what kube-scheduler would refuse, in its words.
    pub fn resolve(&self, catalog: &Catalog, release: Release) -> Result<Config, Vec<Diagnostic>> {
        let config = self.resolve_with_codes(catalog, release);
        config.map_err(Diagnostics::fold)
    }

    pub(crate) fn resolve_with_codes(
        &self,
        catalog: &Catalog,
        release: Release,
    ) -> Result<Config, Vec<Problem>> {
        let errors = validate::validate(self, release);
        if !errors.is_empty() {
            return Err(errors
                .into_iter()
                .map(|error| self.refusal("", error))
                .collect());
        }
        if let Some(index) = self
            .raw
            .extenders
            .iter()
            .position(|extender| extender.tls_config.is_insecure_with_authority())
        {
            let message = "couldn't build extenders: specifying a root certificates file with the \
                 insecure flag is not allowed";
            return Err(vec![
                Diagnostic::error(message)
                    .at(self.span_of(&format!("extenders[{index}].tlsConfig.insecure")))
                    .into(),
            ]);
        }
        let profiles =
            (0..self.raw.profiles.len()).map(|index| self.profile(index, catalog, release));
        let profiles = profiles.collect::<Result<Vec<_>, _>>()?;
        validate::same_queue_sort(&profiles).map_err(|error| vec![error.into()])?;
        validate::resource_lock(self).map_err(|error| vec![error.into()])?;
        let mut extenders = self.raw.extenders.clone();
        for (index, extender) in extenders.iter_mut().enumerate() {
            extender.span = self.span_of(&format!("extenders[{index}].urlPrefix"));
        }
        extenders.order_by_key(|extender| extender.ignorable);
        Ok(Config {
            initial_backoff: SimTime::from_seconds(self.raw.pod_initial_backoff_seconds as u64),
            max_backoff: SimTime::from_seconds(self.raw.pod_max_backoff_seconds as u64),
            profiles,
            extenders,
        })
    }

    /// The plugins that are enabled where `catalog` cannot supply them, with the points that a
    /// stand-in for each must implement.
    pub fn wanted_stand_ins(&self, catalog: &Catalog, release: Release) -> Vec<(Sym, PointSet)> {
        use Point::*;
        let mut mentions: IndexMap<Sym, Vec<Option<Point>>> = IndexMap::new();
        for index in 0..self.raw.profiles.len() {
            Expander::new(self, index, catalog, release)
                .mentions()
                .for_each(|(point, entry)| mentions.entry(entry.plugin).or_default().push(point));
        }
        mentions.retain(|&name, points| {
            catalog.get(name).is_none_or(|plugin| {
                plugin.provenance == Provenance::OutOfTree
                    && points
                        .iter()
                        .flatten()
                        .any(|&point| !plugin.points.contains(point))
            })
        });
        let points = |mention: Option<Point>| {
            mention.map_or(vec![PreFilter, Filter, PreScore, Score, Reserve], |point| {
                vec![point]
            })
        };
        mentions
            .into_iter()
            .map(|(name, mentions)| (name, mentions.into_iter().flat_map(points).collect()))
            .collect()
    }

    /// Each plugin that a profile disables, and where.
    pub(crate) fn disabled_plugins(&self) -> Vec<(Sym, Option<Span>)> {
        let mut found = Vec::new();
        for (index, profile) in self.raw.profiles.iter().enumerate() {
            let sets = Point::ALL.map(|point| (point.key(), profile.plugins.at(point)));
            for (key, set) in [("multiPoint", &profile.plugins.multi_point)]
                .iter()
                .chain(&sets)
            {
                for (position, plugin) in set.disabled.iter().enumerate() {
                    let path = format!("profiles[{index}].plugins.{key}.disabled[{position}].name");
                    found.push((plugin.name, self.span_of(&path)));
                }
            }
        }
        found
    }

    fn profile(
        &self,
        index: usize,
        catalog: &Catalog,
        release: Release,
    ) -> Result<Profile, Vec<Problem>> {
        let raw = &self.raw.profiles[index];
        let scheduler_name = raw.scheduler_name.unwrap_or_default();
        let prefix = format!(
            "initializing profiles: creating profile for scheduler name {scheduler_name}: "
        );
        let expander = Expander::new(self, index, catalog, release);
        let needed: Vec<Sym> = expander.mentions().map(|(_, entry)| entry.plugin).collect();
        let args = self
            .complete_args(index, &needed, catalog)
            .map_err(|error| vec![error.into()])?;
        for entry in args.iter().filter(|entry| needed.contains(&entry.plugin)) {
            let errors = entry.problems(true);
            if !errors.is_empty() {
                let prefix = format!("{prefix}initializing plugin {:?}: ", entry.plugin.as_str());
                let refusal = |error: FieldError| {
                    let span = self.span_of(&format!("{}.{}", entry.path, error.path));
                    Diagnostic::from(self.refusal(&prefix, error))
                        .at(span)
                        .into()
                };
                return Err(errors.into_iter().map(refusal).collect());
            }
        }
        let plugins = expander.expand().map_err(|mut error| {
            error.diagnostic.message.insert_str(0, &prefix);
            vec![error]
        })?;
        Ok(Profile {
            scheduler_name,
            span: self.span_of(&format!("profiles[{index}]")),
            percentage_of_nodes_to_score: raw
                .percentage_of_nodes_to_score
                .unwrap_or(self.raw.percentage_of_nodes_to_score),
            plugins,
            args,
        })
    }

    /// The arguments as written, then the defaults of the other enabled plugins.
    fn complete_args(
        &self,
        index: usize,
        needed: &[Sym],
        catalog: &Catalog,
    ) -> Result<Vec<PluginArgs>, Diagnostic> {
        let mut all = self.args[index].clone();
        let mut missing: Vec<Sym> = needed
            .iter()
            .copied()
            .filter(|&name| all.iter().all(|args| args.plugin != name))
            .collect();
        missing.order();
        missing.dedup();
        for plugin in missing {
            let schema = catalog.schema(&plugin);
            let defaults = schema.and_then(|schema| schema.defaults());
            all.extend(defaults.map(|args| PluginArgs {
                plugin,
                args,
                path: String::new(),
                span: None,
                schema,
            }));
        }
        let managed = self
            .raw
            .extenders
            .iter()
            .flat_map(|extender| &extender.managed_resources);
        let ignored: Vec<Sym> = managed
            .filter(|resource| resource.ignored_by_scheduler)
            .map(|resource| resource.name)
            .collect();
        if !ignored.is_empty() {
            let fit = all.iter_mut().find_map(|entry| match &mut entry.args {
                Args::NodeResourcesFit(fit) => Some(fit),
                _ => None,
            });
            let missing = || {
                Diagnostic::error(
                    "couldn't build extenders: can't find NodeResourcesFitArgs in plugin config",
                )
                .at(self.span_of("extenders"))
                .hint("ignoredByScheduler needs NodeResourcesFit in every profile")
            };
            // Upstream replaces the profile's own list instead of adding to it.
            fit.ok_or_else(missing)?.ignored_resources = ignored;
        }
        Ok(all)
    }

    fn refusal(&self, prefix: &str, error: FieldError) -> Problem {
        let plugin = self.text_at(&format!("{}.name", error.path));
        let mut diagnostic =
            Diagnostic::error(format!("{prefix}{error}")).at(self.span_of(&error.path));
        diagnostic.hints.extend(error.hint);
        diagnostic.code(match plugin.and_then(successor) {
            Some(_) => Code::RemovedPlugin,
            None => Code::Other,
        })
    }
}
