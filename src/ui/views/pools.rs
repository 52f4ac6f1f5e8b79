//! A large cluster as groups of similar nodes. Picking one narrows the cards to its nodes.

use leptos::prelude::*;

use crate::base::Order;
use crate::report::{ClusterView, NodeView};
use crate::ui::widgets::{LongList, choice, counted, grouped, percent};

/// Fewer nodes are quicker to scroll through than to pick a group of.
const GROUPED_FROM: usize = 25;

/// What similar nodes have in common, in words.
pub fn pool_of(node: &NodeView) -> String {
    let sizes = node
        .usage
        .iter()
        .filter(|it| it.resource != "pods" && it.resource != "ephemeral-storage");
    let sizes = sizes.map(|it| format!("{} {}", it.allocatable, it.resource));
    let parts = (node.zone.iter().map(ToString::to_string))
        .chain(sizes)
        .chain(node.taints.iter().cloned())
        .chain(node.unschedulable.then(|| "cordoned".to_owned()));
    parts.collect::<Vec<_>>().join(" · ")
}

pub fn pools(cluster: &ClusterView, picked: RwSignal<Option<String>>) -> Option<AnyView> {
    if cluster.nodes.len() < GROUPED_FROM {
        return None;
    }
    let mut pools: Vec<_> = grouped(cluster.nodes.iter().map(|node| (pool_of(node), node)))
        .into_iter()
        .map(|(pool, nodes)| {
            let mean = |resource: usize| {
                let fractions = nodes
                    .iter()
                    .filter_map(|node| Some(node.usage.get(resource)?.fraction));
                fractions.sum::<f64>() / nodes.len() as f64
            };
            (nodes.len(), pool, [("cpu", mean(0)), ("memory", mean(1))])
        })
        .collect();
    pools.order_by_key(|pool| std::cmp::Reverse(pool.0));
    let count = pools.len();
    let row = move |n: usize| {
        let (size, pool, means) = pools[n].clone();
        let gauges = means.map(|(resource, mean)| {
            view! {
                <small>{format!("{resource} {}%", (mean * 100.0).round())}</small>
                <span class="tube"><i style=format!("width:{}", percent(mean, 1.0))></i></span>
            }
        });
        let content = view! {
            <b>{counted(size, "node")}</b>
            <span class="name" title=pool.clone()>{pool.clone()}</span>
            {gauges}
        };
        let pool = StoredValue::new(Some(pool));
        let is_picked = move || *picked.read() == *pool.read_value();
        let toggle = move || picked.set(pool.get_value().filter(|_| !is_picked()));
        choice("pool", is_picked, toggle, content)
    };
    let view = view! {
        <div class="pools">
            <h3>
                {counted(count, "group")}
                " of similar nodes"
                <small>"with their mean requests; pick one to see only its nodes"</small>
            </h3>
            <LongList count row_px=26 rows=6 row />
        </div>
    };
    Some(view.into_any())
}
