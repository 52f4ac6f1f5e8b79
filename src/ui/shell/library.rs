//! The dialogs that open something else: the user's cluster and their saved work.

use leptos::html::Dialog;
use leptos::prelude::*;

use super::gather::{picker, ways_in};
use super::my_work::my_work;
use crate::ui::widgets::button;

/// A button and its dialog. `content` is drawn afresh at each opening.
pub fn dialog(label: &'static str, content: fn(Callback<()>) -> AnyView) -> AnyView {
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
pub fn YourCluster() -> AnyView {
    dialog("My cluster", |_| {
        vec![ways_in(), picker("Open a folder", true)].into_any()
    })
}

#[component]
pub fn SavedWork() -> AnyView {
    dialog("My work", my_work)
}
