//! The cluster at a glance, at a chosen moment: a map of its nodes, and the pods on them.

use std::sync::Arc;

use leptos::prelude::*;

use super::node_card::{card, legend};
use super::pod_picker::pod_picker;
use super::time_axis::moments;
use crate::base::Sym;
use crate::picture::map::{Panel, by_filter, by_fullness, by_score, map};
use crate::picture::{Action, Picture};
use crate::report::{ClusterView, Report};
use crate::ui::figure::figure;
use crate::ui::picker::picker;
use crate::ui::state::{Colouring, Workspace};
use crate::ui::widgets::{
    choice, counted, cut_in_the_middle, remark, segmented, without_namespace,
};

const NAMED_PENDING: usize = 6;
/// With more nodes than this, only the picked one has a card.
const MOST_CARDS: usize = 12;

pub fn cluster(report: Arc<Report>) -> AnyView {
    let workspace = Workspace::get();
    let Workspace {
        engine, selection, ..
    } = workspace;
    let colourings = Colouring::ALL.map(|(colouring, key, label)| {
        let choose = move || selection.view.write().step = Some(key.into());
        choice(
            "",
            move || selection.colouring.get() == colouring,
            choose,
            label,
        )
    });
    let colourings =
        (!report.trace.pods.is_empty()).then(|| segmented("Colour by", colourings.into()));
    let nodes = move || {
        let cluster = engine.cluster.get_untracked();
        let tiles = cluster.iter().flat_map(|it| &it.1);
        tiles
            .map(|it| (it.name.to_string(), it.pool.to_string()))
            .collect()
    };
    let choose = move |node: Sym| {
        let cluster = engine.cluster.get_untracked();
        let mut nodes = cluster.iter().flat_map(|it| &it.0.nodes);
        workspace.choose_node(
            node,
            nodes.find(|it| it.name == node).and_then(|it| it.span),
        );
    };
    let pick = move |index: usize| {
        let cluster = engine.cluster.get_untracked();
        cluster
            .and_then(|it| Some(it.1.get(index)?.name))
            .into_iter()
            .for_each(choose)
    };
    let act = move |action| {
        if let Action::Node(node) = action {
            choose(node)
        }
    };
    let slider = time_slider(&report);
    let is_about_a_pod = Memo::new(move |_| selection.colouring.get() != Colouring::Fullness);
    view! {
        <section class="cluster">
            <div class="controls more">
                {colourings} {slider} {picker("Find a node", || None, nodes, pick)}
            </div>
            {move || is_about_a_pod.get().then(|| pod_picker(report.clone()))}
            {figure("cluster", move |width| draw(workspace, width), act)}
            {move || engine.cluster.get().map(|it| details(workspace, &it.0))}
        </section>
    }
    .into_any()
}

fn draw(workspace: Workspace, width: i32) -> Option<Picture> {
    let Workspace {
        engine, selection, ..
    } = workspace;
    let cluster = engine.cluster.get()?;
    let (view, tiles) = &*cluster;
    let (shades, summary) = match selection.colouring.get() {
        Colouring::Fullness => {
            let (nodes, pending) = (
                counted(tiles.len(), "node"),
                counted(view.pending.len(), "pod"),
            );
            let summary = format!("{nodes} by their fullest resource, with {pending} Pending.");
            (by_fullness(tiles, None), summary)
        }
        colouring => {
            let it = engine.inspected.get()?;
            let shades = if colouring == Colouring::Filter {
                by_filter
            } else {
                by_score
            };
            (
                shades(&it.inspection.detail, it.attempt().and_then(|it| it.node)),
                it.summary(),
            )
        }
    };
    let panel = Panel {
        title: "",
        tiles,
        shades,
    };
    Some(map(&[panel], selection.node.get(), summary, width))
}

fn time_slider(report: &Report) -> Option<AnyView> {
    let selection = Workspace::get().selection;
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
    (last > 0).then(|| {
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
        .into_any()
    })
}

fn details(workspace: Workspace, cluster: &ClusterView) -> AnyView {
    let picked = workspace.selection.node.get();
    let whole = cluster.nodes.iter().find(|node| Some(node.name) == picked);
    let whole = whole.map(|node| card(workspace, node, true));
    let cards = match cluster.nodes.len() <= MOST_CARDS {
        true => Vec::from_iter(
            cluster
                .nodes
                .iter()
                .map(|node| card(workspace, node, false)),
        ),
        false => vec![remark("Pick a node for its pods.")],
    };
    let chip = |&pod: &Sym| {
        view! { <span class="chip warn">{cut_in_the_middle(without_namespace(pod))}</span> }
    };
    let more = cluster.pending.len().saturating_sub(NAMED_PENDING);
    view! {
        <div class="floating">{whole}</div>
        <div class="more">
            <div class="controls">
                <div class="pending">
                    <strong>{format!("{} Pending", cluster.pending.len())}</strong>
                    {cluster.pending.iter().take(NAMED_PENDING).map(chip).collect_view()}
                    {(more > 0).then(|| format!("and {more} more"))}
                </div>
                {(picked.is_some() || cluster.nodes.len() <= MOST_CARDS).then(legend)}
            </div>
            <div class="node-cards">{cards}</div>
        </div>
    }
    .into_any()
}
