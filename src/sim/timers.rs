//! What is due to happen, by time and then in the order in which it was asked for.

use std::collections::BTreeMap;

use super::workloads::WorkloadId;
use crate::api::Key;
use crate::base::{SimTime, Sym};
use crate::scheduler::Setback;

pub enum Timer {
    /// One of the scenario's events.
    Event(usize),
    /// A pod's grace period is over.
    Terminated(Key),
    /// The volume controller acts.
    BindClaim {
        claim: Key,
        volume: Option<Sym>,
        node: Sym,
    },
    /// The ephemeral volume controller acts for a pod.
    CreateClaims(Key),
    /// A workload's controller acts.
    Sync(WorkloadId),
    /// A pod's wait at Permit for this plugin runs out.
    PermitTimeout(Waiter, Sym),
    /// Its wait for this plugin is ended from outside.
    PermitAllowed(Waiter, Sym),
    /// A waiting pod goes on with its binding, or is failed.
    Resume(Waiter, Option<Setback>),
}

/// A pod's id and the number of its attempt, so that a timer cannot reach a later attempt.
pub type Waiter = (u32, u32);

#[derive(Default)]
pub struct Timers {
    due: BTreeMap<(SimTime, u64), Timer>,
    count: u64,
}

impl Timers {
    pub fn set(&mut self, at: SimTime, timer: Timer) {
        self.count += 1;
        self.due.insert((at, self.count), timer);
    }

    pub fn next_time(&self) -> Option<SimTime> {
        self.due.keys().next().map(|&(at, _)| at)
    }

    pub fn pop_due(&mut self, now: SimTime) -> Option<Timer> {
        self.due
            .first_entry()
            .filter(|entry| entry.key().0 <= now)
            .map(|entry| entry.remove())
    }

    /// Whether something is due that changes the cluster, and not only a pod's wait.
    pub fn has_changes_ahead(&self) -> bool {
        self.due.values().any(|timer| {
            !matches!(
                timer,
                Timer::PermitTimeout(..) | Timer::PermitAllowed(..) | Timer::Resume(..)
            )
        })
    }
}
