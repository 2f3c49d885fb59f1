//! Tests of GIF animations: how many frames are chosen, what the frames show, and how they are
//! encoded.
//!
//! If no frame count is given, an animation uses the fewest frames that loop seamlessly. If it
//! finds no loop, it has 100 frames.

use sparselife::render::{Animation, Canvas};
use sparselife::{Limit, Limits, Pattern, Rect, Rule};

use crate::playback::{Screen, played};
use crate::{GLIDER, pattern};

/// An oscillator of period 8.
const FIGURE_EIGHT: &str = "2o$2obo$4bo$bo$2bob2o$4b2o!";
const BLINKER: &str = "3o!";
const BLOCK: &str = "2o$2o!";

/// Opens the pattern `name` in `patterns/`.
fn open(name: &str) -> Pattern {
    Pattern::open(format!("patterns/{name}.rle")).unwrap()
}

/// Parses the RLE runs `cells` as a pattern under `rule`.
fn under_rule(rule: &str, cells: &str) -> Pattern {
    pattern(&format!("x = 0, y = 0, rule = {rule}\n{cells}"))
}

/// Returns a canvas with one pixel for each cell.
fn one_to_one() -> Canvas {
    Canvas::new().zoom(0)
}

/// Returns a canvas that shows only this rectangle of cells, with one pixel for each cell.
fn window(x: i64, y: i64, width: u64, height: u64) -> Canvas {
    one_to_one().region(Rect::new(x, y, width, height).unwrap())
}

/// Returns an animation on `canvas` that chooses its own number of frames.
fn auto_length(canvas: Canvas) -> Animation {
    Animation::default().canvas(canvas)
}

/// Returns the number of frames in the animation of `start`.
fn frame_count(animation: Animation, start: &Pattern) -> usize {
    played(&animation, start).len()
}

/// Returns a still picture of `start` after it has advanced by `generations`.
fn still(canvas: &Canvas, start: &Pattern, generations: u64) -> Screen {
    canvas.draw_pattern(&start.advanced(generations).unwrap()).unwrap().pixels().collect()
}

#[test]
fn a_periodic_pattern_is_animated_for_one_period() {
    let ring = under_rule("WireWorld", ".BAC$C3.C$.3C!");
    for (start, period) in [
        (pattern(FIGURE_EIGHT), 8),
        (open("pentadecathlon"), 15),
        (open("torus"), 64),
        (pattern(BLOCK), 1),
        (Pattern::default(), 1),
        (ring, 8),
    ] {
        let animation = |frames| played(&Animation::new(frames).canvas(one_to_one()), &start);
        assert!(played(&auto_length(one_to_one()), &start) == animation(period), "{start:?}");
    }
}

#[test]
fn with_a_step_the_loop_ends_at_the_first_whole_number_of_periods() {
    for (step, frames) in [(0u64, 1), (2, 4), (3, 8), (8, 1), (12, 2), (1_000_000_001, 8)] {
        assert_eq!(
            frame_count(auto_length(one_to_one()).step(step), &pattern(FIGURE_EIGHT)),
            frames,
            "{step}"
        );
    }
}

#[test]
fn a_pattern_that_never_returns_to_its_start_has_a_hundred_frames() {
    // The three cells become a block, and the diehard vanishes.
    for start in [pattern(GLIDER), open("diehard"), pattern("2o$o!")] {
        assert_eq!(frame_count(auto_length(one_to_one()), &start), 100, "{start:?}");
        assert_eq!(frame_count(auto_length(window(-2, -2, 9, 9)), &start), 100, "{start:?}");
    }
    assert_eq!(frame_count(auto_length(one_to_one()), &open("gosper-gun")), 100);
}

#[test]
fn the_same_cells_on_the_opposite_background_are_not_a_loop() {
    // Under B0 the background comes alive, and a lone live cell becomes a lone dead cell. That
    // turns back into a live cell only if the rule has B8.
    for (rule, frames) in [("B018/S", 2), ("B01/S", 100)] {
        let dot = under_rule(rule, "o!");
        assert!(dot.advanced(1).unwrap().has_same_cells(&dot));
        assert_eq!(frame_count(auto_length(one_to_one()), &dot), frames, "{rule}");
    }
}

#[test]
fn a_ship_loops_in_a_view_that_travels_with_it() {
    let glider = pattern(GLIDER);
    assert_eq!(frame_count(auto_length(one_to_one()).follow(true), &glider), 4);
    assert_eq!(frame_count(auto_length(one_to_one()).velocity(2, 2, 8), &glider), 4);
    assert_eq!(frame_count(auto_length(one_to_one()).velocity(1, 1, 5), &glider), 100);
    assert_eq!(frame_count(auto_length(window(-1, -1, 6, 6)).follow(true), &glider), 4);
    assert_eq!(frame_count(auto_length(window(-1, -1, 6, 6)).velocity(1, 1, 4), &glider), 4);
}

/// When zoomed in, a picture has grid lines that repeat every 8 cells. The glider travels that far
/// in 32 generations, and the lightweight spaceship in 16.
#[test]
fn the_loop_of_a_followed_ship_lasts_until_the_grid_lines_repeat() {
    let with_grid_lines = Canvas::new().zoom(3);
    for (ship, frames) in [(pattern(GLIDER), 32), (open("lwss"), 16)] {
        let once = played(&auto_length(with_grid_lines.clone()).follow(true), &ship);
        let twice =
            played(&Animation::new(2 * frames).canvas(with_grid_lines.clone()).follow(true), &ship);
        assert!(twice == [once.clone(), once].concat());
    }
}

