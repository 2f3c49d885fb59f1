//! Checks that the library's features other than the engines work in WebAssembly: file formats,
//! capture, analysis, pattern search and pictures.

use std::collections::BTreeMap;

use sparselife::analysis::{self, Census, Growth, Search};
use sparselife::capture::Map;
use sparselife::render::{Animation, Canvas, Viewport};
use sparselife::workbench::{Leeway, Workbench};
use sparselife::{Document, Format, Rule};

use crate::*;

checks! {
    fn files_are_read_and_written_in_memory() {
        let packed: &[u8] = include_bytes!("../formats/frozen/glider.rle.gz");
        assert_eq!(Document::read(packed).unwrap().pattern().population(), 5);
        assert!(read(GLIDER).to_rle().unwrap().ends_with("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"));
        let later = Document::new(by_sparse_board(&read(GOSPER_GUN), 300));
        for format in [Format::Rle, Format::Macrocell] {
            let mut file = Vec::new();
            later.write(&mut file, format).unwrap();
            assert_eq!(Document::read(&file[..]).unwrap().pattern(), later.pattern(), "{format}");
        }
    }

    fn a_ring_captures_its_inside_but_not_a_diagonal_neighbor() {
        let capture = Map::from_rows(["OXO", "XOX", "OXO"]).unwrap().capture().unwrap();
        assert_eq!(capture.map(), &Map::from_rows(["OXO", "XXX", "OXO"]).unwrap());
    }

    fn objects_lifespans_and_guns_are_as_published() {
        let glider = analysis::identify(&read(GLIDER)).unwrap().to_string();
        assert!(glider.contains("xq4_153"), "{glider}");
        let ash = analysis::settle(&read(R_PENTOMINO)).unwrap().into_ash().unwrap();
        assert_eq!(ash.lifespan(), 1103);
        // The R-pentomino leaves 8 blocks, 6 gliders and 4 blinkers.
        assert_eq!(["xs4_33", "xq4_153", "xp2_7"].map(|code| ash.count(code)), [8, 6, 4]);
        let Growth::Linear { sources, .. } = analysis::growth(&read(GOSPER_GUN)).unwrap() else {
            panic!("the gun's growth is undecided");
        };
        assert_eq!(Vec::from_iter(sources.iter().map(|source| source.period())), [30]);
    }

    fn a_census_is_the_sum_of_its_soups() {
        let mut census = Census::new(Rule::LIFE, "C1".parse().unwrap(), "k_wasm").unwrap();
        Search::new().run(&mut census, 0..40).unwrap();
        let mut expected = BTreeMap::new();
        for number in 0..40 {
            let soup = census.symmetry().soup(Rule::LIFE, &format!("k_wasm{number}")).unwrap();
            for (object, count) in analysis::settle(&soup).unwrap().into_ash().unwrap().census() {
                *expected.entry(object.apgcode().to_owned()).or_default() += count;
            }
        }
        let found = census.entries().map(|entry| (entry.apgcode().to_owned(), entry.count()));
        assert_eq!(BTreeMap::from_iter(found), expected);
    }

    fn a_gun_has_fired_a_glider_for_every_30_generations() {
        let later = by_sparse_board(&read(GOSPER_GUN), 300);
        let leeway = Leeway::new().any_orientation().any_phase();
        assert_eq!(Workbench::new().find(&later, &read(GLIDER), leeway).unwrap().count(), 10);
    }

    fn pictures_are_drawn_and_encoded() {
        let (glider, mut pixels) = (read(GLIDER), [0; 9]);
        Viewport::new(3, 3).draw(&glider, &mut pixels, b'.', b'#').unwrap();
        assert_eq!(&pixels, b".#...####");
        let (mut png, mut gif) = (Vec::new(), Vec::new());
        Canvas::new().draw_pattern(&glider).unwrap().write_png(&mut png).unwrap();
        Animation::new(4).write_gif(&glider, &mut gif).unwrap();
        assert!(png.starts_with(b"\x89PNG") && png.ends_with(b"IEND\xae\x42\x60\x82"));
        assert!(gif.starts_with(b"GIF89a") && gif.ends_with(b";"));
    }
}
