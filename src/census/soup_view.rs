//! Gives the classifier one way to read a running soup, wherever that soup is.
//!
//! A soup normally runs on a fixed-size board, with its escaped ships tracked separately. If it
//! outgrows the board, it runs in a [`Universe`]. The parent module defines these terms.

use super::clusters::Clusters;
use super::escaped_ships::OffBoardShips;
use crate::analysis::cell_list::Time;
use crate::analysis::settings::AnalysisSettings;
use crate::base::{Meter, Point, Result};
use crate::census::boards::{Outline, SoupBoards};
use crate::universe::Universe;

/// Read access to the current generation of a soup.
pub(super) trait SoupView {
    /// Returns the number of live cells, including those of escaped ships.
    fn population(&self) -> u64;

    /// Returns whether the cells, apart from escaped ships, are already known to repeat.
    fn is_asleep(&self) -> bool;

    /// Returns the live cells in reading order.
    fn cells(&self, meter: &mut Meter) -> Result<Vec<Point>>;

    /// Splits the live cells into clusters, and adds those to `clusters`.
    fn add_to(&self, clusters: &mut Clusters, meter: &mut Meter) -> Result<()>;
}

/// A soup on a board, together with its escaped ships.
pub(super) struct BoardSoup<'a> {
    pub(super) boards: &'a SoupBoards,
    /// The index of the soup's board in `boards`.
    pub(super) board: usize,
    /// The population and the rough extent of the cells on the board.
    pub(super) outline: &'a Outline,
    pub(super) escaped_ships: &'a OffBoardShips,
    /// The generations that the soup has run, which determine where its escaped ships are.
    pub(super) time: Time,
}

impl SoupView for BoardSoup<'_> {
    fn population(&self) -> u64 {
        self.outline.population + self.escaped_ships.population_at(self.time)
    }

    fn is_asleep(&self) -> bool {
        self.boards.is_asleep(self.board)
    }

    fn cells(&self, meter: &mut Meter) -> Result<Vec<Point>> {
        let mut cells = self
            .outline
            .bounds()
            .map_or(Vec::new(), |bounds| self.boards.cells(self.board, bounds));
        cells.extend(self.escaped_ships.cells_at(self.time).flatten());
        meter.sort_by_key(&mut cells, &|&cell| cell)?;
        Ok(cells)
    }

    fn add_to(&self, clusters: &mut Clusters, meter: &mut Meter) -> Result<()> {
        if let Some(bounds) = self.outline.bounds() {
            clusters.add_board(self.boards, self.board, bounds, meter)?;
        }
        for ship in self.escaped_ships.cells_at(self.time) {
            clusters.add_one(&ship);
        }
        Ok(())
    }
}

/// A soup that runs in a universe, usually because it has outgrown its board.
pub(super) struct UniverseSoup<'a> {
    pub(super) universe: Universe,
    pub(super) settings: &'a AnalysisSettings,
}

impl SoupView for UniverseSoup<'_> {
    fn population(&self) -> u64 {
        self.universe.population().saturating_u64()
    }

    fn is_asleep(&self) -> bool {
        false
    }

    fn cells(&self, meter: &mut Meter) -> Result<Vec<Point>> {
        self.settings.list_cells(&self.settings.snapshot(&self.universe)?, meter)
    }

    fn add_to(&self, clusters: &mut Clusters, meter: &mut Meter) -> Result<()> {
        clusters.add_all(self.cells(meter)?, meter)
    }
}
