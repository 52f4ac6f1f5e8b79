//! What an expression gave, in plain Rust.

use cel::common::types::{CelBool, CelDouble, CelInt, CelList, CelMap, CelString, CelUInt};
use cel::common::value::Val;
use serde_json::Value as Json;

use super::library::quantity::CelQuantity;
use super::library::semver::CelSemver;
use super::record::Record;
use crate::base::Order;

pub(super) const STATUS_KEY: &str = "@status";

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// The result of a function such as `unschedulable("…")`: its name and arguments.
    Status(String, Vec<Json>),
    /// A list with a status in it.
    Several(Vec<Reply>),
    Data(Json),
}

impl Reply {
    pub(super) fn new(value: &dyn Val) -> Self {
        Self::from_json(to_json(value))
    }

    fn from_json(mut json: Json) -> Self {
        let is_status = |json: &Json| json[STATUS_KEY].is_string();
        match json {
            Json::Array(items) if items.iter().any(is_status) => {
                Self::Several(items.into_iter().map(Self::from_json).collect())
            }
            Json::Object(_) if is_status(&json) => {
                let args = if let Json::Array(args) = json["args"].take() {
                    args
                } else {
                    Vec::new()
                };
                Self::Status(
                    json[STATUS_KEY].as_str().unwrap_or_default().to_owned(),
                    args,
                )
            }
            data => Self::Data(data),
        }
    }
}

impl std::fmt::Display for Reply {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Status(name, _) => write!(f, "{name}(…)"),
            Self::Several(_) => f.write_str("a list of answers"),
            Self::Data(Json::String(text)) => write!(f, "{text:.200}"),
            Self::Data(json) => write!(f, "{:.200}", json.to_string()),
        }
    }
}

fn to_json(value: &dyn Val) -> Json {
    if let Some(list) = value.downcast_ref::<CelList>() {
        return list
            .inner()
            .iter()
            .map(|item| to_json(item.as_ref()))
            .collect();
    }
    if let Some(record) = value.downcast_ref::<Record>() {
        let key = |key: &dyn Val| to_json(key).as_str().unwrap_or_default().to_owned();
        let entries = record.entries();
        return Json::from_iter(entries.map(|(name, item)| (key(name), to_json(item))));
    }
    if let Some(CelQuantity(amount)) = value.downcast_ref() {
        return amount.to_string().into();
    }
    if let Some(CelSemver(version)) = value.downcast_ref() {
        return version.to_string().into();
    }
    if let Some(map) = value.downcast_ref::<CelMap>() {
        let key = |key: Json| key.as_str().map_or_else(|| key.to_string(), str::to_owned);
        let mut entries: Vec<_> = map
            .inner()
            .iter()
            .map(|(name, item)| (key(to_json(name.inner())), to_json(item.as_ref())))
            .collect();
        entries.order_by(|a, b| a.0.cmp(&b.0));
        return entries.into_iter().collect();
    }
    None.or(value
        .downcast_ref::<CelBool>()
        .map(|value| Json::from(*value.inner())))
        .or(value
            .downcast_ref::<CelInt>()
            .map(|value| Json::from(*value.inner())))
        .or(value
            .downcast_ref::<CelUInt>()
            .map(|value| Json::from(*value.inner())))
        .or(value
            .downcast_ref::<CelDouble>()
            .map(|value| Json::from(*value.inner())))
        .or(value
            .downcast_ref::<CelString>()
            .map(|value| Json::from(value.inner())))
        .unwrap_or_default()
}
