//! The messages between the page and its worker. Each has a serial number, which a reply repeats.
//!
//! The worker does one job at a time, and a new one takes the place of one that is unfinished.
//! `Find` and `Open` are answered at once, and do not interrupt the job.

use js_sys::{Array, Uint8Array};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::File;

use crate::analysis::{Answer, Fixes, Question};
use crate::base::{Fix, Progress, SimTime, SourceFile, Span, Sym};
use crate::load::dump::Listed;
use crate::load::evidence::Evidence;
use crate::picture::tiles::Tile;
use crate::report::{Analysis, ClusterView, Inspection};
use crate::scenario::ProfileChange;
use crate::trace::Folds;

#[derive(Serialize, Deserialize)]
pub enum Request {
    Run(Vec<SourceFile>, Option<Paste>),
    /// The files travel beside it.
    Unpack,
    Examine(Opening),
    Inspect(Subject),
    Cluster(SimTime),
    Redact(Vec<SourceFile>),
    /// The `Choices` as JSON, since a view leaves out fields and this format cannot.
    Prepare(Vec<SourceFile>, String),
    Fixes {
        pod: usize,
    },
    Ask(Question),
    Configure(ProfileChange),
    Find(String),
    Open(Span),
}

/// Text that has just come into an editor at once, and that may be no YAML.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Paste {
    pub span: Span,
    /// The editors held an example, which has nothing to do with someone's own cluster.
    pub is_into_an_example: bool,
}

/// The editors, with a paste turned into objects.
#[derive(Serialize, Deserialize)]
pub struct Rewritten {
    pub files: Vec<SourceFile>,
    pub summary: String,
}

/// A dump, which travels beside a request. Its id is never used for another file, so the worker
/// reads each dump once.
pub type DumpFile = (u32, File);

/// Files that are being opened, and the work that is open.
#[derive(Default, Serialize, Deserialize)]
pub struct Opening {
    /// The files that are small enough for the editors.
    pub texts: Vec<SourceFile>,
    /// Each file has the name of a dump that the work needs and lacks.
    pub are_missing_dumps: bool,
    /// The editors, or nothing if there is no work in them.
    pub work: Vec<SourceFile>,
    pub as_opened: Vec<SourceFile>,
    /// For each dump that the work names.
    pub work_dumps: Vec<Option<Fingerprint>>,
}

/// What tells one cluster from another. Saved work holds it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    /// `Kind/uid/name` of the kube-system namespace and of some nodes.
    pub marks: Vec<String>,
    pub has_pods: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Examined {
    /// The editors as the files alone would fill them.
    pub alone: Vec<SourceFile>,
    /// The dumps' configs, Scenario and the like, which belong in the editors.
    pub other_documents: String,
    /// One for each dump.
    pub fingerprints: Vec<Fingerprint>,
    pub advice: Advice,
    /// What was read from files that were no YAML. Empty if they all were.
    pub summary: String,
}

#[derive(Serialize, Deserialize)]
pub enum Advice {
    /// There are no edits to keep.
    StartAnew,
    /// There are edits, but they are to another cluster.
    OtherCluster,
    /// The files are the dumps that the work lacks.
    Reattach {
        is_verified: bool,
    },
    Ask(Offer),
}

/// The alternative to starting anew.
#[derive(Clone, Serialize, Deserialize)]
pub struct Offer {
    pub relation: Relation,
    /// The editors, if it is accepted.
    pub merged: Vec<SourceFile>,
    /// The editors, if the files are manifests and are applied to the work's cluster instead.
    pub applied: Option<Vec<SourceFile>>,
    /// Names of the work's objects.
    pub kept: Vec<String>,
    pub replaced: Vec<String>,
    pub brings_the_cluster: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Relation {
    /// A config or manifests for the work's cluster, or a cluster for its config.
    Addition,
    FreshCopy,
    /// A cluster, for work that does not know its own.
    Unverified,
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
    /// The job goes on, and has this much of its answer.
    SoFar(Question, Box<Answer>),
    Ran(Box<Analysis>, Besides),
    /// In place of a run.
    Read(Rewritten),
    /// The files travel beside it.
    Unpacked(Result<(), String>, #[serde(skip)] Vec<DumpFile>),
    Examined(Examined),
    Inspected(Subject, Option<Box<Inspection>>),
    Cluster(Option<(ClusterView, Vec<Tile>)>),
    /// The files and what was left out of them, or why they cannot be shared.
    Redacted(Result<(Vec<SourceFile>, Option<String>), String>),
    /// `Prepared` as JSON, or why there is none.
    Prepared(Result<String, String>),
    Fixes(usize, Fixes),
    Answered(Question, Result<Box<Answer>, String>),
    Configured(Result<Fix, String>),
    Found(Found),
    Opened(Option<Opened>),
}

/// What the page needs of a run beside its analysis.
#[derive(Serialize, Deserialize)]
pub struct Besides {
    pub evidence: Option<Evidence>,
    pub has_devices: bool,
    pub(crate) folds: Folds,
    pub tiles: Tiles,
    /// How long reading and running took.
    pub ms: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Tiles {
    pub at_the_end: Vec<Tile>,
    pub before_what_if: Option<Vec<Tile>>,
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

pub fn encode(serial: u32, message: &impl Serialize, dumps: &[DumpFile]) -> JsValue {
    let ids: Vec<_> = dumps.iter().map(|(id, _)| id).collect();
    let bytes = postcard::to_allocvec(&(serial, message, ids)).expect("messages are plain data");
    let parts = Array::of1(&Uint8Array::from(&bytes[..]));
    dumps.iter().for_each(|(_, file)| _ = parts.push(file));
    parts.into()
}

pub fn decode<T: DeserializeOwned>(message: JsValue) -> (u32, T, Vec<DumpFile>) {
    let parts: Array = message.unchecked_into();
    let bytes = parts.shift().unchecked_into::<Uint8Array>().to_vec();
    let (serial, message, ids): (_, _, Vec<u32>) =
        postcard::from_bytes(&bytes).expect("the page and the worker are built together");
    let files = parts.iter().map(JsCast::unchecked_into);
    (serial, message, ids.into_iter().zip(files).collect())
}
