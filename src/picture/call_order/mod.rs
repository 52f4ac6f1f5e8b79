//! The call order: the pipeline from PreEnqueue to PostBind, with nodes as lanes that end where
//! they are rejected, and scores that build along those that are left.

mod columns;
mod header;
mod lanes;

pub use self::columns::{Column, columns};
use self::lanes::{Fate, Lane, lanes};
use super::names::Shortener;
use super::palette::colour;
use super::ranking::Ranking;
use super::scores::signed;
use super::svg::{Action, Group, Picture, area};
use super::text::Font;
use crate::base::{Point, counted, listed};
use crate::trace::{Answer, Attempt, AttemptDetail, Outcome, Role};

const LABEL_ROOM: i32 = 112;
/// The last labels lean out over this.
const RIGHT_MARGIN: i32 = 44;
/// Slanted labels any closer would touch.
const MIN_PITCH: i32 = 20;
const SCORED_LANE: i32 = 38;
const PLAIN_LANE: i32 = 23;
/// How thick the best total makes a lane.
const THICKEST: f64 = 17.0;

struct Pipeline<'a> {
    picture: Picture,
    detail: &'a AttemptDetail,
    attempt: Option<&'a Attempt>,
    ranking: Option<Ranking>,
    columns: &'a [Column],
    /// The left edge of each column, then the right edge of the last.
    edges: Vec<i32>,
    /// The call that the stepper is at.
    current: Option<usize>,
    /// The last column that the stepper has come to.
    reached: usize,
}

pub fn call_order(
    detail: &AttemptDetail,
    attempt: Option<&Attempt>,
    columns: &[Column],
    current: Option<usize>,
    summary: String,
    width: i32,
) -> Picture {
    let ranking = Ranking::of_attempt(detail, attempt.and_then(|it| it.node));
    let lanes = lanes(detail, attempt, ranking.as_ref());
    let names = Shortener::of(detail.nodes.iter().map(|it| it.name.as_str()));
    let label = |lane: &Lane| match lane.nodes[..] {
        [node] => names.fit(&node, Font::Bold, LABEL_ROOM),
        _ => counted(lane.nodes.len(), "node"),
    };
    let labels: Vec<_> = lanes.iter().map(label).collect();
    let left = labels
        .iter()
        .map(|it| Font::Bold.width(it))
        .max()
        .unwrap_or(0)
        + 12;
    let edges = edges(columns, left, width - RIGHT_MARGIN);
    let mut pipeline = Pipeline {
        picture: Picture::new(width.max(edges[columns.len()] + RIGHT_MARGIN), summary),
        detail,
        attempt,
        ranking,
        columns,
        edges,
        current,
        reached: current.map_or(columns.len() - 1, |it| reached(detail, columns, it)),
    };
    let heights = lanes.iter().map(|lane| match lane.fate {
        Fate::Feasible(Some(_)) => SCORED_LANE,
        _ => PLAIN_LANE,
    });
    let body = heights.clone().sum::<i32>() + 8;
    let mut y = pipeline.header(body) + 4;
    for ((lane, label), height) in lanes.iter().zip(labels).zip(heights) {
        pipeline.lane(lane, &label, y, height);
        y += height;
    }
    pipeline.picture.height = pipeline.phases(y + 4);
    pipeline.picture
}

fn edges(columns: &[Column], left: i32, right: i32) -> Vec<i32> {
    let tenths = |column: &Column| match column.plugin {
        Some(_) if column.point == Point::Score => 17,
        _ => 10,
    };
    let all: i32 = columns.iter().map(tenths).sum();
    let (room, mut sum) = ((right - left).max(MIN_PITCH * all / 10), 0);
    let right_edge = |column| {
        sum += tenths(column);
        left + room * sum / all
    };
    [left]
        .into_iter()
        .chain(columns.iter().map(right_edge))
        .collect()
}

fn reached(detail: &AttemptDetail, columns: &[Column], current: usize) -> usize {
    let point = detail.calls[current].point;
    let first = columns.partition_point(|it| it.point < point);
    let is_passed = |it: &Column| it.plugin.is_some() && it.calls[0] <= current;
    let passed = columns[first..]
        .iter()
        .take_while(|it| is_passed(it))
        .count();
    match (passed, columns[first].plugin) {
        (0, None) => first,
        _ => (first + passed).saturating_sub(1),
    }
}

