//! Arguments, files and exit statuses.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, ValueEnum};
use schedlab::base::limits::MAX_FILE_BYTES;
use schedlab::base::{SourceFile, into_text};
use schedlab::features::Release;
use schedlab::load::Options;
use schedlab::report::json;
use schedlab::scenario::Scenario;
use schedlab::session::{self, Run, Session};
use schedlab::trace::{Ending, PodTrace};

use crate::streams::{self, report};
use crate::{explain, link, print};

const MISSED: u8 = 1;
const REFUSED: u8 = 2;

/// Shows what kube-scheduler would do with a config and a cluster.
#[derive(Parser)]
#[command(
    version,
    after_help = "Exit status: 0 done, 1 an expectation missed or --fail-on-pending tripped, \
                  2 input refused."
)]
enum Command {
    /// Print each profile's plugins after multiPoint expansion, and their arguments
    Config {
        #[arg(short, long)]
        output: Option<ConfigFormat>,
        #[command(flatten)]
        input: Input,
    },
    /// Schedule the pending pods
    Run {
        #[arg(short, long)]
        output: Option<RunFormat>,
        /// Exit with 1 if a pod ends Pending
        #[arg(long)]
        fail_on_pending: bool,
        #[command(flatten)]
        input: Input,
    },
    /// Say why a pod is Pending and what would schedule it, or why it went to its node
    Explain {
        /// NAMESPACE/NAME, or NAME if only one pod has it
        pod: String,
        /// The node to set beside the chosen one [default: the runner-up]
        #[arg(long)]
        node: Option<String>,
        #[command(flatten)]
        input: Input,
    },
    /// Compare the scenario, as side A, with a side B that has another config or release
    Diff {
        #[arg(short, long)]
        output: Option<ConfigFormat>,
        #[command(flatten)]
        side_b: crate::diff::SideB,
        #[command(flatten)]
        input: Input,
    },
    /// Print a link that opens these files in the page
    Link {
        /// Where the page is served
        #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:18080/")]
        base: String,
        /// Share the text as it is, with any Secrets and env values, even if it is not understood
        #[arg(long)]
        as_is: bool,
        /// Print the text that the link would hold, in place of the link
        #[arg(long)]
        show: bool,
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum ConfigFormat {
    Json,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum RunFormat {
    Json,
    Tsv,
}

#[derive(Args)]
struct Input {
    /// The release to reproduce, in place of the Scenario's [default: 1.34]
    #[arg(long, value_name = "RELEASE", value_parser = parse_release)]
    kubernetes: Option<Release>,
    /// Give each unknown plugin a stand-in that lets every pod through
    #[arg(long)]
    stand_ins: bool,
    /// YAML or JSON files that together make one scenario; - is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn parse_release(version: &str) -> Result<Release, String> {
    let (release, exact) = Release::nearest(version)?;
    if !exact {
        report!("warning: {}", release.stands_in_for(version));
    }
    Ok(release)
}

pub fn main() -> ExitCode {
    let mut out = streams::output();
    match Command::parse()
        .execute(&mut out)
        .and_then(|status| out.flush().map(|()| status))
    {
        Ok(status) => status.into(),
        Err(error) => {
            report!("error: {error}");
            REFUSED.into()
        }
    }
}

impl Command {
    fn execute(self, out: &mut impl Write) -> io::Result<u8> {
        match self {
            Self::Link {
                base,
                as_is,
                show,
                files,
            } => {
                let Some(files) = link::shared(read_files(&files)?, as_is) else {
                    return Ok(REFUSED);
                };
                match show {
                    true => link::print_contents(out, &files)?,
                    false => link::print_url(out, &base, &files)?,
                }
                Ok(0)
            }
            Self::Explain { pod, node, input } => {
                let files = read_files(&input.files)?;
                let session = Session::open_with(files.clone(), input.options());
                print::diagnostics(&session.analysis().diagnostics, &files);
                match &session.analysis().report {
                    Some(report) => {
                        explain::pod(out, &session, report, &pod, node.as_deref()).map(|()| 0)
                    }
                    None => Ok(REFUSED),
                }
            }
            Self::Diff {
                output,
                side_b,
                input,
            } => {
                let Some(comparison) = side_b.compare(input.read()?)? else {
                    return Ok(REFUSED);
                };
                match output {
                    Some(ConfigFormat::Json) => {
                        writeln!(out, "{:#}", serde_json::json!(comparison))?
                    }
                    None => crate::diff::print(out, &comparison)?,
                }
                Ok(0)
            }
            Self::Config { output, input } => {
                let Some((scenario, _)) = input.load()? else {
                    return Ok(REFUSED);
                };
                match output {
                    Some(ConfigFormat::Json) => writeln!(out, "{:#}", json::config(&scenario))?,
                    None => print::config_table(out, &scenario)?,
                }
                Ok(0)
            }
            Self::Run {
                output,
                fail_on_pending,
                input,
            } => {
                let Some((scenario, files)) = input.load()? else {
                    return Ok(REFUSED);
                };
                let status = run(out, &scenario, &files, output, fail_on_pending);
                // The process is about to end, and freeing a large cluster piece by piece is slow.
                std::mem::forget(scenario);
                status
            }
        }
    }
}

fn run(
    out: &mut impl Write,
    scenario: &Scenario,
    files: &[SourceFile],
    format: Option<RunFormat>,
    fail_on_pending: bool,
) -> io::Result<u8> {
    let run = match format {
        Some(RunFormat::Json) => Run::with_scores(scenario),
        _ => Run::of(scenario),
    };
    let sim = run.sim();
    print::diagnostics(sim.warnings(), files);
    match format {
        Some(RunFormat::Json) => print::run_json(out, scenario, sim)?,
        Some(RunFormat::Tsv) => print::run_tsv(out, sim.trace())?,
        None => print::run_table(out, sim.trace())?,
    }
    out.flush()?;
    if let Some(answer) = schedlab::analysis::headroom(scenario) {
        match format {
            None => writeln!(out, "{}", print::plain(&answer))?,
            Some(_) => report!("note: {}", print::plain(&answer)),
        }
    }
    if let (Ending::Limit(limit), Some(_)) = (&sim.trace().ending, format) {
        report!("warning: the run was cut short: {limit}");
    }
    let misses = run.missed_expectations();
    print::diagnostics(&misses, files);
    let tripped = fail_on_pending && sim.trace().pods.iter().any(PodTrace::is_pending);
    std::mem::forget(run);
    Ok(if tripped || !misses.is_empty() {
        MISSED
    } else {
        0
    })
}

impl Input {
    fn options(&self) -> Options {
        Options {
            release: self.kubernetes,
            stand_ins: self.stand_ins,
        }
    }

    fn read(&self) -> io::Result<session::Input> {
        Ok(session::Input::new(
            read_files(&self.files)?,
            self.options(),
        ))
    }

    /// Prints the diagnostics. `None` if the input is refused.
    fn load(&self) -> io::Result<Option<(Scenario, Vec<SourceFile>)>> {
        let input = self.read()?;
        let (scenario, diagnostics) = input.load();
        print::diagnostics(&diagnostics, &input.files);
        Ok(scenario.map(|scenario| (scenario, input.files)))
    }
}

pub fn read_files(paths: &[PathBuf]) -> io::Result<Vec<SourceFile>> {
    let read = |path: &PathBuf| {
        let (name, mut bytes) = (path.display().to_string(), Vec::new());
        let read = if name == "-" {
            read_bounded(io::stdin(), 0, &mut bytes)
        } else {
            std::fs::File::open(path)
                .and_then(|file| read_bounded(&file, file.metadata()?.len(), &mut bytes))
        };
        let text = read
            .map_err(|error| error.to_string())
            .and_then(|_| into_text(bytes));
        let name = if name == "-" {
            "<stdin>".to_owned()
        } else {
            name
        };
        text.map_err(|why| io::Error::other(format!("{name}: {why}")))
            .map(|text| SourceFile::new(name, text))
    };
    paths.iter().map(read).collect()
}

/// `size` is 0 where it is not known beforehand, as for a pipe.
fn read_bounded(source: impl Read, size: u64, bytes: &mut Vec<u8>) -> io::Result<()> {
    let limit = MAX_FILE_BYTES as u64;
    if size <= limit {
        bytes.reserve(size as usize);
        if source.take(limit + 1).read_to_end(bytes)? <= MAX_FILE_BYTES {
            return Ok(());
        }
    }
    Err(io::Error::other(format!(
        "a file holds at most {} MiB",
        limit >> 20
    )))
}
