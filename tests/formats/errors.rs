//! Tests of what an error gives the calling program besides its message: its kind, its source, and
//! its `Remedy`, which names the option that could fix it.

use std::error::Error as _;
use std::path::{Path, PathBuf};
use std::{fs, io};

use sparselife::capture::Map;
use sparselife::{Document, ErrorKind, Remedy};

#[test]
fn an_io_error_is_available_as_the_source() {
    let error = Document::open("tests/formats/no-such-file.rle").unwrap_err();
    let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::NotFound));
    assert_eq!((error.kind(), error.io_kind()), (ErrorKind::Io, Some(io::ErrorKind::NotFound)));
    assert!("2b@!".parse::<Document>().unwrap_err().source().is_none());
}

#[test]
fn the_remedy_names_the_option_that_would_fix_the_error() {
    for (text, remedy) in [
        ("0 1\n1 0\n1 1", Some(Remedy::Reading)),
        ("x = 1, y = 1, rule = Lost\nA!", Some(Remedy::RuleFolder)),
        ("x = 1, y = 1, rule = B39/S23\no!", None),
        ("x = 1, y = 1\n999999999999o!", None),
    ] {
        assert_eq!(text.parse::<Document>().unwrap_err().remedy(), remedy, "{text}");
    }
    assert_eq!("###\n#.#\n###".parse::<Map>().unwrap_err().remedy(), Some(Remedy::Marks));
}

/// Returns every file under `folder`, at any depth, except those of the program in `src/bin`.
fn library_files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let library_paths = paths.filter(|path| !path.ends_with("src/bin"));
    library_paths
        .flat_map(|path| if path.is_dir() { library_files(&path) } else { vec![path] })
        .collect()
}

/// The library's callers have no command line, so its messages must not mention flags. This test
/// scans the source code, because no set of inputs is known to reach every error and warning.
#[test]
fn no_message_of_the_library_names_a_command_line_flag() {
    let files = library_files(Path::new("src"));
    for path in files.iter().filter(|path| path.extension() == Some("rs".as_ref())) {
        let text = fs::read_to_string(path).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let names_flag =
                line.split("--").skip(1).any(|rest| rest.starts_with(char::is_lowercase));
            assert!(!names_flag, "{}: {line}", path.display());
        }
    }
}
