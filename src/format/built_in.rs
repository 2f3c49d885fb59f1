//! Looks up a built-in pattern by name: a file of the `patterns/` folder, or a common object from
//! the `names` module.

use super::names::{file_of, is_same_name};
use crate::base::Result;
use crate::base::text::malformed;

/// Expands to a list of each file's name and its contents.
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

/// Returns the text of one of the patterns and [maps](crate::capture::Map) that come with the
/// crate, such as `gosper-gun`, or of any object that an analysis calls by name, such as `beehive`.
/// Case, blanks and hyphens do not matter.
///
/// ```
/// let glider: sparselife::Pattern = sparselife::built_in("glider")?.parse()?;
/// assert_eq!(glider.population(), 5);
/// let boat: sparselife::Pattern = sparselife::built_in("long boat")?.parse()?;
/// assert_eq!(boat.population(), 7);
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// If nothing has that name. The message lists the patterns and maps.
pub fn built_in(name: &str) -> Result<&'static str> {
    let file = FILES.iter().find(|(known, _)| is_same_name(known, name.trim()));
    file.map(|(_, text)| *text).or_else(|| file_of(name.trim())).ok_or_else(|| {
        let names = Vec::from_iter(FILES.iter().map(|(name, _)| *name)).join(", ");
        malformed(format!(
            "no built-in pattern is called {name:?}; choose from {names}, or name a common object \
             such as beehive"
        ))
    })
}
