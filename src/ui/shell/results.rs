//! The right-hand side: the verdict first, then the chosen view.

use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::closure::Closure;

use super::expectations;
use super::gather::ways_in;
use super::problems::Problems;
use crate::base::Diagnostic;
use crate::report::Report;
use crate::ui::state::{Status, Tab, Workspace};
use crate::ui::widgets::{choice, counted, remark};
use crate::ui::{glue, views};

#[component]
pub fn Results() -> impl IntoView {
    let Workspace {
        editors,
        engine,
        selection,
        is_opening,
        picture_width,
        ..
    } = Workspace::get();
    let is_empty = Memo::new(move |_| {
        engine.diagnostics.track();
        !engine.diagnostics.read().is_empty()
            && editors
                .last_read()
                .iter()
                .all(|it| it.text.trim().is_empty())
    });
    let evidence = move |stands_alone: bool| {
        let evidence = engine
            .evidence
            .get()
            .filter(|it| it.stands_alone == stands_alone)?;
        Some(views::evidence(evidence))
    };
    let stale = move || !engine.is_current();
    let has_report = Memo::new(move |_| engine.report.read().is_some());
    let starting = move || {
        !has_report.get() && engine.is_outdated.get() && engine.status.get() == Status::Fine
    };
    let header = move || {
        let is_refused = engine.diagnostics.read().iter().any(Diagnostic::is_error);
        let report = engine.report.get();
        (is_refused || report.is_some()).then(|| header(report.as_deref(), is_refused))
    };
    let body = move || {
        engine
            .report
            .get()
            .map(|report| chosen_view(selection.tab, report))
    };
    let views = NodeRef::<Div>::new();
    views.on_load(move |views| {
        let resized = Closure::<dyn Fn(i32)>::new(move |width| picture_width.set(width));
        glue::watch_width(&views, resized.into_js_value());
    });
    view! {
        <section
            class="results"
            aria-label="Results"
            data-engine-ms=engine.run_ms
            aria-busy=move || engine.is_outdated.get().to_string()
        >
            {move || is_empty.get().then(ways_in)}
            <div hidden=move || is_empty.get()>
                <div class="summary" tabindex="-1">
                    {header}
                    <div class:stale=stale>{move || engine.report.get().as_deref().map(summary)}</div>
                </div>
                {move || starting().then(|| remark("Running…"))}
                {move || evidence(true)}
                <Problems />
                {move || evidence(false)}
                <div class="views" class:stale=stale inert=is_opening node_ref=views>
                    {move || has_report.get().then(tabs)}
                    {body}
                </div>
            </div>
        </section>
    }
}

fn tabs() -> AnyView {
    let Workspace {
        engine, selection, ..
    } = Workspace::get();
    let tab = move |tab: Tab| {
        let chosen = move || selection.tab.get() == tab;
        let is_of_use =
            Memo::new(move |_| tab != Tab::Devices || engine.has_devices.get() || chosen());
        let button = move || choice("tab", chosen, move || selection.show(tab), tab.question());
        move || is_of_use.get().then(button)
    };
    let help = move || selection.tab.get().page_of_the_manual();
    view! {
        <nav class="tabs" aria-label="Views">
            {Tab::ALL.map(tab)}
            <a class="link" href=help target="_blank" aria-label="Help with this view">"Help"</a>
        </nav>
    }
    .into_any()
}

fn chosen_view(tab: Memo<Tab>, report: Arc<Report>) -> impl IntoView {
    // The pod list stays in place, with its focus and scroll, across the views of one pod.
    let whole_run = Memo::new(move |_| Some(tab.get()).filter(|tab| !tab.is_about_one_pod()));
    move || match whole_run.get() {
        Some(Tab::Profile) => views::profile(report.clone()),
        Some(Tab::Timeline) => views::timeline(report.clone()),
        Some(Tab::Cluster) => views::cluster(report.clone()),
        Some(Tab::Compare) => views::compare(&report),
        Some(Tab::Triage) => views::triage(),
        Some(Tab::Maintenance) => views::maintenance(),
        Some(Tab::Devices) => views::devices(),
        Some(Tab::Capacity) => views::capacity(),
        _ => views::pod(report.clone()),
    }
}

/// It is there for a refused scenario too, which another release may accept.
fn header(report: Option<&Report>, is_refused: bool) -> AnyView {
    let title = report.and_then(|it| it.title.as_deref());
    let title = title.unwrap_or("Your scenario");
    document().set_title(&format!("{title} · schedlab"));
    let nodes = report.map(|it| counted(it.node_count as usize, "node"));
    let picker = views::release_picker(report.filter(|_| !is_refused));
    view! {
        <header>
            <h2>{title.to_owned()}</h2>
            <span class="facts">{picker} {nodes}</span>
        </header>
    }
    .into_any()
}

fn summary(report: &Report) -> AnyView {
    view! {
        <p class="verdict">{report.verdict.clone()}</p>
        {report.description.clone().map(|text| view! { <p class="description">{text}</p> })}
        {expectations::ticks(&report.expectations)}
    }
    .into_any()
}
