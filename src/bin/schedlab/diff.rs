//! `schedlab diff`: the same pods under another config, another release or other manifests.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use schedlab::analysis::compare::Comparison;
use schedlab::analysis::{Gate, Review, of_side_b};
use schedlab::features::Release;
use schedlab::report::answer::{review_json, review_memo};
use schedlab::scenario::{DEFAULT_SEEDS, MAX_SEEDS};
use schedlab::session::Input;

use crate::ask::Format;
use crate::command::parse_release;
use crate::files::read_files;
use crate::print::{diagnostics, plain};
use crate::progress::with_spinner;
use crate::terminal::print_memo;

/// Each flag takes the place of a field of the scenario's Comparison.
#[derive(Args)]
pub struct SideB {
    /// Side B's config
    #[arg(long, value_name = "FILE")]
    to_config: Option<PathBuf>,
    /// Side B's release
    #[arg(long, value_name = "RELEASE", value_parser = parse_release)]
    to_kubernetes: Option<Release>,
    /// How many seeds to run each side with [default: 5]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=MAX_SEEDS))]
    seeds: Option<u32>,
    /// Apply these manifests on side B; a file or a folder
    #[arg(long, value_name = "PATH")]
    to_apply: Vec<PathBuf>,
    /// Exit with 1 if side B has one of these where side A does not
    #[arg(long, value_name = "GATES", value_delimiter = ',')]
    fail_on: Vec<GateName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum GateName {
    NewlyPending,
    Moved,
    StuckRollout,
}

impl From<GateName> for Gate {
    fn from(name: GateName) -> Self {
        match name {
            GateName::NewlyPending => Self::NewlyPending,
            GateName::Moved => Self::Moved,
            GateName::StuckRollout => Self::StuckRollout,
        }
    }
}

impl SideB {
    /// Prints the diagnostics. `None` if a side is refused.
    pub fn review(
        &self,
        (mut input, first_manifest): (Input, usize),
    ) -> io::Result<Option<Review>> {
        let (a, of_a) = input.load();
        diagnostics(&of_a, &input.files);
        let Some(a) = a else { return Ok(None) };
        let written = a.other_side.as_ref();
        if written.is_none()
            && self.to_config.is_none()
            && self.to_kubernetes.is_none()
            && self.to_apply.is_empty()
        {
            return Err(io::Error::other(
                "there is no side B: pass --to-config, --to-kubernetes or --to-apply, or add a \
                 Comparison",
            ));
        }
        input.files.extend(read_files(&self.to_apply)?);
        let shared = input.files.len();
        input.loader = input.loader.applying(first_manifest..shared);
        input.files.extend(read_files(self.to_config.as_slice())?);
        let (b, of_b) = input.load_side_b(&a, shared, self.to_kubernetes);
        diagnostics(&of_side_b(of_b.clone(), &of_a), &input.files);
        let seeds = self
            .seeds
            .or(written.map(|side| side.seeds))
            .unwrap_or(DEFAULT_SEEDS);
        Ok(b.map(|b| with_spinner("Comparing", || Review::of(&a, (&input, &b, &of_b), seeds))))
    }

    /// False if a gate of `--fail-on` trips.
    pub fn print(
        &self,
        out: &mut impl Write,
        review: &Review,
        format: Option<Format>,
    ) -> io::Result<bool> {
        let gates = self.fail_on.iter().map(|&it| Gate::from(it));
        let failed: Vec<_> = gates.filter(|it| review.tripped.contains(it)).collect();
        match format {
            Some(Format::Json) => writeln!(out, "{:#}", review_json(review, &failed))?,
            Some(Format::Markdown) => write!(out, "{}", review_memo(review, &failed).markdown())?,
            None if review.applies || !self.fail_on.is_empty() => {
                print_memo(out, &review_memo(review, &failed))?
            }
            None => print_in_full(out, &review.comparison)?,
        }
        Ok(failed.is_empty())
    }
}

fn print_in_full(out: &mut impl Write, comparison: &Comparison) -> io::Result<()> {
    let [a, b] = &comparison.kubernetes;
    let mut lines = vec![format!(
        "A is on Kubernetes {a}, and B on {b}. {}",
        comparison.verdict
    )];
    lines.extend(comparison.cause.clone());
    for (side, warnings) in ["A", "B"].into_iter().zip(&comparison.warnings) {
        lines.extend(
            warnings
                .iter()
                .map(|warning| format!("On {side}, {warning}.")),
        );
    }
    let mut section = |title: String, rows: Vec<String>| {
        if !rows.is_empty() {
            lines.extend(
                [String::new(), title]
                    .into_iter()
                    .chain(rows.into_iter().map(|row| format!("  {row}"))),
            );
        }
    };
    let or_none = |values: &[String]| {
        if values.is_empty() {
            "none".to_owned()
        } else {
            values.join(", ")
        }
    };
    let settings = comparison.settings.iter().flat_map(|setting| {
        [
            setting.name.clone(),
            format!("  A  {}", or_none(&setting.values[0])),
            format!("  B  {}", or_none(&setting.values[1])),
        ]
    });
    section("Profiles".to_owned(), settings.collect());
    section(
        "Pods".to_owned(),
        comparison
            .pods
            .iter()
            .map(|pod| {
                format!(
                    "{} {}: {} -> {}",
                    pod.pod,
                    pod.difference.words(),
                    pod.ends[0],
                    pod.ends[1]
                )
            })
            .collect(),
    );
    let figures = comparison.figures.iter().map(|figure| {
        format!(
            "{:44} {:>12} {:>12}{}",
            figure.name,
            figure.range(0),
            figure.range(1),
            if figure.differs { "  differs" } else { "" }
        )
    });
    section(
        format!(
            "{:46} {:>12} {:>12}",
            format!("Over {} seeds", comparison.seeds),
            "A",
            "B"
        ),
        figures.collect(),
    );
    lines
        .iter()
        .try_for_each(|line| writeln!(out, "{}", plain(line)))
}
