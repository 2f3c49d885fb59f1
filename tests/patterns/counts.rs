//! Tests of `Count`, the unbounded whole number: parsing the forms that people type, and addition.

use sparselife::{Count, ErrorKind};

#[test]
fn a_count_may_have_thousands_separators_or_an_exponent() {
    for text in
        ["1.5e6", "1,500,000", "1.500E+6", "0.15e7", ".15e7", "1,500e3", "1_500_000", "1500000.0e0"]
    {
        assert_eq!(text.parse::<Count>().unwrap(), 1_500_000, "{text}");
    }
}

#[test]
fn text_that_may_mean_a_fraction_is_rejected() {
    for text in [
        "1.5",
        "1.500",
        "1.25e1",
        "1,5",
        "1,5e6",
        "0,500",
        "15,00,000",
        "1500,000",
        "1,000.5e3",
        "1.2.3e9",
        ".e3",
        "1e-3",
    ] {
        assert_eq!(text.parse::<Count>().unwrap_err().kind(), ErrorKind::Parse, "{text}");
    }
}

#[test]
fn a_plain_number_can_be_added_to_a_count() {
    assert_eq!(crate::glider().population() + 1, 6);
    let mut count = Count::from(u64::MAX);
    count += 1;
    assert_eq!(count, Count::power_of_two(64));
}
