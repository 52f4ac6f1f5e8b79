//! The cluster at a glance: node pools by zones, with a tile for each node.

mod grid;
mod shades;

use std::fmt::Write;

use indexmap::IndexMap;

use self::grid::{CELL_PADDING, Grid, POOL_HEADING, TileSize};
use self::shades::Shade;
pub use self::shades::{Shades, by_filter, by_fullness, by_score};
use super::names::Shortener;
use super::svg::{Area, Picture, Spot, area};
use super::text::Font;
use super::tiles::Tile;
use crate::base::{Order, Sym, counted};

const HEIGHT_TO_FIT: i32 = 380;
const NARROW: i32 = 620;
const GUTTER: i32 = 6;

/// One view of the nodes. Two are drawn side by side, with each node in the same place.
pub struct Panel<'a> {
    pub title: &'a str,
    pub tiles: &'a [Tile],
    pub shades: Shades,
}

struct Map {
    picture: Picture,
    grid: Grid,
    names: Shortener,
    picked: Option<Sym>,
    /// Thousands of tiles make a handful of paths, by layer and class.
    paths: IndexMap<(u8, &'static str, &'static str), String>,
    /// Goes over the paths.
    captions: Vec<(Font, &'static str, (i32, i32), String)>,
}

pub fn map(panels: &[Panel], picked: Option<Sym>, summary: String, width: i32) -> Picture {
    let tiles = panels.iter().flat_map(|it| it.tiles);
    let tiles = IndexMap::<_, _>::from_iter(tiles.map(|it| (it.name, it)));
    let mut map = Map {
        picture: Picture::new(width, summary),
        grid: Grid::of(&Vec::from_iter(tiles.values().copied())),
        names: Shortener::of(tiles.keys().map(|it| it.as_str())),
        picked,
        paths: IndexMap::new(),
        captions: Vec::new(),
    };
    let abreast = if width < NARROW {
        1
    } else {
        panels.len() as i32
    };
    let panel_width = (width - 24 * (abreast - 1)) / abreast;
    let (mut top, mut bottom) = (0, 0);
    for (place, panel) in (0..).zip(panels) {
        let x = place % abreast * (panel_width + 24);
        top = if x == 0 { bottom } else { top };
        bottom = map.panel(panel, area(x, top, panel_width, 0)).max(bottom);
    }
    map.finish(bottom)
}

impl Map {
    fn finish(mut self, height: i32) -> Picture {
        let mut paths = Vec::from_iter(self.paths);
        paths.order_by_key(|it| it.0.0);
        for ((_, class, tone), commands) in paths {
            self.picture.path(&format!("{class} {tone}"), &commands);
        }
        for (font, class, at, text) in self.captions {
            self.picture.text(font, class, at, &text);
        }
        self.picture.height = height;
        self.picture
    }

    /// Gives the y below it.
    fn panel(&mut self, panel: &Panel, within: Area) -> i32 {
        let mut y = within.y;
        if !panel.title.is_empty() {
            let title = Font::Title.fit(panel.title, within.width);
            self.picture
                .text(Font::Title, "", (within.x, y + 10), &title);
            y += 24;
        }
        let zones = self.grid.zones.len().max(1) as i32;
        let cell_width = (within.width - GUTTER * (zones - 1)) / zones;
        let left_of = |zone: usize| within.x + zone as i32 * (cell_width + GUTTER);
        let names = Shortener::of(self.grid.zones.iter().map(String::as_str));
        for (zone, name) in self.grid.zones.iter().enumerate() {
            self.picture
                .rect("solid dim", area(left_of(zone), y, cell_width, 18), 4);
            let name = names.fit(name, Font::SmallBold, cell_width - 4);
            self.picture.text(
                Font::SmallBold,
                "middle",
                (left_of(zone) + cell_width / 2, y + 9),
                &name,
            );
        }
        y += 18;
        let (size, absent) = (
            self.grid.tile_size(cell_width, HEIGHT_TO_FIT),
            Shade::absent(),
        );
        let mut key: IndexMap<&(usize, String), (&Shade, usize)> = IndexMap::new();
        for (pool, cells) in self.grid.pools.clone() {
            self.pool_heading(panel, &pool, &cells, area(within.x, y, within.width, 0));
            y += POOL_HEADING;
            let height = size.height_of(&cells);
            for (zone, nodes) in cells.iter().enumerate() {
                self.picture
                    .rect("panel", area(left_of(zone), y, cell_width, height), 4);
                for (place, &node) in nodes.iter().enumerate() {
                    let shade = panel.shades.get(&node).unwrap_or(&absent);
                    key.entry(&shade.meaning).or_insert((shade, 0)).1 += 1;
                    self.node(node, shade, place_in_cell((left_of(zone), y), size, place));
                }
            }
            y += height;
        }
        let mut key = Vec::from_iter(key.into_values());
        key.order_by_key(|it| it.0.meaning.0);
        let has_changes = !panel.title.is_empty() && panel.shades.values().any(|it| it.is_outlined);
        self.key(&key, has_changes, area(within.x, y + 8, within.width, 0))
    }

