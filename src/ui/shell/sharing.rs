//! What Share did, what it left out, and the other ways to share.

use leptos::prelude::*;

use crate::base::SourceFile;
use crate::load::panes;
use crate::ui::state::{Sharing, Workspace};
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
    view! {
        <div class=if sharing.is_warning { "banner warn" } else { "banner good" }>
            <span>{sharing.text}</span>
            {file}
            {as_is}
            {button("Dismiss", move || workspace.sharing.set(None))}
            {contents}
        </div>
    }
    .into_any()
}

/// The text is drawn only once it is asked for, since it can be megabytes.
fn contents(files: StoredValue<Vec<SourceFile>>) -> AnyView {
    let is_open = RwSignal::new(false);
    let text = move || {
        let joined = || panes::join(&panes::split(&files.read_value()));
        is_open.get().then(joined)
    };
    view! {
        <details aria-live="off" on:toggle=move |_| is_open.set(true)>
            <summary>"Show exactly what the link holds"</summary>
            <pre tabindex="0">{text}</pre>
        </details>
    }
    .into_any()
}
