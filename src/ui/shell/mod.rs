//! The frame around the views: toolbar, editors, problems and summary.

mod additions;
mod dump_list;
mod examples;
mod excerpt;
mod expectations;
mod gather;
mod library;
mod my_work;
mod panes;
mod problems;
mod question;
mod results;
mod sharing;
mod toolbar;

use leptos::ev;
use leptos::prelude::*;

use super::state::{Restored, Workspace, address_of_whole_page, is_embedded};

pub fn app(restored: Restored) -> AnyView {
    let workspace = Workspace::start(restored);
    provide_context(workspace);
    if is_embedded() {
        return embedded();
    }
    listen_to_window(workspace);
    view! {
        <toolbar::Toolbar />
        <problems::Banners />
        <question::Question />
        <excerpt::Excerpt />
        <main>
            <panes::Panes />
            <results::Results />
        </main>
    }
    .into_any()
}

/// The link's view alone. www/styles/embed.css hides what is not its picture or its verdict.
fn embedded() -> AnyView {
    view! {
        <problems::Banners />
        <main class="embed">
            <results::Results />
            <a class="link" href=address_of_whole_page() target="_blank">"Open in schedlab"</a>
        </main>
    }
    .into_any()
}

fn listen_to_window(workspace: Workspace) {
    window_event_listener(ev::hashchange, move |_| workspace.open_link());
    window_event_listener(ev::pagehide, move |_| _ = workspace.save_before_unload());
    window_event_listener(ev::beforeunload, move |event| {
        if workspace.save_before_unload() {
            event.prevent_default();
        }
    });
    window_event_listener(ev::dragover, |event| event.prevent_default());
    window_event_listener(ev::drop, move |event| {
        event.prevent_default();
        let has_files = |it: &web_sys::DataTransfer| it.files().is_some_and(|it| it.length() > 0);
        if let Some(dropped) = event.data_transfer().filter(has_files) {
            workspace.open_files(&dropped);
        }
    });
    window_event_listener(ev::paste, move |event| {
        let fields = event_target::<web_sys::Element>(&event).closest("input, .cm-editor");
        let text = event
            .clipboard_data()
            .and_then(|it| it.get_data("text/plain").ok());
        if let (Ok(None), Some(text), false) = (fields, text, event.default_prevented()) {
            workspace.open_text(&text);
        }
    });
}
