//! The files of `patterns/`, built into the library.

use crate::base::{Result, find_named};

macro_rules! files {
    ($($name:literal $extension:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../patterns/", $name, $extension)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "acorn" ".rle",
    "courtyards" ".txt",
    "diehard" ".rle",
    "glider" ".rle",
    "gosper-gun" ".rle",
    "lidka" ".rle",
    "lwss" ".rle",
    "pentadecathlon" ".rle",
    "puffer" ".rle",
    "pulsar" ".rle",
    "r-pentomino" ".rle",
    "replicator" ".rle",
    "spacefiller" ".rle",
    "torus" ".rle",
    "vast-walls" ".json",
];

/// The text of one of the patterns and maps that come with the crate, such as `gosper-gun`.
///
/// ```
/// let glider: sparselife::Pattern = sparselife::built_in("glider")?.parse()?;
/// assert_eq!(glider.population(), 5);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// If none has that name. The message lists them.
pub fn built_in(name: &str) -> Result<&'static str> {
    let name =
        find_named("built-in pattern", &Vec::from_iter(FILES.iter().map(|file| file.0)), name)?;
    Ok(FILES.iter().find(|file| file.0 == name).map_or("", |file| file.1))
}
