//! The scenario's own additions to the scheduler, and the config resolved against them.

use std::rc::Rc;

use super::own_documents::decode_strictly;
use crate::base::{
    Code, Diagnostic, Edit, Point, PointSet, Problem, Sym, listed, nearest, uncoded,
};
use crate::config::{Catalog, Config, Descriptor, PluginInfo, Provenance, Written, successor};
use crate::features::Release;
use crate::lint::extensions::{check_stubs, idle_expressions};
use crate::lint::spelling::{misspelt_plugin, unknown_disabled_plugins};
use crate::plugins::{ExtenderStub, Registry, Script, stand_in_document};
use crate::yaml::{Value, read};

#[derive(Default)]
pub struct Extensions {
    registry: Registry,
    /// The plugins that the program has registered.
    pub registered: Vec<Descriptor>,
    /// The `Plugin` documents with errors, each with the points that it was meant to implement.
    broken: Vec<(Sym, PointSet)>,
}

/// A config's document, with whether it was written in YAML.
type ConfigDocument = (Value<'static>, bool);

impl Extensions {
    /// Takes an `ExtenderStub` or a `Plugin`. `source` is the text of the document's file.
    pub fn add(&mut self, document: &Value, source: &str, problems: &mut Vec<Diagnostic>) {
        let Registry { stubs, scripts } = &mut self.registry;
        if document.text_at("kind") == Some("Plugin") {
            let before = problems.len();
            let Some(script) = Script::read(document, source, problems) else {
                return;
            };
            if problems[before..].iter().any(Diagnostic::is_error) {
                self.broken.push((script.name, meant_points(document)));
            }
            if scripts.iter().any(|earlier| earlier.name == script.name) {
                problems.push(
                    Diagnostic::error(format!("a plugin named {} already exists", script.name))
                        .at(script.span),
                );
            }
            scripts.push(Rc::new(script));
        } else if let Some(stub) = ExtenderStub::read(document, source, problems, decode_strictly) {
            if stubs
                .iter()
                .any(|earlier| earlier.url_prefix == stub.url_prefix)
            {
                problems.push(
                    Diagnostic::error(format!("a second ExtenderStub for {}", stub.url_prefix))
                        .at(stub.span),
                );
            }
            stubs.push(Rc::new(stub));
        }
    }

    /// `None` if kube-scheduler would refuse the config.
    pub fn resolve(
        mut self,
        document: Option<&ConfigDocument>,
        release: Release,
        stand_ins: bool,
        problems: &mut Vec<Problem>,
    ) -> Option<(Config, Catalog, Registry)> {
        let (before, own) = (problems.len(), self.own_plugins());
        let resolved = self.resolve_on(document, release, stand_ins, problems);
        if resolved.is_none() {
            let mut found = problems[before..].iter_mut().map(|it| &mut it.diagnostic);
            if let Some(refusal) = found.find(|it| it.is_error()) {
                refusal
                    .hints
                    .extend(better_release(document, &own, release));
            }
        }
        resolved.map(|(config, catalog)| (config, catalog, self.registry))
    }

    fn resolve_on(
        &mut self,
        document: Option<&ConfigDocument>,
        release: Release,
        stand_ins: bool,
        problems: &mut Vec<Problem>,
    ) -> Option<(Config, Catalog)> {
        let mut catalog = catalog(&self.own_plugins(), release);
        let written = decode(document, release)
            .map_err(|errors| problems.extend(errors.into_iter().map(Problem::from)))
            .ok()?;
        uncoded(problems, |it| self.check_names(release, it));
        let mut wanted = written.wanted_stand_ins(&catalog, release);
        let is_wanted = |name| wanted.iter().any(|&(wanted, _)| wanted == name);
        let disabled = unknown_disabled_plugins(&written, &catalog, is_wanted);
        let removed = note_removed(&wanted, release);
        for (name, points) in wanted.extract_if(.., |_| stand_ins) {
            let script = stand_in(name, points)?;
            catalog.add(script.info());
            self.registry.scripts.push(Rc::new(script));
        }
        wanted.retain(|(name, _)| successor(name).is_none());
        let config = written
            .resolve_with_codes(&catalog, release)
            .map_err(|errors| problems.extend(offer_stand_ins(errors, &wanted, &catalog)));
        problems.extend(removed);
        problems.extend(disabled.into_iter().map(Problem::from));
        let config = config.ok()?;
        uncoded(problems, |problems| {
            check_stubs(&self.registry.stubs, &config, problems);
            let scripts = self.registry.scripts.iter();
            for script in scripts.filter(|it| self.meant_points(it.name).is_none()) {
                problems.extend(idle_expressions(script, &config));
            }
            check_borrowed_plugins(&config, &catalog, problems);
        });
        Some((config, catalog))
    }

    /// A plugin with errors counts as it was meant, so that the config gets no errors of its own.
    fn own_plugins(&self) -> Vec<Descriptor> {
        let info = |script: &Rc<Script>| {
            let info = script.info();
            let points = self.meant_points(script.name).unwrap_or(info.points);
            Descriptor::without_factory(PluginInfo { points, ..info })
        };
        let scripts = self.registry.scripts.iter().map(info);
        self.registered.iter().cloned().chain(scripts).collect()
    }

    fn meant_points(&self, plugin: Sym) -> Option<PointSet> {
        Some(self.broken.iter().find(|(name, _)| *name == plugin)?.1)
    }

    fn check_names(&self, release: Release, problems: &mut Vec<Diagnostic>) {
        let mut catalog = Catalog::built_in(release);
        let taken = |name| Diagnostic::error(format!("a plugin named {name} already exists"));
        for plugin in &self.registered {
            problems.extend(catalog.get(plugin.info.name).map(|known| taken(known.name)));
            catalog.register(plugin.clone());
        }
        let hint = "an in-tree plugin cannot be replaced; disable it, and give yours another name";
        let scripts = self.registry.scripts.iter();
        for script in scripts.filter(|script| catalog.get(script.name).is_some()) {
            problems.push(taken(script.name).at(script.span).hint(hint));
        }
    }
}

/// kube-scheduler's refusal names only the first missing plugin, so this names all that were
/// removed.
fn note_removed(missing: &[(Sym, PointSet)], release: Release) -> Option<Problem> {
    let (names, hints): (Vec<Sym>, Vec<String>) = missing
        .iter()
        .filter_map(|&(name, _)| Some((name, successor(&name)?)))
        .unzip();
    let warning = Diagnostic::warning(format!(
        "Kubernetes {} no longer has {}",
        release.patch_version(),
        listed(&names)
    ));
    (!names.is_empty()).then_some(Diagnostic { hints, ..warning }.code(Code::RemovedPlugin))
}

fn decode(document: Option<&ConfigDocument>, release: Release) -> Result<Written, Vec<Diagnostic>> {
    match document {
        Some((document, is_yaml)) => Written::decode_with(
            document.clone(),
            *is_yaml,
            &Catalog::built_in(release),
            release,
        ),
        None => Ok(Written::default()),
    }
}

fn catalog(own_plugins: &[Descriptor], release: Release) -> Catalog {
    let mut catalog = Catalog::with_out_of_tree(release);
    own_plugins
        .iter()
        .for_each(|it| catalog.register(it.clone()));
    catalog
}

/// The points that a `Plugin` document has a key for, however that is spelt.
fn meant_points(document: &Value) -> PointSet {
    let meant = |key: &str| nearest(key, Point::ALL.map(Point::key));
    let is_meant = |point: &Point| {
        let mut entries = document.entries().iter();
        entries.any(|entry| meant(&entry.key) == Some(point.key()))
    };
    Point::ALL.into_iter().filter(is_meant).collect()
}

/// Names the nearest release that accepts a config which `refusing` does not.
fn better_release(
    document: Option<&ConfigDocument>,
    own_plugins: &[Descriptor],
    refusing: Release,
) -> Option<String> {
    // The stand-ins with which the config starts, if it does.
    let stand_ins_on = |release| {
        let written = decode(document, release).ok()?;
        let mut catalog = catalog(own_plugins, release);
        let mut wanted = written.wanted_stand_ins(&catalog, release);
        wanted.retain(|(name, _)| successor(name).is_none());
        for &(name, points) in &wanted {
            catalog.add(stand_in(name, points)?.info());
        }
        written.resolve(&catalog, release).ok()?;
        Some(Vec::from_iter(wanted.into_iter().map(|(name, _)| name)))
    };
    let place = |release: Release| {
        let mut releases = Release::SIMULATED.iter();
        releases
            .position(|it| it.to_string() == release.to_string())
            .unwrap_or(0)
    };
    let (release, stand_ins) = (Release::SIMULATED.iter().copied())
        .filter_map(|release| Some((release, stand_ins_on(release)?)))
        .min_by_key(|(release, names)| (names.len(), place(*release).abs_diff(place(refusing))))
        .filter(|(release, _)| place(*release) != place(refusing))?;
    let given = match stand_ins.is_empty() {
        true => String::new(),
        false => format!(", given {}", listed(stand_ins)),
    };
    Some(format!(
        "Kubernetes {} accepts this config{given}; pick that release, or pass --kubernetes \
         {release}",
        release.label()
    ))
}

fn stand_in(name: Sym, points: PointSet) -> Option<Script> {
    let (text, mut script) = (stand_in_document(&name, points), None);
    let mut compile = |document: Value, _: Option<&str>| {
        script = Script::read(&document, &text, &mut Vec::new());
    };
    read(&text, 0, &mut compile).ok()?;
    script
}

/// Offers stand-ins on the refusal of an unknown plugin. The correction of its name comes first
/// only if that name looks like a typo.
fn offer_stand_ins(
    mut errors: Vec<Problem>,
    wanted: &[(Sym, PointSet)],
    catalog: &Catalog,
) -> Vec<Problem> {
    let unknown = errors
        .iter()
        .enumerate()
        .find_map(|(index, error)| match error.code {
            Code::UnknownPlugin(name) if wanted.iter().any(|it| it.0 == name) => {
                Some((index, name))
            }
            _ => None,
        });
    let Some((index, name)) = unknown else {
        return errors;
    };
    let names = listed(wanted.iter().map(|(name, _)| name));
    let offer = |diagnostic: Diagnostic| {
        let documents = wanted
            .iter()
            .map(|(name, points)| stand_in_document(name, *points));
        let text = documents.collect::<Vec<_>>().join("---\n");
        let hint = "a stand-in that lets every pod through can take its place (--stand-ins), \
                    or write it as a `kind: Plugin`";
        let label = format!("Write a stand-in for {names}");
        diagnostic
            .hint(hint)
            .fix(label, vec![Edit::AddDocuments { text }])
    };
    let refusal = Diagnostic::from(errors.remove(index));
    let span = refusal.span;
    let offers = match catalog.nearest(&name).filter(|_| refusal.fix.is_some()) {
        None => vec![offer(refusal)],
        Some(_) if misspelt_plugin(&name, catalog).is_some() => {
            let note = Diagnostic::note(format!("schedlab does not have {names}"));
            vec![refusal, offer(note.at(span))]
        }
        Some(known) => {
            let note = Diagnostic::note(format!("the nearest name to {name} is {known}"));
            let refusal = Diagnostic::error(refusal.message).at(span);
            vec![offer(refusal), note.at(span).correct_to(known)]
        }
    };
    errors.extend(offers.into_iter().map(Problem::from));
    errors
}

/// Says which results rest on plugins that are not the real ones, and checks their arguments.
fn check_borrowed_plugins(config: &Config, catalog: &Catalog, problems: &mut Vec<Diagnostic>) {
    let mention = |name: Sym| {
        let mut entries = config.profiles.iter().flat_map(|profile| {
            Point::ALL
                .into_iter()
                .flat_map(|point| profile.plugins.at(point))
        });
        entries
            .find(|entry| entry.plugin == name)
            .map(|entry| (name, entry.span))
    };
    let enabled = |provenance| {
        catalog
            .iter()
            .filter(|plugin| plugin.provenance == provenance)
            .filter_map(|plugin| mention(plugin.name))
            .collect::<Vec<_>>()
    };
    if let stand_ins @ [(_, span), ..] = enabled(Provenance::StandIn).as_slice() {
        let names: Vec<_> = stand_ins.iter().map(|(name, _)| name.as_str()).collect();
        problems.push(
            Diagnostic::warning(format!(
                "these results rest on a stand-in for {}; the real scheduler may decide otherwise",
                names.join(", ")
            ))
            .at(*span),
        );
    }
    for (name, span) in enabled(Provenance::OutOfTree) {
        let note = format!(
            "{name} is out-of-tree: it is written from the source of \
             kubernetes-sigs/scheduler-plugins, and not checked against recordings"
        );
        problems.push(Diagnostic::note(note).at(span));
    }
    for (name, span) in [Provenance::OutOfTree, Provenance::Scripted]
        .map(enabled)
        .concat()
    {
        for profile in &config.profiles {
            let args = profile.args_of(name);
            let is_at =
                |&point: &Point| profile.plugins.at(point).iter().any(|it| it.plugin == name);
            if (args.is_some() || Point::ALL.iter().any(is_at))
                && let Some(Err(why)) = catalog.start_in(name, profile)
            {
                let error = Diagnostic::error(format!("initializing plugin \"{name}\": {why}"));
                problems.push(error.at(args.map_or(span, |args| args.span)));
            }
        }
    }
}
