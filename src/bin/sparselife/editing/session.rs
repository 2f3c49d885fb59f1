//! Carries out a screen's orders: on the timeline, and on files.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sparselife::{
    Bounds, Budget, Count, ErrorKind, Limits, Pattern, Rect, Result, StopReason, Universe,
};

use super::content::Content;
use super::edit::Edit;
use super::timeline::Timeline;
use crate::failure::Failure;
use crate::options::Target;
use crate::report::Counting;
use crate::rescue::Rescue;

/// Shows a generation straight from the engine, on the worker's thread.
pub(crate) type Watcher = Arc<dyn Fn(&Universe) + Send + Sync>;

pub(crate) enum Order {
    Advance(Count),
    /// A step of play. If a snapshot would slow that down, the watcher is called in its place.
    Play(Count, Watcher),
    /// Takes the snapshot that steps of play have gone without. It must come between those and any other order.
    CatchUp,
    /// By so many generations, or to the first.
    Back(Count),
    GoTo(Count),
    /// To the pattern as it was loaded.
    Revert,
    Edit(Edit),
    Undo,
    Redo,
    Save(PathBuf),
    /// Drops the pattern and its edits for another.
    Open(Content),
}

/// The state after an order, with what is too slow to work out on every frame.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) pattern: Pattern,
    pub(crate) population: Count,
    /// Around the cells and any markings.
    pub(crate) bounds: Option<Bounds>,
    /// What the run began with, and how many others were opened before that.
    pub(crate) loaded: Arc<Content>,
    pub(crate) opened_before: u64,
    /// How many orders have been carried out.
    pub(crate) revision: u64,
    /// The last generation that has an edit.
    pub(crate) last_edit: Option<Count>,
    pub(crate) can_redo: bool,
    pub(crate) is_unsaved: bool,
    /// The file that was last saved.
    pub(crate) file: Option<PathBuf>,
}

impl Snapshot {
    /// The generation that the run began at.
    pub(crate) fn first(&self) -> Count {
        self.loaded.pattern().generation()
    }

    pub(crate) fn content(&self) -> Content {
        self.loaded.with_pattern(self.pattern.clone())
    }
}

/// How an order ended, if it did not fail.
pub(crate) enum Done {
    Finished,
    Cancelled,
    /// An edit put cells down within this rectangle.
    Placed(Rect),
    /// It has the words for the user, with anything that the format could not hold.
    Saved(String),
}

/// What came of an order. One that fails may still have changed the state.
pub(super) struct Outcome {
    /// It is `None` after a step of play that was shown to a watcher.
    pub(super) snapshot: Option<Snapshot>,
    pub(super) done: Result<Done, String>,
}

pub(super) struct Session {
    timeline: Timeline,
    /// Its name, author and comments are saved with the cells.
    loaded: Arc<Content>,
    opened_before: u64,
    revision: u64,
    limits: Limits,
    counting: Counting,
    /// The [version](Timeline::version) that was last saved.
    saved_version: Option<u64>,
    file: Option<PathBuf>,
    pub(super) unsaved: Unsaved,
}

impl Session {
    pub(super) fn new(
        timeline: Timeline,
        loaded: Content,
        limits: Limits,
        counting: Counting,
    ) -> Self {
        Self {
            timeline,
            loaded: Arc::new(loaded),
            opened_before: 0,
            revision: 0,
            limits,
            counting,
            saved_version: None,
            file: None,
            unsaved: Unsaved::default(),
        }
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let pattern = self.timeline.present().clone();
        Snapshot {
            population: self.counting.population(&pattern),
            bounds: pattern.occupied_bounds(),
            pattern,
            loaded: self.loaded.clone(),
            opened_before: self.opened_before,
            revision: self.revision,
            last_edit: self.timeline.last_edit(),
            can_redo: self.timeline.can_redo(),
            is_unsaved: self.timeline.version() != self.saved_version,
            file: self.file.clone(),
        }
    }

