//! Fuzzes the Life 1.05 reader. The checks are in `laws.rs`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    sparselife_fuzz::file_starting(b"#Life 1.05", bytes)
});
