//! Tests that `Limits` stop the reading or writing of oversized files, with an error that names the
//! limit that was exceeded.

use std::io::{self, Read};

use sparselife::{Count, Document, Error, ErrorKind, Format, Limit, Limits, Pattern};

use crate::{GLIDER, full_square, gzip, life, writable_formats, written};

/// Asserts that `error` is about `limit`, in both its kind and its message.
fn assert_exceeds(limit: Limit, error: &Error) {
    assert_eq!(error.kind(), ErrorKind::Limit(limit), "{error}");
    assert!(error.to_string().contains(&format!("`{limit}` limit")), "{error}");
}

/// A reader that repeats `text` forever.
struct Endless {
    text: &'static str,
    bytes_read: usize,
}

impl Endless {
    fn new(text: &'static str) -> Self {
        Self { text, bytes_read: 0 }
    }
}

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        for byte in &mut *buffer {
            *byte = self.text.as_bytes()[self.bytes_read % self.text.len()];
            self.bytes_read += 1;
        }
        Ok(buffer.len())
    }
}

#[test]
fn endless_input_is_stopped_by_a_limit() {
    let limits = Limits::new()
        .with(Limit::Bytes, 1 << 21)
        .with(Limit::Nodes, 1000)
        .with(Limit::Cells, 1 << 20);
    for (start, repeated, limit) in [
        ("", "\n", Limit::Bytes),
        ("#C ", "a", Limit::Bytes),
        ("", "#\n", Limit::Bytes),
        ("", "#CXRLE A=1\n", Limit::Bytes),
        ("o!", "a", Limit::Bytes),
        ("x = 1, y = 1\n", "b", Limit::Bytes),
        ("x = 1, y = 1\n", "o99$", Limit::Nodes),
        ("x = 1, y = 1\n", "o99b", Limit::Nodes),
        ("!\n", "O\n", Limit::Bytes),
        ("[M2]\n", "*$\n", Limit::Nodes),
        ("#Life 1.06\n", "0 0\n", Limit::Bytes),
        ("", "0,0,0\n", Limit::Bytes),
        ("[", "[0,0,0],", Limit::Bytes),
        ("[[0,0,0] /*", "a", Limit::Bytes),
        ("", "5 7\n", Limit::Bytes),
        ("! a\n", "2O\n", Limit::Bytes),
        ("xp2_", "1", Limit::Bytes),
        ("{\"name\": \"", "a", Limit::Bytes),
        ("{\"other\": ", "[", Limit::Bytes),
        ("{\"comments\": [", "\"\",", Limit::Bytes),
        ("{\"levels\": [", "[],", Limit::Depth),
        ("{\"levels\": [[", "[0,0,0,0],", Limit::Nodes),
    ] {
        let input = start.as_bytes().chain(Endless::new(repeated));
        assert_exceeds(limit, &Document::read_with(input, &limits).unwrap_err());
    }
}

#[test]
fn an_endless_grid_exceeds_the_cell_limit_before_the_byte_limit() {
    let limits = Limits::new().with(Limit::Bytes, 1 << 26).with(Limit::Cells, 1000);
    for repeated in ["O", "O\n", "........\n", "0,0,0\n"] {
        assert_exceeds(
            Limit::Cells,
            &Document::read_with(Endless::new(repeated), &limits).unwrap_err(),
        );
    }
}

#[test]
fn the_default_limits_reject_small_files_that_describe_too_much() {
    let digits = "9".repeat(1301);
    for (text, limit) in [
        ("9000000000000000000o!".to_owned(), Limit::Cells),
        ("200000000o!".to_owned(), Limit::Nodes),
        (full_square(4097), Limit::Depth),
        (format!("#CXRLE Gen={digits}\no!"), Limit::Digits),
        (format!("#CXRLE Pos={digits},0\no!"), Limit::Digits),
        (format!("#CXRLE Pos={},0\no!", &digits[1..]), Limit::Depth),
    ] {
        assert_exceeds(limit, &text.parse::<Pattern>().unwrap_err());
    }
}

#[test]
fn huge_patterns_in_small_files_are_read_exactly() {
    let square: Pattern = full_square(4096).parse().unwrap();
    assert_eq!(square.population(), Count::power_of_two(2 * 4096));
    let raised = Limits::new().with(Limit::Depth, 5000);
    assert!(Document::read_with(full_square(5000).as_bytes(), &raised).is_ok());
    let boxed: Pattern = format!("x = {0}, y = {0}\n3o!", 10u64.pow(18)).parse().unwrap();
    assert_eq!(boxed.population(), 3);
}

#[test]
fn the_byte_limit_is_exact_and_counts_decompressed_bytes() {
    let limits = |max_bytes: usize| Limits::new().with(Limit::Bytes, max_bytes as u64);
    let text = format!("{GLIDER}{}", " ".repeat(10_000));
    let file = gzip(text.as_bytes());
    assert!(Document::read_with(&file[..], &limits(text.len())).is_ok());
    assert_exceeds(
        Limit::Bytes,
        &Document::read_with(&file[..], &limits(text.len() - 1)).unwrap_err(),
    );

    let document: Document = GLIDER.parse().unwrap();
    for format in writable_formats() {
        let size = written(&document, format).len();
        let mut file = Vec::new();
        assert_exceeds(
            Limit::Bytes,
            &document.write_with(&mut file, format, &limits(size - 1)).unwrap_err(),
        );
        assert!(file.is_empty());
        document.write_with(&mut file, format, &limits(size)).unwrap();
    }
}

#[test]
fn a_pattern_too_large_for_a_format_is_a_limit_error_only_if_a_higher_limit_would_help() {
    let cell_limit = ErrorKind::Limit(Limit::Cells);
    let out_of_range = ErrorKind::OutOfRange;
    let square: Document = full_square(50).parse().unwrap();
    let corners = life(&[(i64::MIN, i64::MIN), (i64::MAX, i64::MAX)]);
    let wider = corners.union(&corners.translate(1, 0).unwrap()).unwrap();
    for (document, formats, kind) in [
        (square, &[Format::Rle, Format::Plaintext, Format::Life106][..], cell_limit),
        (Document::new(&wider), &[Format::Rle], out_of_range),
        (Document::new(corners.translate(1, 0).unwrap()), &[Format::Life106], out_of_range),
        (Document::new(&corners), &[Format::Plaintext], cell_limit),
    ] {
        for &format in formats {
            let error = document.write(io::sink(), format).unwrap_err();
            assert_eq!(error.kind(), kind, "{format}: {error}");
        }
        assert_eq!(written(&document, Format::Macrocell).parse::<Document>().unwrap(), document);
    }
}

#[test]
fn serializing_and_deserializing_obey_the_default_limits() {
    let deep = Document::read_with(full_square(4097).as_bytes(), &Limits::none()).unwrap();
    let mut json = Vec::new();
    deep.write_with(&mut json, Format::Json, &Limits::none()).unwrap();
    let errors = [
        serde_json::from_slice::<Pattern>(&json).unwrap_err(),
        serde_json::to_vec(deep.pattern()).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.to_string().contains("`depth` limit")), "{errors:?}");
}
