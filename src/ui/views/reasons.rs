//! Why nodes were rejected, in figures, and the changes that were found to schedule the pod.

use leptos::prelude::*;

use crate::analysis::{TriedFix, causes};
use crate::base::listed;
use crate::report::objection_lines;
use crate::trace::{Objection, Refusal};
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::{counted, remark};

const LISTED_CAUSES: usize = 6;

/// Each cause is shown by its nearest miss, or by the node that was picked.
pub fn causes_of_rejection(inspected: &Inspected) -> AnyView {
    let picked = Workspace::get().selection.node.get();
    let is_picked = |refusal: &&Refusal| Some(refusal.node) == picked;
    let none_fit = inspected.attempt().is_some_and(|it| it.feasible_nodes == 0);
    let causes = causes(&inspected.inspection.detail);
    let cards = causes.iter().enumerate().filter_map(|(rank, cause)| {
        let unasked = (none_fit && rank < LISTED_CAUSES).then_some(cause[0]);
        let shown = cause.iter().copied().find(is_picked).or(unasked)?;
        let others = cause
            .iter()
            .map(|it| it.node)
            .filter(|&it| it != shown.node);
        let mut note = match listed(others) {
            none if none.is_empty() => none,
            others => format!("same cause on {others}"),
        };
        if none_fit && rank == 0 && shown.node == cause[0].node {
            let separator = if note.is_empty() { "" } else { "; " };
            note = format!("the nearest miss{separator}{note}");
        }
        let objections = shown
            .objections
            .iter()
            .flat_map(objection)
            .collect::<Vec<_>>();
        let heading = format!("Why not {}", shown.node);
        let heading = view! { <h3>{heading} <small>{note}</small></h3> };
        Some(view! { <section class="cause">{heading} {objections}</section> }.into_any())
    });
    let unlisted = causes.len().saturating_sub(LISTED_CAUSES);
    let more = (none_fit && unlisted > 0).then(|| {
        remark(format!(
            "And {}: pick a node below.",
            counted(unlisted, "other cause")
        ))
    });
    cards.chain(more).collect::<Vec<_>>().into_any()
}

fn objection(objection: &Objection) -> Vec<AnyView> {
    let mark = if objection.called {
        ""
    } else {
        ", not called upstream: it stops at the first failure"
    };
    let mut source = Some(format!("{}{mark}", objection.by));
    let line = |text: &str| {
        view! { <p>{text.to_owned()} <small>{source.take().unwrap_or_default()}</small></p> }
            .into_any()
    };
    objection_lines(objection).into_iter().map(line).collect()
}

pub fn fixes(inspected: &Inspected) -> AnyView {
    if !inspected.pod().is_pending() {
        return ().into_any();
    }
    let workspace = Workspace::get();
    let offer = |tried: &TriedFix| {
        let fix = tried.fix.clone();
        let apply = move |_| workspace.editors.apply_if_current(workspace.engine, &fix);
        view! {
            <li>
                <button class="button" on:click=apply>{tried.fix.label.clone()}</button>
                <small>{tried.outcome.clone()}</small>
            </li>
        }
    };
    let fixes = workspace
        .engine
        .fixes
        .get()
        .filter(|it| it.0 == inspected.pod);
    let (summary, offers) = match &fixes {
        Some((_, fixes)) => (fixes.summary(), fixes.working.iter().map(offer).collect()),
        None => ("Trying changes…".to_owned(), Vec::new()),
    };
    view! {
        <section class="fixes">
            <h3>"What to change" <small>{summary}</small></h3>
            <ul>{offers}</ul>
        </section>
    }
    .into_any()
}
