//! From next states into a patch, noting what changed.

use crate::base::Rect;
use crate::engine::kernel::{Job, Lanes};
use crate::rule::State;

/// The side of the largest patch.
const WIDEST: usize = 1024;

/// Copies the `states` of `rect` into rows that start `stride` apart.
pub(super) struct Merge<'a> {
    pub(super) rows: &'a mut [State],
    pub(super) stride: usize,
    pub(super) rect: Rect,
    pub(super) states: &'a [State],
}

pub(super) struct Merged {
    pub(super) changed: Option<Rect>,
    pub(super) occupied: Option<Rect>,
    /// The cells of the rectangle that were not in state 0, and those that are not now.
    pub(super) before: u64,
    pub(super) after: u64,
}

impl Job for Merge<'_> {
    type Output = Merged;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Merged {
        let width = self.rect.width() as usize;
        // Of the changes and of the cells: the columns that have any, and the first and last rows.
        let mut columns = [[0; WIDEST]; 2];
        let [changes, cells] = columns.each_mut().map(|columns| &mut columns[..width]);
        let (mut spans, mut before, mut after) = ([None; 2], 0, 0);
        let rows = self.rows.chunks_mut(self.stride).zip(self.states.chunks_exact(width));
        for (y, (old, new)) in (self.rect.top()..).zip(rows) {
            let (mut has_changed, mut had, mut has) = (0, 0u16, 0u16);
            for (((old, &new), change), cell) in
                old.iter_mut().zip(new).zip(&mut *changes).zip(&mut *cells)
            {
                (has_changed, *change, *cell) =
                    (has_changed | (*old ^ new), *change | (*old ^ new), *cell | new);
                (had, has, *old) = (
                    had.wrapping_add((*old != 0).into()),
                    has.wrapping_add((new != 0).into()),
                    new,
                );
            }
            (before, after) = (before + u64::from(had), after + u64::from(has));
            for (span, _) in spans.iter_mut().zip([has_changed != 0, has != 0]).filter(|it| it.1) {
                span.get_or_insert((y, y)).1 = y;
            }
        }
        let around = |columns: &[State], span: Option<(i64, i64)>| {
            let ((top, bottom), x) = (span?, |at: usize| self.rect.left() + at as i64);
            let [first, last] =
                [columns.iter().position(|&it| it != 0)?, columns.iter().rposition(|&it| it != 0)?];
            Some(Rect::from_corners((x(first), top), (x(last), bottom)))
        };
        Merged {
            changed: around(changes, spans[0]),
            occupied: around(cells, spans[1]),
            before,
            after,
        }
    }
}
