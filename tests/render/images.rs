//! Tests of pictures and animations: what they show, their colors, and their limits and budgets.
//! Files are read back with the decoders of the `png` and `gif` crates.

use std::collections::HashSet;
use std::io::Cursor;
use std::time::Duration;

use sparselife::capture::Map;
use sparselife::render::{Animation, Canvas, Picture, PopulationCurve, Theme, TimeScale};
use sparselife::{
    Budget, CancelToken, Count, ErrorKind, Limit, Limits, Pattern, Rect, StopReason, Universe,
};

use crate::playback::played;
use crate::{GLIDER, pattern};

/// Returns whether any of the red, green and blue of `color` is high. In the default dark theme,
/// live cells are bright and the background is not.
fn is_bright(color: &[u8]) -> bool {
    color[..3].iter().any(|&channel| channel > 160)
}

/// Returns the pixels of `picture` row by row, with `#` for each bright pixel and `.` for the
/// others.
fn sketch(picture: &Picture) -> String {
    picture.pixels().map(|color| if is_bright(&color) { '#' } else { '.' }).collect()
}

/// Returns the number of distinct colors in `picture`.
fn color_count(picture: &Picture) -> usize {
    picture.pixels().collect::<HashSet<_>>().len()
}

/// Plays the animation of `start`, and returns for each frame which pixels are bright.
pub(crate) fn bright_pixels(animation: Animation, start: &Pattern) -> Vec<Vec<bool>> {
    let screens = played(&animation, start).into_iter();
    screens.map(|screen| screen.iter().map(|color| is_bright(color)).collect()).collect()
}

#[test]
fn a_png_holds_the_cells_of_its_region() {
    let canvas = Canvas::new().region(Rect::new(-1, 0, 4, 3).unwrap()).zoom(0);
    let picture = canvas.draw_pattern(&pattern(GLIDER)).unwrap();
    assert_eq!(sketch(&picture), ["..#.", "...#", ".###"].concat());

    let file = tempfile::NamedTempFile::new().unwrap();
    picture.save_png(&file).unwrap();
    let mut decoder = png::Decoder::new(Cursor::new(std::fs::read(&file).unwrap()));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut bytes = [0; 4 * 3 * 3];
    decoder.read_info().unwrap().next_frame(&mut bytes).unwrap();
    assert!(picture.pixels().flatten().eq(bytes));
}

#[test]
fn a_picture_fits_cells_that_are_any_distance_apart() {
    let dot = pattern("o!");
    let pair = dot.union(&dot.translate(Count::power_of_two(300), 9).unwrap()).unwrap();
    for canvas in [Canvas::new(), Canvas::new().size(50, 20)] {
        let picture = canvas.draw_pattern(&pair).unwrap();
        assert_eq!(sketch(&picture).matches('#').count(), 2);
        assert!(picture.width() < 1100 && picture.height() < 1100);
    }
}

#[test]
fn an_empty_pattern_draws_an_empty_picture() {
    let picture = Canvas::new().draw_pattern(&Pattern::default()).unwrap();
    assert!(picture.width() > 0 && !sketch(&picture).contains('#'));
    let frames = bright_pixels(Animation::new(2).follow(true), &Pattern::default());
    assert!(frames.len() == 2 && !frames.concat().contains(&true));
}

