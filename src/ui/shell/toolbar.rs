//! The bar at the top: opening, saving and sharing.

use leptos::prelude::*;
use leptos::task::spawn_local;

use super::examples::Examples;
use super::gather::picker;
use super::library::{SavedWork, YourCluster};
use super::sharing::SharingBanner;
use crate::ui::state::{Work, Workspace};
use crate::ui::widgets::button;

#[component]
pub fn Toolbar() -> impl IntoView {
    let workspace = Workspace::get();
    view! {
        <header class="toolbar">
            <span class="logo" aria-hidden="true"><i></i><i></i><i></i></span>
            <h1>"schedlab"</h1>
            <span class="tagline">"What will kube-scheduler do, and why?"</span>
            <nav aria-label="Scenario">
                <a class="button" href="manual/index.html" target="_blank">"Manual"</a>
                {button("New", move || spawn_local(workspace.open(Work::default())))}
                <Examples />
                <YourCluster />
                <SavedWork />
                {picker("Open", false)}
                {button("Download", move || workspace.download())}
                <button class="button primary" on:click=move |_| workspace.share()>"Share"</button>
            </nav>
        </header>
        <SharingBanner />
    }
}
