//! Pictures and animations.

use std::time::Duration;

use pyo3::prelude::*;
use sparselife::Budget;
use sparselife::render::{self, Animation, Picture, Theme};

use crate::failure::Result;
use crate::pattern::Pattern;
use crate::running::interruptible;
use crate::values::{self, Corners, Int, NamedLimits, rect};

/// The size in pixels, the zoom and the region. Each is chosen to fit if it is not given.
type View = (Option<(u32, u32)>, Option<i16>, Option<Corners>);

/// Whether the theme is the light one, pixels are shaded, there is a counter, and ships are ignored.
type Style = (bool, bool, bool, bool);

/// The number of frames, the generations between them, and the seconds that each shows.
type Timing = (Option<u32>, Int, f64);

/// Whether the view follows the pattern, or else its cells right and down in a number of generations.
type Travel = (bool, Option<(i64, i64, u64)>);

#[pyclass(frozen, module = "sparselife._native")]
pub(crate) struct Canvas(render::Canvas);

#[pymethods]
impl Canvas {
    #[new]
    fn new(view: View, style: Style, limits: NamedLimits) -> Result<Self> {
        let (size, zoom, region) = view;
        let (is_light, is_shaded, has_counter, ignores_ships) = style;
        let mut canvas = render::Canvas::new()
            .theme(if is_light { Theme::Light } else { Theme::Dark })
            .shading(is_shaded)
            .counter(has_counter)
            .ignore_ships(ignores_ships)
            .limits(values::limits(&limits)?);
        if let Some((width, height)) = size {
            canvas = canvas.size(width, height);
        }
        if let Some(zoom) = zoom {
            canvas = canvas.zoom(zoom);
        }
        if let Some(corners) = region {
            canvas = canvas.region(rect(corners));
        }
        Ok(Self(canvas))
    }

    fn png(&self, py: Python<'_>, pattern: &Pattern, timeout: Option<f64>) -> Result<Vec<u8>> {
        interruptible(py, Budget::new(), timeout, |budget| {
            png(&self.0.clone().budget(budget).draw_pattern(&pattern.value)?)
        })
    }

    fn gif(
        &self,
        py: Python<'_>,
        pattern: &Pattern,
        timing: Timing,
        travel: Travel,
        timeout: Option<f64>,
    ) -> Result<Vec<u8>> {
        let (frames, step, seconds) = timing;
        let (follow, velocity) = travel;
        let mut animation = frames
            .map_or_else(Animation::default, Animation::new)
            .step(step.count()?)
            // The crate refuses a time that is too long for a GIF.
            .frame_time(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
            .follow(follow)
            .canvas(self.0.clone());
        if let Some((dx, dy, period)) = velocity {
            animation = animation.velocity(dx, dy, period);
        }
        interruptible(py, Budget::new(), timeout, |budget| {
            let mut gif = Vec::new();
            animation.clone().budget(budget).write_gif(&pattern.value, &mut gif)?;
            Ok(gif)
        })
    }
}

/// The picture that a notebook shows.
#[pyfunction]
pub(crate) fn preview(py: Python<'_>, pattern: &Pattern) -> Result<Vec<u8>> {
    interruptible(py, Budget::new(), None, |budget| {
        png(&render::Canvas::new().budget(budget).draw_preview(&pattern.value)?)
    })
}

fn png(picture: &Picture) -> sparselife::Result<Vec<u8>> {
    let mut png = Vec::new();
    picture.write_png(&mut png)?;
    Ok(png)
}
