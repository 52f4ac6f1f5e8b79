//! The messages between the page and its worker. Each request gets exactly one reply.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use crate::base::{Fix, SimTime, SourceFile};
use crate::explain::{Analysis, ClusterView, Fixes, Inspection, ProfileChange};

#[derive(Serialize, Deserialize)]
pub enum Request {
    Run(Vec<SourceFile>),
    Inspect { pod: usize, attempt: usize },
    Cluster(SimTime),
    Redact(Vec<SourceFile>),
    Fixes { pod: usize },
    Configure(ProfileChange),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Sent once, unasked. A request posted before it would be lost.
    Ready,
    Ran(Box<Analysis>),
    Inspected(Option<Box<Inspection>>),
    Cluster(Option<ClusterView>),
    /// The files and what was left out of them, or why they cannot be shared.
    Redacted(Result<(Vec<SourceFile>, Option<String>), String>),
    Fixes(usize, Fixes),
    Configured(Option<Fix>),
}

pub fn encode(message: &impl Serialize) -> JsValue {
    // A score can be any i64, which a JavaScript number cannot hold.
    let serializer =
        serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true);
    message
        .serialize(&serializer)
        .expect("messages are plain data")
}

pub fn decode<T: DeserializeOwned>(message: JsValue) -> T {
    serde_wasm_bindgen::from_value(message).expect("the page and the worker are built together")
}
