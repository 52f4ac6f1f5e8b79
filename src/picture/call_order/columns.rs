//! The pipeline's columns: one for each call that mattered, and one at each point for the rest.

use crate::base::{Point, Sym};
use crate::trace::{Answer, Call, Role};

pub struct Column {
    pub point: Point,
    /// Indexes into the attempt's calls. Empty if nothing is enabled at the point.
    pub calls: Vec<usize>,
    /// `None` for the column that the point's other calls fold into.
    pub plugin: Option<Sym>,
}

/// `is_own` says whether a plugin is the user's, and so of interest even if it only said Success.
pub fn columns(calls: &[Call], is_own: &dyn Fn(Sym) -> bool) -> Vec<Column> {
    let stands_alone = |call: &Call| match (call.answer, call.role, call.point) {
        (Answer::NotCalled | Answer::Skip, ..) | (Answer::Success, Role::Normalize, _) => false,
        (Answer::Success, _, Point::Filter | Point::Score | Point::Bind) => true,
        (Answer::Success, ..) => is_own(call.plugin) || !call.note.is_empty(),
        _ => true,
    };
    let mut columns = Vec::new();
    for point in Point::ALL {
        let here = (0..calls.len()).filter(|&it| calls[it].point == point);
        let (alone, folded): (Vec<_>, Vec<_>) = here.partition(|&it| stands_alone(&calls[it]));
        columns.extend(alone.iter().map(|&index| Column {
            point,
            calls: vec![index],
            plugin: Some(calls[index].plugin),
        }));
        if alone.is_empty() || !folded.is_empty() {
            columns.push(Column {
                point,
                calls: folded,
                plugin: None,
            });
        }
    }
    columns
}

impl Column {
    /// The plugin's name, or else a tally such as "2 passed, 9 skipped".
    pub fn label(&self, calls: &[Call]) -> String {
        if let Some(plugin) = self.plugin {
            return match calls[self.calls[0]].role {
                Role::Normalize => format!("{plugin}, normalize"),
                Role::Unreserve => format!("{plugin}, unreserve"),
                _ => plugin.to_string(),
            };
        }
        let tally = ["passed", "normalized", "skipped", "not called"].map(|word| {
            let count = self
                .calls
                .iter()
                .filter(|&&it| fate(&calls[it]) == word)
                .count();
            (count > 0).then(|| format!("{count} {word}"))
        });
        Vec::from_iter(tally.into_iter().flatten()).join(", ")
    }

    pub fn was_called(&self, calls: &[Call]) -> bool {
        self.calls.iter().any(|&it| calls[it].count > 0)
    }
}

fn fate(call: &Call) -> &'static str {
    match (call.answer, call.role) {
        (Answer::NotCalled, _) => "not called",
        (Answer::Skip, _) => "skipped",
        (_, Role::Normalize) => "normalized",
        _ => "passed",
    }
}
