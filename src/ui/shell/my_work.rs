//! The list of saved work, and of the dumps that are stored with it.

use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use crate::base::listed;
use crate::ui::state::{DumpInfo, Work, Workspace};
use crate::ui::widgets::{button, confirm, file_size, remark};

const WHERE_KEPT: &str = "What you open or edit is kept in this browser only, large files too. \
    Clearing the site's data deletes it.";

#[derive(Clone, Copy)]
struct List {
    workspace: Workspace,
    contents: RwSignal<Option<(Vec<Work>, Vec<DumpInfo>)>>,
    close: Callback<()>,
}

impl List {
    /// Lists what is stored once `change` is made.
    fn refresh_after(self, change: impl Future<Output = ()> + 'static) {
        spawn_local(async move {
            change.await;
            let contents = (Work::all().await, DumpInfo::all_stored().await);
            self.contents.try_set(Some(contents));
        });
    }
}

pub fn my_work(close: Callback<()>) -> AnyView {
    let list = List {
        workspace: Workspace::get(),
        contents: RwSignal::new(None),
        close,
    };
    Effect::new(move || {
        list.workspace.saving.stored.track();
        list.refresh_after(async {});
    });
    let rows = move || {
        let (all, stored) = list.contents.get()?;
        let work = all.iter().map(|work| work_row(list, work, &stored));
        let dumps = stored.iter().map(|dump| dump_row(list, dump, &all));
        Some(view! {
            <ul class="drafts">{work.collect_view()}</ul>
            <section class="stored" hidden=stored.is_empty()>
                <h3>"Large files"</h3>
                <ul>{dumps.collect_view()}</ul>
            </section>
        })
    };
    (remark(WHERE_KEPT), rows).into_any()
}

fn work_row(list: List, work: &Work, stored: &[DumpInfo]) -> AnyView {
    let workspace = list.workspace;
    let saved_at = js_sys::Date::new(&JsValue::from(work.saved_at() as f64));
    let is_stored = |dump: &&DumpInfo| stored.iter().any(|it| it.key == dump.key);
    let (dumps, missing): (Vec<_>, Vec<_>) = work.dumps.iter().partition(is_stored);
    let texts = work.snapshot.files.iter().map(|it| it.text.len() as f64);
    let mut facts = vec![
        String::from(saved_at.to_locale_string("default", &JsValue::UNDEFINED)),
        file_size(texts.chain(dumps.iter().map(|it| it.bytes)).sum()),
    ];
    facts.extend(
        missing
            .iter()
            .map(|it| format!("{} is not stored", it.name)),
    );
    facts.extend(workspace.saving.is_open(work).then(|| "open now".into()));
    let (title, verdict) = (work.title.clone(), work.verdict.clone());
    let work = StoredValue::new(work.clone());
    let open = move |_| {
        let work = work.get_value();
        spawn_local(async move {
            workspace.open(work).await;
            list.close.try_run(());
        })
    };
    let rename = move || {
        let work = work.get_value();
        let typed = window().prompt_with_message_and_default("Name this work", &work.title);
        if let Some(title) = typed.ok().flatten().filter(|it| !it.trim().is_empty()) {
            list.refresh_after(workspace.rename(work, title));
        }
    };
    let delete = move || {
        let work = work.get_value();
        if confirm(&format!("Delete “{}” for good?", work.title)) {
            list.refresh_after(async move {
                workspace.delete(work).await;
                workspace.retry_saving().await;
            });
        }
    };
    view! {
        <li>
            <button class="card" on:click=open>
                <strong>{title}</strong>
                <span>{verdict}</span>
                <span>{facts.join(" · ")}</span>
            </button>
            {button("Rename", rename)}
            {button("Delete", delete)}
        </li>
    }
    .into_any()
}

fn dump_row(list: List, dump: &DumpInfo, all: &[Work]) -> AnyView {
    let users = all.iter().filter(|work| work.has_dump(&dump.key));
    let users = match listed(users.map(|work| format!("“{}”", work.title))) {
        none if none.is_empty() => "no work".to_owned(),
        titles => titles,
    };
    let facts = format!("{} · used by {users}", file_size(dump.bytes));
    let (name, dump) = (dump.name.clone(), dump.clone());
    let delete = move || {
        let dump = dump.clone();
        let name = &dump.name;
        if confirm(&format!(
            "Delete {name} from this browser? Your edits to it stay."
        )) {
            list.refresh_after(async move {
                dump.delete().await;
                list.workspace.retry_saving().await;
            });
        }
    };
    view! {
        <li>
            <p><strong>{name}</strong> " " <small>{facts}</small></p>
            {button("Delete the file", delete)}
        </li>
    }
    .into_any()
}
