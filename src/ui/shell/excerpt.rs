//! The dialog that makes a link short or anonymous, and shows it before it is copied.

use leptos::html::Dialog;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::sharing::contents;
use crate::share::link::LONGEST_FOR_CHAT;
use crate::share::prepare::Prepared;
use crate::ui::picker::{picker, plain};
use crate::ui::state::{LinkWorker, Workspace, embed_code, markdown_with_link, page_address};
use crate::ui::widgets::{button, copy_button, remark};

const TITLE: &str = "A link that is safe to post";
const EVERYTHING: &str = "The whole scenario";

#[component]
pub fn Excerpt() -> AnyView {
    let workspace = Workspace::get();
    let is_open = Memo::new(move |_| workspace.excerpt.read().is_some());
    (move || is_open.get().then(|| dialog(workspace))).into_any()
}

fn dialog(workspace: Workspace) -> AnyView {
    let choices = workspace.excerpt;
    let prepared = RwSignal::new(None);
    Effect::new(move || {
        let Some(choices) = choices.get() else { return };
        prepared.set(None);
        let worker = LinkWorker::spawn();
        let running = StoredValue::new_local(worker.clone());
        on_cleanup(move || _ = running.try_with_value(LinkWorker::cancel));
        spawn_local(async move {
            prepared.try_set(Some(workspace.prepare(worker, &choices).await));
        });
    });
    let outcome = move || match prepared.get() {
        None => view! { <p class="remark working">"Running it again…"</p> }.into_any(),
        Some(Ok(prepared)) => preview(workspace, prepared),
        Some(Err(why)) => {
            view! { <p class="callout warn">{format!("There is no link: {why}.")}</p> }.into_any()
        }
    };
    let element = NodeRef::<Dialog>::new();
    Effect::new(move || _ = element.get().map(|dialog| dialog.show_modal()));
    let close = move || element.get().iter().for_each(|dialog| dialog.close());
    let closed = move |_: web_sys::Event| choices.set(None);
    view! {
        <dialog class="excerpt" node_ref=element aria-label=TITLE on:close=closed>
            <header><h2>{TITLE}</h2> {button("Close", close)}</header>
            {controls(workspace)}
            <div aria-live="polite">{outcome}</div>
        </dialog>
    }
    .into_any()
}

fn controls(workspace: Workspace) -> AnyView {
    let choices = workspace.excerpt;
    let only = move || choices.read().as_ref()?.only.clone();
    let first = untrack(only);
    let report = workspace.engine.report.get_untracked();
    let pods = report.iter().flat_map(|it| &it.trace.pods);
    let others = pods
        .map(|it| it.name.to_string())
        .filter(|it| Some(it) != first.as_ref());
    let problems = StoredValue::new(Vec::from_iter(first.clone().into_iter().chain(others)));
    let all = move || {
        plain(
            [EVERYTHING.to_owned()]
                .into_iter()
                .chain(problems.get_value()),
        )
    };
    let pick = move |index: usize| {
        let problem = index
            .checked_sub(1)
            .map(|it| problems.read_value()[it].clone());
        choices
            .write()
            .iter_mut()
            .for_each(|it| it.only = problem.clone());
    };
    let current = move || Some(only().map_or(EVERYTHING.to_owned(), |it| format!("Just {it}")));
    let rename = move |event| {
        let is_on = event_target_checked(&event);
        choices
            .write()
            .iter_mut()
            .for_each(|it| it.anonymous = is_on);
    };
    view! {
        <div class="variations">
            {picker("What it holds", current, all, pick)}
            <label>
                <input type="checkbox" checked on:change=rename />
                " Anonymous: rename whatever could identify the owner"
            </label>
        </div>
    }
    .into_any()
}

fn preview(workspace: Workspace, prepared: Prepared) -> AnyView {
    let link = match prepared.snapshot.url(&page_address()) {
        Ok(link) => link,
        Err(error) => return remark(error.to_string()),
    };
    let verdicts = (!prepared.verdict.is_empty()).then(|| {
        view! {
            <dl>
                <dt>"Here"</dt><dd>{prepared.original_verdict}</dd>
                <dt>"In the link"</dt><dd>{prepared.verdict.clone()}</dd>
            </dl>
        }
    });
    let mut size = format!("The link has {} characters", link.len());
    size += match link.len() < LONGEST_FOR_CHAT {
        true => ", and fits in a chat.",
        false => ", and may be cut off in a chat.",
    };
    if workspace
        .excerpt
        .read_untracked()
        .as_ref()
        .is_some_and(|it| it.only.is_none())
    {
        size += &workspace.missing_from_links();
    }
    let notes = prepared.notes.into_iter().chain([size]);
    let markdown = markdown_with_link(&[prepared.verdict], &link);
    let files = StoredValue::new(prepared.snapshot.files);
    view! {
        {verdicts}
        <ul>{notes.map(|it| view! { <li>{it}</li> }).collect_view()}</ul>
        {contents(files)}
        <div class="answers">
            {copy_button("Copy the link", link.clone())}
            {copy_button("Copy as Markdown", markdown)}
            {copy_button("Copy the embed code", embed_code(&link))}
            <a class="button" href=link.clone() target="_blank">"Open it"</a>
        </div>
    }
    .into_any()
}
