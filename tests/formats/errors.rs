//! What an error tells a program, beside its message.

use std::error::Error as _;
use std::path::{Path, PathBuf};
use std::{fs, io};

use sparselife::capture::Map;
use sparselife::{Document, ErrorKind, Remedy};

#[test]
fn a_failure_of_the_system_is_the_source() {
    let error = Document::open("tests/formats/no-such-file.rle").unwrap_err();
    let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
    assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::NotFound));
    assert_eq!((error.kind(), error.io_kind()), (ErrorKind::Io, Some(io::ErrorKind::NotFound)));
    assert!("2b@!".parse::<Document>().unwrap_err().source().is_none());
}

#[test]
fn a_remedy_names_the_choice_that_would_help() {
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

/// The library's source files, without the program's.
fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let ours = paths.filter(|path| !path.ends_with("src/bin"));
    ours.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

/// It reads the source, since no set of inputs could be known to reach every error and warning.
#[test]
fn no_message_of_the_library_names_a_command_line_flag() {
    for path in
        sources(Path::new("src")).iter().filter(|path| path.extension() == Some("rs".as_ref()))
    {
        let text = fs::read_to_string(path).unwrap();
        for line in text.lines().filter(|line| !line.trim_start().starts_with("//")) {
            let names_flag =
                line.split("--").skip(1).any(|rest| rest.starts_with(char::is_lowercase));
            assert!(!names_flag, "{}: {line}", path.display());
        }
    }
}
