//! `schedlab triage`, `maintain`, `capacity` and `sweep`.

use std::io::{self, Write};

use clap::ValueEnum;
use schedlab::analysis::{Answer, Inquiry, Question};
use schedlab::base::Diagnostic;
use schedlab::load::evidence::Evidence;
use schedlab::report::{answer, evidence};
use schedlab::scenario::Scenario;
use schedlab::session::Input;

use crate::print::diagnostics;
use crate::progress::with_bar;
use crate::terminal::print_memo;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Json,
    Markdown,
}

pub struct Loaded {
    pub scenario: Option<Scenario>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Loaded {
    pub fn from(input: &Input) -> Self {
        let (scenario, diagnostics) = input.load();
        Self {
            scenario,
            diagnostics,
        }
    }

    /// Loads, prints the diagnostics, and explains the input's own messages and scores. Says
    /// whether those are the whole answer.
    pub fn telling_evidence(
        out: &mut impl Write,
        input: &Input,
        format: Option<Format>,
    ) -> io::Result<(Self, bool)> {
        let ((scenario, found), evidence) = input.load_with_evidence();
        diagnostics(&found, &input.files);
        let loaded = Self {
            scenario,
            diagnostics: found,
        };
        Ok((loaded, tell_evidence(out, evidence.as_ref(), format)?))
    }
}

/// Says whether it is the whole answer. JSON has room for one answer only.
pub fn tell_evidence(
    out: &mut impl Write,
    found: Option<&Evidence>,
    format: Option<Format>,
) -> io::Result<bool> {
    let Some(found) = found else { return Ok(false) };
    match format {
        Some(Format::Json) if found.stands_alone => writeln!(out, "{:#}", evidence::json(found))?,
        Some(Format::Json) => {}
        Some(Format::Markdown) => writeln!(out, "{}", evidence::memo(found).markdown())?,
        None => print_memo(out, &evidence::memo(found)).and_then(|()| writeln!(out))?,
    }
    Ok(found.stands_alone)
}

/// Prints the answer. `None` if the input is refused.
pub fn ask(
    out: &mut impl Write,
    input: &Input,
    loaded: &Loaded,
    question: &Question,
    format: Option<Format>,
) -> io::Result<Option<Answer>> {
    let Some(scenario) = &loaded.scenario else {
        return Ok(None);
    };
    // A terminal has just shown those.
    let to_repeat = format.map_or(&[][..], |_| &loaded.diagnostics);
    let inquiry = Inquiry::new(input, scenario, to_repeat);
    let answer = with_bar("Working", async |pace| {
        inquiry.ask_paced(question, pace).await
    })
    .map_err(io::Error::other)?;
    match format {
        Some(Format::Json) => writeln!(out, "{:#}", answer::json(&answer))?,
        Some(Format::Markdown) => write!(out, "{}", answer::memo(&answer, false).markdown())?,
        None => print_memo(out, &answer::memo(&answer, true))?,
    }
    Ok(Some(answer))
}