    pub(super) fn obey(&mut self, order: Order, budget: &Budget) -> Outcome {
        let now = self.timeline.present().generation();
        let goal = order.goal(&now, &self.loaded.pattern().generation());
        let is_back = goal.as_ref().is_some_and(|goal| *goal < now);
        let may_drop_edits =
            (is_back || matches!(order, Order::Revert)) && self.timeline.version().is_some();
        let result = match order {
            Order::Play(step, watcher) => match self.timeline.run_ahead(&step, budget) {
                Ok(Some(universe)) => {
                    watcher(universe);
                    return Outcome { snapshot: None, done: Ok(Done::Finished) };
                }
                result => result.map(|_| Done::Finished),
            },
            order => self.carry_out(order, goal, budget),
        };
        let done = result.or_else(|error| match error.kind() {
            ErrorKind::Stopped(StopReason::Cancelled) => Ok(Done::Cancelled),
            // The generation that the error names was only on the way.
            ErrorKind::Stopped(reason) if is_back => Err(format!("cannot go back: {reason}")),
            _ => Err(Failure::from(error).to_string()),
        });
        // Going back to before every edit leaves no work of the user's to save.
        if may_drop_edits && self.timeline.version().is_none() {
            self.saved_version = None;
        }
        self.revision += 1;
        let snapshot = self.snapshot();
        self.unsaved.set(snapshot.is_unsaved.then(|| snapshot.content()));
        Outcome { snapshot: Some(snapshot), done }
    }

    fn carry_out(&mut self, order: Order, goal: Option<Count>, budget: &Budget) -> Result<Done> {
        if let Some(goal) = &goal {
            self.timeline.go_to(goal, budget)?;
        }
        match order {
            Order::Advance(_) | Order::Play(..) | Order::Back(_) | Order::GoTo(_) => {}
            Order::CatchUp => self.timeline.catch_up()?,
            Order::Revert => self.timeline.restart(self.loaded.pattern().clone(), budget)?,
            Order::Edit(edit) => {
                return Ok(self.timeline.edit(edit, budget)?.map_or(Done::Finished, Done::Placed));
            }
            Order::Undo => self.timeline.undo(budget)?,
            Order::Redo => self.timeline.redo(budget)?,
            Order::Save(path) => return self.save(&path).map(Done::Saved),
            Order::Open(content) => {
                self.timeline.restart(content.pattern().clone(), budget)?;
                self.loaded = Arc::new(content);
                self.opened_before += 1;
                self.saved_version = None;
                self.file = None;
            }
        }
        Ok(Done::Finished)
    }

    fn save(&mut self, path: &Path) -> Result<String> {
        let content = self.loaded.with_pattern(self.timeline.present().clone());
        let losses = content.save(path, &self.limits)?;
        self.saved_version = self.timeline.version();
        self.file = Some(path.to_owned());
        let losses: String = losses.iter().map(|loss| format!("; {loss}")).collect();
        Ok(format!("saved to {}{losses}", path.display()))
    }
}

impl Order {
    /// The generation that it goes to from `now`, if it is a move in a run that began at `first`.
    pub(super) fn goal(&self, now: &Count, first: &Count) -> Option<Count> {
        match self {
            Self::Advance(step) | Self::Play(step, _) => Some(now + step),
            Self::Back(step) => Some(now.checked_sub(step).unwrap_or_default().max(first.clone())),
            Self::GoTo(goal) => Some(goal.clone()),
            _ => None,
        }
    }

    /// Whether it holds work of the user's, which no pause or failure may drop.
    pub(super) fn is_precious(&self) -> bool {
        matches!(self, Self::Edit(_) | Self::Save(_) | Self::Open(_))
    }
}

/// The pattern on show, while it has edits that are not saved. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Unsaved(Arc<Mutex<Option<Content>>>);

impl Unsaved {
    fn set(&self, content: Option<Content>) {
        *self.lock() = content;
    }

    /// Saves it, if there is one, under a name that is free. Returns what the user should be told.
    pub(crate) fn rescue(&self, command: &str) -> Option<Failure> {
        // The lock is held throughout, so that no other caller can go on to end the process.
        let mut unsaved = self.lock();
        let content = unsaved.take()?;
        let failure =
            Failure::failed(format!("`{command}` was ended with edits that were not saved"));
        let mut rescue = if content.is_map {
            Rescue::new("JSON", "json")
        } else {
            Rescue::new("macrocell", "mc")
        };
        Some(
            rescue.after(failure, &Target::Stdout, |path| {
                content.save(path, &Limits::none()).map(drop)
            }),
        )
    }

    fn lock(&self) -> MutexGuard<'_, Option<Content>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
