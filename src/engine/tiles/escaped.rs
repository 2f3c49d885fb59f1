//! Removes escaping spaceships from the tiles, and tracks them by their velocity instead.
//!
//! A lone glider keeps two tiles awake forever, so the ships that a soup emits soon cost more than
//! the soup itself. This file maintains the *tile bounds*, a box around all cells that remain in
//! the tiles. A ship is removed from the tiles when it is outside that box, is moving away from it,
//! and can never meet another escaped ship.
//!
//! A ship's *lead* is its distance from the tile bounds. If the box grows and the lead gets too
//! small, the ship is put back before anything can touch it. The [parent module](super) explains
//! tiles, passes and sleeping.

use super::Tiles;
use super::ship::SmallShip;
use super::tile::{MARGIN, TileId, TilePosition};
use crate::base::{INTERACTION_DISTANCE, Meter, Point, Rect, Result, Work, cluster_cells};

/// The limit on the number of escaped ships, since each new ship is checked against all the others.
const MAX_SHIPS: usize = 2048;

/// A tile with more live cells than this is not searched for ships.
const MAX_SEARCHED_TILE_CELLS: u32 = 64;

/// The extra cells by which the tile bounds grow on each side. This makes them grow less often, and
/// each growth means checking every ship.
const BOUNDS_SLACK: u64 = 12;

/// The fixed work of a search for ships.
const SEARCH_WORK: Work = 2_000;

/// The work that a search adds for each tile, for each cell that it examines, and for each pair of
/// ships that it compares.
const SEARCH_WORK_PER_TILE: Work = 12;
const SEARCH_WORK_PER_CELL: Work = 230;
const SEARCH_WORK_PER_PAIR: Work = 8;

/// The next search waits until the passes have done this many times the work of the last search.
const SEARCH_INTERVAL_RATIO: Work = 24;

/// The ships that have been removed from the tiles, and the state that decides when to remove or
/// return one.
#[derive(Default)]
pub(super) struct EscapedShips {
    ships: Vec<SmallShip>,
    /// The time in generations, from which each ship's position is computed. It runs only while
    /// there are ships.
    clock: i128,
    /// The time at which some ship nears the limits of `i64`, and all ships must be put back.
    return_time: i128,
    /// A box around every live cell in the tiles, or `None` if they have none. It is kept up to
    /// date only while there are ships.
    tile_bounds: Option<Rect>,
    /// The positions of the tiles that lie wholly inside `tile_bounds`.
    inner_tiles: Option<Rect>,
    /// Whether `tile_bounds` has grown since the ships were last checked against it.
    tile_bounds_grew: bool,
    /// The work that passes have done since the last search.
    work_since_search: Work,
    /// The work that the last search took.
    search_work: Work,
}

impl EscapedShips {
    /// Returns the live cells of all ships at the current time.
    pub(super) fn cells(&self) -> impl Iterator<Item = Point> {
        self.ships.iter().flat_map(|ship| ship.cells(self.clock))
    }

    pub(super) fn population(&self) -> u64 {
        self.ships.iter().map(|ship| ship.cells(self.clock).len() as u64).sum()
    }

    /// Advances the clock by up to `passes` passes of `stride` generations, but not beyond the time
    /// when the ships must be put back. Returns the number of passes skipped, or `None` if there
    /// are no ships and so no limit.
    pub(super) fn skip_passes(&mut self, passes: u128, stride: u32) -> Option<u128> {
        let max_passes = (self.return_time - self.clock).max(0) as u128 / u128::from(stride);
        if self.ships.is_empty() {
            return None;
        }
        let passes = passes.min(max_passes);
        self.clock += (passes * u128::from(stride)) as i128;
        Some(passes)
    }

    /// Grows the tile bounds, if necessary, to contain `cells`.
    pub(super) fn enclose(&mut self, cells: Rect) {
        let tile_bounds = Rect::bounding_box_of(self.tile_bounds.into_iter().chain([cells]));
        if std::mem::replace(&mut self.tile_bounds, tile_bounds) != tile_bounds {
            self.tile_bounds_grew = true;
            self.inner_tiles = tile_bounds.and_then(TilePosition::all_inside);
        }
    }

    /// Returns whether `cell` is a live cell of an escaped ship.
    pub(super) fn contains(&self, cell: Point) -> bool {
        // No ship is inside the tile bounds, unless they have grown since the ships were checked.
        let no_ship_is_near = !self.tile_bounds_grew
            && self.tile_bounds.is_some_and(|tile_bounds| tile_bounds.contains(cell));
        !no_ship_is_near && self.cells().any(|own| own == cell)
    }

