//! Plugins and extender stubs that the config never calls, and extenders with no stub.

use std::rc::Rc;

use crate::base::{Diagnostic, Edit, Point};
use crate::config::Config;
use crate::plugins::{ExtenderStub, Script};

pub fn idle_expressions(script: &Script, config: &Config) -> Vec<Diagnostic> {
    let (name, points) = (script.name, script.info().points);
    let (called, idle): (Vec<Point>, Vec<Point>) = points
        .iter()
        .partition(|&point| config.enables(name, point));
    let never_called =
        |why: String| Diagnostic::warning(format!("{why}, so it is never called")).at(script.span);
    let not_enabled = |point: Point| {
        let message = format!(
            "{name} implements {point}, but no profile enables it there, so that is never called"
        );
        let key = point.key();
        let hint =
            format!("list it under plugins.{key}.enabled, or under multiPoint for all its points");
        Diagnostic::warning(message)
            .at(script.at(point).map(|expression| expression.span))
            .hint(hint)
    };
    match (called.is_empty(), idle.is_empty()) {
        (true, true) => vec![never_called(format!(
            "{name} implements no extension point"
        ))],
        (true, false) => {
            let warning = never_called(format!("no profile enables {name}"));
            vec![warning.hint("list it under plugins.multiPoint.enabled")]
        }
        _ if script.is_stand_in => Vec::new(),
        _ => idle.into_iter().map(not_enabled).collect(),
    }
}

pub fn check_stubs(stubs: &[Rc<ExtenderStub>], config: &Config, problems: &mut Vec<Diagnostic>) {
    for extender in &config.extenders {
        let url = extender.url_prefix;
        if stubs.iter().all(|stub| stub.url_prefix != url) {
            let message = format!(
                "extender {url} has no ExtenderStub, so it passes every node and scores none"
            );
            let text = format!(
                "apiVersion: schedlab/v1\nkind: ExtenderStub\nurlPrefix: {}\n\
                 filter:\n  failedNodes: {{}}  # a reason for each node\n\
                 prioritize: {{}}     # from 0 to 10 for each node\n",
                serde_json::Value::from(url.as_str())
            );
            let warning = Diagnostic::warning(message)
                .at(extender.span)
                .hint("no URL is ever contacted; a stub answers in the extender's place");
            problems.push(warning.fix("Add a stub", vec![Edit::AddDocuments { text }]));
        }
    }
    for stub in stubs {
        let url = stub.url_prefix;
        if config.extenders.iter().all(|it| it.url_prefix != url) {
            let message = format!(
                "no extender in the config has the urlPrefix {url}, so this stub is never asked"
            );
            problems.push(Diagnostic::warning(message).at(stub.span));
        }
    }
}
