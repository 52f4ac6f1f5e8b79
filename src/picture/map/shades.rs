//! How each tile of the map is coloured. A level or a mark always repeats what the colour says.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::base::{Sym, counted};
use crate::picture::palette::SERIES;
use crate::picture::tiles::Tile;
use crate::trace::{AttemptDetail, NodeVerdict};

/// Strokes in a square of side 4, as pairs of points.
pub type Mark = &'static [[i32; 4]];
const TICK: Mark = &[[0, 2, 1, 4], [1, 4, 4, 0]];
const CROSS: Mark = &[[0, 0, 4, 4], [0, 4, 4, 0]];
const REJECTIONS: [(&str, Mark); 6] = [
    (SERIES[4], CROSS),
    (SERIES[2], &[[0, 4, 4, 0]]),
    (SERIES[3], &[[0, 2, 4, 2]]),
    (SERIES[7], &[[2, 0, 2, 4]]),
    (SERIES[6], &[[0, 0, 4, 4]]),
    (SERIES[0], &[[0, 2, 4, 2], [2, 0, 2, 4]]),
];

#[derive(Clone)]
pub struct Shade {
    pub tone: &'static str,
    /// How much of the tile is filled, from 0 to 100.
    pub level: i32,
    pub mark: Mark,
    /// Its entry in the key, and that entry's place.
    pub meaning: (usize, String),
    /// For a tile with room for a few letters, and for its tooltip.
    pub brief: String,
    pub detail: String,
    pub is_outlined: bool,
}

pub type Shades = FxHashMap<Sym, Shade>;

impl Shade {
    fn new(tone: &'static str, level: i32, mark: Mark, meaning: (usize, &str)) -> Self {
        Self {
            tone,
            level,
            mark,
            meaning: (meaning.0, meaning.1.to_owned()),
            brief: String::new(),
            detail: meaning.1.to_owned(),
            is_outlined: false,
        }
    }

    pub fn absent() -> Self {
        Self::new("absent", 0, &[], (usize::MAX, "not in the cluster"))
    }
}

/// Tiles that differ from `before` are outlined.
pub fn by_fullness(tiles: &[Tile], before: Option<&[Tile]>) -> Shades {
    let before = before.map(|tiles| FxHashMap::from_iter(tiles.iter().map(|it| (it.name, it))));
    let shade = |tile: &Tile| {
        let percent = tile.percent_requested;
        let (tone, mark, meaning) = match percent {
            _ if !tile.is_ready => ("bad", CROSS, (4, "not ready")),
            _ if tile.is_cordoned => ("quiet", REJECTIONS[1].1, (3, "cordoned")),
            ..70 => (SERIES[0], &[][..], (0, "under 70% requested")),
            70..90 => (SERIES[2], &[][..], (1, "70 to 89%")),
            _ => (SERIES[4], &[][..], (2, "90% or more")),
        };
        let resource = tile.fullest.and_then(|it| it.as_str().rsplit('/').next());
        let brief = format!("{percent}% {}", resource.unwrap_or_default());
        let pods = counted(tile.pods as usize, "pod");
        let (level, brief, detail) = match mark {
            [] => (
                percent.min(100) as i32,
                brief.clone(),
                format!("{brief}, {pods}"),
            ),
            _ => (0, meaning.1.to_owned(), format!("{}, {pods}", meaning.1)),
        };
        let shade = Shade {
            brief,
            detail,
            is_outlined: before
                .as_ref()
                .is_some_and(|it| it.get(&tile.name) != Some(&tile)),
            ..Shade::new(tone, level, mark, meaning)
        };
        (tile.name, shade)
    };
    tiles.iter().map(shade).collect()
}

pub fn by_filter(detail: &AttemptDetail, chosen: Option<Sym>) -> Shades {
    let mut plugins = IndexSet::new();
    let shades = detail.nodes.iter().map(|node| {
        let mut shade = match &node.verdict {
            NodeVerdict::Feasible => Shade::new(SERIES[1], 100, TICK, (0, "feasible")),
            NodeVerdict::NotEvaluated(_) => Shade::new("quiet", 0, &[], (99, "not evaluated")),
            NodeVerdict::Rejected { by, reasons, .. } => {
                let (place, _) = plugins.insert_full(*by);
                let (tone, mark) = REJECTIONS[place % REJECTIONS.len()];
                Shade {
                    brief: by.to_string(),
                    detail: format!("{by}: {}", reasons.join(", ")),
                    ..Shade::new(tone, 100, mark, (1 + place, &format!("rejected by {by}")))
                }
            }
        };
        if shade.brief.is_empty() {
            shade.brief = shade.detail.clone();
        }
        shade.is_outlined = chosen == Some(node.name);
        (node.name, shade)
    });
    shades.collect()
}

/// The level runs from the lowest total to the highest.
pub fn by_score(detail: &AttemptDetail, chosen: Option<Sym>) -> Shades {
    let totals = detail.nodes.iter().filter_map(|it| it.total);
    let (low, high) = (totals.clone().min().unwrap_or(0), totals.max().unwrap_or(0));
    let scored = format!("scored: the fuller, the nearer to {high}");
    let shades = detail.nodes.iter().map(|node| {
        let mut shade = match node.total {
            _ if chosen == Some(node.name) => Shade::new(SERIES[1], 100, TICK, (0, "chosen")),
            Some(total) if total == high => Shade::new(SERIES[1], 100, &[], (1, "tied")),
            Some(total) => {
                let share = (total as f64 - low as f64) / (high as f64 - low as f64);
                Shade::new(SERIES[0], 10 + (share * 80.0) as i32, &[], (2, &scored))
            }
            None if matches!(node.verdict, NodeVerdict::Rejected { .. }) => {
                Shade::new("quiet", 0, CROSS, (3, "rejected"))
            }
            None => Shade::new("quiet", 0, &[], (4, "not scored")),
        };
        shade.brief = node.total.map_or(shade.detail.clone(), |it| it.to_string());
        shade.detail = node.total.map_or(shade.detail, |it| format!("scores {it}"));
        shade.is_outlined = chosen == Some(node.name);
        (node.name, shade)
    });
    shades.collect()
}
