//! Arguments and exit statuses.

use std::io::{self, Write};
use std::num::NonZeroU32;
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, ValueEnum};
use clap_complete::Shell;
use schedlab::analysis::{AnswerBody, Question};
use schedlab::base::{Severity, SourceFile};
use schedlab::features::Release;
use schedlab::load::{Loader, Options, apply};
use schedlab::report::json;
use schedlab::session::{self, Session};

use crate::ask::{Format, Loaded, ask, tell_evidence};
use crate::files::Sources;
use crate::large_file::LargeFiles;
use crate::progress::with_bar;
use crate::streams::{self, report};
use crate::{explain, link, print, run, terminal};

pub const MISSED: u8 = 1;
pub const REFUSED: u8 = 2;

const AFTER_HELP: &str = "\
Examples:
  schedlab triage --live                     What is Pending in my cluster, and what mends it?
  schedlab triage describe.txt               The same, from the output of kubectl describe
  schedlab explain web cluster.json          Why that node, or why none?
  schedlab maintain cluster.json --zones     Can any zone be lost?
  schedlab impact cluster.json --apply k8s/  What would kubectl apply do?
  schedlab link cluster.json --only web --anonymous

Exit status: 0 done, 1 an expectation missed, a --fail-on tripped or maintenance is not safe, \
2 input refused.";

/// Shows what kube-scheduler would do with a config and a cluster.
#[derive(Parser)]
#[command(version, after_help = AFTER_HELP)]
enum Command {
    /// Print each profile's plugins after multiPoint expansion, and their arguments
    #[command(after_help = example("config config.yaml --kubernetes 1.25"))]
    Config {
        #[arg(short, long)]
        output: Option<ConfigFormat>,
        #[command(flatten)]
        input: Input,
    },
    /// Schedule the pending pods
    #[command(after_help = example("run cluster.yaml config.yaml -o json"))]
    Run {
        #[arg(short, long)]
        output: Option<run::Format>,
        /// Exit with 1 if a pod ends Pending
        #[arg(long)]
        fail_on_pending: bool,
        /// Leave the scores out of the JSON
        #[arg(long)]
        no_scores: bool,
        #[command(flatten)]
        input: Input,
    },
    /// List the Pending pods by workload and cause, with tested fixes
    #[command(after_help = example("triage --live -o markdown"))]
    Triage {
        #[command(flatten)]
        asking: Asking,
    },
    /// Drain and replace each node in turn, or fail each zone
    #[command(after_help = example("maintain cluster.json --nodes pool=general --surge 1"))]
    Maintain {
        /// Only the nodes that this label selector matches
        #[arg(long, value_name = "SELECTOR", default_value = "")]
        nodes: String,
        /// How many new nodes join ahead of the drains
        #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "zones")]
        surge: usize,
        /// Fail each zone, in place of rolling the nodes
        #[arg(long)]
        zones: bool,
        #[command(flatten)]
        asking: Asking,
    },
    /// Say how many nodes each pool needs, and which can go
    #[command(after_help = example("capacity cluster.json"))]
    Capacity {
        #[command(flatten)]
        asking: Asking,
    },
    /// List each node's devices and their holders, and say why claims get none
    #[command(after_help = example("devices cluster.json"))]
    Devices {
        #[command(flatten)]
        asking: Asking,
    },
    /// Show each workload before and after the scenario's WhatIf or --apply
    #[command(after_help = example("impact cluster.json --apply manifests/"))]
    Impact {
        #[command(flatten)]
        asking: Asking,
    },
    /// Run the scenario with a Score plugin's weight from 1 to 100
    #[command(after_help = example("sweep NodeAffinity cluster.yaml"))]
    Sweep {
        plugin: String,
        #[command(flatten)]
        asking: Asking,
    },
    /// Say why a pod or workload is Pending and what would mend it, or why a pod went to its node
    #[command(after_help = example("explain shop/web cluster.json --node worker-2"))]
    Explain {
        /// A pod as NAMESPACE/NAME or a workload as KIND/NAMESPACE/NAME, or NAME if only one has it
        #[arg(value_name = "POD|WORKLOAD")]
        pod: String,
        /// The node to set beside the chosen one [default: the runner-up]
        #[arg(long)]
        node: Option<String>,
        #[command(flatten)]
        input: Input,
    },
    /// Compare the scenario, as side A, with a side B that has another config, release or manifests
    #[command(after_help = example("diff cluster.json --to-apply manifests/ --fail-on newly-pending"))]
    Diff {
        #[arg(short, long)]
        output: Option<Format>,
        #[command(flatten)]
        side_b: crate::diff::SideB,
        #[command(flatten)]
        input: Input,
    },
    /// Print a link that opens these files in the page
    #[command(after_help = example("link cluster.json --only shop/web --anonymous"))]
    Link {
        #[command(flatten)]
        request: link::Request,
        #[command(flatten)]
        sources: Sources,
    },
    /// Print the objects that are read from kubectl describe, a log or another form, as YAML
    #[command(after_help = example("read describe.txt"))]
    Read {
        #[command(flatten)]
        sources: Sources,
    },
    /// Print a script with which a shell completes the commands and flags
    #[command(after_help = example("completions bash >> ~/.bash_completion"))]
    Completions { shell: Shell },
}

