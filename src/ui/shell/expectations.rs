//! The scenario's `expect` entries, as ticks under the verdict.

use leptos::prelude::*;

use crate::analysis::ExpectationView;
use crate::base::Order;
use crate::ui::state::Workspace;
use crate::ui::widgets::{remark, sign};

const MAX_TICKS: usize = 12;

pub fn ticks(expectations: &[ExpectationView]) -> AnyView {
    let workspace = Workspace::get();
    let mut misses_first: Vec<_> = expectations.iter().collect();
    misses_first.order_by_key(|expectation| expectation.met);
    let ticks = misses_first.iter().take(MAX_TICKS).map(|expectation| {
        let (pod, span) = (expectation.pod, expectation.span);
        let mark = match expectation.met {
            true => sign("good", "✓", "As expected"),
            false => sign("bad", "✕", "Not as expected"),
        };
        let show = move |_| {
            workspace.selection.choose_pod(pod, None);
            workspace.reveal(span);
        };
        view! { <button class="tick" on:click=show>{mark} {expectation.text.clone()}</button> }
    });
    let met = expectations.iter().filter(|it| it.met).count();
    let tally = (expectations.len() > MAX_TICKS).then(|| {
        remark(format!(
            "{met} of {} expectations are met.",
            expectations.len()
        ))
    });
    view! { <div class="ticks">{ticks.collect_view()} {tally}</div> }.into_any()
}
