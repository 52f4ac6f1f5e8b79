//! What went wrong or needs saying: in the input, in the worker, or in the page.

use leptos::prelude::*;

use crate::base::{Diagnostic, Progress, Severity, listed};
use crate::ui::state::{Notice, Status, Workspace};
use crate::ui::widgets::{button, counted, remark, sign};

const MAX_LISTED: usize = 100;

#[component]
pub fn Banners() -> impl IntoView {
    let workspace = Workspace::get();
    let engine = workspace.engine;
    let notice = move || {
        let (tone, text) = match workspace.notice.get()? {
            Notice::Done(text) => ("good", text),
            Notice::Warning(text) => ("warn", text),
        };
        Some(banner(tone, text, "Dismiss", move || {
            workspace.notice.set(None)
        }))
    };
    let unsaved = move || {
        let text = "This browser's storage is full or turned off, so your edits are not saved.";
        let download = move || workspace.download();
        (workspace.saving.is_refused.get())
            .then(|| banner("warn", text.into(), "Download them", download))
    };
    let unstored = move || {
        let (refused, dumps) = (workspace.dumps.refused.get(), workspace.dumps.in_use.get());
        let unstored = dumps.iter().filter(|dump| refused.contains(&dump.key));
        let names = listed(unstored.map(|dump| &dump.name));
        let text = format!(
            "This browser has no room to keep {names}, so after a reload you will have to open \
             it again. My work can delete other files."
        );
        let dismiss = move || workspace.dumps.refused.set(Vec::new());
        (!names.is_empty()).then(|| banner("warn", text, "Dismiss", dismiss))
    };
    let status = Memo::new(move |_| engine.status.get());
    let worker = move || {
        let (tone, text) = match status.get() {
            Status::Fine => return None,
            Status::Slow => return Some(progress(workspace)),
            Status::Cancelled => ("warn", "The run was cancelled. Any edit starts a new one."),
            Status::Crashed => (
                "bad",
                "The engine stopped: it could not load, ran out of memory or met a bug. Your \
                    text is safe.",
            ),
        };
        Some(banner(tone, text.into(), "Run again", move || {
            workspace.run()
        }))
    };
    view! { <div class="banners" role="status">{notice} {unsaved} {unstored} {worker}</div> }
}

fn progress(workspace: Workspace) -> AnyView {
    let engine = workspace.engine;
    let text = Memo::new(move |_| match engine.progress.get() {
        Some(Progress::Reading(..)) => "Reading the file…",
        Some(Progress::Scheduling(..)) => "Scheduling…",
        None => "The engine is still running…",
    });
    let share = move || {
        let (Progress::Reading(done, of) | Progress::Scheduling(done, of)) =
            engine.progress.get()?;
        Some(u64::from(done) * 1000 / u64::from(of.max(1)))
    };
    view! {
        <div class="banner info">
            <span>{text}</span>
            <progress aria-label="Progress" max="1000" value=share></progress>
            {button("Cancel", move || engine.stop(Status::Cancelled))}
        </div>
    }
    .into_any()
}

fn banner(tone: &str, text: String, action: &'static str, act: impl Fn() + 'static) -> AnyView {
    view! {
        <div class=format!("banner {tone}")>
            <span>{text}</span>
            {button(action, act)}
        </div>
    }
    .into_any()
}

#[component]
pub fn Problems() -> impl IntoView {
    let workspace = Workspace::get();
    move || {
        let diagnostics = workspace.engine.diagnostics.get();
        let rows = diagnostics.iter().enumerate().take(MAX_LISTED);
        let rows = rows.map(|(id, diagnostic)| problem(workspace, id, diagnostic));
        let unlisted = diagnostics.len().saturating_sub(MAX_LISTED);
        (!diagnostics.is_empty()).then(|| {
            view! {
                <section class="problems" aria-label="Problems">
                    <ul>{rows.collect_view()}</ul>
                    {(unlisted > 0).then(|| remark(format!("And {}.", counted(unlisted, "other"))))}
                </section>
            }
        })
    }
}

fn problem(workspace: Workspace, id: usize, diagnostic: &Diagnostic) -> AnyView {
    let (tone, glyph, meaning) = match diagnostic.severity {
        Severity::Error => ("bad", "✕", "Error"),
        Severity::Warning => ("warn", "!", "Warning"),
        Severity::Note => ("info", "i", "Note"),
    };
    let is_outdated = workspace.engine.is_outdated;
    let place = diagnostic.span.map(|span| {
        view! {
            <button class="link" disabled=is_outdated on:click=move |_| workspace.show(span)>
                {workspace.editors.place(span)}
            </button>
        }
    });
    let fix = diagnostic.fix.as_ref().map(|fix| {
        view! {
            <button
                class="button fix"
                disabled=is_outdated
                on:click=move |_| workspace.apply_fix(id)
            >
                {fix.label.clone()}
            </button>
        }
    });
    view! {
        <li class=tone>
            {sign(tone, glyph, meaning)}
            <div>
                <p>{diagnostic.message.clone()}</p>
                {diagnostic.hints.iter().map(remark).collect_view()}
                {fix}
            </div>
            {place}
        </li>
    }
    .into_any()
}
