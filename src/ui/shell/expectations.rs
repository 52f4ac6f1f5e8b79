//! The scenario's `expect` entries, as ticks under the verdict.

use leptos::prelude::*;

use crate::analysis::ExpectationView;
use crate::base::Order;
use crate::load::panes;
use crate::ui::glue::{self, Expected};
use crate::ui::state::Workspace;
use crate::ui::widgets::{remark, sign};

const MAX_TICKS: usize = 12;

pub fn ticks(expectations: &[ExpectationView]) -> AnyView {
    let workspace = Workspace::get();
    let met = expectations.iter().filter(|it| it.met).count();
    let from_example = (met < expectations.len())
        .then(|| of_edited_example(workspace))
        .flatten()
        .unwrap_or_default();
    let mut misses_first: Vec<_> = expectations.iter().collect();
    misses_first.order_by_key(|expectation| expectation.met);
    let ticks = misses_first.iter().take(MAX_TICKS).map(|expectation| {
        let (pod, span, text) = (expectation.pod, expectation.span, &expectation.text);
        let change = from_example.iter().find_map(|it| change(it, text));
        let mark = match (expectation.met, &change) {
            (true, _) => sign("good", "✓", "As expected"),
            (false, Some(_)) => sign("info", "→", "Changed by your edit"),
            (false, None) => sign("bad", "✕", "Not as expected"),
        };
        let text = change.unwrap_or_else(|| text.clone());
        let show = move |_| {
            workspace.selection.choose_pod(pod, None);
            workspace.reveal(span);
        };
        view! { <button class="tick" on:click=show>{mark} {text}</button> }
    });
    let tally = (expectations.len() > MAX_TICKS).then(|| {
        remark(format!(
            "{met} of {} expectations are met.",
            expectations.len()
        ))
    });
    view! { <div class="ticks">{ticks.collect_view()} {tally}</div> }.into_any()
}

/// What the open example came expecting, once it has been edited. An example asks for edits that
/// change its outcome, so missing one of these is no failure.
fn of_edited_example(workspace: Workspace) -> Option<Vec<Expected>> {
    let title = workspace.engine.report.get_untracked()?.title.clone()?;
    let example = glue::gallery().into_iter().find(|it| it.title == title)?;
    (panes::split(&[example.file]) != workspace.editors.last_read()).then_some(example.expect)
}

/// Rewords `text` as a change, if it is what `check_expectations` says on a miss of this entry.
fn change(Expected { pod, nodes }: &Expected, text: &str) -> Option<String> {
    let (verb, before) = match nodes.is_empty() {
        true => ("stay", "Pending".to_owned()),
        false => ("be", format!("on {}", nodes.join(" or "))),
    };
    let found = text.strip_prefix(&format!("{pod} should {verb} {before}, but "))?;
    let (_is_or_was, now) = found.split_once(' ')?;
    Some(format!("{pod} changed: was {before}, now {now}"))
}
