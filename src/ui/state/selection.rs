//! What is being looked at: the names in a link's view, resolved against the latest report.

use std::sync::Arc;

use leptos::prelude::*;

use crate::analysis::Question;
use crate::base::{SimTime, Sym};
use crate::report::Report;
use crate::share::link::View;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Triage,
    Nodes,
    Calls,
    Describe,
    Profile,
    Timeline,
    Cluster,
    Compare,
    Maintenance,
    Capacity,
    Devices,
}

impl Tab {
    pub const ALL: [Tab; 11] = [
        Tab::Triage,
        Tab::Nodes,
        Tab::Devices,
        Tab::Calls,
        Tab::Describe,
        Tab::Profile,
        Tab::Timeline,
        Tab::Cluster,
        Tab::Compare,
        Tab::Maintenance,
        Tab::Capacity,
    ];

    /// The name that links hold, which never changes, and the label.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Tab::Triage => ("triage", "Triage"),
            Tab::Maintenance => ("maintenance", "Maintenance"),
            Tab::Capacity => ("capacity", "Capacity"),
            Tab::Devices => ("devices", "Devices"),
            Tab::Nodes => ("nodes", "Nodes"),
            Tab::Calls => ("calls", "Calls"),
            Tab::Describe => ("describe", "Describe"),
            Tab::Profile => ("profile", "Profile"),
            Tab::Timeline => ("timeline", "Timeline"),
            Tab::Cluster => ("cluster", "Cluster"),
            Tab::Compare => ("compare", "Compare"),
        }
    }

    pub fn is_about_one_pod(self) -> bool {
        matches!(self, Tab::Nodes | Tab::Calls | Tab::Describe)
    }
}

/// Few people type this many nodes.
const NODES_OF_A_DUMP: u32 = 10;

/// A toy's story is told better node by node, and so is that of one pod that someone has added.
fn needs_triage(report: &Report) -> bool {
    let pending = || report.trace.pods.iter().filter(|it| it.is_pending());
    let is_from_a_cluster = pending().any(|it| it.recorded_message.is_some());
    let is_large = report.node_count >= NODES_OF_A_DUMP && report.title.is_none();
    match pending().count() {
        0 | 1 => is_from_a_cluster && report.node_count > 1,
        _ => is_from_a_cluster || is_large,
    }
}

#[derive(Clone, Copy)]
pub struct Selection {
    pub view: RwSignal<View>,
    pub tab: Memo<Tab>,
    /// Indexes into the trace's pods and that pod's attempts.
    pub attempt: Memo<Option<(usize, usize)>>,
    pub node: Memo<Option<Sym>>,
    pub time: Memo<SimTime>,
    /// These two take many runs, so they wait to be asked for, and no link holds them.
    pub maintenance: RwSignal<Option<Question>>,
    pub swept: RwSignal<Option<Sym>>,
}

impl Selection {
    pub fn new(report: RwSignal<Option<Arc<Report>>>) -> Self {
        let view = RwSignal::new(View::default());
        let tab = Memo::new(move |_| {
            let named = |tab: &Tab| view.read().tab.as_deref() == Some(tab.names().0);
            let no_pods = (report.read().as_ref()).is_some_and(|it| it.trace.pods.is_empty());
            let compares = (report.read().as_ref())
                .is_some_and(|it| it.variations.has_other_side || it.variations.headroom.is_some());
            let needs_triage = report.read().as_deref().is_some_and(needs_triage);
            let default = match (compares, no_pods) {
                (true, _) => Tab::Compare,
                _ if needs_triage && view.read().pod.is_none() => Tab::Triage,
                (_, true) => Tab::Profile,
                _ => Tab::Nodes,
            };
            Tab::ALL.into_iter().find(named).unwrap_or(default)
        });
        let attempt = Memo::new(move |_| {
            let (report, view) = (report.get()?, view.read());
            let pods = &report.trace.pods;
            let named = |name: &String| pods.iter().position(|pod| pod.name == name.as_str());
            let pod = view.pod.as_ref().and_then(named).unwrap_or(0);
            let last = pods.get(pod)?.attempts.len().saturating_sub(1);
            // A preemption is the story of a pod's run, even though a later attempt binds it.
            let preempting = pods[pod]
                .attempts
                .iter()
                .position(|it| !it.victims.is_empty());
            Some((pod, view.attempt.or(preempting).unwrap_or(last).min(last)))
        });
        let time = Memo::new(move |_| {
            let end = report.get().map_or(SimTime::ZERO, |it| it.trace.ended_at);
            view.read().time_ms.map_or(end, |ms| SimTime(ms).min(end))
        });
        Self {
            view,
            tab,
            attempt,
            node: Memo::new(move |_| view.read().node.as_deref().map(Sym::from)),
            time,
            maintenance: RwSignal::default(),
            swept: RwSignal::default(),
        }
    }

    pub fn show(self, tab: Tab) {
        self.view.write().tab = Some(tab.names().0.into());
    }

    pub fn choose_pod(self, pod: Sym, attempt: Option<usize>) {
        self.view.update(|view| {
            view.pod = Some(pod.to_string());
            view.attempt = attempt;
            view.node = None;
        });
    }

    pub fn choose_node(self, node: Sym) {
        self.view.write().node = Some(node.to_string());
    }
}
