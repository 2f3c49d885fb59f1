//! The history of a pattern that is run and edited, with undo, redo and seeking to any generation.
//!
//! Life cannot be run backward. To reach an earlier generation, the timeline restarts from a
//! checkpoint (a stored copy of the pattern) or from the loaded pattern, runs forward, and replays
//! each recorded edit in the generation where it was made. Undo works the same way, but stops
//! before the last edit.
//!
//! The *present* is the pattern at the timeline's current position. A *snapshot* copies the cells
//! out of the engine (a [`Universe`]) to update the present. [`super`] defines *play*, *seek* and
//! *step*.

use std::time::{Duration, Instant};

use sparselife::{Budget, Count, Limits, Pattern, Rect, Result, Universe};

use super::checkpoints::{CheckpointCache, TimelinePosition};
use super::edit::{PatternEdit, PlacedCells, UniverseFactory};

/// A checkpoint is stored each time that this much time has been spent running and editing.
const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(200);

/// A snapshot that takes longer than this would slow down play, so play skips it.
const SLOW_SNAPSHOT: Duration = Duration::from_millis(8);

/// A step that takes longer than this is always followed by a snapshot, so that the user has an
/// up-to-date pattern to look around in during the next step.
const SLOW_STEP: Duration = Duration::from_millis(150);

/// A user who seeks back is likely to do so again. A slow backward seek therefore stores a
/// checkpoint before its goal, far enough back to serve this many more seeks of the same distance.
const EXPECTED_BACKWARD_SEEKS: u32 = 32;

/// An edit in the history, with the generation in which it was made.
struct RecordedEdit {
    /// An ID that no other edit on this timeline has.
    id: u64,
    generation: Count,
    edit: PatternEdit,
}

/// A pattern's current state, and the history from which any earlier state can be recomputed.
pub(super) struct EditTimeline {
    /// Builds an engine from a pattern.
    build: UniverseFactory,
    limits: Limits,
    /// The pattern at the start of the timeline, before any edit.
    loaded: Pattern,
    /// The pattern at the current position.
    present: Pattern,
    /// An engine that holds the present, or a later generation after
    /// [`run_ahead`](Self::run_ahead). It is dropped whenever it might differ from the present in
    /// any other way, such as after a failed edit, and is rebuilt on demand.
    universe: Option<Universe>,
    /// How long the latest snapshot took.
    snapshot_time: Duration,
    /// The edits that the present includes, oldest first.
    edits: Vec<RecordedEdit>,
    /// The edits that were undone, by an undo or by a backward seek. The last is the next to be
    /// redone.
    undone: Vec<RecordedEdit>,
    /// The ID for the next edit.
    next_id: u64,
    /// Where the last edit placed cells. The next change to the pattern clears this.
    placed: Option<PlacedCells>,
    checkpoints: CheckpointCache,
    /// The time spent running and editing since the last checkpoint.
    time_since_checkpoint: Duration,
}

impl EditTimeline {
    /// Creates a timeline that starts at `loaded` and may use `checkpoint_bytes` bytes for
    /// checkpoints.
    pub(super) fn new(
        loaded: Pattern,
        build: UniverseFactory,
        limits: Limits,
        checkpoint_bytes: u64,
        budget: &Budget,
    ) -> Result<Self> {
        Ok(Self {
            universe: Some(build(loaded.clone(), budget.clone())?),
            build,
            limits,
            present: loaded.clone(),
            loaded,
            edits: Vec::new(),
            undone: Vec::new(),
            next_id: 0,
            placed: None,
            checkpoints: CheckpointCache::new(checkpoint_bytes),
            time_since_checkpoint: Duration::ZERO,
            snapshot_time: Duration::ZERO,
        })
    }

    pub(super) fn present(&self) -> &Pattern {
        &self.present
    }

    /// Returns the generation of the latest edit, if there is one.
    pub(super) fn last_edit_generation(&self) -> Option<Count> {
        self.edits.last().map(|entry| entry.generation.clone())
    }

