//! Reads the `featureGates` of a Scenario or a Comparison.

use crate::base::{Diagnostic, Problem};
use crate::features::GateSetting;
use crate::yaml::{Data, Value};

pub(super) fn read(document: &Value, problems: &mut Vec<Problem>) -> Vec<GateSetting> {
    let Some(gates) = document.get("featureGates") else {
        return Vec::new();
    };
    let malformed = |span| {
        let error = Diagnostic::error("featureGates maps each gate's name to true or false");
        error
            .at(span)
            .hint("such as {StorageCapacityScoring: true}")
    };
    if !matches!(gates.type_name(), "object" | "null") {
        problems.push(malformed(gates.span).into());
    }
    let mut settings = Vec::new();
    for entry in gates.entries() {
        let Data::Bool(on) = entry.value.data else {
            problems.push(malformed(entry.value.span).into());
            continue;
        };
        let setting = GateSetting {
            name: entry.key.to_string(),
            on,
            span: Some(entry.key_span),
        };
        match setting.misspelling() {
            Some(error) => problems.push(error.into()),
            None => settings.push(setting),
        }
    }
    settings
}
