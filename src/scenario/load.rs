//! Sorts the documents of some files into a scenario that is ready to run.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::dump::{self, Reference};
use super::extensions::Extensions;
use super::header::Header;
use super::loader::{Item, Loader};
use super::objects::{generate_name, identify, refusal};
use super::other_side::{self, OtherSide, suggest_release};
use super::upgrade::Upgrade;
use super::what_if::{self, WhatIf};
use super::wrappers::{CONFIG_KIND, embedded_configs, printed_config};
use super::{claims, clutter, node_template, slips};
use crate::api::{Kind, Object, Store, admit};
use crate::base::limits::MAX_MADE_PODS;
use crate::base::{Diagnostic, Edit, Order, SourceFile, Span, counted, nearest};
use crate::config::{Catalog, Config, Written};
use crate::document::{Value, is_json};
use crate::plugins::Registry;
use crate::release::Release;

/// Beyond this many, problems are only counted.
const MAX_DIAGNOSTICS: usize = 200;
pub(super) const OWN_KINDS: [&str; 8] = [
    dump::KIND,
    CONFIG_KIND,
    "Scenario",
    "ExtenderStub",
    "Plugin",
    node_template::KIND,
    other_side::KIND,
    what_if::KIND,
];

/// The error of a build without the `full` feature.
pub const NEEDS_SCRIPTS: &str = "this build of schedlab runs no Plugin or ExtenderStub";

/// How many of each kind that scheduling does not read, and where the first is.
pub(super) type Ignored = BTreeMap<String, (usize, Span)>;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Takes the place of the Scenario's `kubernetes`.
    pub release: Option<Release>,
    /// Gives each unknown plugin a stand-in that lets every pod through.
    pub stand_ins: bool,
}

pub struct Scenario {
    pub header: Header,
    pub config: Config,
    pub catalog: Catalog,
    pub registry: Registry,
    /// As the API server would store them: by kind, and then as written.
    pub objects: Vec<Object>,
    pub other_side: Option<OtherSide>,
    /// Already applied to `objects`.
    pub what_if: Option<WhatIf>,
}

/// The scenario, unless one of the diagnostics is an error. Errors come first.
pub fn load(files: &[SourceFile], options: Options) -> (Option<Scenario>, Vec<Diagnostic>) {
    Loader::default().load(files, options)
}

/// Side B of a comparison. The first `shared` files are side A's; a config in a later one, or
/// else the Comparison's, takes the place of theirs.
pub fn load_other_side(
    files: &[SourceFile],
    shared: usize,
    options: Options,
) -> (Option<Scenario>, Vec<Diagnostic>) {
    Loader::default().load_other_side(files, shared, options)
}

pub(super) fn load_side(
    loader: &Loader,
    files: &[SourceFile],
    shared: Option<usize>,
    options: Options,
) -> (Option<Scenario>, Vec<Diagnostic>) {
    let as_written = load_documents(loader, files, shared, options);
    // Clutter never parses, so clean input is not searched for it.
    if as_written.0.is_some() {
        return as_written;
    }
    let mut notes = Vec::new();
    let cleared: Vec<_> = (0..)
        .zip(files)
        .map(|(index, file)| {
            let cleared = clutter::clear(&file.text);
            notes.extend(cleared.note(index));
            SourceFile::new(&file.name, cleared.text)
        })
        .collect();
    if notes.is_empty() {
        return as_written;
    }
    let (scenario, mut problems) = load_documents(&loader.for_trials(), &cleared, shared, options);
    problems.extend(notes);
    (scenario, problems)
}

fn load_documents(
    loader: &Loader,
    files: &[SourceFile],
    shared: Option<usize>,
    options: Options,
) -> (Option<Scenario>, Vec<Diagnostic>) {
    let (mut documents, mut is_empty) = (Documents::default(), true);
    let mut shared_config = None;
    for (index, file) in files.iter().enumerate() {
        if shared == Some(index) {
            shared_config = documents.take_config_of_side_b();
        }
        loader.read(&file.text, index, &mut |item| {
            is_empty = false;
            match item {
                Item::Object(object) => documents.objects.push(object.clone()),
                Item::Other(document, kind) => {
                    documents.sort(document, kind.as_deref(), &file.text)
                }
                Item::Problem(problem) => documents.problems.push(problem.clone()),
            }
        });
    }
    if is_empty && documents.problems.is_empty() {
        documents
            .problems
            .push(Diagnostic::warning("the input holds no objects"));
    }
    match shared {
        Some(shared) if shared < files.len() => {
            documents.config = documents.config.or(shared_config)
        }
        Some(_) => documents.config = documents.take_config_of_side_b(),
        None => {}
    }
    let scenario = documents.assemble(loader, files, options);
    let mut problems = documents.problems;
    problems.order_by_key(|problem| problem.severity);
    if problems.len() > MAX_DIAGNOSTICS {
        let more = problems.drain(MAX_DIAGNOSTICS..).count();
        problems.push(Diagnostic::note(format!(
            "{} not shown",
            counted(more, "more problem")
        )));
    }
    (
        scenario.filter(|_| !problems.iter().any(Diagnostic::is_error)),
        problems,
    )
}

