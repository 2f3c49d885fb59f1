//! Tests the lifespans that `settle` finds for random soups, by running them on the reference,
//! `SparseBoard`.

use sparselife::analysis::settle;
use sparselife::{Pattern, Rect, Rule};

use crate::after;

/// A multiple of the period of everything that these soups leave.
const COMMON_PERIOD: u64 = 120;

/// Returns whether `pattern` looks like ash. After `COMMON_PERIOD` generations, every cell must be
/// back in place, except for ships that have moved as they would alone.
fn looks_settled(pattern: &Pattern) -> bool {
    let later = after(pattern, COMMON_PERIOD);
    let (vanished, appeared) =
        (pattern.difference(&later).unwrap(), later.difference(pattern).unwrap());
    vanished.population() == appeared.population() && after(&vanished, COMMON_PERIOD) == appeared
}

#[test]
fn a_soup_is_settled_at_its_lifespan_and_not_a_generation_sooner() {
    for (rule, seeds) in [(Rule::LIFE, 0..40), ("HighLife".parse().unwrap(), 40..60)] {
        for seed in seeds {
            let soup =
                Pattern::soup(rule.clone(), Rect::new(0, 0, 16, 16).unwrap(), 0.5, seed).unwrap();
            let ash = settle(&soup).unwrap().into_ash().unwrap();
            let just_before = after(&soup, u64::try_from(ash.lifespan()).unwrap() - 1);
            let at_the_end = after(&just_before, 1);
            assert_eq!(&at_the_end.with_generation(ash.lifespan()), ash.pattern(), "seed {seed}");
            assert!(looks_settled(&at_the_end) && !looks_settled(&just_before), "seed {seed}");
        }
    }
}
