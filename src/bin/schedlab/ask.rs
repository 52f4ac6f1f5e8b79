//! `schedlab triage`, `maintain`, `capacity` and `sweep`.

use std::io::{self, Write};

use clap::ValueEnum;
use schedlab::analysis::{Answer, Inquiry, Question};
use schedlab::report::{Memo, answer};
use schedlab::session::Input;

use crate::print::{diagnostics, plain};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Json,
    Markdown,
}

/// Prints the diagnostics and the answer. `None` if the input is refused.
pub fn ask(
    out: &mut impl Write,
    input: &Input,
    question: &Question,
    format: Option<Format>,
) -> io::Result<Option<Answer>> {
    let (scenario, found) = input.load();
    diagnostics(&found, &input.files);
    let Some(scenario) = scenario else {
        return Ok(None);
    };
    // A terminal has just shown those.
    let to_repeat = format.map_or(&[][..], |_| &found);
    let answer = Inquiry::new(input, &scenario, to_repeat)
        .ask(question)
        .map_err(io::Error::other)?;
    match format {
        Some(Format::Json) => writeln!(out, "{:#}", answer::json(&answer))?,
        Some(Format::Markdown) => write!(out, "{}", answer::memo(&answer, false).markdown())?,
        None => print_memo(out, &answer::memo(&answer, true))?,
    }
    Ok(Some(answer))
}

pub fn print_memo(out: &mut impl Write, memo: &Memo) -> io::Result<()> {
    (memo.lines().iter()).try_for_each(|line| writeln!(out, "{}", plain(line)))
}
