//! A lane for each pod through the queues, under the cluster events that move it.

use std::sync::Arc;

use leptos::prelude::*;

use super::pod_picker::outcome_sign;
use super::time_axis::{TimeAxis, moments};
use crate::base::SimTime;
use crate::report::Report;
use crate::trace::{Ending, EventTrace, PodTrace, Stage, Trace};
use crate::ui::state::{Tab, Workspace};
use crate::ui::widgets::{
    LongList, choice, counted, cut_in_the_middle, grouped, percent, remark, short_name, sign,
    without_namespace,
};

/// Shares of the axis that a letter of a time, a digit of a marker and a sliver of a stage need.
const LETTER_GAP: f64 = 0.014;
const MARKER_GAP: f64 = 0.02;
const STAGE_GAP: f64 = 0.002;
/// How many markers of one moment are drawn side by side.
const STACKED: usize = 3;

pub fn timeline(report: Arc<Report>) -> AnyView {
    let workspace = Workspace::get();
    let trace = &report.trace;
    let moments = moments(trace);
    let axis = Arc::new(TimeAxis::new(&moments));
    let letters = moments.iter().map(|it| it.to_string().len()).max();
    let label_gap = LETTER_GAP * (letters.unwrap_or(0) + 1).max(5) as f64;
    let labels = axis.spaced(label_gap, moments.iter().map(|&time| (time, time)));
    let labels = labels.into_iter().map(|(place, time)| {
        view! { <span class="time" style=left(place, 0)>{time.to_string()}</span> }
    });
    let first_telling = (trace.events.iter())
        .position(|event| event.wakes.iter().any(|wake| wake.woken))
        .unwrap_or(0);
    let (view, events) = (workspace.selection.view, trace.events.len());
    let chosen = Memo::new(move |_| {
        view.read()
            .event
            .filter(|&n| n < events)
            .unwrap_or(first_telling)
    });
    let (times, digits) = (
        trace.events.iter().map(|it| it.time),
        events.to_string().len(),
    );
    let markers = markers(&axis, times, digits).map(|(style, n)| {
        let event = &trace.events[n];
        let label = format!("{}: {}", event.time, event.summary);
        let button = event_button(workspace, "marker event", n, event, chosen, n + 1);
        view! { <span class="at" style=style title=label>{button}</span> }
    });
    let ending = match &trace.ending {
        Ending::Settled => format!(
            "The run ends at {}, when nothing more can change.",
            trace.ended_at
        ),
        Ending::Limit(limit) => format!("The run was cut short at {}: {limit}.", trace.ended_at),
    };
    let lane = {
        let (report, axis) = (report.clone(), axis.clone());
        move |n: usize| lane(workspace, n, &report.trace.pods[n], &axis)
    };
    view! {
        <section class="timeline">
            <div class="wide">
                <div class="lanes">
                    <div class="lane axis">
                        <span></span>
                        <div class="track">{labels.collect_view()}</div>
                    </div>
                    <div class="lane">
                        <small>"Cluster events"</small>
                        <div class="track">{markers.collect_view()}</div>
                    </div>
                    <LongList count=trace.pods.len() row_px=46 rows=8 row=lane />
                </div>
            </div>
            {remark(format!("Round marks are attempts: pick one to open it. Where they crowd or \
                repeat, only some are drawn. Long waits are drawn shorter. {ending}"))}
            {(events > 0).then(|| event_list(workspace, report.clone(), chosen))}
        </section>
    }
    .into_any()
}

fn left(place: f64, nudge: usize) -> String {
    format!("left:calc({} + {}px)", percent(place, 1.0), nudge * 20)
}

/// The style and index of each marker for which there is room.
fn markers(
    axis: &TimeAxis,
    times: impl Iterator<Item = SimTime>,
    digits: usize,
) -> impl Iterator<Item = (String, usize)> {
    let by_moment = grouped(times.zip(0..));
    let spaced = axis.spaced(MARKER_GAP * digits as f64, by_moment.into_iter());
    spaced.into_iter().flat_map(|(place, indexes)| {
        let stacked = indexes.into_iter().take(STACKED).enumerate();
        stacked.map(move |(nudge, index)| (left(place, nudge), index))
    })
}

