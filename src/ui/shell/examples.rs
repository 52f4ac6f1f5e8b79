//! The gallery: the examples by subject, with a search.

use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::library::dialog;
use crate::ui::glue::{self, Example};
use crate::ui::state::{Work, Workspace};
use crate::ui::widgets::counted;

/// On a narrower screen, the keyboard that the search brings up would cover the examples.
const FOCUS_SEARCH_FROM_PX: f64 = 700.0;

#[component]
pub fn Examples() -> AnyView {
    dialog("Examples", gallery)
}

fn gallery(close: Callback<()>) -> AnyView {
    let (search, query) = (NodeRef::<Input>::new(), RwSignal::new(String::new()));
    Effect::new(move || {
        let width = window().inner_width().ok().and_then(|it| it.as_f64());
        if let Some(search) = search.get().filter(|_| width >= Some(FOCUS_SEARCH_FROM_PX)) {
            _ = search.focus();
        }
    });
    let found = move || {
        let mut examples = glue::gallery();
        examples.retain(|example| matches(example, &query.read()));
        examples
    };
    let tally = move || match found().len() {
        0 => "No example has all those words.".to_owned(),
        count => counted(count, "example"),
    };
    let subjects = move || {
        let examples = found();
        let subjects = examples.chunk_by(|a, b| a.subject == b.subject);
        subjects.map(|it| subject(it, close)).collect::<Vec<_>>()
    };
    view! {
        <div class="gallery-search">
            <input
                type="search"
                node_ref=search
                aria-label="Search the examples"
                placeholder="Search: taint, MostAllocated, 1.36…"
                on:input=move |event| query.set(event_target_value(&event))
            />
            <p class="remark" role="status">{tally}</p>
        </div>
        <div class="gallery">{subjects}</div>
    }
    .into_any()
}

/// The YAML is searched too, so that the name of a field, a kind or a plugin finds its examples.
fn matches(example: &Example, query: &str) -> bool {
    let text = format!("{} {}", example.subject, example.file.text).to_ascii_lowercase();
    let query = query.to_ascii_lowercase();
    query.split_whitespace().all(|word| text.contains(word))
}

fn subject(examples: &[Example], close: Callback<()>) -> AnyView {
    let workspace = Workspace::get();
    let card = |example: &Example| {
        let file = example.file.clone();
        let open = move |_| {
            spawn_local(workspace.open(Work::of(vec![file.clone()])));
            close.run(());
        };
        view! {
            <button class="card" on:click=open>
                <strong>{example.title.clone()}</strong>
                <span>{example.question.clone()}</span>
            </button>
        }
        .into_any()
    };
    let cards: Vec<_> = examples.iter().map(card).collect();
    view! { <section><h3>{examples[0].subject.clone()}</h3>{cards}</section> }.into_any()
}
