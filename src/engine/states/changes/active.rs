//! Many generations in which few cells change, as under a turmite or a worm.
//!
//! Under such a rule nearly every cell is *passive*: a neighborhood of passive states leaves its middle as it
//! is. Each of the other, *active* cells has *targets*, which are the cells that may change because of it. An
//! ant's are its own cell and the one ahead. If the active cells are few, they are kept in a list and only their
//! targets are looked up: two cells for an ant, where its changes would make eight due.

use super::Changes;
use super::place::{Lines, Place, rect_of};
use crate::base::{Meter, Rect, Work, ones};
use crate::rule::{Diagram, MIDDLE, State};

/// The most active cells.
const MOST_ACTIVE: usize = 64;

/// What a generation costs besides its look-ups, and a search of one square for active cells.
const WORK_PER_GENERATION: Work = 20;
const WORK_PER_SEARCH: Work = 1000;

/// What a cell that is looked up here costs, when that is weighed against a generation of rows.
const WORK_PER_TARGET: Work = 10;

/// The list is not tried after a generation of rows that cost more than this.
const MOST_WORK: Work = 60 * MOST_ACTIVE as Work;

/// A run must do so many times the work of a search before the next: at first the least, and twice as much after
/// each search that does not lead to a long use of the list.
const LEAST_WAIT: Work = 4;
const MOST_WAIT: Work = 1024;
const LONG_USE: u64 = 64;

pub(super) struct ActiveList {
    /// For each state, the places in a neighborhood where it is active, a bit each.
    active_at: [u16; 256],
    /// Every active cell and its state, if the list `is_current`.
    active: Vec<(Place, State)>,
    pub(super) is_current: bool,
    /// Within a generation: the cells that change, and those that will then be active.
    changed: Vec<(Place, State)>,
    next_active: Vec<(Place, State)>,
    /// The work since the last search.
    waited: Work,
    /// The next search is made when the run has done this many times the work of one.
    wait: Work,
    /// What a generation of rows cost then. One that costs more here is left to them.
    work_by_rows: Work,
}

impl ActiveList {
    /// About the most that it allocates.
    pub(super) const BYTES: u64 =
        (size_of::<Self>() + 3 * 16 * MOST_ACTIVE * size_of::<(Place, State)>()) as u64;

    /// It adds what it cost to `work`.
    pub(super) fn new(diagram: &Diagram, work: &mut Work) -> Self {
        Self {
            active_at: diagram.active_places(work),
            active: Vec::new(),
            is_current: false,
            changed: Vec::new(),
            next_active: Vec::new(),
            waited: 0,
            wait: LEAST_WAIT,
            work_by_rows: 0,
        }
    }

    #[inline(always)]
    fn is_active(&self, state: State) -> bool {
        self.active_at[usize::from(state)] != 0
    }
}

impl Changes {
    /// An edit, and whatever renumbers the squares, must call this.
    pub(super) fn forget_active_cells(&mut self) {
        if let Some(list) = &mut self.active_list {
            list.is_current = false;
        }
    }

    /// Lists the active cells, if it is time to look for them and they are few. `work` is what the last generation
    /// of rows cost.
    #[inline]
    pub(super) fn try_list(&mut self, work: Work, meter: &mut Meter<'_>) {
        let search = WORK_PER_SEARCH * self.squares.len() as Work;
        let is_time = |list: &mut Box<ActiveList>| {
            list.is_current = false;
            list.waited += work;
            work <= MOST_WORK && list.waited >= list.wait * search
        };
        if let Some(mut list) = self.active_list.take_if(is_time) {
            list.waited = 0;
            list.wait = MOST_WAIT.min(2 * list.wait);
            list.work_by_rows = work;
            list.is_current = self.list_active(&mut list, meter);
            self.active_list = Some(list);
        }
    }

    /// Lists the active cells at once, and keeps to the list however much it costs.
    #[cfg(test)]
    pub(super) fn list_few_now(&mut self, meter: &mut Meter<'_>) {
        if let Some(mut list) = self.active_list.take() {
            list.work_by_rows = Work::MAX;
            list.is_current = self.list_active(&mut list, meter);
            self.active_list = Some(list);
        }
    }

    /// Returns whether the list is whole, and fit to be stepped.
    #[cold]
    fn list_active(&mut self, list: &mut ActiveList, meter: &mut Meter<'_>) -> bool {
        let mut active = Vec::new();
        for (index, square) in (0..).zip(&self.squares) {
            let cells = square.cells_where(index, |state| list.is_active(state));
            active.extend(cells.map(|cell| (cell, square.state(cell))));
            if active.len() > MOST_ACTIVE || meter.spend(WORK_PER_SEARCH).is_err() {
                return false;
            }
        }
        list.active = active;
        list.active.iter().all(|&(cell, _)| self.prepare_edge(cell, meter))
    }

