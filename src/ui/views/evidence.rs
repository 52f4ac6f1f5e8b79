//! A real cluster's message as a funnel, and its logged scores as bars.

use std::sync::Arc;

use leptos::prelude::*;

use super::answer::{lead, table};
use super::funnel::{labelled_bar, step};
use crate::load::evidence::{Evidence, Explained, Reason, ScoreLog};
use crate::picture::ranking::Ranking;
use crate::picture::{self, Action};
use crate::report::evidence::{memo, quoted, turned_away, usage};
use crate::ui::figure::figure;
use crate::ui::state::Workspace;
use crate::ui::widgets::{button, command, counted, remark};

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
    let workings = log.nodes.iter().take(2).flat_map(|node| {
        (node.resources.iter()).map(|it| vec![node.name.clone(), it.plugin.clone(), usage(it)])
    });
    let workings = table(&["Node", "Plugin", "Requested"], workings.collect());
    let (ranking, verdict) = (Ranking::of_log(log), log.verdict());
    let selection = Workspace::get().selection;
    let draw = move |width| {
        let ranking = ranking.as_ref()?;
        let rival = ranking.rival(selection.node.get());
        Some(picture::scores::scores(
            ranking,
            rival,
            &[],
            verdict.clone(),
            width,
        ))
    };
    let act = move |action| {
        if let Action::Node(node) = action {
            selection.choose_node(node)
        }
    };
    view! {
        {lead(&log.verdict())}
        <section class="scores">
            <h3>"Score " <span class="badge info">"from the cluster's log"</span></h3>
            {figure("logged-scores", draw, act)}
        </section>
        {workings}
        {log.remarks().into_iter().map(remark).collect_view()}
    }
    .into_any()
}