impl Pipeline<'_> {
    fn middle(&self, column: usize) -> i32 {
        (self.edges[column] + self.edges[column + 1]) / 2
    }

    fn last_at(&self, point: Point) -> usize {
        self.columns.partition_point(|it| it.point <= point) - 1
    }

    fn answer_at(&self, column: usize) -> Option<Answer> {
        let column = &self.columns[column];
        column
            .plugin
            .map(|_| self.detail.calls[column.calls[0]].answer)
    }

    /// The column at which a lane ends, with the tone, the sign and the words of its end.
    fn ending(&self, lane: &Lane) -> (usize, &'static str, &'static str, String) {
        let attempt = self.attempt;
        let failure = (0..self.columns.len()).rfind(|&it| {
            let is_late = self.columns[it].point > Point::Score;
            matches!(
                (self.answer_at(it), is_late),
                (Some(Answer::Error), _) | (Some(Answer::Rejected), true)
            )
        });
        match &lane.fate {
            Fate::Rejected { at, by, why } => {
                let column = self
                    .columns
                    .iter()
                    .position(|it| (it.point, it.plugin) == (*at, Some(*by)));
                let nominated = attempt.filter(|it| it.nominated_node == Some(lane.nodes[0]));
                let evicts =
                    nominated.map(|it| format!(" → nominated, evicts {}", listed(&it.victims)));
                let words = why.clone() + &evicts.unwrap_or_default();
                (column.unwrap_or(self.last_at(*at)), "bad", "✕", words)
            }
            Fate::NotEvaluated(why) => (
                self.last_at(Point::PreFilter),
                "quiet",
                "–",
                format!("not evaluated: {why}"),
            ),
            _ if let Some(attempt) = attempt.filter(|it| it.node == Some(lane.nodes[0])) => {
                let mut columns = self.columns.iter();
                let last = columns
                    .rposition(|it| it.was_called(&self.detail.calls))
                    .unwrap_or(0);
                match attempt.outcome {
                    Outcome::Bound => (last, "good", "✓", "bound".into()),
                    Outcome::Waiting => (last, "info", "…", "waiting".into()),
                    _ => (failure.unwrap_or(last), "bad", "✕", "not bound".into()),
                }
            }
            Fate::Feasible(None) => match failure {
                Some(column) => (column, "bad", "!", "an error ends the attempt".into()),
                None => (self.last_at(Point::Filter), "quiet", "–", "feasible".into()),
            },
            _ => (self.last_at(Point::Score), "quiet", "", String::new()),
        }
    }

    fn lane(&mut self, lane: &Lane, label: &str, top: i32, height: i32) {
        let (end, tone, sign, words) = self.ending(lane);
        let is_chosen = self
            .attempt
            .is_some_and(|it| it.node == Some(lane.nodes[0]));
        let has_ended = end <= self.reached;
        let line = if height == SCORED_LANE {
            22
        } else {
            height / 2
        };
        self.picture.begin(Group {
            at: (0, top),
            class: "lane",
            tooltip: format!("{} {words}", listed(&lane.nodes)).trim_end(),
            action: Some(Action::Node(lane.nodes[0])),
            skips_tab: true,
            ..Group::default()
        });
        let is_known_to_win = is_chosen && self.reached >= self.last_at(Point::Score);
        let font = if is_known_to_win {
            Font::Bold
        } else {
            Font::Body
        };
        self.picture
            .text(font, "end", (self.edges[0] - 8, line), label);
        let (from, to) = (self.edges[0], self.middle(end.min(self.reached)));
        let class = match lane.nodes.len() {
            _ if is_known_to_win => "track thick good",
            1 => "track quiet",
            _ => "track thick quiet",
        };
        self.picture.path(class, &format!("M{from} {line}H{to}"));
        for column in 0..=end.min(self.reached) {
            let point = self.columns[column].point;
            let is_about_the_node = point == Point::Filter || point > Point::Score;
            if is_about_the_node && self.columns[column].was_called(&self.detail.calls) {
                self.picture
                    .dot("solid good", (self.middle(column), line), 3);
            }
        }
        self.scores(&lane.fate, line, is_known_to_win);
        if has_ended && !sign.is_empty() {
            self.picture.dot(&format!("solid {tone}"), (to, line), 8);
            self.picture
                .text(Font::SmallBold, "on-tone middle", (to, line), sign);
            let words = Font::Body.fit(&words, self.picture.width - to - 13);
            self.picture.text(
                Font::Body,
                &format!("toned {tone}"),
                (to + 13, line),
                &words,
            );
        }
        self.picture.end();
    }

    /// Each plugin lays a band on the lane, as thick as its points, from its column on.
    fn scores(&mut self, fate: &Fate, line: i32, is_chosen: bool) {
        let (Some(ranking), &(Fate::Feasible(Some(rank)) | Fate::Outscored(rank))) =
            (&self.ranking, fate)
        else {
            return;
        };
        let last = self.last_at(Point::Score);
        let (node, right) = (&ranking.nodes[rank], self.middle(last.min(self.reached)));
        if matches!(fate, Fate::Outscored(_)) {
            let text = format!("{} or less", node.total);
            self.picture.text(
                Font::Small,
                "soft",
                (right + 6, line),
                if last <= self.reached { &text } else { "" },
            );
            return;
        }
        let deciding =
            Vec::from_iter((0..ranking.scorers.len()).filter(|&it| ranking.is_deciding(it)));
        let sum = |points: &[i64]| deciding.iter().map(|&it| points[it].max(0) as f64).sum();
        let most = ranking
            .nodes
            .iter()
            .map(|it| sum(&it.points))
            .fold(1.0, f64::max);
        let (mut floor, mut total) = (line - 1, None);
        for (index, column) in self.columns.iter().enumerate().take(self.reached + 1) {
            let is_scorer = |name| column.point == Point::Score && column.plugin == Some(name);
            let scorer = ranking.scorers.iter().position(|it| is_scorer(it.0));
            let Some(scorer) =
                scorer.filter(|_| self.detail.calls[column.calls[0]].role != Role::Normalize)
            else {
                continue;
            };
            let (points, x) = (node.points[scorer], self.edges[index] + 3);
            let is_deciding = deciding.contains(&scorer);
            if is_deciding && points > 0 {
                let thickness = ((points as f64 / most * THICKEST).round() as i32).max(1);
                floor -= thickness;
                let class = format!("solid {}", colour(&ranking.scorers[scorer].0));
                self.picture
                    .rect(&class, area(x, floor, right - x, thickness), 1);
            }
            let ink = if is_deciding { "middle" } else { "soft middle" };
            self.picture.text(
                Font::Small,
                ink,
                (self.middle(index), line + 9),
                &signed(points),
            );
            total = Some(points.wrapping_add(total.unwrap_or(0)));
        }
        if let Some(total) = total {
            let (ink, y) = if is_chosen {
                ("toned good", line - 10)
            } else {
                ("", line - 2)
            };
            self.picture
                .text(Font::Bold, ink, (right + 6, y), &format!("= {total}"));
        }
    }
}