    /// Advances by at most `most` generations and until `pause_at` is spent, if the list is current. Returns how
    /// many. Whatever else stops it is left for the rows to meet, so it never fails.
    pub(super) fn advance_by_list(
        &mut self,
        most: u64,
        pause_at: Work,
        meter: &mut Meter<'_>,
    ) -> u64 {
        let Some(mut list) = self.active_list.take_if(|list| list.is_current) else { return 0 };
        self.awake.drain(..).for_each(|index| self.squares[index as usize].put_to_sleep());
        let (mut done, before) = (0, meter.spent());
        while done < most && self.step_by_list(&mut list, meter) {
            done += 1;
            if meter.spent() >= pause_at {
                break;
            }
        }
        list.waited += meter.spent() - before;
        if done >= LONG_USE {
            list.wait = LEAST_WAIT;
        }
        for &(cell, state) in &list.active {
            let neighbors = self.squares[cell.square as usize].neighbors;
            for place in ones(list.active_at[usize::from(state)].into()) {
                let target = cell.seen_from(place).in_own_square(&neighbors);
                let [column, row] = target.lines();
                self.wake(target.square, row, 0).make_due(column, row);
            }
        }
        self.active_list = Some(list);
        done
    }

    /// Makes one generation, unless it is better left to the stepping of whole rows. Returns whether it did.
    #[inline(always)]
    fn step_by_list(&mut self, list: &mut ActiveList, meter: &mut Meter<'_>) -> bool {
        list.changed.clear();
        list.next_active.clear();
        let (mut work, mut targets, mut is_any_at_edge) = (WORK_PER_GENERATION, 0, false);
        for &(cell, old) in &list.active {
            let own = &self.squares[cell.square as usize];
            let new = self.verdicts.next_state(own.around(cell.offset as usize), &mut work);
            if new != old {
                list.changed.push((cell, new));
            }
            if list.is_active(new) {
                list.next_active.push((cell, new));
            }
            is_any_at_edge |= !own.is_inner(cell);
            for place in ones(u64::from(list.active_at[usize::from(old)]) & !(1 << MIDDLE)) {
                targets += 1;
                let (mut target, mut square) = (cell.seen_from(place), own);
                if !square.is_inner(target) {
                    is_any_at_edge = true;
                    target = target.in_own_square(&own.neighbors);
                    square = &self.squares[target.square as usize];
                }
                let new =
                    self.verdicts.next_state(square.around(target.offset as usize), &mut work);
                if new != square.state(target) {
                    list.changed.push((target, new));
                }
            }
        }
        if list.changed.is_empty()
            || list.active.len() > MOST_ACTIVE
            || meter.spend(work).is_err()
            || WORK_PER_TARGET * (list.active.len() as Work + targets) > list.work_by_rows
            || is_any_at_edge && !self.pass_over_edges(&list.changed, meter)
        {
            return false;
        }
        for &(cell, new) in &list.changed {
            let old = std::mem::replace(self.squares[cell.square as usize].state_mut(cell), new);
            // A cell that is the target of two has its new state by the second time, so it is listed once.
            if list.is_active(new) && !list.is_active(old) {
                list.next_active.push((cell, new));
            }
        }
        std::mem::swap(&mut list.active, &mut list.next_active);
        true
    }

    /// Puts the `changed` cells in the ring of each square that shows them. Returns `false`, and changes no cell, if
    /// one is not [ready](Self::prepare_edge) or it is time to drop the blank squares.
    #[inline(never)]
    fn pass_over_edges(&mut self, changed: &[(Place, State)], meter: &Meter<'_>) -> bool {
        let is_ready = changed.iter().all(|&(cell, _)| self.prepare_edge(cell, meter));
        if !is_ready || self.squares.len() >= self.sweep_at || self.verdicts.review().is_err() {
            return false;
        }
        for &(cell, state) in changed {
            for copy in cell.copies(&self.squares[cell.square as usize].neighbors) {
                *self.squares[copy.square as usize].state_mut(copy) = state;
            }
        }
        true
    }

    /// Creates any missing square that shows `cell`. Returns `false` if that fails or the cell is on the grid's edge.
    #[inline]
    fn prepare_edge(&mut self, cell: Place, meter: &Meter<'_>) -> bool {
        let ([column, row], grid) = (cell.lines(), self.rule.grid());
        let is_on_grids_edge = grid.is_bounded() && {
            let window = rect_of(self.squares[cell.square as usize].key).grown(1);
            let (x, y) = (window.left() + i64::from(column), window.top() + i64::from(row));
            !grid.rect().contains_rect(Rect::from_corners((x - 1, y - 1), (x + 1, y + 1)))
        };
        let lines = Lines { columns: 1 << column, rows: 1 << row };
        !is_on_grids_edge && self.prepare_around(cell.square, lines, meter).is_ok()
    }
}
