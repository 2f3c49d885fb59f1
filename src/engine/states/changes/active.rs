//! A fast path of the `changes` engine, for rules in which very few cells can change at a time,
//! such as Langton's ant and other turmites.
//!
//! Under such a rule most states are *passive*: if a neighborhood has only passive states, its
//! center does not change. The other states are *active*. The *targets* of an active cell are the
//! cells that may change because of it. An ant's targets are its own cell and the cell ahead of it.
//!
//! The engine's *ordinary* method marks every cell next to a change as dirty, and evaluates all of
//! those. If there are few active cells, this module keeps them in a list and evaluates only their
//! targets. For an ant that is two cells, where the ordinary method would evaluate eight: the two
//! that last changed, and their six orthogonal neighbors.
//!
//! Building the list takes a *search* of all the engine's squares (its tiles of 32x32 cells), so it
//! is attempted only occasionally. Whenever the list cannot handle a generation, the ordinary
//! method takes over.

use super::ChangeEngine;
use super::coordinates::{CellRef, LineMasks, rect_of};
use crate::base::{Meter, Rect, Work, set_bit_indexes};
use crate::rule::{CENTER_INDEX, Diagram, State};

/// The most active cells for which the list is used.
const MAX_ACTIVE_CELLS: usize = 64;

/// The fixed work of a generation that uses the list, in addition to looking up next states.
const WORK_PER_GENERATION: Work = 20;

/// The work of searching one square for active cells.
const SEARCH_WORK_PER_SQUARE: Work = 1000;

/// The estimated work of evaluating one cell from the list, for comparison with the ordinary
/// method.
const WORK_PER_TARGET: Work = 10;

/// No search is made after an ordinary generation that took more work than this, since so busy a
/// pattern probably has too many active cells.
const MAX_WORK_TO_SEARCH: Work = 60 * MAX_ACTIVE_CELLS as Work;

/// The initial and the largest value of [`ActiveList::backoff`].
const MIN_BACKOFF: Work = 4;
const MAX_BACKOFF: Work = 1024;

/// Using the list for this many generations in one call resets the backoff.
const GENERATIONS_TO_RESET_BACKOFF: u64 = 64;

/// The list of active cells, and the counters that decide when to rebuild it.
pub(super) struct ActiveList {
    /// A mask for each state, with a bit for each position of a 3x3 neighborhood, in reading order.
    /// A bit is set if a cell in that state and position can make the center change. The mask of a
    /// passive state is 0.
    active_at: [u16; 256],
    /// Every active cell with its state. Valid only while `is_current` is set.
    active: Vec<(CellRef, State)>,
    pub(super) is_current: bool,
    /// The cells that change in the generation being computed, with their next states.
    changed: Vec<(CellRef, State)>,
    /// The cells that will be active after the generation being computed.
    next_active: Vec<(CellRef, State)>,
    /// The work that the run has done since the last search.
    work_since_search: Work,
    /// The next search waits until the run has done this many times the work of a search. Each
    /// search doubles this factor, so that failed searches take a shrinking share of the time.
    backoff: Work,
    /// The work of the last ordinary generation before the search. A generation that would cost
    /// more with the list is left to the ordinary method.
    ordinary_work: Work,
}

impl ActiveList {
    /// Roughly the most bytes that an `ActiveList` takes. This allows each of its three vectors 16
    /// entries for every active cell.
    pub(super) const BYTES: u64 =
        (size_of::<Self>() + 3 * 16 * MAX_ACTIVE_CELLS * size_of::<(CellRef, State)>()) as u64;

    /// Finds the active states of the rule that `diagram` describes, and adds the cost to `work`.
    /// The list starts out empty and not current.
    pub(super) fn new(diagram: &Diagram, work: &mut Work) -> Self {
        Self {
            active_at: diagram.active_positions(work),
            active: Vec::new(),
            is_current: false,
            changed: Vec::new(),
            next_active: Vec::new(),
            work_since_search: 0,
            backoff: MIN_BACKOFF,
            ordinary_work: 0,
        }
    }

    #[inline(always)]
    fn is_active(&self, state: State) -> bool {
        self.active_at[usize::from(state)] != 0
    }
}

