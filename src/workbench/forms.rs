//! The forms in which a pattern may be recognized, and whether one pattern is a form of another.

use super::seams::Seams;
use super::{Placement, Workbench, off_grid};
use crate::analysis::Identity;
use crate::base::{Coordinate, Error, ErrorKind, Orientation, Result};
use crate::pattern::Pattern;

/// How a pattern may differ and still be recognized. By default it may not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Leeway {
    position: bool,
    orientation: bool,
    pub(super) phase: bool,
    pub(super) surroundings: bool,
}

impl Leeway {
    /// None at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// It may be anywhere, as it always may in a search.
    pub fn any_position(self) -> Self {
        Self { position: true, ..self }
    }

    /// It may be turned or flipped, and anywhere.
    pub fn any_orientation(self) -> Self {
        Self { orientation: true, ..self.any_position() }
    }

    /// It may be in any of its phases, and anywhere. It must be an object.
    pub fn any_phase(self) -> Self {
        Self { phase: true, ..self.any_position() }
    }

    /// In a search, the cells around its own need not be dead.
    pub fn any_surroundings(self) -> Self {
        Self { surroundings: true, ..self }
    }
}

/// A pattern, placed so that its occupied bounds start at (0, 0) on the open plane.
pub(super) struct Form {
    pub(super) placement: Placement,
    pub(super) cells: Pattern,
}

impl Workbench {
    /// A way to [`place`](Self::place) `first` that gives the cells of `second`, if `leeway` allows one.
    /// Generations are not compared, and states are. Under History and Super, only the live cells are
    /// compared if any phase will do, or if one of the two is under the two-state rule.
    ///
    /// On a torus the move may carry cells across the joined edges, which [`place`](Self::place) does not do.
    ///
    /// # Errors
    /// If their rules or grids differ, a limit is passed or the budget runs out; or if other phases must be
    /// tried, and `first` is not found to repeat. Also if the two could be the same only across a shifted,
    /// reversed or spherical join, or by a quarter turn across the join of a torus that is not square.
    pub fn compare(
        &self,
        first: &Pattern,
        second: &Pattern,
        leeway: Leeway,
    ) -> Result<Option<Placement>> {
        let in_step = second.with_generation(first.generation());
        first.common_rule(if leeway.phase { &in_step } else { second })?;
        let ignores_markings =
            leeway.phase || first.rule().is_two_state() || second.rule().is_two_state();
        let compared = |pattern: &Pattern| match ignores_markings {
            true => pattern.live_part("compared by its live cells"),
            false => Ok(pattern.clone()),
        };
        let (first, second) = (&compared(first)?, &compared(second)?);
        let can_move = leeway.position && !first.occupied().is_empty();
        let Some(bounds) = second.occupied_bounds().filter(|_| can_move) else {
            return Ok(first.has_same_cells(second).then(Placement::new));
        };
        let bench = self.started();
        let target = off_grid(second)?.moved_to_origin(&bench.allowance())?;
        let mut seams = Seams::new(*second.rule().grid(), &target);
        let found = bench.search_forms(first, &target, leeway, |Form { placement, cells }| {
            let shift = match cells.has_same_cells(&target) {
                true => Some([0, 0]),
                false => seams.shift_from(&cells, placement.orientation(), &bench.allowance())?,
            };
            let (dx, dy) = placement.offset();
            Ok(shift.map(|[x, y]| {
                placement.moved(
                    &dx + &bounds.x + Coordinate::from(x),
                    &dy + &bounds.y + Coordinate::from(y),
                )
            }))
        })?;
        if found.is_none() && seams.may_hide_match() {
            let cause = format!(
                "the two may be the same across the joined edges of {}, which cannot be checked; to compare \
                 the cells as they lie, use the rule without its grid",
                second.rule()
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        Ok(found)
    }

    /// Shows `judge` each form of `pattern` whose background is that of `beside`, until it gives something.
    pub(super) fn search_forms<T>(
        &self,
        pattern: &Pattern,
        beside: &Pattern,
        leeway: Leeway,
        mut judge: impl FnMut(Form) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let allowance = &self.allowance();
        let orientations = &Orientation::ALL[..if leeway.orientation { 8 } else { 1 }];
        if !leeway.phase {
            off_grid(pattern)?.common_rule(beside)?;
        }
        let (mut now, mut period) = (pattern.clone(), 1);
        for phase in 0.. {
            let is_in_step = off_grid(&now)?.common_rule(beside).is_ok();
            for &orientation in orientations.iter().filter(|_| is_in_step) {
                allowance.poll(0)?;
                let turned = off_grid(&now)?.oriented(orientation, allowance)?;
                let Some(bounds) = turned.occupied_bounds() else { continue };
                let placement = Placement::new()
                    .advanced(phase)
                    .oriented(orientation)
                    .moved(-bounds.x, -bounds.y);
                if let found @ Some(_) =
                    judge(Form { placement, cells: turned.moved_to_origin(allowance)? })?
                {
                    return Ok(found);
                }
            }
            if phase == 0 && leeway.phase {
                period = self.period_of(pattern)?;
            }
            if phase as u64 + 1 == period {
                break;
            }
            now = self.advance(&now, 1)?;
        }
        Ok(None)
    }

    /// The time after which the cells and the background are both as they were.
    fn period_of(&self, pattern: &Pattern) -> Result<u64> {
        match self.analyzer().identify(pattern)? {
            Identity::Periodic(object) if pattern.rule().flashes() => {
                Ok(object.period() << (object.period() % 2))
            }
            Identity::Periodic(object) => Ok(object.period()),
            other => Err(Error::new(
                ErrorKind::Invalid,
                format!("only a pattern that repeats has phases: {other}"),
            )),
        }
    }
}
