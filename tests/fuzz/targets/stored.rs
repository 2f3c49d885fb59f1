//! Fuzzes deserialization from postcard and JSON. The checks are in `laws.rs`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| -> libfuzzer_sys::Corpus {
    sparselife_fuzz::stored(bytes)
});
