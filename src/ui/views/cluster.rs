//! The nodes by zone, with their pods and how full they are, at a chosen moment.

use std::sync::Arc;

use leptos::prelude::*;

use super::pools::{pool_of, pools};
use super::time_axis::moments;
use crate::base::Order;
use crate::report::{ClusterView, NodeView, Report, Residence, Resident, Usage};
use crate::ui::state::Workspace;
use crate::ui::widgets::{LongList, choice, counted, grouped, percent, short_name};

const CARD_PX: usize = 152;
const USAGES_ON_CARD: usize = 3;
const PODS_ON_CARD: usize = 4;
const NAMED_PENDING: usize = 10;
const PODS_IN_DETAIL: usize = 500;

pub fn cluster(report: &Report) -> AnyView {
    let workspace = Workspace::get();
    let Workspace {
        engine, selection, ..
    } = workspace;
    let moments = Arc::new(moments(&report.trace));
    let last = moments.len() - 1;
    let position = {
        let moments = moments.clone();
        move || moments.partition_point(|&it| it <= selection.time.get()) - 1
    };
    let seek = move |event| {
        let moment = event_target_value(&event)
            .parse()
            .ok()
            .and_then(|n: usize| moments.get(n));
        selection.view.write().time_ms = moment.map(|time| time.0);
    };
    let time = move || selection.time.get().to_string();
    let slider = (last > 0).then(|| {
        view! {
            <label class="moment">
                "Time"
                <input
                    type="range"
                    min=0
                    max=last
                    prop:value=position
                    aria-valuetext=time
                    on:input=seek
                />
                <b>{time}</b>
            </label>
        }
    });
    let pool = RwSignal::new(None);
    let detail = move || {
        let (cluster, name) = (engine.cluster.get()?, selection.node.get()?);
        let node = cluster.nodes.iter().find(|node| node.name == name)?;
        Some(card(workspace, node, true))
    };
    view! {
        <section class="cluster">
            {slider}
            {move || engine.cluster.get().map(|cluster| (pending(&cluster), pools(&cluster, pool)))}
            {move || engine.cluster.get().map(|cluster| zones(workspace, cluster, pool.get()))}
            {detail}
        </section>
    }
    .into_any()
}

fn pending(cluster: &ClusterView) -> AnyView {
    let named = cluster.pending.iter().take(NAMED_PENDING);
    let chips = named.map(|&pod| view! { <span class="chip warn">{short_name(pod)}</span> });
    let more = cluster.pending.len().saturating_sub(NAMED_PENDING);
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
    view! {
        <div class="controls">
            <div class="pending">
                <strong>{format!("{} pending", cluster.pending.len())}</strong>
                {chips.collect_view()}
                {(more > 0).then(|| format!("and {more} more"))}
            </div>
            <div class="legend">{legend}</div>
        </div>
    }
    .into_any()
}

fn zones(workspace: Workspace, cluster: Arc<ClusterView>, pool: Option<String>) -> AnyView {
    let width = window().inner_width().ok().and_then(|it| it.as_f64());
    let across = match width.unwrap_or_default() as u32 {
        ..600 => 1,
        600..1200 => 2,
        1200..1700 => 3,
        _ => 4,
    };
    let nodes = cluster.nodes.iter().zip(0_usize..);
    let shown = nodes.filter(|(node, _)| pool.as_ref().is_none_or(|pool| *pool == pool_of(node)));
    let mut zones = grouped(shown.map(|(node, index)| (node.zone, index)));
    zones.order_by_key(|(zone, _)| (zone.is_none(), *zone));
    let rows: Vec<_> = zones
        .iter()
        .flat_map(|(zone, nodes)| {
            nodes
                .chunks(across)
                .map(|row| (*zone, nodes.len(), row.to_vec()))
        })
        .collect();
    let count = rows.len();
    let chosen = workspace.selection.node.get_untracked();
    let is_chosen = |&n: &usize| Some(cluster.nodes[n].name) == chosen;
    let start_at = rows
        .iter()
        .position(|row| row.2.iter().any(is_chosen))
        .unwrap_or(0);
    let row = move |n: usize| {
        let (zone, size, nodes) = &rows[n];
        let cards = nodes
            .iter()
            .map(|&n| card(workspace, &cluster.nodes[n], false));
        view! {
            <div class="zone" style=format!("--across:{across}")>
                <h4>
                    {zone.map_or("no zone", |zone| zone.as_str())}
                    <small>{counted(*size, "node")}</small>
                </h4>
                {cards.collect_view()}
            </div>
        }
        .into_any()
    };
    view! { <LongList count row_px=CARD_PX rows=3 start_at row /> }.into_any()
}

fn card(workspace: Workspace, node: &NodeView, whole: bool) -> AnyView {
    let (name, span) = (node.name, node.span);
    let (usage_limit, pod_limit) = match whole {
        true => (usize::MAX, PODS_IN_DETAIL),
        false => (USAGES_ON_CARD, PODS_ON_CARD),
    };
    // The pod count is rarely what runs out, so an extended resource takes its row on a card.
    let mut usage: Vec<_> = node.usage.iter().collect();
    usage.order_by_key(|usage| usage.resource == "pods" && usage.fraction < 1.0);
    let mut pods: Vec<_> = node.pods.iter().collect();
    pods.order_by_key(|pod| pod.state == Residence::Running);
    let more = pods.len().saturating_sub(pod_limit);
    let choose = move || {
        workspace.selection.choose_node(name);
        workspace.reveal(span);
    };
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
            {format!("{glyph}{}", short_name(pod.name))}
        </button>
    }
    .into_any()
}