    /// Returns a number that identifies the list of edits which the present includes, or `None` if
    /// that list is empty.
    pub(super) fn version(&self) -> Option<u64> {
        self.edits.last().map(|entry| entry.id)
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Applies `edit` to the present, and returns the area where it placed cells, if any. On an
    /// error, the present is unchanged. An edit that changes nothing is not recorded.
    pub(super) fn edit(&mut self, mut edit: PatternEdit, budget: &Budget) -> Result<Option<Rect>> {
        // If the last edit placed cells on top of others, moving that same area must move only the
        // placed cells. `overlap` records which are which.
        if let PatternEdit::Move { area, overlap, .. } = &mut edit
            && let Some(placed) = self.placed.as_ref().filter(|placed| placed.area == *area)
        {
            overlap.clone_from(&placed.overlap);
        }
        let before = self.present.clone();
        let start = Instant::now();
        let mut universe = self.take_universe(budget)?;
        let placed = edit.apply(&mut universe, &self.build, &self.limits, budget)?;
        self.adopt(universe)?;
        self.placed = placed;
        if self.present != before {
            self.edits.push(RecordedEdit {
                id: self.next_id,
                generation: before.generation(),
                edit,
            });
            self.next_id += 1;
            self.undone.clear();
            self.checkpoint_if_due(start);
        }
        Ok(self.placed.as_ref().map(|placed| placed.area))
    }

    /// Goes back to just before the last edit, in that edit's generation. On an error, the present
    /// is unchanged.
    pub(super) fn undo(&mut self, budget: &Budget) -> Result<()> {
        let Some(generation) = self.last_edit_generation() else { return Ok(()) };
        let before_edit = TimelinePosition { generation, edit_count: self.edits.len() - 1 };
        self.go_back(&before_edit, Count::ZERO, budget)
    }

    /// Goes to the generation of the edit that was last undone, and applies that edit again.
    pub(super) fn redo(&mut self, budget: &Budget) -> Result<()> {
        let Some(last) = self.undone.len().checked_sub(1) else { return Ok(()) };
        // No applied edit is later than an undone one, so this seek leaves `undone` as it is.
        self.go_to(&self.undone[last].generation.clone(), budget)?;
        let start = Instant::now();
        let mut universe = self.take_universe(budget)?;
        self.undone[last].edit.apply(&mut universe, &self.build, &self.limits, budget)?;
        self.adopt(universe)?;
        if let Some(redone) = self.undone.pop() {
            self.edits.push(redone);
        }
        self.checkpoint_if_due(start);
        Ok(())
    }

    /// Seeks to generation `goal`, and undoes any edits made in later generations. `goal` must not
    /// be before the loaded pattern's generation.
    ///
    /// If the budget stops a forward seek, the generation that was reached becomes the present. If
    /// it stops a backward seek, the present is unchanged.
    pub(super) fn go_to(&mut self, goal: &Count, budget: &Budget) -> Result<()> {
        match self.present.generation().checked_sub(goal) {
            Some(distance) if distance.is_zero() => Ok(()),
            Some(distance) => self.go_back(&self.end_of(goal.clone()), distance, budget),
            // `goal` is later than the present.
            None => {
                let start = Instant::now();
                let mut universe = self.take_universe(budget)?;
                let outcome = universe.advance_to(goal);
                self.adopt(universe)?;
                self.checkpoint_if_due(start);
                outcome
            }
        }
    }

    /// Advances by `step` generations, and skips the snapshot if snapshots are slow and the step
    /// was quick.
    ///
    /// If the snapshot is skipped, this returns the engine, which is then ahead of the present. The
    /// caller must call [`catch_up`](Self::catch_up) before any method other than this one.
    pub(super) fn run_ahead(&mut self, step: &Count, budget: &Budget) -> Result<Option<&Universe>> {
        let start = Instant::now();
        let mut universe = self.take_universe(budget)?;
        let outcome = universe.advance(step);
        if outcome.is_ok() && self.snapshot_time > SLOW_SNAPSHOT && start.elapsed() < SLOW_STEP {
            self.time_since_checkpoint += start.elapsed();
            return Ok(Some(self.universe.insert(universe)));
        }
        self.adopt(universe)?;
        self.checkpoint_if_due(start);
        outcome.map(|()| None)
    }

    /// Takes the snapshot that [`run_ahead`](Self::run_ahead) skipped, if it skipped one.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        let start = Instant::now();
        if let Some(universe) =
            self.universe.take_if(|universe| universe.generation() != self.present.generation())
        {
            self.adopt(universe)?;
            self.checkpoint_if_due(start);
        }
        Ok(())
    }

    /// Discards the history and starts again at `loaded`. If no engine can be built for `loaded`,
    /// the present and the history are unchanged.
    pub(super) fn restart(&mut self, loaded: Pattern, budget: &Budget) -> Result<()> {
        // The old engine is dropped before the new one is built, so that the memory cap holds.
        self.universe = None;
        self.universe = Some((self.build)(loaded.clone(), budget.clone())?);
        self.present = loaded.clone();
        self.loaded = loaded;
        self.edits.clear();
        self.undone.clear();
        self.placed = None;
        self.checkpoints.clear();
        Ok(())
    }

    /// Returns the position in `generation` after all of that generation's edits.
    fn end_of(&self, generation: Count) -> TimelinePosition {
        let edit_count = self.edits.partition_point(|entry| entry.generation <= generation);
        TimelinePosition { generation, edit_count }
    }

