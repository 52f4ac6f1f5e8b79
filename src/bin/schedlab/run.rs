//! `schedlab run`.

use std::io::{self, Write};

use clap::ValueEnum;
use schedlab::base::{Diagnostic, SourceFile};
use schedlab::load::evidence::Evidence;
use schedlab::report::{evidence, json};
use schedlab::scenario::Scenario;
use schedlab::session::{Input, Run};
use schedlab::trace::{Ending, PodTrace};
use schedlab::yaml::merge_patch;

use crate::ask::tell_evidence;
use crate::command::{MISSED, REFUSED};
use crate::print;
use crate::progress::with_bar;
use crate::streams::report;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Json,
    Tsv,
}

pub struct Request {
    pub format: Option<Format>,
    pub fail_on_pending: bool,
    pub no_scores: bool,
}

impl Request {
    /// Returns the exit status.
    pub fn answer(&self, out: &mut impl Write, mut input: Input) -> io::Result<u8> {
        let ((mut scenario, mut diagnostics), evidence) = input.load_with_evidence();
        let lone_evidence = evidence.as_ref().filter(|it| it.stands_alone);
        if lone_evidence.is_some() {
            // Its pods are still listed, and its expectations still checked.
            input.loader = input.loader.needing_no_nodes();
            let (without_nodes, problems) = input.load();
            diagnostics.extend(problems.into_iter().filter(Diagnostic::is_error));
            scenario = without_nodes;
        }
        print::diagnostics(&diagnostics, &input.files);
        if self.format.is_none() {
            tell_evidence(out, evidence.as_ref(), None)?;
        }
        let Some(scenario) = scenario else {
            return Ok(REFUSED);
        };
        let status = self.run(out, &scenario, &input.files, lone_evidence);
        // The process is about to end, and freeing a large cluster piece by piece is slow.
        std::mem::forget(scenario);
        status
    }

    fn run(
        &self,
        out: &mut impl Write,
        scenario: &Scenario,
        files: &[SourceFile],
        lone_evidence: Option<&Evidence>,
    ) -> io::Result<u8> {
        let keeps_scores = self.format == Some(Format::Json) && !self.no_scores;
        let run = with_bar("Scheduling", async |pace| {
            Run::paced(scenario, keeps_scores, pace).await
        });
        let sim = run.sim();
        if lone_evidence.is_none() {
            print::diagnostics(&run.warnings(), files);
        }
        match self.format {
            Some(Format::Json) => {
                let mut summary = json::run_summary(scenario, sim);
                lone_evidence.inspect(|it| merge_patch(&mut summary, &evidence::json(it)));
                print::run_json(out, sim, &summary)?
            }
            Some(Format::Tsv) => print::run_tsv(out, sim.trace())?,
            None if lone_evidence.is_some() => {}
            None => print::run_table(out, sim)?,
        }
        out.flush()?;
        if let Some(answer) = schedlab::analysis::headroom(scenario) {
            match self.format {
                None => writeln!(out, "{}", print::plain(&answer))?,
                Some(_) => report!("note: {}", print::plain(&answer)),
            }
        }
        if let (Ending::Limit(limit), Some(_)) = (&sim.trace().ending, self.format) {
            report!("warning: the run was cut short: {limit}");
        }
        let misses = run.missed_expectations();
        print::diagnostics(&misses, files);
        // With no nodes, nothing is known not to be Pending.
        let may_be_pending =
            lone_evidence.is_some() || sim.trace().pods.iter().any(PodTrace::is_pending);
        std::mem::forget(run);
        let has_missed = self.fail_on_pending && may_be_pending || !misses.is_empty();
        Ok(if has_missed { MISSED } else { 0 })
    }
}
