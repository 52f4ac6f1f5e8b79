//! The scenario's own additions to the scheduler, and the config resolved against them.

use std::rc::Rc;

use super::header::decode_strictly;
use crate::base::{Diagnostic, Edit};
use crate::config::{Catalog, Config, Written};
use crate::document::Value;
use crate::plugins::{ExtenderStub, Registry};
use crate::release::Release;

#[derive(Default)]
pub struct Extensions {
    registry: Registry,
}

impl Extensions {
    /// Takes an `ExtenderStub` or a `Plugin`. `source` is the text of the document's file.
    pub fn add(&mut self, document: &Value, _source: &str, problems: &mut Vec<Diagnostic>) {
        let Some(mut stub) = decode_strictly::<ExtenderStub>(document, problems) else {
            return;
        };
        stub.span = Some(document.span_of("urlPrefix"));
        if self
            .registry
            .stubs
            .iter()
            .any(|earlier| earlier.url_prefix == stub.url_prefix)
        {
            problems.push(
                Diagnostic::error(format!("a second ExtenderStub for {}", stub.url_prefix))
                    .at(stub.span),
            );
        }
        self.registry.stubs.push(Rc::new(stub));
    }

    /// `None` if kube-scheduler would refuse the config.
    pub fn resolve(
        self,
        written: &Written,
        release: Release,
        _stand_ins: bool,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<(Config, Catalog, Registry)> {
        let catalog = Catalog::built_in(release);
        let config = written
            .resolve(&catalog, release)
            .map_err(|errors| problems.extend(errors))
            .ok()?;
        self.check_stubs(&config, problems);
        Some((config, catalog, self.registry))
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
                "apiVersion: schedlab/v1\nkind: ExtenderStub\nurlPrefix: {url}\nfilter:\n  failedNodes: {{}}  # node: reason\nprioritize: {{}}     # node: 0 to 10\n"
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
