//! Lists the variants of a pattern, and compares two patterns.
//!
//! A *variant* is the pattern in one phase and one orientation. A [`Leeway`] says which variants
//! count as the same pattern, both in a comparison and in a search. A cell is *occupied* if it is
//! not in state 0. A *join* is a pair of a grid's edges that are glued together, as on a torus.
//!
//! The *background* is the state of the empty space around a pattern. Under a B0 rule (birth with
//! no live neighbors), it may be alive in every other generation.

use super::joins::JoinMatcher;
use super::{Placement, Workbench, check_budget, on_plane};
use crate::analysis::Identity;
use crate::base::{Coordinate, Error, ErrorKind, Orientation, Result};
use crate::pattern::Pattern;

/// The ways in which a pattern may differ and still count as a match. By default there are none.
///
/// ```
/// use sparselife::Pattern;
/// use sparselife::workbench::{Leeway, Workbench};
///
/// let bench = Workbench::new();
/// let horizontal: Pattern = "3o!".parse()?;
/// let vertical: Pattern = "o$o$o!".parse()?;
/// assert!(bench.compare(&horizontal, &vertical, Leeway::new().any_position())?.is_none());
/// assert!(bench.compare(&horizontal, &vertical, Leeway::new().any_orientation())?.is_some());
/// assert!(bench.compare(&horizontal, &vertical, Leeway::new().any_phase())?.is_some());
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Leeway {
    position: bool,
    orientation: bool,
    pub(super) phase: bool,
    pub(super) surroundings: bool,
}

impl Leeway {
    /// Creates a leeway that allows no differences.
    pub fn new() -> Self {
        Self::default()
    }

    /// Allows any position. A search always allows this.
    pub fn any_position(self) -> Self {
        Self { position: true, ..self }
    }

    /// Allows any rotation or flip, and any position.
    pub fn any_orientation(self) -> Self {
        Self { orientation: true, ..self.any_position() }
    }

    /// Allows any phase, and any position. The pattern must be a still life, an oscillator or a
    /// spaceship.
    pub fn any_phase(self) -> Self {
        Self { phase: true, ..self.any_position() }
    }

    /// Allows live cells to touch a match in a search. By default the cells around it must be dead.
    pub fn any_surroundings(self) -> Self {
        Self { surroundings: true, ..self }
    }
}

/// A pattern in one phase and one orientation.
pub(super) struct PatternVariant {
    /// The placement that turns the original pattern into `cells`.
    pub(super) placement: Placement,
    /// The variant on the unbounded plane, with its occupied bounds starting at (0, 0).
    pub(super) cells: Pattern,
}

