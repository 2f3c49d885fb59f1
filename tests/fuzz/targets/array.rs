//! Fuzzes the reader of boards that are written as nested arrays. The checks are in `laws.rs`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    sparselife_fuzz::file_starting(b"[", bytes)
});
