//! The pod list, and the frame of the views that show one attempt of one pod.

use std::sync::Arc;

use leptos::prelude::*;

use super::{calls, curve, describe, funnel, preemption, reasons, scores, stepper};
use crate::report::{Report, text};
use crate::trace::{Attempt, Outcome, PodTrace, Stage};
use crate::ui::state::{Inspected, Tab, Workspace};
use crate::ui::widgets::{LongList, choice, counted, cut_in_the_middle, remark, short_name, sign};

/// With more pods than this, the list gets a search box.
const LISTED_AT_ONCE: usize = 11;

pub fn pod(report: Arc<Report>) -> AnyView {
    let Workspace {
        engine, selection, ..
    } = Workspace::get();
    if report.trace.pods.is_empty() {
        return remark(
            "No pod is waiting to be scheduled. Add one without spec.nodeName to the cluster.",
        );
    }
    let shown = move |draw: fn(Arc<Inspected>) -> AnyView| engine.inspected.get().map(draw);
    let body = move || match selection.tab.get() {
        Tab::Calls => shown(|it| (stepper::stepper(it.clone()), calls::calls(&it)).into_any()),
        Tab::Describe => shown(|it| describe::describe(&it)),
        _ => shown(|it| {
            let live = |draw: fn(&Inspected) -> AnyView| {
                let it = it.clone();
                (move || draw(&it)).into_any()
            };
            let mut parts = vec![
                live(reasons::causes_of_rejection),
                live(reasons::fixes),
                funnel::funnel(&it),
            ];
            if it
                .attempt()
                .is_some_and(|attempt| attempt.feasible_nodes > 0)
            {
                // Here a cause appears only once a node is picked in the funnel, so it goes below.
                parts.rotate_left(1);
            }
            parts.extend(preemption::preemption(&it));
            parts.extend(scores::scores(it.clone()));
            parts.extend(it.inspection.detail.curve.as_ref().map(curve::curve));
            parts.into_any()
        }),
    };
    let is_another = {
        let report = report.clone();
        move || {
            let shown = engine
                .inspected
                .get()
                .filter(|it| Arc::ptr_eq(&it.report, &report));
            shown.map(|it| (it.pod, it.attempt)) != selection.attempt.get()
        }
    };
    view! {
        <div class="pod-view">
            {pod_list(report.clone())}
            <div class="attempt" class:stale=is_another>
                {attempt_stepper(report)}
                {move || shown(|it| heading(&it))}
                {body}
                {move || shown(copy_button)}
            </div>
        </div>
    }
    .into_any()
}

fn pod_list(report: Arc<Report>) -> AnyView {
    let workspace = Workspace::get();
    let count = report.trace.pods.len();
    let search = RwSignal::new(String::new());
    let list = move || {
        let (report, wanted) = (report.clone(), search.read().to_lowercase());
        let matches = |pod: &PodTrace| {
            pod.name.contains(&wanted) || placement(pod).to_lowercase().contains(&wanted)
        };
        let found: Vec<usize> = (0..count)
            .filter(|&n| matches(&report.trace.pods[n]))
            .collect();
        let chosen = workspace.selection.attempt.get_untracked().map(|it| it.0);
        let start_at = found.iter().position(|&n| Some(n) == chosen).unwrap_or(0);
        let count = found.len();
        let row = move |n: usize| pod_row(workspace, &report, found[n]);
        view! { <LongList count row_px=46 rows=LISTED_AT_ONCE start_at row /> }
    };
    let search_box = (count > LISTED_AT_ONCE).then(|| {
        view! {
            <input type="search" aria-label="Find pods" placeholder="Pod, node or Pending"
                on:input=move |event| search.set(event_target_value(&event)) />
        }
    });
    view! {
        <nav class="pods" aria-label="Pods">
            <h3>{counted(count, "pod")}</h3>
            {search_box}
            {list}
        </nav>
    }
    .into_any()
}

