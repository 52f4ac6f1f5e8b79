//! Explains a FailedScheduling message from its text alone.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::other_messages::{OTHER_MESSAGES, OtherMessage};
use super::reasons::{FILTERS, command_for, look_up, of_preemption, with_names};
use crate::base::{Order, counted, listed};

const SUMMARY: &str = " nodes are available";
/// Up to 1.7, with the counts in brackets.
const OLDEST_SUMMARY: &str = "No nodes are available that match all of the";
/// For reasons that no built-in plugin gives.
const OTHERS: &str = "An extender or another plugin";
/// The name that the scheduler's log and later releases give to nodes that PreFilter rules out.
const NARROWING: &str = "satisfy plugin(s)";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explained {
    pub message: String,
    pub pod: Option<String>,
    pub verdict: String,
    /// How many the cluster had, if the message says.
    pub nodes: Option<usize>,
    /// In the order of the default filters.
    pub stages: Vec<Stage>,
    /// What overlaps, and what the message hides.
    pub remarks: Vec<String>,
    pub preemption: Vec<Reason>,
    /// What to run next.
    pub commands: Vec<String>,
}

/// The nodes that one plugin turned away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stage {
    pub plugin: String,
    /// These differ where the counts overlap and the total does not settle by how much.
    pub fewest: usize,
    pub most: usize,
    pub reasons: Vec<Reason>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reason {
    /// `None` where it is about the pod, whatever the node.
    pub count: Option<usize>,
    pub text: String,
    pub meaning: String,
}

fn other_message(text: &str) -> Option<(usize, &'static OtherMessage)> {
    OTHER_MESSAGES
        .iter()
        .find_map(|it| Some((text.find(it.phrase)?, it)))
}

fn start_of_summary(text: &str) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    let counted = || {
        let before = text[..text.find(SUMMARY)?].trim_end_matches(is_digit);
        Some(before.strip_suffix('/')?.trim_end_matches(is_digit).len())
    };
    text.find(OLDEST_SUMMARY).or_else(counted)
}

pub(crate) fn start_of_message(line: &str) -> Option<usize> {
    let alone = ["pod has unbound ", "persistentvolumeclaim \""]
        .iter()
        .any(|it| line.starts_with(it));
    (other_message(line).map(|it| it.0))
        .or_else(|| start_of_summary(line))
        .or(alone.then_some(0))
}

pub(crate) fn is_from_the_scheduler(message: &str) -> bool {
    other_message(message).is_none_or(|it| it.1.is_from_the_scheduler)
}

/// `pod` is `namespace/name` or a name, and goes into the commands.
pub fn explain(message: &str, pod: Option<&str>) -> Explained {
    let mut explained = Explained {
        message: message.to_owned(),
        pod: pod.map(str::to_owned),
        ..Explained::default()
    };
    if let Some((_, other)) = other_message(message) {
        explained.verdict = other.meaning.to_owned();
        explained.commands = vec![with_names(other.command, pod)];
        return explained;
    }
    // The rest is from the PostFilter plugins.
    let end = [". ", " preemption: "]
        .iter()
        .filter_map(|it| message.find(it))
        .min();
    let (filtering, rest) = message.split_at(end.unwrap_or(message.len()));
    // What DynamicResources says when it has nothing to add.
    let asides = [
        "no new claims to deallocate",
        "still not schedulable",
        "of ResourceClaim completed",
    ];
    let aside = asides.iter().find_map(|it| rest.split_once(it));
    let rest = aside.map_or(rest, |it| it.1);
    let preemption = rest.split_once("preemption: ").map_or(rest, |it| it.1);
    let (nodes, reasons) = summary(filtering);
    explained.nodes = nodes;
    explained.preemption = summary(preemption).1;
    for reason in &mut explained.preemption {
        reason.meaning = of_preemption(&reason.text).to_owned();
    }
    explained.sort_into_stages(reasons);
    explained.verdict = explained.tell();
    explained.add_remarks(aside.is_some());

    let last = explained
        .stages
        .last()
        .map(|it| command_for(&it.plugin, pod));
    let describe =
        ["kubectl describe pod POD", "kubectl describe nodes"].map(|it| with_names(it, pod));
    explained.commands = IndexSet::<_>::from_iter(describe.into_iter().chain(last))
        .into_iter()
        .collect();
    explained
}

/// The number of nodes, and the reasons as yet without their meanings.
fn summary(text: &str) -> (Option<usize>, Vec<Reason>) {
    let number = |text: &str| text.trim().parse::<u32>().ok().map(|it| it as usize);
    let (nodes, list) = match start_of_summary(text).map(|at| text[at..].split_once(':')) {
        Some(Some((head, list))) => (head.split(['/', ' ']).nth(1).and_then(number), list),
        Some(None) => (None, ""),
        None => (None, text),
    };
    let is_oldest = text.contains(OLDEST_SUMMARY);
    let mut reasons: Vec<Reason> = Vec::new();
    for piece in list
        .trim_matches([' ', ':', '.', ','])
        .split(", ")
        .filter(|it| !it.is_empty())
    {
        let counted = match is_oldest {
            true => piece
                .trim_end_matches(')')
                .rsplit_once(" (")
                .map(|(text, count)| (count, text)),
            false => piece.split_once(' '),
        };
        let counted = counted.and_then(|(count, text)| Some((number(count)?, text)));
        match (counted, reasons.last_mut()) {
            // A reason may have a comma of its own.
            (None, Some(last)) => last.text += &format!(", {piece}"),
            _ => reasons.push(Reason {
                count: counted.map(|it| it.0),
                text: counted.map_or(piece, |it| it.1).to_owned(),
                meaning: String::new(),
            }),
        }
    }
    (nodes, reasons)
}

