//! `schedlab explain`: one pod's or one workload's story, in the page's words.

use std::io::{self, Write};

use schedlab::analysis::Question;
use schedlab::base::{Pace, Sym, at_once, listed};
use schedlab::report::{Report, answer, text};
use schedlab::session::Session;

use crate::print::plain;
use crate::terminal::print_memo;

pub fn pod(
    out: &mut impl Write,
    session: &Session,
    report: &Report,
    name: &str,
    node: Option<&str>,
) -> io::Result<()> {
    let index = match find_pod(report, name) {
        Ok(index) => index,
        Err(as_pod) => {
            let question = Question::Workload(name.to_owned());
            let answer = session
                .inquiry()
                .map(|it| it.ask(&question))
                .unwrap_or(Err(String::new()));
            let answer = answer
                .map_err(|as_workload| io::Error::other(format!("{as_pod}; and {as_workload}")))?;
            return print_memo(out, &answer::memo(&answer, true));
        }
    };
    let (pod, node) = (&report.trace.pods[index], node.map(Sym::from));
    let mut lines = vec![report.pod_verdicts[index].clone()];
    let told = |&number: &usize| {
        number + 1 == pod.attempts.len() || !pod.attempts[number].victims.is_empty()
    };
    for number in (0..pod.attempts.len()).filter(told) {
        let inspection = at_once(session.inspect_paced(index, number, node, &Pace::default()));
        let (attempt, Some(inspection)) = (&pod.attempts[number], inspection) else {
            continue;
        };
        let nodes = &inspection.detail.nodes;
        if let Some(node) =
            node.filter(|&node| !nodes.is_empty() && nodes.iter().all(|it| it.name != node))
        {
            lines.push(format!("There is no node {node} at {}.", attempt.time));
        }
        lines.extend([
            String::new(),
            format!("Attempt {}, at {}:", number + 1, attempt.time),
        ]);
        lines.extend(text::explanation(Some(attempt), &inspection, node));
    }
    lines.extend(session.fixes(index).iter().flat_map(text::fix_lines));
    lines
        .iter()
        .try_for_each(|line| writeln!(out, "{}", plain(line)))
}

fn find_pod(report: &Report, name: &str) -> Result<usize, String> {
    let pods = &report.trace.pods;
    let is_meant = |full: &str| full == name || full.split_once('/').is_some_and(|it| it.1 == name);
    let found: Vec<usize> = (0..pods.len())
        .filter(|&it| is_meant(&pods[it].name))
        .collect();
    match found.last() {
        Some(&last) if found.iter().all(|&it| pods[it].name == pods[last].name) => Ok(last),
        Some(_) => Err(format!(
            "{name} could be {}",
            listed(found.iter().map(|&it| pods[it].name))
        )),
        None if pods.is_empty() => Err("no pod in this scenario is ever pending".to_owned()),
        None => Err(format!(
            "no pod named {name} is ever pending; there is {}",
            listed(pods.iter().map(|pod| pod.name))
        )),
    }
}
