//! DeviceTaintRules: taints that an admin puts on devices, without changing their slices.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{DeviceId, DeviceSelector, DeviceTaint, Named};
use crate::base::{Span, Sym};
use crate::yaml::{DecodeError, Value, decode};

const KIND: &str = "DeviceTaintRule";

/// No [`super::Kind`]: a scenario's rules hold from its start to its end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DeviceTaintRule {
    pub metadata: Named,
    pub spec: DeviceTaintRuleSpec,
    #[serde(skip)]
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DeviceTaintRuleSpec {
    /// Without one, the scheduler taints every device, whatever the API's documentation says.
    pub device_selector: DeviceTaintSelector,
    pub taint: DeviceTaint,
}

/// An empty field selects all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DeviceTaintSelector {
    #[serde(skip_serializing_if = "str::is_empty")]
    driver: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pool: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    device: Sym,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub device_class_name: Sym,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub selectors: Vec<DeviceSelector>,
}

impl DeviceTaintSelector {
    /// By its driver, pool and name alone.
    pub fn names(&self, id: DeviceId) -> bool {
        let pairs = [
            (self.driver, id.driver),
            (self.pool, id.pool),
            (self.device, id.device),
        ];
        (pairs.iter()).all(|(wanted, name)| wanted.is_empty() || wanted == name)
    }
}

impl DeviceTaintRule {
    pub fn is_one(document: &Value) -> bool {
        let version = document.text_at("apiVersion");
        document.text_at("kind") == Some(KIND)
            && version.is_none_or(|it| it.starts_with("resource.k8s.io/"))
    }

    pub fn read(document: &Value) -> Result<Self, DecodeError> {
        Ok(Self {
            span: Some(document.span_of("metadata.name")),
            ..decode(document, |_, _| false)?.0
        })
    }

    /// If the document is a rule, the part of it that is read.
    pub fn kept_of(document: &Value) -> Option<serde_json::Value> {
        let Self { metadata, spec, .. } =
            Self::is_one(document).then(|| Self::read(document))?.ok()?;
        let version = document
            .text_at("apiVersion")
            .unwrap_or("resource.k8s.io/v1alpha3");
        Some(json!({"apiVersion": version, "kind": KIND, "metadata": metadata, "spec": spec}))
    }
}