#[derive(Default)]
struct Documents {
    header: Option<Header>,
    /// With whether it was written in YAML.
    config: Option<(Value<'static>, bool)>,
    other_side: Option<OtherSide>,
    what_if: Option<WhatIf>,
    extensions: Extensions,
    objects: Vec<Object>,
    template_nodes: usize,
    dumps: Vec<Reference>,
    ignored: Ignored,
    problems: Vec<Diagnostic>,
}

impl Documents {
    fn sort(&mut self, document: &Value, implied_kind: Option<&str>, source: &str) {
        let name = document.text_at("kind").or(implied_kind);
        let ours = document
            .text_at("apiVersion")
            .is_none_or(|version| version.starts_with("schedlab"));
        match name {
            None => match printed_config(document, source) {
                Ok(Some(config)) => self.set_config(config, true),
                Ok(None) => self.problems.extend(identify(document).err()),
                Err(error) => self.problems.push(error),
            },
            Some(CONFIG_KIND) => self.set_config(document.clone().into_owned(), !is_json(source)),
            Some(kind)
                if OWN_KINDS.contains(&kind)
                    && document
                        .text_at("apiVersion")
                        .is_some_and(|version| ours && version != "schedlab/v1") =>
            {
                self.problems.push(
                    Diagnostic::error("this release of schedlab reads only schedlab/v1")
                        .at(document.span_of("apiVersion")),
                );
            }
            Some("Scenario") if ours && self.header.is_some() => {
                self.problems.push(second("Scenario", document))
            }
            Some("Scenario") if ours => {
                self.header = Some(Header::read(document, source, &mut self.problems))
            }
            Some(other_side::KIND) if ours => {
                let side = OtherSide::read(document, source, &mut self.problems);
                if self.other_side.replace(side).is_some() {
                    self.problems.push(second(other_side::KIND, document));
                }
            }
            Some(what_if::KIND) if ours => {
                let what_if = WhatIf::read(document, &mut self.problems);
                if self.what_if.replace(what_if).is_some() {
                    self.problems.push(second(what_if::KIND, document));
                }
            }
            Some(dump::KIND) if ours => self
                .dumps
                .extend(Reference::read(document, &mut self.problems)),
            Some("ExtenderStub" | "Plugin") if ours && !cfg!(feature = "full") => self
                .problems
                .push(Diagnostic::error(NEEDS_SCRIPTS).at(document.span)),
            Some("ExtenderStub" | "Plugin") if ours => {
                self.extensions.add(document, source, &mut self.problems)
            }
            Some(node_template::KIND) if ours => {
                let nodes =
                    node_template::expand(document, &mut self.template_nodes, &mut self.problems);
                self.objects.extend(nodes);
            }
            Some(other) => match embedded_configs(document, source) {
                Ok(configs) if configs.is_empty() => self.ignore(other, document),
                Ok(configs) => configs
                    .into_iter()
                    .for_each(|config| self.set_config(config, true)),
                Err(error) => self.problems.push(error),
            },
        }
    }

    fn set_config(&mut self, document: Value<'static>, is_yaml: bool) {
        match self.config {
            Some(_) => self.problems.push(second(CONFIG_KIND, &document)),
            None => self.config = Some((document, is_yaml)),
        }
    }

    fn take_config_of_side_b(&mut self) -> Option<(Value<'static>, bool)> {
        let of_a = self.config.take();
        self.other_side
            .as_mut()
            .and_then(|side| side.config.take())
            .map(|config| (config, true))
            .or(of_a)
    }

