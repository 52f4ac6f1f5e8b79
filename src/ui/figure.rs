//! A picture in the page: drawn for the room that there is, clickable, and ready to export.

use leptos::ev::MouseEvent;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use super::glue;
use super::state::Workspace;
use super::widgets::button;
use crate::picture::{Action, Picture};

/// `draw` is given the width, and runs again when a signal that it reads changes. `name` is that
/// of an exported file.
pub fn figure(
    name: &'static str,
    draw: impl Fn(i32) -> Option<Picture> + 'static,
    act: impl Fn(Action) + 'static,
) -> AnyView {
    boxed_figure(name, Box::new(draw), Box::new(act))
}

/// Not generic, so that the download holds one copy.
fn boxed_figure(
    name: &'static str,
    draw: Box<dyn Fn(i32) -> Option<Picture>>,
    act: Box<dyn Fn(Action)>,
) -> AnyView {
    let workspace = Workspace::get();
    let canvas = NodeRef::<Div>::new();
    let shown = StoredValue::new_local(Picture::default());
    let (is_too_wide, tooltip) = (RwSignal::new(false), RwSignal::new(None));
    Effect::new(move || {
        let width = workspace.picture_width.get();
        if let Some(canvas) = canvas.get().filter(|_| width > 0)
            && let Some(picture) = draw(width)
        {
            glue::draw_picture(&canvas, &picture.svg());
            is_too_wide.set(picture.width > width);
            shown.set_value(picture);
        }
    });
    let spot = move |event: &MouseEvent| {
        let corner = canvas
            .get_untracked()?
            .first_element_child()?
            .get_bounding_client_rect();
        let (x, y) = (
            event.client_x() - corner.x() as i32,
            event.client_y() - corner.y() as i32,
        );
        let picture = shown.read_value();
        picture
            .spot_at(x, y)
            .map(|it| (it.node, it.tooltip.clone()))
    };
    let click = move |event: MouseEvent| {
        let part = event_target::<Element>(&event)
            .closest("[data-action]")
            .ok()
            .flatten();
        let index = part.and_then(|it| it.get_attribute("data-action")?.parse::<usize>().ok());
        let action = index.and_then(|it| shown.read_value().actions.get(it).copied());
        if let Some(action) = action.or_else(|| spot(&event).map(|it| Action::Node(it.0))) {
            act(action);
        }
    };
    let export = move |label: &'static str| {
        let file_name = format!("schedlab-{name}.{}", label.to_lowercase());
        button(label, move || {
            glue::export_picture(&shown.read_value().framed(&notes(workspace)), &file_name)
        })
    };
    view! {
        <figure data-picture=name>
            <div
                class="canvas"
                node_ref=canvas
                title=tooltip
                tabindex=move || is_too_wide.get().then_some(0)
                on:click=click
                on:mousemove=move |event| tooltip.set(spot(&event).map(|it| it.1))
            ></div>
            <figcaption>
                <small>{move || is_too_wide.get().then_some("Scroll sideways for the rest →")}</small>
                <span class="exports">"Save as " {export("SVG")} {export("PNG")}</span>
            </figcaption>
        </figure>
    }
    .into_any()
}

/// A picture travels without the page, so it takes the warnings along.
fn notes(workspace: Workspace) -> Vec<String> {
    let mut notes = workspace.engine.first_warnings();
    notes.push(match workspace.engine.report.get_untracked() {
        Some(report) => format!("Drawn by schedlab, for Kubernetes {}.", report.kubernetes),
        None => "Drawn by schedlab.".to_owned(),
    });
    notes
}
