//! Deals nodes into pools by zones, and finds the largest tiles at which they all fit a screen.

use indexmap::{IndexMap, IndexSet};

use crate::base::{Order, Sym, counted};
use crate::picture::tiles::Tile;

const MAX_POOLS: usize = 10;
const MAX_ZONES: usize = 6;
/// Width and height. The first three have room for the node's name.
const SIZES: [(i32, i32); 12] = [
    (150, 42),
    (112, 38),
    (84, 34),
    (36, 36),
    (30, 30),
    (22, 22),
    (16, 16),
    (12, 12),
    (9, 9),
    (7, 7),
    (5, 5),
    (3, 3),
];
pub const POOL_HEADING: i32 = 22;
pub const CELL_PADDING: i32 = 4;

pub struct Grid {
    pub zones: Vec<String>,
    /// Largest first, each with its nodes in each zone.
    pub pools: Vec<(String, Vec<Vec<Sym>>)>,
}

#[derive(Clone, Copy)]
pub struct TileSize {
    pub width: i32,
    pub height: i32,
    pub gap: i32,
    pub across: usize,
}

impl Grid {
    pub fn of(tiles: &[&Tile]) -> Self {
        let mut sizes: IndexMap<Sym, usize> = IndexMap::new();
        tiles
            .iter()
            .for_each(|it| *sizes.entry(it.pool).or_default() += 1);
        let mut pools = Vec::from_iter(sizes);
        pools.order_by_key(|it| std::cmp::Reverse(it.1));
        let pools = IndexSet::<Sym>::from_iter(pools.into_iter().map(|it| it.0));
        let mut zones = Vec::from_iter(IndexSet::<_>::from_iter(tiles.iter().map(|it| it.zone)));
        zones.order_by_key(|zone| (zone.is_none(), zone.map(|it| it.as_str())));
        let zone_names = zones
            .iter()
            .map(|zone| zone.map_or("no zone", |it| it.as_str()));
        let zone_names = capped(zone_names.collect(), MAX_ZONES, "other zone");
        let pool_names = capped(
            pools.iter().map(|it| it.as_str()).collect(),
            MAX_POOLS,
            "other pool",
        );
        let zones = IndexSet::<_>::from_iter(zones);
        let mut cells = vec![vec![Vec::new(); zone_names.len()]; pool_names.len()];
        for tile in tiles {
            let pool = pools
                .get_index_of(&tile.pool)
                .unwrap_or(0)
                .min(MAX_POOLS - 1);
            let zone = zones
                .get_index_of(&tile.zone)
                .unwrap_or(0)
                .min(MAX_ZONES - 1);
            cells[pool][zone].push(tile.name);
        }
        Self {
            zones: zone_names,
            pools: pool_names.into_iter().zip(cells).collect(),
        }
    }

    pub fn tile_size(&self, cell_width: i32, height_to_fit: i32) -> TileSize {
        let room = cell_width - 2 * CELL_PADDING;
        let sizes = SIZES.map(|(width, height)| {
            let gap = (height / 8).clamp(1, 3);
            TileSize {
                width,
                height,
                gap,
                across: ((room + gap) / (width + gap)).max(1) as usize,
            }
        });
        // Many pools take their room whatever the size, so there is no gain in specks.
        let height_to_fit = height_to_fit.max(self.pools.len() as i32 * (POOL_HEADING + 34));
        let fits = |size: &TileSize| {
            let heights = self
                .pools
                .iter()
                .map(|it| POOL_HEADING + size.height_of(&it.1));
            size.width <= room && heights.sum::<i32>() <= height_to_fit
        };
        sizes
            .into_iter()
            .find(fits)
            .unwrap_or(sizes[SIZES.len() - 1])
    }
}

impl TileSize {
    /// Of a pool's row of cells.
    pub fn height_of(self, cells: &[Vec<Sym>]) -> i32 {
        let rows = cells.iter().map(|it| it.len().div_ceil(self.across)).max();
        rows.unwrap_or(0) as i32 * (self.height + self.gap) - self.gap + 2 * CELL_PADDING
    }
}

/// The last name stands for all that do not fit.
fn capped(names: Vec<&str>, most: usize, noun: &str) -> Vec<String> {
    let mut capped: Vec<_> = names.iter().take(most).map(|it| it.to_string()).collect();
    if names.len() > most {
        capped[most - 1] = counted(names.len() - most + 1, noun);
    }
    capped
}
