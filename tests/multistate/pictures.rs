//! Tests of images, animations and population curves under multistate rules.

#[path = "../render/playback.rs"]
mod playback;

use playback::played;
use sparselife::render::{Animation, Canvas, PopulationCurve};
use sparselife::{Pattern, Rect, Universe};

use crate::{pattern, rule};

#[test]
fn each_state_is_drawn_in_its_rules_color() {
    for text in ["WireWorld", "LifeSuper", "/2/251", "/2/256"] {
        let rule = rule(text);
        let last = (rule.states() - 1) as u8;
        let row =
            Pattern::from_states(rule.clone(), (0..=last).map(|state| ((state.into(), 0), state)))
                .unwrap();
        let canvas =
            Canvas::new().zoom(0).region(Rect::new(0, 0, rule.states().into(), 1).unwrap());
        let pixels = Vec::from_iter(canvas.draw_pattern(&row).unwrap().pixels());
        let exact = (0..=last).filter(|&state| pixels[usize::from(state)] == rule.color(state));
        assert!(exact.count() >= usize::from(rule.states().min(251)), "{text}");
    }
}

#[test]
fn an_animation_follows_an_electron_and_a_curve_counts_dying_cells() {
    let wire = pattern("WireWorld", "BA4C!");
    let canvas = Canvas::new().zoom(0).region(Rect::new(0, 0, 6, 1).unwrap());
    let screens = played(&Animation::new(3).canvas(canvas), &wire).into_iter();
    let heads =
        screens.map(|screen| screen.iter().position(|&pixel| pixel == wire.rule().color(1)));
    assert_eq!(Vec::from_iter(heads), [Some(1), Some(2), Some(3)]);

    let mut curve = PopulationCurve::new(2);
    curve.record(&mut Universe::new(pattern("/2/3", "A!"))).unwrap();
    assert!(
        curve
            .points()
            .iter()
            .map(|(_, cells)| cells.clone())
            .eq([1u8, 1, 0].map(sparselife::Count::from))
    );
}

#[test]
fn a_sparse_pixel_is_a_fainter_shade_of_its_states_color() {
    let wire = pattern("WireWorld", "4CC$4C$4C$4C!");
    let canvas = Canvas::new().zoom(-2).region(Rect::new(0, 0, 12, 4).unwrap());
    let pixels = |canvas: &Canvas| Vec::from_iter(canvas.draw_pattern(&wire).unwrap().pixels());
    let [background, color] = [0, 3].map(|state| wire.rule().color(state));
    let shaded = pixels(&canvas);
    assert_eq!([shaded[0], shaded[2]], [color, background]);
    assert!(
        (0..3)
            .all(|channel| (background[channel] + 1..color[channel]).contains(&shaded[1][channel]))
    );
    assert_eq!(pixels(&canvas.shading(false)), [color, color, background]);
}
