//! The filter funnel: how many nodes each plugin turned away, and which.

use leptos::prelude::*;

use crate::base::{Order, Span, Sym};
use crate::trace::{Answer, Call, NodeVerdict};
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::{LongList, counted, grouped, percent, plugin_name};

/// More nodes than this are folded into a list.
const NAMED_NODES: usize = 5;
const LISTED_REASONS: usize = 8;

type Node = (Sym, Option<Span>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Exit<'a> {
    NotEvaluated(&'a str),
    RejectedBy(Sym),
}

pub fn funnel(inspected: &Inspected) -> AnyView {
    let detail = &inspected.inspection.detail;
    let total = detail.nodes.len();
    if total == 0 {
        return ().into_any();
    }
    let none_fit = inspected.attempt().is_some_and(|it| it.feasible_nodes == 0);
    let mut feasible = Vec::new();
    let mut exits = Vec::new();
    for (node, &span) in detail.nodes.iter().zip(&inspected.inspection.node_spans) {
        let place = (node.name, span);
        match &node.verdict {
            NodeVerdict::Feasible => feasible.push(place),
            NodeVerdict::NotEvaluated(why) => {
                exits.push((Exit::NotEvaluated(why), (why.clone(), place)))
            }
            NodeVerdict::Rejected {
                by,
                reasons,
                unresolvable,
                ..
            } => {
                let mut reason = reasons.join(", ");
                if *unresolvable && none_fit {
                    reason.push_str(" (preemption cannot help)");
                }
                exits.push((Exit::RejectedBy(*by), (reason, place)));
            }
        }
    }
    let mut exits = grouped(exits);
    exits.order_by_key(|(exit, _)| match exit {
        Exit::NotEvaluated(_) => None,
        Exit::RejectedBy(by) => {
            let rejected = |call: &Call| call.plugin == *by && call.answer == Answer::Rejected;
            Some(detail.calls.iter().position(rejected))
        }
    });

    let mut left = total;
    let steps = exits.into_iter().map(|(exit, nodes)| {
        left -= nodes.len();
        let (class, name) = match exit {
            Exit::NotEvaluated(_) => ("passed-over", "Not evaluated".into_any()),
            Exit::RejectedBy(by) => ("lost", plugin_name(by, inspected.plugins())),
        };
        let bar = bar(left, Some((class, nodes.len())), total);
        step(bar, (view! { <strong>{name}</strong> }, reasons(nodes)))
    });
    let steps = steps.collect_view();
    let quota = (detail.nodes_to_find > 0 && (detail.nodes_to_find as usize) < total)
        .then(|| format!("; the search stops at {} feasible", detail.nodes_to_find));
    let passed = view! { <strong>"Feasible"</strong> };
    view! {
        <section class="funnel">
            <h3>"Filter" <small>{counted(total, "node")} {quota}</small></h3>
            {steps}
            {step(bar(left, None, total), view! {
                <div class="reason">{passed} {node_names(feasible)}</div>
            })}
        </section>
    }
    .into_any()
}

pub(super) fn step(bar: AnyView, text: impl IntoView + 'static) -> AnyView {
    view! { <div class="step">{bar} <div>{text}</div></div> }.into_any()
}

fn bar(left: usize, gone: Option<(&'static str, usize)>, total: usize) -> AnyView {
    let label = gone.map_or(left.to_string(), |(_, count)| format!("−{count}"));
    labelled_bar(left, gone, total, label)
}

pub(super) fn labelled_bar(
    left: usize,
    gone: Option<(&'static str, usize)>,
    total: usize,
    label: String,
) -> AnyView {
    let width = |count: usize| format!("width:{}", percent(count as f64, total as f64));
    view! {
        <div class="funnel-bar" class:end=gone.is_none()>
            <i class="kept" style=width(left)></i>
            {gone.filter(|it| it.1 > 0).map(|(class, count)| view! { <i class=class style=width(count)></i> })}
        </div>
        <b>{label}</b>
    }
    .into_any()
}

fn reasons(nodes: Vec<(String, Node)>) -> AnyView {
    let mut groups = grouped(nodes);
    groups.order_by_key(|(_, nodes)| std::cmp::Reverse(nodes.len()));
    if groups.len() > LISTED_REASONS {
        let rest = groups.split_off(LISTED_REASONS - 1);
        let label = counted(rest.len(), "other reason");
        groups.push((label, rest.into_iter().flat_map(|it| it.1).collect()));
    }
    let line = |(reason, nodes)| {
        let nodes = node_names(nodes);
        view! { <div class="reason"><span>{reason}</span> {nodes}</div> }
    };
    groups.into_iter().map(line).collect_view().into_any()
}

fn node_names(mut nodes: Vec<Node>) -> AnyView {
    let workspace = Workspace::get();
    let button = move |&(name, span): &Node| {
        let choose = move |_| workspace.choose_node(name, span);
        view! { <button class="chip node" on:click=choose>{name.as_str()}</button> }.into_any()
    };
    let rest = nodes.split_off(if nodes.len() > NAMED_NODES {
        0
    } else {
        nodes.len()
    });
    let count = rest.len();
    let more = (count > 0).then(|| {
        view! {
            <details>
                <summary>{counted(count, "node")}</summary>
                <LongList count row_px=24 rows=8 row=move |n| button(&rest[n]) />
            </details>
        }
    });
    (nodes.iter().map(button).collect_view(), more).into_any()
}
