//! A funnel for each request that waits for devices, and each node's devices with their holders.

use indexmap::IndexSet;
use leptos::prelude::*;

use super::answer::{answer, lead};
use super::funnel::{labelled_bar, step};
use crate::analysis::{
    AnswerBody, HeldPool, PoolFunnel, Question, RequestFunnel, Waiting, short_name,
};
use crate::base::listed;
use crate::picture::SERIES;
use crate::ui::widgets::{LongList, counted, cut_in_the_middle, short_name as short_pod};

pub fn devices() -> AnyView {
    answer(Signal::stored(Some(Question::Devices)), |body| {
        let AnswerBody::Devices(devices) = body else {
            return ().into_any();
        };
        let (count, pools) = (devices.pools.len(), devices.pools.clone());
        view! {
            {devices.waiting.iter().map(waiting).collect_view()}
            {lead(&devices.verdict)}
            <LongList count row_px=54 rows=8 row=move |index| pool(&pools[index]) />
        }
        .into_any()
    })
}

fn waiting(waiting: &Waiting) -> AnyView {
    let noun = if waiting.nodes.len() == 1 {
        "node"
    } else {
        "nodes"
    };
    let requests = waiting.shortfall.requests.iter();
    let funnels =
        requests.flat_map(|request| request.pools.iter().map(move |it| funnel(request, it)));
    view! {
        <section class="cause device-cause">
            <h4>
                <b>{short_name(&waiting.workload).to_string()}</b>
                {format!(" on {noun} {}: {}", listed(&waiting.nodes), waiting.shortfall.cause)}
            </h4>
            {funnels.collect_view()}
        </section>
    }
    .into_any()
}

fn funnel(request: &RequestFunnel, pool: &PoolFunnel) -> AnyView {
    let total = pool.steps.first().map_or(0, |it| it.left);
    let mut before = total;
    let steps = pool.steps.iter().map(|it| {
        let gone = std::mem::replace(&mut before, it.left) - it.left;
        let bar = labelled_bar(
            it.left,
            Some(("lost", gone)),
            total.max(1),
            it.left.to_string(),
        );
        step(
            bar,
            view! { <div class="reason">{it.test.clone()} <span>{it.why_not.clone()}</span></div> },
        )
    });
    let steps: Vec<_> = steps.collect();
    let wanted = request
        .wanted
        .map_or("all that match".to_owned(), |it| counted(it, "device"));
    view! {
        <h5>{format!("Request {} needs {wanted}", request.request)} <small>{format!("pool {}", pool.pool)}</small></h5>
        {steps}
    }
    .into_any()
}

/// Each holder has a letter, so that colour is not the only key.
fn pool(pool: &HeldPool) -> AnyView {
    let holders = IndexSet::<_>::from_iter(pool.devices.iter().flat_map(|it| &it.holders));
    let colour = |place: usize| format!("--series:var(--series-{})", place % SERIES.len());
    let letter = |place: usize| char::from(b'A' + (place % 26) as u8).to_string();
    let tiles = pool.devices.iter().map(|device| {
        let place = device.holders.first().and_then(|it| holders.get_index_of(it));
        let state = place.map_or("free".to_owned(), |_| format!("held by {}", listed(&device.holders)));
        let title = format!("{}: {state}", device.name);
        view! {
            <span class="tile" class:held=place.is_some() style=place.map(colour) role="img" aria-label=title.clone() title=title>
                {place.map(letter)}
            </span>
        }
    });
    let key = holders
        .iter()
        .enumerate()
        .map(|(place, name)| format!("{} {}", letter(place), short_pod(name.as_str().into())));
    let free = pool
        .devices
        .iter()
        .filter(|it| it.holders.is_empty())
        .count();
    let key = Vec::from_iter([format!("{free} free")].into_iter().chain(key)).join(" · ");
    let nodes = match pool.nodes[..] {
        [only] => cut_in_the_middle(only.as_str()),
        _ => counted(pool.nodes.len(), "node").into_any(),
    };
    view! {
        <div class="device-pool">
            <strong title=listed(&pool.nodes)>{nodes}</strong>
            <div>{tiles.collect_view()}</div>
            <small title=pool.pool.clone()>{pool.pool.clone()}</small>
            <small title=key.clone()>{key.clone()}</small>
        </div>
    }
    .into_any()
}