impl ChangeEngine {
    /// Marks the list as out of date. This must be called after an edit, and whenever the squares
    /// are renumbered.
    pub(super) fn invalidate_active_list(&mut self) {
        if let Some(list) = &mut self.active_list {
            list.is_current = false;
        }
    }

    /// Searches for the active cells if it is time to, and makes the list current if they are few.
    /// Call this after each ordinary generation, with the `work` that the generation took.
    #[inline]
    pub(super) fn maybe_build_list(&mut self, work: Work, meter: &mut Meter<'_>) {
        let search_work = SEARCH_WORK_PER_SQUARE * self.squares.len() as Work;
        let Some(list) = &mut self.active_list else { return };
        list.is_current = false;
        list.work_since_search += work;
        let is_time =
            work <= MAX_WORK_TO_SEARCH && list.work_since_search >= list.backoff * search_work;
        if is_time && let Some(mut list) = self.active_list.take() {
            list.work_since_search = 0;
            list.backoff = MAX_BACKOFF.min(2 * list.backoff);
            list.ordinary_work = work;
            list.is_current = self.find_active_cells(&mut list, meter);
            self.active_list = Some(list);
        }
    }

    /// Builds the list immediately, and makes the engine use it even where it is slower.
    #[cfg(test)]
    pub(super) fn force_list(&mut self, meter: &mut Meter<'_>) {
        if let Some(mut list) = self.active_list.take() {
            list.ordinary_work = Work::MAX;
            list.is_current = self.find_active_cells(&mut list, meter);
            self.active_list = Some(list);
        }
    }

    /// Searches every square for active cells, and stores them in `list`. Returns `false` if there
    /// are too many, one is on the grid's edge, or the budget runs out.
    #[cold]
    fn find_active_cells(&mut self, list: &mut ActiveList, meter: &mut Meter<'_>) -> bool {
        let mut active = Vec::new();
        for (index, square) in (0..).zip(&self.squares) {
            let cells = square.cells_where(index, |state| list.is_active(state));
            active.extend(cells.map(|cell| (cell, square.state(cell))));
            if active.len() > MAX_ACTIVE_CELLS || meter.spend(SEARCH_WORK_PER_SQUARE).is_err() {
                return false;
            }
        }
        list.active = active;
        list.active.iter().all(|&(cell, _)| self.prepare_edge(cell, meter))
    }

