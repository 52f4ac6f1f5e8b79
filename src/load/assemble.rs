//! From sorted documents to a scenario: admission, the resolved config, and the lints.

use rustc_hash::FxHashSet;

use super::documents::Documents;
use super::loader::{Loader, Options};
use super::objects::{generate_name, refusal};
use super::{dump, evidence, fields, other_workloads, partial, unknowns};
use crate::api::{Kind, Object, Store, Workload, admit};
use crate::base::limits::{MAX_MADE_POD_BYTES, MAX_MADE_PODS};
use crate::base::{Diagnostic, Order, Problem, SourceFile, uncoded};
use crate::config::{CONFIG_KIND, Catalog, Written};
use crate::features::Release;
use crate::lint::spelling::{Misspellings, quote_bare_words};
use crate::lint::upgrade::Upgrade;
use crate::lint::{self, admission, claims, kubelets, newer};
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
        self.make_up_for_gaps(&header, loader)?;
        header.release = self.with_feature_gates(options.release.unwrap_or(header.release), loader);
        let chosen = options.release.is_some() || header.names_release;
        let choose = |it| fields::set(files, "Scenario", "kubernetes", &format!("\"{it}\""));
        let warning = kubelets::check(&self.objects, header.release, chosen, choose);
        self.problems.extend(warning.map(Problem::from));
        (self.problems).extend(newer::unrecorded(header.release).map(Problem::from));
        (self.problems).extend(newer::idle_comparisons(&self.objects, header.release));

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
        let scenario = self.resolve(header, options, (loader, files));
        misspellings.correct_values(&mut self.problems);
        if let Some(upgrade) = upgrade {
            upgrade.offer(&mut self.problems);
        }
        scenario
    }

    /// `None` if the input tells of a cluster, and has none of its nodes.
    fn make_up_for_gaps(&mut self, header: &ScenarioDocument, loader: &Loader) -> Option<()> {
        let has_a_message = |object: &Object| matches!(object, Object::Pod(pod) if pod.condition("PodScheduled").is_some());
        let has_evidence = !self.evidence.is_empty() || self.has_failure_event;
        let is_explained = has_evidence || self.objects.iter().any(has_a_message);
        let is_from_a_cluster =
            |it: &Object| unknowns::is_sketch(it) || it.metadata().is_stored() && has_a_message(it);
        let needs_nodes = has_evidence || self.objects.iter().any(is_from_a_cluster);
        let gaps = unknowns::settle(&mut self.objects);
        if needs_nodes
            && !loader.needs_no_nodes
            && header.events.is_empty()
            && self.objects.iter().all(|it| it.node().is_none())
        {
            if !self.problems.iter().any(|it| it.diagnostic.is_error()) {
                self.problems.push(evidence::lack_of_nodes(is_explained));
            }
            return None;
        }
        let missing = partial::fill_in(&mut self.objects, &self.missing_kinds);
        self.problems
            .extend(gaps.into_iter().chain(missing).map(Problem::from));
        Some(())
    }

    fn resolve(
        &mut self,
        mut header: ScenarioDocument,
        options: Options,
        sources: (&Loader, &[SourceFile]),
    ) -> Option<Scenario> {
        let (files, is_admission_given) = (sources.1, self.admission.is_some());
        let release = self.with_admission_plugins(header.release);
        let (mut objects, store) = self.admit_all(release);
        let applied = self.apply_manifests((&objects, &store), sources, release);
        let extensions = std::mem::take(&mut self.extensions);
        let (config, mut catalog, registry) = extensions.resolve(
            self.config.as_ref(),
            header.release,
            options.stand_ins,
            &mut self.problems,
        )?;
        header.release = release;
        catalog.ties = self.ties.clone();
        catalog.cel_budget_factor = sources.0.cel_budget_factor;
        let (problems, all) = (&mut self.problems, objects.iter().chain(&applied));
        problems.extend(lint::objects::check(&objects, &config));
        let placing = self
            .config
            .iter()
            .flat_map(|it| newer::placement_points(&it.0));
        problems.extend(
            placing
                .chain(newer::batching(&config, &catalog, release))
                .map(Problem::from),
        );
        problems.extend(lint::refusals::check(&objects, &store, release, files));
        problems.extend(lint::devices::selectors(all.clone(), files));
        problems.extend(lint::devices::taint_rules(
            &self.device_taint_rules,
            release,
        ));
        catalog.device_taint_rules = std::mem::take(&mut self.device_taint_rules);
        problems.extend(lint::devices::not_simulated(&store, &config, release));
        if !is_admission_given {
            let turn_on = |list: &str| fields::set(files, "Scenario", "admission", list);
            problems.extend(
                admission::hints(all.clone(), &store, release, turn_on)
                    .into_iter()
                    .map(Problem::from),
            );
        }
        problems.extend(all.filter_map(other_workloads::caveat));
        problems
            .extend(claims::unbound_immediate(&objects, &store, &header.events).map(Problem::from));
        problems.extend(too_many_pods(&objects).map(Problem::from));
        self.note_ignored();
        if let Some(what_if) = &mut self.what_if {
            uncoded(&mut self.problems, |it| {
                what_if.prepare(&mut objects, &store, it)
            });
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

    fn with_feature_gates(&mut self, release: Release, loader: &Loader) -> Release {
        let settings = [
            &self.feature_gates[..],
            &loader.feature_gates,
            &self.gates_of_side_b,
        ]
        .concat();
        uncoded(&mut self.problems, |it| release.with_gates(&settings, it))
    }

    /// Those that the Scenario lists, or else those that a dump shows at work.
    fn with_admission_plugins(&mut self, release: Release) -> Release {
        let plugins = self.admission.take().unwrap_or_else(|| {
            let (plugins, notes): (_, Vec<_>) = admission::infer(&self.objects).into_iter().unzip();
            self.problems.extend(notes.into_iter().map(Problem::from));
            plugins
        });
        plugins
            .into_iter()
            .fold(release, |release, plugin| release.with(plugin, true))
    }

    fn admit_all(&mut self, release: Release) -> (Vec<Object>, Store) {
        let mut objects = std::mem::take(&mut self.objects);
        objects.order_by_key(Object::kind);
        let (mut store, mut seen) = (Store::default(), FxHashSet::default());
        seen.reserve(objects.len());
        for object in &mut objects {
            if !seen.insert((object.kind(), object.metadata().key())) {
                let error = Diagnostic::error(format!("{} already exists", object.title()));
                let hint =
                    "to change a cluster with a manifest, apply it: --apply, or an Apply document";
                self.problems
                    .push(error.at(object.metadata().span).hint(hint).into());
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

    fn note_ignored(&mut self) {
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
    let asked_by = |object: &Object| match object.workload() {
        Some(workload) if workload.metadata.controller().is_some() => 0,
        Some(workload) if object.kind() != Kind::DaemonSet => workload.replicas() as u64,
        Some(workload) if workload.spec.template.spec.node_selector.is_empty() => nodes as u64,
        _ => 0,
    };
    let first_past = |limit: u64, cost: &dyn Fn(&Workload) -> u64, what: String| {
        let mut sum = 0;
        let last = objects[..start_of(Kind::Node)].iter().find(|object| {
            sum += object
                .workload()
                .map_or(0, |it| asked_by(object) * cost(it));
            sum > limit
        })?;
        let message = format!("with {}, the workloads ask for {what}", last.title());
        Some(Diagnostic::error(message).at(last.metadata().span))
    };
    // A dump's workload has its pods already.
    let bytes =
        |it: &Workload| u64::from(!it.metadata.is_stored()) * it.spec.template.bytes_in_a_run();
    let too_many = format!("more than the {MAX_MADE_PODS} pods that schedlab makes");
    let too_large = format!(
        "pods that would take over {} MiB of memory",
        MAX_MADE_POD_BYTES >> 20
    );
    first_past(MAX_MADE_PODS as u64, &|_| 1, too_many)
        .or_else(|| first_past(MAX_MADE_POD_BYTES, &bytes, too_large))
}
