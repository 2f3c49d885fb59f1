//! Carries out the viewer's orders: on the timeline, and on files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sparselife::{
    Bounds, Budget, Count, Document, ErrorKind, Format, Limits, Pattern, Point, Result, StopReason,
};

use super::timeline::Timeline;
use crate::failure::Failure;
use crate::options::Target;
use crate::report::Counting;
use crate::rescue::Rescue;

pub(super) enum Order {
    Advance(Count),
    /// By so many generations, or to the first.
    Back(Count),
    GoTo(Count),
    /// To the pattern as it was loaded.
    Revert,
    Edit(Vec<(Point, u8)>),
    Save(PathBuf),
}

/// The state after an order, with what is too slow to work out on every frame.
pub(super) struct Snapshot {
    pub(super) pattern: Pattern,
    pub(super) population: Count,
    /// Around the cells and any markings.
    pub(super) bounds: Option<Bounds>,
    /// The last generation that has an edit.
    pub(super) last_edit: Option<Count>,
    pub(super) is_unsaved: bool,
    /// The file that was last saved.
    pub(super) file: Option<PathBuf>,
}

/// What came of an order. One that fails may still have changed the state.
pub(super) struct Outcome {
    pub(super) snapshot: Snapshot,
    /// Anything that there is to say, or why it failed.
    pub(super) news: Result<Option<String>, String>,
}

pub(super) struct Session {
    timeline: Timeline,
    /// Its name, author and comments are saved with the cells.
    loaded: Document,
    limits: Limits,
    counting: Counting,
    is_unsaved: bool,
    file: Option<PathBuf>,
    pub(super) unsaved: Unsaved,
}

impl Session {
    pub(super) fn new(
        timeline: Timeline,
        loaded: Document,
        limits: Limits,
        counting: Counting,
    ) -> Self {
        let unsaved = Unsaved::default();
        Self { timeline, loaded, limits, counting, is_unsaved: false, file: None, unsaved }
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let pattern = self.timeline.present().clone();
        Snapshot {
            population: self.counting.population(&pattern),
            bounds: pattern.occupied_bounds(),
            pattern,
            last_edit: self.timeline.last_edit(),
            is_unsaved: self.is_unsaved,
            file: self.file.clone(),
        }
    }

    pub(super) fn obey(&mut self, order: Order, budget: &Budget) -> Outcome {
        let now = self.timeline.present().generation();
        let goal = order.goal(&now, &self.loaded.pattern().generation());
        let is_back = goal.as_ref().is_some_and(|goal| *goal < now);
        let news = match self.carry_out(order, goal, budget) {
            Err(error) if error.kind() == ErrorKind::Stopped(StopReason::Cancelled) => Ok(None),
            Err(error) => Err(match error.kind() {
                // The generation that the error names was only on the way.
                ErrorKind::Stopped(reason) if is_back => format!("cannot go back: {reason}"),
                _ => Failure::from(error).to_string(),
            }),
            Ok(news) => Ok(news),
        };
        self.is_unsaved &= self.timeline.last_edit().is_some();
        self.unsaved.set(self.is_unsaved.then(|| self.document()));
        Outcome { snapshot: self.snapshot(), news }
    }

    fn carry_out(
        &mut self,
        order: Order,
        goal: Option<Count>,
        budget: &Budget,
    ) -> Result<Option<String>> {
        if let Some(goal) = &goal {
            self.timeline.go_to(goal, budget)?;
        }
        match order {
            Order::Revert => self.timeline.revert(),
            Order::Edit(cells) => self.is_unsaved |= self.timeline.edit(&cells, budget)?,
            Order::Save(path) => return self.save(&path).map(Some),
            Order::Advance(_) | Order::Back(_) | Order::GoTo(_) => {}
        }
        Ok(None)
    }

    fn save(&mut self, path: &Path) -> Result<String> {
        let losses = self.document().save_with(path, Format::from_path(path)?, &self.limits)?;
        self.is_unsaved = false;
        self.file = Some(path.to_owned());
        let losses: String = losses.iter().map(|loss| format!("; {loss}")).collect();
        Ok(format!("saved to {}{losses}", path.display()))
    }

    fn document(&self) -> Document {
        self.loaded.clone().with_pattern(self.timeline.present().clone())
    }
}

impl Order {
    /// The generation that it goes to from `now`, if it is a move in a run that began at `first`.
    pub(super) fn goal(&self, now: &Count, first: &Count) -> Option<Count> {
        match self {
            Self::Advance(step) => Some(now + step),
            Self::Back(step) => Some(now.checked_sub(step).unwrap_or_default().max(first.clone())),
            Self::GoTo(goal) => Some(goal.clone()),
            Self::Revert | Self::Edit(_) | Self::Save(_) => None,
        }
    }

    /// Whether it holds work of the user's, which no pause or failure may drop.
    pub(super) fn is_precious(&self) -> bool {
        matches!(self, Self::Edit(_) | Self::Save(_))
    }
}

/// The pattern on show, while it has edits that are not saved. Clones share it.
#[derive(Clone, Default)]
pub(super) struct Unsaved(Arc<Mutex<Option<Document>>>);

impl Unsaved {
    pub(super) fn set(&self, document: Option<Document>) {
        *self.lock() = document;
    }

    /// Saves it, if there is one, under a name that is free. Returns what the user should be told.
    pub(super) fn rescue(&self) -> Option<Failure> {
        // The lock is held throughout, so that no other caller can go on to end the process.
        let mut unsaved = self.lock();
        let document = unsaved.take()?;
        let failure = Failure::failed("`view` was ended with edits that were not saved");
        Some(Rescue::new("macrocell", "mc").after(failure, &Target::Stdout, |path| {
            document.save_with(path, Format::Macrocell, &Limits::none()).map(drop)
        }))
    }

    fn lock(&self) -> MutexGuard<'_, Option<Document>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
