//! What a run did, to be held against the run of the same scenario under other names.

use indexmap::{IndexMap, IndexSet};

use super::names::Names;
use crate::analysis::{check_expectations, headroom};
use crate::base::{SourceFile, Sym};
use crate::load::Loader;
use crate::report::{pod_verdict, whole_verdict};
use crate::scenario::Scenario;
use crate::share::same_result::OPTIONS;
use crate::sim::Sim;
use crate::trace::{Attempt, PodTrace};

/// Scores are compared too, while they take little memory.
const MAX_OBJECTS_WITH_SCORES: usize = 2000;

#[derive(Default)]
pub(super) struct Outcome {
    pub verdict: String,
    pods: Vec<PodTrace>,
    /// For each pod, its devices and each attempt's totals.
    details: Vec<(Vec<String>, Vec<Vec<i64>>)>,
    /// Findings, ticks, refusals and the explanations of pasted messages.
    sentences: Vec<String>,
}

impl Outcome {
    /// With the scenario, unless it is refused.
    pub fn of_files(files: &[SourceFile]) -> (Self, Option<Scenario>) {
        let (scenario, diagnostics, evidence) =
            Loader::default().load_with_evidence(files, OPTIONS);
        let evidence = evidence.unwrap_or_default();
        let mut outcome = scenario.as_ref().map(Self::of).unwrap_or_default();
        let errors = diagnostics.iter().filter(|it| it.is_error());
        let errors = errors.map(|it| format!("It is refused: {}", it.message));
        let messages = evidence.messages.iter().map(|it| it.verdict.clone());
        let scores = evidence.scores.iter().map(|it| it.verdict());
        outcome
            .sentences
            .extend(errors.chain(messages).chain(scores));
        if scenario.is_none() {
            outcome.verdict = outcome.sentences.first().cloned().unwrap_or_default();
        }
        (outcome, scenario)
    }

    pub fn of(scenario: &Scenario) -> Self {
        let sim = match scenario.objects.len() <= MAX_OBJECTS_WITH_SCORES {
            true => Sim::new(scenario).keeping_scores().run(),
            false => Sim::new(scenario).run(),
        };
        let pods = sim.trace().pods.clone();
        let details = pods.iter().enumerate().map(|(index, pod)| {
            let devices = sim
                .resource_claims(index)
                .iter()
                .flat_map(|it| it.devices());
            let devices = devices.map(|it| format!("{}/{}/{}", it.driver, it.pool, it.device));
            let scores = (0..pod.attempts.len()).filter_map(|it| sim.scores(index, it));
            (
                devices.collect(),
                scores.map(|it| it.table.totals.clone()).collect(),
            )
        });
        let ticks = check_expectations(&scenario.header.expectations, &sim);
        let ticks = ticks.into_iter().map(|it| it.text);
        let findings = sim.findings().iter().map(|it| it.message.clone());
        Self {
            verdict: whole_verdict(&sim),
            details: details.collect(),
            sentences: findings.chain(ticks).chain(headroom(scenario)).collect(),
            pods,
        }
    }

    /// The first thing that `new` does differently, in the old names.
    pub fn difference(&self, new: &Self, names: &Names) -> Option<String> {
        if let (Some(refusal), true) = (new.sentences.first(), new.pods.len() < self.pods.len()) {
            return Some(format!("{} would become: {refusal}", self.verdict));
        }
        let differs = |&index: &usize| {
            let ((devices, totals), pod) = (&self.details[index], &self.pods[index]);
            let devices = devices.iter().map(|it| names.as_run(it)).collect();
            new.pods
                .get(index)
                .is_none_or(|it| !is_same_pod(pod, it, names))
                || new.details[index] != (devices, totals.clone())
        };
        if let Some(index) = (0..self.pods.len()).find(differs) {
            return Some(format!(
                "{} would be scheduled differently",
                self.pods[index].name
            ));
        }
        let (old_all, new_all) = (self.all_sentences(), new.all_sentences());
        let mut pairs = old_all.zip(new_all);
        let (old, new) = pairs.find(|(old, new)| !names.say_the_same(old, new))?;
        Some(format!("\"{old}\" would become \"{new}\""))
    }

    /// It ends in an empty one, so that a longer list differs from a shorter.
    fn all_sentences(&self) -> impl Iterator<Item = &str> {
        let sentences = self.sentences.iter().map(String::as_str);
        sentences.chain([self.verdict.as_str(), ""])
    }

    /// Says whether there was anything to learn.
    pub fn teach_hashes(&self, new: &Self, names: &mut Names) -> bool {
        let pairs = self.pods.iter().zip(&new.pods);
        pairs.fold(false, |any, (old, new)| {
            names.learn_hash(&old.name, &new.name) | any
        })
    }

    /// The nodes that won a draw, for each pod, in the new names. A draw depends on the pod's name.
    pub fn ties(&self, names: &Names) -> IndexMap<Sym, Vec<Sym>> {
        let mut ties: IndexMap<Sym, IndexSet<Sym>> = IndexMap::new();
        for pod in &self.pods {
            for attempt in &pod.attempts {
                let nominated = attempt
                    .nominated_node
                    .filter(|_| !attempt.victims.is_empty());
                if let Some(node) = nominated.or(attempt.node.filter(|_| attempt.tied_nodes > 1)) {
                    let nodes = ties.entry(names.as_run(&pod.name).into()).or_default();
                    nodes.insert(names.as_run(&node).into());
                }
            }
        }
        (ties
            .into_iter()
            .map(|(pod, nodes)| (pod, Vec::from_iter(nodes))))
        .collect()
    }
}

fn is_same_pod(old: &PodTrace, new: &PodTrace, names: &Names) -> bool {
    let rename = |name: Sym| Sym::from(&names.as_run(&name));
    let is_same_attempt = |(old, new): (&Attempt, &Attempt)| {
        let renamed = Attempt {
            node: old.node.map(rename),
            nominated_node: old.nominated_node.map(rename),
            victims: old.victims.iter().copied().map(rename).collect(),
            ..old.clone()
        };
        let [old_message, new_message] = [old, new].map(|it| it.message.as_deref().unwrap_or(""));
        let mut blockers = old.rejected_by.iter();
        names.say_the_same(old_message, new_message)
            && blockers.all(|&it| new.rejected_by.contains(&rename(it)))
            && *new
                == Attempt {
                    message: new.message.clone(),
                    rejected_by: new.rejected_by.clone(),
                    ..renamed
                }
    };
    (rename(old.name), &old.lane) == (new.name, &new.lane)
        && old.attempts.len() == new.attempts.len()
        && old.attempts.iter().zip(&new.attempts).all(is_same_attempt)
        && names.say_the_same(&pod_verdict(old), &pod_verdict(new))
}
