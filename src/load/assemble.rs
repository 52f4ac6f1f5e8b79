//! From sorted documents to a scenario: the admitted objects, and the resolved config with its lints.

use super::admitted::Admitted;
use super::documents::Documents;
use super::loader::{Loader, Options};
use crate::base::{Problem, SourceFile};
use crate::config::{CONFIG_KIND, Catalog, Written};
use crate::lint::spelling::{Misspellings, quote_bare_words};
use crate::lint::upgrade::Upgrade;
use crate::lint::{self, newer};
use crate::scenario::{Scenario, ScenarioDocument};
use crate::yaml::Value;

impl Documents {
    pub fn assemble(
        &mut self,
        loader: &Loader,
        files: &[SourceFile],
        options: Options,
    ) -> Option<Scenario> {
        let mut header = self.header.take().unwrap_or_default();
        let is_side_b = !self.gates_of_side_b.is_empty();
        let mut admit = || self.admit(&header, options, (loader, files));
        let mut admitted = match is_side_b {
            true => admit(),
            false => loader.admitted(files, options, &mut admit),
        }?;
        self.problems.append(&mut admitted.problems);
        header.release = admitted.release;

        if let Some((config, is_yaml)) = &mut self.config {
            let source = files
                .get(config.span.file as usize)
                .map_or("", |it| &it.text);
            let refused_at = |it: &Value| {
                let catalog = Catalog::built_in(header.release);
                let decoded = Written::decode_with(
                    it.clone().into_owned(),
                    *is_yaml,
                    &catalog,
                    header.release,
                );
                decoded.err()?.first()?.span
            };
            self.problems
                .extend(quote_bare_words(config, source, refused_at));
        }
        let upgrade = (self.config.as_ref())
            .and_then(|(document, _)| Upgrade::of(document, files, header.release));
        let misspellings = (self.config.as_ref())
            .map(|(document, _)| Misspellings::of(CONFIG_KIND, document))
            .unwrap_or_default();
        self.extensions.registered.clone_from(&loader.plugins);
        let scenario = self.resolve(header, admitted, options, loader);
        misspellings.correct_values(&mut self.problems);
        if let Some(upgrade) = upgrade {
            upgrade.offer(&mut self.problems);
        }
        scenario
    }

    fn resolve(
        &mut self,
        mut header: ScenarioDocument,
        admitted: Admitted,
        options: Options,
        loader: &Loader,
    ) -> Option<Scenario> {
        let extensions = std::mem::take(&mut self.extensions);
        let (config, mut catalog, registry) = extensions.resolve(
            self.config.as_ref(),
            header.release,
            options.stand_ins,
            &mut self.problems,
        )?;
        let (release, problems) = (admitted.release_of_run, &mut self.problems);
        header.release = release;
        catalog.ties = self.ties.clone();
        catalog.cel_budget_factor = loader.cel_budget_factor;
        catalog.device_taint_rules = std::mem::take(&mut self.device_taint_rules);
        problems.extend(lint::objects::check_against(
            &config,
            &admitted.objects_for_config,
        ));
        let placing = (self.config.iter()).flat_map(|it| newer::placement_points(&it.0));
        let batching = newer::batching(&config, &catalog, release);
        problems.extend(placing.chain(batching).map(Problem::from));
        problems.extend(lint::devices::not_simulated(
            &admitted.store,
            &config,
            release,
        ));
        problems.extend(admitted.lints);
        Some(Scenario {
            header,
            config,
            catalog,
            registry,
            objects: admitted.objects,
            other_side: self.other_side.take(),
            what_if: admitted.what_if,
        })
    }
}