    /// A kind that is nearly one of ours is a slip, where its API group has no kinds of its own.
    fn ignore(&mut self, kind: &str, document: &Value) {
        let span = document.span_of("kind");
        if let Some((count, _)) = self.ignored.get_mut(kind) {
            *count += 1;
            return;
        }
        let version = document.text_at("apiVersion").unwrap_or_default();
        let known = Kind::ALL.iter().map(|kind| kind.name()).chain(OWN_KINDS);
        let slip = nearest(kind, known)
            .filter(|name| strsim::osa_distance(&name.to_lowercase(), &kind.to_lowercase()) <= 1);
        match slip.filter(|_| !version.contains('.') || version.starts_with("kubescheduler.")) {
            Some(name) => self.problems.push(
                Diagnostic::error(format!(
                    "no kind {kind:?} is registered for version {version:?}"
                ))
                .at(span)
                .hint(format!("did you mean {name}?"))
                .fix(
                    format!("Change to {name}"),
                    vec![Edit::Replace {
                        span,
                        text: name.to_owned(),
                    }],
                ),
            ),
            None if !kind
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') =>
            {
                let message =
                    format!("{kind:?} is not a kind: one has only ASCII letters and digits");
                self.problems.push(Diagnostic::error(message).at(span));
            }
            None if version.starts_with("kubescheduler.") => self
                .problems
                .push(Written::wrong_kind(kind, version).at(span)),
            None => drop(self.ignored.insert(kind.to_owned(), (1, span))),
        }
    }

    fn assemble(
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
            );
        }

        let mut header = self.header.take().unwrap_or_default();
        header.release = options.release.unwrap_or(header.release);
        if options.release.is_none() && !header.names_release {
            self.problems
                .extend(suggest_release(&self.objects, files, header.release));
        }

        let upgrade = (self.config.as_ref())
            .and_then(|(document, _)| Upgrade::of(document, files, header.release));
        let scenario = self.resolve(header, options);
        if let Some(upgrade) = upgrade {
            upgrade.offer(&mut self.problems);
        }
        scenario
    }

    fn resolve(&mut self, header: Header, options: Options) -> Option<Scenario> {
        let written = self.config.take().map_or_else(
            || Ok(Written::default()),
            |(document, is_yaml)| Written::decode(document, is_yaml, header.release),
        );
        let (mut objects, store) = self.admit_all(header.release);
        let written = written
            .map_err(|errors| self.problems.extend(errors))
            .ok()?;
        let extensions = std::mem::take(&mut self.extensions);
        let (config, catalog, registry) = extensions.resolve(
            &written,
            header.release,
            options.stand_ins,
            &mut self.problems,
        )?;
        self.problems.extend(slips::check(&objects, &config));
        self.problems
            .extend(claims::unbound_immediate(&objects, &store, &header));
        self.problems.extend(too_many_pods(&objects));
        self.note_ignored(&store);
        if let Some(what_if) = &self.what_if {
            what_if.apply(&mut objects, &mut self.problems);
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
                        .at(object.metadata().span),
                );
            }
            match admit(object, &store, release) {
                Ok(()) => store.insert(object.clone()),
                Err(error) => self
                    .problems
                    .push(refusal(object, error, object.metadata().span)),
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
                    .hint(format!("a {instead} is simulated")),
            );
        }
        if !self.ignored.is_empty() {
            let counts: Vec<_> = self
                .ignored
                .iter()
                .map(|(kind, (count, _))| format!("{count} {kind}"))
                .collect();
            self.problems.push(Diagnostic::note(format!(
                "ignored, since scheduling does not read them: {}",
                counts.join(", ")
            )));
        }
    }
}

/// Whether a document that is no API object is one that `Documents::sort` has a use for.
pub(super) fn is_for_schedlab(document: &Value, source: &str) -> bool {
    let is_ours =
        |version: &str| version.starts_with("schedlab") || version.starts_with("kubescheduler.");
    match document.text_at("kind") {
        None => printed_config(document, source).map_or(true, |config| config.is_some()),
        Some(kind) => {
            document
                .text_at("apiVersion")
                .map_or(OWN_KINDS.contains(&kind), is_ours)
                || embedded_configs(document, source).map_or(true, |configs| !configs.is_empty())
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

fn second(kind: &str, document: &Value) -> Diagnostic {
    Diagnostic::error(format!("a second {kind}; a scenario has at most one"))
        .at(document.span_of("kind"))
}