#[test]
fn a_guns_loop_starts_when_its_stream_has_crossed_the_view() {
    let gun = open("gosper-gun");
    let canvas = window(-2, -2, 60, 50);
    let expected = Vec::from_iter((600..630).map(|generation| still(&canvas, &gun, generation)));
    assert!(played(&auto_length(canvas), &gun) == expected);

    let canvas = one_to_one().ignore_ships(true);
    let late = played(&Animation::new(30).canvas(canvas.clone()), &gun.advanced(600).unwrap());
    assert!(played(&auto_length(canvas), &gun) == late);
}

#[test]
fn a_region_loops_unless_a_ship_is_about_to_enter_it() {
    let beside_glider =
        |x: i64, y: i64| pattern(BLINKER).union(&pattern(GLIDER).translate(x, y).unwrap()).unwrap();
    assert_eq!(frame_count(auto_length(window(-4, -4, 9, 9)), &beside_glider(20, 20)), 2);
    assert_eq!(frame_count(auto_length(window(-4, -4, 9, 9)), &beside_glider(-20, -20)), 100);
}

#[test]
fn a_loop_may_exceed_a_hundred_frames_if_the_pixel_limit_allows() {
    // The glider goes around this torus in 4 * 40 generations.
    let glider_on_torus = under_rule("B3/S23:T40,40", GLIDER);
    let canvas = Canvas::new().size(50, 50);
    assert_eq!(frame_count(auto_length(canvas.clone()), &glider_on_torus), 160);
    assert_eq!(frame_count(auto_length(window(0, 0, 9, 9)), &glider_on_torus), 160);
    let limited = |frames: u64| Limits::new().with(Limit::Pixels, 50 * 50 * frames);
    assert_eq!(
        frame_count(auto_length(canvas.clone().limits(limited(159))), &glider_on_torus),
        100
    );
    assert_eq!(frame_count(auto_length(canvas.limits(limited(8))), &pattern(FIGURE_EIGHT)), 8);
}

#[test]
fn every_frame_plays_as_the_picture_of_its_generation() {
    let area = Rect::new(0, 0, 40, 30).unwrap();
    for rule in ["Life", "B2/S", "B0123478/S01234678", "LifeHistory", "345/2/256"] {
        let soup = Pattern::soup(rule.parse().unwrap(), area, 0.4, 3).unwrap();
        for zoom in [-1, 0, 3] {
            let canvas = window(-90, -5, 200, 40).zoom(zoom).counter(true);
            let expected = Vec::from_iter((0..12).map(|frame| still(&canvas, &soup, frame)));
            assert!(played(&Animation::new(12).canvas(canvas), &soup) == expected, "{rule} {zoom}");
        }
    }
}

#[test]
fn a_small_window_on_a_large_pattern_matches_a_run_of_the_whole_pattern() {
    // An animation may skip cells that are too far away to affect its window. The first two rules
    // test that margin, because they spread changes at the maximum speed.
    let rules = ["B1357/S1357", "R2,C0,M1,S1..12,B5..9,NM", "Life", "B1357/S1357:T200,200"];
    let area = Rect::new(-100, -100, 200, 200).unwrap();
    for rule in rules {
        let soup = Pattern::soup(rule.parse::<Rule>().unwrap(), area, 0.3, 5).unwrap();
        for (x, speed) in [(0, 0), (0, -2), (-100, 0)] {
            let canvas = |generation: u64| window(x + speed * generation as i64, 0, 20, 12);
            let expected = [0, 3, 6, 9].map(|age| still(&canvas(age), &soup, age));
            let animation = Animation::new(4).step(3).velocity(speed, 0, 1).canvas(canvas(0));
            assert!(played(&animation, &soup) == expected, "{rule} {x} {speed}");
        }
    }
}

#[test]
fn a_frame_holds_only_the_rectangle_that_changes() {
    let rectangles = |start: &Pattern| {
        let mut file = Vec::new();
        Animation::new(3).canvas(window(-10, -20, 50, 40)).write_gif(start, &mut file).unwrap();
        let frames = gif::DecodeOptions::new().read_info(&file[..]).unwrap().into_iter();
        Vec::from_iter(
            frames
                .map(Result::unwrap)
                .map(|frame| (frame.left, frame.top, frame.width, frame.height)),
        )
    };
    assert_eq!(rectangles(&pattern(BLINKER)), [(0, 0, 50, 40), (10, 19, 3, 3), (10, 19, 3, 3)]);
    assert_eq!(rectangles(&pattern(BLOCK)), [(0, 0, 50, 40), (0, 0, 1, 1), (0, 0, 1, 1)]);
}

#[test]
fn unchanged_pixels_are_transparent_only_if_that_makes_the_file_smaller() {
    let is_transparent = |start: &Pattern, canvas: Canvas| {
        let mut file = Vec::new();
        Animation::new(2).canvas(canvas).write_gif(start, &mut file).unwrap();
        let mut frames = gif::DecodeOptions::new().read_info(&file[..]).unwrap().into_iter();
        frames.nth(1).unwrap().unwrap().transparent.is_some()
    };
    // Between two distant blinkers, the grid lines do not change. In a dense soup, nearly every
    // cell dies.
    assert!(is_transparent(&pattern("3o30$30b3o!"), Canvas::new().zoom(3)));
    let soup = Pattern::soup(Rule::LIFE, Rect::new(0, 0, 99, 99).unwrap(), 0.8, 1).unwrap();
    assert!(!is_transparent(&soup, one_to_one()));
}
