//! Node scores: a stacked bar for each of the best nodes, then what parts the winner from one rival.

use std::ops::Range;

use super::names::Shortener;
use super::palette::{colour, nickname};
use super::ranking::{Ranked, Ranking};
use super::svg::{Action, Group, Picture, area};
use super::text::Font;
use super::tipping::Tipping;
use crate::base::{counted, listed};

const MAX_BARS: usize = 6;
const NARROW: i32 = 620;
const BAR_HEIGHT: i32 = 22;
/// The stub that stands for the points which every node gets.
const SHARED_WIDTH: i32 = 34;

struct Chart<'a> {
    picture: Picture,
    ranking: &'a Ranking,
    names: Shortener,
    deciding: Vec<usize>,
    rival: usize,
    is_narrow: bool,
    y: i32,
}

/// `tippings` is parallel to the scorers, or empty. `rival` is a rank.
pub fn scores(
    ranking: &Ranking,
    rival: usize,
    tippings: &[Vec<Tipping>],
    summary: String,
    width: i32,
) -> Picture {
    let scorers = 0..ranking.scorers.len();
    let mut chart = Chart {
        picture: Picture::new(width, summary),
        ranking,
        names: Shortener::of(ranking.nodes.iter().map(|it| it.name.as_str())),
        deciding: scorers.filter(|&it| ranking.is_deciding(it)).collect(),
        rival,
        is_narrow: width < NARROW,
        y: 0,
    };
    chart.key();
    chart.bars();
    if rival > 0 && !chart.deciding.is_empty() {
        chart.duel(tippings);
    }
    chart.picture.height = chart.y + 2;
    chart.picture
}

/// Such as "+12" or "−3".
pub fn signed(points: i64) -> String {
    let sign = if points < 0 { '−' } else { '+' };
    format!("{sign}{}", points.unsigned_abs())
}

