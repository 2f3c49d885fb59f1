//! Recognizes a spaceship, an oscillator or a still life, by running a cluster of cells alone until
//! it has its first shape again.
//!
//! The tile engine, the analyses and the image renderer all recognize objects with
//! [`find_recurrence`]. Each caller passes its own function to step the cells, so that it can use
//! whichever stepper it has, charge the work to its own meter, and keep the phases if it needs
//! them.

use crate::base::Point;

/// The first return of a cluster to the shape that it started in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Recurrence {
    /// The number of generations until the shape returned.
    pub(crate) period: i64,
    /// How far right and down the cluster moved. It is zero unless the cluster is a spaceship.
    pub(crate) displacement: (i64, i64),
}

/// Which periods to look for, and when to give up.
#[derive(Clone, Copy)]
pub(crate) struct RecurrenceLimits {
    /// The most generations to run.
    pub(crate) max_period: i64,
    /// A period must be a multiple of this number. It is 2 if even and odd steps follow different
    /// rules, and otherwise 1.
    pub(crate) period_multiple: i64,
    /// The search gives up if the cluster grows to more cells than this.
    pub(crate) max_cells: usize,
}

/// Steps `start` until it has the same shape again, and returns `None` if it does not within
/// `limits`.
///
/// `step` is given the number of steps taken so far and the current cells, and returns the next
/// cells. All lists of cells are in reading order.
///
/// # Errors
/// Returns the first error of `step`.
#[inline]
pub(crate) fn find_recurrence<E>(
    start: &[Point],
    limits: RecurrenceLimits,
    mut step: impl FnMut(i64, &[Point]) -> Result<Vec<Point>, E>,
) -> Result<Option<Recurrence>, E> {
    let mut previous = Vec::new();
    let mut current = start.to_vec();
    for period in 1..=limits.max_period {
        let next = step(period - 1, &current)?;
        if period % limits.period_multiple == 0
            && let Some(displacement) = displacement(start, &next)
        {
            return Ok(Some(Recurrence { period, displacement }));
        }
        // Cells that are the same as two steps ago will repeat those two steps forever, and so
        // never return to the starting shape.
        let has_settled = period > 2 && next == previous;
        if next.is_empty() || has_settled || next.len() > limits.max_cells {
            break;
        }
        previous = std::mem::replace(&mut current, next);
    }
    Ok(None)
}

/// Returns the move that takes `from` to `to`, if they have the same shape and are not empty.
#[inline]
fn displacement(from: &[Point], to: &[Point]) -> Option<(i64, i64)> {
    if from.len() != to.len() {
        return None;
    }
    let mut moves = from.iter().zip(to).map(|(from, to)| (to.x - from.x, to.y - from.y));
    let first = moves.next()?;
    moves.all(|other| other == first).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, Pattern};

    const LIMITS: RecurrenceLimits =
        RecurrenceLimits { max_period: 8, period_multiple: 1, max_cells: 100 };

    /// Returns the recurrence of a Life pattern, and the number of steps taken.
    fn run(rle: &str, limits: RecurrenceLimits) -> (Option<Recurrence>, i64) {
        let pattern: Pattern = rle.parse().unwrap();
        let cells_after = |generations: i64| {
            let mut cells = Vec::from_iter(pattern.advanced(generations as u64)?.cells()?);
            cells.sort_unstable();
            Ok::<_, Error>(cells)
        };
        let mut steps = 0;
        let found = find_recurrence(&cells_after(0).unwrap(), limits, |age, _| {
            steps += 1;
            cells_after(age + 1)
        });
        (found.unwrap(), steps)
    }

    #[test]
    fn a_glider_is_found_only_within_the_limits() {
        let glider = "bo$2bo$3o!";
        assert_eq!(run(glider, LIMITS), (Some(Recurrence { period: 4, displacement: (1, 1) }), 4));
        assert_eq!(run(glider, RecurrenceLimits { max_period: 3, ..LIMITS }), (None, 3));
        assert_eq!(run(glider, RecurrenceLimits { max_cells: 4, ..LIMITS }), (None, 1));
    }

    #[test]
    fn a_block_has_the_least_period_that_is_allowed() {
        let still = |period| Some(Recurrence { period, displacement: (0, 0) });
        let even = RecurrenceLimits { period_multiple: 2, ..LIMITS };
        assert_eq!(run("2o$2o!", LIMITS), (still(1), 1));
        assert_eq!(run("2o$2o!", even), (still(2), 2));
    }

    #[test]
    fn a_cluster_that_dies_or_settles_is_given_up_early() {
        // Two cells die at once.
        assert_eq!(run("2o!", LIMITS), (None, 1));
        // Three cells become a block, which is seen to have settled two steps later.
        assert_eq!(run("2o$o!", LIMITS), (None, 3));
    }
}
