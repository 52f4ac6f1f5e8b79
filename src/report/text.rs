//! One attempt's explanation as lines of plain text, for the command and for bug reports.

use super::Inspection;
use crate::analysis::{Fixes, causes};
use crate::base::{Sym, counted, listed};
use crate::trace::{Attempt, AttemptDetail, Objection, Preemption};

const LISTED: usize = 10;

/// The winner's scores are set beside those of `rival`, or else of the runner-up.
pub fn explanation(
    attempt: Option<&Attempt>,
    inspection: &Inspection,
    rival: Option<Sym>,
) -> Vec<String> {
    let detail = &inspection.detail;
    let mut lines = Vec::from_iter(attempt.and_then(|it| it.message.clone()));
    lines.push(inspection.verdict.clone());
    rejections(&mut lines, detail, rival);
    detail
        .preemption
        .iter()
        .for_each(|it| preemption(&mut lines, it));
    if let Some(winner) = attempt.and_then(|it| it.node) {
        let runner_up = detail
            .workings
            .iter()
            .map(|it| it.node)
            .find(|&node| node != winner);
        let rival = rival.filter(|&node| node != winner).or(runner_up);
        [winner]
            .into_iter()
            .chain(rival)
            .for_each(|node| scores(&mut lines, detail, node));
    }
    lines
}

pub fn fix_lines(fixes: &Fixes) -> Vec<String> {
    let working = fixes.working.iter();
    let working = working.map(|it| format!("  {}: {}", it.fix.label, it.outcome));
    [String::new(), fixes.summary()]
        .into_iter()
        .chain(working)
        .collect()
}

/// Every line is indented as code, so that no text from the scenario is read as Markdown.
pub fn markdown(lines: &[String]) -> String {
    let text = lines.join("\n");
    text.split(['\r', '\n'])
        .map(|line| format!("    {line}\n"))
        .collect()
}

fn rejections(lines: &mut Vec<String>, detail: &AttemptDetail, picked: Option<Sym>) {
    let causes = causes(detail);
    for (rank, cause) in causes.iter().enumerate() {
        let picked = cause.iter().find(|it| Some(it.node) == picked);
        if rank >= LISTED && picked.is_none() {
            continue;
        }
        lines.extend([
            String::new(),
            format!("Not {}:", listed(cause.iter().map(|it| it.node))),
        ]);
        for objection in &picked.unwrap_or(&cause[0]).objections {
            let mark = if objection.called {
                ""
            } else {
                " (not called upstream)"
            };
            let said = objection_lines(objection).into_iter();
            lines.extend(said.map(|text| format!("  {}{mark}: {text}", objection.by)));
        }
    }
    if causes.len() > LISTED {
        lines.push(format!(
            "There are {} in all.",
            counted(causes.len(), "cause")
        ));
    }
}

fn preemption(lines: &mut Vec<String>, preemption: &Preemption) {
    let Some(chosen) = preemption.chosen else {
        return;
    };
    lines.extend([
        String::new(),
        format!("Preemption chose {chosen}: {}", preemption.rule),
    ]);
    for candidate in preemption.candidates.iter().take(LISTED) {
        let victims = candidate.victims.iter();
        let victims = listed(victims.map(|(pod, priority)| format!("{pod} (priority {priority})")));
        let broken = counted(candidate.budget_violations as usize, "budget violation");
        lines.push(format!("  {}: {victims}; {broken}", candidate.node));
    }
}

fn scores(lines: &mut Vec<String>, detail: &AttemptDetail, name: Sym) {
    let node = detail.nodes.iter().find(|node| node.name == name);
    let Some((node, total)) = node.and_then(|node| Some((node, node.total?))) else {
        return;
    };
    lines.extend([String::new(), format!("{name} scores {total}:")]);
    for (index, (scorer, score)) in detail.scorers.iter().zip(&node.scores).enumerate() {
        let (normalized, weighted) = (score.normalized, score.weighted);
        lines.push(format!(
            "  {}: {normalized} × {} = {weighted}",
            scorer.name, scorer.weight
        ));
        lines.extend(
            detail
                .steps(name, index)
                .iter()
                .map(|step| format!("    {step}")),
        );
    }
}

/// Its figures, or upstream's reason where the plugin gives none.
pub fn objection_lines(objection: &Objection) -> Vec<&str> {
    match objection.findings.as_slice() {
        [] => vec![&objection.reason],
        findings => findings.iter().map(|it| it.text.as_str()).collect(),
    }
}
