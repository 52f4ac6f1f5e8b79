//! Answers for an extender from the scenario's `ExtenderStub`. No URL is ever contacted.

use std::rc::Rc;

use serde::Deserialize;
use serde_json::json;

use super::prelude::*;
use super::scripted::{findings, read_score, read_verdict, working};
use crate::api::SymMap;
use crate::base::{Diagnostic, Span, sym};
use crate::cel::{Expression, Reply, Runtime};
use crate::config;
use crate::yaml::{Data, Value};

const VERBS: [&str; 4] = ["filter", "prioritize", "preempt", "bind"];

/// The default, for an extender with no stub, passes everything and scores nothing.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtenderStub {
    pub url_prefix: Sym,
    filter: FilterReply,
    prioritize: SymMap<i64>,
    preempt: PreemptReply,
    bind: BindReply,
    /// For each verb that has an expression in place of a fixed reply.
    #[serde(skip)]
    expressions: Rc<[Option<Expression>; 4]>,
    #[serde(skip)]
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FilterReply {
    failed_nodes: SymMap<Sym>,
    failed_and_unresolvable_nodes: SymMap<Sym>,
    error: Sym,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PreemptReply {
    drop_nodes: Vec<Sym>,
    error: Sym,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BindReply {
    error: Sym,
}

impl ExtenderStub {
    /// `decode` reads the fixed replies. `source` is the text of the document's file.
    pub fn read(
        document: &Value,
        source: &str,
        problems: &mut Vec<Diagnostic>,
        decode: fn(&Value, &mut Vec<Diagnostic>) -> Option<Self>,
    ) -> Option<Self> {
        let is_expression = |value: &Value| !matches!(value.data, Data::Map(_) | Data::Null);
        let expressions = VERBS.map(|verb| {
            let value = document.get(verb).filter(|value| is_expression(value))?;
            Expression::compile(value, source, &["pod", "node", "now", "nodes", "pods"])
                .map_err(|error| problems.push(error))
                .ok()
        });
        let fixed = document
            .entries()
            .iter()
            .filter(|entry| !(VERBS.contains(&entry.key.as_ref()) && is_expression(&entry.value)));
        let stub = decode(
            &Value {
                data: Data::Map(fixed.cloned().collect()),
                span: document.span,
            },
            problems,
        )?;
        Some(Self {
            expressions: Rc::new(expressions),
            span: Some(document.span_of("urlPrefix")),
            ..stub
        })
    }

    pub fn reads_clock(&self) -> bool {
        self.expressions
            .iter()
            .flatten()
            .any(|expression| expression.reads("now"))
    }
}

pub struct StubbedExtender {
    pub config: config::Extender,
    pub stub: Rc<ExtenderStub>,
    pub runtime: Rc<Runtime>,
}

fn fail_with(error: Sym) -> Result<(), Sym> {
    if error.is_empty() { Ok(()) } else { Err(error) }
}

impl StubbedExtender {
    fn expression(&self, verb: &str) -> Option<&Expression> {
        let expression = &self.stub.expressions[VERBS.iter().position(|known| *known == verb)?];
        expression.as_ref()
    }

    /// The verb's expression for each node, if it has one.
    fn evaluate<T>(
        &self,
        verb: &str,
        cx: &Cx,
        nodes: &[&NodeInfo],
        read: impl Fn(Reply) -> Result<Result<T, Sym>, String>,
    ) -> Option<Result<Vec<T>, Sym>> {
        let expression = self.expression(verb)?;
        let answer = |node: &&NodeInfo| {
            let reply = self
                .runtime
                .evaluate(expression, cx.cluster, cx.now, |name| {
                    if name == "pod" {
                        self.runtime.pod(cx.info)
                    } else {
                        self.runtime.node(node, expression)
                    }
                });
            reply
                .and_then(|reply| {
                    read(reply).map_err(|misfit| self.runtime.fault(expression.span, misfit, ""))
                })
                .map_err(|fault| sym(&fault))?
        };
        Some(nodes.iter().map(answer).collect())
    }

    fn rejections(
        &self,
        verb: &str,
        cx: &Cx,
        nodes: &[&NodeInfo],
    ) -> Option<Result<Vec<Option<Rejection>>, Sym>> {
        self.evaluate(verb, cx, nodes, |reply| {
            read_verdict(reply, "node(s) didn't pass the extender").map(|verdict| match verdict {
                Ok(()) => Ok(None),
                Err(Failure::Rejected(rejection)) => Ok(Some(rejection)),
                Err(Failure::Error(error)) => Err(error),
            })
        })
    }
}

impl Extender for StubbedExtender {
    fn config(&self) -> &config::Extender {
        &self.config
    }

    fn filter(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<Option<Rejection>>, Sym> {
        let reply = &self.stub.filter;
        let verdict = |node: &&NodeInfo| {
            let listed = |list: &SymMap<Sym>, unresolvable| {
                Some(Rejection {
                    reason: Reason::Text(list.get(node.name())?.as_str()),
                    unresolvable,
                })
            };
            listed(&reply.failed_and_unresolvable_nodes, true)
                .or_else(|| listed(&reply.failed_nodes, false))
        };
        self.rejections("filter", cx, nodes)
            .unwrap_or_else(|| fail_with(reply.error).map(|()| nodes.iter().map(verdict).collect()))
    }

    fn prioritize(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<i64>, Sym> {
        let computed = self.evaluate("prioritize", cx, nodes, |reply| {
            read_score(reply).map(|score| score.map_err(|failure| sym(&failure.message(cx.info))))
        });
        computed.unwrap_or_else(|| {
            Ok(nodes
                .iter()
                .map(|node| self.stub.prioritize.get(node.name()).copied().unwrap_or(0))
                .collect())
        })
    }

    fn preempt(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<bool>, Sym> {
        let reply = &self.stub.preempt;
        let kept = match self.rejections("preempt", cx, nodes) {
            Some(computed) => {
                computed.map(|rejections| rejections.iter().map(Option::is_none).collect())
            }
            None => fail_with(reply.error).map(|()| {
                nodes
                    .iter()
                    .map(|node| !reply.drop_nodes.contains(&node.name()))
                    .collect()
            }),
        };
        // The reply has no field for an error, so an extender can only fail the HTTP request.
        let (url, verb) = (
            self.config.url_prefix.trim_end_matches('/'),
            &self.config.preempt_verb,
        );
        kept.map_err(|_| {
            sym(&format!(
                "failed {verb} with extender at URL {url}/{verb}, code 500"
            ))
        })
    }

    fn bind(&self, cx: &Cx, node: &NodeInfo) -> Result<(), Sym> {
        let Some(computed) = self.rejections("bind", cx, &[node]) else {
            return fail_with(self.stub.bind.error);
        };
        computed?
            .into_iter()
            .flatten()
            .next()
            .map_or(Ok(()), |rejection| {
                Err(sym(&Failure::Rejected(rejection).message(cx.info)))
            })
    }

    fn explain_rejection(&self, cx: &Cx, node: &NodeInfo) -> Vec<Finding> {
        let verdicts = self.filter(cx, &[node]).unwrap_or_default();
        let Some(&Some(rejection)) = verdicts.first() else {
            return Vec::new();
        };
        let (list, effect) = match rejection.unresolvable {
            true => ("failedAndUnresolvableNodes", ", so preemption skips it"),
            false => ("failedNodes", ""),
        };
        let steps = match self.expression("filter") {
            Some(expression) => working("filter", expression, "that answer", cx, node, json!({})),
            None => vec![format!(
                "its stub lists {} under {list}{effect}",
                node.name()
            )],
        };
        findings(Failure::Rejected(rejection).message(cx.info), steps)
    }

    fn explain_score(&self, cx: &Cx, scored: &ScoredNode) -> Vec<String> {
        let (node, raw) = (scored.node, scored.score.raw);
        let mut steps = match self.expression("prioritize") {
            Some(it) => working("prioritize", it, &raw.to_string(), cx, node, json!({})),
            None if self.stub.prioritize.contains(node.name()) => {
                vec![format!("its stub answers {raw} for {}", node.name())]
            }
            None => vec![format!("no stub gives {} a score, so 0", node.name())],
        };
        steps.push(format!(
            "an extender scores out of 10 and a plugin out of 100: {raw} × weight {} × 10 = {}",
            self.config.weight, scored.score.weighted
        ));
        steps
    }
}
