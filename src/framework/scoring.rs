//! The calls from PreScore to the weighted totals.

use super::cycle::describe_prepared;
use super::{Cx, Cycle, Failure, Lens, Prepared};
use crate::base::{Point, Sym};
use crate::cluster::{EXACT_BELOW, NodeInfo, whole_percent};
use crate::trace::{Answer, Role, Score, Scorer};

pub const MAX_NODE_SCORE: i64 = 100;
/// Scales an extender's 0 to 10 up to a plugin's range.
const EXTENDER_SCALE: i64 = 10;

/// Every score of one attempt. Each column has one entry for each feasible node.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScoreTable {
    pub columns: Vec<Column>,
    pub totals: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub scorer: Scorer,
    /// Kept only under a lens.
    raw: Vec<i64>,
    /// One for each node, or a single one that stands for all.
    normalized: Vec<i64>,
}

impl Column {
    pub fn score(&self, row: usize) -> Score {
        let row = row.min(self.normalized.len() - 1);
        let normalized = self.normalized[row];
        Score {
            raw: self.raw.get(row).copied().unwrap_or(normalized),
            normalized,
            weighted: normalized.wrapping_mul(self.scorer.weight),
        }
    }

    fn out_of_range(&self) -> Option<i64> {
        // This first pass has no early exit, so that the compiler can vectorise it.
        let sign = |bits, &score: &i64| bits | score | MAX_NODE_SCORE.wrapping_sub(score);
        if self.normalized.iter().fold(0, sign) >= 0 {
            return None;
        }
        let mut scores = self.normalized.iter().copied();
        scores.find(|score| !(0..=MAX_NODE_SCORE).contains(score))
    }
}

fn totals(columns: &[Column], nodes: usize) -> Vec<i64> {
    let is_shared = |column: &&Column| column.normalized.len() == 1;
    let shared = columns
        .iter()
        .filter(is_shared)
        .map(|it| it.score(0).weighted);
    let mut totals = vec![shared.fold(0, i64::wrapping_add); nodes];
    for column in columns.iter().filter(|column| !is_shared(column)) {
        let rows = totals.iter_mut().zip(&column.normalized);
        match column.scorer.weight {
            1 => rows.for_each(|(total, score)| *total = total.wrapping_add(*score)),
            // A plugin's scores are small, and multiplying narrow integers vectorises.
            weight @ 0..=0xffff if !column.scorer.extender => rows.for_each(|(total, score)| {
                *total = total.wrapping_add(i64::from(*score as u32) * i64::from(weight as u32))
            }),
            weight => rows
                .for_each(|(total, score)| *total = total.wrapping_add(score.wrapping_mul(weight))),
        }
    }
    totals
}

/// `100 * part / whole`, for a positive `whole`. Dividing doubles is several times faster.
#[inline(always)]
pub fn share_of(part: i64, whole: i64) -> i64 {
    if (0..=whole).contains(&part) && whole < EXACT_BELOW {
        whole_percent(part as f64, whole as f64)
    } else {
        // From 82 PiB on the product wraps around, as it does upstream.
        part.wrapping_mul(MAX_NODE_SCORE) / whole
    }
}

/// Upstream's `DefaultNormalizeScore`: the highest score becomes 100, or 0 if `reverse`.
pub fn normalize_by_maximum(scores: &mut [i64], reverse: bool) {
    let highest = scores.iter().copied().max().unwrap_or(0);
    if highest > 0 {
        scores
            .iter_mut()
            .for_each(|score| *score = share_of(*score, highest));
    }
    if reverse {
        scores
            .iter_mut()
            .for_each(|score| *score = MAX_NODE_SCORE - *score);
    }
}

