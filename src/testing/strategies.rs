//! Proptest strategies that generate random two-state rules, grids and patterns.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use proptest::prelude::*;
use sparselife::{Pattern, Rect, Rule};

/// Generates a two-state rule with no grid: Life, or a totalistic, B0, von Neumann, hexagonal,
/// isotropic or `MAP` rule.
pub(crate) fn rules() -> impl Strategy<Value = String> {
    // A `MAP` rule has a bit for each neighborhood: 64 bytes for the 3x3 square, or 4 for the von
    // Neumann neighborhood.
    let map_rule = |bytes| {
        prop::collection::vec(any::<u8>(), bytes)
            .prop_map(|bits| format!("MAP{}", STANDARD_NO_PAD.encode(bits)))
    };
    // Each choice has a weight. A bare string is a regular expression for the rules to generate.
    prop_oneof![
        3 => Just("B3/S23".to_owned()),
        2 => "B1?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8?",
        1 => "B01?2?3?4?5?6?7?8?/S0?1?2?3?4?5?6?7?8?",
        1 => "B0?1?2?3?4?/S0?1?2?3?4?V",
        1 => "B0?1?2?3?4?5?6?/S0?1?2?3?4?5?6?H",
        2 => "B2[ceikn]3-[aceijknqry]4[tw]/S1[ce]2-[aceikn]34[qyz]",
        1 => map_rule(64),
        1 => map_rule(4),
    ]
}

/// Generates the rule suffix for any kind of grid, or an empty string for the unbounded plane. In
/// Golly's notation, the letters stand for a plane, a torus, a Klein bottle, a cross-surface and a
/// sphere, `*` marks a twist, `+` or `-` shifts an edge, and a side of 0 is infinite.
pub(crate) fn grids() -> impl Strategy<Value = String> {
    let side = || prop_oneof![1..10u32, 40..60u32, 90..104u32];
    // Kinds 12 to 15, a quarter of all cases, give the unbounded plane.
    (side(), side(), 1..60u32, 0..16).prop_map(|(w, h, shift, kind)| match kind {
        0 => format!(":P{w},{h}"),
        1 => format!(":T{w},{h}"),
        2 => format!(":T{w}+{shift},{h}"),
        3 => format!(":T{w},{h}-{shift}"),
        4 => format!(":K{w}*,{h}"),
        5 => format!(":K{w},{h}*"),
        6 => format!(":K{w}*+1,{h}"),
        7 => format!(":K{w},{h}*+1"),
        8 => format!(":C{w},{h}"),
        9 => format!(":S{w}"),
        10 => format!(":T{w},0"),
        11 => format!(":P0,{h}"),
        _ => String::new(),
    })
}

/// Generates a small soup under any two-state rule, on any grid, at generation 0 or 1. The soups
/// often overlap the edges of tiles, the origin and the edges of the grid, where bugs are most
/// likely.
pub(crate) fn patterns() -> impl Strategy<Value = Pattern> {
    let corner = (-70..50i64, -70..50i64);
    let size = (1..40u64, 1..40u64);
    (rules(), grids(), corner, size, any::<u64>()).prop_map(
        |(rule, suffix, (x, y), (width, height), seed)| {
            let rule: Rule = format!("{rule}{suffix}").parse().unwrap();
            let grid = rule.bounds().unwrap_or(Rect::ALL);
            let (x, y) = (x.clamp(grid.left(), grid.right()), y.clamp(grid.top(), grid.bottom()));
            let rect = Rect::new(x, y, width, height).unwrap().intersection(grid).unwrap();
            Pattern::soup(rule, rect, 0.4, seed).unwrap().with_generation(seed % 2)
        },
    )
}
