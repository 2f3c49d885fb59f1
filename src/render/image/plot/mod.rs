//! Draws a plot of population against time, with axes, grid lines and labels.

mod axis;

use axis::{Axis, label};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Line;
use embedded_graphics::text::Alignment;
use num_bigint::BigUint;

use super::picture::Picture;
use super::surface::{DrawingSurface, LETTER_WIDTH};
use super::theme::{LIVE, MAJOR_LINE, TEXT, UNDER_CURVE};
use crate::render::curve::log10;
use crate::render::{PopulationCurve, TimeScale};

/// The margins above, below and to the right of the plot area, in pixels. The left margin depends
/// on the longest label.
const TOP_MARGIN: i32 = 48;
const BOTTOM_MARGIN: i32 = 60;
const RIGHT_MARGIN: i32 = 48;

/// Draws the plot of `curve` on a blank `picture`.
pub(super) fn draw(curve: &PopulationCurve, picture: &mut Picture) {
    let [width, height] = [picture.width(), picture.height()].map(|side| side.min(1 << 30) as i32);
    let mut surface = DrawingSurface(picture);
    let start = curve.points().first().map(|(first, _)| first.0.clone()).unwrap_or_default();
    let is_logarithmic = curve.scale == TimeScale::Logarithmic;
    // The elapsed generations and the population. A logarithmic axis has no place for time 0.
    let samples: Vec<(BigUint, &BigUint)> = (curve.points().iter())
        .map(|(generation, population)| (&generation.0 - &start, &population.0))
        .skip(usize::from(is_logarithmic))
        .collect();

    let bottom = height - BOTTOM_MARGIN;
    // The most intervals on the population axis: about one for every 50 pixels.
    let rows = ((bottom - TOP_MARGIN) as u32 / 50).clamp(2, 12);
    let (time, population) = axes(&samples, is_logarithmic, rows);
    let ticks = population.ticks(rows);
    let longest = ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0);
    let left = LETTER_WIDTH * longest as i32 + 28;
    let right = width - RIGHT_MARGIN;
    let x_at = |position: f64| left + (position * f64::from(right - left)).round() as i32;
    let y_at = |position: f64| bottom - (position * f64::from(bottom - TOP_MARGIN)).round() as i32;
    let path: Vec<Point> = (samples.iter())
        .map(|(elapsed, count)| {
            Point::new(x_at(time.position(elapsed)), y_at(population.position(count)))
        })
        .collect();

    // Draw from back to front: the fill under the curve, the grid and its labels, the axes, and the
    // curve.
    let strokes = || path.iter().zip(path.iter().skip(1).chain(path.last()));
    for point in strokes().flat_map(|(&from, &to)| Line::new(from, to).points()) {
        surface.line(point, (point.x, bottom), UNDER_CURVE, 1);
    }
    for (position, label) in ticks {
        surface.line((left, y_at(position)), (right, y_at(position)), MAJOR_LINE, 1);
        surface.text(&label, (left - 10, y_at(position)), Alignment::Right, TEXT);
    }
    for (position, label) in time.ticks(((right - left) as u32 / 84).clamp(2, 12)) {
        surface.line((x_at(position), TOP_MARGIN), (x_at(position), bottom + 4), MAJOR_LINE, 1);
        surface.text(&label, (x_at(position), bottom + 18), Alignment::Center, TEXT);
    }
    surface.line((left, TOP_MARGIN), (left, bottom), TEXT, 1);
    surface.line((left, bottom), (right, bottom), TEXT, 1);
    for (&from, &to) in strokes() {
        surface.line(from, to, LIVE, 2);
    }

    let title = match start.bits() {
        0 => "generation".to_owned(),
        _ => format!("generations after {}", label(&start)),
    };
    surface.text(&title, ((left + right) / 2, bottom + 42), Alignment::Center, TEXT);
    surface.text("population", (18, TOP_MARGIN / 2), Alignment::Left, TEXT);
    if let Some((_, last)) = curve.points().last() {
        let note = format!("ends at {}", label(&last.0));
        // Leave the note out if it would run into the word "population".
        if LETTER_WIDTH * (note.len() as i32 + 14) < right {
            surface.text(&note, (right, TOP_MARGIN / 2), Alignment::Right, LIVE);
        }
    }
}

/// Returns the time axis and the population axis. A linear population axis has at most `rows`
/// intervals.
fn axes(samples: &[(BigUint, &BigUint)], is_logarithmic: bool, rows: u32) -> (Axis, Axis) {
    let one = BigUint::from(1u8);
    let end = samples.last().map_or(&one, |(elapsed, _)| elapsed).max(&one);
    let counts = || samples.iter().map(|&(_, count)| count);
    let (min, max) = (counts().min().unwrap_or(&one), counts().max().unwrap_or(&one));
    let time = if is_logarithmic {
        Axis::Logarithmic { first: 0.0, last: log10(end).max(1.0) }
    } else {
        Axis::Linear { end: end.clone() }
    };
    let population = if is_logarithmic && *min >= one && *max >= min * 100u8 {
        Axis::Logarithmic { first: log10(min).floor(), last: log10(max).ceil() }
    } else {
        Axis::rounded_up(max, rows)
    };
    (time, population)
}
