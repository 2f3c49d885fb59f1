//! The round-trip check: a document that is written must read back equal. The format tests, the
//! multistate tests and the fuzzer all include this file.

use sparselife::{Document, ErrorKind, Format, Limit, Limits, Pattern, Rule, Warning, WarningKind};

/// Returns limits that are small enough that no input is slow to read or write.
pub(crate) fn small_limits() -> Limits {
    Limits::new()
        .with(Limit::Bytes, 1 << 18)
        .with(Limit::Cells, 1 << 14)
        .with(Limit::Nodes, 1 << 12)
        .with(Limit::Rects, 1 << 12)
        .with(Limit::Depth, 300)
}

/// Writes `document` in every writable format, and asserts that reading it back gives everything
/// that the writer did not warn of losing. Returns the number of formats that accepted the
/// document.
///
/// A format may reject the document if it is too large, or has more states than the format can
/// store. In that case the format must write nothing.
pub(crate) fn assert_reads_back(document: &Document, limits: &Limits) -> usize {
    let mut accepted = 0;
    for &format in Format::ALL.iter().filter(|format| format.is_writable()) {
        let mut file = Vec::new();
        let holds_states = document.pattern().rule().states() == 2
            || matches!(format, Format::Rle | Format::Macrocell | Format::Json);
        let losses = match document.write_with(&mut file, format, limits) {
            Ok(losses) => losses,
            Err(error) => {
                let is_too_large =
                    matches!(error.kind(), ErrorKind::Limit(_) | ErrorKind::OutOfRange);
                assert!(is_too_large || !holds_states, "{format}: {error}");
                assert!(file.is_empty(), "{format} wrote before it refused");
                continue;
            }
        };
        assert!(holds_states, "{format} took a rule of many states");
        let context = || format!("{format}:\n{}", String::from_utf8_lossy(&file));
        let read = Document::read_with(&file[..], limits)
            .unwrap_or_else(|error| panic!("{error}, in {}", context()));
        let kinds = Vec::from_iter(losses.iter().map(Warning::kind));
        if matches!(format, Format::Csv | Format::Array) {
            assert_same_board(document, read, &kinds);
        } else {
            assert!(kinds.iter().all(|&kind| kind == WarningKind::Unportable), "{}", context());
            assert_eq!(read.pattern(), document.pattern(), "{}", context());
            assert_eq!(read.format(), Some(format), "{}", context());
            // The only warning allowed is for a LifeViewer script in the comments that would change
            // the cells.
            assert!(
                read.warnings().iter().all(|warning| warning.kind() == WarningKind::LostCells),
                "{}",
                context()
            );
            assert_eq!(metadata(&read), metadata(document), "{}", context());
        }
        accepted += 1;
    }
    accepted
}

/// Returns the name, author and comments of `document`.
fn metadata(document: &Document) -> (Option<&str>, Option<&str>, &[String]) {
    (document.name(), document.author(), document.comments())
}

/// Asserts that `read`, which came back from CSV or an array, has the cells of `document`, and its
/// size if it is on a finite grid. Those formats store nothing else. `losses` has the kinds of the
/// writer's warnings.
fn assert_same_board(document: &Document, read: Document, losses: &[WarningKind]) {
    assert_eq!(losses.contains(&WarningKind::LostText), metadata(document) != metadata(&read));
    assert_eq!(read.warnings(), []);
    let grid = document.pattern().rule().bounds().filter(|_| document.pattern().rule().is_finite());
    let read = Pattern::from(if grid.is_some() { read.with_walls().unwrap() } else { read });
    assert_eq!(read.rule().bounds(), grid);
    let [read, expected] = [&read, document.pattern()].map(|pattern| {
        let cells = pattern.with_rule(Rule::LIFE).unwrap().with_generation(0);
        if losses.contains(&WarningKind::LostPosition) { cells.to_origin().unwrap() } else { cells }
    });
    assert_eq!(read, expected);
}