    /// Rewinds to `goal` by replaying from the latest checkpoint at or before it. `distance` is how
    /// many generations the user is likely to go back next time, or zero if no such seek is
    /// expected.
    fn go_back(&mut self, goal: &TimelinePosition, distance: Count, budget: &Budget) -> Result<()> {
        // The old engine is dropped before the new one is built, so that the memory cap holds.
        self.universe = None;
        let start = Instant::now();
        let (base, mut edit_count) = self.checkpoints.latest(goal).unwrap_or((&self.loaded, 0));
        let mut universe = (self.build)(base.clone(), budget.clone())?;
        // Stop at a waypoint some way before the goal. If it was slow to reach, store a checkpoint
        // there for the next backward seeks.
        let lead = distance * Count::from(EXPECTED_BACKWARD_SEEKS);
        if let Some(generation) = goal.generation.checked_sub(&lead)
            && base.generation() < generation
            && generation < goal.generation
        {
            let waypoint = self.end_of(generation);
            self.replay(&mut universe, edit_count, &waypoint, budget)?;
            edit_count = waypoint.edit_count;
            if start.elapsed() >= CHECKPOINT_INTERVAL {
                self.checkpoints.keep(&universe.to_pattern()?, edit_count);
            }
        }
        self.replay(&mut universe, edit_count, goal, budget)?;
        self.adopt(universe)?;
        self.undone.extend(self.edits.drain(goal.edit_count..).rev());
        self.checkpoints.forget_after(goal);
        Ok(())
    }

    /// Advances `universe`, which already includes the first `edit_count` edits, to `goal`, and
    /// applies the remaining edits on the way.
    fn replay(
        &self,
        universe: &mut Universe,
        edit_count: usize,
        goal: &TimelinePosition,
        budget: &Budget,
    ) -> Result<()> {
        for entry in &self.edits[edit_count..goal.edit_count] {
            universe.advance_to(&entry.generation)?;
            entry.edit.apply(universe, &self.build, &self.limits, budget)?;
        }
        universe.advance_to(&goal.generation)
    }

    /// Counts the time since `start`, and stores the present as a checkpoint if one is due.
    fn checkpoint_if_due(&mut self, start: Instant) {
        self.time_since_checkpoint += start.elapsed();
        if self.time_since_checkpoint >= CHECKPOINT_INTERVAL {
            self.time_since_checkpoint = Duration::ZERO;
            self.checkpoints.keep(&self.present, self.edits.len());
        }
    }

    /// Takes the engine out of the timeline, or builds one from the present, and gives it `budget`.
    fn take_universe(&mut self, budget: &Budget) -> Result<Universe> {
        let Some(mut universe) = self.universe.take() else {
            return (self.build)(self.present.clone(), budget.clone());
        };
        universe.set_budget(budget.clone());
        Ok(universe)
    }

