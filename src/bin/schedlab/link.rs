//! `schedlab link`: the files as a link, or as the text that such a link holds.

use std::io::{self, Write};

use clap::Args;
use schedlab::base::{SourceFile, listed};
use schedlab::session::Input;
use schedlab::share::link::{LONGEST_FOR_CHAT, Snapshot};
use schedlab::share::prepare::{Choices, prepare};
use schedlab::share::redact::{needed_files, redact};

use crate::large_file::LargeFiles;
use crate::print::{diagnostics, plain};
use crate::progress::with_spinner;
use crate::streams::report;

#[derive(Args)]
pub struct Request {
    /// Where the page is served
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:18080/")]
    base: String,
    /// Keep the fewest objects that give this pod (NAMESPACE/NAME) or workload
    /// (KIND/NAMESPACE/NAME) the same verdict
    #[arg(long, value_name = "POD|WORKLOAD")]
    only: Option<String>,
    /// Rename whatever could identify the owner
    #[arg(long)]
    anonymous: bool,
    /// Share the text as it is, with any Secrets and env values, even if it is not understood
    #[arg(long, conflicts_with_all = ["only", "anonymous"])]
    as_is: bool,
    /// Print the text that the link would hold, in place of the link
    #[arg(long)]
    show: bool,
}

impl Request {
    /// Only one problem is taken from the objects. Any other link is made from the text.
    pub fn large_files(&self) -> LargeFiles {
        match self.only {
            Some(_) => LargeFiles::for_a_run(),
            None => LargeFiles::for_their_text(),
        }
    }

    /// False if nothing can be shared.
    pub fn answer(&self, out: &mut impl Write, input: Input) -> io::Result<bool> {
        let snapshot = match self.only.is_some() || self.anonymous {
            true => self.proved(&input),
            false => redacted(input.files, self.as_is).map(|files| Snapshot {
                files,
                ..Snapshot::default()
            }),
        };
        match snapshot {
            None => return Ok(false),
            Some(snapshot) if self.show => print_contents(out, &snapshot.files)?,
            Some(snapshot) => print_url(out, &self.base, &snapshot)?,
        }
        Ok(true)
    }

    fn proved(&self, input: &Input) -> Option<Snapshot> {
        let mut choices = Choices::default();
        (choices.only, choices.anonymous) = (self.only.clone(), self.anonymous);
        let prepared = with_spinner("Checking the link", || prepare(input, &choices))
            .map_err(|error| diagnostics(&[error], &input.files))
            .ok()?;
        report!("note: in the input: {}", plain(&prepared.original_verdict));
        report!("note: in the link:  {}", plain(&prepared.verdict));
        (prepared.notes.iter()).for_each(|note| report!("note: {note}"));
        if !self.show {
            report!("  hint: --show prints what it holds");
        }
        Some(prepared.snapshot)
    }
}

/// What a link is to hold. Says what is left out, or why nothing can be shared.
fn redacted(files: Vec<SourceFile>, as_is: bool) -> Option<Vec<SourceFile>> {
    let needed = listed(needed_files(&files));
    if !needed.is_empty() {
        let needed = plain(&needed);
        report!("warning: the link does not hold {needed}: whoever opens it needs that too");
    }
    if as_is {
        return Some(files);
    }
    let hint = "--as-is puts all the text in the link, unchecked";
    let redacted = redact(&files)
        .map_err(|error| diagnostics(&[error.hint(hint)], &files))
        .ok()?;
    if let Some(summary) = redacted.summary() {
        report!("note: left out of the link: {summary}");
        report!("  hint: --show prints what it holds, and --as-is keeps everything");
    }
    Some(redacted.files)
}

fn print_url(out: &mut impl Write, base: &str, snapshot: &Snapshot) -> io::Result<()> {
    let url = snapshot.url(base).map_err(io::Error::other)?;
    if url.len() > LONGEST_FOR_CHAT {
        let length = url.len();
        report!("warning: at {length} characters the link may be cut off in a chat; send a file");
        report!("  hint: --only keeps just one pod's or workload's problem");
    }
    writeln!(out, "{url}")
}

pub fn print_contents(out: &mut impl Write, files: &[SourceFile]) -> io::Result<()> {
    for file in files {
        writeln!(out, "--- # {}", plain(&file.name))?;
        for line in file.text.lines() {
            writeln!(out, "{}", plain(line))?;
        }
    }
    Ok(())
}
