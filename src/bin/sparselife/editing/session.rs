//! The operations that a front end can request, and the session that executes them on the worker
//! thread. The session changes the timeline, saves files, and reports each new state as a snapshot.
//! The parent module explains the *timeline*, *play* and *seek*.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sparselife::{
    Bounds, Budget, Count, ErrorKind, Limits, Pattern, Rect, Result, StopReason, Universe,
};

use super::content::EditorContent;
use super::edit::PatternEdit;
use super::timeline::EditTimeline;
use crate::failure::Failure;
use crate::options::Target;
use crate::report::Counting;
use crate::rescue::Rescue;

/// A callback that draws a generation directly from the engine. It runs on the worker thread.
pub(crate) type FrameCallback = Arc<dyn Fn(&Universe) + Send + Sync>;

/// A unit of work for the worker thread.
pub(crate) enum Operation {
    /// Advances by this many generations.
    Advance(Count),
    /// Advances by this many generations, as a step of play. If a snapshot would slow play down,
    /// the callback is called instead of taking one.
    Play(Count, FrameCallback),
    /// Takes the snapshot that `Play` skipped. After a skipped snapshot, this must precede any
    /// operation other than `Play`.
    CatchUp,
    /// Goes back by this many generations, but no further than the first generation.
    Back(Count),
    /// Goes to this generation.
    GoTo(Count),
    /// Discards all edits and returns to the pattern as it was loaded.
    Revert,
    Edit(PatternEdit),
    Undo,
    Redo,
    Save(PathBuf),
    /// Replaces the pattern and its history with new content.
    Open(EditorContent),
}

/// The session's state after an operation, including values that are too slow to compute for every
/// frame.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(crate) pattern: Pattern,
    pub(crate) population: Count,
    /// The bounding box of all cells in a state other than 0, even those that do not count as
    /// alive.
    pub(crate) bounds: Option<Bounds>,
    /// The content as it was opened, before any running or editing.
    pub(crate) loaded: Arc<EditorContent>,
    /// How many other patterns were opened before this one. It identifies the open pattern.
    pub(crate) pattern_id: u64,
    /// A counter that increases with each operation that produces a snapshot.
    pub(crate) revision: u64,
    /// The generation of the latest edit, if there is one.
    pub(crate) last_edit_generation: Option<Count>,
    pub(crate) can_redo: bool,
    /// Whether the edits differ from those that were last saved.
    pub(crate) is_unsaved: bool,
    /// The file that the pattern was last saved to.
    pub(crate) file: Option<PathBuf>,
}

impl Snapshot {
    /// Returns the generation at which the pattern was opened.
    pub(crate) fn first_generation(&self) -> Count {
        self.loaded.pattern().generation()
    }

    /// Returns the current cells together with the name and comments of the opened content.
    pub(crate) fn content(&self) -> EditorContent {
        self.loaded.with_pattern(self.pattern.clone())
    }
}

/// How an operation ended, if it did not fail.
pub(crate) enum Completion {
    Finished,
    Cancelled,
    /// An edit placed cells within this rectangle.
    Placed(Rect),
    /// The file was saved. The text is a message for the user, which lists anything that the format
    /// could not store.
    Saved(String),
}

/// The result of an operation, and the state after it. A failed operation may still have changed
/// the state.
pub(super) struct OperationOutcome {
    /// The new state, or `None` if a step of play skipped its snapshot.
    pub(super) snapshot: Option<Snapshot>,
    /// How the operation ended, or an error message for the user.
    pub(super) result: Result<Completion, String>,
}

/// The state that the worker thread owns. Fields that [`Snapshot`] also has are documented there.
pub(super) struct Session {
    timeline: EditTimeline,
    /// The content as it was opened. Its name, author and comments are saved with the current
    /// cells.
    loaded: Arc<EditorContent>,
    pattern_id: u64,
    revision: u64,
    limits: Limits,
    counting: Counting,
    /// The timeline's [version](EditTimeline::version) at the last save. A version identifies a
    /// list of edits, and is `None` if there are no edits.
    saved_version: Option<u64>,
    file: Option<PathBuf>,
    pub(super) unsaved: UnsavedEdits,
}

impl Session {
    pub(super) fn new(
        timeline: EditTimeline,
        loaded: EditorContent,
        limits: Limits,
        counting: Counting,
    ) -> Self {
        Self {
            timeline,
            loaded: Arc::new(loaded),
            pattern_id: 0,
            revision: 0,
            limits,
            counting,
            saved_version: None,
            file: None,
            unsaved: UnsavedEdits::default(),
        }
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        let pattern = self.timeline.present().clone();
        Snapshot {
            population: self.counting.population(&pattern),
            bounds: pattern.occupied_bounds(),
            pattern,
            loaded: self.loaded.clone(),
            pattern_id: self.pattern_id,
            revision: self.revision,
            last_edit_generation: self.timeline.last_edit_generation(),
            can_redo: self.timeline.can_redo(),
            is_unsaved: self.timeline.version() != self.saved_version,
            file: self.file.clone(),
        }
    }