fn example(arguments: &str) -> String {
    format!("Example:\n  schedlab {arguments}")
}

#[derive(Clone, Copy, ValueEnum)]
enum ConfigFormat {
    Json,
}

#[derive(Args)]
struct Asking {
    #[arg(short, long)]
    output: Option<Format>,
    #[command(flatten)]
    input: Input,
}

impl Asking {
    fn ask(&self, out: &mut impl Write, question: Question) -> io::Result<u8> {
        let (input, _) = self.input.read()?;
        let loaded = if question == Question::Triage {
            let (loaded, is_told) = Loaded::telling_evidence(out, &input, self.output)?;
            if loaded.scenario.is_none() {
                return Ok(refused_unless(is_told));
            }
            loaded
        } else {
            let loaded = Loaded::from(&input);
            print::diagnostics(&loaded.diagnostics, &input.files);
            loaded
        };
        Ok(
            match ask(out, &input, &loaded, &question, self.output)?.map(|it| it.body) {
                None => REFUSED,
                Some(AnswerBody::Maintenance(it)) if !it.is_safe() => MISSED,
                Some(_) => 0,
            },
        )
    }
}

fn refused_unless(is_answered: bool) -> u8 {
    if is_answered { 0 } else { REFUSED }
}

/// With the manifests in an Apply document.
fn as_one_scenario(sources: &Sources, large: &mut LargeFiles) -> io::Result<Vec<SourceFile>> {
    let [mut files, manifests] = sources.read(large)?;
    files.extend(manifests.iter().map(apply::as_document));
    Ok(files)
}

#[derive(Args)]
struct Input {
    /// The release to reproduce, in place of the Scenario's: 1.25, or 1.29 to 1.36, of which 1.35
    /// and 1.36 are from source, not recorded [default: 1.34]
    #[arg(long, value_name = "RELEASE", value_parser = parse_release)]
    kubernetes: Option<Release>,
    /// Set feature gates, on top of the Scenario's, as in A=true,B=false
    #[arg(long, value_name = "GATE=BOOL", value_delimiter = ',', value_parser = parse_gate)]
    feature_gates: Vec<(String, bool)>,
    /// Give each unknown plugin a stand-in that lets every pod through
    #[arg(long)]
    stand_ins: bool,
    /// Let CEL expressions take this many times the usual number of steps
    #[arg(long, value_name = "FACTOR", default_value = "1")]
    cel_budget: NonZeroU32,
    #[command(flatten)]
    sources: Sources,
}

pub fn parse_release(version: &str) -> Result<Release, String> {
    let (release, exact) = Release::nearest(version)?;
    if !exact {
        report!("warning: {}", release.stands_in_for(version));
    }
    Ok(release)
}

/// As kube-scheduler reads its own flag.
fn parse_gate(setting: &str) -> Result<(String, bool), String> {
    let (name, value) =
        (setting.split_once('=')).ok_or(format!("missing bool value for {setting}"))?;
    let on = match value.trim() {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => true,
        "0" | "f" | "F" | "false" | "False" | "FALSE" => false,
        _ => return Err(format!("invalid value of {setting}; write true or false")),
    };
    Ok((name.trim().trim_start_matches("kube:").to_owned(), on))
}