impl Explained {
    fn sort_into_stages(&mut self, reasons: Vec<Reason>) {
        let known = |reason: &Reason| match look_up(&reason.text) {
            _ if reason.text.contains(NARROWING) => (
                (0, "PreFilter", false),
                "The pod is tied to other nodes by name, as a DaemonSet's or a local volume's is.",
            ),
            Some((index, meaning)) if !reason.text.starts_with("running ") => (
                (index + 1, FILTERS[index].plugin, FILTERS[index].overlaps),
                meaning,
            ),
            _ => (
                (usize::MAX, OTHERS, false),
                "No built-in filter says this. Its author can tell.",
            ),
        };
        let mut reasons: Vec<_> = reasons.into_iter().map(|it| (known(&it), it)).collect();
        reasons.order_by_key(|((stage, _), it)| (stage.0, std::cmp::Reverse(it.count)));
        for (((_, plugin, overlaps), meaning), mut reason) in reasons {
            if self.stages.last().is_none_or(|it| it.plugin != plugin) {
                let plugin = plugin.to_owned();
                self.stages.push(Stage {
                    plugin,
                    ..Stage::default()
                });
            }
            let count = reason.count.or(self.nodes).unwrap_or(0);
            reason.meaning = meaning.to_owned();
            if let Some(stage) = self.stages.last_mut() {
                stage.most = stage.most.saturating_add(count);
                stage.fewest = if overlaps {
                    stage.fewest.max(count)
                } else {
                    stage.most
                };
                stage.reasons.push(reason);
            }
        }
        // Each node stops at one plugin, so the others' counts bound this one's.
        let Some(nodes) = self.nodes.filter(|_| !self.counts_every_filter()) else {
            return;
        };
        let (all_fewest, all_most) = (self.sum(|it| it.fewest), self.sum(|it| it.most));
        for stage in &mut self.stages {
            let others = (all_fewest - stage.fewest, all_most - stage.most);
            if all_most >= nodes {
                stage.fewest = stage.fewest.max(nodes.saturating_sub(others.1));
            }
            stage.most = stage
                .most
                .min(nodes.saturating_sub(others.0))
                .max(stage.fewest);
        }
    }

    fn sum(&self, count: fn(&Stage) -> usize) -> usize {
        self.stages
            .iter()
            .fold(0, |sum, it| sum.saturating_add(count(it)))
    }

    /// Old releases went on after a node's first failure.
    fn counts_every_filter(&self) -> bool {
        self.nodes
            .is_none_or(|nodes| self.sum(|it| it.fewest) > nodes)
    }

    fn tell(&self) -> String {
        let Some(last) = self.stages.last() else {
            return "No node was found, and the message does not say why.".to_owned();
        };
        let reasons = listed(
            last.reasons
                .iter()
                .map(|it| format!("\u{201c}{}\u{201d}", it.text)),
        );
        let nodes = match last.fewest == last.most {
            true => counted(last.most, "node"),
            false => format!("{} to {} nodes", last.fewest, last.most),
        };
        match &last.reasons[..] {
            [only] if only.count.is_none() && last.plugin == OTHERS => {
                "The attempt ended in an error, not for want of a node. It is tried again."
                    .to_owned()
            }
            [only] if only.count.is_none() => format!("No node was looked at. {}", only.meaning),
            _ if self.counts_every_filter() => "No node passed every filter.".to_owned(),
            _ if self.message.ends_with('.') && self.nodes > Some(self.sum(|it| it.most)) => {
                format!("The pod is tied to some nodes by name, and {nodes} failed on {reasons}.")
            }
            _ if self.stages.len() == 1 => format!("{nodes} failed on {reasons}."),
            _ => format!("The {nodes} that got furthest failed on {reasons}."),
        }
    }

    fn add_remarks(&mut self, has_aside: bool) {
        let is_counted = |stage: &&Stage| stage.reasons.iter().any(|it| it.count.is_some());
        let Some(last) = self.stages.iter().rfind(is_counted) else {
            return;
        };
        let mut remarks = Vec::new();
        for stage in &self.stages {
            let counts: Vec<_> = stage.reasons.iter().filter_map(|it| it.count).collect();
            if counts
                .iter()
                .fold(0, |sum: usize, it| sum.saturating_add(*it))
                > stage.fewest
            {
                let (plugin, counts) = (&stage.plugin, listed(counts));
                remarks.push(format!(
                    "The counts of {plugin} ({counts}) overlap: it gives a node every reason that \
                     applies."
                ));
            }
        }
        let is_cut = !self.message.ends_with('.') && self.preemption.is_empty();
        match self
            .nodes
            .unwrap_or(0)
            .saturating_sub(self.sum(|it| it.most))
        {
            0 => {}
            rest if is_cut => remarks.push(format!(
                "The message is cut off: {rest} of the nodes have no reason."
            )),
            rest => remarks.push(format!(
                "{rest} of the nodes have no reason, since they were never tried: the pod is tied \
                 to the others by name, as a DaemonSet's pod or one with a local volume is. A new \
                 node will not help. Room on its own node will, or a higher priority."
            )),
        }
        if self.counts_every_filter() {
            remarks.push("This release counts a node under every filter that it fails.".to_owned());
        } else {
            remarks.push(format!(
                "A node is counted only at the first filter that it fails. Once that is mended it \
                 may fail a later one, and nothing after {} was tried on any node.",
                last.plugin
            ));
        }
        if has_aside {
            let aside = "The words about claims, before \u{201c}preemption\u{201d}, are from \
                DynamicResources, which says them even of a pod that has no devices.";
            remarks.push(aside.to_owned());
        }
        self.remarks = remarks;
    }
}
