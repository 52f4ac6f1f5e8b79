//! One node, with how full it is and its pods.

use leptos::prelude::*;

use crate::base::Order;
use crate::report::{NodeView, Residence, Resident, Usage};
use crate::ui::state::Workspace;
use crate::ui::widgets::{choice, cut_in_the_middle, percent, without_namespace};

const USAGES_ON_CARD: usize = 3;
const PODS_ON_CARD: usize = 4;

pub fn legend() -> AnyView {
    let states = [
        Residence::Running,
        Residence::Scheduled,
        Residence::Assumed,
        Residence::Nominated,
        Residence::Terminating,
    ];
    let legend = states.map(|state| {
        let (class, glyph) = style(state);
        view! { <span class=format!("chip {class}")>{glyph} {class}</span> }
    });
    view! { <div class="legend">{legend}</div> }.into_any()
}

pub fn card(workspace: Workspace, node: &NodeView, whole: bool) -> AnyView {
    let (name, span) = (node.name, node.span);
    let (usage_limit, pod_limit) = match whole {
        true => (usize::MAX, usize::MAX),
        false => (USAGES_ON_CARD, PODS_ON_CARD),
    };
    // The pod count is rarely what runs out, so an extended resource takes its row on a card.
    let mut usage: Vec<_> = node.usage.iter().collect();
    usage.order_by_key(|usage| usage.resource == "pods" && usage.fraction < 1.0);
    let mut pods: Vec<_> = node.pods.iter().collect();
    pods.order_by_key(|pod| pod.state == Residence::Running);
    let more = pods.len().saturating_sub(pod_limit);
    let choose = move || workspace.choose_node(name, span);
    let chosen = move || workspace.selection.node.get() == Some(name);
    let taints = node.taints.join(", ");
    let marks = [
        node.unschedulable.then(|| "cordoned".to_owned()),
        (!taints.is_empty()).then(|| {
            if whole {
                taints.clone()
            } else {
                "tainted".into()
            }
        }),
    ];
    let marks = marks.into_iter().flatten();
    let marks =
        marks.map(|text| view! { <span class="badge warn" title=taints.clone()>{text}</span> });
    let pods = pods
        .into_iter()
        .take(pod_limit)
        .map(|pod| pod_chip(workspace, pod))
        .collect_view();
    view! {
        <div class="node-card" class:whole=whole>
            <header>{choice("name", chosen, choose, name.as_str())} {marks.collect_view()}</header>
            {usage.into_iter().take(usage_limit).map(gauge).collect_view()}
            <div class="residents">
                {pods}
                {(more > 0).then(|| view! {
                    <button class="link" on:click=move |_| choose()>{format!("+{more}")}</button>
                })}
            </div>
        </div>
    }
    .into_any()
}

fn gauge(usage: &Usage) -> AnyView {
    let resource = usage.resource.as_str();
    view! {
        <div class="gauge" class:full={usage.fraction >= 0.9}>
            <span title=resource>{resource.rsplit('/').next()}</span>
            <span class="tube">
                <i style=format!("width:{}", percent(usage.fraction, 1.0))></i>
            </span>
            <small title=usage.text.clone()>{usage.text.clone()}</small>
        </div>
    }
    .into_any()
}

/// A state's word, which is also its CSS class, and its glyph.
fn style(state: Residence) -> (&'static str, &'static str) {
    match state {
        Residence::Running => ("running", ""),
        Residence::Scheduled => ("scheduled", "+ "),
        Residence::Assumed => ("assumed", "… "),
        Residence::Nominated => ("nominated", "→ "),
        Residence::Terminating => ("terminating", "− "),
    }
}

fn pod_chip(workspace: Workspace, pod: &Resident) -> AnyView {
    let ((class, glyph), span) = (style(pod.state), pod.span);
    view! {
        <button
            class=format!("chip {class}")
            title=format!("{}: {class}", pod.name)
            on:click=move |_| workspace.reveal(span)
        >
            {glyph} {cut_in_the_middle(without_namespace(pod.name))}
        </button>
    }
    .into_any()
}