pub fn main() -> ExitCode {
    let mut out = streams::output();
    match Command::parse()
        .execute(&mut out)
        .and_then(|status| out.flush().map(|()| status))
    {
        Ok(status) => status.into(),
        Err(error) => {
            report!("{}: {error}", terminal::severity(Severity::Error));
            REFUSED.into()
        }
    }
}

impl Command {
    fn execute(self, out: &mut impl Write) -> io::Result<u8> {
        match self {
            Self::Completions { shell } => {
                clap_complete::generate(shell, &mut Self::command(), "schedlab", out);
                Ok(0)
            }
            Self::Link { request, sources } => {
                let mut large = request.large_files();
                let files = as_one_scenario(&sources, &mut large)?;
                let mut input = session::Input::new(files, Options::default());
                input.loader.dumps = large.dumps;
                request.answer(out, input).map(refused_unless)
            }
            Self::Read { sources } => {
                let mut large = LargeFiles::for_their_text();
                let files = as_one_scenario(&sources, &mut large)?;
                for name in large.dumps.iter().map(|it| print::plain(&it.name)) {
                    report!("warning: {name} is too large to print, so the text only names it");
                }
                link::print_contents(out, &files).map(|()| 0)
            }
            Self::Explain { pod, node, input } => {
                let (input, _) = input.read()?;
                let files = input.files.clone();
                let session = with_bar("Scheduling", async |pace| {
                    Session::open_paced(input, pace).await
                });
                print::diagnostics(&session.analysis().diagnostics, &files);
                match &session.analysis().report {
                    Some(report) => {
                        explain::pod(out, &session, report, &pod, node.as_deref()).map(|()| 0)
                    }
                    None => tell_evidence(out, session.evidence(), None).map(refused_unless),
                }
            }
            Self::Diff {
                output,
                side_b,
                input,
            } => {
                let Some(review) = side_b.review(input.read()?)? else {
                    return Ok(REFUSED);
                };
                let passes = side_b.print(out, &review, output)?;
                Ok(if passes { 0 } else { MISSED })
            }
            Self::Triage { asking } => asking.ask(out, Question::Triage),
            Self::Maintain {
                nodes,
                zones: true,
                asking,
                ..
            } => asking.ask(out, Question::LoseEachZone { nodes }),
            Self::Maintain {
                nodes,
                surge,
                asking,
                ..
            } => asking.ask(out, Question::Roll { nodes, surge }),
            Self::Capacity { asking } => asking.ask(out, Question::Capacity),
            Self::Devices { asking } => asking.ask(out, Question::Devices),
            Self::Impact { asking } => asking.ask(out, Question::Impact),
            Self::Sweep { plugin, asking } => asking.ask(out, Question::Sweep(plugin.into())),
            Self::Config { output, input } => {
                let (input, _) = input.read()?;
                let Loaded {
                    scenario,
                    diagnostics,
                } = Loaded::from(&input);
                print::diagnostics(&diagnostics, &input.files);
                let Some(scenario) = scenario else {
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
                no_scores,
                input,
            } => {
                let request = run::Request {
                    format: output,
                    fail_on_pending,
                    no_scores,
                };
                request.answer(out, input.read()?.0)
            }
        }
    }
}

impl Input {
    /// With the index of the first file that is applied.
    fn read(&self) -> io::Result<(session::Input, usize)> {
        let (mut loader, mut large) = (Loader::default(), LargeFiles::for_a_run());
        let [mut files, manifests] = self.sources.read(&mut large)?;
        loader.dumps = large.dumps;
        let first_manifest = files.len();
        files.extend(manifests);
        let gated = (self.feature_gates.iter())
            .fold(loader, |it, (name, on)| it.with_feature_gate(name, *on));
        let input = session::Input {
            loader: gated
                .applying(first_manifest..files.len())
                .with_cel_budget(self.cel_budget),
            options: Options {
                release: self.kubernetes,
                stand_ins: self.stand_ins,
            },
            files,
        };
        Ok((input, first_manifest))
    }
}
