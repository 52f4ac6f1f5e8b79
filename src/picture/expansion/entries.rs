//! What each side of the expansion lists at each step, and the words that say what changed.

use super::Step;
use crate::base::{Order, Point, Span, Sym, counted};
use crate::report::{EntryView, Origin, ProfileView};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    #[default]
    Default,
    MultiPoint,
    Listed,
    Overridden,
    Removed,
    Repeated,
}

impl Look {
    fn of(origin: Origin) -> Self {
        match origin {
            Origin::Default | Origin::NotEnabled => Look::Default,
            Origin::MultiPoint => Look::MultiPoint,
            Origin::Listed => Look::Listed,
            Origin::Overridden => Look::Overridden,
            Origin::Disabled => Look::Removed,
        }
    }

    pub fn class(self) -> &'static str {
        match self {
            Look::Default => "quiet",
            Look::MultiPoint => "own info",
            Look::Listed => "own good",
            Look::Overridden => "own warn",
            Look::Removed => "own removed bad",
            Look::Repeated => "own repeated bad",
        }
    }
}

#[derive(Default)]
pub struct Entry {
    /// Empty if the entry stands for several.
    pub plugin: Sym,
    pub span: Option<Span>,
    pub key: String,
    pub from: String,
    pub look: Look,
    /// Drawn side by side: a place or a config field, the name, and a weight or a change.
    pub lead: String,
    pub name: String,
    pub note: String,
    /// Where its connectors lead.
    pub points: Vec<Point>,
    pub is_repeated: bool,
}

impl Entry {
    fn new(view: &EntryView, key: String) -> Self {
        let note = match (view.origin, view.weight) {
            (Origin::Disabled, _) => "off".to_owned(),
            (_, Some(weight)) => format!("×{weight}"),
            _ => String::new(),
        };
        Self {
            plugin: view.plugin,
            span: view.span,
            key,
            look: Look::of(view.origin),
            name: view.plugin.to_string(),
            note,
            ..Self::default()
        }
    }

    fn add_note(&mut self, words: &str) {
        self.note = format!("{} {words}", self.note).trim_start().to_owned();
    }
}

/// A user's entry keeps its key as it moves from their lines into the list.
fn key_in_list(index: usize, view: &EntryView) -> String {
    let owner = if view.origin == Origin::MultiPoint {
        "own"
    } else {
        "default"
    };
    format!("{owner}-{index}")
}

fn implements(profile: &ProfileView, plugin: Sym, point: Point) -> bool {
    let mut rows = profile.rows.iter().filter(|row| row.plugin == plugin);
    rows.any(|row| row.cells.iter().any(|cell| cell.point == point))
}

pub fn multi_point(profile: &ProfileView, step: Step) -> Vec<Entry> {
    let list = if step == Step::Defaults {
        &profile.defaults
    } else {
        &profile.merged
    };
    let entry = |(index, view): (usize, &EntryView)| {
        let mut entry = Entry::new(view, key_in_list(index, view));
        if view.origin == Origin::MultiPoint {
            match profile.defaults.get(index) {
                None => entry.add_note("added"),
                Some(default) => {
                    entry.add_note(&reweighed(default, view).unwrap_or("relisted".into()))
                }
            }
        }
        if step >= Step::Expanded && view.origin != Origin::Disabled {
            let points = Point::ALL.into_iter();
            entry.points = points
                .filter(|&it| implements(profile, view.plugin, it))
                .collect();
        }
        entry
    };
    list.iter().enumerate().map(entry).collect()
}

fn reweighed(before: &EntryView, after: &EntryView) -> Option<String> {
    let weight = before
        .weight
        .filter(|_| after.weight.is_some() && after.weight != before.weight)?;
    Some(format!("was ×{weight}"))
}

/// The multiPoint plugins that one of the user's lines takes out at this point alone.
fn removed_at(profile: &ProfileView, point: Point) -> impl Iterator<Item = &EntryView> {
    let cells = profile.rows.iter().flat_map(|row| &row.cells);
    let cells = cells.filter(move |it| it.point == point && it.entry.origin == Origin::Disabled);
    let is_enabled_in_list = |view: &&EntryView| {
        (profile.merged.iter()).any(|it| it.plugin == view.plugin && it.origin != Origin::Disabled)
    };
    cells.map(|cell| &cell.entry).filter(is_enabled_in_list)
}

