//! Sentences, lists and tables, set for a terminal or as Markdown.

use crate::base::counted;

const MAX_ROWS: usize = 40;
const MAX_WARNINGS: usize = 5;

#[non_exhaustive]
pub enum Block {
    Lead(String),
    Text(String),
    /// Each with its depth.
    List(Vec<(usize, String)>),
    Warnings(Vec<(usize, String)>),
    /// The first row is the head.
    Table(Vec<Vec<String>>),
}

impl Block {
    pub fn lines(&self) -> Vec<String> {
        match self {
            Self::Lead(text) | Self::Text(text) => vec![text.clone()],
            Self::List(items) | Self::Warnings(items) => {
                Vec::from_iter(items.iter().map(|(depth, text)| "  ".repeat(*depth) + text))
            }
            Self::Table(rows) => {
                let width = |column: usize| {
                    let cells = rows.iter().map(|it| it[column].chars().count());
                    cells.max().unwrap_or(0).min(300)
                };
                let widths = Vec::from_iter((0..rows[0].len()).map(width));
                let line = |row: &Vec<String>| {
                    let cells = row.iter().zip(&widths);
                    let padded = cells.map(|(cell, &width)| format!("{cell:width$}  "));
                    String::from_iter(padded).trim_end().to_owned()
                };
                rows.iter().map(line).collect()
            }
        }
    }
}

#[derive(Default)]
pub struct Memo(Vec<Block>);

impl Memo {
    pub(super) fn lead(&mut self, text: &str) {
        self.0.push(Block::Lead(text.to_owned()));
    }

    pub(super) fn text(&mut self, text: &str) {
        self.0.push(Block::Text(text.to_owned()));
    }

    pub(super) fn list(&mut self, items: Vec<(usize, String)>) {
        self.0
            .extend((!items.is_empty()).then_some(Block::List(items)));
    }

    pub(super) fn table(&mut self, head: &[&str], mut rows: Vec<Vec<String>>) {
        let more = rows.len().saturating_sub(MAX_ROWS);
        rows.truncate(MAX_ROWS);
        if !rows.is_empty() {
            rows.insert(0, head.iter().map(|it| it.to_string()).collect());
            self.0.push(Block::Table(rows));
        }
        if more > 0 {
            self.text(&format!(
                "And {}, which the JSON has.",
                counted(more, "more row")
            ));
        }
    }

    pub(super) fn warnings(&mut self, warnings: &[String]) {
        let shown = warnings
            .iter()
            .take(MAX_WARNINGS)
            .map(|it| format!("Warning: {it}."));
        let more = warnings.len().saturating_sub(MAX_WARNINGS);
        let more = (more > 0).then(|| format!("And {}.", counted(more, "more warning")));
        let items: Vec<_> = shown.chain(more).map(|it| (0, it)).collect();
        self.0
            .extend((!items.is_empty()).then_some(Block::Warnings(items)));
    }

    pub fn blocks(&self) -> &[Block] {
        &self.0
    }

    /// The lines may hold control characters from the scenario.
    pub fn lines(&self) -> Vec<String> {
        Vec::from_iter(self.0.iter().map(Block::lines)).join(&String::new())
    }

    pub fn markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Lead(text) => format!("**{}**\n", escaped(text)),
            Block::Text(text) => escaped(text) + "\n",
            Block::List(items) | Block::Warnings(items) => (items
                .iter()
                .map(|(depth, text)| format!("{}- {}\n", "  ".repeat(*depth), escaped(text))))
            .collect(),
            Block::Table(rows) => {
                let line = |row: &Vec<String>| {
                    String::from_iter(row.iter().map(|it| format!("| {} ", escaped(it)))) + "|\n"
                };
                line(&rows[0])
                    + &"| --- ".repeat(rows[0].len())
                    + "|\n"
                    + &String::from_iter(rows[1..].iter().map(line))
            }
        };
        self.0.iter().map(block).collect::<Vec<_>>().join("\n")
    }
}

/// So that no text from the scenario becomes markup, a link or a mention.
fn escaped(text: &str) -> String {
    let one = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '#' | '&' | '~' | '$' => {
            format!("\\{c}")
        }
        '@' => "@\u{200b}".to_owned(),
        c if c.is_control() => " ".to_owned(),
        c => c.into(),
    };
    String::from_iter(text.chars().map(one)).replace("://", ":\u{200b}//")
}
