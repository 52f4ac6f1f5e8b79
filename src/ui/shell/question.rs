//! Asks what files that were just opened are for, where that is not plain.

use leptos::html::Dialog;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::base::listed;
use crate::ui::protocol::{Offer, Relation};
use crate::ui::state::{Picked, Workspace};
use crate::ui::widgets::{button, remark};

#[component]
pub fn Question() -> AnyView {
    let workspace = Workspace::get();
    let dialog = move || {
        let (picked, offer) = workspace.question.get()?;
        Some(dialog(workspace, picked, offer))
    };
    dialog.into_any()
}

fn dialog(workspace: Workspace, picked: Picked, offer: Offer) -> AnyView {
    let files = listed(&picked.names);
    let (heading, accept) = match offer.relation {
        Relation::Addition if offer.applied.is_some() => (
            format!("Apply {files} to this cluster?"),
            "Add to this work",
        ),
        Relation::Addition => (format!("Add {files} to this work?"), "Add to this work"),
        Relation::FreshCopy => (
            format!("The same cluster is in {files}. Keep your edits?"),
            "Keep my edits",
        ),
        Relation::Unverified => (
            format!("This work may not be for the cluster in {files}. Apply its edits?"),
            "Keep my edits",
        ),
    };
    let replaced = listed(&offer.replaced);
    let replaced = (!replaced.is_empty()).then(|| match offer.relation {
        Relation::Addition => format!("Adding replaces {replaced}."),
        _ => format!("Replaced, with any changes that you made to them: {replaced}."),
    });
    let kept = (!offer.kept.is_empty()).then(|| format!("Kept: {}.", listed(&offer.kept)));
    let can_apply = offer.applied.is_some();
    let applying = can_apply.then(|| {
        "Applying does what kubectl apply does, rollouts included. Adding makes the objects \
         part of the \
         cluster as it starts."
            .to_owned()
    });
    let lines = applying.into_iter().chain(kept).chain(replaced);
    let element = NodeRef::<Dialog>::new();
    Effect::new(move || _ = element.get().map(|dialog| dialog.show_modal()));
    let answer = move || workspace.question.write().take();
    let add = move || {
        if let Some((picked, offer)) = answer() {
            spawn_local(workspace.accept(picked, offer));
        }
    };
    let apply = move |_| {
        if let Some((picked, mut offer)) = answer()
            && let Some(applied) = offer.applied.take()
        {
            offer.merged = applied;
            spawn_local(workspace.accept(picked, offer));
        }
    };
    let apply = can_apply.then(
        || view! { <button class="button primary" on:click=apply>"Apply to this cluster"</button> },
    );
    let start_anew = move || {
        if let Some((picked, _)) = answer() {
            spawn_local(async move { _ = workspace.start_anew(picked).await });
        }
    };
    let cancel = move || {
        if answer().is_some() {
            workspace.run();
        }
    };
    let closed = move |_: web_sys::Event| cancel();
    view! {
        <dialog class="question" node_ref=element aria-label="Open" on:close=closed>
            <h2>{heading}</h2>
            {lines.map(|line| view! { <p>{line}</p> }).collect_view()}
            {remark("Either way, nothing that you have saved leaves My work.")}
            <div class="answers">
                {apply}
                <button class="button" class:primary=!can_apply on:click=move |_| add()>
                    {accept}
                </button>
                {button("Start anew", start_anew)}
                {button("Cancel", cancel)}
            </div>
        </dialog>
    }
    .into_any()
}
