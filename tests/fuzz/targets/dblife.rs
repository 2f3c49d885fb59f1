//! Fuzzes the dblife reader, by putting a dblife header before the input. The checks are in
//! `laws.rs`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    sparselife_fuzz::file_starting(b"!\n@!\n", &[b"!\n@!\n", bytes].concat())
});
