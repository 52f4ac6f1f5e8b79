//! A real cluster's message as a funnel, and its logged scores as bars.

use std::sync::Arc;

use leptos::prelude::*;

use super::answer::{lead, table};
use super::funnel::{labelled_bar, step};
use super::scores::{colour, difference, letter, segment};
use crate::base::sym;
use crate::load::evidence::{Evidence, Explained, LoggedNode, Reason, ScoreLog};
use crate::report::evidence::{memo, quoted, turned_away, usage};
use crate::ui::state::Workspace;
use crate::ui::widgets::{LongList, button, command, counted, cut_in_the_middle, remark};

/// Beside a simulation, a message is folded away.
pub fn evidence(evidence: Arc<Evidence>) -> AnyView {
    let workspace = Workspace::get();
    let is_open = evidence.stands_alone || !evidence.scores.is_empty();
    let parts = evidence
        .messages
        .iter()
        .map(message)
        .chain(evidence.scores.iter().map(scores));
    let parts: Vec<_> = parts.collect();
    let copy = button("Copy as Markdown", move || {
        workspace.copy(memo(&evidence).markdown())
    });
    view! {
        <details class="answer evidence" open=is_open>
            <summary>"What the cluster said"</summary>
            {parts}
            {copy}
        </details>
    }
    .into_any()
}

fn reasons(reasons: &[Reason]) -> AnyView {
    let line = |it: &Reason| view! { <p><code>{quoted(it)}</code> " " {it.meaning.clone()}</p> };
    reasons.iter().map(line).collect_view().into_any()
}

fn heading(title: &'static str, beside: String) -> AnyView {
    view! { <h3>{title} <small>{beside}</small></h3> }.into_any()
}

fn message(explained: &Explained) -> AnyView {
    let pod = explained
        .pod
        .as_ref()
        .map(|it| format!("{it}: "))
        .unwrap_or_default();
    let mut parts = vec![
        lead(&(pod + &explained.verdict)),
        view! { <p class="message">{explained.message.clone()}</p> }.into_any(),
    ];
    if !explained.stages.is_empty() {
        let nodes = explained
            .nodes
            .map(|it| counted(it, "node"))
            .unwrap_or_default();
        parts.extend([heading("Filter", nodes), funnel(explained)]);
    }
    parts.extend(explained.remarks.iter().map(remark));
    if !explained.preemption.is_empty() {
        let beside = "then it looked for pods to evict".to_owned();
        parts.extend([
            heading("Preemption", beside),
            reasons(&explained.preemption),
        ]);
    }
    parts.push(heading("Run next", String::new()));
    parts.extend(explained.commands.iter().cloned().map(command));
    parts.into_any()
}

fn funnel(explained: &Explained) -> AnyView {
    let counted = explained
        .stages
        .iter()
        .fold(0, |sum: usize, it| sum.saturating_add(it.most));
    let total = explained.nodes.unwrap_or(counted).max(1);
    let mut left = total.min(counted);
    let row = |left, gone, label, name: String, text| {
        let text = vec![view! { <strong>{name}</strong> }.into_any(), text];
        step(labelled_bar(left, Some(gone), total, label), text)
    };
    let unexplained = total - left;
    let first = (unexplained > 0 && counted > 0).then(|| {
        let (gone, label) = (("passed-over", unexplained), format!("−{unexplained}"));
        row(
            left,
            gone,
            label,
            "No reason given".to_owned(),
            ().into_any(),
        )
    });
    let steps = explained.stages.iter().map(|stage| {
        left = left.saturating_sub(stage.most);
        let label = if stage.most == 0 {
            String::new()
        } else {
            format!("−{}", turned_away(stage))
        };
        row(
            left,
            ("lost", stage.most),
            label,
            stage.plugin.clone(),
            reasons(&stage.reasons),
        )
    });
    view! { <section class="funnel">{first} {Vec::from_iter(steps)}</section> }.into_any()
}

fn scores(log: &ScoreLog) -> AnyView {
    let (plugins, deciding) = log.plugins();
    let plugins: Vec<_> = plugins[..deciding]
        .iter()
        .map(|it| it.to_string())
        .collect();
    let key = plugins.iter().enumerate().map(|(place, plugin)| {
        view! { <span><span class="swatch" style=colour(plugin)>{letter(place)}</span> {plugin.clone()}</span> }
    });
    let key = key.collect_view();
    let workings = log.nodes.iter().take(2).flat_map(|node| {
        (node.resources.iter()).map(|it| vec![node.name.clone(), it.plugin.clone(), usage(it)])
    });
    let workings = table(&["Node", "Plugin", "Requested"], workings.collect());
    let (verdict, remarks, count, log) =
        (log.verdict(), log.remarks(), log.nodes.len(), log.clone());
    let longest = log
        .nodes
        .iter()
        .map(|it| deciding_sum(it, &plugins))
        .fold(1.0, f64::max);
    let row = move |rank| bar(&log, rank, &plugins, longest);
    view! {
        {lead(&verdict)}
        <section class="scores">
            <h3>"Score " <span class="badge info">"from the cluster's log"</span></h3>
            <div class="key">{key}</div>
            <LongList count row_px=30 rows=8 row />
        </section>
        {workings}
        {remarks.into_iter().map(remark).collect_view()}
    }
    .into_any()
}

fn deciding_sum(node: &LoggedNode, plugins: &[String]) -> f64 {
    plugins.iter().map(|it| node.points(it) as f64).sum()
}

fn bar(log: &ScoreLog, rank: usize, plugins: &[String], longest: f64) -> AnyView {
    let node = &log.nodes[rank];
    let scoring = plugins
        .iter()
        .enumerate()
        .filter(|it| node.points(it.1) > 0);
    let segments =
        scoring.map(|(place, it)| segment(it, Some(letter(place)), node.points(it), longest));
    let shared = node.sum() as f64 - deciding_sum(node, plugins);
    let standing = match log.chosen.as_ref() == Some(&node.name) {
        true => view! { <span class="badge good">"chosen"</span> }.into_any(),
        false if rank == 0 => ().into_any(),
        false => view! { <small>{difference(Some(node.sum()), Some(log.nodes[0].sum()))}</small> }
            .into_any(),
    };
    view! {
        <div class="score-bar">
            <span class="nodes">{cut_in_the_middle(sym(&node.name).as_str())}</span>
            <span class="shared" title="From scorers that gave every node the same">
                {(shared != 0.0).then_some(shared)}
            </span>
            <span class="stack">{segments.collect_view()}</span>
            <b class="total">{node.sum()}</b>
            <span class="standing">{standing}</span>
        </div>
    }
    .into_any()
}
