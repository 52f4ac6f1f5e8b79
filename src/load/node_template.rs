//! `NodeTemplate`: one short document that stands for many nodes.

use std::rc::Rc;

use serde::Deserialize;

use super::objects::decode_object;
use crate::api::{Kind, Object, hostname_label, zone_label};
use crate::base::limits::{MAX_TEMPLATE_NODES, TEMPLATE_NODE_BYTES};
use crate::base::{Diagnostic, Problem, Sym, footprint, sym};
use crate::yaml::{Data, Value, decode};

pub const KIND: &str = "NodeTemplate";

/// What a template has beside the fields of a Node.
#[derive(Deserialize)]
struct Spread {
    count: i32,
    #[serde(default)]
    zones: Vec<Sym>,
}

/// Other projects have a kind of this name too.
pub fn is_one(document: &Value) -> bool {
    document.text_at("kind") == Some(KIND)
        && document
            .text_at("apiVersion")
            .is_none_or(|version| version == "schedlab/v1")
}

/// The nodes `NAME-0`, `NAME-1` and so on, dealt to the zones in turn. `made` counts towards the
/// limit.
pub fn expand(document: &Value, made: &mut usize, problems: &mut Vec<Problem>) -> Vec<Object> {
    let spread = decode::<Spread>(document, |_, _| false);
    let Ok((Spread { count, zones }, _)) =
        spread.map_err(|error| problems.push(error.to_diagnostic().into()))
    else {
        return Vec::new();
    };
    let Some(count) = usize::try_from(count)
        .ok()
        .filter(|count| *made + count <= MAX_TEMPLATE_NODES)
    else {
        let message =
            format!("count: node templates make from 0 to {MAX_TEMPLATE_NODES} nodes in all");
        problems.push(
            Diagnostic::error(message)
                .at(document.span_of("count"))
                .into(),
        );
        return Vec::new();
    };
    let mut rest = document.clone();
    if let Data::Map(entries) = &mut rest.data {
        entries.retain(|entry| entry.key != "count" && entry.key != "zones");
    }
    let Some(Object::Node(model)) = decode_object(Kind::Node, &rest, true, problems) else {
        return Vec::new();
    };
    let weight = 1 + (footprint(&model) / TEMPLATE_NODE_BYTES) as usize;
    let room = (MAX_TEMPLATE_NODES - *made) / weight;
    if count > room {
        let message = format!("count: these nodes are so large that there is room for {room}");
        problems.push(
            Diagnostic::error(message)
                .at(document.span_of("count"))
                .into(),
        );
        return Vec::new();
    }
    *made += count * weight;
    let numbered = |index: usize| {
        let mut node = (*model).clone();
        let metadata = &mut node.metadata;
        let stem = Some(metadata.name).filter(|name| !name.is_empty());
        metadata.name = sym(&format!(
            "{}-{index}",
            stem.unwrap_or(metadata.generate_name)
        ));
        metadata.labels.insert(hostname_label(), metadata.name);
        if !zones.is_empty() {
            metadata
                .labels
                .insert(zone_label(), zones[index % zones.len()]);
        }
        Object::Node(Rc::new(node))
    };
    (0..count).map(numbered).collect()
}
