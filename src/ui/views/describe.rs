//! A pod's condition and events, laid out as `kubectl describe pod` does.

use leptos::prelude::*;

use crate::trace::PodEvent;
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::{grouped, remark};

const LISTED_EVENTS: usize = 200;

pub fn describe(inspected: &Inspected) -> AnyView {
    let pod = inspected.pod();
    let (namespace, name) = pod.name.as_str().split_once('/').unwrap_or_default();
    let condition = pod.condition.as_ref().map(|condition| {
        let status = if condition.scheduled { "True" } else { "False" };
        let cells = [
            "PodScheduled",
            status,
            &condition.reason,
            &condition.message,
        ];
        row(false, cells.map(String::from).into())
    });
    let all_events = &inspected.report.trace.pod_events;
    let victims: Vec<_> = pod.attempts.iter().flat_map(|it| &it.victims).collect();
    let victims_events = grouped(
        (all_events.iter())
            .filter(|event| victims.contains(&&event.pod))
            .map(|event| (event.pod, event)),
    );
    let victims_events = victims_events.into_iter().map(|(victim, its_events)| {
        view! { <h3>{format!("Events of its victim {victim}:")}</h3> {events(its_events, &|_| 0)} }
    });
    let own_events = all_events.iter().filter(|it| it.pod == pod.name).collect();
    let left_out = |event: &PodEvent| {
        let attempt = pod.attempts.iter().position(|it| it.time == event.time);
        let folds = Workspace::get().engine.folds.read_value();
        (attempt.filter(|_| event.warning)).map_or(0, |it| folds.before(inspected.pod, it))
    };
    view! {
        <section class="describe">
            <p class="prompt">{format!("$ kubectl describe pod {name} -n {namespace}")}</p>
            <dl>
                <dt>"Name:"</dt><dd>{name}</dd>
                <dt>"Namespace:"</dt><dd>{namespace}</dd>
                <dt>"Priority:"</dt><dd>{pod.priority}</dd>
                <dt>"Node:"</dt><dd>{pod.node.map_or("<none>", |node| node.as_str())}</dd>
            </dl>
            <h3>"Conditions:"</h3>
            {table(&["Type", "Status", "Reason", "Message"], condition.into_iter().collect())}
            <h3>"Events:"</h3>
            {events(own_events, &left_out)}
            {victims_events.collect_view()}
        </section>
        {remark("As at the end of the run. Times are on the scenario's clock.")}
    }
    .into_any()
}

/// `left_out` counts the repeats that an event stands for.
fn events(events: Vec<&PodEvent>, left_out: &dyn Fn(&PodEvent) -> usize) -> AnyView {
    let repeats = grouped(events.into_iter().map(|it| ((it.reason, &it.message), it)));
    let newest = &repeats[repeats.len().saturating_sub(LISTED_EVENTS)..];
    let rows = newest.iter().map(|(_, repeats)| {
        let (first, last) = (repeats[0], repeats[repeats.len() - 1]);
        let when = match repeats.iter().map(|it| 1 + left_out(it)).sum() {
            1 => last.time.to_string(),
            count => format!("{} (x{count} over {})", last.time, last.time - first.time),
        };
        let kind = if last.warning { "Warning" } else { "Normal" };
        let cells = [kind, &last.reason, &when, &last.from, &last.message];
        row(last.warning, cells.map(String::from).into())
    });
    table(
        &["Type", "Reason", "Time", "From", "Message"],
        rows.collect(),
    )
}

fn row(warning: bool, cells: Vec<String>) -> AnyView {
    let cells = cells.into_iter().map(|text| view! { <td>{text}</td> });
    view! { <tr class:warning=warning>{cells.collect_view()}</tr> }.into_any()
}

fn table(headings: &[&'static str], rows: Vec<AnyView>) -> AnyView {
    if rows.is_empty() {
        return view! { <p>"<none>"</p> }.into_any();
    }
    let headings = headings.iter().map(|&text| view! { <th>{text}</th> });
    view! { <table><thead><tr>{headings.collect_view()}</tr></thead><tbody>{rows}</tbody></table> }
        .into_any()
}