    /// Updates the present with a snapshot of `universe`, and keeps `universe` as the engine.
    fn adopt(&mut self, universe: Universe) -> Result<()> {
        let start = Instant::now();
        self.present = universe.to_pattern()?;
        self.snapshot_time = start.elapsed();
        self.placed = None;
        self.universe = Some(universe);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use sparselife::{CancelToken, Engine, Orientation, Point};

    use super::*;

    /// One rule of each family: two-state, History, Super, Generations, Larger than Life and a rule
    /// table.
    const RULES: [&str; 6] =
        ["Life", "LifeHistory", "LifeSuper", "345/2/4", "R2,C3,M1,S3..7,B3..4,NM", "WireWorld"];

    /// Returns a timeline that starts with the acorn pattern under `rule`.
    fn acorn(rule: &str) -> EditTimeline {
        let build = |pattern, budget| Universe::builder().budget(budget).build(pattern);
        let acorn = Pattern::open("patterns/acorn.rle").unwrap();
        let acorn = acorn.with_rule(rule.parse().unwrap()).unwrap();
        let checkpoint_bytes = 1 << 14;
        EditTimeline::new(acorn, Box::new(build), Limits::new(), checkpoint_bytes, &Budget::new())
            .unwrap()
    }

    /// Returns `pattern` in the sparse engine, which computes the expected results.
    fn sparse(pattern: &Pattern) -> Universe {
        Universe::builder().engine(Engine::Sparse).build(pattern).unwrap()
    }

    fn any_edit() -> impl Strategy<Value = PatternEdit> {
        let cell = (-3..8i64, -3..5i64);
        (0..6, cell.clone(), cell, 0..8usize).prop_map(|(kind, from, to, choice)| {
            let area = Rect::from_corners(from, to);
            match kind {
                0 => PatternEdit::Draw(vec![(from.into(), 1), (to.into(), 0)]),
                1 => PatternEdit::Clear(area),
                2 => PatternEdit::Move {
                    area,
                    orientation: Orientation::ALL[choice],
                    corner: to.into(),
                    overlap: None,
                },
                3 => PatternEdit::Fill { area, density: 0.5, seed: choice as u64 },
                4 => PatternEdit::Advance(area, choice.into()),
                _ => PatternEdit::Rule(RULES[choice % RULES.len()].parse().unwrap()),
            }
        })
    }

    proptest! {
        #![proptest_config(Config {
            cases: 60,
            rng_seed: RngSeed::Fixed(1970),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn any_sequence_of_seeks_and_edits_matches_a_list_of_every_generation(
            rule in proptest::sample::select(&RULES[..]),
            // Each round seeks by a distance, and then draws up to two cells.
            rounds in vec((-9..14isize, any::<bool>(), vec((0..4i64, 0..3i64, any::<u16>()), 0..3)), 0..40)
        ) {
            let mut timeline = acorn(rule);
            let budget = Budget::new();
            // The expected pattern in each generation up to the present.
            let mut expected = vec![timeline.present().clone()];
            for (distance, stores_checkpoint, cells) in rounds {
                let goal = (expected.len() - 1).saturating_add_signed(distance);
                expected.truncate(goal + 1);
                while expected.len() <= goal {
                    let mut universe = sparse(expected.last().unwrap());
                    universe.advance(1).unwrap();
                    expected.push(universe.to_pattern().unwrap());
                }
                timeline.go_to(&goal.into(), &budget).unwrap();
                prop_assert_eq!(timeline.present(), &expected[goal]);
                for (x, y, random) in cells {
                    let cell = Point::new(x, y);
                    let state = (random % expected[0].rule().states()) as u8;
                    expected[goal] = expected[goal].with_states([(cell, state)]).unwrap();
                    timeline.edit(PatternEdit::Draw(vec![(cell, state)]), &budget).unwrap();
                    if stores_checkpoint && state != 0 {
                        timeline.checkpoints.keep(&timeline.present, timeline.edits.len());
                    }
                }
            }
        }

        #[test]
        fn undo_and_redo_restore_the_pattern_before_and_after_each_edit(
            rule in proptest::sample::select(&RULES[..]),
            steps in vec((0..3u8, any_edit(), any::<bool>()), 1..10),
        ) {
            let mut timeline = acorn(rule);
            let budget = Budget::new();
            let mut changes = Vec::new();
            for (generations, edit, stores_checkpoint) in steps {
                timeline.go_to(&(timeline.present().generation() + u64::from(generations)), &budget).unwrap();
                let before = timeline.present().clone();
                let outcome = timeline.edit(edit, &budget);
                prop_assert!(outcome.is_ok() || *timeline.present() == before);
                if *timeline.present() != before {
                    changes.push((before, timeline.present().clone()));
                }
                if stores_checkpoint {
                    timeline.checkpoints.keep(&timeline.present, timeline.edits.len());
                }
            }
            for (before, _) in changes.iter().rev() {
                timeline.undo(&budget).unwrap();
                prop_assert_eq!(timeline.present(), before);
            }
            prop_assert_eq!(timeline.version(), None);
            for (_, after) in &changes {
                // Run on by a generation first, so that some redos have to seek backward.
                timeline.go_to(&(timeline.present().generation() + 1), &budget).unwrap();
                timeline.redo(&budget).unwrap();
                prop_assert_eq!(timeline.present(), after);
            }
            prop_assert!(!timeline.can_redo());
        }
    }

    #[test]
    fn catching_up_takes_the_skipped_snapshot() {
        let mut timeline = acorn("Life");
        let budget = Budget::new();
        let mut expected = sparse(timeline.present());
        for _ in 0..9 {
            // Pretend that snapshots are slow, so that they are skipped.
            timeline.snapshot_time = Duration::MAX;
            timeline.run_ahead(&7u8.into(), &budget).unwrap();
        }
        assert!(timeline.present().generation() < 63);
        timeline.catch_up().unwrap();
        expected.advance(63).unwrap();
        assert_eq!(*timeline.present(), expected.to_pattern().unwrap());
    }

    #[test]
    fn a_cancelled_backward_seek_changes_nothing() {
        let mut timeline = acorn("Life");
        let budget = Budget::new();
        let token = CancelToken::new();
        timeline.go_to(&9u8.into(), &budget).unwrap();
        timeline.edit(PatternEdit::Draw(vec![(Point::new(50, 50), 1)]), &budget).unwrap();
        let before = timeline.present().clone();
        token.cancel();
        assert!(timeline.go_to(&5u8.into(), &budget.cancel_on(token)).is_err());
        assert_eq!(
            (timeline.present(), timeline.last_edit_generation()),
            (&before, Some(9u8.into()))
        );
    }
}
