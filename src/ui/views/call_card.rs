//! One call: its Go signature, what it was given and what it returned, or why it was not made.

use leptos::prelude::*;

use super::signatures::signature;
use super::stepper::Stepper;
use crate::base::{Order, Point, Sym, listed};
use crate::trace::{Answer, AttemptDetail, Call, NodeDetail, NodeVerdict, Role};
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::{
    button, choice, counted, grouped, plugin_name, plugin_span, remark, short_name,
};

/// `siblings` are the calls that share its column.
pub fn call_card(
    inspected: &Inspected,
    index: usize,
    siblings: &[usize],
    stepper: Stepper,
) -> AnyView {
    let (detail, plugins) = (&inspected.inspection.detail, inspected.plugins());
    let (workspace, call) = (Workspace::get(), &detail.calls[index]);
    let mut facts = Vec::new();
    if call.count > 0 {
        facts.push(("Given", given(inspected, call)));
        facts.extend(
            returned(detail, call)
                .into_iter()
                .map(|it| ("Returned", it)),
        );
    }
    facts.extend(call.missed.iter().map(|missed| {
        let nodes = missed
            .nodes
            .map(|it| format!("for {}: ", counted(it as usize, "node")));
        ("Not called", nodes.unwrap_or_default() + &missed.why)
    }));
    let facts = grouped(facts).into_iter().map(|(term, lines)| {
        let lines = lines.into_iter().map(remark).collect_view();
        view! { <dt>{term}</dt><dd>{lines}</dd> }
    });
    let sibling = |&other: &usize| {
        let call = &detail.calls[other];
        let class = if call.count == 0 {
            "chip uncalled"
        } else {
            "chip"
        };
        let skip = (call.answer == Answer::Skip).then(|| view! { <small>"Skip"</small> });
        choice(
            class,
            move || other == index,
            move || stepper.seek(Some(other)),
            (call.plugin.as_str(), skip),
        )
    };
    let siblings: Vec<_> = siblings
        .iter()
        .filter(|_| siblings.len() > 1)
        .map(sibling)
        .collect();
    let row = plugins.iter().find(|row| row.plugin == call.plugin);
    let span = row.and_then(|row| plugin_span(row, call.point));
    view! {
        <div class="call" data-point=call.point.key()>
            <header>
                <h3 aria-live="polite">{plugin_name(call.plugin, plugins)} {format!(" at {}", call.point)}</h3>
                {span.map(|span| button("Show its line", move || workspace.show(span)))}
                {button("Close", move || stepper.seek(None))}
            </header>
            <code>{signature(call, &inspected.report.kubernetes)}</code>
            <dl>{facts.collect_view()}</dl>
            <div class="siblings">{siblings}</div>
        </div>
    }
    .into_any()
}

fn given(inspected: &Inspected, call: &Call) -> String {
    let (pod, attempt) = (short_name(inspected.pod().name), inspected.attempt());
    let feasible = attempt.map_or(0, |it| it.feasible_nodes as usize);
    let chosen = attempt.and_then(|it| it.node).unwrap_or_default();
    let rest = match (call.point, call.role) {
        (Point::PreEnqueue | Point::PreFilter, _) => return pod.to_owned(),
        (Point::QueueSort, _) => "another pod in the queue".to_owned(),
        (Point::Filter, Role::Extender) => "the nodes that were left, in one request".to_owned(),
        (Point::Filter | Point::Score, Role::Plugin) => {
            format!(
                "one node at a time, in {}",
                counted(call.count as usize, "call")
            )
        }
        (Point::PostFilter, Role::Extender) => "the victims on each candidate node".to_owned(),
        (Point::PostFilter, _) => "each node's rejection".to_owned(),
        (_, Role::Normalize) => format!("its own {}", counted(feasible, "raw score")),
        (Point::PreScore | Point::Score, _) => {
            format!("the {}", counted(feasible, "feasible node"))
        }
        _ => format!("the chosen node, {chosen}"),
    };
    format!("{pod}, and {rest}")
}

fn returned(detail: &AttemptDetail, call: &Call) -> Vec<String> {
    let rejections = rejections(detail, call);
    let status = match call.answer {
        Answer::Rejected if !rejections.is_empty() => return rejections,
        Answer::Success => "Success".to_owned(),
        other => format!("{other:?}"),
    };
    let status = match call.note.as_str() {
        "" => status,
        note => format!("{status}: {note}"),
    };
    [status].into_iter().chain(scores(detail, call)).collect()
}

/// A line for each status that the call gave to nodes.
fn rejections(detail: &AttemptDetail, call: &Call) -> Vec<String> {
    const MOST_LINES: usize = 4;
    let rejected = detail.nodes.iter().filter_map(|node| match &node.verdict {
        NodeVerdict::Rejected {
            at,
            by,
            reasons,
            unresolvable,
        } if (*at, *by) == (call.point, call.plugin) => Some(((*unresolvable, reasons), node.name)),
        _ => None,
    });
    let groups: Vec<(_, Vec<Sym>)> = grouped(rejected);
    let line = |((unresolvable, reasons), nodes): &((bool, &Vec<String>), Vec<Sym>)| {
        let code = if *unresolvable {
            "UnschedulableAndUnresolvable"
        } else {
            "Unschedulable"
        };
        format!("{code}, \"{}\", for {}", reasons.join(", "), listed(nodes))
    };
    let mut lines: Vec<_> = groups.iter().take(MOST_LINES).map(line).collect();
    let unlisted = groups.len() - lines.len();
    lines.extend((unlisted > 0).then(|| format!("And {}", counted(unlisted, "other reason"))));
    let refused: usize = groups.iter().map(|it| it.1.len()).sum();
    let passed_some = call.point == Point::Filter && (1..call.count as usize).contains(&refused);
    lines.extend(passed_some.then(|| "Success, for the other nodes".to_owned()));
    lines
}

/// Those of the best nodes.
fn scores(detail: &AttemptDetail, call: &Call) -> Option<String> {
    let scorer = detail.scorers.iter().position(|it| it.name == call.plugin);
    let scorer = scorer.filter(|_| call.point == Point::Score)?;
    let mut nodes: Vec<&NodeDetail> = detail
        .nodes
        .iter()
        .filter(|it| it.total.is_some())
        .collect();
    nodes.order_by_key(|it| std::cmp::Reverse(it.total));
    let scores = nodes.iter().map(|node| {
        let score = node.scores[scorer];
        match call.role {
            Role::Normalize => format!("{} → {} for {}", score.raw, score.normalized, node.name),
            _ => format!("{} for {}", score.raw, node.name),
        }
    });
    let weight = detail.scorers[scorer].weight;
    Some(format!("{}. Its weight is {weight}.", listed(scores)))
}
