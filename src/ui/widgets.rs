//! Small pieces that several views share.

use leptos::html::Div;
use leptos::prelude::*;

pub use crate::base::counted;
use crate::base::{Point, Span, Sym};
use crate::report::PluginRow;

/// Rows drawn beyond those in sight, so that Tab always has a next row to reach.
const SPARE_ROWS: usize = 4;

/// A list of rows of equal height that keeps only the visible ones in the document.
#[component]
pub fn LongList(
    count: usize,
    row_px: usize,
    /// How many rows show before it scrolls.
    rows: usize,
    row: impl Fn(usize) -> AnyView + Send + Sync + 'static,
    /// A row to scroll to at first.
    #[prop(optional)]
    start_at: usize,
) -> AnyView {
    let scroller = NodeRef::<Div>::new();
    let first = RwSignal::new(0_usize);
    let row = StoredValue::new(row);
    let drawn = move || {
        let first = first.get();
        first.saturating_sub(SPARE_ROWS)..count.min(first + rows + SPARE_ROWS)
    };
    Effect::new(move || {
        if let Some(scroller) = scroller.get().filter(|_| start_at >= rows) {
            scroller.set_scroll_top(((start_at - rows / 2) * row_px) as i32);
        }
    });
    let scrolled = move |event| {
        first.set(event_target::<web_sys::Element>(&event).scroll_top().max(0) as usize / row_px);
    };
    let place = move |index: usize| {
        let style = format!("top:{}px;height:{row_px}px", index * row_px);
        view! { <div role="listitem" style=style>{row.read_value()(index)}</div> }
    };
    view! {
        <div
            class="long-list"
            tabindex="0"
            node_ref=scroller
            style=format!("max-height:{}px", rows * row_px)
            on:scroll=scrolled
        >
            <div role="list" style=format!("height:{}px", count * row_px)>
                <For each=drawn key=|index| *index children=place />
            </div>
        </div>
    }
    .into_any()
}

pub fn button(label: &'static str, act: impl Fn() + 'static) -> AnyView {
    boxed_button(label, Box::new(act))
}

/// Not generic, so that the download holds one copy.
fn boxed_button(label: &'static str, act: Box<dyn Fn()>) -> AnyView {
    view! { <button class="button" on:click=move |_| act()>{label}</button> }.into_any()
}

/// A button that copies `text`, and says so itself.
pub fn copy_button(label: &'static str, text: String) -> AnyView {
    let label = RwSignal::new(label);
    let copy = move |_| {
        let text = text.clone();
        leptos::task::spawn_local(async move {
            let copied = super::glue::copy(&text).await;
            label.try_set(copied.map_or("The browser refused", |()| "Copied"));
        })
    };
    view! { <button class="button" on:click=copy>{label}</button> }.into_any()
}

/// A command line, with a button that copies it.
pub fn command(line: String) -> AnyView {
    view! { <div class="command"><pre>{line.clone()}</pre>{copy_button("Copy", line)}</div> }
        .into_any()
}

pub fn confirm(question: &str) -> bool {
    window().confirm_with_message(question) == Ok(true)
}

pub fn file_size(bytes: f64) -> String {
    match bytes {
        ..1e6 => format!("{} kB", (bytes / 1e3).ceil()),
        _ => format!("{} MB", (bytes / 1e6).round()),
    }
}

/// A button that is one of a set of choices.
pub fn choice(
    class: impl Into<String>,
    chosen: impl Fn() -> bool + Send + Sync + 'static,
    choose: impl Fn() + 'static,
    content: impl IntoView + 'static,
) -> AnyView {
    let chosen: Signal<bool> = Signal::derive(chosen);
    boxed_choice(class.into(), chosen, Box::new(choose), content.into_any())
}

/// Not generic, so that the download holds one copy.
fn boxed_choice(
    class: String,
    chosen: Signal<bool>,
    choose: Box<dyn Fn()>,
    content: AnyView,
) -> AnyView {
    view! {
        <button
            class=class
            aria-pressed=move || chosen.get().to_string()
            on:click=move |_| choose()
        >
            {content}
        </button>
    }
    .into_any()
}

/// A plugin's name, with its caveat if it has one.
pub fn plugin_name(name: Sym, plugins: &[PluginRow]) -> AnyView {
    let row = plugins.iter().find(|row| row.plugin == name);
    let badge = row.and_then(|row| row.caveat.clone());
    view! {
        <span class="plugin" title=row.map(|row| row.about.clone())>
            {name.as_str()}
            {badge.map(|text| view! { <span class="badge caveat">{text}</span> })}
        </span>
    }
    .into_any()
}

/// The YAML that has most to do with a plugin at a point: its entry, or else its arguments.
pub fn plugin_span(row: &PluginRow, point: Point) -> Option<Span> {
    let cell = row.cells.iter().find(|cell| cell.point == point);
    cell.and_then(|cell| cell.entry.span).or(row.args_span)
}

/// A sign that repeats what a colour says, with the same in words for screen readers.
pub fn sign(tone: &'static str, glyph: &'static str, meaning: &'static str) -> AnyView {
    view! {
        <span class=format!("sign {tone}") role="img" aria-label=meaning title=meaning>
            {glyph}
        </span>
    }
    .into_any()
}

pub fn remark(text: impl Into<String>) -> AnyView {
    view! { <p class="remark">{text.into()}</p> }.into_any()
}

/// A pod's name without the namespace that goes without saying.
pub fn short_name(pod: Sym) -> &'static str {
    pod.as_str()
        .strip_prefix("default/")
        .unwrap_or(pod.as_str())
}

/// `part` of `whole` as a CSS percentage.
pub fn percent(part: f64, whole: f64) -> String {
    let share = if whole > 0.0 { part / whole } else { 0.0 };
    format!("{:.2}%", share.clamp(0.0, 1.0) * 100.0)
}

/// Gathers items with equal keys, in the order in which each key first appears.
pub fn grouped<K: Clone + Eq + std::hash::Hash, V>(
    items: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let mut places = std::collections::HashMap::new();
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in items {
        let place = *places.entry(key).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(value);
    }
    groups
}

/// Replicas differ only at the end of their names, so a name that is too long loses its middle.
pub fn cut_in_the_middle(name: &str) -> AnyView {
    let (head, tail) = name.split_at(name.char_indices().nth_back(4).map_or(0, |(at, _)| at));
    let (whole, head, tail) = (name.to_owned(), head.to_owned(), tail.to_owned());
    view! { <span class="cut" title=whole><span>{head}</span>{tail}</span> }.into_any()
}

/// Where room is short, a pod's own name says more than its namespace.
pub fn without_namespace(pod: Sym) -> &'static str {
    pod.as_str().split_once('/').map_or(pod.as_str(), |it| it.1)
}

/// Such as the steps of a picture: a row of choices, of which one is on.
pub fn segmented(label: &'static str, choices: Vec<AnyView>) -> AnyView {
    view! { <div class="segmented" role="group" aria-label=label>{choices}</div> }.into_any()
}
