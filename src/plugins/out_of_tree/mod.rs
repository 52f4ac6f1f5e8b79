//! Plugins from kubernetes-sigs/scheduler-plugins. They are written from that project's source, and
//! no recording checks them.

mod allocatable;
mod coscheduling;

use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::base::{Point, Span};
use crate::config::{PluginInfo, Provenance};
use crate::framework::AnyPlugin;
use crate::yaml::{Value, decode};

pub fn catalog() -> [PluginInfo; 2] {
    use Point::*;
    let plugin = |name: &str, points: &[Point], about: &str| PluginInfo {
        name: name.into(),
        points: points.iter().copied().collect(),
        about: format!(
            "{about} Written from the source of kubernetes-sigs/scheduler-plugins, and not checked against recordings."
        ),
        provenance: Provenance::OutOfTree,
    };
    [
        plugin(
            coscheduling::NAME,
            &[QueueSort, PreFilter, PostFilter, Reserve, Permit],
            "Binds the pods of a PodGroup together or not at all.",
        ),
        plugin(
            allocatable::NAME,
            &[Score],
            "Scores a node by its size, whatever runs on it.",
        ),
    ]
}

/// `None` if there is no such plugin, and `Err` if it refuses its arguments.
pub fn start(name: &str, args: &Json) -> Option<Result<Rc<dyn AnyPlugin>, String>> {
    Some(match name {
        coscheduling::NAME => read_args(args)
            .and_then(coscheduling::Coscheduling::new)
            .map(|plugin| Rc::new(plugin) as _),
        allocatable::NAME => read_args(args)
            .and_then(allocatable::Allocatable::new)
            .map(|plugin| Rc::new(plugin) as _),
        _ => return None,
    })
}

fn read_args<T: DeserializeOwned>(args: &Json) -> Result<T, String> {
    let report = |_: &str, field: &str| !matches!(field, "apiVersion" | "kind");
    let (args, unknown) = decode(&Value::from_json(args, Span::default()), report)
        .map_err(|error| error.to_diagnostic().message)?;
    unknown.first().map_or(Ok(args), |field| {
        Err(format!(
            "strict decoding error: unknown field {:?}",
            field.path
        ))
    })
}
