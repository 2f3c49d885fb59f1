//! Tests of framing, which is the choice of the part of the plane that a picture shows. A picture
//! can leave out escaped ships, and the view of an animation can move at a given velocity.

use sparselife::render::{Animation, Canvas, Picture};
use sparselife::{Count, ErrorKind, Orientation, Pattern, Rect, Universe};

use crate::images::bright_pixels;
use crate::{GLIDER, pattern};

/// Returns `pattern` advanced by `generations`.
fn advanced(pattern: &Pattern, generations: impl Into<Count>) -> Pattern {
    let mut universe = Universe::new(pattern);
    universe.advance(generations.into()).unwrap();
    universe.to_pattern().unwrap()
}

/// Draws `pattern` with one pixel for each cell. If `ignores_ships`, the picture is fitted to the
/// cells other than escaped ships.
fn drawn(pattern: &Pattern, ignores_ships: bool) -> Picture {
    Canvas::new().zoom(0).ignore_ships(ignores_ships).draw_pattern(pattern).unwrap()
}

/// Returns the width and height of `picture`, in pixels.
fn size(picture: &Picture) -> (u32, u32) {
    (picture.width(), picture.height())
}

#[test]
fn the_ash_of_the_r_pentomino_is_framed_without_its_six_gliders() {
    let late = advanced(&Pattern::open("patterns/r-pentomino.rle").unwrap(), 10_000u32);
    let ash = late.crop(Rect::new(-500, -500, 1000, 1000).unwrap()).unwrap();
    // The R-pentomino settles with 116 cells, including six gliders of five cells.
    assert_eq!(ash.population(), 116 - 6 * 5);
    for &orientation in Orientation::ALL.iter() {
        let [late, ash] = [&late, &ash].map(|cells| cells.orient(orientation).unwrap());
        assert_eq!(drawn(&late, true), drawn(&ash, false), "{orientation:?}");
    }
}

#[test]
fn a_gun_has_the_same_picture_however_long_its_stream_is() {
    let gun = Pattern::open("patterns/gosper-gun.rle").unwrap();
    let [early, late] = [300, 3 * 10u128.pow(30)].map(|age| drawn(&advanced(&gun, age), true));
    assert_eq!((size(&late), &late), (size(&drawn(&gun, false)), &early));
    let too_far = gun.translate(Count::power_of_two(200), 0).unwrap();
    let error = Canvas::new().ignore_ships(true).draw_pattern(&too_far).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfRange);
}

#[test]
fn a_ship_is_ignored_only_if_it_is_leaving_cells_that_stay() {
    // The glider flies right and down.
    let glider = pattern(GLIDER);
    let block = pattern("2o$2o!");
    let with_glider =
        |cells: &Pattern, at: i64| cells.union(&glider.translate(at, at).unwrap()).unwrap();
    assert_eq!(drawn(&with_glider(&block, 90), true), drawn(&block, false));
    let on_torus = with_glider(&block, 90).with_rule("B3/S23:T300,300".parse().unwrap()).unwrap();
    let without_ships = with_glider(&block, 90).with_rule("B2/S".parse().unwrap()).unwrap();
    let parting = with_glider(&pattern("3o$o$bo!"), 90);
    for whole in [with_glider(&block, -90), glider.clone(), parting, on_torus, without_ships] {
        assert_eq!(drawn(&whole, true), drawn(&whole, false), "{whole:?}");
    }
}

#[test]
fn an_animation_stays_on_a_gun() {
    let gun = Pattern::open("patterns/gosper-gun.rle").unwrap();
    let canvas = Canvas::new().zoom(0).ignore_ships(true);
    let frames = bright_pixels(Animation::new(4).step(3000).canvas(canvas), &gun);
    assert_eq!(frames[0].len(), drawn(&gun, false).pixels().len());
    assert!(frames[0] != frames[1] && frames[1] == frames[3]);
}

#[test]
fn a_view_at_a_ships_velocity_keeps_it_in_place() {
    let canvas = Canvas::new().zoom(0).region(Rect::new(0, 0, 3, 3).unwrap());
    let at =
        |dx, dy, period| Animation::new(3).step(8).velocity(dx, dy, period).canvas(canvas.clone());
    let glider = ".#...####".chars().map(|cell| cell == '#').collect::<Vec<_>>();
    assert_eq!(bright_pixels(at(1, 1, 4), &pattern(GLIDER)), [&glider[..]; 3]);
    assert_eq!(bright_pixels(at(-1, -1, 4), &pattern(GLIDER))[1], [false; 9]);
    let error = at(1, 1, 0).write_gif(&pattern(GLIDER), Vec::new()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

#[test]
fn a_preview_leaves_out_only_ships_that_make_the_rest_hard_to_see() {
    let glider = pattern(GLIDER);
    let block = pattern("2o$2o!");
    let with_glider =
        |cells: &Pattern, at: i64| cells.union(&glider.translate(at, at).unwrap()).unwrap();
    let whole = |cells: &Pattern| Canvas::new().draw_pattern(cells).unwrap();
    let preview = |cells: &Pattern| Canvas::new().draw_preview(cells).unwrap();
    let two_blocks = block.union(&block.translate(400, 400).unwrap()).unwrap();
    assert_eq!(preview(&with_glider(&block, 200)), whole(&block));
    assert_eq!(preview(&with_glider(&two_blocks, 1500)), whole(&two_blocks));

    let far_away = with_glider(&block, 200).translate(Count::power_of_two(200), 0).unwrap();
    let with_ages = with_glider(&block, 200).with_rule("23/3/3".parse().unwrap()).unwrap();
    let incoming = with_glider(&block, -200);
    for kept in
        [with_glider(&block, 90), with_glider(&two_blocks, 900), incoming, far_away, with_ages]
    {
        assert_eq!(preview(&kept), whole(&kept), "{kept:?}");
    }
    assert_eq!(preview(&Pattern::default()), whole(&Pattern::default()));
}
