//! The objects of the files that are too large for an editor: a search, a list, and one object.

use leptos::prelude::*;

use crate::ui::state::{DumpInfo, MAX_TEXT_BYTES, Workspace};
use crate::ui::widgets::{LongList, button, counted, file_size, remark};

pub fn dump_list() -> AnyView {
    let workspace = Workspace::get();
    let in_use = workspace.dumps.in_use;
    (move || pane(workspace, in_use.get())).into_any()
}

fn pane(workspace: Workspace, dumps: Vec<DumpInfo>) -> Option<AnyView> {
    let engine = workspace.engine;
    let bytes: f64 = dumps.iter().map(|it| it.bytes).sum();
    let names: Vec<_> = dumps.into_iter().map(|it| it.name).collect();
    names.first()?;
    let words = RwSignal::new(String::new());
    let is_read =
        Memo::new(move |was: Option<&bool>| was == Some(&true) || !engine.is_outdated.get());
    Effect::new(move || {
        if is_read.get() {
            engine.find(words.get())
        }
    });
    let as_text = (bytes <= MAX_TEXT_BYTES).then(|| {
        let title = "Start anew with the whole file in the editors, where it can be shared";
        view! {
            <button class="link" title=title on:click=move |_| workspace.open_dumps_as_text()>
                "Open as text"
            </button>
        }
    });
    let search = move |event| {
        engine.opened.set(None);
        words.set(event_target_value(&event));
    };
    let view = view! {
        <section class="dump" aria-label="Large file">
            <header>
                <strong class="name">{names.join(", ")}</strong>
                <small>{file_size(bytes)}</small>
                {as_text}
            </header>
            <input
                type="search"
                aria-label="Find objects"
                placeholder="Kind, name, node or Pending"
                on:input=search
            />
            {move || opened(workspace).or_else(|| list(workspace))}
        </section>
    };
    Some(view.into_any())
}

fn list(workspace: Workspace) -> Option<AnyView> {
    let found = workspace.engine.found.get()?;
    let count = found.rows.len();
    let mut tally = counted(found.objects, "object");
    if found.matches < found.objects {
        tally = format!("{} of {tally}", found.matches);
    }
    if count < found.matches {
        tally += &format!("; the first {count} are listed");
    }
    let row = move |n: usize| {
        let row = &found.rows[n];
        let span = row.span;
        view! {
            <button class="listed" on:click=move |_| workspace.engine.open(span)>
                <small>{row.kind.clone()}</small>
                <span class="name" title=row.name.clone()>{row.name.clone()}</span>
                <small class="name">{row.note.clone()}</small>
            </button>
        }
        .into_any()
    };
    Some(
        (
            remark(tally),
            view! { <LongList count row_px=24 rows=8 row /> },
        )
            .into_any(),
    )
}

fn opened(workspace: Workspace) -> Option<AnyView> {
    let opened = workspace.engine.opened.get()?;
    let text = opened.text.clone();
    let (label, note) = match opened.copy {
        Some(_) => ("Show the copy", "Your copy takes its place."),
        None => ("Edit a copy", "The copy takes its place."),
    };
    let edit = move |_| match opened.copy {
        Some(_) => workspace.reveal(opened.copy),
        None => workspace.edit_copy(opened.text.clone()),
    };
    let view = view! {
        <div class="controls">
            {button("Back", move || workspace.engine.opened.set(None))}
            <small>{note}</small>
            <button class="button" on:click=edit>{label}</button>
        </div>
        <pre tabindex="0">{text}</pre>
    };
    Some(view.into_any())
}
