//! `schedlab link`: the files as a link, or as the text that such a link holds.

use std::io::{self, Write};

use schedlab::base::{SourceFile, listed};
use schedlab::share::link;
use schedlab::share::redact::{needed_files, redact};

use crate::print::{diagnostics, plain};
use crate::streams::report;

/// What a link is to hold. Says what is left out, or why nothing can be shared.
pub fn shared(files: Vec<SourceFile>, as_is: bool) -> Option<Vec<SourceFile>> {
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

pub fn print_url(out: &mut impl Write, base: &str, files: &[SourceFile]) -> io::Result<()> {
    let url = link::url(base, files).map_err(io::Error::other)?;
    if url.len() > link::LONGEST_FOR_CHAT {
        let length = url.len();
        report!("warning: at {length} characters the link may be cut off in a chat; send a file");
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