    /// Advances by up to `max_generations` with the list, and stops early once the meter's spent
    /// work reaches `pause_at`. Returns the generations completed, which is 0 if the list is not
    /// current.
    ///
    /// It never fails. On any obstacle it just stops, and the ordinary method reports the error if
    /// there is one.
    pub(super) fn advance_by_list(
        &mut self,
        max_generations: u64,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> u64 {
        let Some(mut list) = self.active_list.take_if(|list| list.is_current) else { return 0 };
        for index in self.awake.drain(..) {
            self.squares[index as usize].clear_dirty();
        }
        let spent_before = meter.spent();
        let mut done = 0;
        while done < max_generations && self.step_by_list(&mut list, meter) {
            done += 1;
            if meter.spent() >= pause_at {
                break;
            }
        }
        list.work_since_search += meter.spent() - spent_before;
        if done >= GENERATIONS_TO_RESET_BACKOFF {
            list.backoff = MIN_BACKOFF;
        }
        // Mark the targets as dirty, so that the ordinary method can take over from here.
        for &(cell, state) in &list.active {
            let neighbors = self.squares[cell.square as usize].neighbors;
            for position in set_bit_indexes(list.active_at[usize::from(state)].into()) {
                let target = cell.dependent(position).in_own_square(&neighbors);
                let [column, row] = target.column_and_row();
                // With 0 as its mask of columns, `wake` only queues the square, and marks no cell.
                self.wake(target.square, row, 0).mark_dirty(column, row);
            }
        }
        self.active_list = Some(list);
        done
    }

    /// Advances by one generation with the list. Returns `false`, and changes no cell, if the
    /// generation should be left to the ordinary method.
    #[inline(always)]
    fn step_by_list(&mut self, list: &mut ActiveList, meter: &mut Meter<'_>) -> bool {
        list.changed.clear();
        list.next_active.clear();
        let mut work = WORK_PER_GENERATION;
        // The number of targets other than the active cells themselves.
        let mut targets = 0;
        // Whether an evaluated cell is on the edge of its square or of the grid.
        let mut is_any_at_edge = false;
        for &(cell, old) in &list.active {
            let own = &self.squares[cell.square as usize];
            let new = self.cache.next_state(own.around(cell.offset as usize), &mut work);
            if new != old {
                list.changed.push((cell, new));
            }
            if list.is_active(new) {
                list.next_active.push((cell, new));
            }
            is_any_at_edge |= !own.is_inner(cell);
            // The cell itself was evaluated above.
            let other_positions =
                u64::from(list.active_at[usize::from(old)]) & !(1 << CENTER_INDEX);
            for position in set_bit_indexes(other_positions) {
                targets += 1;
                let mut target = cell.dependent(position);
                let mut square = own;
                if !square.is_inner(target) {
                    is_any_at_edge = true;
                    target = target.in_own_square(&own.neighbors);
                    square = &self.squares[target.square as usize];
                }
                let new = self.cache.next_state(square.around(target.offset as usize), &mut work);
                if new != square.state(target) {
                    list.changed.push((target, new));
                }
            }
        }
        // If nothing changes, the ordinary method will detect that the pattern is stable.
        // `copy_to_halos` comes last, because it is the only step that writes cells.
        if list.changed.is_empty()
            || list.active.len() > MAX_ACTIVE_CELLS
            || meter.spend(work).is_err()
            || WORK_PER_TARGET * (list.active.len() as Work + targets) > list.ordinary_work
            || (is_any_at_edge && !self.copy_to_halos(&list.changed, meter))
        {
            return false;
        }
        for &(cell, new) in &list.changed {
            let old = std::mem::replace(self.squares[cell.square as usize].state_mut(cell), new);
            // A cell may be in `changed` twice, as the target of two active cells. The second time
            // it already has its new state, so it is added to the next list only once.
            if list.is_active(new) && !list.is_active(old) {
                list.next_active.push((cell, new));
            }
        }
        std::mem::swap(&mut list.active, &mut list.next_active);
        true
    }

    /// Copies the `changed` cells to each halo that includes them. (A square's halo is its copy of
    /// the cells just outside it.)
    ///
    /// Returns `false`, and changes no cell, if [`Self::prepare_edge`] fails for one of them, the
    /// cache cannot grow, or it is time to remove the blank squares.
    #[inline(never)]
    fn copy_to_halos(&mut self, changed: &[(CellRef, State)], meter: &Meter<'_>) -> bool {
        let is_ready = changed.iter().all(|&(cell, _)| self.prepare_edge(cell, meter));
        if !is_ready
            || self.squares.len() >= self.remove_blanks_at
            || self.cache.grow_if_needed().is_err()
        {
            return false;
        }
        for &(cell, state) in changed {
            for copy in cell.copies(&self.squares[cell.square as usize].neighbors) {
                *self.squares[copy.square as usize].state_mut(copy) = state;
            }
        }
        true
    }

    /// Creates each missing square whose halo includes `cell`. Returns `false` if that fails, or if
    /// the cell is on the edge of a bounded grid, which the list does not handle.
    #[inline]
    fn prepare_edge(&mut self, cell: CellRef, meter: &Meter<'_>) -> bool {
        let [column, row] = cell.column_and_row();
        let grid = self.rule.grid();
        let is_on_grid_edge = grid.is_bounded() && {
            let with_halo = rect_of(self.squares[cell.square as usize].key).grown(1);
            // Columns and rows are numbered from 1, so they count from the ring of cells around the
            // square.
            let (x, y) = (with_halo.left() + i64::from(column), with_halo.top() + i64::from(row));
            !grid.rect().contains_rect(Rect::from_corners((x - 1, y - 1), (x + 1, y + 1)))
        };
        let lines = LineMasks { columns: 1 << column, rows: 1 << row };
        !is_on_grid_edge && self.prepare_neighbors(cell.square, lines, meter).is_ok()
    }
}
