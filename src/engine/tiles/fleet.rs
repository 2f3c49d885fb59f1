//! Ships that have left everything else behind, and so need no tiles.
//!
//! A lone glider keeps two tiles awake for ever, so the ships that a soup throws off soon cost
//! more than the soup. A ship is launched from the tiles when it is outside a box around all their
//! other cells, is leaving it, and can meet no other launched ship. If the box ever gains on it,
//! it lands again before they can touch.

use super::Tiles;
use super::ship::Ship;
use super::tile::{MARGIN, TileId};
use crate::budget::{Meter, Work};
use crate::error::Result;
use crate::geometry::{Point, Rect};
use crate::hash::HashSet;

/// Every pair of ships must be checked, so there is a limit.
const MOST_SHIPS: usize = 2048;

/// A tile with more cells than this is not searched for ships.
const MOST_CELLS: u32 = 48;

/// A ship is launched with room for the harbor to grow by a margin, and a little more, so that it
/// does not land at once.
const LAUNCHING_LEAD: i128 = Ship::SAFE_LEAD + MARGIN as i128 + 4;

/// The least that a search costs.
const SEARCH_WORK: Work = 2_000;

/// The steps do this many times the work of a search before the next.
const WORK_PER_SEARCH: Work = 24;

#[derive(Default)]
pub(super) struct Fleet {
    ships: Vec<Ship>,
    /// The generations for which there have been ships.
    clock: i128,
    /// The time at which some ship must land, if there are any.
    last_time: i128,
    /// While there are ships: around every cell of the tiles, if they have any.
    harbor: Option<Rect>,
    /// Whether it has grown since the ships were last checked against it.
    harbor_grew: bool,
    /// The work that the steps have done since the last search, and what that search cost.
    work_since_search: Work,
    search_work: Work,
}

impl Fleet {
    pub(super) fn cells(&self) -> impl Iterator<Item = Point> {
        self.ships.iter().flat_map(|ship| ship.cells(self.clock))
    }

    pub(super) fn population(&self) -> u64 {
        self.ships.iter().map(|ship| ship.cells(self.clock).len() as u64).sum()
    }

    /// Lets up to `steps` steps pass, but not beyond the time when a ship must land. Returns how
    /// many did, if there are ships to limit them.
    pub(super) fn sail(&mut self, steps: u128, stride: u32) -> Option<u128> {
        let left = (self.last_time - self.clock).max(0) as u128 / u128::from(stride);
        let steps = (!self.ships.is_empty()).then_some(steps.min(left))?;
        self.clock += (steps * u128::from(stride)) as i128;
        Some(steps)
    }

    /// Makes sure that the harbor holds `cells`.
    pub(super) fn shelter(&mut self, cells: Rect) {
        let harbor = Rect::around(self.harbor.into_iter().chain([cells]));
        self.harbor_grew |= std::mem::replace(&mut self.harbor, harbor) != harbor;
    }

    pub(super) fn contains(&self, cell: Point) -> bool {
        let no_ship_is_near =
            !self.harbor_grew && self.harbor.is_some_and(|harbor| harbor.contains(cell));
        !no_ship_is_near && self.cells().any(|own| own == cell)
    }

    pub(super) fn search_is_due(&self) -> bool {
        self.work_since_search >= WORK_PER_SEARCH * self.search_work.max(SEARCH_WORK)
    }

    /// Takes from `ships` each whose lead over the harbor is less than `lead`. Each joins the
    /// harbor, which may so reach the next.
    fn hold_back(&mut self, ships: &mut Vec<Ship>, lead: i128) -> Vec<Ship> {
        let mut held = Vec::new();
        while let Some(harbor) = self
            .harbor
            .filter(|&harbor| ships.iter().any(|ship| ship.lead(harbor, self.clock) < lead))
        {
            // Nearest first, so that one pass takes a whole stream.
            ships.sort_by_cached_key(|ship| ship.lead(harbor, self.clock));
            held.extend(ships.extract_if(.., |ship| {
                let is_near =
                    self.harbor.is_some_and(|harbor| ship.lead(harbor, self.clock) < lead);
                if is_near {
                    self.shelter_ship(ship);
                }
                is_near
            }));
        }
        held
    }

    fn shelter_ship(&mut self, ship: &Ship) {
        Rect::around(ship.cells(self.clock)).into_iter().for_each(|cells| self.shelter(cells));
    }
}

impl Tiles {
    /// Notes that a step was taken, in which the visited tiles' cells may have spread.
    pub(super) fn sail_one_step(&mut self, work: Work) {
        self.fleet.work_since_search += work;
        if self.fleet.ships.is_empty() {
            return;
        }
        self.fleet.clock += i128::from(self.stride);
        for &id in &self.visiting {
            if !self.is_in_harbor(id) {
                self.atlas.bounds_of(id).into_iter().for_each(|cells| self.fleet.shelter(cells));
            }
        }
    }