    /// Executes `operation`, and returns its result with a snapshot of the new state.
    pub(super) fn execute(&mut self, operation: Operation, budget: &Budget) -> OperationOutcome {
        let now = self.timeline.present().generation();
        let goal = operation.goal(&now, &self.loaded.pattern().generation());
        let is_back = goal.as_ref().is_some_and(|goal| *goal < now);
        let goes_back_from_edits = (is_back || matches!(operation, Operation::Revert))
            && self.timeline.version().is_some();
        let Some(result) = self.dispatch(operation, goal, budget).transpose() else {
            // A step of play skipped its snapshot.
            return OperationOutcome { snapshot: None, result: Ok(Completion::Finished) };
        };
        let result = result.or_else(|error| match error.kind() {
            ErrorKind::Stopped(StopReason::Cancelled) => Ok(Completion::Cancelled),
            // The error names a generation that the replay only passed through, so leave that out.
            ErrorKind::Stopped(reason) if is_back => Err(format!("cannot go back: {reason}")),
            _ => Err(Failure::from(error).to_string()),
        });
        // After going back to before the first edit, the user has no work left to save.
        if goes_back_from_edits && self.timeline.version().is_none() {
            self.saved_version = None;
        }
        self.revision += 1;
        let snapshot = self.snapshot();
        self.unsaved.set(snapshot.is_unsaved.then(|| snapshot.content()));
        OperationOutcome { snapshot: Some(snapshot), result }
    }

    /// Does the work of `operation`, whose target generation is `goal` if it is a seek. Returns
    /// `None` if a step of play skipped its snapshot.
    fn dispatch(
        &mut self,
        operation: Operation,
        goal: Option<Count>,
        budget: &Budget,
    ) -> Result<Option<Completion>> {
        match operation {
            Operation::Advance(_) | Operation::Back(_) | Operation::GoTo(_) => {
                // These three are seeks, so `goal` is always `Some`.
                if let Some(goal) = &goal {
                    self.timeline.go_to(goal, budget)?;
                }
            }
            Operation::Play(step, frame_callback) => {
                if let Some(universe) = self.timeline.run_ahead(&step, budget)? {
                    frame_callback(universe);
                    return Ok(None);
                }
            }
            Operation::CatchUp => self.timeline.catch_up()?,
            Operation::Revert => self.timeline.restart(self.loaded.pattern().clone(), budget)?,
            Operation::Edit(edit) => {
                let area = self.timeline.edit(edit, budget)?;
                return Ok(Some(area.map_or(Completion::Finished, Completion::Placed)));
            }
            Operation::Undo => self.timeline.undo(budget)?,
            Operation::Redo => self.timeline.redo(budget)?,
            Operation::Save(path) => return Ok(Some(Completion::Saved(self.save(&path)?))),
            Operation::Open(content) => {
                self.timeline.restart(content.pattern().clone(), budget)?;
                self.loaded = Arc::new(content);
                self.pattern_id += 1;
                self.saved_version = None;
                self.file = None;
            }
        }
        Ok(Some(Completion::Finished))
    }

    /// Saves the current pattern to `path`, and returns a message for the user.
    fn save(&mut self, path: &Path) -> Result<String> {
        let content = self.loaded.with_pattern(self.timeline.present().clone());
        let warnings = content.save(path, &self.limits)?;
        self.saved_version = self.timeline.version();
        self.file = Some(path.to_owned());
        let warnings: String = warnings.iter().map(|warning| format!("; {warning}")).collect();
        Ok(format!("saved to {}{warnings}", path.display()))
    }
}

impl Operation {
    /// Returns the generation that this operation goes to from generation `now`, or `None` if it is
    /// not a seek. `first` is the earliest generation on the timeline.
    pub(super) fn goal(&self, now: &Count, first: &Count) -> Option<Count> {
        match self {
            Self::Advance(step) | Self::Play(step, _) => Some(now + step),
            Self::Back(step) => Some(now.checked_sub(step).unwrap_or_default().max(first.clone())),
            Self::GoTo(goal) => Some(goal.clone()),
            _ => None,
        }
    }

    /// Returns whether this operation carries the user's work, so that a pause or an earlier
    /// failure must not discard it.
    pub(super) fn holds_user_work(&self) -> bool {
        matches!(self, Self::Edit(_) | Self::Save(_) | Self::Open(_))
    }
}

/// A copy of the current pattern that exists while there are unsaved edits, so that any thread can
/// save them before the program exits. Clones share the same copy.
#[derive(Clone, Default)]
pub(crate) struct UnsavedEdits(Arc<Mutex<Option<EditorContent>>>);

impl UnsavedEdits {
    fn set(&self, content: Option<EditorContent>) {
        *self.lock() = content;
    }

    /// Saves any unsaved edits to a new file. Returns a [`Failure`] whose message says where they
    /// went, or `None` if there was nothing to save. `command` is the name of the subcommand, for
    /// that message.
    pub(crate) fn rescue(&self, command: &str) -> Option<Failure> {
        // Hold the lock throughout, so that another caller cannot return and exit the process in
        // the middle of the save.
        let mut unsaved = self.lock();
        let content = unsaved.take()?;
        let failure =
            Failure::failed(format!("`{command}` was ended with edits that were not saved"));
        // A map of X and O (see `sparselife::capture`) has different file formats from a pattern.
        let mut rescue = if content.is_map {
            Rescue::new("JSON", "json")
        } else {
            Rescue::new("macrocell", "mc")
        };
        // Standard output has no folder, so the file goes in the current or the temporary folder.
        Some(rescue.save_elsewhere(failure, &Target::Stdout, |path| {
            content.save(path, &Limits::none()).map(drop)
        }))
    }

    fn lock(&self) -> MutexGuard<'_, Option<EditorContent>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
