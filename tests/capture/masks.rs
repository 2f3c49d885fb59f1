//! Tests of maps that are not written in the letters X and O: masks, grids in other characters, and
//! PBM and PNG images.
//!
//! A *mask* is a flat slice of `bool` or `u8`, in which `true` or any byte but 0 is X. A file's
//! *marks* are the two characters or colors that stand for X and O, written in that order, as in
//! `"1,0"`. A map remembers its marks, and is written back in them.

use proptest::prelude::*;
use sparselife::capture::{Map, MapFormat, Mark, Marks, capture_in_place};
use sparselife::{ErrorKind, Limit, Limits, Remedy, Result};

use crate::rect;

/// A ring of X around one O, and an O in the corner.
const RING: [&str; 3] = ["XXXO", "XOXX", "XXXX"];

/// Reads a map from `file`, in which `marks` stand for X and O.
fn read(file: impl AsRef<[u8]>, marks: &str) -> Result<Map> {
    Map::read_marked(file.as_ref(), marks.parse()?, &Limits::new())
}

/// Captures `map`, and returns the result as a file in `format`.
fn captured_file(map: Result<Map>, format: MapFormat) -> Vec<u8> {
    let mut file = Vec::new();
    map.unwrap().capture().unwrap().map().write(&mut file, format).unwrap();
    file
}

proptest! {
    #![proptest_config(crate::seeded::seeded(256))]

    #[test]
    fn a_mask_is_captured_like_the_same_grid_of_letters(width in 1..200usize, bytes in prop::collection::vec(0..3u8, 200..2000)) {
        let bytes = &bytes[..bytes.len() / width * width];
        let letters = Vec::from_iter(bytes.iter().map(|&byte| if byte == 0 { b'O' } else { b'X' }));
        let mut rows = Vec::from_iter(letters.chunks(width).map(Vec::from));
        let map = Map::from_mask(bytes, width).unwrap();
        prop_assert_eq!(&map, &Map::from_rows(&rows).unwrap());

        let mut mask = vec![false; bytes.len()];
        map.capture().unwrap().map().copy_to_mask(&mut mask).unwrap();
        capture_in_place(&mut rows).unwrap();
        prop_assert!(mask.into_iter().eq(rows.concat().into_iter().map(|letter| letter == b'X')));
    }
}

#[test]
fn a_mask_must_fit_its_map() {
    for (length, width) in [(0, 0), (0, 3), (6, 0), (7, 3)] {
        assert_eq!(
            Map::from_mask(&vec![true; length], width).unwrap_err().kind(),
            ErrorKind::Invalid
        );
    }
    let mut map = Map::new(rect(-5, 7, 3, 2), Mark::O);
    map.set((-4, 8), Mark::X).unwrap();
    assert!(map.copy_to_mask(&mut [0u8; 5]).is_err());
    let mut mask = [9u8; 6];
    map.copy_to_mask(&mut mask).unwrap();
    assert_eq!(mask, [0, 0, 0, 0, 1, 0]);
}

#[test]
fn a_grid_is_written_back_in_its_own_marks() {
    for (file, marks, format, expected) in [
        ("1110\n1011\n1111\n", "1,0", MapFormat::Text, "1110\n1111\n1111\n"),
        ("[[0,1],[1,1]]", "0,1", MapFormat::Array, "[[0,1],\n [1,1]]\n"),
        ("#.\n..\n", "#,.", MapFormat::Array, "[[\"#\",\".\"],\n [\".\",\".\"]]\n"),
        ("1,0\n0,0\n", "1,0", MapFormat::Csv, "1,0\n0,0\n"),
        ("███\n█·█\n██·\n", "█,·", MapFormat::Text, "███\n███\n██·\n"),
        ("###\n# #\n## \n", "#, ", MapFormat::Text, "###\n###\n## \n"),
    ] {
        assert_eq!(String::from_utf8(captured_file(read(file, marks), format)).unwrap(), expected);
    }
    let unmarked = Map::read_with_marks(&b"10"[..], '1', '0', &Limits::new());
    assert_eq!(captured_file(unmarked, MapFormat::Text), b"XO\n");
}

#[test]
fn marks_are_two_different_characters_or_colors() {
    for text in ["", "1", "1,1", "black,#000000", "256,0", "red,blue", "1,0,2"] {
        assert!(text.parse::<Marks>().is_err(), "{text}");
    }
    assert_eq!("255, #FF8000".parse::<Marks>().unwrap().to_string(), "white,#ff8000");
    assert!(read("XO", "black,white").is_err());
}

#[test]
fn a_plain_or_packed_pbm_is_written_back_in_the_same_form() {
    let ring = Map::from_rows(RING).unwrap();
    let plain = "P1\r\n# A ring.\r\n4 3\r\n1 1 1 0\r\n10 11\r\n1111";
    let packed = b"P4 4 3\n\xe0\xb0\xf0";
    for marks in ["1,0", "black,white"] {
        assert_eq!(
            [read(plain, marks).unwrap(), read(packed, marks).unwrap()],
            [ring.clone(), ring.clone()]
        );
    }
    assert_eq!(captured_file(read(plain, "1,0"), MapFormat::Pbm), b"P1\n4 3\n1110\n1111\n1111\n");
    assert_eq!(captured_file(read(packed, "1,0"), MapFormat::Pbm), b"P4\n4 3\n\xe0\xf0\xf0");
    assert_eq!(
        captured_file(read("P1 3 3 000 010 001", "0,1"), MapFormat::Pbm),
        b"P1\n3 3\n000\n000\n001\n"
    );
    // These two rows pack into the bytes CR and LF, which must not be treated as a line ending.
    let rows = Map::from_rows(["OOOOXXOX", "OOOOXOXO"]).unwrap();
    assert_eq!(read(b"P4\n8 2\n\r\n", "1,0").unwrap(), rows);
}

