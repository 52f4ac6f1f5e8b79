//! Plays a what-if's commands, each once the cluster has come to rest. The Scenario's events that
//! are still to come do not hold one up.

use super::Sim;
use crate::base::SimTime;
use crate::controllers::{self, Context};
use crate::scenario::Command;

impl Sim<'_> {
    /// When the pods that have been bound are available, and those that were woken have been tried.
    pub(super) fn rests_from(&self) -> SimTime {
        (self.controllers.all_available_at()).max(self.scheduler.busy_until())
    }

    /// False if there is none, or if its time has not come.
    pub(super) fn play_command(&mut self) -> bool {
        if self.commands.is_empty()
            || self.now() < self.rests_from()
            || self.timers.has_syncs_ahead()
        {
            return false;
        }
        let span = self.scenario.what_if.as_ref().and_then(|it| it.span);
        match self.commands.pop_front() {
            Some(Command::Apply(writes)) => writes.iter().for_each(|it| self.apply_event(it, true)),
            Some(Command::FailZones(zones)) => controllers::fail_zones(&zones, self),
            Some(Command::Drain {
                nodes,
                ignore_budgets,
            }) => controllers::start_drain(&nodes, ignore_budgets, span, self),
            Some(Command::RecreateBarePods) | None => controllers::recreate_bare_pods(self),
        }
        true
    }
}
