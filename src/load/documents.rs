//! Sorts the documents that are no API objects by what they are for.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::apply::{self, with_kind};
use super::dump::{self, Reference};
use super::evidence::{self, Evidence};
use super::extensions::Extensions;
use super::kinds::{Ignored, OWN_KINDS, ignore};
use super::objects::{decode_object, identify};
use super::own_documents::decode_strictly;
use super::partial::{self, PartialDump};
use super::scenario_document::{read_admission, read_ties};
use super::wrappers::{embedded_configs, printed_config, unplayed_settings};
use super::{feature_gates, fragments, node_template, other_workloads};
use crate::api::{DeviceTaintRule, Kind, Object};
use crate::base::{Diagnostic, Problem, uncoded};
use crate::config::{CONFIG_KIND, Ties};
use crate::features::{Behaviour, GateSetting};
use crate::scenario::{OtherSide, ScenarioDocument, WhatIf};
use crate::yaml::{Value, is_json};

#[derive(Default)]
pub(crate) struct Documents {
    pub header: Option<ScenarioDocument>,
    /// With whether it was written in YAML.
    pub config: Option<(Value<'static>, bool)>,
    pub other_side: Option<OtherSide>,
    pub what_if: Option<WhatIf>,
    /// The Scenario's `admission`, if it has one.
    pub admission: Option<Vec<Behaviour>>,
    pub ties: Ties,
    pub feature_gates: Vec<GateSetting>,
    /// The Comparison's, which side B sets on top of all the others.
    pub gates_of_side_b: Vec<GateSetting>,
    /// Those that are to be applied.
    pub manifests: Vec<Value<'static>>,
    pub extensions: Extensions,
    pub objects: Vec<Object>,
    pub device_taint_rules: Vec<DeviceTaintRule>,
    pub template_nodes: usize,
    pub dumps: Vec<Reference>,
    pub evidence: Evidence,
    pub has_failure_event: bool,
    /// The kinds that a PartialDump names.
    pub missing_kinds: Vec<String>,
    pub ignored: Ignored,
    pub problems: Vec<Problem>,
}

impl Documents {
    pub fn sort(&mut self, document: &Value, implied_kind: Option<&str>, source: &str) {
        let name = document.text_at("kind").or(implied_kind);
        let ours = document
            .text_at("apiVersion")
            .is_none_or(|version| version.starts_with("schedlab"));
        self.has_failure_event |= name == Some("Event") && evidence::is_failure_event(document);
        match name {
            None => match printed_config(document, source) {
                Ok(Some(config)) => self.set_config(config, true),
                Ok(None) => {
                    let error = fragments::explain(document, source);
                    let error = error.or_else(|| identify(document).err());
                    self.problems.extend(error.map(Problem::from))
                }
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
                self.feature_gates = feature_gates::read(document, &mut self.problems);
                self.ties = read_ties(document);
                self.admission = read_admission(document, &mut self.problems);
                self.header = Some(ScenarioDocument::from_document(
                    document,
                    source,
                    &mut self.problems,
                ))
            }
            Some("Comparison") if ours => {
                self.gates_of_side_b = feature_gates::read(document, &mut self.problems);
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
            Some(apply::KIND) if ours => {
                uncoded(&mut self.problems, |it| {
                    decode_strictly::<ApplyShape>(document, it)
                });
                let manifests = document
                    .get("manifests")
                    .map_or(&[][..], Value::items)
                    .iter();
                (self.manifests).extend(
                    manifests
                        .filter(|it| !it.is_null())
                        .map(|it| it.clone().into_owned()),
                );
            }
            Some(dump::KIND) if ours => self.dumps.extend(uncoded(&mut self.problems, |it| {
                Reference::read(document, it)
            })),
            Some("ExtenderStub" | "Plugin") if ours => uncoded(&mut self.problems, |it| {
                self.extensions.add(document, source, it)
            }),
            Some(evidence::MESSAGE_KIND | evidence::SCORES_KIND) if ours => {
                uncoded(&mut self.problems, |it| self.evidence.add(document, it))
            }
            Some(partial::KIND) if ours => {
                let dump = uncoded(&mut self.problems, |it| {
                    decode_strictly::<PartialDump>(document, it)
                });
                self.missing_kinds.extend(dump.unwrap_or_default().missing);
            }
            Some(node_template::KIND) if ours => {
                let nodes =
                    node_template::expand(document, &mut self.template_nodes, &mut self.problems);
                self.objects.extend(nodes);
            }
            Some(_) => match embedded_configs(document, source) {
                Ok(configs) if configs.is_empty() => {
                    for (kind, workload) in
                        self.other_kind(&with_kind(document.clone(), name), false)
                    {
                        self.objects.extend(decode_object(
                            kind,
                            &workload,
                            true,
                            &mut self.problems,
                        ));
                    }
                }
                Ok(configs) => {
                    self.problems
                        .extend(unplayed_settings(document).map(Problem::from));
                    configs
                        .into_iter()
                        .for_each(|config| self.set_config(config, true))
                }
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

    fn add_taint_rule(&mut self, document: &Value) {
        match DeviceTaintRule::read(document) {
            Ok(rule) => {
                (self.device_taint_rules).retain(|it| it.metadata != rule.metadata);
                self.device_taint_rules.push(rule);
            }
            Err(error) => self.problems.push(error.to_diagnostic().into()),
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

    /// The workloads that stand for a document of a kind that is not read. With none, it is
    /// counted. If it `has_children` already, there is no telling what it would do to them.
    pub(super) fn other_kind(
        &mut self,
        document: &Value,
        has_children: bool,
    ) -> Vec<(Kind, Value<'static>)> {
        if DeviceTaintRule::is_one(document) {
            self.add_taint_rule(document);
            return Vec::new();
        }
        let (kind, span) = (
            document.text_at("kind").unwrap_or_default(),
            document.span_of("kind"),
        );
        let refusal = ignore(&mut Ignored::new(), kind, document, span);
        match other_workloads::workloads_of(document) {
            workloads if workloads.is_empty() || refusal.is_some() => {
                (self.problems)
                    .extend(ignore(&mut self.ignored, kind, document, span).map(Problem::from));
                Vec::new()
            }
            _ if has_children => other_workloads::not_played(document),
            workloads => workloads,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ApplyShape {
    #[serde(rename = "manifests")]
    _manifests: Vec<IgnoredAny>,
}

fn second(kind: &str, document: &Value) -> Problem {
    Diagnostic::error(format!("a second {kind}; a scenario has at most one"))
        .at(document.span_of("kind"))
        .into()
}
