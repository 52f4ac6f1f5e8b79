//! Sorts the documents that are no API objects by what they are for.

use std::collections::BTreeMap;

use super::dump::{self, Reference};
use super::extensions::Extensions;
use super::header::Header;
use super::node_template;
use super::objects::identify;
use super::other_side::{self, OtherSide};
use super::what_if::{self, WhatIf};
use super::wrappers::{CONFIG_KIND, embedded_configs, printed_config};
use crate::api::{Kind, Object};
use crate::base::{Diagnostic, Problem, Span, nearest, uncoded};
use crate::config::Written;
use crate::yaml::{Value, is_json};

pub(crate) const OWN_KINDS: [&str; 8] = [
    dump::KIND,
    CONFIG_KIND,
    "Scenario",
    "ExtenderStub",
    "Plugin",
    node_template::KIND,
    other_side::KIND,
    what_if::KIND,
];

/// No build gives this error: each runs CEL.
#[doc(hidden)]
pub const NEEDS_SCRIPTS: &str = "this build of schedlab runs no Plugin or ExtenderStub";

/// How many of each kind that scheduling does not read, and where the first is.
pub(super) type Ignored = BTreeMap<String, (usize, Span)>;

#[derive(Default)]
pub(crate) struct Documents {
    pub header: Option<Header>,
    /// With whether it was written in YAML.
    pub config: Option<(Value<'static>, bool)>,
    pub other_side: Option<OtherSide>,
    pub what_if: Option<WhatIf>,
    pub extensions: Extensions,
    pub objects: Vec<Object>,
    pub template_nodes: usize,
    pub dumps: Vec<Reference>,
    pub ignored: Ignored,
    pub problems: Vec<Problem>,
}

impl Documents {
    pub fn sort(&mut self, document: &Value, implied_kind: Option<&str>, source: &str) {
        let name = document.text_at("kind").or(implied_kind);
        let ours = document
            .text_at("apiVersion")
            .is_none_or(|version| version.starts_with("schedlab"));
        match name {
            None => match printed_config(document, source) {
                Ok(Some(config)) => self.set_config(config, true),
                Ok(None) => self
                    .problems
                    .extend(identify(document).err().map(Problem::from)),
                Err(error) => self.problems.push(error.into()),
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
                        .at(document.span_of("apiVersion"))
                        .into(),
                );
            }
            Some("Scenario") if ours && self.header.is_some() => {
                self.problems.push(second("Scenario", document))
            }
            Some("Scenario") if ours => {
                self.header = Some(Header::from_document(document, source, &mut self.problems))
            }
            Some(other_side::KIND) if ours => {
                let side = uncoded(&mut self.problems, |it| {
                    OtherSide::read(document, source, it)
                });
                if self.other_side.replace(side).is_some() {
                    self.problems.push(second(other_side::KIND, document));
                }
            }
            Some(what_if::KIND) if ours => {
                let what_if = uncoded(&mut self.problems, |it| WhatIf::read(document, it));
                if self.what_if.replace(what_if).is_some() {
                    self.problems.push(second(what_if::KIND, document));
                }
            }
            Some(dump::KIND) if ours => self.dumps.extend(uncoded(&mut self.problems, |it| {
                Reference::read(document, it)
            })),
            Some("ExtenderStub" | "Plugin") if ours => uncoded(&mut self.problems, |it| {
                self.extensions.add(document, source, it)
            }),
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
                Err(error) => self.problems.push(error.into()),
            },
        }
    }

    fn set_config(&mut self, document: Value<'static>, is_yaml: bool) {
        match self.config {
            Some(_) => self.problems.push(second(CONFIG_KIND, &document)),
            None => self.config = Some((document, is_yaml)),
        }
    }

    pub fn take_config_of_side_b(&mut self) -> Option<(Value<'static>, bool)> {
        let of_a = self.config.take();
        self.other_side
            .as_mut()
            .and_then(|side| side.config.take())
            .map(|config| (config, true))
            .or(of_a)
    }

    fn ignore(&mut self, kind: &str, document: &Value) {
        self.problems.extend(
            ignore(&mut self.ignored, kind, document, document.span_of("kind")).map(Problem::from),
        );
    }
}

/// Kubernetes never reads schedlab's own kinds, so in them `n` is as good a name as any.
pub(crate) fn keep_own_words(document: &mut Value, source: &str) {
    match document.text_at("kind") {
        Some("ExtenderStub") => document.keep_keys_as_written(source),
        Some(kind)
            if OWN_KINDS.contains(&kind) && kind != CONFIG_KIND && kind != other_side::KIND => {}
        _ => return,
    }
    document.keep_words_as_strings(source, None);
}

/// Counts a document of a kind that is not read, unless that kind is a mistake. One that is nearly
/// ours is a slip, where its API group has no kinds of its own.
pub(super) fn ignore(
    ignored: &mut Ignored,
    kind: &str,
    document: &Value,
    first_at: Span,
) -> Option<Diagnostic> {
    if let Some((count, _)) = ignored.get_mut(kind) {
        *count += 1;
        return None;
    }
    let (span, version) = (
        document.span_of("kind"),
        document.text_at("apiVersion").unwrap_or_default(),
    );
    let known = Kind::ALL.iter().map(|kind| kind.name()).chain(OWN_KINDS);
    let slip = nearest(kind, known)
        .filter(|name| strsim::osa_distance(&name.to_lowercase(), &kind.to_lowercase()) <= 1);
    let is_word = kind
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let error =
        match slip.filter(|_| !version.contains('.') || version.starts_with("kubescheduler.")) {
            Some(name) => Diagnostic::error(format!(
                "no kind {kind:?} is registered for version {version:?}"
            ))
            .at(span)
            .correct_to(name),
            None if !is_word => Diagnostic::error(format!(
                "{kind:?} is not a kind: one has only ASCII letters and digits"
            )),
            None if version.starts_with("kubescheduler.") => Written::wrong_kind(kind, version),
            None => {
                ignored.insert(kind.to_owned(), (1, first_at));
                return None;
            }
        };
    Some(error.at(span))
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

fn second(kind: &str, document: &Value) -> Problem {
    Diagnostic::error(format!("a second {kind}; a scenario has at most one"))
        .at(document.span_of("kind"))
        .into()
}
