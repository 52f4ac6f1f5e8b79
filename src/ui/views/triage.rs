//! One card for each workload and cause, with the fixes that were found to work.

use leptos::prelude::*;

use super::answer::{answer, lead};
use crate::analysis::{AnswerBody, Group, Question, TestedFix, short_name};
use crate::report::answer::no_fix;
use crate::ui::state::{Tab, Workspace};
use crate::ui::widgets::{button, remark};

pub fn triage() -> AnyView {
    answer(Signal::stored(Some(Question::Triage)), |body| match body {
        AnswerBody::Triage(triage) => {
            let cards = triage.groups.iter().map(card);
            Vec::from_iter([lead(&triage.verdict)].into_iter().chain(cards)).into_any()
        }
        _ => ().into_any(),
    })
}

fn card(group: &Group) -> AnyView {
    let (workspace, pod, workload) = (Workspace::get(), group.pods[0], group.workload.to_string());
    let selection = workspace.selection;
    let share = move |_| workspace.share_excerpt(Some(workload.clone()));
    let look = move |_| {
        selection.choose_pod(pod, None);
        selection.show(Tab::Nodes);
    };
    let name = format!("{} ×{}", short_name(&group.workload), group.pods.len());
    let fixes = match group.fixes.is_empty() {
        true => remark(no_fix(group)),
        false => {
            view! { <ul class="fixes">{group.fixes.iter().map(fix).collect_view()}</ul> }.into_any()
        }
    };
    view! {
        <section class="cause">
            <h4><b>{name}</b>": "{group.cause.clone()}</h4>
            <p class="remark">
                {format!("{}. {} ", group.workload, group.elsewhere)}
                <button class="link" on:click=look>"See one pod, node by node"</button>
                " · "
                <button class="link" on:click=share>"Share just this problem"</button>
            </p>
            {fixes}
        </section>
    }
    .into_any()
}

fn fix(tested: &TestedFix) -> AnyView {
    let (workspace, fix) = (Workspace::get(), tested.fix.clone());
    let apply = move |_| {
        // Otherwise the last fix would change the default view.
        workspace.selection.show(Tab::Triage);
        workspace.editors.apply_if_current(workspace.engine, &fix)
    };
    let snippet = |label, text: &String| {
        let (shown, text) = (text.clone(), text.clone());
        let is_a_comment = text.lines().all(|line| line.starts_with('#'));
        let copy = (!is_a_comment).then(|| button(label, move || workspace.copy(text.clone())));
        view! { <pre>{shown}</pre>{copy} }.into_any()
    };
    view! {
        <li>
            <button class="button" on:click=apply>{tested.fix.label.clone()}</button>
            <small>{tested.outcome.clone()}</small>
            <details>
                <summary>"kubectl"</summary>
                {snippet("Copy the command", &tested.command)}
                {snippet("Copy the diff", &tested.diff)}
            </details>
        </li>
    }
    .into_any()
}
