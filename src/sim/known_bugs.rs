//! Upstream's bugs are reproduced. When a run meets one, it says so.

use super::Sim;
use crate::base::{Point, Span};
use crate::release::Behaviour;
use crate::scheduler::{Choice, Miss};

impl Sim<'_> {
    pub(super) fn note_bugs_in_config(&mut self) {
        for (profile, point) in self
            .scenario
            .config
            .profiles
            .iter()
            .flat_map(|profile| Point::ALL.map(|point| (profile, point)))
        {
            let entries = profile.plugins.at(point);
            let repeated = entries.iter().enumerate().find(|(index, entry)| {
                entries[..*index]
                    .iter()
                    .any(|earlier| earlier.plugin == entry.plugin)
            });
            if let Some((_, entry)) = repeated {
                self.note_bug(
                    Behaviour::MultiPointLoadsTwice,
                    true,
                    &format!(
                        "multiPoint expansion loads {} twice at {point}",
                        entry.plugin
                    ),
                    entry.span,
                );
            }
        }
    }

    pub(super) fn note_bugs_in_choice(&mut self, choice: &Choice) {
        if choice.load_was_hidden {
            let extender =
                self.scenario.config.extenders.iter().find(|extender| {
                    !extender.node_cache_capable && !extender.filter_verb.is_empty()
                });
            let what = "after an extender that is not nodeCacheCapable, busy nodes are scored as if they were empty";
            self.note_bug(
                Behaviour::ExtenderHidesLoad,
                true,
                what,
                extender.and_then(|extender| extender.span),
            );
        }
    }

    pub(super) fn note_bugs_in_miss(&mut self, miss: &Miss) {
        if miss.by_extender
            && !miss.rejected_by.is_empty()
            && !self.cluster.release.has(Behaviour::ExtenderRejectionWakes)
        {
            let what = "a pod that both plugins and an extender rejected sleeps through events that only the extender cares about";
            self.note_bug(
                Behaviour::ExtenderRejectionWakes,
                false,
                what,
                self.scenario
                    .config
                    .extenders
                    .first()
                    .and_then(|extender| extender.span),
            );
        }
    }

    fn note_bug(&mut self, behaviour: Behaviour, is_bug: bool, what: &str, span: Option<Span>) {
        let warning = self
            .cluster
            .release
            .known_bug(behaviour, is_bug, what)
            .at(span);
        self.warnings.push(warning);
    }
}
