//! Steps through one attempt's calls, by hand or by itself. The link holds the place.

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;

use crate::share::link::View;
use crate::trace::{Call, Role};
use crate::ui::state::{Inspected, Workspace};
use crate::ui::widgets::button;

const BEAT: Duration = Duration::from_millis(700);

#[derive(Clone, Copy)]
pub struct Stepper {
    /// An index into the calls. `None` shows the whole attempt.
    pub current: Memo<Option<usize>>,
    inspected: StoredValue<Arc<Inspected>>,
    view: RwSignal<View>,
    stops_on_all: RwSignal<bool>,
    timer: RwSignal<Option<IntervalHandle>>,
}

/// Such as `filter/NodeAffinity`. A name outlives edits, where a number would not.
fn name_in_links(call: &Call) -> String {
    let role = match call.role {
        Role::Normalize => "/normalize",
        Role::Unreserve => "/unreserve",
        Role::Plugin | Role::Extender => "",
    };
    format!("{}/{}{role}", call.point.key(), call.plugin)
}

impl Stepper {
    pub fn new(inspected: StoredValue<Arc<Inspected>>) -> Self {
        let view = Workspace::get().selection.view;
        let current = Memo::new(move |_| {
            let (step, inspected) = (view.read().step.clone()?, inspected.read_value());
            let mut calls = inspected.inspection.detail.calls.iter();
            calls.position(|call| name_in_links(call) == step)
        });
        let this = Self {
            current,
            inspected,
            view,
            stops_on_all: RwSignal::new(false),
            timer: RwSignal::new(None),
        };
        on_cleanup(move || this.pause());
        this
    }

    pub fn seek(self, call: Option<usize>) {
        let inspected = self.inspected.read_value();
        let name = call.map(|it| name_in_links(&inspected.inspection.detail.calls[it]));
        self.view.write().step = name;
    }

    /// The calls that it stops on. The current one is always among them.
    fn stops(self) -> Vec<usize> {
        let inspected = self.inspected.read_value();
        let calls = &inspected.inspection.detail.calls;
        let is_a_stop = |&it: &usize| {
            calls[it].count > 0 || self.stops_on_all.get() || self.current.get() == Some(it)
        };
        (0..calls.len()).filter(is_a_stop).collect()
    }

    /// Counted from 1, with 0 for the whole attempt.
    fn place(self) -> usize {
        self.stops()
            .partition_point(|&it| Some(it) <= self.current.get())
    }

    fn go_to(self, place: usize) {
        self.seek(self.stops().get(place.wrapping_sub(1)).copied());
    }

    fn pause(self) {
        let timer = self.timer.try_update(Option::take).flatten();
        timer.iter().for_each(IntervalHandle::clear);
    }

    fn play_or_pause(self) {
        if self.timer.read_untracked().is_some() {
            return self.pause();
        }
        let advance = move || {
            untrack(|| self.go_to(self.place() + 1));
            if self.current.get_untracked().is_none() {
                self.pause();
            }
        };
        self.timer.set(set_interval_with_handle(advance, BEAT).ok());
        advance();
    }

    pub fn controls(self) -> AnyView {
        let back = move || self.go_to(self.place().checked_sub(1).unwrap_or(self.stops().len()));
        let caption = move || match self.place() {
            0 => "The whole attempt".to_owned(),
            place => format!("Call {place} of {}", self.stops().len()),
        };
        view! {
            <div class="stepper">
                <button class="button primary" data-key="play" on:click=move |_| self.play_or_pause()>
                    {move || if self.timer.read().is_some() { "Pause" } else { "Play" }}
                </button>
                {button("Back", back)}
                {button("Next", move || self.go_to(self.place() + 1))}
                <input
                    type="range"
                    aria-label="Call"
                    aria-valuetext=caption
                    min="0"
                    max=move || self.stops().len()
                    prop:value=move || self.place()
                    on:input=move |event| self.go_to(event_target_value(&event).parse().unwrap_or(0))
                />
                <b>{caption}</b>
                <label>
                    <input
                        type="checkbox"
                        on:change=move |event| self.stops_on_all.set(event_target_checked(&event))
                    />
                    "Stop on calls not made"
                </label>
            </div>
        }
        .into_any()
    }
}
