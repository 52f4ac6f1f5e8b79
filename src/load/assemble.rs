//! From sorted documents to a scenario: admission, the resolved config, and the lints.

use rustc_hash::FxHashSet;

use super::documents::Documents;
use super::loader::{Loader, Options};
use super::objects::{generate_name, refusal};
use super::{dump, fields};
use crate::api::{Kind, Object, Store, admit};
use crate::base::limits::MAX_MADE_PODS;
use crate::base::{Diagnostic, Order, Problem, SourceFile, uncoded};
use crate::config::{CONFIG_KIND, Catalog, Written};
use crate::features::Release;
use crate::lint::spelling::{Misspellings, quote_bare_words};
use crate::lint::upgrade::Upgrade;
use crate::lint::{self, claims, kubelets};
use crate::scenario::{Scenario, ScenarioDocument};
use crate::yaml::Value;

impl Documents {
    pub fn assemble(
        &mut self,
        loader: &Loader,
        files: &[SourceFile],
        options: Options,
    ) -> Option<Scenario> {
        let mut generated_names = 0;
        for object in &mut self.objects {
            generate_name(object, "g", &mut generated_names);
        }
        if !self.dumps.is_empty() {
            let (own, sources) = (
                std::mem::take(&mut self.objects),
                (&loader.dumps[..], files),
            );
            self.objects = dump::lay_over(
                own,
                &self.dumps,
                sources,
                &mut self.ignored,
                &mut self.problems,
            )?;
        }

        let mut header = self.header.take().unwrap_or_default();
        header.release = options.release.unwrap_or(header.release);
        let chosen = options.release.is_some() || header.names_release;
        let choose = |it| fields::set(files, "Scenario", "kubernetes", &format!("\"{it}\""));
        let warning = kubelets::check(&self.objects, header.release, chosen, choose);
        self.problems.extend(warning.map(Problem::from));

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
        let scenario = self.resolve(header, options);
        misspellings.correct_values(&mut self.problems);
        if let Some(upgrade) = upgrade {
            upgrade.offer(&mut self.problems);
        }
        scenario
    }

    fn resolve(&mut self, header: ScenarioDocument, options: Options) -> Option<Scenario> {
        let (mut objects, store) = self.admit_all(header.release);
        let extensions = std::mem::take(&mut self.extensions);
        let (config, catalog, registry) = extensions.resolve(
            self.config.as_ref(),
            header.release,
            options.stand_ins,
            &mut self.problems,
        )?;
        self.problems
            .extend(lint::objects::check(&objects, &config));
        self.problems
            .extend(claims::unbound_immediate(&objects, &store, &header.events).map(Problem::from));
        self.problems
            .extend(too_many_pods(&objects).map(Problem::from));
        self.note_ignored(&store);
        if let Some(what_if) = &self.what_if {
            uncoded(&mut self.problems, |it| what_if.apply(&mut objects, it));
        }
        Some(Scenario {
            header,
            config,
            catalog,
            registry,
            objects,
            other_side: self.other_side.take(),
            what_if: self.what_if.take(),
        })
    }

    fn admit_all(&mut self, release: Release) -> (Vec<Object>, Store) {
        let mut objects = std::mem::take(&mut self.objects);
        objects.order_by_key(Object::kind);
        let (mut store, mut seen) = (Store::default(), FxHashSet::default());
        seen.reserve(objects.len());
        for object in &mut objects {
            if !seen.insert((object.kind(), object.metadata().key())) {
                self.problems.push(
                    Diagnostic::error(format!("{} already exists", object.title()))
                        .at(object.metadata().span)
                        .into(),
                );
            }
            match admit(object, &store, release) {
                Ok(()) => store.insert(object.clone()),
                Err(error) => self
                    .problems
                    .push(refusal(object, error, object.metadata().span).into()),
            }
        }
        (objects, store)
    }

    fn note_ignored(&mut self, store: &Store) {
        let cron_job = self
            .ignored
            .remove("CronJob")
            .map(|(_, span)| ("CronJob", Some(span), "Job"));
        let controller = (store.replication_controllers.iter().next())
            .map(|first| ("ReplicationController", first.metadata.span, "ReplicaSet"));
        for (kind, span, instead) in cron_job.into_iter().chain(controller) {
            let message =
                format!("the {kind} controller is not simulated, so it makes and replaces no pods");
            self.problems.push(
                Diagnostic::warning(message)
                    .at(span)
                    .hint(format!("a {instead} is simulated"))
                    .into(),
            );
        }
        if !self.ignored.is_empty() {
            let counts: Vec<_> = self
                .ignored
                .iter()
                .map(|(kind, (count, _))| format!("{count} {kind}"))
                .collect();
            self.problems.push(
                Diagnostic::note(format!(
                    "ignored, since scheduling does not read them: {}",
                    counts.join(", ")
                ))
                .into(),
            );
        }
    }
}

/// `objects` are sorted by kind. A ReplicaSet with an owner is counted through that owner.
fn too_many_pods(objects: &[Object]) -> Option<Diagnostic> {
    let start_of = |kind| objects.partition_point(|object| object.kind() < kind);
    let nodes = start_of(Kind::Pod) - start_of(Kind::Node);
    let mut asked = 0;
    let last = objects[..start_of(Kind::Node)].iter().find(|object| {
        asked += match object.workload() {
            Some(workload) if workload.metadata.controller().is_some() => 0,
            Some(workload) if object.kind() != Kind::DaemonSet => workload.replicas(),
            Some(workload) if workload.spec.template.spec.node_selector.is_empty() => nodes,
            _ => 0,
        };
        asked > MAX_MADE_PODS
    })?;
    let message = format!(
        "with {}, the workloads ask for more than the {MAX_MADE_PODS} pods that schedlab makes",
        last.title()
    );
    Some(Diagnostic::error(message).at(last.metadata().span))
}
