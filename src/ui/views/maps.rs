//! The map of the cluster, as other views show it: one pod's rejections, or two states side by side.

use std::sync::Arc;

use leptos::prelude::*;

use crate::analysis::compare::Comparison;
use crate::picture::Action;
use crate::picture::map::{Panel, by_filter, by_fullness, map};
use crate::picture::tiles::{Tile, percent};
use crate::ui::figure::figure;
use crate::ui::state::{Inspected, Tab, Workspace};

/// The funnel names fewer nodes than this one by one.
const MAPPED_FROM: usize = 10;

pub fn of_rejections(inspected: Arc<Inspected>) -> Option<AnyView> {
    let workspace = Workspace::get();
    let is_large = inspected.inspection.detail.nodes.len() >= MAPPED_FROM;
    let (inspected, tiles) = (
        StoredValue::new(inspected),
        workspace.engine.tiles.get_untracked(),
    );
    let draw = move |width| {
        let it = inspected.read_value();
        let panel = Panel {
            title: "",
            tiles: &tiles.at_the_end,
            shades: by_filter(&it.inspection.detail, it.attempt()?.node),
        };
        Some(map(
            &[panel],
            workspace.selection.node.get(),
            it.summary(),
            width,
        ))
    };
    let act = move |action| {
        if let Action::Node(node) = action {
            workspace.choose_node(node, inspected.read_value().span_of(node))
        }
    };
    is_large.then(|| figure("rejections", draw, act))
}

pub fn of_what_if(verdict: &str) -> Option<AnyView> {
    let tiles = Workspace::get().engine.tiles.get_untracked();
    let sides = [tiles.before_what_if.clone()?, tiles.at_the_end.clone()];
    Some(side_by_side(
        ["Before".into(), "After".into()],
        sides,
        verdict,
    ))
}

pub fn of_comparison(comparison: &Comparison) -> AnyView {
    let tiles = Workspace::get().engine.tiles.get_untracked();
    let side = |side: usize| {
        let tiles = tiles.at_the_end.iter().zip(&comparison.nodes);
        let tiles = tiles.map(|(tile, node)| Tile {
            percent_requested: percent(node.loads[side].0),
            fullest: None,
            pods: node.loads[side].1,
            ..tile.clone()
        });
        tiles.collect()
    };
    let [a, b] = &comparison.kubernetes;
    side_by_side(
        [format!("A · {a}"), format!("B · {b}")],
        [0, 1].map(side),
        &comparison.verdict,
    )
}

fn side_by_side(titles: [String; 2], [before, after]: [Vec<Tile>; 2], verdict: &str) -> AnyView {
    let (selection, verdict) = (Workspace::get().selection, verdict.to_owned());
    let draw = move |width| {
        let panels = [
            (&titles[0], &before, None),
            (&titles[1], &after, Some(&before[..])),
        ];
        let panels = panels.map(|(title, tiles, before)| Panel {
            title,
            tiles,
            shades: by_fullness(tiles, before),
        });
        Some(map(&panels, None, verdict.clone(), width))
    };
    let act = move |action| {
        if let Action::Node(node) = action {
            selection.choose_node(node);
            selection.show(Tab::Cluster);
        }
    };
    figure("before-and-after", draw, act)
}
