//! Ships that have left everything else behind, and so need no tiles.
//!
//! A lone glider keeps two tiles awake for ever, so the ships that a soup throws off soon cost
//! more than the soup. A ship is taken out of the tiles when it is outside a box around all their
//! other cells, is leaving it, and can meet no other escaped ship. If the box ever gains on it, it
//! is put back before they can touch.

use super::Tiles;
use super::ship::Ship;
use super::tile::{MARGIN, TileId, TilePlace};
use crate::base::{Meter, Point, REACH, Rect, Result, Work, connect};

/// Every pair of ships must be checked, so there is a limit.
const MOST_SHIPS: usize = 2048;

/// A tile with more cells than this is not searched for ships.
const MOST_CELLS: u32 = 64;

/// The tiles' bounds grow by this much more than they must, since every ship is then checked.
const SLACK: u64 = 12;

/// The least that a search costs.
const SEARCH_WORK: Work = 2_000;

/// The steps do this many times the work of a search before the next.
const WORK_PER_SEARCH: Work = 24;

#[derive(Default)]
pub(super) struct EscapedShips {
    ships: Vec<Ship>,
    /// The generations for which there have been ships.
    clock: i128,
    /// The time at which some ship must be put back, if there are any.
    last_time: i128,
    /// While there are ships: around every cell of the tiles, if they have any.
    tile_bounds: Option<Rect>,
    /// The places of tiles that lie wholly inside them.
    inner_tiles: Option<Rect>,
    /// Whether they have grown since the ships were last checked against them.
    tile_bounds_grew: bool,
    /// The work that the steps have done since the last search, and what that search cost.
    work_since_search: Work,
    search_work: Work,
}

impl EscapedShips {
    pub(super) fn cells(&self) -> impl Iterator<Item = Point> {
        self.ships.iter().flat_map(|ship| ship.cells(self.clock))
    }

    pub(super) fn population(&self) -> u64 {
        self.ships.iter().map(|ship| ship.cells(self.clock).len() as u64).sum()
    }

    /// Lets up to `steps` steps pass, but not beyond the time when a ship must be put back.
    /// Returns how many did, if there are ships to limit them.
    pub(super) fn pass_steps(&mut self, steps: u128, stride: u32) -> Option<u128> {
        let left = (self.last_time - self.clock).max(0) as u128 / u128::from(stride);
        let steps = (!self.ships.is_empty()).then_some(steps.min(left))?;
        self.clock += (steps * u128::from(stride)) as i128;
        Some(steps)
    }

    /// Makes sure that the tiles' bounds hold `cells`.
    pub(super) fn enclose(&mut self, cells: Rect) {
        let tile_bounds = Rect::around(self.tile_bounds.into_iter().chain([cells]));
        if std::mem::replace(&mut self.tile_bounds, tile_bounds) != tile_bounds {
            (self.tile_bounds_grew, self.inner_tiles) =
                (true, tile_bounds.and_then(TilePlace::all_inside));
        }
    }

    pub(super) fn contains(&self, cell: Point) -> bool {
        let no_ship_is_near = !self.tile_bounds_grew
            && self.tile_bounds.is_some_and(|tile_bounds| tile_bounds.contains(cell));
        !no_ship_is_near && self.cells().any(|own| own == cell)
    }

    /// While there are ships: a box that holds every cell of the tiles, if they have any.
    #[cfg(test)]
    pub(super) fn tile_bounds(&self) -> Option<Option<Rect>> {
        (!self.ships.is_empty()).then_some(self.tile_bounds)
    }

    pub(super) fn search_is_due(&self) -> bool {
        self.work_since_search >= WORK_PER_SEARCH * self.search_work.max(SEARCH_WORK)
    }

    /// Takes from `ships` each whose lead over the tiles' bounds is less than `lead`. Each widens
    /// those bounds, which may so reach the next.
    fn hold_back(&mut self, ships: &mut Vec<Ship>, lead: i128) -> Vec<Ship> {
        let mut held = Vec::new();
        while let Some(tile_bounds) = self.tile_bounds.filter(|&tile_bounds| {
            ships.iter().any(|ship| ship.lead(tile_bounds, self.clock) < lead)
        }) {
            // Nearest first, so that one pass takes a whole stream.
            ships.sort_by_cached_key(|ship| ship.lead(tile_bounds, self.clock));
            held.extend(ships.extract_if(.., |ship| {
                let is_near = self
                    .tile_bounds
                    .is_some_and(|tile_bounds| ship.lead(tile_bounds, self.clock) < lead);
                if is_near {
                    self.enclose_ship(ship);
                }
                is_near
            }));
        }
        held
    }

    fn enclose_ship(&mut self, ship: &Ship) {
        Rect::around(ship.cells(self.clock)).into_iter().for_each(|cells| self.enclose(cells));
    }
}

