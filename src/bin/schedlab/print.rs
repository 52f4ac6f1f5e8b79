//! What the command writes.

use std::io::{self, Write};

use schedlab::base::{Diagnostic, Point, SourceFile};
use schedlab::report::{Block, json, whole_verdict};
use schedlab::scenario::Scenario;
use schedlab::sim::Sim;
use schedlab::trace::{Ending, Held, PodTrace, Trace};

use crate::streams::report;
use crate::terminal::{self, print_block};

/// Scenarios come from strangers, so their text must not steer the terminal or break a row.
pub fn plain(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() {
            plain.extend(c.escape_default());
        } else {
            plain.push(c);
        }
    }
    plain
}

pub fn diagnostics(diagnostics: &[Diagnostic], files: &[SourceFile]) {
    for diagnostic in diagnostics {
        let place = diagnostic.span.and_then(|span| {
            let file = files.get(span.file as usize)?;
            let (line, column) = file.line_column(span.start);
            Some(format!("{}:{line}:{column}: ", file.name))
        });
        let severity = terminal::severity(diagnostic.severity);
        report!(
            "{}{severity}: {}",
            place.unwrap_or_default(),
            plain(&diagnostic.message)
        );
        diagnostic
            .hints
            .iter()
            .for_each(|hint| report!("  hint: {}", plain(hint)));
    }
}

pub fn config_table(out: &mut impl Write, scenario: &Scenario) -> io::Result<()> {
    for profile in &scenario.config.profiles {
        writeln!(
            out,
            "{} (Kubernetes {})",
            plain(&profile.scheduler_name),
            scenario.header.release.patch_version()
        )?;
        for point in Point::ALL {
            let name = |entry: &schedlab::config::Entry| {
                if point == Point::Score {
                    format!("{}×{}", entry.plugin, entry.weight)
                } else {
                    entry.plugin.to_string()
                }
            };
            let names: Vec<_> = profile.plugins.at(point).iter().map(name).collect();
            writeln!(
                out,
                "  {:<11}{}",
                point.key(),
                if names.is_empty() {
                    "-".to_owned()
                } else {
                    plain(&names.join(", "))
                }
            )?;
        }
    }
    Ok(())
}

pub fn run_table(out: &mut impl Write, sim: &Sim) -> io::Result<()> {
    let trace = sim.trace();
    let row = |pod: &PodTrace| {
        let node = pod.final_node().map_or(
            if pod.is_deleted() {
                "(deleted)"
            } else {
                "(Pending)"
            },
            |node| node.as_str(),
        );
        let why = match &pod.held {
            _ if !pod.is_pending() => String::new(),
            Some(Held::OtherScheduler) => format!("no profile is named {}", pod.scheduler_name),
            Some(Held::Gated { message, .. }) => message.clone(),
            Some(Held::NotSimulated(why)) => format!("not simulated: {why}"),
            None => pod
                .attempts
                .last()
                .and_then(|attempt| attempt.message.clone())
                .unwrap_or_default(),
        };
        vec![
            plain(&pod.name),
            plain(node),
            pod.attempts.len().to_string(),
            plain(&why),
        ]
    };
    let mut verdict = whole_verdict(sim);
    if !trace.pods.is_empty() {
        let head = ["POD", "NODE", "ATTEMPTS", "MESSAGE"].map(String::from);
        let rows = [head.to_vec()]
            .into_iter()
            .chain(trace.pods.iter().map(row));
        print_block(out, &Block::Table(rows.collect()))?;
        writeln!(out)?;
        if trace.ending == Ending::Settled {
            verdict += &format!(" Nothing can change after {}.", trace.ended_at);
        }
    }
    print_block(out, &Block::Lead(verdict))
}

pub fn run_tsv(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    trace.pods.iter().try_for_each(|pod| {
        writeln!(
            out,
            "{}\t{}",
            plain(&pod.name),
            plain(&pod.final_node().unwrap_or_default())
        )
    })
}

/// One pod a line, so that the scores of a large run are never all in memory as JSON.
pub fn run_json(out: &mut impl Write, sim: &Sim, summary: &serde_json::Value) -> io::Result<()> {
    write!(out, "{{\"pods\":[")?;
    for (index, pod) in sim.trace().pods.iter().enumerate() {
        write!(
            out,
            "{}\n{}",
            if index == 0 { "" } else { "," },
            json::pod(sim, index, pod)
        )?;
    }
    writeln!(out, "\n],{}", summary.to_string().trim_start_matches('{'))
}
