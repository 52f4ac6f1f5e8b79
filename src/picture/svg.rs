//! A picture as SVG markup. All text passes through `Escaped`, so users' names stay text.

use std::fmt::{self, Write};

use super::text::Font;
use crate::base::{Span, Sym};

/// What a click on a part of a picture means.
#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Node(Sym),
    Plugin(Sym, Option<Span>),
    /// An index into the attempt's calls.
    Call(usize),
    Weight(Sym, i32),
}

#[derive(Clone, Copy)]
pub struct Area {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

pub fn area(x: i32, y: i32, width: i32, height: i32) -> Area {
    Area {
        x,
        y,
        width,
        height,
    }
}

/// A part with an origin of its own.
#[derive(Default)]
pub struct Group<'a> {
    pub at: (i32, i32),
    pub class: &'a str,
    /// The same part in the next drawing has the same key, and glides to its new place.
    pub key: &'a str,
    /// The key of the part that a new one comes out of.
    pub from: &'a str,
    /// Parts with the same subject light up together.
    pub subject: &'a str,
    /// It is also the name of a button.
    pub tooltip: &'a str,
    pub action: Option<Action>,
    /// The keyboard has another way to the same action.
    pub skips_tab: bool,
}

/// A node among too many to have an element each.
pub struct Spot {
    pub area: Area,
    pub node: Sym,
    pub tooltip: String,
}

#[derive(Default)]
pub struct Picture {
    pub width: i32,
    pub height: i32,
    /// One sentence, for screen readers and as the heading of an exported file.
    pub summary: String,
    /// `data-action` attributes index this.
    pub actions: Vec<Action>,
    pub spots: Vec<Spot>,
    markup: String,
}

impl Picture {
    pub(super) fn new(width: i32, summary: String) -> Self {
        Self {
            width,
            summary,
            ..Self::default()
        }
    }

    pub(super) fn rect(&mut self, class: &str, area: Area, radius: i32) {
        let (x, y, width, height) = (area.x, area.y, area.width.max(0), area.height.max(0));
        _ = write!(
            self.markup,
            "<rect class='{class}' x='{x}' y='{y}' width='{width}' height='{height}' rx='{radius}'/>"
        );
    }

    pub(super) fn dot(&mut self, class: &str, (x, y): (i32, i32), radius: i32) {
        self.rect(
            class,
            area(x - radius, y - radius, 2 * radius, 2 * radius),
            radius,
        );
    }

    pub(super) fn path(&mut self, class: &str, commands: &str) {
        _ = write!(self.markup, "<path class='{class}' d='{commands}'/>");
    }

    /// `y` is the middle of the line. Gives the x at which left-aligned text ends.
    pub(super) fn text(&mut self, font: Font, class: &str, (x, y): (i32, i32), text: &str) -> i32 {
        if text.is_empty() {
            return x;
        }
        let (size, baseline, escaped) = (font.class(), y + 4, Escaped(text));
        _ = write!(
            self.markup,
            "<text class='{size} {class}' x='{x}' y='{baseline}'>{escaped}</text>"
        );
        x + font.width(text)
    }

    /// Gives the y below the last line.
    pub(super) fn paragraph(&mut self, font: Font, class: &str, within: Area, text: &str) -> i32 {
        let pitch = if font == Font::Title { 20 } else { 16 };
        let mut y = within.y;
        for line in font.wrap(text, within.width) {
            self.text(font, class, (within.x, y + pitch / 2), &line);
            y += pitch;
        }
        y
    }

    pub(super) fn begin(&mut self, group: Group) {
        let ((x, y), class) = (group.at, group.class);
        _ = write!(
            self.markup,
            "<g class='{class}' transform='translate({x} {y})'"
        );
        let data = [
            ("key", group.key),
            ("from", group.from),
            ("subject", group.subject),
        ];
        for (name, value) in data.into_iter().filter(|it| !it.1.is_empty()) {
            _ = write!(self.markup, " data-{name}='{}'", Escaped(value));
        }
        let tooltip = Escaped(group.tooltip);
        if let Some(action) = group.action {
            _ = write!(self.markup, " data-action='{}'", self.actions.len());
            self.actions.push(action);
            if !group.skips_tab {
                self.markup.push_str(" role='button' tabindex='0'");
            }
        }
        self.markup.push('>');
        if !group.tooltip.is_empty() {
            _ = write!(self.markup, "<title>{tooltip}</title>");
        }
    }

    pub(super) fn begin_slanted(&mut self, (x, y): (i32, i32), degrees: i32) {
        _ = write!(
            self.markup,
            "<g transform='translate({x} {y}) rotate({degrees})'>"
        );
    }

    pub(super) fn end(&mut self) {
        self.markup.push_str("</g>");
    }

    pub fn spot_at(&self, x: i32, y: i32) -> Option<&Spot> {
        self.spots.iter().find(|Spot { area, .. }| {
            (0..=area.width).contains(&(x - area.x)) && (0..=area.height).contains(&(y - area.y))
        })
    }

    pub fn svg(&self) -> String {
        let (width, height, summary) = (self.width, self.height, Escaped(&self.summary));
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' class='picture' width='{width}' \
             height='{height}' viewBox='0 0 {width} {height}' role='group' \
             aria-label='{summary}'>{}</svg>",
            self.markup
        )
    }

    /// As it stands alone on a slide: on a background, under its summary and over `notes`.
    pub fn framed(&self, notes: &[String]) -> String {
        const MARGIN: i32 = 20;
        let mut frame = Self::new(self.width + 2 * MARGIN, self.summary.clone());
        let from = |y| area(MARGIN, y, self.width, 0);
        let top = frame.paragraph(Font::Title, "", from(MARGIN), &self.summary) + 10;
        frame.begin(Group {
            at: (MARGIN, top),
            ..Group::default()
        });
        frame.markup += &self.markup;
        frame.end();
        let mut y = top + self.height + 8;
        for note in notes {
            y = frame.paragraph(Font::Small, "soft", from(y), note);
        }
        frame.height = y + MARGIN;
        let content = std::mem::take(&mut frame.markup);
        frame.rect("page", area(0, 0, frame.width, frame.height), 0);
        frame.markup += &content;
        frame.svg()
    }
}

struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' | '<' | '>' | '\'' | '"' => write!(f, "&#{};", letter as u32),
            // XML has no way to write these.
            '\0'..='\x08' | '\x0b'..='\x1f' | '\u{fffe}' | '\u{ffff}' => f.write_char('\u{fffd}'),
            _ => f.write_char(letter),
        })
    }
}