    /// Lands the ships that the next step could bring into contact, or all near the end of `i64`.
    pub(super) fn land_ships(&mut self) -> Result<()> {
        let all = self.fleet.clock >= self.fleet.last_time;
        if self.fleet.ships.is_empty() || !(all || self.fleet.harbor_grew) {
            return Ok(());
        }
        let mut sailing = std::mem::take(&mut self.fleet.ships);
        let mut landing = if all {
            std::mem::take(&mut sailing)
        } else {
            self.fleet.hold_back(&mut sailing, Ship::SAFE_LEAD)
        };
        let cells: Vec<Point> =
            landing.iter().flat_map(|ship| ship.cells(self.fleet.clock)).collect();
        let landed = self.toggle_all(&cells);
        if landed.is_err() {
            sailing.append(&mut landing);
        }
        (self.fleet.ships, self.fleet.harbor_grew) = (sailing, landed.is_err());
        landed
    }

    /// Launches the ships that are leaving, among the tiles last visited.
    pub(super) fn launch_ships(&mut self, odd: bool, meter: &mut Meter<'_>) -> Result<()> {
        let loose = self.survey_harbor();
        let mut work = SEARCH_WORK + 12 * self.atlas.len() as Work + 250 * loose.len() as Work;
        let mut ships = Vec::new();
        for cells in clusters(loose) {
            match Ship::recognize(&cells, self.fleet.clock, &self.program, self.isa, odd) {
                Some(ship) => ships.push(ship),
                None => Rect::around(cells).into_iter().for_each(|cells| self.fleet.shelter(cells)),
            }
        }
        let fleet = &mut self.fleet;
        fleet.hold_back(&mut ships, LAUNCHING_LEAD);
        let mut cleared: Vec<Ship> = Vec::new();
        for ship in ships {
            let others = fleet.ships.len() + cleared.len();
            if others >= MOST_SHIPS
                || fleet.ships.iter().chain(&cleared).any(|other| ship.may_meet(other, fleet.clock))
            {
                fleet.shelter_ship(&ship);
            } else {
                cleared.push(ship);
            }
            work += 8 * others as Work;
        }
        fleet.hold_back(&mut cleared, LAUNCHING_LEAD);
        // A sleeping tile is not visited, so its other phase must be sheltered now.
        fleet.harbor = fleet.harbor.map(|harbor| harbor.grown(MARGIN.into()));
        (fleet.work_since_search, fleet.search_work, fleet.harbor_grew) = (0, work, true);
        meter.count(work);

        let cells: Vec<Point> = cleared.iter().flat_map(|ship| ship.cells(fleet.clock)).collect();
        // Until the cells are out of the tiles, the harbor must be taken to hold them.
        self.toggle_all(&cells).inspect_err(|_| self.fleet.shelter(Rect::ALL))?;
        self.fleet.ships.append(&mut cleared);
        self.fleet.last_time = self.fleet.ships.iter().map(Ship::last_time).min().unwrap_or(0);
        Ok(())
    }

    /// Draws the harbor around every tile that is asleep or crowded, and returns the cells of the
    /// other tiles that reach outside it.
    fn survey_harbor(&mut self) -> HashSet<Point> {
        self.fleet.harbor = None;
        let mut visited = self.visiting.iter().copied().peekable();
        let mut sparse: Vec<TileId> = Vec::new();
        for id in self.atlas.ids() {
            let is_awake = visited.next_if_eq(&id).is_some();
            if self.is_in_harbor(id) {
                continue;
            }
            if is_awake && self.atlas.now[id as usize].population() <= MOST_CELLS {
                sparse.push(id);
            } else if let Some(cells) = self.atlas.bounds_of(id) {
                self.fleet.shelter(cells);
            }
        }
        sparse
            .into_iter()
            .filter(|&id| !self.is_in_harbor(id))
            .flat_map(|id| self.atlas.cells_of(id))
            .collect()
    }

    fn is_in_harbor(&self, id: TileId) -> bool {
        self.fleet.harbor.is_some_and(|harbor| self.atlas.places[id as usize].is_inside(harbor))
    }
}

/// Splits cells into groups, no two of which have a neighbor in common.
fn clusters(mut cells: HashSet<Point>) -> Vec<Vec<Point>> {
    let seeds: Vec<Point> = cells.iter().copied().collect();
    let mut clusters = Vec::new();
    for seed in seeds {
        let mut cluster = Vec::from_iter(cells.take(&seed));
        let mut done = 0;
        while let Some(&cell) = cluster.get(done) {
            let near = Rect::from_corners((-2, -2), (2, 2))
                .points()
                .filter_map(|step| cell.checked_add(step.x, step.y));
            cluster.extend(near.filter(|cell| cells.remove(cell)));
            done += 1;
        }
        clusters.extend((done > 0).then_some(cluster));
    }
    clusters
}
