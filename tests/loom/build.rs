//! Copies the files under test, with loom's atomics, locks and threads in place of the standard
//! ones.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = env::var_os("OUT_DIR").expect("Cargo sets it");
    for (from, to) in [("store/table.rs", "table.rs"), ("sharing.rs", "sharing.rs")] {
        let from = Path::new("../../src/engine/hashlife").join(from);
        println!("cargo::rerun-if-changed={}", from.display());
        let code = fs::read_to_string(from)?
            .replace("use std::sync::", "use crate::sync::")
            .replace("use std::thread::", "use loom::thread::")
            // `include!` does not allow inner doc comments.
            .replace("//!", "//");
        fs::write(Path::new(&out).join(to), code)?;
    }
    Ok(())
}