impl Chart<'_> {
    fn scorer_label(&self, scorer: usize) -> String {
        let (name, weight) = self.ranking.scorers[scorer];
        weight.map_or(name.to_string(), |weight| format!("{name} ×{weight}"))
    }

    fn deciding_sum(&self, node: &Ranked) -> f64 {
        let points = self.deciding.iter().map(|&it| node.points[it].max(0));
        points.map(|it| it as f64).sum()
    }

    /// What the scorers that tell no nodes apart give to each.
    fn shared(&self) -> (Vec<&'static str>, i64) {
        let points = self.ranking.nodes[0].points.iter().enumerate();
        let flat =
            points.filter(|(scorer, points)| !self.deciding.contains(scorer) && **points != 0);
        let names = flat.clone().map(|it| self.ranking.scorers[it.0].0.as_str());
        (
            names.collect(),
            flat.fold(0, |sum, it| it.1.wrapping_add(sum)),
        )
    }

    fn key(&mut self) {
        let (flat, _) = self.shared();
        let shared = (!flat.is_empty()).then(|| ("dim", format!("Same for all: {}", listed(flat))));
        let deciding = (self.deciding.iter())
            .map(|&it| (colour(&self.ranking.scorers[it].0), self.scorer_label(it)));
        let entries: Vec<_> = shared.into_iter().chain(deciding).collect();
        let (mut x, width) = (0, self.picture.width);
        for (class, label) in entries {
            let label = Font::Small.fit(&label, width - 16);
            if x > 0 && x + 16 + Font::Small.width(&label) > width {
                (x, self.y) = (0, self.y + 17);
            }
            self.picture
                .rect(&format!("solid {class}"), area(x, self.y + 2, 11, 11), 3);
            x = self
                .picture
                .text(Font::Small, "", (x + 16, self.y + 8), &label)
                + 12;
        }
        self.y += 22;
    }

    fn bars(&mut self) {
        let nodes = &self.ranking.nodes;
        let mut groups = self.ranking.groups();
        let hidden = groups.split_off(groups.len().min(MAX_BARS));
        let mut unseen = hidden.first().map_or(0, |it| nodes.len() - it.start);
        if hidden.iter().any(|it| it.contains(&self.rival)) {
            groups.push(self.rival..self.rival + 1);
            unseen -= 1;
        }
        let sums = groups.iter().map(|it| self.deciding_sum(&nodes[it.start]));
        let longest = sums.fold(1.0, f64::max);
        let labels = groups.iter().map(|it| self.label(it, 170));
        let labels =
            labels.map(|(name, alike)| Font::Bold.width(&name) + Font::Small.width(&alike));
        let label_width = labels.max().unwrap_or(0) + 18;
        for ranks in groups {
            self.bar(ranks, label_width, longest);
        }
        if let Some((first, last)) = hidden.first().zip(nodes.last()).filter(|_| unseen > 0) {
            let (more, best) = (counted(unseen, "more node"), nodes[first.start].total);
            let text = format!("and {more}, from {best} down to {}", last.total);
            self.picture
                .text(Font::Small, "soft", (6, self.y + 9), &text);
            self.y += 18;
        }
    }

    fn label(&self, ranks: &Range<usize>, room: i32) -> (String, String) {
        let shown = if ranks.contains(&self.rival) {
            self.rival
        } else {
            ranks.start
        };
        let name = self
            .names
            .fit(&self.ranking.nodes[shown].name, Font::Bold, room);
        match ranks.len() - 1 {
            0 => (name, String::new()),
            alike => (name, format!("+{alike} alike")),
        }
    }

    fn bar(&mut self, ranks: Range<usize>, label_width: i32, longest: f64) {
        let (ranking, width) = (self.ranking, self.picture.width);
        let node = &ranking.nodes[ranks.start];
        let (tone, standing) = match node.total.saturating_sub(ranking.nodes[0].total) {
            _ if ranking.chosen == Some(node.name) => ("good", "✓ chosen".to_owned()),
            0 if ranking.tied() > 1 => ("info", "tied".to_owned()),
            0 => ("quiet", String::new()),
            behind => ("quiet", signed(behind)),
        };
        // On a phone the name and the total go above the bar.
        let (left, top, right) = match self.is_narrow {
            true => (6, 20, 6),
            false => (label_width, 3, 116),
        };
        let height = top + BAR_HEIGHT + 3;
        let names = listed(ranks.clone().map(|rank| ranking.nodes[rank].name));
        self.picture.begin(Group {
            at: (0, self.y),
            class: "score-bar",
            key: &node.name,
            tooltip: &format!("{names}: {} {standing}", node.total),
            action: Some(Action::Node(node.name)),
            ..Group::default()
        });
        let is_rival = self.rival > 0 && ranks.contains(&self.rival);
        let backdrop = if is_rival {
            "backdrop picked"
        } else {
            "backdrop"
        };
        self.picture
            .rect(backdrop, area(1, 0, width - 2, height), 5);
        let line = if self.is_narrow { 11 } else { height / 2 };
        let (name, alike) = self.label(&ranks, 170);
        let font = if ranks.start == 0 {
            Font::Bold
        } else {
            Font::Body
        };
        let end = self.picture.text(font, "", (6, line), &name);
        self.picture
            .text(Font::Small, "soft", (end + 4, line), &alike);
        self.segments(node, (left, top), width - left - right, longest);
        self.picture.text(
            Font::Bold,
            "end",
            (width - 72, line),
            &node.total.to_string(),
        );
        self.picture.text(
            Font::SmallBold,
            &format!("toned {tone}"),
            (width - 64, line),
            &standing,
        );
        self.picture.end();
        self.y += height;
    }

    fn segments(&mut self, node: &Ranked, (mut x, top): (i32, i32), mut room: i32, longest: f64) {
        let line = top + BAR_HEIGHT / 2;
        let (_, shared) = self.shared();
        if shared != 0 {
            let width = SHARED_WIDTH.max(Font::Small.width(&shared.to_string()) + 6);
            self.picture
                .rect("solid dim", area(x, top, width - 1, BAR_HEIGHT), 3);
            self.picture.text(
                Font::Small,
                "middle",
                (x + width / 2, line),
                &shared.to_string(),
            );
            (x, room) = (x + width, room - width);
        }
        for &scorer in self.deciding.iter().filter(|&&it| node.points[it] > 0) {
            let (plugin, points) = (self.ranking.scorers[scorer].0, node.points[scorer]);
            let width = ((points as f64 / longest * f64::from(room)) as i32).max(2);
            let labels =
                [plugin.as_str(), nickname(&plugin), ""].map(|it| format!("{it} {points}"));
            self.picture.begin(Group {
                class: colour(&plugin),
                subject: &plugin,
                tooltip: &labels[0],
                ..Group::default()
            });
            self.picture
                .rect("solid", area(x, top, width - 1, BAR_HEIGHT), 3);
            if let Some(label) = labels.iter().find(|it| Font::Small.width(it) + 4 <= width) {
                self.picture.text(
                    Font::Small,
                    "on-series middle",
                    (x + width / 2, line),
                    label,
                );
            }
            self.picture.end();
            x += width;
        }
    }

    /// Each deciding plugin pulls toward the node that it prefers.
    fn duel(&mut self, tippings: &[Vec<Tipping>]) {
        let (ranking, width) = (self.ranking, self.picture.width);
        let [best, rival] = [0, self.rival].map(|rank| &ranking.nodes[rank]);
        let lead = |scorer: usize| best.points[scorer].saturating_sub(rival.points[scorer]);
        let widest = self
            .deciding
            .iter()
            .map(|&it| lead(it).unsigned_abs())
            .max();
        let widest = widest.unwrap_or(0).max(1) as f64;
        let (axis, reach, tips_at) = match self.is_narrow {
            true => (width / 2, width / 2 - 6, 6),
            false => (225 + width / 7, width / 7, 240 + 2 * (width / 7)),
        };
        self.picture
            .path("rule", &format!("M0 {}h{width}", self.y + 6));
        self.y += 20;
        let [ours, theirs] =
            [best, rival].map(|it| self.names.fit(&it.name, Font::SmallBold, reach - 24));
        self.picture.text(
            Font::SmallBold,
            "toned good end",
            (axis - 6, self.y),
            &format!("◀ {ours}"),
        );
        self.picture.text(
            Font::SmallBold,
            "",
            (axis + 6, self.y),
            &format!("{theirs} ▶"),
        );
        if !self.is_narrow {
            self.picture.text(
                Font::Small,
                "soft",
                (6, self.y),
                "Which one each plugin prefers",
            );
            let heading = if tippings.is_empty() {
                ""
            } else {
                "The weight that changes the winner"
            };
            self.picture
                .text(Font::Small, "soft", (tips_at, self.y), heading);
        }
        self.y += 11;
        for scorer in self.deciding.clone() {
            let plugin = ranking.scorers[scorer].0;
            let label = self.scorer_label(scorer);
            self.picture.begin(Group {
                at: (0, self.y),
                subject: &plugin,
                tooltip: &format!("The arithmetic of {label}"),
                action: Some(Action::Plugin(plugin, None)),
                skips_tab: true,
                ..Group::default()
            });
            self.picture
                .text(Font::Body, "", (6, 10), &Font::Body.fit(&label, 218));
            let top = if self.is_narrow { 19 } else { 0 };
            let length =
                (lead(scorer).unsigned_abs() as f64 / widest * f64::from(reach - 40)) as i32;
            self.pull(
                colour(&plugin),
                (axis, top),
                lead(scorer),
                length.max(2 * lead(scorer).signum().abs() as i32),
            );
            self.picture.end();
            self.y += top;
            if let Some(tippings) = tippings.get(scorer) {
                self.y += top;
                self.tippings(scorer, tippings, tips_at);
            }
            self.y += 21;
        }
    }

    fn pull(&mut self, colour: &str, (axis, top): (i32, i32), lead: i64, length: i32) {
        self.picture.path("rule", &format!("M{axis} {top}v21"));
        let (from, class, at, text) = match lead {
            0 => (axis, "soft", axis + 5, "same".to_owned()),
            1.. => (axis - length, "end", axis - length - 4, signed(lead)),
            _ => (axis, "", axis + length + 4, signed(lead.saturating_neg())),
        };
        self.picture.rect(
            &format!("solid {colour}"),
            area(from, top + 3, length, 14),
            2,
        );
        self.picture
            .text(Font::SmallBold, class, (at, top + 10), &text);
    }

    fn tippings(&mut self, scorer: usize, tippings: &[Tipping], mut x: i32) {
        if tippings.is_empty() {
            self.picture.text(
                Font::Small,
                "soft",
                (x, self.y + 10),
                "no weight changes it",
            );
        }
        let plugin = self.ranking.scorers[scorer].0;
        let room = (self.picture.width - x) / tippings.len().max(1) as i32 - 6;
        for tipping in tippings {
            let weight = match tipping.weight {
                0 => "if off,".to_owned(),
                weight => format!("at ×{weight}"),
            };
            let verb = if tipping.is_tie { "ties" } else { "wins" };
            let rest = room - 14 - Font::Small.width(&format!("{weight}  {verb}"));
            let text = format!(
                "{weight} {} {verb}",
                self.names.fit(&tipping.node, Font::Small, rest)
            );
            let width = Font::Small.width(&text) + 14;
            self.picture.begin(Group {
                at: (x, self.y + 1),
                class: "tipping info",
                tooltip: &format!("Try {plugin} {weight} {} {verb}", tipping.node),
                action: Some(Action::Weight(plugin, tipping.weight)),
                ..Group::default()
            });
            self.picture.rect("wash", area(0, 0, width, 18), 9);
            self.picture
                .text(Font::Small, "middle", (width / 2, 9), &text);
            self.picture.end();
            x += width + 6;
        }
    }
}
