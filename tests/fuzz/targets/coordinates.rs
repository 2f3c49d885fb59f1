//! Fuzzes the reader of lists of coordinates. The checks are in `laws.rs`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    sparselife_fuzz::file_read_as(sparselife::Reading::Coordinates, bytes)
});