/// Those under multiPoint are here only until they are merged.
pub fn own_lines(profile: &ProfileView, step: Step) -> Vec<Entry> {
    let mut lines: Vec<Entry> = Vec::new();
    let mut add = |view: &EntryView, key: String, point: Option<Point>| {
        let same_line = lines
            .iter_mut()
            .find(|it| it.span == view.span && it.span.is_some());
        match same_line {
            Some(line) if line.plugin == view.plugin => {}
            Some(wildcard) => (wildcard.plugin, wildcard.name) = (Sym::default(), "* (all)".into()),
            None => lines.push(Entry {
                lead: format!("{}:", point.map_or("multiPoint", Point::key)),
                points: Vec::from_iter(point.filter(|_| step == Step::Ordered)),
                ..Entry::new(view, key)
            }),
        }
    };
    for (index, view) in profile
        .merged
        .iter()
        .enumerate()
        .filter(|_| step == Step::Defaults)
    {
        if view.origin != Origin::Default {
            add(view, format!("own-{index}"), None);
        }
    }
    for (point, order) in Point::ALL.into_iter().zip(&profile.order) {
        let listed = order
            .iter()
            .filter(|it| matches!(it.origin, Origin::Listed | Origin::Overridden));
        for view in listed.chain(removed_at(profile, point)) {
            add(view, format!("line-{point}-{}", view.plugin), Some(point));
        }
    }
    lines.order_by_key(|line| line.span.map(|span| span.start));
    lines
}

pub fn at_point(profile: &ProfileView, point: Point, step: Step) -> Vec<Entry> {
    let is_inherited = |(_, view): &(usize, &EntryView)| {
        view.origin != Origin::Disabled && implements(profile, view.plugin, point)
    };
    let inherited: Vec<_> = profile
        .merged
        .iter()
        .enumerate()
        .filter(is_inherited)
        .collect();
    let entry = |view: &EntryView, place: Option<usize>| {
        let weight = view.weight.filter(|_| point == Point::Score);
        let source = profile
            .merged
            .iter()
            .enumerate()
            .rfind(|it| it.1.plugin == view.plugin);
        let line = format!("line-{point}-{}", view.plugin);
        Entry {
            lead: place.map(|it| (it + 1).to_string()).unwrap_or_default(),
            from: source.map_or(line, |(index, view)| key_in_list(index, view)),
            ..Entry::new(
                &EntryView { weight, ..*view },
                format!("{point}-{}", view.plugin),
            )
        }
    };
    let order = &profile.order[point as usize];
    let ordered = |(place, view): (usize, &EntryView)| {
        let mut entry = entry(view, Some(place));
        let before = inherited.iter().position(|it| it.1.plugin == view.plugin);
        let loads = |list: &[EntryView]| list.iter().filter(|it| it.plugin == view.plugin).count();
        if loads(order) > 1 {
            (entry.look, entry.is_repeated) = (Look::Repeated, true);
            entry.key += &"+".repeat(loads(&order[..place]));
            entry.add_note("loaded twice");
        } else if matches!(view.origin, Origin::Listed | Origin::Overridden) {
            entry.add_note(&change(before.map(|it| (it, inherited[it].1)), place, view));
        }
        entry
    };
    match step {
        Step::Defaults | Step::Merged => Vec::new(),
        Step::Expanded => {
            let places = inherited.iter().enumerate();
            places.map(|(place, it)| entry(it.1, Some(place))).collect()
        }
        Step::Ordered => {
            let removed = removed_at(profile, point).chain(removed_by_name(profile, point));
            let running = order.iter().enumerate().map(ordered);
            running
                .chain(removed.map(|view| entry(view, None)))
                .collect()
        }
    }
}

/// What a line at one point did to a plugin that had this place and weight from multiPoint.
fn change(before: Option<(usize, &EntryView)>, place: usize, view: &EntryView) -> String {
    let Some((old_place, before)) = before else {
        return "added".to_owned();
    };
    let moved = (old_place != place).then(|| format!("moved from #{}", old_place + 1));
    let changes: Vec<_> = reweighed(before, view).into_iter().chain(moved).collect();
    if changes.is_empty() {
        "relisted".to_owned()
    } else {
        changes.join(", ")
    }
}

/// Disabled in multiPoint, and so missing here too. After a `*` there would be too many to show.
fn removed_by_name(profile: &ProfileView, point: Point) -> impl Iterator<Item = &EntryView> {
    profile.merged.iter().filter(move |view| {
        let is_alone = profile
            .merged
            .iter()
            .filter(|it| it.span == view.span)
            .count()
            == 1;
        let runs = profile.order[point as usize]
            .iter()
            .any(|it| it.plugin == view.plugin);
        view.origin == Origin::Disabled
            && is_alone
            && !runs
            && implements(profile, view.plugin, point)
    })
}

/// For a phone: each run of untouched defaults becomes one entry.
pub fn with_defaults_folded(entries: Vec<Entry>, chosen: Option<Sym>) -> Vec<Entry> {
    let is_plain = |it: &Entry| it.look == Look::Default && Some(it.plugin) != chosen;
    let (mut folded, mut run): (Vec<Entry>, usize) = (Vec::new(), 0);
    for entry in entries {
        run = if is_plain(&entry) { run + 1 } else { 0 };
        match folded.last_mut() {
            Some(first) if run > 1 => {
                (first.plugin, first.note) = (Sym::default(), String::new());
                (first.lead, first.name) = (String::new(), counted(run, "default"));
            }
            _ => folded.push(entry),
        }
    }
    folded
}
