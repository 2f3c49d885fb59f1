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
use crate::base::Count;
use crate::render::curve::log10;
use crate::render::{PopulationCurve, TimeScale};

/// The margins above, below and to the right of the plot area, in pixels. The left margin depends
/// on the longest label.
const TOP_MARGIN: i32 = 48;
const BOTTOM_MARGIN: i32 = 60;
const RIGHT_MARGIN: i32 = 48;

/// The left margin's width in pixels, apart from the labels in it.
const LEFT_PADDING: i32 = 28;

/// The approximate least distance between two ticks, in pixels, on each axis.
const POPULATION_TICK_PIXELS: u32 = 50;
const TIME_TICK_PIXELS: u32 = 84;

/// Draws the plot of `curve` on a blank `picture`.
pub(super) fn draw(curve: &PopulationCurve, picture: &mut Picture) {
    // The cap on the size prevents overflow in `i32`.
    let [width, height] = [picture.width(), picture.height()].map(|side| side.min(1 << 30) as i32);
    let mut surface = DrawingSurface(picture);
    let start = curve.points().first().map(|(Count(first), _)| first.clone()).unwrap_or_default();
    let is_logarithmic = curve.scale == TimeScale::Logarithmic;
    // The elapsed generations and the population. A logarithmic axis has no place for time 0.
    let samples: Vec<(BigUint, &BigUint)> = (curve.points().iter())
        .map(|(Count(generation), Count(population))| (generation - &start, population))
        .skip(usize::from(is_logarithmic))
        .collect();

    let bottom = height - BOTTOM_MARGIN;
    let max_intervals = |pixels: i32, tick_pixels: u32| (pixels as u32 / tick_pixels).clamp(2, 12);
    let population_intervals = max_intervals(bottom - TOP_MARGIN, POPULATION_TICK_PIXELS);
    let (time_axis, population_axis) = axes(&samples, is_logarithmic, population_intervals);
    let population_ticks = population_axis.ticks(population_intervals);
    let longest_label = population_ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0);
    let left = LETTER_WIDTH * longest_label as i32 + LEFT_PADDING;
    let right = width - RIGHT_MARGIN;
    // A position on an axis runs from 0 to 1. These convert it to pixels.
    let x_at = |position: f64| left + (position * f64::from(right - left)).round() as i32;
    let y_at = |position: f64| bottom - (position * f64::from(bottom - TOP_MARGIN)).round() as i32;
    let path: Vec<Point> = (samples.iter())
        .map(|(elapsed, count)| {
            Point::new(x_at(time_axis.position(elapsed)), y_at(population_axis.position(count)))
        })
        .collect();

    // Each point is joined to the next, and the last to itself, so that a lone point is drawn too.
    let strokes = || path.iter().zip(path.iter().skip(1).chain(path.last()));

    // Draw from back to front: the fill under the curve, the grid and its labels, the axes, and the
    // curve. The bare numbers are offsets and line widths, in pixels.
    for point in strokes().flat_map(|(&from, &to)| Line::new(from, to).points()) {
        surface.line(point, (point.x, bottom), UNDER_CURVE, 1);
    }
    for (position, label) in population_ticks {
        surface.line((left, y_at(position)), (right, y_at(position)), MAJOR_LINE, 1);
        surface.text(&label, (left - 10, y_at(position)), Alignment::Right, TEXT);
    }
    for (position, label) in time_axis.ticks(max_intervals(right - left, TIME_TICK_PIXELS)) {
        surface.line((x_at(position), TOP_MARGIN), (x_at(position), bottom + 4), MAJOR_LINE, 1);
        surface.text(&label, (x_at(position), bottom + 18), Alignment::Center, TEXT);
    }
    surface.line((left, TOP_MARGIN), (left, bottom), TEXT, 1);
    surface.line((left, bottom), (right, bottom), TEXT, 1);
    for (&from, &to) in strokes() {
        surface.line(from, to, LIVE, 2);
    }

    let title = if start == BigUint::ZERO {
        "generation".to_owned()
    } else {
        format!("generations after {}", label(&start))
    };
    surface.text(&title, ((left + right) / 2, bottom + 42), Alignment::Center, TEXT);
    surface.text("population", (18, TOP_MARGIN / 2), Alignment::Left, TEXT);
    if let Some((_, Count(last))) = curve.points().last() {
        let note = format!("ends at {}", label(last));
        // Leave the note out if it would run into the word "population", which takes the width of
        // 14 letters with the space around it.
        if LETTER_WIDTH * (note.len() as i32 + 14) < right {
            surface.text(&note, (right, TOP_MARGIN / 2), Alignment::Right, LIVE);
        }
    }
}

/// Returns the time axis and the population axis. The population axis is logarithmic only if the
/// time axis is, and the population is never 0 and varies by a factor of at least 100. Otherwise it
/// is linear, with at most `intervals` intervals.
fn axes(samples: &[(BigUint, &BigUint)], is_logarithmic: bool, intervals: u32) -> (Axis, Axis) {
    // `one` is the least length of the time axis, and the fallback if there are no samples.
    let one = BigUint::from(1u8);
    let end = samples.last().map_or(&one, |(elapsed, _)| elapsed).max(&one);
    let counts = || samples.iter().map(|&(_, count)| count);
    let (min, max) = (counts().min().unwrap_or(&one), counts().max().unwrap_or(&one));
    // On a logarithmic axis, `first` and `last` are exponents of 10.
    let time = if is_logarithmic {
        Axis::Logarithmic { first: 0.0, last: log10(end).max(1.0) }
    } else {
        Axis::Linear { end: end.clone() }
    };
    let population = if is_logarithmic && *min >= one && *max >= min * 100u8 {
        Axis::Logarithmic { first: log10(min).floor(), last: log10(max).ceil() }
    } else {
        Axis::rounded_up(max, intervals)
    };
    (time, population)
}
