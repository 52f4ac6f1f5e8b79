//! Sorts the documents that are no API objects by what they are for.

use super::dump::{self, Reference};
use super::extensions::Extensions;
use super::kinds::{Ignored, OWN_KINDS, ignore};
use super::node_template;
use super::objects::identify;
use super::wrappers::{embedded_configs, printed_config};
use crate::api::Object;
use crate::base::{Diagnostic, Problem, uncoded};
use crate::config::CONFIG_KIND;
use crate::scenario::{OtherSide, ScenarioDocument, WhatIf};
use crate::yaml::{Value, is_json};

#[derive(Default)]
pub(crate) struct Documents {
    pub header: Option<ScenarioDocument>,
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
                self.header = Some(ScenarioDocument::from_document(
                    document,
                    source,
                    &mut self.problems,
                ))
            }
            Some("Comparison") if ours => {
                let side = uncoded(&mut self.problems, |it| {
                    OtherSide::read(document, source, it)
                });
                if self.other_side.replace(side).is_some() {
                    self.problems.push(second("Comparison", document));
                }
            }
            Some("WhatIf") if ours => {
                let what_if = uncoded(&mut self.problems, |it| WhatIf::read(document, it));
                if self.what_if.replace(what_if).is_some() {
                    self.problems.push(second("WhatIf", document));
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

fn second(kind: &str, document: &Value) -> Problem {
    Diagnostic::error(format!("a second {kind}; a scenario has at most one"))
        .at(document.span_of("kind"))
        .into()
}
