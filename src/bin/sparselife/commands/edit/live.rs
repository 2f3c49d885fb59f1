//! Draws frames (images of the cells) directly from the engine during play, when a snapshot (a full
//! copy of the pattern) after each step would be too slow. *Live* in these names means "from the
//! running engine", and has nothing to do with live cells.
//!
//! Each browser tab of the editor registers its view. After a step, the worker thread (which runs
//! the engine) draws a frame for every registered view, and each tab's connection sends its own
//! frame.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sparselife::render::Viewport;
use sparselife::{Bounds, Count, Universe};

use super::frame::{self, CellSource};
use super::message::Message;
use crate::report::Counting;

/// A tab that has not registered its view for this long is assumed to be hidden or closed, and no
/// frames are drawn for it.
const VIEW_EXPIRY: Duration = Duration::from_secs(1);

/// The frames and the statistics of one generation for which no snapshot was taken.
pub(super) struct LiveGeneration {
    pub(super) generation: Count,
    pub(super) population: Count,
    pub(super) bounds: Option<Bounds>,
    /// The frame for each tab, by tab ID.
    pub(super) frames: HashMap<u64, Message>,
}

/// Passes the tabs' views to the worker thread, and the finished frames back.
#[derive(Default)]
pub(super) struct LiveRenderer(Mutex<LiveState>);

#[derive(Default)]
struct LiveState {
    /// The view of each tab, by tab ID, and when it was last registered.
    views: HashMap<u64, (Viewport, Instant)>,
    latest: Option<Arc<LiveGeneration>>,
}

impl LiveRenderer {
    /// Sets the view for which the next frames of `tab` are drawn, and forgets views that have
    /// expired.
    pub(super) fn register_view(&self, tab: u64, viewport: Viewport) {
        let views = &mut self.lock().views;
        views.retain(|_, (_, registered_at)| registered_at.elapsed() < VIEW_EXPIRY);
        views.insert(tab, (viewport, Instant::now()));
    }

    /// Returns the generation that was drawn last.
    pub(super) fn latest(&self) -> Option<Arc<LiveGeneration>> {
        self.lock().latest.clone()
    }

    /// Draws `universe` for each view that has not expired, and stores the result as the latest
    /// generation. This runs on the worker thread.
    pub(super) fn draw_frames(&self, universe: &Universe, counting: Counting) {
        let views = self.lock().views.clone();
        let bounds = universe.occupied_bounds();
        let current_views = views
            .into_iter()
            .filter(|(_, (_, registered_at))| registered_at.elapsed() < VIEW_EXPIRY);
        // Errors are ignored here. The same error recurs when the snapshot is drawn at the next
        // pause, and is reported then.
        let frames = current_views.filter_map(|(tab, (viewport, _))| {
            let no_highlights = &[];
            let frame = frame::draw(
                &viewport,
                CellSource::Running(universe),
                bounds.as_ref(),
                no_highlights,
            );
            Some((tab, frame.ok()?))
        });
        let population = match counting {
            Counting::LiveCells => universe.population(),
            Counting::AllStates => universe.occupied_population(),
        };
        let live_generation = LiveGeneration {
            frames: frames.collect(),
            generation: universe.generation(),
            population,
            bounds,
        };
        self.lock().latest = Some(Arc::new(live_generation));
    }

    fn lock(&self) -> MutexGuard<'_, LiveState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
