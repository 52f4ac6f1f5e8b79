//! The messages between the page and its worker. Each has a serial number, which a reply repeats.
//!
//! The worker does one job at a time, and a new one takes the place of one that is unfinished.
//! `Find` and `Open` are no jobs: they are answered at once, beside any.

use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use crate::base::{Fix, Progress, SimTime, SourceFile, Span, Sym};
use crate::explain::{Analysis, ClusterView, Fixes, Inspection, ProfileChange};
use crate::scenario::dump::Listed;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// The `File` of each dump travels beside the message.
    Run(Vec<SourceFile>, Vec<Attachment>),
    Inspect(Subject),
    Cluster(SimTime),
    Redact(Vec<SourceFile>),
    Fixes {
        pod: usize,
    },
    Configure(ProfileChange),
    Find(String),
    Open(Span),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    /// Never used for another file, so the worker reads each dump once.
    pub id: u32,
    /// Whether the editors are still to be given the dump's config, Scenario and the like.
    pub is_new: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub pod: usize,
    pub attempt: usize,
    /// A node that is to have its figures, whatever its rank.
    pub focus: Option<Sym>,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Sent once, unasked. A request posted before it would be lost.
    Ready,
    /// The job goes on.
    Busy(Progress),
    /// With the milliseconds that reading and running took.
    Ran(Box<Analysis>, u32),
    /// In place of `Ran`, from the engine that has no CEL.
    NeedsFullEngine,
    /// In place of `Ran`: documents from new dumps that belong in the editors.
    Adopt(String),
    Inspected(Subject, Option<Box<Inspection>>),
    Cluster(Option<ClusterView>),
    /// The files and what was left out of them, or why they cannot be shared.
    Redacted(Result<(Vec<SourceFile>, Option<String>), String>),
    Fixes(usize, Fixes),
    Configured(Option<Fix>),
    Found(Found),
    Opened(Option<Opened>),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Found {
    pub objects: usize,
    pub matches: usize,
    /// The first of the matches.
    pub rows: Vec<Listed>,
}

/// One object of a dump.
#[derive(Clone, Serialize, Deserialize)]
pub struct Opened {
    pub span: Span,
    pub text: String,
    /// Where the copy that has taken its place is written, if there is one.
    pub copy: Option<Span>,
}

pub fn encode(serial: u32, message: &impl Serialize, files: &[File]) -> JsValue {
    let bytes = postcard::to_allocvec(&(serial, message)).expect("messages are plain data");
    let parts = Array::of1(&Uint8Array::from(&bytes[..]));
    files.iter().for_each(|file| _ = parts.push(file));
    parts.into()
}

pub fn decode<T: DeserializeOwned>(message: JsValue) -> (u32, T, Vec<File>) {
    let parts: Array = message.unchecked_into();
    let bytes = parts.shift().unchecked_into::<Uint8Array>().to_vec();
    let (serial, message) =
        postcard::from_bytes(&bytes).expect("the page and the worker are built together");
    (
        serial,
        message,
        parts.iter().map(JsCast::unchecked_into).collect(),
    )
}
