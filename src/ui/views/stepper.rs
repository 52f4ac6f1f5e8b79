//! Steps through one attempt's calls, with the nodes that are left and their totals so far.

use std::cmp::Reverse;
use std::sync::Arc;

use leptos::prelude::*;

use crate::base::{Order, Point, Sym};
use crate::trace::{AttemptDetail, Call, NodeDetail, NodeVerdict, Role};
use crate::ui::state::Inspected;
use crate::ui::widgets::counted;

const NAMED_NODES: usize = 12;

/// A slider, so that the arrow keys, Home and End step through it.
pub fn stepper(inspected: Arc<Inspected>) -> AnyView {
    let count = made(&inspected.inspection.detail).len();
    let step = RwSignal::new(0_usize);
    let state = move || {
        let detail = &inspected.inspection.detail;
        let done = &made(detail)[..step.get().min(count)];
        let caption = match done.last() {
            None => "Before the first call".to_owned(),
            Some(call) => {
                let (
                    number,
                    Call {
                        point,
                        plugin,
                        answer,
                        note,
                        ..
                    },
                ) = (done.len(), call);
                let role = if call.role == Role::Plugin {
                    String::new()
                } else {
                    format!(" ({:?})", call.role)
                };
                let said = if note.is_empty() {
                    format!("{answer:?}")
                } else {
                    note.clone()
                };
                format!("{number} of {count}. {plugin} at {point}{role}: {said}")
            }
        };
        let mut left: Vec<_> = (detail.nodes.iter())
            .filter(|node| is_left(node, done))
            .map(|node| (node.name, total(detail, node, done)))
            .collect();
        left.order_by_key(|&(_, total)| Reverse(total));
        let chip = |&(name, total): &(Sym, Option<i64>)| {
            let text = total.map_or(name.to_string(), |total| format!("{name}: {total}"));
            view! { <span class="chip node">{text}</span> }.into_any()
        };
        let chips: Vec<_> = left.iter().take(NAMED_NODES).map(chip).collect();
        let heading = format!("{} left", counted(left.len(), "node"));
        view! { <p>{caption}</p> <div class="reason"><b>{heading}</b> {chips}</div> }.into_any()
    };
    let moved = move |event| step.set(event_target_value(&event).parse().unwrap_or(0));
    view! {
        <section class="stepper">
            <h3>"Step through" <small>"drag, or use the arrow keys"</small></h3>
            <input type="range" aria-label="Call" min="0" max=count value="0" on:input=moved />
            <div aria-live="polite">{state}</div>
        </section>
    }
    .into_any()
}

fn made(detail: &AttemptDetail) -> Vec<&Call> {
    detail.calls.iter().filter(|call| call.count > 0).collect()
}

fn is_left(node: &NodeDetail, done: &[&Call]) -> bool {
    match node.verdict {
        NodeVerdict::Feasible => true,
        NodeVerdict::Rejected { at, by, .. } => !done
            .iter()
            .any(|call| call.point > at || (call.point, call.plugin) == (at, by)),
        NodeVerdict::NotEvaluated(_) => done.iter().all(|call| call.point < Point::Filter),
    }
}

/// A score joins the total at its plugin's last call, which is NormalizeScore if it has one.
fn total(detail: &AttemptDetail, node: &NodeDetail, done: &[&Call]) -> Option<i64> {
    let to_come = detail
        .calls
        .iter()
        .filter(|call| call.count > 0)
        .skip(done.len());
    let is_settled = |name: Sym| {
        !to_come
            .clone()
            .any(|call| (call.point, call.plugin) == (Point::Score, name))
    };
    let scores = detail.scorers.iter().zip(&node.scores);
    let settled = scores.filter(|(scorer, _)| is_settled(scorer.name));
    settled
        .map(|(_, score)| score.weighted)
        .reduce(i64::wrapping_add)
}
