//! Tests of `Pattern::soup`, which fills a rectangle with random cells. A seed must give the same
//! soup in every release.

use sparselife::{ErrorKind, Limit, Pattern, Rect, Rule};

use crate::life;

/// Returns a Life soup with its top-left cell at the origin.
fn soup(width: u64, height: u64, density: f64, seed: u64) -> sparselife::Result<Pattern> {
    Pattern::soup(Rule::LIFE, Rect::new(0, 0, width, height)?, density, seed)
}

#[test]
fn a_soup_of_density_one_half_is_the_published_output_of_splitmix64() {
    let words: [u64; 3] = [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f];
    let rect = Rect::new(0, 0, 64, 3).unwrap();
    let cells = rect.points().filter(|cell| words[cell.y as usize] >> cell.x & 1 == 1);
    assert_eq!(soup(64, 3, 0.5, 0).unwrap(), life(cells));
}

/// The expected values come from a Python program that follows the algorithm in the documentation.
#[test]
fn soups_never_change() {
    let frozen = [
        (16, 16, 0.5, 0, 135, 10293281858),
        (131, 19, 0.3, 42, 765, 86254496339),
        (64, 9, 0.375, u64::MAX, 212, 5000899674),
    ];
    for (width, height, density, seed, population, checksum) in frozen {
        let cells = soup(width, height, density, seed).unwrap().cells().unwrap();
        let squares: Vec<i64> = cells.map(|cell| (1000 * cell.y + cell.x).pow(2)).collect();
        assert_eq!((squares.len(), squares.iter().sum::<i64>()), (population, checksum));
    }
}

#[test]
fn a_soup_is_the_same_wherever_it_lies() {
    for (x, y) in [(-13, 5), (i64::MIN, i64::MIN), (i64::MAX - 69, i64::MAX - 10)] {
        let there = Pattern::soup(Rule::LIFE, Rect::new(x, y, 70, 11).unwrap(), 0.4, 9).unwrap();
        assert_eq!(there, soup(70, 11, 0.4, 9).unwrap().translate(x, y).unwrap());
    }
}

#[test]
fn the_density_is_the_share_of_live_cells() {
    assert!(soup(21, 13, 0.0, 1).unwrap().is_empty());
    assert_eq!(soup(21, 13, 1.0, 1).unwrap().population(), 21 * 13);
    // Five standard deviations are 1000 cells.
    let population = soup(500, 500, 0.2, 1).unwrap().population();
    assert!(population > 49_000 && population < 51_000, "{population}");
}

#[test]
fn impossible_soups_are_rejected() {
    for density in [-0.1, 1.1, f64::NAN] {
        assert_eq!(soup(8, 8, density, 1).unwrap_err().kind(), ErrorKind::Invalid);
    }
    let vast = soup(1 << 40, 1 << 40, 0.5, 1);
    assert_eq!(vast.unwrap_err().kind(), ErrorKind::Limit(Limit::Cells));
    let torus = "B3/S23:T8,8".parse().unwrap();
    let outside = Pattern::soup(torus, Rect::new(0, 0, 8, 8).unwrap(), 0.0, 1);
    assert_eq!(outside.unwrap_err().kind(), ErrorKind::OutOfRange);
}