    /// Returns `None` if there are no ships, and so the tile bounds are not maintained. Otherwise
    /// returns the tile bounds, which are themselves `None` if the tiles are empty.
    #[cfg(test)]
    pub(super) fn tile_bounds(&self) -> Option<Option<Rect>> {
        (!self.ships.is_empty()).then_some(self.tile_bounds)
    }

    pub(super) fn search_is_due(&self) -> bool {
        self.work_since_search >= SEARCH_INTERVAL_RATIO * self.search_work.max(SEARCH_WORK)
    }

    /// Removes and returns each of `ships` whose lead is less than `min_lead`. The tile bounds grow
    /// to contain each removed ship, which may bring further ships too near.
    fn extract_near_ships(&mut self, ships: &mut Vec<SmallShip>, min_lead: i128) -> Vec<SmallShip> {
        let mut near_ships = Vec::new();
        while let Some(tile_bounds) = self.tile_bounds
            && ships.iter().any(|ship| ship.lead(tile_bounds, self.clock) < min_lead)
        {
            // Take the nearest first, so that one scan removes a whole stream of ships.
            ships.sort_by_cached_key(|ship| ship.lead(tile_bounds, self.clock));
            near_ships.extend(ships.extract_if(.., |ship| {
                let is_near = self
                    .tile_bounds
                    .is_some_and(|grown_bounds| ship.lead(grown_bounds, self.clock) < min_lead);
                if is_near {
                    self.enclose_ship(ship);
                }
                is_near
            }));
        }
        near_ships
    }

    /// Grows the tile bounds to contain the current cells of `ship`.
    fn enclose_ship(&mut self, ship: &SmallShip) {
        if let Some(cells) = Rect::bounding_box_of(ship.cells(self.clock)) {
            self.enclose(cells);
        }
    }
}

impl Tiles {
    /// Records a pass that took `work`. Advances the ships' clock, and grows the tile bounds if the
    /// visited tiles' cells have spread beyond them.
    pub(super) fn record_pass(&mut self, work: Work) {
        self.escaped.work_since_search += work;
        if self.escaped.ships.is_empty() {
            return;
        }
        self.escaped.clock += i128::from(self.stride);
        for &(id, _) in &self.visiting {
            if !self.is_within_tile_bounds(id)
                && let Some(cells) = self.tile_map.bounds_of(id)
                && !self.escaped.tile_bounds.is_some_and(|bounds| bounds.contains_rect(cells))
            {
                self.escaped.enclose(cells.grown(BOUNDS_SLACK));
            }
        }
    }

    /// Puts back into the tiles each ship that other cells could touch during the next pass. Puts
    /// back all ships once any of them nears the limits of `i64`.
    pub(super) fn put_back_ships(&mut self) -> Result<()> {
        let must_return_all = self.escaped.clock >= self.escaped.return_time;
        if self.escaped.ships.is_empty() || !(must_return_all || self.escaped.tile_bounds_grew) {
            return Ok(());
        }
        let mut still_escaped = std::mem::take(&mut self.escaped.ships);
        let mut returning = if must_return_all {
            std::mem::take(&mut still_escaped)
        } else {
            self.escaped.extract_near_ships(&mut still_escaped, SmallShip::SAFE_LEAD)
        };
        let cells: Vec<Point> =
            returning.iter().flat_map(|ship| ship.cells(self.escaped.clock)).collect();
        let result = self.toggle_all(&cells);
        // After a failure the ships stay escaped, and `tile_bounds_grew` is set so that the next
        // call tries again.
        if result.is_err() {
            still_escaped.append(&mut returning);
        }
        self.escaped.ships = still_escaped;
        self.escaped.tile_bounds_grew = result.is_err();
        result
    }

    /// Finds the escaping ships in the tiles that the last pass visited, and removes them from the
    /// tiles. `odd` is whether the current generation is odd.
    pub(super) fn take_out_ships(&mut self, odd: bool, meter: &mut Meter<'_>) -> Result<()> {
        // A failed search leaves the tile bounds incomplete, so make them cover everything. That
        // puts every ship back.
        self.search_for_ships(odd, meter).inspect_err(|_| self.escaped.enclose(Rect::ALL))
    }

