//! Property tests of the readers and writers, on random documents, random RLE text, and sample
//! files with random damage. The seed is fixed, so every run tests the same cases.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use sparselife::{Count, Document, Format, Limits, Pattern, Rule};

use crate::forms::SampleFile;
use crate::round_trip::{assert_reads_back, small_limits};
use crate::{life, written};

/// Generates documents with varied rules, positions and generations. Their names, authors and
/// comments include control characters and non-ASCII text.
fn documents() -> impl Strategy<Value = Document> {
    let rules = ["B3/S23", "B013/S2V", "B2-a/S12", "B2/S34H", "B36/S23:T80+3,90", "B3/S23:K80*,80"];
    let offset =
        || prop_oneof![Just(0), -70..70i128, select(&[1 << 63, -1 << 63][..]), any::<i128>()];
    let text = || "[ -~\n\r\t\u{0}\u{85}\u{a0}\u{e9}\u{feff}]{0,12}";
    let pattern = (
        vec((-40..40i64, -12..12i64), 0..300),
        select(rules.to_vec()),
        offset(),
        offset(),
        0..130u32,
    )
        .prop_map(|(cells, rule, dx, dy, power)| {
            let pattern = Pattern::from_cells(rule.parse::<Rule>().unwrap(), cells).unwrap();
            let generation = if power % 2 == 0 { Count::ZERO } else { Count::power_of_two(power) };
            pattern.translate(dx, dy).unwrap_or(pattern).with_generation(generation)
        });
    (pattern, text(), text(), vec(text(), 0..3)).prop_map(|(pattern, name, author, comments)| {
        Document::new(pattern).with_name(name).with_author(author).with_comments(comments)
    })
}

/// Generates RLE runs, each as a count, a letter, and the white space that follows. Most are the
/// short runs of `b` and `o` that a random soup has.
fn runs() -> impl Strategy<Value = Vec<(u64, char, &'static str)>> {
    let count = prop_oneof![20 => 1..4u64, 4 => 1..13u64, 1 => 1..300u64];
    let letter = prop_oneof![40 => select(&['b', 'o'][..]), 2 => select(&['$', '.', 'A'][..])];
    vec((count, letter, prop_oneof![30 => Just(""), 2 => select(&["\n", "\r\n", " "][..])]), 0..600)
}

/// Returns the bytes of every file in `forms/expected.json` and in `frozen/`, in a fixed order.
fn sample_files() -> Vec<Vec<u8>> {
    let samples = SampleFile::all().into_iter().map(|sample| sample.path());
    let frozen =
        std::fs::read_dir("tests/formats/frozen").unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = samples.chain(frozen).collect();
    paths.sort();
    paths.iter().map(|path| std::fs::read(path).unwrap()).collect()
}

/// Generates sample files with one to three edits, each of which removes and inserts up to two
/// bytes.
fn damaged_files() -> impl Strategy<Value = Vec<u8>> {
    let byte = prop_oneof![3 => select(&b"0123456789bo$!.*#\n ,-=AO"[..]), 1 => any::<u8>()];
    let edits = vec((any::<Index>(), 0..3usize, vec(byte, 0..3)), 1..4);
    (select(sample_files()), edits).prop_map(|(mut file, edits)| {
        for (place, removed, inserted) in edits {
            let start = place.index(file.len() + 1);
            file.splice(start..file.len().min(start + removed), inserted);
        }
        file
    })
}

proptest! {
    #![proptest_config(crate::seeded::seeded(200))]

    #[test]
    fn every_write_reads_back_equal(document in documents()) {
        prop_assert!(assert_reads_back(&document, &Limits::new()) >= 4);
        let rle = written(&document, Format::Rle);
        prop_assert!(rle.lines().filter(|line| !line.starts_with('#')).all(|line| line.len() <= 70));
    }

    #[test]
    fn serde_is_exact_in_text_and_binary(document in documents()) {
        let pattern = document.pattern();
        let json = serde_json::to_string(pattern)?;
        let binary = postcard::to_stdvec(pattern)?;
        prop_assert_eq!(&serde_json::from_str::<Pattern>(&json)?, pattern);
        prop_assert_eq!(&json.parse::<Pattern>()?, pattern);
        prop_assert_eq!(&postcard::from_bytes::<Pattern>(&binary)?, pattern);
        prop_assert_eq!(&serde_json::from_value::<Document>(serde_json::to_value(&document)?)?, &document);
        prop_assert_eq!(postcard::from_bytes::<Document>(&postcard::to_stdvec(&document)?)?, document);
    }

    #[test]
    fn rle_gives_the_cells_that_its_runs_describe(runs in runs(), left in -70..70i64, top in -9..9i64) {
        let mut text = format!("#P {left} {top}\nx=0,y=0\n");
        let mut cells = vec![];
        let (mut x, mut y) = (left, top);
        for (count, letter, gap) in runs {
            let digits = if count == 1 { String::new() } else { count.to_string() };
            text += &format!("{digits}{letter}{gap}");
            let count = count as i64;
            if matches!(letter, 'o' | 'A') {
                cells.extend((x..x + count).map(|x| (x, y)));
            }
            (x, y) = if letter == '$' { (left, y + count) } else { (x + count, y) };
        }
        prop_assert_eq!((text + "!").parse::<Pattern>()?, life(&cells));
    }
}

proptest! {
    #![proptest_config(crate::seeded::seeded(10_000))]

    #[test]
    fn a_damaged_file_is_rejected_with_a_line_number_or_reads_back_equal(file in damaged_files()) {
        match Document::read_with(&file[..], &small_limits()) {
            Ok(document) => prop_assert!(assert_reads_back(&document, &small_limits()) >= 2),
            Err(error) => prop_assert!(error.line().is_some(), "{}", error),
        }
        if let Ok(pattern) = postcard::from_bytes::<Pattern>(&file) {
            prop_assert_eq!(postcard::from_bytes::<Pattern>(&postcard::to_stdvec(&pattern)?)?, pattern);
        }
    }
}