impl Tiles {
    /// Notes that a step was taken, in which the visited tiles' cells may have spread.
    pub(super) fn note_step(&mut self, work: Work) {
        self.escaped.work_since_search += work;
        if self.escaped.ships.is_empty() {
            return;
        }
        self.escaped.clock += i128::from(self.stride);
        for &(id, _) in &self.visiting {
            if !self.is_within_tile_bounds(id)
                && let Some(cells) = self.atlas.bounds_of(id)
                && !self.escaped.tile_bounds.is_some_and(|bounds| bounds.contains_rect(cells))
            {
                self.escaped.enclose(cells.grown(SLACK));
            }
        }
    }

    /// Puts back the ships that the next step could bring into contact, or all near the end of `i64`.
    pub(super) fn put_back_ships(&mut self) -> Result<()> {
        let all = self.escaped.clock >= self.escaped.last_time;
        if self.escaped.ships.is_empty() || !(all || self.escaped.tile_bounds_grew) {
            return Ok(());
        }
        let mut away = std::mem::take(&mut self.escaped.ships);
        let mut returning = if all {
            std::mem::take(&mut away)
        } else {
            self.escaped.hold_back(&mut away, Ship::SAFE_LEAD)
        };
        let cells: Vec<Point> =
            returning.iter().flat_map(|ship| ship.cells(self.escaped.clock)).collect();
        let returned = self.toggle_all(&cells);
        if returned.is_err() {
            away.append(&mut returning);
        }
        (self.escaped.ships, self.escaped.tile_bounds_grew) = (away, returned.is_err());
        returned
    }

    /// Takes out the ships that are leaving, among the tiles last visited.
    pub(super) fn take_out_ships(&mut self, odd: bool, meter: &mut Meter<'_>) -> Result<()> {
        // Until the search is done, the bounds cannot be trusted.
        self.search_for_ships(odd, meter).inspect_err(|_| self.escaped.enclose(Rect::ALL))
    }

    fn search_for_ships(&mut self, odd: bool, meter: &mut Meter<'_>) -> Result<()> {
        let mut loose = self.redraw_tile_bounds();
        loose.sort_unstable();
        let mut work = SEARCH_WORK + 12 * self.atlas.len() as Work + 230 * loose.len() as Work;
        let mut ships = Vec::new();
        for cells in connect(&loose, REACH, meter)?.groups(loose) {
            match Ship::recognize(&cells, self.escaped.clock, &self.program, self.isa, odd) {
                Some(ship) => ships.push(ship),
                None => {
                    Rect::around(cells).into_iter().for_each(|cells| self.escaped.enclose(cells))
                }
            }
        }
        let escaped = &mut self.escaped;
        // A sleeping tile is not visited, so its other phases must be enclosed now.
        let sleepers_reach = u64::from(MARGIN) * self.atlas.past.len() as u64;
        let lead = Ship::SAFE_LEAD + i128::from(sleepers_reach) + 2 * i128::from(SLACK);
        escaped.hold_back(&mut ships, lead);
        let mut cleared: Vec<Ship> = Vec::new();
        for ship in ships {
            let others = escaped.ships.len() + cleared.len();
            if others >= MOST_SHIPS
                || escaped
                    .ships
                    .iter()
                    .chain(&cleared)
                    .any(|other| ship.may_meet(other, escaped.clock))
            {
                escaped.enclose_ship(&ship);
            } else {
                cleared.push(ship);
            }
            work += 8 * others as Work;
        }
        escaped.hold_back(&mut cleared, lead);
        escaped.tile_bounds.into_iter().for_each(|it| escaped.enclose(it.grown(sleepers_reach)));
        (escaped.work_since_search, escaped.search_work, escaped.tile_bounds_grew) =
            (0, work, true);
        meter.count(work);

        let cells: Vec<Point> = cleared.iter().flat_map(|ship| ship.cells(escaped.clock)).collect();
        self.toggle_all(&cells)?;
        self.escaped.ships.append(&mut cleared);
        self.escaped.last_time = self.escaped.ships.iter().map(Ship::last_time).min().unwrap_or(0);
        Ok(())
    }

    /// Draws the bounds around every tile that is asleep or crowded, and returns the cells of the
    /// other tiles that reach outside them.
    fn redraw_tile_bounds(&mut self) -> Vec<Point> {
        (self.escaped.tile_bounds, self.escaped.inner_tiles) = (None, None);
        let mut visited = self.visiting.iter().map(|&(id, _)| id).peekable();
        let mut sparse: Vec<TileId> = Vec::new();
        for id in self.atlas.ids() {
            let is_awake = visited.next_if_eq(&id).is_some();
            if self.is_within_tile_bounds(id) {
                continue;
            }
            if is_awake && self.atlas.now[id as usize].population() <= MOST_CELLS {
                sparse.push(id);
            } else if let Some(cells) = self.atlas.bounds_of(id) {
                self.escaped.enclose(cells);
            }
        }
        sparse
            .into_iter()
            .filter(|&id| !self.is_within_tile_bounds(id))
            .flat_map(|id| self.atlas.cells_of(id))
            .collect()
    }

    fn is_within_tile_bounds(&self, id: TileId) -> bool {
        self.escaped.inner_tiles.is_some_and(|inner| inner.contains(self.atlas.places[id as usize]))
    }
}
