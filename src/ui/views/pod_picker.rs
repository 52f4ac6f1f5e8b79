//! Picks the pod and the attempt that a view is about.

use std::sync::Arc;

use leptos::prelude::*;

use crate::report::Report;
use crate::trace::{Attempt, Outcome, PodTrace, Stage};
use crate::ui::picker::{picker, plain};
use crate::ui::state::Workspace;
use crate::ui::widgets::{choice, counted, cut_in_the_middle, short_name, sign, without_namespace};

/// More pods than this go into a searchable menu.
const SIDE_BY_SIDE: usize = 4;

pub fn pod_picker(report: Arc<Report>) -> AnyView {
    let workspace = Workspace::get();
    let selection = workspace.selection;
    let (count, report) = (report.trace.pods.len(), StoredValue::new(report));
    let chosen = Memo::new(move |_| selection.attempt.get().map_or(0, |it| it.0).min(count - 1));
    let choose = move |index: usize| {
        let pod = &report.read_value().trace.pods[index];
        selection.choose_pod(pod.name, None);
        workspace.reveal(pod.span);
    };
    let pod = move |index: usize| {
        let content = pod_label(&report.read_value().trace.pods[index]);
        choice(
            "pod",
            move || chosen.get() == index,
            move || choose(index),
            content,
        )
    };
    let all = move || {
        let report = report.read_value();
        let pods = report.trace.pods.iter();
        pods.map(|it| (short_name(it.name).to_owned(), placement(it)))
            .collect()
    };
    let pods = match count <= SIDE_BY_SIDE {
        true => Vec::from_iter((0..count).map(pod)).into_any(),
        false => view! {
            {move || pod(chosen.get())}
            {picker("Pick another pod", || None, all, choose)}
            <small>{counted(count, "pod")}</small>
        }
        .into_any(),
    };
    view! {
        <nav class="pods" aria-label="Pods">
            {pods}
            {move || attempt_picker(report.get_value(), chosen.get())}
        </nav>
    }
    .into_any()
}

fn pod_label(pod: &PodTrace) -> AnyView {
    let mark = match pod.node {
        Some(_) => sign("good", "✓", "Scheduled"),
        None => sign("warn", "…", "Not scheduled"),
    };
    view! {
        {mark}
        <strong title=pod.name.as_str()>{cut_in_the_middle(without_namespace(pod.name))}</strong>
        <small>{placement(pod)}</small>
    }
    .into_any()
}

fn placement(pod: &PodTrace) -> String {
    let tied = pod.attempts.last().is_some_and(|it| it.tied_nodes > 1);
    match (pod.node, pod.lane.last().map(|it| it.1)) {
        (Some(node), Some(Stage::Deleted)) => format!("{node}, then deleted"),
        (Some(node), _) if tied => format!("{node} (a tie)"),
        (Some(node), _) => node.to_string(),
        (None, Some(Stage::Deleted)) => "Deleted".into(),
        (None, Some(Stage::Gated)) => "Pending (gated)".into(),
        (None, Some(Stage::Ignored)) => "Pending (not tried)".into(),
        (None, _) => "Pending".into(),
    }
}

/// An attempt's tone, glyph and meaning.
pub fn outcome_sign(attempt: &Attempt) -> (&'static str, &'static str, &'static str) {
    match attempt.outcome {
        Outcome::Bound => ("good", "✓", "bound"),
        Outcome::Waiting => ("info", "…", "waiting"),
        Outcome::Rejected if !attempt.victims.is_empty() => ("warn", "P", "rejected, and preempts"),
        Outcome::Rejected => ("bad", "✕", "rejected"),
        Outcome::Error => ("bad", "!", "error"),
    }
}

fn attempt_picker(report: Arc<Report>, pod: usize) -> Option<AnyView> {
    let Workspace {
        engine, selection, ..
    } = Workspace::get();
    let (name, count) = (
        report.trace.pods[pod].name,
        report.trace.pods[pod].attempts.len(),
    );
    let report = StoredValue::new(report);
    let words = move |index: usize| {
        let report = report.read_value();
        let (traced, folds) = (&report.trace.pods[pod], engine.folds.read_value());
        let (attempt, all) = (traced.attempts.get(index)?, folds.attempts(pod, traced));
        let (number, outcome) = (folds.number(pod, index), outcome_sign(attempt).2);
        let repeats = match folds.before(pod, index) {
            0 => String::new(),
            left_out => format!(", like the {left_out} before"),
        };
        Some(format!(
            "Attempt {number} of {all}, at {}: {outcome}{repeats}",
            attempt.time
        ))
    };
    let current = move || words(selection.attempt.get()?.1);
    let all = move || plain((0..count).filter_map(words));
    let choose = move |index| selection.choose_pod(name, Some(index));
    (count > 1).then(|| picker("Attempts", current, all, choose))
}
