//! Which pods end differently, beyond the luck of ties.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::{Order, SimTime, Sym, listed};
use crate::trace::{PodTrace, Stage, Trace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Difference {
    BecamePending,
    BecameSchedulable,
    Moved,
    /// The same nodes, at another time.
    Retimed,
    /// It is pending on one side only, as the replacement of a victim is.
    OneSided,
    /// The ends differ, but so do those of one side from seed to seed.
    Luck,
}

impl Difference {
    pub fn words(self) -> &'static str {
        match self {
            Self::BecamePending => "became Pending",
            Self::BecameSchedulable => "became schedulable",
            Self::Moved => "moved",
            Self::Retimed => "bound at another time",
            Self::OneSided => "pending on one side only",
            Self::Luck => "varied with the ties",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PodDifference {
    pub pod: Sym,
    pub difference: Difference,
    /// Its ends over all seeds, such as "a or b".
    pub ends: [String; 2],
}

/// How one pod ended over all seeds.
#[derive(Clone, Default, PartialEq)]
struct Fate {
    /// `None` for no node.
    nodes: BTreeSet<Option<Sym>>,
    times: BTreeSet<SimTime>,
}

#[derive(Default)]
pub struct Fates(IndexMap<Sym, Fate>);

pub fn bound_at(pod: &PodTrace) -> Option<SimTime> {
    pod.lane
        .iter()
        .find(|(_, stage)| *stage == Stage::Bound)
        .map(|&(time, _)| time)
}

impl Fates {
    pub fn add(&mut self, trace: &Trace) {
        // Of pods that shared a name, the last counts.
        for (name, pod) in trace
            .pods
            .iter()
            .map(|pod| (pod.name, pod))
            .collect::<IndexMap<_, _>>()
        {
            let fate = self.0.entry(name).or_default();
            fate.nodes.insert(pod.node);
            fate.times.extend(bound_at(pod));
        }
    }
}

impl Fate {
    fn words(&self, with_times: bool) -> String {
        let ends = listed(
            self.nodes
                .iter()
                .map(|node| node.map_or("Pending", |node| node.as_str())),
        )
        .replace(" and ", " or ");
        match self
            .times
            .first()
            .zip(self.times.last())
            .filter(|_| with_times)
        {
            _ if ends.is_empty() => "not pending".to_owned(),
            Some((first, last)) if first == last => format!("{ends} ({first})"),
            Some((first, last)) => format!("{ends} ({first} to {last})"),
            None => ends,
        }
    }
}

fn classify(a: &Fate, b: &Fate) -> Option<Difference> {
    let is_pending = |fate: &Fate| fate.nodes.iter().eq([&None]);
    Some(match () {
        () if a == b => return None,
        () if a.nodes.is_empty() || b.nodes.is_empty() => Difference::OneSided,
        () if a.nodes == b.nodes && a.times.is_disjoint(&b.times) => Difference::Retimed,
        () if !a.nodes.is_disjoint(&b.nodes) => Difference::Luck,
        () if is_pending(b) => Difference::BecamePending,
        () if is_pending(a) => Difference::BecameSchedulable,
        // Among many tied nodes a few seeds may never agree, unless one side is steady.
        () if a.nodes.len() > 1 && b.nodes.len() > 1 => Difference::Luck,
        () => Difference::Moved,
    })
}

pub fn differences(a: &Fates, b: &Fates) -> Vec<PodDifference> {
    let absent = Fate::default();
    let difference = |&pod: &Sym| {
        let fates = [a, b].map(|side| side.0.get(&pod).unwrap_or(&absent));
        let difference = classify(fates[0], fates[1])?;
        Some(PodDifference {
            pod,
            difference,
            ends: fates.map(|fate| fate.words(difference == Difference::Retimed)),
        })
    };
    let mut all: Vec<_> =
        a.0.keys()
            .chain(b.0.keys().filter(|pod| !a.0.contains_key(*pod)))
            .filter_map(difference)
            .collect();
    all.order_by_key(|entry| entry.difference);
    all
}
