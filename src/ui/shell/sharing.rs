//! What Share did, what it left out, and the other ways to share.

use leptos::prelude::*;

use crate::ui::state::{Sharing, Workspace};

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
    let file = sharing.file.map(|files| {
        action(
            "Save as a file instead",
            Box::new(move || workspace.save_as_file(&files)),
        )
    });
    let as_is = sharing.offers_as_is.then(|| {
        action(
            "Link to the text as it is",
            Box::new(move || workspace.share_as_is()),
        )
    });
    view! {
        <div class=if sharing.is_trouble { "banner warn" } else { "banner good" }>
            <span>{sharing.text}</span>
            {file}
            {as_is}
            {action("Dismiss", Box::new(move || workspace.sharing.set(None)))}
        </div>
    }
    .into_any()
}

fn action(label: &'static str, act: Box<dyn Fn()>) -> AnyView {
    view! { <button class="button" on:click=move |_| act()>{label}</button> }.into_any()
}
