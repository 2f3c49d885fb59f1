//! Fuzzes the parser of rule files. The checks are in `laws.rs`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    sparselife_fuzz::rule_file(bytes)
});