    /// Does the work of [`take_out_ships`](Self::take_out_ships), but may leave the tile bounds too
    /// small on failure.
    fn search_for_ships(&mut self, odd: bool, meter: &mut Meter<'_>) -> Result<()> {
        let mut candidate_cells = self.reset_tile_bounds();
        candidate_cells.sort_unstable();
        let mut work = SEARCH_WORK
            + SEARCH_WORK_PER_TILE * self.tile_map.len() as Work
            + SEARCH_WORK_PER_CELL * candidate_cells.len() as Work;
        // Split the cells into clusters. Each is either a ship or must be inside the tile bounds.
        let mut ships = Vec::new();
        for cells in
            cluster_cells(&candidate_cells, INTERACTION_DISTANCE, meter)?.groups(candidate_cells)
        {
            match SmallShip::recognize(&cells, self.escaped.clock, &self.program, self.isa, odd) {
                Some(ship) => ships.push(ship),
                None => {
                    if let Some(bounds) = Rect::bounding_box_of(cells) {
                        self.escaped.enclose(bounds);
                    }
                }
            }
        }
        let escaped = &mut self.escaped;
        // A sleeping tile cycles through its earlier contents, in `past`, without being visited. So
        // the bounds must allow now for how far those can reach, which is `MARGIN` cells for each
        // pass.
        let sleeping_spread = u64::from(MARGIN) * self.tile_map.past.len() as u64;
        // The slack term keeps a ship from being put back as soon as the tile bounds next grow.
        let min_lead =
            SmallShip::SAFE_LEAD + i128::from(sleeping_spread) + 2 * i128::from(BOUNDS_SLACK);
        // The ships that are too near are dropped from the list, and so stay in the tiles.
        escaped.extract_near_ships(&mut ships, min_lead);
        // A ship escapes only if it can never meet another escaped ship.
        let mut escaping: Vec<SmallShip> = Vec::new();
        for ship in ships {
            let ship_count = escaped.ships.len() + escaping.len();
            let may_meet = |other| ship.may_meet(other, escaped.clock);
            if ship_count >= MAX_SHIPS || escaped.ships.iter().chain(&escaping).any(may_meet) {
                escaped.enclose_ship(&ship);
            } else {
                escaping.push(ship);
            }
            work += SEARCH_WORK_PER_PAIR * ship_count as Work;
        }
        // That loop may have grown the tile bounds, so check the leads again.
        escaped.extract_near_ships(&mut escaping, min_lead);
        if let Some(bounds) = escaped.tile_bounds {
            escaped.enclose(bounds.grown(sleeping_spread));
        }
        escaped.work_since_search = 0;
        escaped.search_work = work;
        // The ships that escaped earlier have not been checked against the new tile bounds.
        escaped.tile_bounds_grew = true;
        meter.record_spent(work);

        let cells: Vec<Point> =
            escaping.iter().flat_map(|ship| ship.cells(escaped.clock)).collect();
        // These cells are alive in the tiles, so flipping them removes the ships.
        self.toggle_all(&cells)?;
        self.escaped.ships.append(&mut escaping);
        // With no ships, `return_time` has no effect, so 0 will do.
        self.escaped.return_time =
            self.escaped.ships.iter().map(SmallShip::last_time).min().unwrap_or(0);
        Ok(())
    }

    /// Resets the tile bounds to a box around the tiles that are not searched for ships: those that
    /// are asleep or have too many cells. Returns the live cells of the other tiles, except tiles
    /// that lie wholly inside that box.
    fn reset_tile_bounds(&mut self) -> Vec<Point> {
        self.escaped.tile_bounds = None;
        self.escaped.inner_tiles = None;
        let mut visited = self.visiting.iter().map(|&(id, _)| id).peekable();
        let mut to_search: Vec<TileId> = Vec::new();
        for id in self.tile_map.ids() {
            // Both lists are in order of id, so only the next visited tile can match.
            let is_awake = visited.next_if_eq(&id).is_some();
            if self.is_within_tile_bounds(id) {
                continue;
            }
            if is_awake
                && self.tile_map.current[id as usize].population() <= MAX_SEARCHED_TILE_CELLS
            {
                to_search.push(id);
            } else if let Some(cells) = self.tile_map.bounds_of(id) {
                self.escaped.enclose(cells);
            }
        }
        to_search
            .into_iter()
            .filter(|&id| !self.is_within_tile_bounds(id))
            .flat_map(|id| self.tile_map.cells_of(id))
            .collect()
    }

    /// Returns whether a tile lies wholly inside the tile bounds.
    fn is_within_tile_bounds(&self, id: TileId) -> bool {
        self.escaped
            .inner_tiles
            .is_some_and(|inner| inner.contains(self.tile_map.positions[id as usize]))
    }
}
