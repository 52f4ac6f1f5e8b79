//! What there is to choose from: a scenario's objects and its own documents, as links hold them.

use serde_json::{Value as Json, json};

use super::compact::compact;
use super::excerpt::{Part, Role};
use crate::analysis::Input;
use crate::api::{Kind, Object};
use crate::base::{Diagnostic, Span};
use crate::config::CONFIG_KIND;
use crate::load::kinds::keep_own_words;
use crate::load::{apply, dump};
use crate::scenario::Scenario;
use crate::share::allowlist::Allowlist;
use crate::share::redact::not_understood;
use crate::yaml::{Value, read_as_written};

/// These always stay, since the result may carry a warning for their sake.
const SETTINGS: [&str; 4] = [CONFIG_KIND, "Plugin", "ExtenderStub", "PartialDump"];

pub(super) struct Source<'a> {
    /// Without the stand-ins for what a dump lacks, which loading makes again, with its warning.
    pub objects: Vec<&'a Object>,
    /// The Scenario comes first. Its events, and the manifests to apply, are parts of their own.
    pub documents: Vec<Part>,
    allowlist: Allowlist,
}

impl<'a> Source<'a> {
    pub fn read(input: &Input, scenario: &'a Scenario) -> Result<Self, Diagnostic> {
        let what_if = scenario.what_if.as_ref();
        let objects = what_if.map_or(&scenario.objects[..], |it| {
            it.objects_before(&scenario.objects)
        });
        let header = json!({"apiVersion": "schedlab/v1", "kind": "Scenario"});
        let mut source = Self {
            objects: (objects.iter().filter(|it| it.metadata().span.is_some())).collect(),
            documents: vec![Part::document(header, Role::Subject)],
            allowlist: Allowlist::default(),
        };
        source.allowlist.applied = what_if.map(|it| it.restarts.clone()).unwrap_or_default();
        let has_events = !scenario.header.events.is_empty();
        for object in objects
            .iter()
            .filter(|it| has_events && it.workload().is_some())
        {
            let json = object.to_json();
            let value = Value::from_json(&json, Span::default());
            (source.allowlist.annotations).collect_from(object.kind().name(), &value);
        }
        let others = input
            .files
            .iter()
            .map(|it| source.other_documents(&it.text));
        let others: Vec<_> = others.collect();
        for (text, documents) in others {
            for (document, kind) in documents {
                let kept = source.allowlist.document(&document, kind.as_deref(), &text);
                let kept = kept.map_err(|error| not_understood(error, false))?;
                kept.into_iter().for_each(|json| source.add(json));
            }
        }
        Ok(source)
    }

    /// Those that are no API objects, with the text that they were read from.
    fn other_documents(&mut self, text: &str) -> (String, Vec<(Value<'static>, Option<String>)>) {
        let mut read = |text: &str| {
            let mut found = Vec::new();
            let parsed = read_as_written(text, 0, &mut |mut document, implied_kind| {
                let kind = document.text_at("kind").or(implied_kind);
                if kind.is_none_or(|it| Kind::parse(it, document.text_at("apiVersion")).is_none()) {
                    keep_own_words(&mut document, text);
                    self.allowlist.expressions.collect_from(&document);
                    found.push((document.into_owned(), implied_kind.map(str::to_owned)));
                }
            });
            let source = if found.is_empty() { "" } else { text };
            parsed.map(|()| (source.to_owned(), found))
        };
        (read(text).or_else(|_| read(&dump::parsable(text.to_owned())))).unwrap_or_default()
    }

    fn add(&mut self, json: Json) {
        let items = |field: &str| json[field].as_array().into_iter().flatten().cloned();
        match json["kind"].as_str().unwrap_or_default() {
            "Scenario" => {
                let events = items("events").map(|it| Part::document(it, Role::Event));
                self.documents.extend(events);
                self.documents[0] = Part::document(json, Role::Subject);
                for field in ["/metadata", "/title", "/description", "/events", "/expect"] {
                    self.documents[0].remove(field);
                }
            }
            apply::KIND => (self.documents)
                .extend(items("manifests").map(|it| Part::document(it, Role::Manifest))),
            "WhatIf" | "DeviceTaintRule" => self.documents.push(Part::document(json, Role::Other)),
            kind if SETTINGS.contains(&kind) => {
                self.documents.push(Part::document(json, Role::Subject))
            }
            _ => {}
        }
    }

    pub fn written(&mut self, object: &Object) -> Option<Json> {
        let json = compact(object);
        let value = Value::from_json(&json, Span::default());
        self.allowlist.document(&value, None, "").ok()?.pop()
    }
}
