//! What Share did, what it left out, and the other ways to share.

use leptos::prelude::*;

use crate::base::SourceFile;
use crate::load::panes;
use crate::ui::state::{Sharing, Workspace, embed_code};
use crate::ui::widgets::button;

#[component]
pub fn SharingBanner() -> AnyView {
    let workspace = Workspace::get();
    let banner = move || {
        workspace
            .sharing
            .get()
            .map(|sharing| banner(workspace, sharing))
    };
    view! { <div class="sharing" aria-live="polite">{banner}</div> }.into_any()
}

fn banner(workspace: Workspace, sharing: Sharing) -> AnyView {
    let files = StoredValue::new(sharing.files);
    let file = sharing.is_long.then(|| {
        button("Save as a file instead", move || {
            workspace.save_as_file(&files.read_value())
        })
    });
    let contents = (!files.read_value().is_empty()).then(|| contents(files));
    let as_is = sharing
        .offers_as_is
        .then(|| button("Link to the text as it is", move || workspace.share_as_is()));
    let more = sharing.link.map(|link| {
        let excerpt = move || workspace.share_excerpt(problem_in_view(workspace));
        (
            button("Make it short or anonymous", excerpt),
            button("Copy the embed code", move || {
                workspace.copy(embed_code(&link))
            }),
        )
    });
    view! {
        <div class=if sharing.is_warning { "banner warn" } else { "banner good" }>
            <span>{sharing.text}</span>
            {more}
            {file}
            {as_is}
            {button("Dismiss", move || workspace.sharing.set(None))}
            {contents}
        </div>
    }
    .into_any()
}

/// The pod that the view is about, or else the first that is Pending.
fn problem_in_view(workspace: Workspace) -> Option<String> {
    let report = workspace.engine.report.get()?;
    let pod = match workspace.selection.tab.get().is_about_one_pod() {
        true => report.trace.pods.get(workspace.selection.attempt.get()?.0),
        false => report.trace.pods.iter().find(|it| it.is_pending()),
    };
    Some(pod?.name.to_string())
}

/// The text is drawn only once it is asked for, since it can be megabytes.
pub fn contents(files: StoredValue<Vec<SourceFile>>) -> AnyView {
    let is_open = RwSignal::new(false);
    let text = move || {
        let joined = || panes::join(&panes::split(&files.read_value()));
        is_open.get().then(joined)
    };
    view! {
        <details class="contents" aria-live="off" on:toggle=move |_| is_open.set(true)>
            <summary>"Show exactly what the link holds"</summary>
            <pre tabindex="0">{text}</pre>
        </details>
    }
    .into_any()
}
