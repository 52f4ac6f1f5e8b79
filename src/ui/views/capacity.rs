//! Each pool's nodes: those that must stay, those that can go, and those to add.

use leptos::prelude::*;

use super::answer::{answer, lead, tile, tiles};
use crate::analysis::{AnswerBody, Pool, Question, Unhelped, short_name};
use crate::base::{Sym, listed};
use crate::ui::widgets::{counted, remark};

pub fn capacity() -> AnyView {
    answer(Signal::stored(Some(Question::Capacity)), |body| {
        let AnswerBody::Capacity(capacity) = body else {
            return ().into_any();
        };
        let unhelped = |it: &Unhelped| {
            let text = format!(
                "No new node helps {} ×{}: {}.",
                short_name(&it.workload),
                it.pods,
                it.reason
            );
            view! { <p class="callout warn">{text}</p> }.into_any()
        };
        let parts = [lead(&capacity.verdict)]
            .into_iter()
            .chain(capacity.unhelped.iter().map(unhelped));
        let parts = parts
            .chain(capacity.pools.iter().map(pool))
            .chain([remark(capacity.notes.join(" "))]);
        Vec::from_iter(parts).into_any()
    })
}

fn pool(pool: &Pool) -> AnyView {
    let staying = pool.pinned.iter().flat_map(|it| {
        it.nodes
            .iter()
            .map(|node| tile("quiet", "", format!("{node}: {}", it.reason)))
    });
    let going = pool
        .removable
        .iter()
        .map(|node| tile("good", "−", format!("{node} can go")));
    let coming = (0..pool.to_add).map(|_| tile("info", "+", "a new node".to_owned()));
    let mut summary = format!(
        "{}; {} can go (−)",
        counted(pool.nodes, "node"),
        pool.removable.len()
    );
    if pool.to_add > 0 {
        let whose = listed(pool.to_add_for.iter().map(|it| short_name(it)));
        summary += &format!("; {} to add (+) for {whose}", pool.to_add);
    }
    let line = |why: String, nodes: &[Sym]| {
        let names = Vec::from_iter(nodes.iter().map(Sym::as_str)).join(" ");
        view! { <details><summary>{format!("{} {why}", counted(nodes.len(), "node"))}</summary><pre>{names}</pre></details> }.into_any()
    };
    let going_line =
        (!pool.removable.is_empty()).then(|| line("can go".to_owned(), &pool.removable));
    let pins = pool
        .pinned
        .iter()
        .map(|it| line(format!("must stay: {}", it.reason), &it.nodes));
    view! {
        <section class="pool-capacity">
            <h4>{pool.name.clone()}</h4>
            {tiles(summary, staying.chain(going).chain(coming).collect())}
            {Vec::from_iter(going_line.into_iter().chain(pins))}
        </section>
    }
    .into_any()
}
