//! The multiPoint expansion: the defaults and the user's lines on the left, the extension points on
//! the right, and connectors between.

mod entries;

use self::entries::{Entry, at_point, multi_point, own_lines};
use super::svg::{Action, Group, Picture, area};
use super::text::Font;
use crate::base::{Point, Sym, counted};
use crate::report::ProfileView;

const NARROW: i32 = 620;
const CHIP_HEIGHT: i32 = 16;
const PITCH: i32 = 18;
const POINT_WIDTH: i32 = 78;
const TOP: i32 = 20;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Step {
    Defaults,
    Merged,
    Expanded,
    Ordered,
}

/// `chosen` is a plugin whose way through the picture is lit.
pub fn expansion(profile: &ProfileView, step: Step, chosen: Option<Sym>, width: i32) -> Picture {
    let is_narrow = width < NARROW;
    let (left, gap) = if is_narrow {
        (width * 2 / 5, 28)
    } else {
        (232, width / 12)
    };
    let mut picture = Picture::new(width, summary(profile));
    let (list, own) = (multi_point(profile, step), own_lines(profile, step));
    let title = match step {
        _ if list.is_empty() => "v1beta2 has no multiPoint",
        Step::Defaults => "multiPoint: the defaults",
        _ => "multiPoint, merged",
    };
    let mut sources = Vec::new();
    let mut y = 0;
    let own_section = (!own.is_empty()).then_some(("Your lines for one point", &own));
    for (title, entries) in own_section.into_iter().chain([(title, &list)]) {
        picture.text(Font::SmallBold, "soft", (0, y + 8), title);
        y += TOP;
        for entry in entries {
            chip(&mut picture, entry, (1, y), left, chosen, true);
            sources.push((entry, y + CHIP_HEIGHT / 2));
            y += PITCH;
        }
        y += 6;
    }
    let right = left + gap;
    picture.text(
        Font::SmallBold,
        "soft",
        (right, 8),
        "Extension points, in call order",
    );
    let (targets, bottom) = points(&mut picture, profile, step, chosen, right, y - 6);
    // The user's connectors go on top.
    for (entry, from) in sources.into_iter().rev() {
        for &point in &entry.points {
            let (to, bend) = (targets[point as usize], left + gap / 2);
            picture.begin(Group {
                class: &classes(entry, chosen),
                key: &format!("{}>{point}", entry.key),
                subject: &entry.plugin,
                ..Group::default()
            });
            let curve = format!(
                "M{} {from}C{bend} {from} {bend} {to} {right} {to}",
                left + 1
            );
            picture.path("wire", &curve);
            picture.end();
        }
    }
    picture.height = bottom.max(y - 6) + 2;
    picture
}

fn summary(profile: &ProfileView) -> String {
    let plugins = profile.rows.iter();
    let plugins = plugins.filter(|row| row.cells.iter().any(|it| it.place.is_some()));
    let points = profile.order.iter().filter(|it| !it.is_empty()).count();
    format!(
        "In {}, {} expand to {} at {}.",
        profile.scheduler_name,
        counted(plugins.count(), "plugin"),
        counted(profile.order.iter().map(Vec::len).sum(), "call"),
        counted(points, "extension point")
    )
}

