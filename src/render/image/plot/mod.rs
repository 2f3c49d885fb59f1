//! The plot of population against time.

mod axis;

use axis::{Axis, label};
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::Line;
use embedded_graphics::text::Alignment;
use num_bigint::BigUint;

use super::paper::{LETTER_WIDTH, Paper};
use super::picture::Picture;
use super::theme::{BOLD_LINE, LIVE, TEXT, UNDER_CURVE};
use crate::render::curve::log10;
use crate::render::{PopulationCurve, TimeScale};

/// The room above, below and to the right of the axes.
const TOP: i32 = 48;
const BOTTOM: i32 = 60;
const RIGHT: i32 = 48;

pub(super) fn draw(curve: &PopulationCurve, picture: &mut Picture) {
    let [width, height] = [picture.width(), picture.height()].map(|side| side.min(1 << 30) as i32);
    let mut paper = Paper(picture);
    let start = curve.points().first().map(|(first, _)| first.0.clone()).unwrap_or_default();
    let is_logarithmic = curve.scale == TimeScale::Logarithmic;
    let samples: Vec<(BigUint, &BigUint)> = (curve.points().iter())
        .map(|(generation, population)| (&generation.0 - &start, &population.0))
        .skip(usize::from(is_logarithmic))
        .collect();

    let bottom = height - BOTTOM;
    let rows = ((bottom - TOP) as u32 / 50).clamp(2, 12);
    let (time, population) = axes(&samples, is_logarithmic, rows);
    let ticks = population.ticks(rows);
    let longest = ticks.iter().map(|(_, label)| label.len()).max().unwrap_or(0);
    let (left, right) = (LETTER_WIDTH * longest as i32 + 28, width - RIGHT);
    let x_at = |place: f64| left + (place * f64::from(right - left)).round() as i32;
    let y_at = |place: f64| bottom - (place * f64::from(bottom - TOP)).round() as i32;
    let path: Vec<Point> = (samples.iter())
        .map(|(elapsed, count)| {
            Point::new(x_at(time.place(elapsed)), y_at(population.place(count)))
        })
        .collect();

    let strokes = || path.iter().zip(path.iter().skip(1).chain(path.last()));
    for point in strokes().flat_map(|(&from, &to)| Line::new(from, to).points()) {
        paper.line(point, (point.x, bottom), UNDER_CURVE, 1);
    }
    for (place, label) in ticks {
        paper.line((left, y_at(place)), (right, y_at(place)), BOLD_LINE, 1);
        paper.text(&label, (left - 10, y_at(place)), Alignment::Right, TEXT);
    }
    for (place, label) in time.ticks(((right - left) as u32 / 84).clamp(2, 12)) {
        paper.line((x_at(place), TOP), (x_at(place), bottom + 4), BOLD_LINE, 1);
        paper.text(&label, (x_at(place), bottom + 18), Alignment::Center, TEXT);
    }
    paper.line((left, TOP), (left, bottom), TEXT, 1);
    paper.line((left, bottom), (right, bottom), TEXT, 1);
    strokes().for_each(|(&from, &to)| paper.line(from, to, LIVE, 2));

    let title = match start.bits() {
        0 => "generation".to_owned(),
        _ => format!("generations after {}", label(&start)),
    };
    paper.text(&title, ((left + right) / 2, bottom + 42), Alignment::Center, TEXT);
    paper.text("population", (18, TOP / 2), Alignment::Left, TEXT);
    if let Some((_, last)) = curve.points().last() {
        let note = format!("ends at {}", label(&last.0));
        if LETTER_WIDTH * (note.len() as i32 + 14) < right {
            paper.text(&note, (right, TOP / 2), Alignment::Right, LIVE);
        }
    }
}

/// The axes of time and of population.
fn axes(samples: &[(BigUint, &BigUint)], is_logarithmic: bool, rows: u32) -> (Axis, Axis) {
    let one = BigUint::from(1u8);
    let end = samples.last().map_or(&one, |(elapsed, _)| elapsed).max(&one);
    let counts = || samples.iter().map(|&(_, count)| count);
    let (least, most) = (counts().min().unwrap_or(&one), counts().max().unwrap_or(&one));
    let time = if is_logarithmic {
        Axis::Logarithmic { first: 0.0, last: log10(end).max(1.0) }
    } else {
        Axis::Linear { end: end.clone() }
    };
    let population = if is_logarithmic && *least >= one && *most >= least * 100u8 {
        Axis::Logarithmic { first: log10(least).floor(), last: log10(most).ceil() }
    } else {
        Axis::rounded_up(most, rows)
    };
    (time, population)
}
