//! One attempt as a pipeline: every call that was made, and why the others were not.

use leptos::prelude::*;

use crate::base::Point;
use crate::report::PluginRow;
use crate::trace::{Answer, Call, Role};
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::{counted, grouped, plugin_name, plugin_span, sign};

pub fn calls(inspected: &Inspected) -> AnyView {
    let all = &inspected.inspection.detail.calls;
    let stops = Point::ALL.map(|point| {
        let here: Vec<&Call> = all.iter().filter(|call| call.point == point).collect();
        let phase = match point {
            Point::PreEnqueue => Some("Queue"),
            Point::PreFilter => Some("Scheduling cycle"),
            Point::PreBind => Some("Binding cycle"),
            _ => None,
        };
        (
            phase.map(|name| view! { <h3>{name}</h3> }),
            stop(point, &here, inspected.plugins()),
        )
    });
    view! { <section class="pipeline">{stops}</section> }.into_any()
}

fn stop(point: Point, calls: &[&Call], plugins: &[PluginRow]) -> AnyView {
    let ran: Vec<_> = calls.iter().filter(|call| call.count > 0).collect();
    let chips = ran.iter().map(|call| {
        chip(
            call,
            call.answer,
            plugins,
            (call.count > 1).then(|| format!("×{}", call.count)),
        )
    });
    // Most plugins skip for the same reason, which is said once.
    let noted = ran.iter().filter(|call| !call.note.is_empty());
    let notes = noted.map(|call| {
        let speaker = (call.answer != Answer::Skip).then_some(call.plugin);
        ((speaker, call.note.as_str()), ())
    });
    let notes = grouped(notes).into_iter().map(|((speaker, note), _)| {
        let speaker = speaker.map_or_else(|| "Skip".into_any(), |it| plugin_name(it, plugins));
        view! { <p class="said">{speaker} ": " <span>{note.to_owned()}</span></p> }
    });
    let misses = calls.iter().flat_map(|call| {
        let missed = call.missed.iter();
        missed.map(move |missed| (missed.why.as_str(), (call, missed.nodes)))
    });
    let misses = grouped(misses).into_iter().map(|(why, calls)| {
        let chips = calls.into_iter().map(|(call, nodes)| {
            chip(
                call,
                Answer::NotCalled,
                plugins,
                nodes.map(|count| counted(count as usize, "node")),
            )
        });
        view! {
            <div class="missed">
                <span>"Not called: " <em>{why.to_owned()}</em></span>
                {chips.collect_view()}
            </div>
        }
    });
    let none = calls
        .is_empty()
        .then(|| view! { <div class="missed">"No plugin is enabled here"</div> });
    view! {
        <div class="stop" class:idle=ran.is_empty() data-point=point.key()>
            <h4>{point.to_string()}</h4>
            <div>
                <div class="ran">{chips.collect_view()}</div>
                {notes.collect_view()}
                {misses.collect_view()}
                {none}
            </div>
        </div>
    }
    .into_any()
}

fn chip(call: &Call, answer: Answer, plugins: &[PluginRow], amount: Option<String>) -> AnyView {
    let workspace = Workspace::get();
    let (class, mark, answer) = match answer {
        Answer::NotCalled => ("uncalled", None, None),
        Answer::Success => ("good", Some(sign("good", "✓", "Success")), None),
        Answer::Skip => ("skipped", None, Some("Skip")),
        Answer::Wait => ("info", Some(sign("info", "…", "Wait")), Some("Wait")),
        Answer::Rejected => ("bad", Some(sign("bad", "✕", "Rejected")), None),
        Answer::Error => ("bad", Some(sign("bad", "!", "Error")), Some("Error")),
    };
    let role = match call.role {
        Role::Plugin => None,
        Role::Extender => Some("extender"),
        Role::Normalize => Some("Normalize"),
        Role::Unreserve => Some("Unreserve"),
    };
    let row = plugins.iter().find(|row| row.plugin == call.plugin);
    let span = row.and_then(|row| plugin_span(row, call.point));
    let tags = [role.map(String::from), answer.map(String::from), amount];
    let tags = tags
        .into_iter()
        .flatten()
        .map(|tag| view! { <small>{tag}</small> });
    view! {
        <button class=format!("chip {class}") on:click=move |_| workspace.reveal(span)>
            {mark} {plugin_name(call.plugin, plugins)} {tags.collect_view()}
        </button>
    }
    .into_any()
}
