//! Reads the `Comparison` and `WhatIf` documents, and what all of schedlab's own kinds share.

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::base::Diagnostic;
use crate::config::API_VERSION;
use crate::features::Release;
use crate::scenario::{DEFAULT_SEEDS, MAX_SEEDS, OtherSide, WhatIf};
use crate::yaml::{Data, Embedded, Oddity, Value, decode};

/// Decodes one of schedlab's own documents, where an unknown field is an error.
pub fn decode_strictly<T: serde::de::DeserializeOwned>(
    document: &Value,
    problems: &mut Vec<Diagnostic>,
) -> Option<T> {
    let report = |_: &str, field: &str| !matches!(field, "apiVersion" | "kind");
    let (decoded, unknown) = decode(document, report)
        .map_err(|error| problems.push(error.to_diagnostic()))
        .ok()?;
    problems.extend(
        unknown
            .iter()
            .filter(|field| field.oddity != Oddity::Overrides)
            .map(|field| {
                let what = if field.oddity == Oddity::Duplicate {
                    "duplicate"
                } else {
                    "unknown"
                };
                field.explain(Diagnostic::error(format!("{what} field {:?}", field.path)))
            }),
    );
    Some(decoded)
}

pub(super) fn read_release(
    version: &Value,
    source: &str,
    problems: &mut Vec<Diagnostic>,
) -> Release {
    // A bare 1.30 is the number 1.3, so it is read as it was typed.
    let text = version.text().unwrap_or(version.span.text_in(source));
    match Release::nearest(text) {
        Ok((release, exact)) => {
            problems.extend(
                (!exact).then(|| Diagnostic::warning(release.stands_in_for(text)).at(version.span)),
            );
            release
        }
        Err(message) => {
            problems.push(Diagnostic::error(message).at(version.span));
            Release::default()
        }
    }
}

impl WhatIf {
    pub fn read(document: &Value, problems: &mut Vec<Diagnostic>) -> Self {
        let mut what_if: Self = decode_strictly(document, problems).unwrap_or_default();
        what_if.span = Some(document.span_of("kind"));
        what_if
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ComparisonShape {
    kubernetes: IgnoredAny,
    feature_gates: IgnoredAny,
    config: IgnoredAny,
    seeds: Option<i64>,
}

impl OtherSide {
    /// `source` is the text of the document's file.
    pub fn read(document: &Value, source: &str, problems: &mut Vec<Diagnostic>) -> Self {
        let seeds = decode_strictly::<ComparisonShape>(document, problems)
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
