//! The frame of the views that show one attempt of one pod.

use std::sync::Arc;

use leptos::prelude::*;

use super::pod_picker::pod_picker;
use super::{calls, curve, describe, funnel, maps, preemption, reasons, scores};
use crate::report::{Report, text};
use crate::trace::PodTrace;
use crate::ui::state::{Inspected, Tab, Workspace};
use crate::ui::widgets::{button, remark, sign};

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
        Tab::Calls => shown(calls::calls),
        Tab::Describe => shown(|it| describe::describe(&it)),
        _ => shown(why),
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
            {pod_picker(report)}
            <div class="attempt" class:stale=is_another>
                {move || shown(|it| heading(&it))}
                {body}
                {move || shown(ways_to_share)}
            </div>
        </div>
    }
    .into_any()
}

/// The picture that holds the reason goes first: the scores, or else the rejections.
fn why(it: Arc<Inspected>) -> AnyView {
    let live = |draw: fn(&Inspected) -> AnyView| {
        let it = it.clone();
        (move || draw(&it)).into_any()
    };
    let mut parts = vec![live(reasons::fixes)];
    parts.extend(preemption::preemption(&it));
    let mut filtering = vec![funnel::funnel(&it)];
    filtering.extend(maps::of_rejections(it.clone()));
    filtering.push(live(reasons::causes_of_rejection));
    match scores::scores(it.clone()) {
        Some(scores) => {
            filtering.extend(it.inspection.detail.curve.as_ref().map(curve::curve));
            parts.extend([
                scores,
                view! { <div class="more">{filtering}</div> }.into_any(),
            ]);
        }
        None => parts.extend(filtering),
    }
    parts.into_any()
}

fn ways_to_share(it: Arc<Inspected>) -> AnyView {
    let (workspace, pod) = (Workspace::get(), it.pod().name);
    let copy = move || {
        let mut lines = vec![format!(
            "Kubernetes {}: {}",
            it.report.kubernetes, it.report.pod_verdicts[it.pod]
        )];
        lines.extend(workspace.engine.first_warnings());
        let mut explanation = text::explanation(
            it.attempt(),
            &it.inspection,
            workspace.selection.node.get_untracked(),
        );
        // The fixes go before the details, which are cut if a chat has no room for them.
        let details = explanation.iter().position(String::is_empty);
        let details = explanation.split_off(details.unwrap_or(explanation.len()));
        lines.extend(explanation);
        let fixes = workspace.engine.fixes.get_untracked();
        let fixes = fixes.filter(|fixes| fixes.0 == it.pod);
        lines.extend(fixes.iter().flat_map(|fixes| text::fix_lines(&fixes.1)));
        lines.extend(details);
        workspace.copy_with_link(pod, lines);
    };
    let share = move || workspace.share_excerpt(Some(pod.to_string()));
    view! {
        <div class="answers more">
            {button("Copy as Markdown", copy)}
            {button("Share just this problem", share)}
        </div>
    }
    .into_any()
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
