//! The column of editors.

use leptos::html::Div;
use leptos::prelude::*;

use super::additions::additions;
use super::dump_list::dump_list;
use crate::base::Diagnostic;
use crate::load::panes::Pane;
use crate::ui::state::{Editors, Workspace};
use crate::ui::widgets::counted;

#[component]
pub fn Panes() -> impl IntoView {
    let Workspace { editors, dumps, .. } = Workspace::get();
    let is_folded = editors.are_folded;
    view! {
        <section
            class="panes"
            class:folded=is_folded
            class:beside-dump=move || !dumps.in_use.read().is_empty()
            aria-label="Editors"
        >
            <button
                class="fold"
                aria-expanded=move || (!is_folded.get()).to_string()
                on:click=move |_| is_folded.update(|it| *it = !*it)
            >
                {move || if is_folded.get() { "Show the editors" } else { "Hide the editors" }}
            </button>
            {Pane::ALL.map(pane)}
            {additions()}
            {dump_list()}
        </section>
    }
}

fn pane(pane: Pane) -> AnyView {
    let Workspace {
        editors, engine, ..
    } = Workspace::get();
    let (title, hint) = Editors::describe(pane);
    let open = editors.open[pane as usize];
    let parent = NodeRef::<Div>::new();
    parent.on_load(move |parent| editors.mount(pane, &parent));
    let errors = move || {
        let is_here = |it: &&Diagnostic| it.span.is_some_and(|span| span.file == pane as u32);
        let diagnostics = engine.diagnostics.get();
        let count = diagnostics
            .iter()
            .filter(is_here)
            .filter(|it| it.is_error())
            .count();
        (count > 0).then(|| view! { <span class="badge bad">{counted(count, "error")}</span> })
    };
    view! {
        <div class="pane" class:open=open data-pane=title>
            <button
                aria-expanded=move || open.get().to_string()
                on:click=move |_| open.update(|it| *it = !*it)
            >
                <strong>{title}</strong>
                <span class="hint">{hint}</span>
                {errors}
            </button>
            <div class="editor" node_ref=parent></div>
        </div>
    }
    .into_any()
}
