//! Which workloads are spread differently. Their pods are interchangeable, so ties can shuffle
//! every pod and still leave the workload as it was.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use crate::analysis::census::{Census, short_name};
use crate::base::{Order, counted};
use crate::sim::Sim;

/// The lowest and the highest value over the seeds.
type Range = (usize, usize);

/// For each workload of several pods: how many run, on how many nodes, and in how many zones.
#[derive(Default)]
pub struct Spreads(IndexMap<String, [Range; 3]>);

impl Spreads {
    pub fn add(&mut self, census: &Census, sim: &Sim) {
        for (name, standing) in census.0.iter().filter(|it| it.1.running.len() > 1) {
            let nodes: BTreeSet<_> = standing.running.iter().map(|it| it.1).collect();
            let zones = nodes
                .iter()
                .filter_map(|&it| sim.cluster().node_named(it)?.node.zone());
            let values = [
                standing.running.len(),
                nodes.len(),
                BTreeSet::from_iter(zones).len(),
            ];
            let ranges = self
                .0
                .entry(name.clone())
                .or_insert(values.map(|it| (it, it)));
            for (range, value) in ranges.iter_mut().zip(values) {
                *range = (range.0.min(value), range.1.max(value));
            }
        }
    }
}

/// A clause for each workload whose ranges do not overlap. The largest first.
pub fn differences(a: &Spreads, b: &Spreads) -> Vec<String> {
    let mut pairs: Vec<_> =
        a.0.iter()
            .filter_map(|(name, a)| Some((name, a, b.0.get(name)?)))
            .collect();
    pairs.order_by_key(|it| std::cmp::Reverse(it.1[0]));
    let difference = |(name, a, b): (&String, &[Range; 3], &[Range; 3])| {
        let is_apart = |it: &(usize, _, _)| a[it.0].1 < b[it.0].0 || b[it.0].1 < a[it.0].0;
        let (index, place, noun) = [(1, "on", "node"), (2, "in", "zone")]
            .into_iter()
            .find(is_apart)?;
        let words = |(low, high): Range, noun| match low == high {
            true => counted(low, noun),
            false => format!("{low} to {high} {noun}s"),
        };
        let (pods, ours, theirs) = (
            words(b[0], "pod"),
            words(a[index], noun),
            words(b[index], noun),
        );
        let clause = format!(
            "B puts the {pods} of {} {place} {theirs}, where A \
         uses {ours}",
            short_name(name)
        );
        (a[0] == b[0]).then_some(clause)
    };
    pairs.into_iter().filter_map(difference).collect()
}