#[test]
fn a_pbm_that_is_malformed_or_lacks_suitable_marks_is_rejected() {
    assert_eq!(Map::read(&b"P1 1 1 1"[..]).unwrap_err().remedy(), Some(Remedy::Marks));
    for (file, marks, words) in [
        ("P1 2 2 1 1 1", "1,0", "row 2 of 2"),
        ("P1 1 1 1 1", "1,0", "goes on"),
        ("P1 1 1 2", "1,0", "stray"),
        ("P1 0 9999999999999 ", "1,0", "no marks"),
        ("P1 1 1 1", "#,.", "black (1)"),
        ("P4 99999999999 99999999999 ", "1,0", "`cells`"),
    ] {
        let error = read(file, marks).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[cfg(feature = "images")]
mod images {
    use png::{BitDepth, ColorType};

    use super::*;

    /// Returns the pixel data of `rows`, using the bytes `x` for each X and the bytes `o` for each
    /// O.
    fn pixels(rows: [&str; 3], [x, o]: [&[u8]; 2]) -> Vec<u8> {
        rows.concat()
            .bytes()
            .flat_map(|letter| if letter == b'X' { x } else { o })
            .copied()
            .collect()
    }

    /// Encodes `pixels` as a PNG of 4x3 pixels, the size of `RING`.
    fn encode(kind: ColorType, depth: BitDepth, pixels: &[u8]) -> Vec<u8> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 4, 3);
        encoder.set_color(kind);
        encoder.set_depth(depth);
        encoder.write_header().unwrap().write_image_data(pixels).unwrap();
        file
    }

    /// Returns the pixel data of a PNG, with any palette expanded.
    fn decode(file: &[u8]) -> Vec<u8> {
        let mut decoder = png::Decoder::new(std::io::Cursor::new(file));
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut image = decoder.read_info().unwrap();
        let mut pixels = vec![0; image.output_buffer_size().unwrap()];
        image.next_frame(&mut pixels).unwrap();
        pixels
    }

    #[test]
    fn a_png_is_written_back_in_its_own_colors() {
        for (kind, colors, marks) in [
            (ColorType::Grayscale, [&[0][..], &[255]], "black,white"),
            (ColorType::Grayscale, [&[255], &[0]], "255,0"),
            (ColorType::Grayscale, [&[255], &[0]], "1,0"),
            (ColorType::Grayscale, [&[1], &[0]], "1,0"),
            (ColorType::Rgb, [&[255, 128, 0], &[255, 255, 255]], "#ff8000,white"),
            (ColorType::Rgba, [&[9, 9, 9, 255], &[0, 0, 0, 0]], "9,transparent"),
        ] {
            let map = read(encode(kind, BitDepth::Eight, &pixels(RING, colors)), marks);
            assert_eq!(map.as_ref().unwrap(), &Map::from_rows(RING).unwrap(), "{marks}");
            let filled = pixels(["XXXO", "XXXX", "XXXX"], colors);
            assert_eq!(decode(&captured_file(map, MapFormat::Png)), filled, "{marks}");
        }
    }

    #[test]
    fn an_image_converted_between_png_and_pbm_reads_back_with_the_same_marks() {
        let png = encode(ColorType::Grayscale, BitDepth::Eight, &pixels(RING, [&[255], &[0]]));
        for file in [&png[..], b"P1 4 3 1110 1011 1111"] {
            for marks in ["1,0", "0,1", "black,white", "white,black"] {
                let expected = read(file, marks).unwrap().capture().unwrap();
                for format in [MapFormat::Pbm, MapFormat::Png] {
                    let written = captured_file(read(file, marks), format);
                    assert_eq!(&read(written, marks).unwrap(), expected.map(), "{marks} {format}");
                }
            }
        }
    }

    #[test]
    fn a_png_may_have_any_bit_depth() {
        for (depth, pixels) in [
            (BitDepth::One, vec![0xe0, 0xb0, 0xf0]),
            (BitDepth::Sixteen, pixels(RING, [&[255, 255], &[0, 0]])),
            (BitDepth::Sixteen, pixels(RING, [&[0, 1], &[0, 0]])),
        ] {
            let file = encode(ColorType::Grayscale, depth, &pixels);
            assert_eq!(read(file, "1,0").unwrap(), Map::from_rows(RING).unwrap());
        }
    }

    #[test]
    fn a_png_with_a_third_color_or_past_a_limit_is_rejected() {
        let gray = |pixels: &[u8]| encode(ColorType::Grayscale, BitDepth::Eight, pixels);
        let file = gray(&[0, 0, 0, 0, 255, 128, 0, 0, 0, 0, 0, 0]);
        assert!(read(&file, "0,255").unwrap_err().to_string().contains("(1, 1) is #808080"));
        assert!(read(gray(&[1, 255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]), "1,0").is_err());
        assert!(read(gray(&[255, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]), "1,0").is_err());

        let file = gray(&[0; 12]);
        assert_eq!(Map::read(&file[..]).unwrap_err().remedy(), Some(Remedy::Marks));
        assert!((0..file.len()).all(|length| read(&file[..length], "black,white").is_err()));
        let limits = Limits::new().with(Limit::Cells, 11);
        let error = Map::read_marked(&file[..], "1,0".parse().unwrap(), &limits).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit(Limit::Cells));
    }
}
