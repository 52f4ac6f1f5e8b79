//! A StatefulSet's pods by ordinal, so that a sync looks only at those where something changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Context;
use super::ownership::{OwnedPod, owned_among};
use super::revisions::revision_of;
use super::workloads::{WorkloadId, record};
use crate::api::Workload;
use crate::base::Sym;

/// `name` may have its namespace before it.
pub(super) fn ordinal(set: &Workload, name: &str) -> Option<usize> {
    let (parent, number) = name.rsplit('/').next()?.rsplit_once('-')?;
    number.parse().ok().filter(|_| set.metadata.name == parent)
}

#[derive(Clone, Default)]
struct OfRevision {
    ordinals: BTreeSet<usize>,
    active: usize,
}

/// Holds until the StatefulSet changes.
#[derive(Clone, Default)]
pub(super) struct NumberedPods {
    /// Each with its revision.
    pods: BTreeMap<usize, (OwnedPod, Sym)>,
    revisions: IndexMap<Sym, OfRevision, FxBuildHasher>,
    /// Every wanted ordinal below this has had a pod.
    frontier: usize,
    /// The wanted ordinals whose pod is not available, or is missing below the frontier.
    unsettled: BTreeSet<usize>,
    /// Two names, such as `web-1` and `web-01`, have had one ordinal.
    has_twins: bool,
}

impl NumberedPods {
    /// Takes them out of the record, up to date. The sync puts them back.
    pub fn take(id: WorkloadId, set: &Workload, cx: &mut dyn Context) -> Self {
        let fast_paths_off = cx.cluster().fast_paths_off;
        let record = record(id, cx);
        let kept = (record.numbered_pods.take()).filter(|it| !it.has_twins && !fast_paths_off);
        let changed = record.changed_pods.replace(Vec::new());
        let (mut all, changed) = kept.zip(changed).unwrap_or_else(|| {
            let frontier = set.ordinals().start;
            let none = Self {
                frontier,
                ..Self::default()
            };
            (none, record.pods.oldest_first())
        });
        let unsettled = all.unsettled.iter().filter_map(|it| all.pods.get(it));
        let names = Vec::from_iter(unsettled.map(|(owned, _)| owned.name).chain(changed));
        cx.memory_mut().workloads.steps += names.len() + 1;
        names
            .into_iter()
            .for_each(|it| all.look_at(it, id, set, cx));
        while all.frontier < set.ordinals().end && all.pods.contains_key(&all.frontier) {
            all.frontier += 1;
        }
        all
    }

    fn look_at(&mut self, name: Sym, id: WorkloadId, set: &Workload, cx: &dyn Context) {
        let Some(number) = ordinal(set, &name) else {
            return;
        };
        if let Some((old, revision)) = self.pods.remove(&number) {
            self.has_twins |= old.name != name;
            let of_revision = self.revisions.entry(revision).or_default();
            of_revision.ordinals.remove(&number);
            of_revision.active -= usize::from(old.is_active());
        }
        if let Some(new) = owned_among(id, [name].into_iter(), cx).pop() {
            let revision = revision_of(id, &new, cx);
            let of_revision = self.revisions.entry(revision).or_default();
            of_revision.ordinals.insert(number);
            of_revision.active += usize::from(new.is_active());
            self.pods.insert(number, (new, revision));
        }
        self.settle(number, set);
    }

    fn settle(&mut self, number: usize, set: &Workload) {
        let is_unsettled = match self.get(number) {
            Some(owned) => !owned.available,
            None => number < self.frontier,
        };
        match is_unsettled && set.ordinals().contains(&number) {
            true => self.unsettled.insert(number),
            false => self.unsettled.remove(&number),
        };
    }

    pub fn get(&self, number: usize) -> Option<&OwnedPod> {
        self.pods.get(&number).map(|(owned, _)| owned)
    }

    pub fn active_pods_of(&self, revision: Sym) -> usize {
        self.revisions.get(&revision).map_or(0, |it| it.active)
    }

    /// The ordinals whose pod is missing or not available.
    pub fn unready(&self, among: Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        let below = self
            .unsettled
            .range(among.start..among.end.min(self.frontier).max(among.start));
        let beyond = self.frontier.max(among.start)..among.end;
        (below.copied()).chain(beyond.filter(|&it| self.get(it).is_none_or(|it| !it.available)))
    }

    /// The highest ordinal whose pod is of another revision.
    pub fn last_outdated(&self, revision: Sym, among: Range<usize>) -> Option<usize> {
        let others = self.revisions.iter().filter(|it| *it.0 != revision);
        let lasts = others.filter_map(|(_, it)| it.ordinals.range(..among.end).next_back());
        lasts.max().copied().filter(|it| among.contains(it))
    }

    /// The pods with ordinals that are not wanted, the highest first.
    pub fn condemned(&self, wanted: Range<usize>) -> impl Iterator<Item = &OwnedPod> {
        let (below, above) = (
            self.pods.range(..wanted.start),
            self.pods.range(wanted.end..),
        );
        below.chain(above).rev().map(|(_, (owned, _))| owned)
    }
}
