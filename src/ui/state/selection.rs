//! What is being looked at: the names in a link's view, resolved against the latest report.

use std::sync::Arc;

use leptos::prelude::*;

use super::tab::Tab;
use crate::analysis::Question;
use crate::base::{SimTime, Sym};
use crate::report::Report;
use crate::share::link::View;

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

/// With no pod to schedule, someone who has written a config came for that.
fn is_about_its_nodes(report: &Report) -> bool {
    let has_config = report.profiles.iter().any(|it| it.span.is_some());
    report.node_count >= if has_config { NODES_OF_A_DUMP } else { 1 }
}

fn first_tab(report: &Report, names_a_pod: bool) -> Tab {
    match () {
        () if report.variations.has_other_side || report.variations.headroom.is_some() => {
            Tab::Compare
        }
        () if needs_triage(report) && !names_a_pod => Tab::Triage,
        () if !report.trace.pods.is_empty() => Tab::Nodes,
        () if is_about_its_nodes(report) => Tab::Cluster,
        () => Tab::Profile,
    }
}

/// What the map's colours stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum Colouring {
    Fullness,
    Filter,
    Score,
}

impl Colouring {
    /// With the name that links hold, and the label.
    pub const ALL: [(Self, &str, &str); 3] = [
        (Self::Fullness, "fullness", "Fullness"),
        (Self::Filter, "filter", "Rejecting filter"),
        (Self::Score, "score", "Score"),
    ];
}

#[derive(Clone, Copy)]
pub struct Selection {
    pub view: RwSignal<View>,
    pub tab: Memo<Tab>,
    pub colouring: Memo<Colouring>,
    /// Indexes into the trace's pods and that pod's attempts.
    pub attempt: Memo<Option<(usize, usize)>>,
    pub node: Memo<Option<Sym>>,
    pub plugin: Memo<Option<Sym>>,
    pub time: Memo<SimTime>,
    /// These two take many runs, so they wait to be asked for, and no link holds them.
    pub maintenance: RwSignal<Option<Question>>,
    pub swept: RwSignal<Option<Sym>>,
    /// The plugin was picked in the profile's grid, and not in its picture.
    pub is_in_grid: RwSignal<bool>,
}

impl Selection {
    pub fn new(report: RwSignal<Option<Arc<Report>>>) -> Self {
        let view = RwSignal::new(View::default());
        let tab = Memo::new(move |_| {
            let view = view.read();
            let named = |tab: &Tab| view.tab.as_deref() == Some(tab.key());
            let first = || Some(first_tab(report.read().as_ref()?, view.pod.is_some()));
            Tab::ALL
                .into_iter()
                .find(named)
                .or_else(first)
                .unwrap_or(Tab::Nodes)
        });
        let colouring = Memo::new(move |_| {
            let has_pods = (report.read().as_ref()).is_some_and(|it| !it.trace.pods.is_empty());
            let named = Colouring::ALL
                .iter()
                .find(|it| view.read().step.as_deref() == Some(it.1));
            named
                .filter(|_| has_pods)
                .map_or(Colouring::Fullness, |it| it.0)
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
            colouring,
            attempt,
            node: Memo::new(move |_| view.read().node.as_deref().map(Sym::from)),
            plugin: Memo::new(move |_| view.read().plugin.as_deref().map(Sym::from)),
            time,
            maintenance: RwSignal::default(),
            swept: RwSignal::default(),
            is_in_grid: RwSignal::default(),
        }
    }

    pub fn show(self, tab: Tab) {
        self.view.write().tab = Some(tab.key().into());
    }

    pub fn choose_pod(self, pod: Sym, attempt: Option<usize>) {
        self.view.update(|view| {
            view.pod = Some(pod.to_string());
            view.attempt = attempt;
            view.node = None;
        });
    }

    /// Picks the plugin, or lets go of it if it is picked.
    pub fn toggle_plugin(self, plugin: Sym) {
        let mut view = self.view.write();
        view.plugin = (view.plugin.as_deref() != Some(&plugin)).then(|| plugin.to_string());
    }

    pub fn choose_node(self, node: Sym) {
        self.view.write().node = Some(node.to_string());
    }
}
