//! What becomes of one pod or workload, and why: that which a part of a cluster has to keep.

use indexmap::IndexSet;

use crate::analysis::diagnosis::Diagnosis;
use crate::analysis::{Census, Standing, by_cause, workload_named};
use crate::base::{Order, Sym, counted, listed};
use crate::report::pod_verdict;
use crate::scenario::Scenario;
use crate::sim::{Sandbox, Sim};
use crate::trace::{AttemptDetail, NodeDetail, PodTrace};

#[derive(Clone)]
pub(super) enum Subject {
    /// `namespace/name`.
    Pod(Sym),
    /// `Kind/namespace/name`.
    Workload(String),
}

impl Subject {
    /// A pod's name goes before a workload's, as in `schedlab explain`.
    pub fn named(name: &str, sim: &Sim, census: &Census) -> Result<Self, String> {
        let pod = name.strip_prefix("Pod/").unwrap_or(name);
        let is_meant = |it: &Sym| *it == pod || it.split_once('/').is_some_and(|it| it.1 == pod);
        let pods = sim.trace().pods.iter().map(|it| it.name);
        let pods: IndexSet<Sym> = pods.filter(is_meant).collect();
        match pods.len() {
            0 => workload_named(name, census)
                .map(Self::Workload)
                .map_err(|why| format!("no pod named {name} is ever pending, and {why}")),
            1 => Ok(Self::Pod(pods[0])),
            _ => Err(format!("{name} could be {}", listed(pods))),
        }
    }

    pub fn pod(&self) -> Option<Sym> {
        match self {
            Self::Pod(name) => Some(*name),
            Self::Workload(_) => None,
        }
    }

    pub fn renamed(&self, rename: &mut dyn FnMut(&str) -> String) -> Self {
        match self {
            Self::Pod(name) => Self::Pod(rename(name).into()),
            Self::Workload(name) => Self::Workload(rename(name)),
        }
    }

    /// Its workload, if it has not gone by the end of the run.
    pub fn workload<'a>(&self, census: &'a Census) -> Option<(&'a String, &'a Standing)> {
        census.0.iter().find(|(name, it)| match self {
            Self::Pod(pod) => it.pending.contains(pod) || it.running.iter().any(|it| it.0 == *pod),
            Self::Workload(meant) => meant == *name,
        })
    }
}

#[derive(Default)]
pub(super) struct Verdict {
    pub text: String,
    /// The text, less what depends on the size of the cluster.
    gist: Vec<String>,
    /// How many pods are Pending for each cause.
    counts: Vec<usize>,
    pub diagnoses: Vec<Diagnosis>,
    /// Where its pods went, and the runner-up.
    pub nodes: Vec<Sym>,
}

impl Verdict {
    pub fn of(subject: &Subject, scenario: &Scenario) -> Option<Self> {
        let sim = Sim::new(scenario).run();
        Self::of_run(subject, scenario, &sim, &Census::of(&sim))
    }

    /// `None` if the run did nothing with the subject.
    pub fn of_run(
        subject: &Subject,
        scenario: &Scenario,
        sim: &Sim,
        census: &Census,
    ) -> Option<Self> {
        let (traced, mut verdict) = (&sim.trace().pods, Self::default());
        let standing = census.get(subject.workload(census).map_or("", |it| it.0));
        match subject {
            Subject::Pod(name) => {
                let index = traced.iter().rposition(|it| it.name == *name)?;
                match &traced[index] {
                    pod if pod.is_pending() => verdict.add_causes(name, &[pod], standing, sim),
                    pod => verdict.add_placement(pod, index, scenario),
                }
            }
            Subject::Workload(name) => verdict.add_workload(name, standing, sim),
        }
        verdict.gist.order();
        (!verdict.text.is_empty()).then_some(verdict)
    }

    pub fn has_cause_of(&self, other: &Self) -> bool {
        self.gist == other.gist
    }

    pub fn has_counts_of(&self, other: &Self) -> bool {
        self.counts == other.counts
    }

