//! What a person at a terminal gets, and a pipe does not: colour, and tables that fit.

use std::io::{self, Write};

use comfy_table::{ColumnConstraint, ContentArrangement, Table, Width, presets};
use console::{Style, Term, measure_text_width};
use schedlab::base::Severity;
use schedlab::report::{Block, Memo};

use crate::print::plain;

const GAP: u16 = 2;
const NARROWEST_SENTENCE: usize = 24;

pub fn print_memo(out: &mut impl Write, memo: &Memo) -> io::Result<()> {
    for (index, block) in memo.blocks().iter().enumerate() {
        if index > 0 {
            writeln!(out)?;
        }
        print_block(out, block)?;
    }
    Ok(())
}

/// Prose is left for the terminal to wrap, so that a command in it can be copied whole.
pub fn print_block(out: &mut impl Write, block: &Block) -> io::Result<()> {
    let lines = match (block, Term::stdout().size_checked()) {
        (Block::Table(rows), Some((_, width))) => match wrapped(rows, width) {
            Some(lines) => lines,
            None => return stacked(rows).try_for_each(|line| writeln!(out, "{line}")),
        },
        _ => block.lines().iter().map(|line| plain(line)).collect(),
    };
    for (index, line) in lines.iter().enumerate() {
        let style = match block {
            Block::Lead(_) => Style::new().bold(),
            Block::Table(_) if index == 0 => Style::new().bold(),
            Block::Warnings(_) => Style::new().yellow(),
            _ => Style::new(),
        };
        writeln!(out, "{}", style.apply_to(line))?;
    }
    Ok(())
}

/// `None` if there is no room to keep names and words whole, and sentences readable.
fn wrapped(rows: &[Vec<String>], width: u16) -> Option<Vec<String>> {
    let least = |cell: &String| {
        let longest_word = cell.split(' ').map(measure_text_width).max().unwrap_or(0);
        longest_word.max(measure_text_width(cell).min(NARROWEST_SENTENCE))
    };
    let column = |index: usize| rows.iter().filter_map(move |row| row.get(index));
    let widths = (0..rows.first()?.len()).map(|index| match index {
        0 => column(index).map(|it| measure_text_width(it)).max(),
        _ => column(index).map(least).max(),
    });
    let widths = Vec::from_iter(widths.map(|it| it.unwrap_or(0) + usize::from(GAP)));
    (widths.iter().sum::<usize>() <= width.into()).then_some(())?;
    let at_least = |&it: &usize| ColumnConstraint::LowerBoundary(Width::Fixed(it as u16));
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width)
        .add_rows(rows.iter().map(|row| row.iter().map(|cell| plain(cell))))
        .set_constraints(widths.iter().map(at_least));
    (table.column_iter_mut()).for_each(|column| _ = column.set_padding((0, GAP)));
    Some((table.lines().map(|line| line.trim_end().to_owned())).collect())
}

/// Each row as its name, and under that a line for each cell.
fn stacked(rows: &[Vec<String>]) -> impl Iterator<Item = String> {
    rows.iter().skip(1).flat_map(|row| {
        let cells = rows[0]
            .iter()
            .zip(row)
            .skip(1)
            .filter(|it| !it.1.is_empty());
        let cells = cells.map(|(head, cell)| format!("  {head}: {cell}"));
        (row.first().cloned().into_iter().chain(cells)).map(|line| plain(&line))
    })
}

/// For standard error.
pub fn severity(severity: Severity) -> impl std::fmt::Display {
    let (word, style) = match severity {
        Severity::Error => ("error", Style::new().red()),
        Severity::Warning => ("warning", Style::new().yellow()),
        Severity::Note => ("note", Style::new().cyan()),
    };
    style.bold().for_stderr().apply_to(word)
}

#[cfg(test)]
mod tests {
    fn rows() -> [Vec<String>; 3] {
        let why = "0/3 nodes are available: 3 Insufficient cpu.";
        let rows = [["POD", "MESSAGE"], ["default/web-00001", why], ["a/b", ""]];
        rows.map(|row| row.map(String::from).to_vec())
    }

    #[test]
    fn a_table_wraps_its_sentences_and_keeps_its_names_whole() {
        let wanted = [
            "POD                MESSAGE",
            "default/web-00001  0/3 nodes are available:",
            "                   3 Insufficient cpu.",
            "a/b",
        ];
        assert_eq!(super::wrapped(&rows(), 45).unwrap(), wanted);
    }

    #[test]
    fn a_table_with_no_room_is_stacked() {
        assert_eq!(super::wrapped(&rows(), 44), None);
        let wanted = [
            "default/web-00001",
            "  MESSAGE: 0/3 nodes are available: 3 Insufficient cpu.",
            "a/b",
        ];
        assert!(super::stacked(&rows()).eq(wanted));
    }
}
