//! A menu with a search box. Arrow keys only move in it; a click or Enter picks.

use leptos::ev::{FocusEvent, KeyboardEvent};
use leptos::html::{Button, Input};
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::widgets::{LongList, cut_in_the_middle, remark};

const ROW_PX: usize = 28;
const MARGIN_PX: f64 = 24.0;
const ROWS: usize = 10;

/// A name, and a few words beside it. Both are searched.
pub type Choice = (String, String);

pub fn plain<T: ToString>(names: impl IntoIterator<Item = T>) -> Vec<Choice> {
    names
        .into_iter()
        .map(|it| (it.to_string(), String::new()))
        .collect()
}

/// The button reads `current`, or else `label`. `choices` is called at each opening, and `pick`
/// is given an index into them.
pub fn picker(
    label: &'static str,
    current: impl Fn() -> Option<String> + Send + Sync + 'static,
    choices: impl Fn() -> Vec<Choice> + 'static,
    pick: impl Fn(usize) + 'static,
) -> AnyView {
    boxed_picker(
        label,
        Signal::derive(current),
        Box::new(choices),
        Box::new(pick),
    )
}

/// Not generic, so that the download holds one copy.
fn boxed_picker(
    label: &'static str,
    current: Signal<Option<String>>,
    choices: Box<dyn Fn() -> Vec<Choice>>,
    pick: Box<dyn Fn(usize)>,
) -> AnyView {
    let opener = NodeRef::<Button>::new();
    let listed = RwSignal::new(None::<Vec<Choice>>);
    let is_open = Memo::new(move |_| listed.read().is_some());
    let close = move || {
        opener.get_untracked().iter().for_each(|it| _ = it.focus());
        listed.set(None);
    };
    let pick = StoredValue::new_local(pick);
    let pick = Callback::new(move |index| {
        close();
        pick.read_value()(index)
    });
    let left = move |event: FocusEvent| {
        let next = event
            .related_target()
            .and_then(|it| it.dyn_into::<Element>().ok());
        // It also loses the focus as it is taken out of the page.
        let own = opener
            .try_get_untracked()
            .flatten()
            .and_then(|it| it.parent_element());
        // Safari gives no focus to a clicked button, so the whole picker can take it instead.
        if own.is_some_and(|own| !own.contains(next.as_deref())) {
            listed.set(None);
        }
    };
    let key = move |event: KeyboardEvent| match event.key().as_str() {
        "Escape" if is_open.get() => close(),
        key @ ("ArrowDown" | "ArrowUp") if is_open.get() => {
            event.prevent_default();
            move_focus(&event_target(&event), key == "ArrowDown");
        }
        _ => {}
    };
    view! {
        <span class="picker" tabindex="-1" on:focusout=left on:keydown=key>
            <button
                class="button"
                node_ref=opener
                data-key=label
                aria-label=move || current.get().map_or(label.into(), |it| format!("{label}: {it}"))
                aria-expanded=move || is_open.get().to_string()
                on:click=move |_| listed.set((!is_open.get()).then(&choices))
            >
                {move || cut_in_the_middle(&current.get().unwrap_or_else(|| label.into()))}
            </button>
            {move || is_open.get().then(|| menu(label, listed.get_untracked().unwrap_or_default(), pick))}
        </span>
    }
    .into_any()
}

fn menu(label: &'static str, choices: Vec<Choice>, pick: Callback<usize>) -> AnyView {
    let search = NodeRef::<Input>::new();
    search.on_load(move |input| {
        let window = document().body().map_or(0, |it| it.client_width());
        let beyond = input.get_bounding_client_rect().right() + MARGIN_PX - f64::from(window);
        if let Some(menu) = input.parent_element().filter(|_| beyond > 0.0) {
            _ = menu.set_attribute("style", &format!("margin-left:-{}px", beyond as i32));
        }
        _ = input.focus();
    });
    let (choices, words) = (StoredValue::new(choices), RwSignal::new(String::new()));
    let found = Memo::new(move |_| {
        let (choices, words) = (choices.read_value(), words.read().to_lowercase());
        let matches = |&index: &usize| {
            let text = format!("{} {}", choices[index].0, choices[index].1).to_lowercase();
            words.split_whitespace().all(|word| text.contains(word))
        };
        Vec::from_iter((0..choices.len()).filter(matches))
    });
    let list = move || {
        let found = found.get();
        let count = found.len();
        let row = move |row: usize| {
            let index = found[row];
            let (name, beside) = choices.read_value()[index].clone();
            view! {
                <button on:click=move |_| pick.run(index)>
                    {cut_in_the_middle(&name)} <small>{beside}</small>
                </button>
            }
            .into_any()
        };
        let tally = format!("{count} of {}", choices.read_value().len());
        view! { <LongList count row_px=ROW_PX rows=ROWS row /> {remark(tally)} }
    };
    let enter = move |event: KeyboardEvent| {
        if let Some(first) = found.get().first().filter(|_| event.key() == "Enter") {
            event.prevent_default();
            pick.run(*first);
        }
    };
    view! {
        <div class="menu" role="group" aria-label=label>
            <input
                type="search"
                aria-label="Search"
                placeholder="Search"
                node_ref=search
                on:input=move |event| words.set(event_target_value(&event))
                on:keydown=enter
            />
            {list}
        </div>
    }
    .into_any()
}

fn move_focus(from: &Element, is_down: bool) -> Option<()> {
    let menu = from.closest(".menu").ok()??;
    let next = match from.closest("[role=listitem]").ok()? {
        None => menu.query_selector("[role=listitem]").ok()?,
        Some(row) if is_down => Some(row.next_element_sibling()?),
        Some(row) => row.previous_element_sibling(),
    };
    let target = next.unwrap_or(menu).first_element_child()?;
    target.unchecked_into::<HtmlElement>().focus().ok()
}