    /// What a reader of the part cannot take for the whole.
    pub fn caveat(&self) -> &'static str {
        match self.nodes.is_empty() {
            true => {
                "The blocker and its cause are the same. Counts of nodes and pods, the other \
                 reasons in the scheduler's message, and so the fixes, may differ."
            }
            false => "Where the pods go is the same. The other nodes and the scores may differ.",
        }
    }

    fn say(&mut self, sentence: &str, gist: String) {
        let space = if self.text.is_empty() { "" } else { " " };
        self.text += &format!("{space}{}.", sentence.trim_end_matches('.'));
        self.gist.push(gist);
    }

    fn add_workload(&mut self, name: &str, standing: &Standing, sim: &Sim) {
        if let Some(stall) = &standing.stall {
            self.say(&format!("{name} {stall}"), without_counts(stall, true));
        }
        let running = standing.running.iter().map(|it| it.0);
        let own: IndexSet<Sym> = running.chain(standing.pending.iter().copied()).collect();
        let traced = sim.trace().pods.iter().filter(|it| own.contains(&it.name));
        let pending: Vec<_> = traced.clone().filter(|it| it.is_pending()).collect();
        self.add_causes(name, &pending, standing, sim);
        if self.text.is_empty() {
            self.nodes = traced.filter_map(PodTrace::final_node).collect();
            self.nodes.order();
        }
        if !self.nodes.is_empty() {
            let places = listed(IndexSet::<_>::from_iter(self.nodes.iter().copied()));
            let pods = counted(self.nodes.len(), "pod");
            let gist = self.nodes.iter().map(|it| format!("{it} ")).collect();
            self.say(&format!("{name} has {pods} scheduled, on {places}"), gist);
        }
    }

    fn add_causes(&mut self, name: &str, pods: &[&PodTrace], standing: &Standing, sim: &Sim) {
        let sandbox = Sandbox::of(sim);
        let (groups, diagnoses) = by_cause(pods.iter().copied(), standing, sim, sandbox.as_ref());
        for group in groups {
            let state = match pods {
                [only] if only.name == name => "is Pending".to_owned(),
                _ => format!("has {} Pending", counted(group.pods.len(), "pod")),
            };
            let cause = match group.plugin.as_str() {
                "" => group.cause,
                plugin => format!("{plugin}: {}", group.cause),
            };
            let gist = without_counts(&cause, cause.contains("nodes are available"));
            self.say(&format!("{name} {state}. {cause}"), gist);
            self.counts.push(group.pods.len());
        }
        self.counts.order();
        self.diagnoses = diagnoses;
    }

    fn add_placement(&mut self, pod: &PodTrace, index: usize, scenario: &Scenario) {
        let (Some(node), Some(last)) = (pod.node, pod.attempts.last()) else {
            return self.say(&pod_verdict(pod), "no node".to_owned());
        };
        let detail = Sim::new(scenario).inspect(index as u32, pod.attempts.len() as u32 - 1);
        let lead = detail.as_ref().and_then(|it| lead_of(node, it));
        let mut sentence = format!("{} goes to {node}", pod.name);
        match lead {
            _ if last.tied_nodes > 1 => sentence += ", in a tie",
            Some((_, plugin)) => sentence += &format!(", where {plugin} gives it most of its lead"),
            None => sentence += ", the only node that is found to fit",
        }
        let victims = listed(pod.attempts.iter().flat_map(|it| &it.victims));
        if !victims.is_empty() {
            sentence += &format!(", after preempting {victims}");
        }
        self.nodes.push(node);
        self.nodes.extend(lead.map(|it| it.0));
        self.say(&sentence, sentence.clone());
    }
}

/// The runner-up, and the scorer that puts `winner` furthest ahead of it.
fn lead_of(winner: Sym, detail: &AttemptDetail) -> Option<(Sym, Sym)> {
    let best = detail.nodes.iter().find(|it| it.name == winner)?;
    let others = detail.nodes.iter().rev();
    let second =
        (others.filter(|it| it.name != winner && it.total.is_some())).max_by_key(|it| it.total)?;
    let points = |node: &NodeDetail, it: usize| node.scores.get(it).map_or(0, |it| it.weighted);
    let scorer = (0..detail.scorers.len())
        .max_by_key(|&it| points(best, it).saturating_sub(points(second, it)))?;
    Some((second.name, detail.scorers[scorer].name))
}

/// The words, in any order, less the counts of nodes and pods. Quantities stay, unless the
/// sentence `has_only_counts`.
fn without_counts(sentence: &str, has_only_counts: bool) -> String {
    let words = sentence.split_whitespace();
    let words: Vec<_> = words
        .map(|it| it.trim_end_matches([',', ';', '.']))
        .collect();
    let is_count = |at: usize| {
        let next = words.get(at + 1).copied().unwrap_or_default();
        words[at]
            .bytes()
            .all(|it| it.is_ascii_digit() || it == b'/')
            && (has_only_counts
                || matches!(next, "node" | "nodes" | "more")
                || words[at + 1..].starts_with(&["of", "its", "own"]))
    };
    let singular = |at: usize| match words[at] {
        "nodes" => "node",
        "pods" => "pod",
        word => word,
    };
    let mut kept: Vec<_> = (0..words.len())
        .filter(|&it| !is_count(it))
        .map(singular)
        .collect();
    kept.order();
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    use super::without_counts;

    #[test]
    fn counts_of_nodes_are_no_part_of_a_cause_and_quantities_are() {
        let gist = |nodes: &str, free: &str| {
            let cause = format!("it needs 6 cpu, and the most free among {nodes} is {free}");
            without_counts(&cause, false)
        };
        assert_eq!(gist("42 nodes", "2"), gist("1 node", "2"));
        assert_ne!(gist("42 nodes", "2"), gist("42 nodes", "3"));
    }
}
