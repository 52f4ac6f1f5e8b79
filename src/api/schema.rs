//! The fields and values that a document may have. `schema.json` is the one list of them: the
//! lints read it here, and the page's editors read it for completion and help.
//!
//! - `kinds` gives the shape of each kind of document. Any other kind has the shape `Object`.
//! - `shapes` gives each field its help, and then the shape of its value or the values it can have.
//! - `otherFields` names the rest of a shape's fields. Only a shape that is listed there is
//!   complete.

use std::sync::LazyLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde_json::Value as Json;

pub(crate) struct Shape {
    pub fields: IndexMap<&'static str, Field, FxBuildHasher>,
    /// Whether Kubernetes has no field beyond these.
    pub is_complete: bool,
}

pub(crate) enum Field {
    /// A map, or a list of maps, with the shape of this name.
    Shape(&'static str),
    /// A map with the shape that is named after the plugin beside it.
    PluginArgs,
    OneOf(Vec<&'static str>),
    Any,
}

static SCHEMA: LazyLock<Json> =
    LazyLock::new(|| serde_json::from_str(include_str!("schema.json")).unwrap_or_default());

static KINDS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let kinds = entries(&SCHEMA["kinds"]);
    kinds
        .filter_map(|(kind, shape)| Some((kind, shape.as_str()?)))
        .collect()
});

static SHAPES: LazyLock<FxHashMap<&str, Shape>> = LazyLock::new(|| {
    let shape = |(name, fields)| {
        let others = SCHEMA["otherFields"][name].as_str();
        let unexplained = others.into_iter().flat_map(str::split_whitespace);
        let fields = entries(fields)
            .map(|(key, field)| (key, Field::of(&field[1])))
            .chain(unexplained.map(|key| (key, Field::Any)));
        let shape = Shape {
            fields: fields.collect(),
            is_complete: others.is_some(),
        };
        (name, shape)
    };
    entries(&SCHEMA["shapes"]).map(shape).collect()
});

fn entries(map: &Json) -> impl Iterator<Item = (&str, &Json)> {
    let entries = map.as_object().into_iter().flatten();
    entries.map(|(key, value)| (key.as_str(), value))
}

impl Shape {
    pub fn is_field_of_any(name: &str) -> bool {
        SHAPES.values().any(|shape| shape.fields.contains_key(name))
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        SHAPES.get(name)
    }

    pub fn of_kind(kind: &str) -> Option<&'static Self> {
        Self::named(KINDS.get(kind).unwrap_or(&"Object"))
    }
}

impl Field {
    fn of(inner: &'static Json) -> Self {
        match inner {
            Json::String(name) if name == "PluginArgs" => Self::PluginArgs,
            Json::String(name) => Self::Shape(name),
            Json::Array(values) if values[0] != "true" => {
                Self::OneOf(values.iter().filter_map(Json::as_str).collect())
            }
            _ => Self::Any,
        }
    }
}