fn lane(workspace: Workspace, index: usize, pod: &PodTrace, axis: &TimeAxis) -> AnyView {
    let (name, span) = (pod.name, pod.span);
    let ends = pod.lane.iter().skip(1).map(|next| axis.place(next.0));
    let stages = pod.lane.iter().zip(ends.chain([1.0]));
    let stages = stages.filter_map(|(&(since, stage), end)| {
        let start = axis.place(since);
        let word = stage_name(stage);
        let text = match (stage, pod.node) {
            (Stage::Bound, Some(node)) => format!("bound: {node}"),
            _ => word.to_owned(),
        };
        let style = format!("{};width:{}", left(start, 0), percent(end - start, 1.0));
        let title = format!("{text} from {since}");
        (end - start >= STAGE_GAP).then(
            || view! { <span class=format!("stage {word}") style=style title=title>{text}</span> },
        )
    });
    let attempts = markers(axis, pod.attempts.iter().map(|it| it.time), 1).map(|(style, n)| {
        let (tone, glyph, meaning) = outcome_sign(&pod.attempts[n]);
        let label = format!(
            "{name}, attempt {} at {}: {meaning}",
            workspace.engine.folds.read_value().number(index, n),
            pod.attempts[n].time
        );
        let open = move |_| {
            workspace.selection.choose_pod(name, Some(n));
            workspace.selection.show(Tab::Calls);
        };
        view! {
            <span class="at" style=style>
                <button
                    class=format!("marker {tone}")
                    title=label.clone()
                    aria-label=label
                    on:click=open
                >
                    {glyph}
                </button>
            </span>
        }
    });
    view! {
        <div class="lane">
            <button class="name" title=name.as_str() on:click=move |_| workspace.reveal(span)>
                {cut_in_the_middle(without_namespace(name))}
            </button>
            <div class="track">{stages.collect_view()} {attempts.collect_view()}</div>
        </div>
    }
    .into_any()
}

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Gated => "gated",
        Stage::Active => "active",
        Stage::Backoff => "backoff",
        Stage::Unschedulable => "unschedulable",
        Stage::Waiting => "waiting",
        Stage::Bound => "bound",
        Stage::Terminating => "terminating",
        Stage::Deleted => "deleted",
        Stage::Ignored => "ignored",
    }
}

fn event_button(
    workspace: Workspace,
    class: &str,
    index: usize,
    event: &EventTrace,
    chosen: Memo<usize>,
    content: impl IntoView + 'static,
) -> AnyView {
    let (time, span) = (event.time, event.span);
    let choose = move || {
        workspace.selection.view.update(|view| {
            view.event = Some(index);
            view.time_ms = Some(time.0);
        });
        workspace.reveal(span);
    };
    choice(class, move || chosen.get() == index, choose, content)
}

fn event_list(workspace: Workspace, report: Arc<Report>, chosen: Memo<usize>) -> AnyView {
    let count = report.trace.events.len();
    let row = {
        let report = report.clone();
        move |n: usize| {
            let event = &report.trace.events[n];
            let woken = match event.wakes.iter().filter(|wake| wake.woken).count() {
                // Sleepers are listed before any are left out.
                all if all == event.wakes.len() => all + event.unlisted as usize,
                some => some,
            };
            let content = view! {
                <span class="marker event">{n + 1}</span>
                <small>{event.time.to_string()}</small>
                <span class="name" title=event.summary.clone()>{event.summary.clone()}</span>
                {(woken > 0).then(|| view! {
                    <span class="badge good">{format!("woke {woken}")}</span>
                })}
            };
            event_button(workspace, "event-row", n, event, chosen, content)
        }
    };
    view! {
        <div class="events">
            <div>
                <h3>"Cluster events"</h3>
                <LongList count row_px=30 rows=8 start_at=chosen.get_untracked() row />
            </div>
            {move || wakes(&report.trace, &report.trace.events[chosen.get()])}
        </div>
    }
    .into_any()
}

fn wakes(trace: &Trace, event: &EventTrace) -> AnyView {
    let rows = event.wakes.iter().map(|wake| {
        let (mark, verb) = match wake.woken {
            true => (sign("good", "✓", "Woken"), " is woken"),
            false => (sign("quiet", "–", "Not woken"), " sleeps on"),
        };
        let pod = short_name(trace.pods[wake.pod as usize].name);
        view! { <li>{mark} <div><strong>{pod}</strong> {verb} {remark(&wake.why)}</div></li> }
    });
    let rest = match (event.wakes.len(), event.unlisted) {
        (0, 0) => Some("No pod was waiting in the unschedulable queue.".into()),
        (_, 0) => None,
        (_, unlisted) => Some(format!("And {}.", counted(unlisted as usize, "other pod"))),
    };
    view! {
        <div class="wakes">
            <h3>{format!("At {}", event.time)} <small>{event.summary.clone()}</small></h3>
            <ul>{rows.collect_view()}</ul>
            {rest.map(remark)}
        </div>
    }
    .into_any()
}
