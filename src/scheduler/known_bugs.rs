//! Upstream's bugs are reproduced. When a run meets one, it says so.

use super::{Choice, SchedulingFailure};
use crate::api::{DeviceRequest, ResourceClaim};
use crate::base::{Code, Diagnostic, Point, Problem};
use crate::config::{Config, Entry};
use crate::features::{Behaviour, Release};
use crate::framework::Framework;

const HIDES_LOAD: &str = "after an extender that is not nodeCacheCapable, \
    busy nodes are scored as if they were empty";
const SLEEPS: &str = "a pod that both plugins and an extender rejected \
    sleeps through events that only the extender cares about";
const IGNORES_DISTINCT: &str = "distinctAttribute does not compare the devices' values, \
    so they may be the same";
const MIXES_ALTERNATIVES: &str = "after its first device, an alternative that asks for all \
    goes on as the request's first alternative";

/// For a claim that has just been allocated.
pub(super) fn in_claim(claim: &ResourceClaim, release: Release) -> Option<Problem> {
    let asked = &claim.spec.devices;
    let has_distinct = (asked.constraints.iter()).any(|it| !it.distinct_attribute.is_empty());
    let got_later_all = |request: &DeviceRequest| {
        let later = request.first_available.iter().skip(1);
        (later
            .filter(|it| it.wants_all())
            .map(|it| request.name_of(it)))
        .any(|name| claim.devices().iter().any(|it| it.request == name))
    };
    let bugs = [
        (
            has_distinct,
            Behaviour::DraDistinctComparesValues,
            IGNORES_DISTINCT,
        ),
        (
            asked.requests.iter().any(got_later_all),
            Behaviour::DraAllKeepsItsAlternative,
            MIXES_ALTERNATIVES,
        ),
    ];
    let (_, fixed, what) = bugs.into_iter().find(|it| it.0 && !release.has(it.1))?;
    let warning = release
        .known_bug(fixed, false, what)
        .at(claim.metadata.span);
    Some((warning.code(Code::Lint(what))).about(claim.metadata.full_name()))
}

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
