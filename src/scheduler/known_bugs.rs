//! Upstream's bugs are reproduced. When a run meets one, it says so.

use super::{Choice, SchedulingFailure};
use crate::base::{Diagnostic, Point};
use crate::config::{Config, Entry};
use crate::features::{Behaviour, Release};
use crate::framework::Framework;

const HIDES_LOAD: &str = "after an extender that is not nodeCacheCapable, \
    busy nodes are scored as if they were empty";
const SLEEPS: &str = "a pod that both plugins and an extender rejected \
    sleeps through events that only the extender cares about";

pub(super) fn in_config(config: &Config, release: Release) -> impl Iterator<Item = Diagnostic> {
    let lists = config
        .profiles
        .iter()
        .flat_map(|profile| Point::ALL.map(|point| (point, profile.plugins.at(point))));
    lists.filter_map(move |(point, entries)| {
        let is_repeat = |&(index, entry): &(usize, &Entry)| {
            entries[..index].iter().any(|it| it.plugin == entry.plugin)
        };
        let (_, Entry { plugin, span, .. }) = entries.iter().enumerate().find(is_repeat)?;
        let what = format!("multiPoint expansion loads {plugin} twice at {point}");
        let bug = release.known_bug(Behaviour::MultiPointLoadsTwice, true, &what);
        Some(bug.at(*span))
    })
}

pub(super) fn in_attempt(
    result: &Result<Choice, SchedulingFailure>,
    framework: &Framework,
    release: Release,
) -> Option<Diagnostic> {
    let mut extenders = framework.extenders.iter().map(|extender| extender.config());
    let (bug, extender) = match result {
        Ok(choice) if choice.load_was_hidden => (
            release.known_bug(Behaviour::ExtenderHidesLoad, true, HIDES_LOAD),
            extenders.find(|it| !it.node_cache_capable && !it.filter_verb.is_empty()),
        ),
        Err(failed)
            if failed.by_extender
                && !failed.rejected_by.is_empty()
                && !release.has(Behaviour::ExtenderRejectionWakes) =>
        {
            let bug = release.known_bug(Behaviour::ExtenderRejectionWakes, false, SLEEPS);
            (bug, extenders.next())
        }
        _ => return None,
    };
    Some(bug.at(extender.and_then(|extender| extender.span)))
}
