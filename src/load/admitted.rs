//! From sorted documents to the objects as the API server would store them, with their lints. No
//! config has a say in this, so an edit to the config does not repeat it.

use rustc_hash::FxHashSet;

use super::documents::Documents;
use super::loader::{Loader, Options};
use super::objects::{generate_name, refusal};
use super::{dump, evidence, fields, other_workloads, partial, unknowns};
use crate::api::{Kind, Object, Store, Workload, admit};
use crate::base::limits::{MAX_MADE_POD_BYTES, MAX_MADE_PODS};
use crate::base::{Diagnostic, Order, Problem, SourceFile, uncoded};
use crate::features::Release;
use crate::lint::{self, admission, claims, kubelets, newer};
use crate::scenario::{ScenarioDocument, WhatIf};

#[derive(Clone)]
pub(super) struct Admitted {
    pub objects: Vec<Object>,
    pub store: Store,
    pub what_if: Option<WhatIf>,
    /// With its feature gates.
    pub release: Release,
    /// With its admission plugins too.
    pub release_of_run: Release,
    /// Those that [`lint::objects::check_against`] looks at.
    pub objects_for_config: Vec<Object>,
    pub problems: Vec<Problem>,
    /// They follow the config's problems, unless that is refused.
    pub lints: Vec<Problem>,
}

impl Documents {
    /// `None` if there is no cluster to go on with. `self.problems` then says why.
    pub(super) fn admit(
        &mut self,
        header: &ScenarioDocument,
        options: Options,
        sources @ (loader, files): (&Loader, &[SourceFile]),
    ) -> Option<Admitted> {
        let (known, is_admission_given) = (self.problems.len(), self.admission.is_some());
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
        self.make_up_for_gaps(header, loader)?;
        let release = self.with_feature_gates(options.release.unwrap_or(header.release), loader);
        let chosen = options.release.is_some() || header.names_release;
        let choose = |it| fields::set(files, "Scenario", "kubernetes", &format!("\"{it}\""));
        let warning = kubelets::check(&self.objects, release, chosen, choose);
        self.problems.extend(warning.map(Problem::from));
        (self.problems).extend(newer::unrecorded(release).map(Problem::from));
        (self.problems).extend(newer::idle_comparisons(&self.objects, release));

        let release_of_run = self.with_admission_plugins(release);
        let (objects, store) = self.admit_all(release_of_run);
        let applied = self.apply_manifests((&objects, &store), sources, release_of_run);
        let mut admitted = Admitted {
            objects_for_config: lint::objects::concerning_config(&objects),
            objects,
            store,
            what_if: self.what_if.take(),
            release,
            release_of_run,
            problems: self.problems.split_off(known),
            lints: Vec::new(),
        };
        admitted.lints = self.lint(&admitted, &applied, header, files, is_admission_given);
        if let Some(what_if) = &mut admitted.what_if {
            uncoded(&mut admitted.lints, |it| {
                what_if.prepare(&mut admitted.objects, &admitted.store, it)
            });
        }
        Some(admitted)
    }

    fn lint(
        &self,
        admitted: &Admitted,
        applied: &[Object],
        header: &ScenarioDocument,
        files: &[SourceFile],
        is_admission_given: bool,
    ) -> Vec<Problem> {
        let (objects, store, release) =
            (&admitted.objects, &admitted.store, admitted.release_of_run);
        let (mut lints, all) = (lint::objects::check(objects), objects.iter().chain(applied));
        lints.extend(lint::refusals::check(objects, store, release, files));
        lints.extend(lint::devices::selectors(all.clone(), files));
        lints.extend(lint::devices::taint_rules(
            &self.device_taint_rules,
            release,
        ));
        if !is_admission_given {
            let turn_on = |list: &str| fields::set(files, "Scenario", "admission", list);
            let hints = admission::hints(all.clone(), store, release, turn_on);
            lints.extend(hints.into_iter().map(Problem::from));
        }
        lints.extend(all.filter_map(other_workloads::caveat));
        lints.extend(claims::unbound_immediate(objects, store, &header.events).map(Problem::from));
        lints.extend(too_many_pods(objects).map(Problem::from));
        lints.extend(self.note_of_ignored().map(Problem::from));
        lints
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

    fn note_of_ignored(&self) -> Option<Diagnostic> {
        let counts = self.ignored.iter();
        let counts = Vec::from_iter(counts.map(|(kind, (count, _))| format!("{count} {kind}")));
        (!counts.is_empty()).then(|| {
            let counts = counts.join(", ");
            Diagnostic::note(format!(
                "ignored, since scheduling does not read them: {counts}"
            ))
        })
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
