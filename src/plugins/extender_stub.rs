//! Answers for an extender from the scenario's `ExtenderStub`. No URL is ever contacted.

use std::rc::Rc;

use serde::Deserialize;

use super::prelude::*;
use crate::api::SymMap;
use crate::base::Span;
use crate::config;

/// The default, for an extender with no stub, passes everything and scores nothing.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtenderStub {
    pub url_prefix: Sym,
    filter: FilterReply,
    prioritize: SymMap<i64>,
    preempt: PreemptReply,
    bind: BindReply,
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

pub struct StubbedExtender {
    pub config: config::Extender,
    pub stub: Rc<ExtenderStub>,
}

fn fail_with(error: Sym) -> Result<(), Sym> {
    if error.is_empty() { Ok(()) } else { Err(error) }
}

impl Extender for StubbedExtender {
    fn config(&self) -> &config::Extender {
        &self.config
    }

    fn filter(&self, _: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<Option<Rejection>>, Sym> {
        let reply = &self.stub.filter;
        fail_with(reply.error)?;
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
        Ok(nodes.iter().map(verdict).collect())
    }

    fn prioritize(&self, _: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<i64>, Sym> {
        Ok(nodes
            .iter()
            .map(|node| self.stub.prioritize.get(node.name()).copied().unwrap_or(0))
            .collect())
    }

    fn preempt(&self, _: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<bool>, Sym> {
        if !self.stub.preempt.error.is_empty() {
            // The reply has no field for an error, so an extender can only fail the HTTP request.
            let (url, verb) = (
                self.config.url_prefix.trim_end_matches('/'),
                &self.config.preempt_verb,
            );
            return Err(crate::base::sym(&format!(
                "failed {verb} with extender at URL {url}/{verb}, code 500"
            )));
        }
        Ok(nodes
            .iter()
            .map(|node| !self.stub.preempt.drop_nodes.contains(&node.name()))
            .collect())
    }

    fn bind(&self, _: &Cx, _: &NodeInfo) -> Result<(), Sym> {
        fail_with(self.stub.bind.error)
    }
}
