//! The loop that each thread of a census search runs.
//!
//! A census runs many random starting patterns, called *soups*, and counts the objects that they
//! leave. A worker takes soup numbers from a shared queue, and puts each soup on a free *board* (a
//! fixed-size square of cells). It advances all its boards together by a *round* of 24 generations,
//! and then asks its classifier whether each soup has an outcome yet. A soup that outgrows its
//! board moves to a `Universe`, which has no fixed size.
//!
//! Outcomes go into the worker's *tally*, which it submits from time to time to be added to the
//! census. The parent module explains the whole algorithm, including escaped ships.

use std::ops::Range;
use std::sync::Mutex;

use super::classifier::{CHECK_INTERVAL, SoupClassifier, SoupRecord};
use super::escaped_ships::{OffBoardShips, ShipFinder};
use super::soup_view::{BoardSoup, SoupView, UniverseSoup};
use super::soups::{InitialCells, SoupSource};
use super::tally::{SoupOutcome, SoupTally};
use crate::analysis::cell_list::{RuleSchedule, Time};
use crate::analysis::settings::AnalysisSettings;
use crate::base::{Count, Point, Result, Work};
use crate::census::boards::SoupBoards;
use crate::engine::lock_with_backoff;
use crate::pattern::Pattern;

/// The number of soups that a worker takes from the queue at a time.
const SOUPS_PER_TAKE: u64 = 8;

/// A worker submits its tally once it has done this much work, or finished this many soups.
const MAX_WORK_PER_TALLY: Work = 30_000_000;
const MAX_SOUPS_PER_TALLY: usize = 1024;

/// The cost of making a soup and later clearing its board.
const SOUP_WORK: Work = 3_000;

/// The approximate cost of one live cell between two of the classifier's checks, for a soup that
/// runs in a universe.
const UNIVERSE_CELL_WORK: Work = 20;

/// The numbers of the soups that no worker has taken yet. The ranges are stored in reverse order,
/// so that `pop` gives the next one.
pub(super) struct SoupQueue(Mutex<Vec<Range<u64>>>);

impl SoupQueue {
    pub(super) fn new(soups: impl Iterator<Item = Range<u64>>) -> Self {
        let mut soups = Vec::from_iter(soups);
        soups.reverse();
        Self(Mutex::new(soups))
    }

    /// Removes and returns the next few soup numbers, or `None` if none are left.
    fn take(&self) -> Option<Range<u64>> {
        let mut waiting = lock_with_backoff(&self.0);
        let Range { start, end } = waiting.pop()?;
        let taken_end = end.min(start.saturating_add(SOUPS_PER_TAKE));
        if taken_end < end {
            waiting.push(taken_end..end);
        }
        Some(start..taken_end)
    }

    /// Empties the queue, so that the other workers finish the soups that they have taken and then
    /// stop.
    fn close(&self) {
        lock_with_backoff(&self.0).clear();
    }
}

/// Runs soups from `queue` until it is empty, and passes the results to `submit` from time to time.
/// On an error, closes the queue, but still submits every soup that was finished.
pub(super) fn run_worker(
    soups: &SoupSource,
    queue: &SoupQueue,
    settings: &AnalysisSettings,
    submit: &impl Fn(&mut SoupTally) -> Result<()>,
) -> Result<()> {
    let rule = &soups.spec.rule;
    let schedule =
        RuleSchedule::new(&Pattern::empty(rule.clone())).inspect_err(|_| queue.close())?;
    let mut worker = SoupWorker {
        soups,
        settings,
        boards: SoupBoards::new(rule, &settings.meter()).inspect_err(|_| queue.close())?,
        running_soups: [const { None }; SoupBoards::COUNT],
        ship_finder: ShipFinder::new(&schedule),
        classifier: SoupClassifier::new(soups, schedule, settings),
    };
    let mut numbers = std::iter::from_fn(|| queue.take()).flatten().fuse();
    loop {
        let fill_result = worker.fill_tally(&mut numbers);
        let submit_result = submit(&mut worker.classifier.tally);
        let is_finished = submit_result.and(fill_result).inspect_err(|_| queue.close())?;
        if is_finished {
            return Ok(());
        }
        // The tally has just been submitted, so it can be cleared if it has too many kinds of
        // object.
        worker.classifier.limit_kinds();
    }
}

/// The state of one thread of a search.
struct SoupWorker<'a> {
    soups: &'a SoupSource<'a>,
    settings: &'a AnalysisSettings,
    boards: SoupBoards,
    /// For each board, the record and the escaped ships of the soup on it, or `None` if the board
    /// is free.
    running_soups: [Option<(SoupRecord, OffBoardShips)>; SoupBoards::COUNT],
    ship_finder: ShipFinder<'a>,
    classifier: SoupClassifier<'a>,
}

