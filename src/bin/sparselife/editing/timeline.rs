//! A run that can be edited and wound back.
//!
//! Life cannot be run backwards, so an earlier generation is reached by running again from a
//! checkpoint or from the start, and making each edit again in its own generation. An edit is undone
//! in the same way.

use std::time::{Duration, Instant};

use sparselife::{Budget, Count, Limits, Pattern, Rect, Result, Universe};

use super::checkpoints::{Checkpoints, Place};
use super::edit::{Build, Edit, Landing};

/// A checkpoint is kept after so much running and editing.
const CHECKPOINT_TIME: Duration = Duration::from_millis(200);

/// A snapshot that takes longer than this would slow down play.
const SLOW_SNAPSHOT: Duration = Duration::from_millis(8);

/// A step that takes longer than this is followed by a snapshot, so that there is one to look around in during the
/// next.
const SLOW_STEP: Duration = Duration::from_millis(150);

/// A move back stops for a checkpoint so many such moves short of its goal, since more may follow.
const MOVES_AHEAD: u32 = 32;

struct Entry {
    /// No other edit has this number.
    number: u64,
    generation: Count,
    edit: Edit,
}

pub(super) struct Timeline {
    build: Build,
    limits: Limits,
    loaded: Pattern,
    present: Pattern,
    /// The present in an engine, or a later generation after [`run_ahead`](Self::run_ahead). It is dropped whenever it
    /// might differ in any other way.
    universe: Option<Universe>,
    /// How long it took to copy the present out of the engine.
    snapshot_time: Duration,
    /// In the order that they were made, and none later than the present.
    edits: Vec<Entry>,
    /// The edits that have been undone or gone back past. The last is the next to be redone.
    undone: Vec<Entry>,
    next_number: u64,
    /// Where the last edit put cells down. It is forgotten at the next change to the pattern.
    landing: Option<Landing>,
    checkpoints: Checkpoints,
    /// How long has been spent running and editing since the last checkpoint.
    unkept: Duration,
}

