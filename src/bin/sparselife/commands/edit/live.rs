//! Frames that are drawn straight from the engine, while play is too quick for a snapshot of each generation.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use sparselife::render::Viewport;
use sparselife::{Bounds, Count, Universe};

use super::frame::{self, Cells};
use super::message::Message;
use crate::report::Counting;

/// A tab that has not asked for a frame for this long is hidden or closed, and none is drawn for it.
const PATIENCE: Duration = Duration::from_secs(1);

/// One generation, as the tabs are shown it.
pub(super) struct Glimpse {
    pub(super) generation: Count,
    pub(super) population: Count,
    pub(super) bounds: Option<Bounds>,
    /// By the number of the tab.
    pub(super) frames: HashMap<u64, Message>,
}

#[derive(Default)]
pub(super) struct Live(Mutex<Shared>);

#[derive(Default)]
struct Shared {
    /// By the number of the tab, with the time that it last asked.
    views: HashMap<u64, (Viewport, Instant)>,
    latest: Option<Arc<Glimpse>>,
}

impl Live {
    /// Has the next frames for a `tab` drawn through `viewport`.
    pub(super) fn ask(&self, tab: u64, viewport: Viewport) {
        let views = &mut self.lock().views;
        views.retain(|_, (_, asked)| asked.elapsed() < PATIENCE);
        views.insert(tab, (viewport, Instant::now()));
    }

    pub(super) fn latest(&self) -> Option<Arc<Glimpse>> {
        self.lock().latest.clone()
    }

    pub(super) fn watch(&self, universe: &Universe, counting: Counting) {
        let views = self.lock().views.clone();
        let bounds = universe.occupied_bounds();
        let wanted = views.into_iter().filter(|(_, (_, asked))| asked.elapsed() < PATIENCE);
        // A frame that fails here fails again from the snapshot at the next pause, and is reported then.
        let frames = wanted.filter_map(|(tab, (viewport, _))| {
            Some((
                tab,
                frame::draw(&viewport, Cells::Running(universe), bounds.as_ref(), &[]).ok()?,
            ))
        });
        let population = match counting {
            Counting::LiveCells => universe.population(),
            Counting::AllStates => universe.occupied_population(),
        };
        let glimpse = Glimpse {
            frames: frames.collect(),
            generation: universe.generation(),
            population,
            bounds,
        };
        self.lock().latest = Some(Arc::new(glimpse));
    }

    fn lock(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