#[test]
fn a_picture_over_the_pixel_limit_is_rejected() {
    let glider = pattern(GLIDER);
    let small = Limits::new().with(Limit::Pixels, 9_999);
    let capture = Map::from_rows(["X"]).unwrap().capture().unwrap();
    let vast = Canvas::new().size(u32::MAX, u32::MAX);
    let thumbnail = Canvas::new().size(10, 10).limits(small);
    for error in [
        vast.draw_pattern(&glider).unwrap_err(),
        vast.draw_capture(&capture).unwrap_err(),
        vast.draw_curve(&PopulationCurve::new(1)).unwrap_err(),
        Canvas::new().zoom(20).draw_pattern(&glider).unwrap_err(),
        Canvas::new().zoom(i16::MAX).draw_pattern(&glider).unwrap_err(),
        Animation::new(100).canvas(thumbnail).write_gif(&glider, Vec::new()).unwrap_err(),
        Animation::new(200_000_000)
            .canvas(Canvas::new().size(1, 1))
            .write_gif(&glider, Vec::new())
            .unwrap_err(),
        Animation::new(u32::MAX).write_gif(&glider, Vec::new()).unwrap_err(),
    ] {
        assert_eq!(error.kind(), ErrorKind::Limit(Limit::Pixels), "{error}");
    }
    let error = Canvas::new().size(0, 5).draw_pattern(&glider).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

#[test]
fn a_ship_that_is_followed_stays_in_place() {
    let animation = Animation::new(12).canvas(Canvas::new().zoom(0));
    let [fixed, followed] = [false, true]
        .map(|follow| bright_pixels(animation.clone().follow(follow), &pattern(GLIDER)));
    assert_eq!((fixed.len(), followed.len()), (12, 12));
    assert!(fixed[0] != fixed[4] && followed[0] != followed[1]);
    assert_eq!(followed[..8], followed[4..]);
    let lit = |frame: &Vec<bool>| frame.iter().filter(|&&lit| lit).count();
    assert!(fixed.iter().chain(&followed).all(|frame| lit(frame) == 5));
}

#[test]
fn an_animation_that_runs_out_of_time_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let animation = Animation::new(9).budget(Budget::new().timeout(Duration::ZERO));
    let error = animation.save_gif(&pattern(GLIDER), folder.path().join("out.gif")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Stopped(StopReason::Time));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn walls_uncaptured_cells_and_each_captured_region_have_their_own_colors() {
    let map = Map::from_rows(["XXXXXO", "XOXOXO", "XXXXXO"]).unwrap();
    let canvas = Canvas::new().region(map.bounds()).zoom(0);
    let picture = canvas.draw_capture(&map.capture().unwrap()).unwrap();
    assert_eq!(sketch(&picture), [".....#", ".#.#.#", ".....#"].concat());
    assert_eq!(color_count(&picture), 4);
}

#[test]
fn the_captured_regions_of_a_huge_map_fill_its_picture() {
    let capture = Map::open("patterns/vast-walls.json").unwrap().capture().unwrap();
    let picture = Canvas::new().draw_capture(&capture).unwrap();
    let pixels: Vec<_> = picture.pixels().collect();
    let row = &pixels[(picture.height() / 2 * picture.width()) as usize..];
    let at = |tenths: u32| row[(picture.width() * tenths / 10) as usize];
    assert!(at(1) == at(3) && at(6) == at(9) && at(0) != at(1) && at(1) != at(6));
    let walls = row[..picture.width() as usize].iter().filter(|color| !is_bright(&color[..]));
    assert_eq!(walls.count(), 3);
    for zoom in [i16::MAX, 3, -70, -500] {
        assert!(Canvas::new().size(9, 9).zoom(zoom).draw_capture(&capture).is_ok());
    }
}

#[test]
fn a_plot_draws_any_curve_and_shows_its_shape() {
    let plot = |rle: &str, generations: Count, scale| {
        let mut curve = PopulationCurve::new(generations).samples(20).scale(scale);
        let blank = Canvas::new().draw_curve(&curve).unwrap();
        curve.record(&mut Universe::new(pattern(rle))).unwrap();
        (color_count(&blank), Canvas::new().draw_curve(&curve).unwrap())
    };
    for scale in [TimeScale::Linear, TimeScale::Logarithmic] {
        for generations in [Count::ZERO, 1u32.into(), Count::power_of_two(1100)] {
            let (blank, picture) = plot("2o$2o!", generations, scale);
            assert!(color_count(&picture) > blank);
        }
        // Both patterns die out, but the second lasts a generation longer.
        assert_ne!(plot("o!", 9u32.into(), scale).1, plot("o$bo$2bo!", 9u32.into(), scale).1);
    }
}

#[test]
fn a_pattern_too_wide_for_the_farthest_zoom_is_rejected() {
    // Returns two cells that are 2^(`exponent` + 1) apart, built as a macrocell file.
    let pair = |exponent: u32| {
        let file = (5..=exponent + 2).map(|level| {
            let last = level - 3;
            if level == exponent + 2 {
                format!("{level} {last} {last} 0 0\n")
            } else {
                format!("{level} {last} 0 0 0\n")
            }
        });
        let file = format!("[M2]\n*$\n4 1 0 0 0\n{}", file.collect::<String>());
        Pattern::from(sparselife::Document::read_with(file.as_bytes(), &Limits::none()).unwrap())
    };
    let canvas = Canvas::new().size(4, 1);
    let picture = canvas.draw_pattern(&pair(32_766)).unwrap();
    assert_eq!(picture.pixels().collect::<HashSet<_>>().len(), 2);
    assert_eq!(canvas.draw_pattern(&pair(40_000)).unwrap_err().kind(), ErrorKind::OutOfRange);
}

/// Returns the contrast ratio of two colors, from 1 to 21, by the formula of the Web Content
/// Accessibility Guidelines with a plain gamma of 2.2.
fn contrast(colors: [[u8; 3]; 2]) -> f64 {
    let [a, b] = colors.map(|color| {
        let [red, green, blue] = color.map(|level| (f64::from(level) / 255.0).powf(2.2));
        0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
    });
    a.max(b) / a.min(b)
}

#[test]
fn denser_pixels_have_more_contrast_and_the_sparsest_is_still_visible() {
    // Four squares of 16x16 cells, with 0, 1, 128 and 256 live cells. At zoom -4, each is one
    // pixel.
    let points = Rect::new(16, 0, 48, 16).unwrap().points();
    let cells =
        points.filter(|at| at.x >= 48 || (at.x >= 32 && at.y < 8) || (at.x, at.y) == (16, 0));
    let cells = Pattern::from_cells(sparselife::Rule::LIFE, cells).unwrap();
    for theme in [Theme::Dark, Theme::Light] {
        let canvas = Canvas::new().region(Rect::new(0, 0, 64, 16).unwrap()).zoom(-4).theme(theme);
        let [shaded, flat] = [canvas.clone(), canvas.shading(false)]
            .map(|canvas| Vec::from_iter(canvas.draw_pattern(&cells).unwrap().pixels()));
        let [one, half, all] = [1, 2, 3].map(|pixel| contrast([shaded[0], shaded[pixel]]));
        assert!(2.0 < one && one < half && half < all, "{theme:?}: {one}, {half}, {all}");
        assert_eq!(flat, [shaded[0], shaded[3], shaded[3], shaded[3]]);
        assert_eq!(is_bright(&shaded[0]), theme == Theme::Light);
    }
}

#[test]
fn a_counter_changes_with_the_generation_and_hides_no_cell() {
    let block = pattern("2o$2o!");
    let plain = Canvas::new().region(Rect::new(-100, 0, 200, 2).unwrap()).zoom(0);
    let cells = plain.draw_pattern(&block).unwrap();
    let [first, second] = [1, 2].map(|generation: u64| {
        plain.clone().counter(true).draw_pattern(&block.with_generation(generation)).unwrap()
    });
    assert!(first != second && first.pixels().take(400).eq(cells.pixels()));
    let frames = bright_pixels(Animation::new(3).canvas(plain.counter(true)), &block);
    assert!(frames[1].iter().copied().eq(first.pixels().map(|color| is_bright(&color))));

    let sized =
        |width, height| Canvas::new().counter(true).size(width, height).draw_pattern(&block);
    assert_eq!(sized(90, 60).map(|picture| (picture.width(), picture.height())).unwrap(), (90, 60));
    assert!(sized(20, 60).is_err() && sized(90, 20).is_err());
}

#[test]
fn a_budget_stops_drawing_and_saving() {
    let glider = pattern(GLIDER);
    let canvas = Canvas::new().size(2000, 2000).zoom(-1);
    let no_time = Budget::new().timeout(Duration::ZERO);
    let small = Budget::new().memory(8 << 20);
    let folder = tempfile::tempdir().unwrap();
    let token = CancelToken::new();
    let cancellable = Canvas::new().budget(Budget::new().cancel_on(token.clone()));
    let picture = cancellable.draw_pattern(&glider).unwrap();
    token.cancel();
    let animation = Animation::new(2).canvas(canvas.clone()).budget(small.clone());
    for (outcome, reason) in [
        (canvas.clone().budget(no_time).draw_pattern(&glider).map(drop), StopReason::Time),
        (canvas.budget(small).draw_pattern(&glider).map(drop), StopReason::Memory),
        (picture.save_png(folder.path().join("out.png")), StopReason::Cancelled),
        (animation.write_gif(&glider, Vec::new()), StopReason::Memory),
    ] {
        assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Stopped(reason));
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_png_that_cannot_be_written_whole_is_an_error() {
    let picture = Canvas::new().draw_pattern(&pattern(GLIDER)).unwrap();
    let mut whole = Vec::new();
    picture.write_png(&mut whole).unwrap();
    for capacity in (0..whole.len()).step_by(23).chain([whole.len() - 1]) {
        let error = picture.write_png(&mut vec![0; capacity][..]).unwrap_err();
        assert_eq!(error.io_kind(), Some(std::io::ErrorKind::WriteZero), "{capacity}");
    }
}

#[test]
fn a_large_frame_has_the_pixels_of_the_picture() {
    let area = Rect::new(0, 0, 900, 700).unwrap();
    let soup = Pattern::soup(sparselife::Rule::LIFE, area, 0.3, 1).unwrap();
    let canvas = Canvas::new().zoom(-1).theme(Theme::Light);
    let screens = played(&Animation::new(1).canvas(canvas.clone()), &soup);
    assert!(screens.concat().into_iter().eq(canvas.draw_pattern(&soup).unwrap().pixels()));
}
