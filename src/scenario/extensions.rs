//! The scenario's own additions to the scheduler, and the config resolved against them.

use std::rc::Rc;

use super::header::decode_strictly;
use crate::base::{Diagnostic, Edit, Point, PointSet, Sym, listed};
use crate::config::{Catalog, Config, Provenance, Written, successor};
use crate::document::{Value, read};
use crate::plugins::{ExtenderStub, Registry, Script, out_of_tree, stand_in_document};
use crate::release::Release;

#[derive(Default)]
pub struct Extensions {
    registry: Registry,
}

impl Extensions {
    /// Takes an `ExtenderStub` or a `Plugin`. `source` is the text of the document's file.
    pub fn add(&mut self, document: &Value, source: &str, problems: &mut Vec<Diagnostic>) {
        let Registry { stubs, scripts } = &mut self.registry;
        if document.text_at("kind") == Some("Plugin") {
            let Some(script) = Script::read(document, source, problems) else {
                return;
            };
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
        written: &Written,
        release: Release,
        stand_ins: bool,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<(Config, Catalog, Registry)> {
        let mut catalog = self.catalog(release, problems);
        let mut wanted = written.wanted_stand_ins(&catalog, release);
        let removed = note_removed(&wanted, release);
        for (name, points) in wanted.extract_if(.., |_| stand_ins && cfg!(feature = "full")) {
            let text = stand_in_document(&name, points);
            read(&text, 0, &mut |document, _| {
                self.registry
                    .scripts
                    .extend(Script::read(&document, &text, &mut Vec::new()).map(Rc::new))
            })
            .ok();
            catalog.add(self.registry.scripts.last()?.info());
        }
        wanted.retain(|(name, _)| successor(name).is_none());
        let config = written
            .resolve(&catalog, release)
            .map_err(|errors| problems.extend(offer_stand_ins(errors, &wanted)));
        problems.extend(removed);
        let config = config.ok()?;
        self.check_stubs(&config, problems);
        self.check_scripts(&config, problems);
        check_borrowed_plugins(&config, &catalog, problems);
        Some((config, catalog, self.registry))
    }

    fn catalog(&self, release: Release, problems: &mut Vec<Diagnostic>) -> Catalog {
        let mut catalog = Catalog::built_in(release);
        for script in self
            .registry
            .scripts
            .iter()
            .filter(|script| catalog.get(script.name).is_some())
        {
            let error = Diagnostic::error(format!("a plugin named {} already exists", script.name))
                .at(script.span);
            problems.push(error.hint(
                "an in-tree plugin cannot be replaced; disable it, and give yours another name",
            ));
        }
        out_of_tree::catalog()
            .into_iter()
            .chain(self.registry.scripts.iter().map(|script| script.info()))
            .for_each(|plugin| catalog.add(plugin));
        catalog
    }

    /// Points out the expressions that can never run.
    fn check_scripts(&self, config: &Config, problems: &mut Vec<Diagnostic>) {
        for script in &self.registry.scripts {
            let (name, points) = (script.name, script.info().points);
            let idle: Vec<Point> = points
                .iter()
                .filter(|&point| !config.enables(name, point))
                .collect();
            if idle.len() == points.iter().count() {
                problems.push(
                    Diagnostic::warning(format!(
                        "no profile enables {name}, so it is never called"
                    ))
                    .at(script.span)
                    .hint("list it under plugins.multiPoint.enabled"),
                );
            } else if !script.is_stand_in {
                problems.extend(idle.into_iter().map(|point| {
                    Diagnostic::warning(format!("{name} implements {point}, but no profile enables it there, so that is never called"))
                        .at(script.at(point).map(|expression| expression.span))
                        .hint(format!("list it under plugins.{}.enabled, or under multiPoint for all its points", point.key()))
                }));
            }
        }
    }

    fn check_stubs(&self, config: &Config, problems: &mut Vec<Diagnostic>) {
        let stubs = &self.registry.stubs;
        for extender in config.extenders.iter().filter(|extender| {
            stubs
                .iter()
                .all(|stub| stub.url_prefix != extender.url_prefix)
        }) {
            let url = serde_json::Value::from(extender.url_prefix.as_str());
            let text = format!(
                "apiVersion: schedlab/v1\nkind: ExtenderStub\nurlPrefix: {url}\nfilter:\n  failedNodes: {{}}  # a reason for each node\nprioritize: {{}}     # from 0 to 10 for each node\n"
            );
            problems.push(
                Diagnostic::warning(format!(
                    "extender {} has no ExtenderStub, so it passes every node and scores none",
                    extender.url_prefix
                ))
                .at(extender.span)
                .hint("no URL is ever contacted; a stub answers in the extender's place")
                .fix("Add a stub", vec![Edit::AddDocuments { text }]),
            );
        }
        for stub in stubs.iter().filter(|stub| {
            config
                .extenders
                .iter()
                .all(|extender| extender.url_prefix != stub.url_prefix)
        }) {
            problems.push(
                Diagnostic::warning(format!(
                    "no extender in the config has the urlPrefix {}, so this stub is never asked",
                    stub.url_prefix
                ))
                .at(stub.span),
            );
        }
    }
}

/// kube-scheduler's refusal names only the first missing plugin, so this names all that were removed.
fn note_removed(missing: &[(Sym, PointSet)], release: Release) -> Option<Diagnostic> {
    let (names, hints): (Vec<Sym>, Vec<String>) = missing
        .iter()
        .filter_map(|&(name, _)| Some((name, successor(&name)?)))
        .unzip();
    let warning = Diagnostic::warning(format!(
        "Kubernetes {} no longer has {}",
        release.patch_version(),
        listed(&names)
    ));
    (!names.is_empty()).then_some(Diagnostic { hints, ..warning })
}

/// Gives the refusal of an unknown plugin a fix, or adds one beside the correction of a slip.
fn offer_stand_ins(mut errors: Vec<Diagnostic>, wanted: &[(Sym, PointSet)]) -> Vec<Diagnostic> {
    let is_about_one = |error: &Diagnostic| {
        wanted.iter().any(|(name, _)| {
            error
                .message
                .contains(&format!("{:?} does not ex", name.as_str()))
        })
    };
    let Some(index) = errors.iter().position(is_about_one) else {
        return errors;
    };
    let names = listed(wanted.iter().map(|(name, _)| name));
    let mut offer = errors.remove(index);
    if offer.fix.is_some() {
        let span = offer.span;
        errors.push(std::mem::replace(
            &mut offer,
            Diagnostic::note(format!("schedlab does not have {names}")).at(span),
        ));
    }
    let text = wanted
        .iter()
        .map(|(name, points)| stand_in_document(name, *points))
        .collect::<Vec<_>>()
        .join("---\n");
    let offer = offer.hint("a stand-in that lets every pod through can take its place (--stand-ins), or write it as a `kind: Plugin`");
    errors.push(offer.fix(
        format!("Write a stand-in for {names}"),
        vec![Edit::AddDocuments { text }],
    ));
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
        problems.push(Diagnostic::note(format!("{name} is out-of-tree: it is written from the source of kubernetes-sigs/scheduler-plugins, and not checked against recordings")).at(span));
        for entry in config
            .profiles
            .iter()
            .filter_map(|profile| profile.args_of(name))
        {
            if let Some(Err(why)) = out_of_tree::start(&name, &entry.args.to_json()) {
                problems.push(
                    Diagnostic::error(format!("initializing plugin {:?}: {why}", name.as_str()))
                        .at(entry.span),
                );
            }
        }
    }
}
