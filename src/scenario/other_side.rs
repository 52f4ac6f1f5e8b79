//! The `Comparison` document: what side B has in place of the scenario's release and config.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::header::{decode_strictly, read_release};
use crate::api::Object;
use crate::base::{Diagnostic, SourceFile, Span};
use crate::config::API_VERSION;
use crate::features::Release;
use crate::yaml::{Data, Embedded, Value};

pub const KIND: &str = "Comparison";
pub const MAX_SEEDS: i64 = 50;
pub const DEFAULT_SEEDS: u32 = 5;

#[derive(Debug)]
pub struct OtherSide {
    pub release: Option<Release>,
    pub(super) config: Option<Value<'static>>,
    /// How many seeds each side is run with.
    pub seeds: u32,
    pub span: Span,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    kubernetes: IgnoredAny,
    config: IgnoredAny,
    seeds: Option<i64>,
}

impl OtherSide {
    pub(crate) fn has_own_config(&self) -> bool {
        self.config.is_some()
    }

    /// `source` is the text of the document's file.
    pub fn read(document: &Value, source: &str, problems: &mut Vec<Diagnostic>) -> Self {
        let seeds = decode_strictly::<Shape>(document, problems)
            .and_then(|shape| shape.seeds)
            .unwrap_or(DEFAULT_SEEDS.into());
        if !(1..=MAX_SEEDS).contains(&seeds) {
            problems.push(
                Diagnostic::error(format!("seeds must be from 1 to {MAX_SEEDS}"))
                    .at(document.span_of("seeds")),
            );
        }
        Self {
            release: document
                .get("kubernetes")
                .map(|version| read_release(version, source, problems)),
            config: document.get("config").and_then(|config| {
                read_config(config, source)
                    .map_err(|error| problems.push(error))
                    .ok()
            }),
            seeds: seeds as u32,
            span: document.span_of("kind"),
        }
    }
}

/// A config written in place or as a string. It needs no `apiVersion`, so `{}` is the defaults.
pub(crate) fn read_config(config: &Value, source: &str) -> Result<Value<'static>, Diagnostic> {
    let mut config = match config.text() {
        Some(text) => Embedded::new(text, config.span, source)
            .documents()?
            .pop()
            .unwrap_or_default()
            .into_owned(),
        None => config.clone().into_owned(),
    };
    if !matches!(config.data, Data::Map(_)) {
        let message = "config must be a KubeSchedulerConfiguration, or {} for the defaults";
        return Err(Diagnostic::error(message).at(config.span));
    }
    config.default_to("apiVersion", API_VERSION);
    Ok(config)
}

/// A warning if the nodes' newest kubelet is newer than every recorded release. If the user has
/// not `chosen` a release, also if that kubelet suggests another than the one `used`.
pub(super) fn check_kubelets(
    objects: &[Object],
    files: &[SourceFile],
    used: Release,
    chosen: bool,
) -> Option<Diagnostic> {
    let versions = (objects.iter().filter_map(Object::node))
        .map(|node| node.status.node_info.kubelet_version)
        .filter(|version| !version.is_empty());
    let version = versions.max_by_key(|version| Release::minor_of(version))?;
    let (nearest, _) = Release::nearest(&version).ok()?;
    let is_too_new = Release::NEWEST.is_older_than(&version);
    if !is_too_new && (chosen || nearest == used) {
        return None;
    }
    let mut warning = Diagnostic::warning(format!(
        "the nodes run kubelet {version}, but these are the answers of {}",
        used.patch_version()
    ));
    if is_too_new {
        warning = warning.hint(format!(
            "no release after {nearest} is simulated, and a newer scheduler may decide otherwise"
        ));
    }
    if !chosen && nearest != used {
        let edit = super::fields::set(files, "Scenario", "kubernetes", &format!("\"{nearest}\""));
        let hint = format!(
            "set kubernetes: \"{nearest}\" in the Scenario, or pass --kubernetes {nearest}"
        );
        warning = (warning.hint(hint)).fix(format!("Use {}", nearest.patch_version()), vec![edit]);
    }
    Some(warning)
}
