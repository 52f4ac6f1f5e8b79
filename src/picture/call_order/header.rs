//! What frames the lanes: the calls' names, the extension points and the cycles.

use super::Pipeline;
use crate::base::Point;
use crate::picture::palette::colour;
use crate::picture::svg::{Action, Group, area};
use crate::picture::text::Font;
use crate::trace::Answer;

/// Labels rise at 37°: three up and four across for every five of their length.
const SLANT: i32 = -37;
const LONGEST_LABEL: i32 = 185;
const RIBBON: i32 = 18;

impl Pipeline<'_> {
    /// Gives the y at which the lanes start. `body` is their height.
    pub(super) fn header(&mut self, body: i32) -> i32 {
        let labels: Vec<_> = (0..self.columns.len()).map(|it| self.label(it)).collect();
        let lengths = labels
            .iter()
            .map(|it| Font::SmallBold.width(&it.0) + Font::Small.width(&it.1));
        let top = lengths.max().unwrap_or(0) * 3 / 5 + 14;
        for point in Point::ALL {
            let (left, right) = self.extent(point, point);
            let is_busy = matches!(point, Point::Filter | Point::Score);
            self.picture.rect(
                "panel",
                area(left + 1, top, right - left - 2, RIBBON + body),
                4,
            );
            let mut columns = self.columns.iter().filter(|it| it.point == point);
            let was_reached = columns.any(|it| it.was_called(&self.detail.calls));
            let class = match (was_reached, is_busy) {
                (true, true) => "solid info",
                (true, false) => "wash info",
                _ => "hollow quiet",
            };
            self.picture
                .rect(class, area(left + 1, top, right - left - 2, RIBBON), 4);
            if self.fits_its_ribbon(point) {
                let ink = if was_reached && is_busy {
                    "on-tone middle"
                } else {
                    "middle"
                };
                let at = ((left + right) / 2, top + RIBBON / 2);
                self.picture
                    .text(Font::SmallBold, ink, at, &point.to_string());
            }
        }
        for (column, (point, label)) in labels.iter().enumerate() {
            self.column(column, point, label, top, body);
        }
        top + RIBBON
    }

    fn extent(&self, first: Point, last: Point) -> (i32, i32) {
        let first = self.columns.partition_point(|it| it.point < first);
        (self.edges[first], self.edges[self.last_at(last) + 1])
    }

    fn fits_its_ribbon(&self, point: Point) -> bool {
        let (left, right) = self.extent(point, point);
        Font::SmallBold.width(&point.to_string()) + 6 <= right - left
    }

    /// The point's name, where its ribbon has no room for it, and the column's own.
    fn label(&self, index: usize) -> (String, String) {
        let column = &self.columns[index];
        let is_first = index == 0 || self.columns[index - 1].point != column.point;
        let point = match is_first && !self.fits_its_ribbon(column.point) {
            true => column.point.to_string(),
            false => String::new(),
        };
        let room = LONGEST_LABEL.min((self.picture.width - self.middle(index)) * 5 / 4);
        let label = column.label(&self.detail.calls);
        let label = Font::Small.fit(&label, room - Font::SmallBold.width(&point));
        (point, label)
    }

    fn column(&mut self, index: usize, point: &str, label: &str, top: i32, body: i32) {
        let column = &self.columns[index];
        let is_current = self.current.is_some_and(|it| column.calls.contains(&it));
        let (left, width) = (self.edges[index], self.edges[index + 1] - self.edges[index]);
        if is_current {
            self.picture.begin(Group {
                at: (left, top),
                key: "light",
                ..Group::default()
            });
            self.picture
                .rect("light", area(0, -1, width, RIBBON + body + 2), 4);
            self.picture.end();
        }
        let name = format!("{}: {}", column.point, column.label(&self.detail.calls));
        self.picture.begin(Group {
            class: if is_current {
                "column current"
            } else {
                "column"
            },
            key: &format!("column-{index}"),
            tooltip: if column.calls.is_empty() {
                "No plugin is enabled here"
            } else {
                &name
            },
            action: column.calls.first().copied().map(Action::Call),
            ..Group::default()
        });
        self.picture
            .rect("backdrop", area(left, top, width, RIBBON + body), 4);
        if let Some(plugin) = column.plugin.filter(|_| column.point == Point::Score) {
            let class = format!("solid {}", colour(&plugin));
            self.picture
                .rect(&class, area(left + 3, top + RIBBON + 1, width - 6, 3), 1);
        }
        let ink = match self.answer_at(index) {
            None => "soft",
            Some(Answer::Rejected | Answer::Error) => "toned bad",
            Some(_) => "",
        };
        self.picture
            .begin_slanted((self.middle(index) - 2, top - 7), SLANT);
        let end = self.picture.text(Font::SmallBold, "", (0, 0), point);
        self.picture.text(Font::Small, ink, (end + 2, 0), label);
        self.picture.end();
        self.picture.end();
    }

    /// Gives the y below them.
    pub(super) fn phases(&mut self, y: i32) -> i32 {
        let phases = [
            ("Queue", Point::PreEnqueue, Point::QueueSort),
            ("Scheduling cycle", Point::PreFilter, Point::Permit),
            ("Binding cycle", Point::PreBind, Point::PostBind),
        ];
        for (name, first, last) in phases {
            let (left, right) = self.extent(first, last);
            self.picture.path(
                "rule",
                &format!("M{} {}v4H{}v-4", left + 2, y + 2, right - 2),
            );
            self.picture.text(
                Font::Small,
                "soft middle",
                ((left + right) / 2, y + 15),
                name,
            );
        }
        y + 24
    }
}