/// Gives the y at which each point takes its connectors, and the y below them all.
fn points(
    picture: &mut Picture,
    profile: &ProfileView,
    step: Step,
    chosen: Option<Sym>,
    x: i32,
    height_to_fill: i32,
) -> (Vec<i32>, i32) {
    let is_narrow = picture.width < NARROW;
    let (indent, drop) = if is_narrow {
        (6, PITCH)
    } else {
        (POINT_WIDTH + 6, 0)
    };
    let room = picture.width - x - indent - 4;
    let rows = Point::ALL.map(|point| {
        let mut entries = at_point(profile, point, step);
        if is_narrow {
            entries = entries::with_defaults_folded(entries, chosen);
        }
        let places = flow(&entries, room);
        let lines = places.last().map_or(0, |it| it.1 + PITCH);
        (point, entries, places, (lines + drop).max(PITCH) + 4)
    });
    let used: i32 = rows.iter().map(|it| it.3).sum();
    let spacing = ((height_to_fill - TOP - used) / 11).clamp(3, 16);
    let (mut y, mut targets) = (TOP - 2, Vec::new());
    for (point, entries, places, height) in rows {
        let is_faulty = entries.iter().any(|it| it.is_repeated);
        picture.begin(Group {
            at: (x, y),
            class: if is_faulty { "bad" } else { "quiet" },
            key: point.key(),
            ..Group::default()
        });
        let panel = if is_faulty { "wash" } else { "panel" };
        picture.rect(panel, area(0, 0, picture.width - x - 1, height), 5);
        let line = if is_narrow { 11 } else { height / 2 };
        picture.dot("solid", (0, line), 3);
        let ink = if entries.is_empty() { "soft" } else { "" };
        picture.text(Font::Bold, ink, (8, line), &point.to_string());
        picture.end();
        for (entry, (across, down)) in entries.iter().zip(places) {
            let at = (x + indent + across, y + drop + down + 3);
            chip(picture, entry, at, width_of(entry).min(room), chosen, false);
        }
        targets.push(y + line);
        y += height + spacing;
    }
    (targets, y - spacing)
}

/// Places chips like the words of a paragraph.
fn flow(entries: &[Entry], room: i32) -> Vec<(i32, i32)> {
    let (mut x, mut y) = (0, 0);
    let place = |entry: &Entry| {
        let width = width_of(entry).min(room);
        if x + width > room {
            (x, y) = (0, y + PITCH);
        }
        x += width + 3;
        (x - width - 3, y)
    };
    entries.iter().map(place).collect()
}

fn width_of(entry: &Entry) -> i32 {
    let parts = [
        (Font::Small, &entry.lead),
        (Font::Small, &entry.name),
        (Font::SmallBold, &entry.note),
    ];
    let parts = parts.into_iter().filter(|it| !it.1.is_empty());
    parts.map(|(font, text)| font.width(text) + 3).sum::<i32>() + 6
}

fn classes(entry: &Entry, chosen: Option<Sym>) -> String {
    let traced = if chosen == Some(entry.plugin) {
        "traced"
    } else {
        ""
    };
    format!("{} {traced}", entry.look.class())
}

fn chip(
    picture: &mut Picture,
    entry: &Entry,
    at: (i32, i32),
    width: i32,
    chosen: Option<Sym>,
    is_source: bool,
) {
    let words = [&entry.lead, &entry.name, &entry.note].map(String::as_str);
    picture.begin(Group {
        at,
        class: &classes(entry, chosen),
        key: &entry.key,
        from: &entry.from,
        subject: &entry.plugin,
        tooltip: words.join(" ").trim(),
        action: (!entry.plugin.is_empty()).then_some(Action::Plugin(entry.plugin, entry.span)),
        skips_tab: !is_source,
    });
    picture.rect("entry", area(0, 0, width, CHIP_HEIGHT), 4);
    let line = CHIP_HEIGHT / 2;
    let lead = Font::Small.fit(&entry.lead, width / 3);
    let mut x = picture.text(Font::Small, "soft", (4, line), &lead);
    x += if lead.is_empty() { 0 } else { 3 };
    // The name comes first where there is no room for both.
    let note_room = (width - x - 7 - Font::Small.width(&entry.name)).max(width * 2 / 5);
    let note = Font::SmallBold.fit(&entry.note, note_room);
    let name = Font::Small.fit(&entry.name, width - x - 3 - Font::SmallBold.width(&note));
    picture.text(Font::Small, "name", (x, line), &name);
    picture.text(Font::SmallBold, "note end", (width - 4, line), &note);
    picture.end();
}