impl Workbench {
    /// Returns a way to [`place`](Self::place) `first` that gives the cells of `second`, or `None`
    /// if `leeway` allows none.
    ///
    /// States are compared, and generation numbers are not. Under History and Super rules, whose
    /// extra states only annotate cells, there are two cases in which only the live cells are
    /// compared: if `leeway` allows any phase, and if one pattern is under the plain two-state form
    /// of the rule.
    ///
    /// On a torus, the returned placement may move cells across the joined edges, although
    /// [`place`](Self::place) does not wrap cells in that way.
    ///
    /// ```
    /// use sparselife::Pattern;
    /// use sparselife::workbench::{Leeway, Placement, Workbench};
    ///
    /// let block: Pattern = "2o$2o!".parse()?;
    /// let shifted: Pattern = "5b2o$5b2o!".parse()?;
    /// let placement = Workbench::new().compare(&block, &shifted, Leeway::new().any_position())?;
    /// assert_eq!(placement, Some(Placement::new().moved(5, 0)));
    /// # Ok::<(), sparselife::Error>(())
    /// ```
    ///
    /// # Errors
    /// - If the rules or the grids differ.
    /// - If other phases must be tried, and `first` is not found to repeat.
    /// - If the two could be the same only across a shifted, reversed or spherical join, or by a
    ///   quarter turn across the join of a torus that is not square. Those cases cannot be checked.
    /// - If a limit is passed or the budget runs out.
    pub fn compare(
        &self,
        first: &Pattern,
        second: &Pattern,
        leeway: Leeway,
    ) -> Result<Option<Placement>> {
        // Fail unless the rules and the backgrounds agree. If any phase is allowed, the backgrounds
        // may differ, so `second` is checked as if it were at the generation of `first`.
        let same_generation = second.with_generation(first.generation());
        first.common_rule(if leeway.phase { &same_generation } else { second })?;
        // Markings are the extra states of History and Super rules. The string below is for the
        // error message if they cannot be dropped.
        let ignores_markings =
            leeway.phase || first.rule().is_two_state() || second.rule().is_two_state();
        let compared = |pattern: &Pattern| match ignores_markings {
            true => pattern.without_markings("compared by its live cells"),
            false => Ok(pattern.clone()),
        };
        let (first, second) = (&compared(first)?, &compared(second)?);
        let can_move = leeway.position && !first.occupied().is_empty();
        // If no move is allowed or either pattern is empty, only the cells as they stand can match.
        let Some(bounds) = second.occupied_bounds().filter(|_| can_move) else {
            return Ok(first.has_same_cells(second).then(Placement::new));
        };
        let bench = self.started();
        let target = on_plane(second)?.moved_to_origin(&bench.allowance())?;
        let mut join_matcher = JoinMatcher::new(*second.rule().grid(), &target);
        let found = bench.search_variants(
            first,
            &target,
            leeway,
            |PatternVariant { placement, cells }| {
                let shift = match cells.has_same_cells(&target) {
                    true => Some([0, 0]),
                    false => join_matcher.shift_from(
                        &cells,
                        placement.orientation(),
                        &bench.allowance(),
                    )?,
                };
                // Add up three moves: to the origin, around the torus, and out to where `second`
                // is.
                let (dx, dy) = placement.offset();
                Ok(shift.map(|[x, y]| {
                    placement.moved(
                        &dx + &bounds.x + Coordinate::from(x),
                        &dy + &bounds.y + Coordinate::from(y),
                    )
                }))
            },
        )?;
        if found.is_none() && join_matcher.may_hide_match() {
            let cause = format!(
                "the two may be the same across the joined edges of {}, which cannot be checked; \
                 to ignore the joins, use the rule without its grid",
                second.rule()
            );
            return Err(Error::new(ErrorKind::Unsupported, cause));
        }
        Ok(found)
    }

    /// Calls `visit` on each variant of `pattern` that `leeway` allows, and returns the first
    /// result that is `Some`. Under a B0 rule, it skips the phases whose background differs from
    /// that of `other`.
    pub(super) fn search_variants<T>(
        &self,
        pattern: &Pattern,
        other: &Pattern,
        leeway: Leeway,
        mut visit: impl FnMut(PatternVariant) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let allowance = &self.allowance();
        // The first orientation is the identity.
        let orientations =
            if leeway.orientation { &Orientation::ALL[..] } else { &Orientation::ALL[..1] };
        if !leeway.phase {
            // With only one phase to try, a different background is an error.
            on_plane(pattern)?.common_rule(other)?;
        }
        let mut now = pattern.clone();
        let mut period = 1;
        for phase in 0.. {
            let has_same_background = on_plane(&now)?.common_rule(other).is_ok();
            for &orientation in orientations.iter().filter(|_| has_same_background) {
                check_budget(allowance)?;
                let turned = on_plane(&now)?.oriented(orientation, allowance)?;
                let Some(bounds) = turned.occupied_bounds() else { continue };
                let placement = Placement::new()
                    .advanced(phase)
                    .oriented(orientation)
                    .moved(-bounds.x, -bounds.y);
                let cells = turned.moved_to_origin(allowance)?;
                let found = visit(PatternVariant { placement, cells })?;
                if found.is_some() {
                    return Ok(found);
                }
            }
            // Find the period only after phase 0 has been tried, since that may be enough.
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

    /// Returns the generations after which both the cells and the background repeat. Fails if
    /// `pattern` is not found to be periodic.
    fn period_of(&self, pattern: &Pattern) -> Result<u64> {
        match self.analyzer().identify(pattern)? {
            Identity::Periodic(object) if pattern.rule().has_alternating_background() => {
                // The background has period 2, so an odd period is doubled.
                let period = object.period();
                Ok(if period % 2 == 1 { 2 * period } else { period })
            }
            Identity::Periodic(object) => Ok(object.period()),
            other => Err(Error::new(
                ErrorKind::Invalid,
                format!("only a pattern that repeats has phases: {other}"),
            )),
        }
    }
}
