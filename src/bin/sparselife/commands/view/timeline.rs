//! A run that can be edited and wound back.
//!
//! Life cannot be run backwards, so an earlier generation is reached by running again from a
//! checkpoint or from the start, and making each edit again in its own generation.

use std::time::{Duration, Instant};

use sparselife::{Budget, Count, Pattern, Point, Result, Universe};

use super::checkpoints::Checkpoints;

/// A checkpoint is kept after so much running.
const CHECKPOINT_TIME: Duration = Duration::from_millis(200);

/// A move back stops for a checkpoint so many such moves short of its goal, since more may follow.
const MOVES_AHEAD: u32 = 32;

/// Makes a universe of a pattern.
pub(super) type Build = Box<dyn Fn(Pattern, Budget) -> Result<Universe> + Send>;

/// Cells that were given states, in order, in one generation.
struct Edit {
    generation: Count,
    cells: Vec<(Point, u8)>,
}

pub(super) struct Timeline {
    build: Build,
    loaded: Pattern,
    present: Pattern,
    /// The present in an engine. It is dropped whenever it might differ.
    universe: Option<Universe>,
    /// In order of generation, and none later than the present.
    edits: Vec<Edit>,
    /// Each has the edits of earlier generations, and perhaps some of its own.
    checkpoints: Checkpoints,
    /// How long has been spent running since the last checkpoint.
    unkept: Duration,
}

impl Timeline {
    /// Starts at `loaded`, with `room` bytes for checkpoints.
    pub(super) fn new(loaded: Pattern, build: Build, room: u64, budget: &Budget) -> Result<Self> {
        Ok(Self {
            universe: Some(build(loaded.clone(), budget.clone())?),
            build,
            present: loaded.clone(),
            loaded,
            edits: Vec::new(),
            checkpoints: Checkpoints::new(room),
            unkept: Duration::ZERO,
        })
    }

    pub(super) fn present(&self) -> &Pattern {
        &self.present
    }

    /// The last generation that has an edit.
    pub(super) fn last_edit(&self) -> Option<Count> {
        self.edits.last().map(|edit| edit.generation.clone())
    }

    /// Gives cells states: all of them, or none. Returns whether that changed any.
    pub(super) fn edit(&mut self, cells: &[(Point, u8)], budget: &Budget) -> Result<bool> {
        if cells.iter().all(|&(cell, state)| self.present.state(cell) == state) {
            return Ok(false);
        }
        let mut universe = self.take_universe(budget)?;
        universe.set_states(cells.iter().copied())?;
        self.adopt(universe)?;
        let generation = self.present.generation();
        match self.edits.last_mut() {
            Some(last) if last.generation == generation => last.cells.extend(cells),
            _ => self.edits.push(Edit { generation, cells: cells.to_vec() }),
        }
        Ok(true)
    }

    /// Goes to a generation that is not before the first, and drops the edits of any later ones.
    /// A move forward that is stopped keeps what it has reached. A move back then changes nothing.
    pub(super) fn go_to(&mut self, goal: &Count, budget: &Budget) -> Result<()> {
        match self.present.generation().checked_sub(goal) {
            Some(distance) if distance.is_zero() => Ok(()),
            Some(distance) => self.go_back(goal, distance, budget),
            None => {
                let (mut universe, start) = (self.take_universe(budget)?, Instant::now());
                let outcome = universe.advance_to(goal);
                self.adopt(universe)?;
                self.unkept += start.elapsed();
                if self.unkept >= CHECKPOINT_TIME {
                    self.unkept = Duration::ZERO;
                    self.checkpoints.keep(&self.present);
                }
                outcome
            }
        }
    }

    /// Returns to the pattern as it was loaded, with no edits.
    pub(super) fn revert(&mut self) {
        self.present = self.loaded.clone();
        self.universe = None;
        self.edits.clear();
        self.checkpoints.clear();
    }

    fn go_back(&mut self, goal: &Count, distance: Count, budget: &Budget) -> Result<()> {
        // The old engine goes before the new one comes, so that the cap holds.
        self.universe = None;
        let base = self.checkpoints.latest(goal).unwrap_or(&self.loaded);
        let (mut universe, start) = ((self.build)(base.clone(), budget.clone())?, Instant::now());
        let waypoint = goal.checked_sub(&(distance * Count::from(MOVES_AHEAD)));
        if let Some(waypoint) = waypoint.filter(|waypoint| *waypoint > base.generation()) {
            self.replay(&mut universe, &waypoint)?;
            if start.elapsed() >= CHECKPOINT_TIME {
                self.checkpoints.keep(&universe.to_pattern()?);
            }
        }
        self.replay(&mut universe, goal)?;
        self.adopt(universe)?;
        self.edits.retain(|edit| edit.generation <= *goal);
        self.checkpoints.forget_after(goal);
        Ok(())
    }

    /// Advances `universe` with the edits on its way. Making a generation's twice does no harm.
    fn replay(&self, universe: &mut Universe, goal: &Count) -> Result<()> {
        let span = universe.generation()..=goal.clone();
        for edit in self.edits.iter().filter(|edit| span.contains(&edit.generation)) {
            universe.advance_to(&edit.generation)?;
            universe.set_states(edit.cells.iter().copied())?;
        }
        universe.advance_to(goal)
    }

    fn take_universe(&mut self, budget: &Budget) -> Result<Universe> {
        let Some(mut universe) = self.universe.take() else {
            return (self.build)(self.present.clone(), budget.clone());
        };
        universe.set_budget(budget.clone());
        Ok(universe)
    }

    fn adopt(&mut self, universe: Universe) -> Result<()> {
        self.present = universe.to_pattern()?;
        self.universe = Some(universe);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use sparselife::{CancelToken, Engine};

    use super::*;

    /// Two states, History, Super, Generations, Larger than Life and a table.
    const RULES: [&str; 6] =
        ["Life", "LifeHistory", "LifeSuper", "345/2/4", "R2,C3,M1,S3..7,B3..4,NM", "WireWorld"];

    fn acorn(rule: &str) -> Timeline {
        let build = |pattern, budget| Universe::builder().budget(budget).build(pattern);
        let acorn = Pattern::open("patterns/acorn.rle").unwrap();
        let acorn = acorn.with_rule(rule.parse().unwrap()).unwrap();
        Timeline::new(acorn, Box::new(build), 1 << 14, &Budget::new()).unwrap()
    }

    fn sparse(pattern: &Pattern) -> Universe {
        Universe::builder().engine(Engine::Sparse).build(pattern).unwrap()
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
                    timeline.edit(&[(cell, state)], &budget).unwrap();
                    if is_kept && state != 0 {
                        timeline.checkpoints.keep(&timeline.present);
                    }
                }
            }
        }
    }

    #[test]
    fn a_move_back_that_is_stopped_changes_nothing() {
        let (mut timeline, budget, token) = (acorn("Life"), Budget::new(), CancelToken::new());
        timeline.go_to(&9u8.into(), &budget).unwrap();
        timeline.edit(&[(Point::new(50, 50), 1)], &budget).unwrap();
        let before = timeline.present().clone();
        token.cancel();
        assert!(timeline.go_to(&5u8.into(), &budget.cancel_on(token)).is_err());
        assert_eq!((timeline.present(), timeline.last_edit()), (&before, Some(9u8.into())));
    }
}
