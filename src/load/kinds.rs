//! The kinds of document that are no API objects: schedlab's own, and those that are only counted.

use std::collections::BTreeMap;

use super::pools::NodePool;
use super::wrappers::{embedded_configs, printed_config};
use super::{evidence, other_workloads, partial};
use crate::api::{DeviceTaintRule, Kind};
use crate::base::{Diagnostic, Span, nearest};
use crate::config::{CONFIG_KIND, Catalog, Written};
use crate::yaml::Value;

pub(crate) const OWN_KINDS: [&str; 12] = [
    "Apply",
    "Dump",
    CONFIG_KIND,
    "Scenario",
    "ExtenderStub",
    "Plugin",
    "NodeTemplate",
    "Comparison",
    "WhatIf",
    evidence::MESSAGE_KIND,
    evidence::SCORES_KIND,
    partial::KIND,
];

/// How many of each kind that scheduling does not read, and where the first is.
pub(super) type Ignored = BTreeMap<String, (usize, Span)>;

/// Kubernetes never reads schedlab's own kinds, so in them `n` is as good a name as any.
pub(crate) fn keep_own_words(document: &mut Value, source: &str) {
    match document.text_at("kind") {
        Some("ExtenderStub") => document.keep_keys_as_written(source),
        Some(kind) if OWN_KINDS.contains(&kind) && kind != CONFIG_KIND && kind != "Comparison" => {}
        _ => return,
    }
    document.keep_words_as_strings(source, None);
}

/// Counts a document of a kind that is not read, unless that kind is a mistake. A near miss of a
/// known kind is a typo, unless it is in an API group that may have kinds of its own.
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
    let meant = nearest(kind, known)
        .filter(|name| strsim::osa_distance(&name.to_lowercase(), &kind.to_lowercase()) <= 1);
    let is_word = kind
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let error =
        match meant.filter(|_| !version.contains('.') || version.starts_with("kubescheduler.")) {
            Some(name) => Diagnostic::error(format!(
                "no kind {kind:?} is registered for version {version:?}"
            ))
            .at(span)
            .correct_to(name),
            None if !is_word => Diagnostic::error(format!(
                "{kind:?} is not a kind: one has only ASCII letters and digits"
            )),
            None if version.starts_with("kubescheduler.") => {
                Written::wrong_kind_with(kind, version, &Catalog::built_in(Default::default()))
            }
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
                || !other_workloads::workloads_of(document).is_empty()
                || NodePool::read(document).is_some()
                || DeviceTaintRule::is_one(document)
        }
    }
}
