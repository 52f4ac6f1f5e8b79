//! What a person at a terminal gets, and a pipe does not: colour, and tables that fit.

use std::io::{self, Write};

use comfy_table::{ColumnConstraint, ContentArrangement, Table, presets};
use console::{Style, Term};
use schedlab::base::Severity;
use schedlab::report::{Block, Memo};

use crate::print::plain;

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
        (Block::Table(rows), Some((_, width))) => wrapped(rows, width),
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

/// The first column has names, which stay whole.
fn wrapped(rows: &[Vec<String>], width: u16) -> Vec<String> {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(width)
        .add_rows(rows.iter().map(|row| row.iter().map(|cell| plain(cell))))
        .set_constraints([ColumnConstraint::ContentWidth]);
    (table.column_iter_mut()).for_each(|column| _ = column.set_padding((0, 2)));
    (table.lines().map(|line| line.trim_end().to_owned())).collect()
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
    #[test]
    fn a_table_wraps_its_sentences_and_keeps_its_names_whole() {
        let why = "0/3 nodes are available: 3 Insufficient cpu.";
        let rows = [["POD", "MESSAGE"], ["default/web-00001", why]];
        let lines = super::wrapped(&rows.map(|row| row.map(String::from).to_vec()), 45);
        let wanted = [
            "POD                MESSAGE",
            "default/web-00001  0/3 nodes are available:",
            "                   3 Insufficient cpu.",
        ];
        assert_eq!(lines, wanted);
    }
}