impl Cycle {
    /// Upstream's `prioritizeNodes`. `Err` is an error's message.
    pub fn score_nodes(&mut self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<ScoreTable, String> {
        let skipped = self.run_pre_scores(cx, nodes)?;
        let mut columns = self.run_scores(cx, nodes, &skipped)?;
        self.normalize(cx, nodes, &mut columns)?;
        self.check_ranges(&mut columns)?;
        columns.extend(self.ask_extenders(cx, nodes));
        let totals = totals(&columns, nodes.len());
        let table = ScoreTable { columns, totals };
        self.record_workings(cx, nodes, &table);
        Ok(table)
    }

    fn run_pre_scores(&mut self, cx: &Cx, nodes: &[&NodeInfo]) -> Result<Vec<Sym>, String> {
        let mut skipped = Vec::new();
        for enabled in self.framework.clone().at(Point::PreScore) {
            let result = self.plugin_mut(enabled).pre_score(cx, nodes);
            self.lens.answered(
                cx,
                Point::PreScore,
                enabled.name,
                &result,
                describe_prepared,
            );
            let failed = |failure: Failure| {
                format!(
                    "running PreScore plugin {:?}: {}",
                    enabled.name.as_str(),
                    failure.message(cx.info)
                )
            };
            if result.map_err(failed)? == Prepared::Skip {
                skipped.push(enabled.name);
            }
        }
        Ok(skipped)
    }

    fn run_scores(
        &self,
        cx: &Cx,
        nodes: &[&NodeInfo],
        skipped: &[Sym],
    ) -> Result<Vec<Column>, String> {
        let mut columns: Vec<Column> = Vec::with_capacity(self.framework.at(Point::Score).len());
        for enabled in self.framework.at(Point::Score) {
            if skipped.contains(&enabled.name) {
                self.lens.missed(
                    Point::Score,
                    Role::Plugin,
                    enabled.name,
                    "its PreScore said Skip",
                    None,
                );
                continue;
            }
            let plugin = self.plugin(enabled);
            let scored = if !cx.cluster.fast_paths_off && plugin.scores_nodes_alike(cx) {
                &nodes[..nodes.len().min(1)]
            } else {
                nodes
            };
            let mut scores = vec![0; scored.len()];
            let verdict = plugin.score(cx, scored, &mut scores);
            self.record(cx, Role::Plugin, enabled.name, nodes.len(), verdict)
                .map_err(|error| format!("running Score plugins: {error}"))?;
            if columns
                .iter()
                .all(|column| column.scorer.name != enabled.name)
            {
                let mut raw = Vec::new();
                self.lens.with(|_| raw.clone_from(&scores));
                columns.push(Column {
                    scorer: Scorer {
                        name: enabled.name,
                        weight: enabled.weight,
                        extender: false,
                    },
                    raw,
                    normalized: scores,
                });
            }
        }
        Ok(columns)
    }

    fn normalize(
        &self,
        cx: &Cx,
        nodes: &[&NodeInfo],
        columns: &mut [Column],
    ) -> Result<(), String> {
        for enabled in self.framework.at(Point::Score) {
            let Some(column) = columns
                .iter_mut()
                .find(|column| column.scorer.name == enabled.name)
            else {
                continue;
            };
            let scored = &nodes[..column.normalized.len()];
            if let Some(verdict) =
                self.plugin(enabled)
                    .normalize_score(cx, scored, &mut column.normalized)
            {
                self.record(cx, Role::Normalize, enabled.name, 1, verdict)
                    .map_err(|error| format!("running Normalize on Score plugins: {error}"))?;
            }
        }
        Ok(())
    }

    fn check_ranges(&self, columns: &mut [Column]) -> Result<(), String> {
        for column in columns {
            let name = column.scorer.name;
            // A plugin that was loaded twice shares one list of scores, which is weighted twice.
            let loads = self
                .framework
                .at(Point::Score)
                .iter()
                .filter(|enabled| enabled.name == name)
                .count();
            for load in 1..=loads {
                if let Some(score) = column.out_of_range() {
                    self.lens.called(Point::Score, Role::Plugin, name, 0, || {
                        (Answer::Error, format!("{score} is outside 0 to 100"))
                    });
                    return Err(format!(
                        "applying score defaultWeights on Score plugins: plugin {:?} returns an \
                         invalid score {score}, it should in the range of [0, 100] after \
                         normalizing",
                        name.as_str()
                    ));
                }
                if load < loads {
                    column
                        .normalized
                        .iter_mut()
                        .for_each(|score| *score *= column.scorer.weight);
                }
            }
        }
        Ok(())
    }

    fn record(
        &self,
        cx: &Cx,
        role: Role,
        plugin: Sym,
        count: usize,
        verdict: Result<(), Failure>,
    ) -> Result<(), String> {
        self.lens.called(Point::Score, role, plugin, count, || {
            verdict
                .as_ref()
                .map_or_else(|failure| Lens::failure(cx, failure), Lens::success)
        });
        verdict.map_err(|failure| {
            format!(
                "plugin {:?} failed with: {}",
                plugin.as_str(),
                failure.message(cx.info)
            )
        })
    }

    /// An extender's error is ignored here, whether or not it is `ignorable`.
    fn ask_extenders(&self, cx: &Cx, nodes: &[&NodeInfo]) -> Vec<Column> {
        let ask = |extender: &dyn super::Extender| {
            let reply = extender.prioritize(cx, nodes);
            self.lens
                .called(Point::Score, Role::Extender, extender.name(), 1, || {
                    reply.as_ref().map_or_else(
                        |error| (Answer::Error, format!("ignored: {error}")),
                        Lens::success,
                    )
                });
            let raw = reply.ok()?;
            let normalized = raw
                .iter()
                .map(|score| score.wrapping_mul(EXTENDER_SCALE))
                .collect();
            Some(Column {
                scorer: Scorer {
                    name: extender.name(),
                    weight: extender.config().weight,
                    extender: true,
                },
                raw,
                normalized,
            })
        };
        self.extenders(cx, Point::Score).filter_map(ask).collect()
    }
}
