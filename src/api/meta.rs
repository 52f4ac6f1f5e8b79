//! What every object has.

use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::{Labels, SymMap};
use crate::base::{Order, SimTime, Span, Sym};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectMeta {
    pub name: Sym,
    pub generate_name: Sym,
    /// Empty for objects that are not namespaced.
    pub namespace: Sym,
    pub uid: String,
    pub labels: Labels,
    pub annotations: SymMap<String>,
    pub owner_references: Vec<OwnerReference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub creation_timestamp: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_timestamp: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_grace_period_seconds: Option<i64>,
    /// Where the name is written.
    #[serde(skip)]
    pub span: Option<Span>,
}

/// In a link, this stands for the annotations that were left out. Its value is `x` and the
/// hexadecimal [`ObjectMeta::annotations_digest`] of the original.
pub(crate) const ANNOTATIONS_DIGEST: &str = "schedlab/annotations-digest";

/// Namespace and name.
pub type Key = (Sym, Sym);

impl ObjectMeta {
    pub fn key(&self) -> Key {
        (self.namespace, self.name)
    }

    /// `namespace/name`, or the name alone.
    pub fn full_name(&self) -> String {
        if self.namespace.is_empty() {
            self.name.to_string()
        } else {
            [&self.namespace, "/", &self.name].concat()
        }
    }

    pub fn label(&self, key: Sym) -> Option<Sym> {
        self.labels.get(key).copied()
    }

    pub fn annotation(&self, key: Sym) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    /// Equal for equal annotations. A pod template's hash goes on from here.
    pub(crate) fn annotations_digest(&self) -> u32 {
        let given = self.annotation(ANNOTATIONS_DIGEST.into());
        if let Some(digest) = given.and_then(|it| u32::from_str_radix(it.get(1..)?, 16).ok()) {
            return digest;
        }
        let set = self.annotations.iter().filter(|(_, text)| !text.is_empty());
        let field = |(key, text): (Sym, &String)| {
            format!(".metadata.annotations.{key}={}", serde_json::json!(text))
        };
        hash_fields(FNV_OFFSET_BASIS, set.map(field).collect())
    }

    /// Makes a pod template a new one, so that it is rolled out, and changes nothing else.
    pub(crate) fn renew_digest(&mut self) {
        let digest = hash_fields(self.annotations_digest(), vec!["renewed".to_owned()]);
        (self.annotations).insert(ANNOTATIONS_DIGEST.into(), format!("x{digest:08x}"));
    }

    pub fn controller(&self) -> Option<&OwnerReference> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    /// Whether this comes from a cluster, where it has been through admission already.
    pub fn is_stored(&self) -> bool {
        !self.uid.is_empty() && self.creation_timestamp.is_some()
    }

    pub fn is_terminating(&self) -> bool {
        self.deletion_timestamp.is_some()
    }
}

const FNV_OFFSET_BASIS: u32 = 0x811c_9dc5;

/// FNV-1a of the fields in their sorted order, going on from `hash`.
pub(crate) fn hash_fields(hash: u32, mut fields: Vec<String>) -> u32 {
    fields.order();
    (fields.concat().bytes()).fold(hash, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    pub api_version: Sym,
    pub kind: Sym,
    pub name: Sym,
    pub uid: Sym,
    pub controller: bool,
}

/// Seconds since 1970.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// The start of every run: 2200-01-01, which is after all that a dump can hold.
    const RUN_START: i64 = 7_258_118_400;

    pub(crate) fn in_run(time: SimTime) -> Self {
        Self(Self::RUN_START + (time.0 / 1000) as i64)
    }

    /// `None` for a time before the run.
    pub(crate) fn time_in_run(self) -> Option<SimTime> {
        let seconds = u64::try_from(self.0 - Self::RUN_START).ok()?;
        Some(SimTime::from_seconds(seconds))
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let moment = OffsetDateTime::from_unix_timestamp(self.0).map_err(S::Error::custom)?;
        moment
            .format(&Rfc3339)
            .map_err(S::Error::custom)?
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Timestamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        OffsetDateTime::parse(&text, &Rfc3339)
            .map(|moment| Self(moment.unix_timestamp()))
            .map_err(|_| {
                D::Error::custom(format!("{text:?} is not a time like 2025-01-31T09:00:00Z"))
            })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    pub r#type: Sym,
    pub status: Sym,
    pub reason: Sym,
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Namespace {
    pub metadata: ObjectMeta,
}
