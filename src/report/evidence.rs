//! A cluster's own messages and scores, in words and as JSON.

use serde_json::Value as Json;

use super::Memo;
use crate::load::evidence::{Evidence, Explained, LoggedResources, Reason, ScoreLog, Stage};

pub fn json(evidence: &Evidence) -> Json {
    serde_json::json!({"messages": evidence.messages, "scores": evidence.scores})
}

pub fn memo(evidence: &Evidence) -> Memo {
    let mut memo = Memo::default();
    evidence
        .messages
        .iter()
        .for_each(|it| add_message(&mut memo, it));
    evidence
        .scores
        .iter()
        .for_each(|it| add_scores(&mut memo, it));
    memo
}

/// How many nodes it turned away.
pub(crate) fn turned_away(stage: &Stage) -> String {
    match stage.fewest == stage.most {
        true => stage.most.to_string(),
        false => format!("{} to {}", stage.fewest, stage.most),
    }
}

pub(crate) fn quoted(reason: &Reason) -> String {
    let count = reason.count.map(|it| format!("{it} ")).unwrap_or_default();
    count + &reason.text
}

/// Such as "630 of 7910, 1855032320 of 29775298560".
pub(crate) fn usage(logged: &LoggedResources) -> String {
    let pairs = logged.requested.iter().zip(&logged.allocatable);
    Vec::from_iter(pairs.map(|(requested, of)| format!("{requested} of {of}"))).join(", ")
}

fn add_message(memo: &mut Memo, explained: &Explained) {
    let pod = explained
        .pod
        .as_ref()
        .map(|it| format!("{it}: "))
        .unwrap_or_default();
    memo.lead(&(pod + &explained.verdict));
    let reason = |it: &Reason| (1, format!("{}. {}", quoted(it), it.meaning));
    let mut lines = Vec::new();
    for stage in explained.stages.iter() {
        lines.push(match explained.nodes {
            Some(all) => (
                0,
                format!("{}: {} of {all}", stage.plugin, turned_away(stage)),
            ),
            None => (0, stage.plugin.clone()),
        });
        lines.extend(stage.reasons.iter().map(reason));
    }
    if !explained.preemption.is_empty() {
        lines.push((0, "Then it looked for pods to evict".to_owned()));
        lines.extend(explained.preemption.iter().map(reason));
    }
    memo.list(lines);
    explained.remarks.iter().for_each(|it| memo.text(it));
    let commands = explained.commands.iter().map(|it| (1, it.clone()));
    memo.list(
        std::iter::once((0, "Run next".to_owned()))
            .chain(commands)
            .collect(),
    );
}

fn add_scores(memo: &mut Memo, log: &ScoreLog) {
    memo.lead(&log.verdict());
    let (plugins, deciding) = log.plugins();
    let head = [&["Node", "Total"], &plugins[..deciding]].concat();
    let rows = log.nodes.iter().map(|node| {
        let points = plugins[..deciding]
            .iter()
            .map(|it| node.points(it).to_string());
        [node.name.clone(), node.sum().to_string()]
            .into_iter()
            .chain(points)
            .collect()
    });
    memo.table(&head, rows.collect());
    let workings = log.nodes.iter().take(2).flat_map(|node| {
        let row = |it: &LoggedResources| vec![node.name.clone(), it.plugin.clone(), usage(it)];
        node.resources.iter().map(row)
    });
    memo.table(&["Node", "Plugin", "Requested"], workings.collect());
    log.remarks().into_iter().for_each(|it| memo.text(it));
}