impl SoupWorker<'_> {
    /// Runs the soups whose `numbers` are given until the tally is due to be submitted. Returns
    /// whether all the soups are finished.
    fn fill_tally(&mut self, numbers: &mut impl Iterator<Item = u64>) -> Result<bool> {
        let work_limit = self.classifier.effort.meter.spent() + MAX_WORK_PER_TALLY;
        while self.classifier.effort.meter.spent() < work_limit
            && self.classifier.tally.soups() < MAX_SOUPS_PER_TALLY
        {
            // Fill every free board before advancing.
            if let Some(board) = self.running_soups.iter().position(Option::is_none)
                && let Some(soup) = numbers.next()
            {
                self.start_soup(soup, board)?;
                continue;
            }
            if self.running_soups.iter().all(Option::is_none) {
                return Ok(true);
            }
            self.boards.advance(&mut self.classifier.effort.meter)?;
            for board in 0..SoupBoards::COUNT {
                if let Some((soup, outcome)) = self.check_board(board)? {
                    self.classifier.tally.add(soup, outcome);
                    self.boards.clear(board);
                    self.running_soups[board] = None;
                }
            }
        }
        Ok(false)
    }

    /// Puts a soup on an empty board. A soup that is too large for a board is run to its outcome at
    /// once.
    fn start_soup(&mut self, soup: u64, board: usize) -> Result<()> {
        self.classifier.effort.meter.spend(SOUP_WORK)?;
        // The most common kind of soup is a small square, which is faster to load as rows of bits.
        if let Some(rows) = self.soups.square_rows(soup) {
            self.boards.set_center_square(board, rows);
            // The record reads only `radius` and `generations` from `InitialCells`. The default of
            // 0 is right for both: the soup is too small for its radius to matter, and it has not
            // been advanced.
            self.running_soups[board] =
                Some((SoupRecord::new(soup, &InitialCells::default()), OffBoardShips::default()));
            return Ok(());
        }
        let Some(initial) = self.soups.initial_cells(soup, self.settings)? else {
            // The soup is too large to run at all.
            self.classifier.tally.add(soup, SoupOutcome::Undecided);
            return Ok(());
        };
        let record = SoupRecord::new(soup, &initial);
        if initial.radius < SoupBoards::SAFE_RADIUS as u64 {
            self.boards.add_cells(board, &initial.cells);
            self.running_soups[board] = Some((record, OffBoardShips::default()));
        } else {
            let outcome = self.run_in_universe(record, initial.cells)?;
            self.classifier.tally.add(soup, outcome);
        }
        Ok(())
    }

    /// Handles the end of a round for one board. Returns the number and the outcome of its soup if
    /// the soup is finished, and otherwise prepares the board for the next round.
    fn check_board(&mut self, board: usize) -> Result<Option<(u64, SoupOutcome)>> {
        let Self { boards, ship_finder, classifier, .. } = self;
        let Some((record, escaped_ships)) = &mut self.running_soups[board] else { return Ok(None) };
        record.time += SoupBoards::ROUND_GENERATIONS;
        let time = record.time as Time;
        // Between the classifier's checks, a board needs attention only if its escaped ships may no
        // longer be safe to keep off it, or if it is *asleep* (its cells are known to repeat).
        if !record.time.is_multiple_of(CHECK_INTERVAL)
            && escaped_ships.is_safe_at(time)
            && !boards.is_asleep(board)
        {
            return Ok(None);
        }
        let outline = boards.outline(board);
        let view = BoardSoup { boards, board, outline: &outline, escaped_ships, time };
        if let Some(outcome) = classifier.classify(record, &view)? {
            return Ok(Some((record.soup, outcome)));
        }
        let effort = &mut classifier.effort;
        let fits = escaped_ships.update(boards, board, outline, time, ship_finder, effort)?;
        if fits {
            return Ok(None);
        }
        // The soup has reached one side of its board, but may still fit if it is centered.
        if let Some(offset) = escaped_ships.recenter(boards, board, time) {
            record.center = Point::new(record.center.x + offset.x, record.center.y + offset.y);
            let outline = boards.outline(board);
            let fits = escaped_ships.put_back_unsafe_ships(boards, board, outline, time);
            if fits {
                return Ok(None);
            }
        }
        // The soup has outgrown its board.
        let outline = &boards.outline(board);
        let cells = BoardSoup { boards, board, outline, escaped_ships, time }
            .cells(&mut classifier.effort.meter)?;
        // The record was only borrowed above, so this `take` always succeeds.
        let Some((record, _)) = self.running_soups[board].take() else { return Ok(None) };
        Ok(Some((record.soup, self.run_in_universe(record, cells)?)))
    }

    /// Moves a soup whose `cells` do not fit on a board to a universe, and runs it there until it
    /// has an outcome.
    fn run_in_universe(
        &mut self,
        mut record: SoupRecord,
        cells: Vec<Point>,
    ) -> Result<SoupOutcome> {
        let Self { soups, settings, classifier, .. } = self;
        // The cells are from an even generation, so even a rule that steps differently in odd ones
        // can start again from generation 0.
        let pattern = settings.pattern(soups.spec.rule.clone(), cells, Count::ZERO)?;
        let mut view = UniverseSoup { universe: settings.universe(&pattern)?, settings };
        loop {
            let until_next_check = CHECK_INTERVAL - record.time % CHECK_INTERVAL;
            view.universe.advance(until_next_check)?;
            record.time += until_next_check;
            classifier.effort.meter.record_spent(UNIVERSE_CELL_WORK * view.population());
            if let Some(outcome) = classifier.classify(&mut record, &view)? {
                return Ok(outcome);
            }
        }
    }
}