    fn pool_heading(&mut self, panel: &Panel, pool: &str, cells: &[Vec<Sym>], within: Area) {
        let nodes = cells
            .iter()
            .flatten()
            .filter(|it| panel.shades.contains_key(it));
        let name = Font::Bold.fit(pool, within.width - 80);
        let end = self
            .picture
            .text(Font::Bold, "", (within.x, within.y + 13), &name);
        self.picture.text(
            Font::Small,
            "soft",
            (end + 6, within.y + 13),
            &counted(nodes.count(), "node"),
        );
    }

    fn node(&mut self, node: Sym, shade: &Shade, at: Area) {
        let has_name = at.width > at.height;
        let has_figure = !has_name && at.width >= 30 && shade.mark.is_empty();
        self.tile(shade, at, !has_name);
        if has_name {
            let name = self.names.fit(&node, Font::SmallBold, at.width - 10);
            let brief = Font::Small.fit(&shade.brief, at.width - 10);
            let middle = at.y + at.height / 2;
            self.captions
                .push((Font::SmallBold, "", (at.x + 5, middle - 7), name));
            self.captions
                .push((Font::Small, "", (at.x + 5, middle + 7), brief));
        } else if has_figure {
            let figure = shade
                .brief
                .chars()
                .take_while(char::is_ascii_digit)
                .take(4)
                .collect();
            self.captions.push((
                Font::Small,
                "middle",
                (at.x + at.width / 2, at.y + at.height / 2),
                figure,
            ));
        }
        for (is_on, class) in [
            (shade.is_outlined, "outline"),
            (self.picked == Some(node), "outline picked"),
        ] {
            if is_on {
                self.add_box((3, class, ""), at);
            }
        }
        self.picture.spots.push(Spot {
            area: at,
            node,
            tooltip: format!("{node}: {}", shade.detail),
        });
    }

    /// A square fills from the bottom, and a tile with a name from the left.
    fn tile(&mut self, shade: &Shade, at: Area, is_square: bool) {
        self.add_box((0, "tile-base", shade.tone), at);
        let height = (at.height * shade.level + 99) / 100;
        let filled = match is_square {
            true => area(at.x, at.y + at.height - height, at.width, height),
            false => area(at.x, at.y, at.width * shade.level / 100, at.height),
        };
        self.add_box((1, "tile-level", shade.tone), filled);
        let inset = at.height / 4;
        let side = at.height - 2 * inset;
        for stroke in shade.mark.iter().filter(|_| is_square) {
            let [x1, y1, x2, y2] = stroke.map(|it| inset + it * side / 4);
            let class = if at.height < 12 {
                "tile-mark fine"
            } else {
                "tile-mark"
            };
            let path = self.paths.entry((2, class, "")).or_default();
            _ = write!(
                path,
                "M{} {}L{} {}",
                at.x + x1,
                at.y + y1,
                at.x + x2,
                at.y + y2
            );
        }
    }

    fn add_box(&mut self, layer: (u8, &'static str, &'static str), at: Area) {
        let (
            path,
            Area {
                x,
                y,
                width,
                height,
            },
        ) = (self.paths.entry(layer).or_default(), at);
        _ = write!(path, "M{x} {y}h{width}v{height}h-{width}z");
    }

    /// Gives the y below it.
    fn key(&mut self, entries: &[(&Shade, usize)], has_changes: bool, within: Area) -> i32 {
        let (mut x, mut y) = (0, within.y);
        for (shade, count) in entries {
            let text =
                Font::Small.fit(&format!("{} ({count})", shade.meaning.1), within.width - 20);
            let width = 20 + Font::Small.width(&text);
            if x > 0 && x + width > within.width {
                (x, y) = (0, y + 19);
            }
            self.tile(shade, area(within.x + x + 1, y, 14, 14), true);
            self.picture
                .text(Font::Small, "", (within.x + x + 20, y + 7), &text);
            x += width + 14;
        }
        if has_changes {
            let text = "Outlined nodes have changed";
            self.picture
                .text(Font::Small, "soft", (within.x, y + 26), text);
        }
        y + if has_changes { 40 } else { 22 }
    }
}

fn place_in_cell((left, top): (i32, i32), size: TileSize, place: usize) -> Area {
    let (column, row) = ((place % size.across) as i32, (place / size.across) as i32);
    let x = left + CELL_PADDING + column * (size.width + size.gap);
    area(
        x,
        top + CELL_PADDING + row * (size.height + size.gap),
        size.width,
        size.height,
    )
}
