//! Outsized input and output.

use std::io::{self, Read};

use sparselife::{Count, Document, Error, ErrorKind, Format, Limit, Limits, Pattern};

use crate::{GLIDER, full_square, gzip, life, writable_formats, written};

fn assert_names(limit: Limit, error: &Error) {
    assert_eq!(error.kind(), ErrorKind::Limit(limit), "{error}");
    assert!(error.to_string().contains(&format!("`{limit}` limit")), "{error}");
}

/// The same text, for ever.
struct Endless(&'static str, usize);

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        for byte in &mut *buffer {
            *byte = self.0.as_bytes()[self.1 % self.0.len()];
            self.1 += 1;
        }
        Ok(buffer.len())
    }
}

#[test]
fn endless_input_meets_a_limit() {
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
        let input = start.as_bytes().chain(Endless(repeated, 0));
        assert_names(limit, &Document::read_with(input, &limits).unwrap_err());
    }
}

#[test]
fn an_endless_grid_is_refused_long_before_the_limit_on_bytes() {
    let limits = Limits::new().with(Limit::Bytes, 1 << 26).with(Limit::Cells, 1000);
    for repeated in ["O", "O\n", "........\n", "0,0,0\n"] {
        assert_names(
            Limit::Cells,
            &Document::read_with(Endless(repeated, 0), &limits).unwrap_err(),
        );
    }
}

#[test]
fn small_files_that_ask_too_much_are_refused_by_default() {
    let digits = "9".repeat(1301);
    for (text, limit) in [
        ("9000000000000000000o!".to_owned(), Limit::Cells),
        ("200000000o!".to_owned(), Limit::Nodes),
        (full_square(4097), Limit::Depth),
        (format!("#CXRLE Gen={digits}\no!"), Limit::Digits),
        (format!("#CXRLE Pos={digits},0\no!"), Limit::Digits),
        (format!("#CXRLE Pos={},0\no!", &digits[1..]), Limit::Depth),
    ] {
        assert_names(limit, &text.parse::<Pattern>().unwrap_err());
    }
}

#[test]
fn vast_patterns_in_small_files_are_exact() {
    let square: Pattern = full_square(4096).parse().unwrap();
    assert_eq!(square.population(), Count::power_of_two(2 * 4096));
    let raised = Limits::new().with(Limit::Depth, 5000);
    assert!(Document::read_with(full_square(5000).as_bytes(), &raised).is_ok());
    let boxed: Pattern = format!("x = {0}, y = {0}\n3o!", 10u64.pow(18)).parse().unwrap();
    assert_eq!(boxed.population(), 3);
}

#[test]
fn bytes_are_counted_after_gzip_and_to_the_byte() {
    let limits = |most: usize| Limits::new().with(Limit::Bytes, most as u64);
    let text = format!("{GLIDER}{}", " ".repeat(10_000));
    let file = gzip(text.as_bytes());
    assert!(Document::read_with(&file[..], &limits(text.len())).is_ok());
    assert_names(
        Limit::Bytes,
        &Document::read_with(&file[..], &limits(text.len() - 1)).unwrap_err(),
    );

    let document: Document = GLIDER.parse().unwrap();
    for format in writable_formats() {
        let (size, mut file) = (written(&document, format).len(), Vec::new());
        assert_names(
            Limit::Bytes,
            &document.write_with(&mut file, format, &limits(size - 1)).unwrap_err(),
        );
        assert!(file.is_empty());
        document.write_with(&mut file, format, &limits(size)).unwrap();
    }
}

#[test]
fn what_is_too_large_for_a_format_is_a_limit_only_if_raising_one_could_help() {
    let (cells, range) = (ErrorKind::Limit(Limit::Cells), ErrorKind::OutOfRange);
    let square: Document = full_square(50).parse().unwrap();
    let corners = life(&[(i64::MIN, i64::MIN), (i64::MAX, i64::MAX)]);
    let wider = corners.union(&corners.translate(1, 0).unwrap()).unwrap();
    for (document, formats, kind) in [
        (square, &[Format::Rle, Format::Plaintext, Format::Life106][..], cells),
        (Document::new(&wider), &[Format::Rle], range),
        (Document::new(corners.translate(1, 0).unwrap()), &[Format::Life106], range),
        (Document::new(&corners), &[Format::Plaintext], cells),
    ] {
        for &format in formats {
            let error = document.write(io::sink(), format).unwrap_err();
            assert_eq!(error.kind(), kind, "{format}: {error}");
        }
        assert_eq!(written(&document, Format::Macrocell).parse::<Document>().unwrap(), document);
    }
}

#[test]
fn serde_obeys_the_default_limits_both_ways() {
    let deep = Document::read_with(full_square(4097).as_bytes(), &Limits::none()).unwrap();
    let mut json = Vec::new();
    deep.write_with(&mut json, Format::Json, &Limits::none()).unwrap();
    let errors = [
        serde_json::from_slice::<Pattern>(&json).unwrap_err(),
        serde_json::to_vec(deep.pattern()).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.to_string().contains("`depth` limit")), "{errors:?}");
}