impl Timeline {
    /// Starts at `loaded`, with `room` bytes for checkpoints.
    pub(super) fn new(
        loaded: Pattern,
        build: Build,
        limits: Limits,
        room: u64,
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
            next_number: 0,
            landing: None,
            checkpoints: Checkpoints::new(room),
            unkept: Duration::ZERO,
            snapshot_time: Duration::ZERO,
        })
    }

    pub(super) fn present(&self) -> &Pattern {
        &self.present
    }

    /// The last generation that has an edit.
    pub(super) fn last_edit(&self) -> Option<Count> {
        self.edits.last().map(|entry| entry.generation.clone())
    }

    /// A number that tells the present's list of edits from every other, or `None` if that is empty.
    pub(super) fn version(&self) -> Option<u64> {
        self.edits.last().map(|entry| entry.number)
    }

    pub(super) fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Makes all of `edit` or none of it, and returns the area where it put cells down, if it did.
    pub(super) fn edit(&mut self, mut edit: Edit, budget: &Budget) -> Result<Option<Rect>> {
        if let Edit::Move { area, overlap, .. } = &mut edit
            && let Some(landing) = self.landing.as_ref().filter(|landing| landing.area == *area)
        {
            overlap.clone_from(&landing.overlap);
        }
        let before = self.present.clone();
        let start = Instant::now();
        let mut universe = self.take_universe(budget)?;
        let landing = edit.apply(&mut universe, &self.build, &self.limits, budget)?;
        self.adopt(universe)?;
        self.landing = landing;
        if self.present != before {
            self.edits.push(Entry {
                number: self.next_number,
                generation: before.generation(),
                edit,
            });
            self.next_number += 1;
            self.undone.clear();
            self.note_work(start);
        }
        Ok(self.landing.as_ref().map(|landing| landing.area))
    }

    /// Goes back to just before the last edit, in its generation. If that is stopped, nothing changes.
    pub(super) fn undo(&mut self, budget: &Budget) -> Result<()> {
        let Some(generation) = self.last_edit() else { return Ok(()) };
        self.go_back(&Place { generation, edits: self.edits.len() - 1 }, Count::ZERO, budget)
    }

    /// Goes to the generation of the edit that was last undone, and makes it again.
    pub(super) fn redo(&mut self, budget: &Budget) -> Result<()> {
        let Some(entry) = self.undone.last() else { return Ok(()) };
        self.go_to(&entry.generation.clone(), budget)?;
        let start = Instant::now();
        let mut universe = self.take_universe(budget)?;
        if let Some(entry) = self.undone.last() {
            entry.edit.apply(&mut universe, &self.build, &self.limits, budget)?;
        }
        self.adopt(universe)?;
        self.edits.extend(self.undone.pop());
        self.note_work(start);
        Ok(())
    }

    /// Goes to a generation that is not before the first, and undoes the edits of any later ones.
    /// A move forward that is stopped keeps what it has reached. A move back then changes nothing.
    pub(super) fn go_to(&mut self, goal: &Count, budget: &Budget) -> Result<()> {
        match self.present.generation().checked_sub(goal) {
            Some(distance) if distance.is_zero() => Ok(()),
            Some(distance) => self.go_back(&self.end_of(goal.clone()), distance, budget),
            None => {
                let start = Instant::now();
                let mut universe = self.take_universe(budget)?;
                let outcome = universe.advance_to(goal);
                self.adopt(universe)?;
                self.note_work(start);
                outcome
            }
        }
    }

    /// Advances by `step`. If the step is quick and a snapshot is slow, it leaves the present as it was, and returns
    /// the engine that is now ahead of that. The caller must then call [`catch_up`](Self::catch_up)
    /// before any method other than this one.
    pub(super) fn run_ahead(&mut self, step: &Count, budget: &Budget) -> Result<Option<&Universe>> {
        let start = Instant::now();
        let mut universe = self.take_universe(budget)?;
        let outcome = universe.advance(step);
        if outcome.is_ok() && self.snapshot_time > SLOW_SNAPSHOT && start.elapsed() < SLOW_STEP {
            self.unkept += start.elapsed();
            return Ok(Some(self.universe.insert(universe)));
        }
        self.adopt(universe)?;
        self.note_work(start);
        outcome.map(|()| None)
    }

    /// Makes the engine's generation the present, if it has run ahead.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        let start = Instant::now();
        if let Some(universe) =
            self.universe.take_if(|it| it.generation() != self.present.generation())
        {
            self.adopt(universe)?;
            self.note_work(start);
        }
        Ok(())
    }

    /// Starts again at `loaded`, with no edits. If no engine can hold that, nothing changes.
    pub(super) fn restart(&mut self, loaded: Pattern, budget: &Budget) -> Result<()> {
        // The old engine is dropped before the new one is built, so that the memory cap holds.
        self.universe = None;
        self.universe = Some((self.build)(loaded.clone(), budget.clone())?);
        self.present = loaded.clone();
        self.loaded = loaded;
        self.edits.clear();
        self.undone.clear();
        self.landing = None;
        self.checkpoints.clear();
        Ok(())
    }

    /// The place after all the edits of a generation.
    fn end_of(&self, generation: Count) -> Place {
        let edits = self.edits.partition_point(|entry| entry.generation <= generation);
        Place { generation, edits }
    }

    /// `distance` is how far the user is likely to go back next time.
    fn go_back(&mut self, goal: &Place, distance: Count, budget: &Budget) -> Result<()> {
        // The old engine is dropped before the new one is built, so that the memory cap holds.
        self.universe = None;
        let start = Instant::now();
        let (base, mut edits) = self.checkpoints.latest(goal).unwrap_or((&self.loaded, 0));
        let mut universe = (self.build)(base.clone(), budget.clone())?;
        let waypoint = goal.generation.checked_sub(&(distance * Count::from(MOVES_AHEAD)));
        if let Some(waypoint) =
            waypoint.filter(|it| base.generation() < *it && *it < goal.generation)
        {
            let waypoint = self.end_of(waypoint);
            self.replay(&mut universe, edits, &waypoint, budget)?;
            edits = waypoint.edits;
            if start.elapsed() >= CHECKPOINT_TIME {
                self.checkpoints.keep(&universe.to_pattern()?, edits);
            }
        }
        self.replay(&mut universe, edits, goal, budget)?;
        self.adopt(universe)?;
        self.undone.extend(self.edits.drain(goal.edits..).rev());
        self.checkpoints.forget_after(goal);
        Ok(())
    }

    /// Takes `universe`, which has had so many `edits`, to `goal`, with the other edits on its way.
    fn replay(
        &self,
        universe: &mut Universe,
        edits: usize,
        goal: &Place,
        budget: &Budget,
    ) -> Result<()> {
        for entry in &self.edits[edits..goal.edits] {
            universe.advance_to(&entry.generation)?;
            entry.edit.apply(universe, &self.build, &self.limits, budget)?;
        }
        universe.advance_to(&goal.generation)
    }

    /// Keeps the present as a checkpoint, if enough has been done since the last.
    fn note_work(&mut self, start: Instant) {
        self.unkept += start.elapsed();
        if self.unkept >= CHECKPOINT_TIME {
            self.unkept = Duration::ZERO;
            self.checkpoints.keep(&self.present, self.edits.len());
        }
    }

    fn take_universe(&mut self, budget: &Budget) -> Result<Universe> {
        let Some(mut universe) = self.universe.take() else {
            return (self.build)(self.present.clone(), budget.clone());
        };
        universe.set_budget(budget.clone());
        Ok(universe)
    }

    fn adopt(&mut self, universe: Universe) -> Result<()> {
        let start = Instant::now();
        self.present = universe.to_pattern()?;
        self.snapshot_time = start.elapsed();
        self.landing = None;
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

    /// Two states, History, Super, Generations, Larger than Life and a table.
    const RULES: [&str; 6] =
        ["Life", "LifeHistory", "LifeSuper", "345/2/4", "R2,C3,M1,S3..7,B3..4,NM", "WireWorld"];

    fn acorn(rule: &str) -> Timeline {
        let build = |pattern, budget| Universe::builder().budget(budget).build(pattern);
        let acorn = Pattern::open("patterns/acorn.rle").unwrap();
        let acorn = acorn.with_rule(rule.parse().unwrap()).unwrap();
        Timeline::new(acorn, Box::new(build), Limits::new(), 1 << 14, &Budget::new()).unwrap()
    }

    fn sparse(pattern: &Pattern) -> Universe {
        Universe::builder().engine(Engine::Sparse).build(pattern).unwrap()
    }

    fn any_edit() -> impl Strategy<Value = Edit> {
        let place = (-3..8i64, -3..5i64);
        (0..6, place.clone(), place, 0..8usize).prop_map(|(kind, from, to, choice)| {
            let area = Rect::from_corners(from, to);
            match kind {
                0 => Edit::Draw(vec![(from.into(), 1), (to.into(), 0)]),
                1 => Edit::Clear(area),
                2 => Edit::Move {
                    area,
                    orientation: Orientation::ALL[choice],
                    corner: to.into(),
                    overlap: None,
                },
                3 => Edit::Fill { area, density: 0.5, seed: choice as u64 },
                4 => Edit::Advance(area, choice.into()),
                _ => Edit::Rule(RULES[choice % RULES.len()].parse().unwrap()),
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
        fn any_path_through_time_matches_a_list_of_every_generation(
            rule in proptest::sample::select(&RULES[..]),
            moves in vec((-9..14isize, any::<bool>(), vec((0..4i64, 0..3i64, any::<u16>()), 0..3)), 0..40)
        ) {
            let (mut timeline, budget) = (acorn(rule), Budget::new());
            let mut all = vec![timeline.present().clone()];
            for (distance, is_kept, cells) in moves {
                let goal = (all.len() - 1).saturating_add_signed(distance);
                all.truncate(goal + 1);
                while all.len() <= goal {
                    let mut universe = sparse(all.last().unwrap());
                    universe.advance(1).unwrap();
                    all.push(universe.to_pattern().unwrap());
                }
                timeline.go_to(&goal.into(), &budget).unwrap();
                prop_assert_eq!(timeline.present(), &all[goal]);
                for (x, y, state) in cells {
                    let (cell, state) = (Point::new(x, y), (state % all[0].rule().states()) as u8);
                    all[goal] = all[goal].with_states([(cell, state)]).unwrap();
                    timeline.edit(Edit::Draw(vec![(cell, state)]), &budget).unwrap();
                    if is_kept && state != 0 {
                        timeline.checkpoints.keep(&timeline.present, timeline.edits.len());
                    }
                }
            }
        }

        #[test]
        fn undo_and_redo_give_back_what_each_edit_found_and_left(
            rule in proptest::sample::select(&RULES[..]),
            steps in vec((0..3u8, any_edit(), any::<bool>()), 1..10),
        ) {
            let (mut timeline, budget) = (acorn(rule), Budget::new());
            let mut changes = Vec::new();
            for (generations, edit, is_kept) in steps {
                timeline.go_to(&(timeline.present().generation() + u64::from(generations)), &budget).unwrap();
                let before = timeline.present().clone();
                let outcome = timeline.edit(edit, &budget);
                prop_assert!(outcome.is_ok() || *timeline.present() == before);
                if *timeline.present() != before {
                    changes.push((before, timeline.present().clone()));
                }
                if is_kept {
                    timeline.checkpoints.keep(&timeline.present, timeline.edits.len());
                }
            }
            for (before, _) in changes.iter().rev() {
                timeline.undo(&budget).unwrap();
                prop_assert_eq!(timeline.present(), before);
            }
            prop_assert_eq!(timeline.version(), None);
            for (_, after) in &changes {
                timeline.go_to(&(timeline.present().generation() + 1), &budget).unwrap();
                timeline.redo(&budget).unwrap();
                prop_assert_eq!(timeline.present(), after);
            }
            prop_assert!(!timeline.can_redo());
        }
    }

    #[test]
    fn a_run_that_goes_ahead_of_its_snapshot_is_caught_up_with() {
        let (mut timeline, budget) = (acorn("Life"), Budget::new());
        let mut expected = sparse(timeline.present());
        for _ in 0..9 {
            timeline.snapshot_time = Duration::MAX;
            timeline.run_ahead(&7u8.into(), &budget).unwrap();
        }
        assert!(timeline.present().generation() < 63);
        timeline.catch_up().unwrap();
        expected.advance(63).unwrap();
        assert_eq!(*timeline.present(), expected.to_pattern().unwrap());
    }

    #[test]
    fn a_move_back_that_is_stopped_changes_nothing() {
        let (mut timeline, budget, token) = (acorn("Life"), Budget::new(), CancelToken::new());
        timeline.go_to(&9u8.into(), &budget).unwrap();
        timeline.edit(Edit::Draw(vec![(Point::new(50, 50), 1)]), &budget).unwrap();
        let before = timeline.present().clone();
        token.cancel();
        assert!(timeline.go_to(&5u8.into(), &budget.cancel_on(token)).is_err());
        assert_eq!((timeline.present(), timeline.last_edit()), (&before, Some(9u8.into())));
    }
}
