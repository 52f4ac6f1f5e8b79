//! The nodes on which preemption could make room, and the one that it chose.

use leptos::prelude::*;

use crate::base::Order;
use crate::trace::Candidate;
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::{counted, remark, short_name};

const LISTED: usize = 10;

pub fn preemption(inspected: &Inspected) -> Option<AnyView> {
    let preemption = inspected.inspection.detail.preemption.as_ref()?;
    let chosen = preemption.chosen?;
    let mut candidates: Vec<_> = preemption.candidates.iter().collect();
    candidates.order_by_key(|candidate| candidate.node != chosen);
    let rows = candidates.iter().take(LISTED);
    let rows = rows.map(|candidate| row(inspected, candidate, candidate.node == chosen));
    let unlisted = candidates.len().saturating_sub(LISTED);
    let more =
        (unlisted > 0).then(|| remark(format!("And {}.", counted(unlisted, "other candidate"))));
    let view = view! {
        <section class="preemption">
            <h3>
                "Preemption"
                <small>{format!("{chosen} was chosen: {}", preemption.rule)}</small>
            </h3>
            <table>
                <thead>
                    <tr>
                        <th>"Candidate"</th>
                        <th>"Victims, with their priority"</th>
                        <th>"Budgets broken"</th>
                    </tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
            {more}
        </section>
    };
    Some(view.into_any())
}

fn row(inspected: &Inspected, candidate: &Candidate, chosen: bool) -> AnyView {
    let workspace = Workspace::get();
    let inspection = &inspected.inspection;
    let mut nodes = inspection.detail.nodes.iter().zip(&inspection.node_spans);
    let span = nodes
        .find(|(node, _)| node.name == candidate.node)
        .and_then(|it| *it.1);
    let victims = candidate.victims.iter().map(|&(pod, priority)| {
        view! { <span class="chip victim">{short_name(pod)} <small>{priority}</small></span> }
    });
    view! {
        <tr class:chosen=chosen>
            <td>
                <button class="chip node" on:click=move |_| workspace.reveal(span)>
                    {candidate.node.as_str()}
                </button>
                {chosen.then(|| view! { <span class="badge good">"nominated"</span> })}
            </td>
            <td>{victims.collect_view()}</td>
            <td>{candidate.budget_violations}</td>
        </tr>
    }
    .into_any()
}
