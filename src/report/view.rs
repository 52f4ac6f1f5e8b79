//! What the page draws. All of it can cross from the worker as plain data.

use serde::{Deserialize, Serialize};

use crate::analysis::{ExpectationView, Variations};
use crate::base::{Diagnostic, Point, SimTime, Span, Sym};
pub use crate::config::Origin;
use crate::trace::{AttemptDetail, Trace};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Analysis {
    /// Errors first. Warnings and notes travel with a report, and include what is not simulated.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if any diagnostic is an error.
    pub report: Option<Report>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub title: Option<String>,
    /// The Scenario's `description`: its question, its answer and what to try.
    pub description: Option<String>,
    /// The exact patch release that is reproduced, such as "1.34.3".
    pub kubernetes: String,
    pub node_count: u32,
    /// One sentence on the whole run.
    pub verdict: String,
    /// One sentence for each of `trace.pods`.
    pub pod_verdicts: Vec<String>,
    pub profiles: Vec<ProfileView>,
    /// Every plugin that the config could name, with what it decides.
    pub plugins: Vec<(Sym, String)>,
    /// The config as YAML that leaves nothing to the defaults.
    pub effective_config: String,
    pub expectations: Vec<ExpectationView>,
    pub trace: Trace,
    pub variations: Variations,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileView {
    pub scheduler_name: Sym,
    pub span: Option<Span>,
    /// Step 1: the release's default multiPoint list.
    pub defaults: Vec<EntryView>,
    /// Step 2: that list merged with the profile's own, with disabled entries left in place.
    pub merged: Vec<EntryView>,
    /// Step 3: each plugin spread over the points that it implements.
    pub rows: Vec<PluginRow>,
    /// Step 4: the call order at each point, indexed by `Point as usize`.
    pub order: Vec<Vec<EntryView>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EntryView {
    pub plugin: Sym,
    /// Set for plugins that score: in multiPoint lists and at Score.
    pub weight: Option<i64>,
    pub origin: Origin,
    /// The YAML entry that enabled, overrode or disabled it.
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PluginRow {
    pub plugin: Sym,
    /// One sentence on what it decides.
    pub about: String,
    /// A short badge for anything but a faithful in-tree plugin: "stand-in", "out-of-tree", …
    pub caveat: Option<String>,
    /// Its arguments after defaulting, as YAML, and where they were given.
    pub args: Option<String>,
    pub args_span: Option<Span>,
    /// One for each point that it implements.
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub point: Point,
    /// Its place in the call order, from 1. `None` if it does not run.
    pub place: Option<u32>,
    pub entry: EntryView,
}

/// One attempt under the lens. For a pod with no attempt, only `detail.calls` is filled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    /// One sentence on why the attempt ended as it did.
    pub verdict: String,
    pub detail: AttemptDetail,
    /// Where each of `detail.nodes` is written.
    pub node_spans: Vec<Option<Span>>,
}

/// The cluster once everything due at `time` has happened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClusterView {
    pub time: SimTime,
    pub nodes: Vec<NodeView>,
    /// `namespace/name` of the pods that are on no node.
    pub pending: Vec<Sym>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NodeView {
    pub name: Sym,
    pub span: Option<Span>,
    pub zone: Option<Sym>,
    pub unschedulable: bool,
    /// Such as `dedicated=gpu:NoSchedule`.
    pub taints: Vec<String>,
    /// cpu, memory and pods, then whatever else is requested or is an extended resource.
    pub usage: Vec<Usage>,
    pub pods: Vec<Resident>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub resource: Sym,
    /// Requested over allocatable. Above 1 if the input overcommits the node.
    pub fraction: f64,
    /// Such as "1500m of 4".
    pub text: String,
    /// The last part of `text`.
    pub allocatable: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Resident {
    /// `namespace/name`.
    pub name: Sym,
    pub span: Option<Span>,
    pub state: Residence,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Residence {
    /// It came with a `nodeName`.
    Running,
    /// Bound during this run.
    Scheduled,
    /// Holding its room while it waits at Permit or PreBind.
    Assumed,
    /// Not on the node yet: room is held for it while its victims leave.
    Nominated,
    Terminating,
}
