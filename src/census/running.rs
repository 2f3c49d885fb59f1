//! The two places where a soup may run, as a judge sees them.

use super::clusters::Clusters;
use super::escapees::Escapees;
use crate::analysis::cell_list::Time;
use crate::analysis::settings::Settings;
use crate::base::{Meter, Point, Result};
use crate::census::pens::{Outline, Pens};
use crate::universe::Universe;

/// A soup's cells as they are now.
pub(super) trait Running {
    fn population(&self) -> u64;

    /// Whether they are known to repeat, apart from ships.
    fn is_asleep(&self) -> bool;

    /// In reading order.
    fn cells(&self, meter: &mut Meter) -> Result<Vec<Point>>;

    fn add_to(&self, clusters: &mut Clusters, meter: &mut Meter) -> Result<()>;
}

/// A soup in its pen.
pub(super) struct Penned<'a> {
    pub(super) pens: &'a Pens,
    pub(super) pen: usize,
    pub(super) outline: &'a Outline,
    pub(super) escapees: &'a Escapees,
    pub(super) time: Time,
}

impl Running for Penned<'_> {
    fn population(&self) -> u64 {
        self.outline.population + self.escapees.population_at(self.time)
    }

    fn is_asleep(&self) -> bool {
        self.pens.is_asleep(self.pen)
    }

    fn cells(&self, meter: &mut Meter) -> Result<Vec<Point>> {
        let mut cells =
            self.outline.bounds().map_or(Vec::new(), |bounds| self.pens.cells(self.pen, bounds));
        cells.extend(self.escapees.cells_at(self.time).flatten());
        meter.sort_by_key(&mut cells, &|&cell| cell).map(|()| cells)
    }

    fn add_to(&self, clusters: &mut Clusters, meter: &mut Meter) -> Result<()> {
        if let Some(bounds) = self.outline.bounds() {
            clusters.add_pen(self.pens, self.pen, bounds, meter)?;
        }
        self.escapees.cells_at(self.time).for_each(|ship| clusters.add_one(&ship));
        Ok(())
    }
}

/// A soup that has outgrown its pen.
pub(super) struct Loose<'a> {
    pub(super) universe: Universe,
    pub(super) settings: &'a Settings,
}

impl Running for Loose<'_> {
    fn population(&self) -> u64 {
        self.universe.population().saturating_u64()
    }

    fn is_asleep(&self) -> bool {
        false
    }

    fn cells(&self, meter: &mut Meter) -> Result<Vec<Point>> {
        self.settings.list(&self.settings.snapshot(&self.universe)?, meter)
    }

    fn add_to(&self, clusters: &mut Clusters, meter: &mut Meter) -> Result<()> {
        clusters.add_all(self.cells(meter)?, meter)
    }
}
