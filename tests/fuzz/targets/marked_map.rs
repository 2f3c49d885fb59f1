//! Fuzzes the reader of maps in characters other than X and O. The checks are in `laws.rs`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    sparselife_fuzz::marked_map(bytes)
});
