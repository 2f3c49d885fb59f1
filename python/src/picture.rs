//! Renders patterns as PNG pictures and GIF animations, for `sparselife/_pictures.py`.

use std::time::Duration;

use pyo3::prelude::*;
use sparselife::Budget;
use sparselife::render::{self, Animation, Picture, Theme};

use crate::convert::{self, Corners, Int, NamedLimits, rect};
use crate::error::Result;
use crate::gil::run_interruptible;
use crate::pattern::Pattern;

/// `(size in pixels, zoom, region to show)`, where a cell is 2^zoom pixels wide. Any that is `None`
/// is chosen to fit the pattern.
type View = (Option<(u32, u32)>, Option<i16>, Option<Corners>);

/// `(light theme, shading, generation counter, ignore escaped ships)`.
type Style = (bool, bool, bool, bool);

/// `(number of frames, generations between frames, seconds per frame)`.
type Timing = (Option<u32>, Int, f64);

/// How the view moves: `(follow the pattern, fixed velocity)`. A velocity `(dx, dy, period)` moves
/// the view `dx` cells right and `dy` down in every `period` generations.
type ViewMotion = (bool, Option<(i64, i64, u64)>);

/// The drawing options that pictures and animations share.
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
            .limits(convert::limits(&limits)?);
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

    /// Returns the bytes of a PNG file that shows `pattern`.
    fn png(&self, py: Python<'_>, pattern: &Pattern, timeout: Option<f64>) -> Result<Vec<u8>> {
        run_interruptible(py, Budget::new(), timeout, |budget| {
            png(&self.0.clone().budget(budget).draw_pattern(&pattern.value)?)
        })
    }

    /// Returns the bytes of a GIF file that shows `pattern` as it advances.
    fn gif(
        &self,
        py: Python<'_>,
        pattern: &Pattern,
        timing: Timing,
        motion: ViewMotion,
        timeout: Option<f64>,
    ) -> Result<Vec<u8>> {
        let (frames, step, seconds) = timing;
        let (follow, velocity) = motion;
        let mut animation = frames
            .map_or_else(Animation::default, Animation::new)
            .step(step.count()?)
            // On overflow, pass the maximum, which the library rejects as too long for a GIF.
            .frame_time(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
            .follow(follow)
            .canvas(self.0.clone());
        if let Some((dx, dy, period)) = velocity {
            animation = animation.velocity(dx, dy, period);
        }
        run_interruptible(py, Budget::new(), timeout, |budget| {
            let mut gif = Vec::new();
            animation.clone().budget(budget).write_gif(&pattern.value, &mut gif)?;
            Ok(gif)
        })
    }
}

/// Returns the PNG that a notebook shows for `pattern`.
#[pyfunction]
pub(crate) fn preview(py: Python<'_>, pattern: &Pattern) -> Result<Vec<u8>> {
    run_interruptible(py, Budget::new(), None, |budget| {
        png(&render::Canvas::new().budget(budget).draw_preview(&pattern.value)?)
    })
}

fn png(picture: &Picture) -> sparselife::Result<Vec<u8>> {
    let mut png = Vec::new();
    picture.write_png(&mut png)?;
    Ok(png)
}
