//! The dialogs that open something else: the gallery, the user's cluster, and their saved work.

use leptos::html::Dialog;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::my_work::my_work;
use crate::api::Kind;
use crate::ui::glue;
use crate::ui::state::{Work, Workspace};
use crate::ui::widgets::{button, remark};

/// The command that gathers every built-in kind that scheduling reads.
fn gather_command() -> String {
    let is_wanted = |kind: &&Kind| **kind != Kind::Node && !kind.group().ends_with(".x-k8s.io");
    let resource = |kind: &Kind| format!(",{}", kind.plural());
    let others: String = Kind::ALL.iter().filter(is_wanted).map(resource).collect();
    format!("kubectl get -A -o json nodes{others} > cluster.json")
}

/// A button and its dialog. `content` is drawn afresh at each opening.
fn dialog(label: &'static str, content: fn(Callback<()>) -> AnyView) -> AnyView {
    let element = NodeRef::<Dialog>::new();
    let open = RwSignal::new(false);
    let show = move |_| {
        open.set(true);
        element.get().map(|dialog| dialog.show_modal());
    };
    let close = Callback::new(move |()| element.get().iter().for_each(|dialog| dialog.close()));
    view! {
        <button class="button" on:click=show>{label}</button>
        <dialog node_ref=element aria-label=label on:close=move |_: web_sys::Event| open.set(false)>
            <header>
                <h2>{label}</h2>
                {button("Close", move || close.run(()))}
            </header>
            {move || open.get().then(|| content(close))}
        </dialog>
    }
    .into_any()
}

#[component]
pub fn Examples() -> AnyView {
    dialog("Examples", |close| {
        let workspace = Workspace::get();
        let cards = glue::gallery().into_iter().map(|example| {
            let open = move |_| {
                spawn_local(workspace.open(Work::of(vec![example.file.clone()])));
                close.run(());
            };
            view! {
                <button class="card" on:click=open>
                    <strong>{example.title}</strong>
                    <span>{example.question}</span>
                </button>
            }
        });
        view! { <div class="gallery">{cards.collect_view()}</div> }.into_any()
    })
}

#[component]
pub fn YourCluster() -> AnyView {
    dialog("My cluster", |_| {
        let label = RwSignal::new("Copy the command");
        let copy = move |_| {
            spawn_local(async move {
                label.set(
                    glue::copy(&gather_command())
                        .await
                        .map_or("Select it to copy it", |()| "Copied"),
                );
            })
        };
        view! {
            <div class="gather">
                <p>
                    "This gathers all that scheduling reads, and no Secrets or ConfigMaps. Open \
                        or drop the file that it writes."
                </p>
                <pre>{gather_command()}</pre>
                <button class="button" on:click=copy>{label}</button>
                {remark("Manifests, a Helm render and kubectl cluster-info dump open too. So \
                    does a scheduler config from a ConfigMap, /configz or the scheduler's log.")}
                {remark("Nothing leaves this tab. A link holds only what the result depends on.")}
            </div>
        }
        .into_any()
    })
}

#[component]
pub fn SavedWork() -> AnyView {
    dialog("My work", my_work)
}
