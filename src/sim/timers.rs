//! What is due to happen, by time and then in the order in which it was asked for.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::api::Key;
use crate::base::SimTime;
use crate::controllers::Controller;
use crate::scenario::Event;
use crate::scheduler::BindingTimer;

#[derive(Clone)]
pub(super) enum Timer<'a> {
    Event(Cow<'a, Event>),
    Sync(&'static dyn Controller, Key),
    Binding(BindingTimer),
}

#[derive(Clone, Default)]
pub(super) struct Timers<'a> {
    due: BTreeMap<(SimTime, u64), Timer<'a>>,
    count: u64,
}

impl<'a> Timers<'a> {
    pub fn set(&mut self, at: SimTime, timer: Timer<'a>) {
        self.count += 1;
        self.due.insert((at, self.count), timer);
    }

    pub fn next_time(&self) -> Option<SimTime> {
        self.due.keys().next().map(|&(at, _)| at)
    }

    pub fn pop_due(&mut self, now: SimTime) -> Option<Timer<'a>> {
        let first = self.due.first_entry()?;
        (first.key().0 <= now).then(|| first.remove())
    }

    pub fn has_syncs_ahead(&self) -> bool {
        (self.due.values()).any(|timer| matches!(timer, Timer::Sync(..)))
    }

    /// Whether something is due that changes the cluster, and not only a pod's wait.
    pub fn has_changes_ahead(&self) -> bool {
        (self.due.values()).any(|timer| !matches!(timer, Timer::Binding(_)))
    }
}
