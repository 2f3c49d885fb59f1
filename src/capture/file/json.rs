//! Reads and writes a [`Map`] as JSON, in the serde form that `capture/stored.rs` defines.

use std::io::Write;

use crate::base::text::Source;
use crate::base::{Limit, Limits, Result};
use crate::capture::map::Map;
use crate::capture::stored::{MapLoader, StoredMap};
use crate::format::io::{check_length, parse_json, write_json};

pub(super) fn read(source: &mut Source<'_>, limits: &Limits) -> Result<Map> {
    let loader = MapLoader::new(limits);
    // The loader stores its own error in `failure`, because serde's error would lose its kind.
    parse_json(source, "a map", &loader, &loader.failure, limits)
}

pub(super) fn write(map: &Map, output: &mut dyn Write, limits: &Limits) -> Result<()> {
    let stored = StoredMap::new(map, limits)?;
    // Each listed cell or rectangle takes under 128 bytes, and the `+ 2` allows for the other
    // fields. So only a very long list can exceed the byte limit. Such a list is measured before
    // anything is written.
    if 128 * (stored.len() + 2) > limits.get(Limit::Bytes) {
        check_length(limits, |output| write_json(&stored, output))?;
    }
    write_json(&stored, output)
}