fn pod_row(workspace: Workspace, report: &Report, index: usize) -> AnyView {
    let pod = &report.trace.pods[index];
    let (name, span) = (pod.name, pod.span);
    let mark = match pod.node {
        Some(_) => sign("good", "✓", "Scheduled"),
        None => sign("warn", "…", "Not scheduled"),
    };
    let selection = workspace.selection;
    let chosen = move || selection.attempt.get().is_some_and(|it| it.0 == index);
    let choose = move || {
        selection.choose_pod(name, None);
        workspace.reveal(span);
    };
    let (namespace, own_name) = match short_name(name).split_once('/') {
        Some((namespace, own_name)) => (Some(format!(" · {namespace}")), own_name),
        None => (None, short_name(name)),
    };
    let content = view! {
        {mark}
        <span title=format!("{name}\n{}", report.pod_verdicts[index])>
            <strong>{cut_in_the_middle(own_name)}</strong>
            <small>{placement(pod)} {namespace}</small>
        </span>
    };
    choice("pod", chosen, choose, content)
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

fn attempt_stepper(report: Arc<Report>) -> impl IntoView {
    let selection = Workspace::get().selection;
    let pod = Memo::new(move |_| selection.attempt.get().map_or(0, |it| it.0));
    let current = move || selection.attempt.get().map_or(0, |it| it.1);
    move || {
        let pod = report.trace.pods.get(pod.get())?;
        let (name, count) = (pod.name, pod.attempts.len());
        let attempts = pod.attempts.iter().enumerate();
        let options = attempts.map(|(n, attempt)| {
            let text = format!(
                "{} of {count}, at {}: {}",
                n + 1,
                attempt.time,
                outcome_sign(attempt).2
            );
            view! { <option value=n prop:selected=move || current() == n>{text}</option> }
        });
        let choose =
            move |event| selection.choose_pod(name, event_target_value(&event).parse().ok());
        (count > 1).then(|| {
            view! {
                <label class="attempts">
                    "Attempt "
                    <select on:change=choose>{options.collect_view()}</select>
                </label>
            }
        })
    }
}

fn copy_button(it: Arc<Inspected>) -> AnyView {
    let workspace = Workspace::get();
    let copy = move |_| {
        let mut lines = vec![format!(
            "Kubernetes {}: {}",
            it.report.kubernetes, it.report.pod_verdicts[it.pod]
        )];
        lines.extend(text::explanation(
            it.attempt(),
            &it.inspection,
            workspace.selection.node.get_untracked(),
        ));
        let fixes = workspace
            .engine
            .fixes
            .get_untracked()
            .filter(|fixes| fixes.0 == it.pod);
        lines.extend(fixes.iter().flat_map(|fixes| text::fix_lines(&fixes.1)));
        workspace.copy_with_link(text::markdown(&lines));
    };
    view! { <button class="button" on:click=copy>"Copy as Markdown"</button> }.into_any()
}

fn heading(inspected: &Inspected) -> AnyView {
    let ours = inspected.attempt().and_then(|it| it.message.clone());
    view! {
        <p class="verdict">{inspected.inspection.verdict.clone()}</p>
        {ours.map(|text| view! {
            <p class="message" title="kube-scheduler's own message">{text}</p>
        })}
        {recorded_message(inspected.pod())}
    }
    .into_any()
}

/// A dump shows the cluster as it was, so its message is compared with our first attempt.
fn recorded_message(pod: &PodTrace) -> Option<AnyView> {
    let recorded = pod.recorded_message.clone()?;
    Some(if pod.first_message() == Some(&recorded) {
        let text = "The message in this pod's own status agrees, word for word.";
        view! { <p class="callout good">{sign("good", "✓", "Agrees")} {text}</p> }.into_any()
    } else if pod.node.is_some() {
        // A change that mends the pod leaves its old status behind, so this is no alarm.
        let text = "The pod's own status has it Pending. \
            If you have changed nothing, the input may lack something that the scheduler saw.";
        view! {
            <details class="recorded">
                <summary>{text}</summary>
                <p class="message">{recorded}</p>
            </details>
        }
        .into_any()
    } else {
        view! {
            <div class="callout warn">
                {sign("warn", "≠", "Differs")}
                <div>
                    "The message in this pod's own status differs:"
                    <p class="message">{recorded}</p>
                </div>
            </div>
        }
        .into_any()
    })
}
