//! Tests of what the writers produce, and of their warnings about what a format cannot store.

use sparselife::WarningKind::*;
use sparselife::{Document, ErrorKind, Format, Limits, Pattern, Rect};

use crate::round_trip::assert_reads_back;
use crate::{glider, life, writable_formats, written};

#[test]
fn each_format_warns_of_what_it_loses() {
    let pattern: Pattern =
        "#CXRLE Pos=1,2 Gen=3\nx = 1, y = 1, rule = B36/S23\no!".parse().unwrap();
    for format in writable_formats() {
        let losses = Document::new(&pattern).write(Vec::new(), format).unwrap();
        let expected = match format {
            Format::Plaintext | Format::Life106 => &[Unportable][..],
            Format::Csv | Format::Array => &[LostRule, LostPosition],
            _ => &[],
        };
        assert_eq!(losses.iter().map(|loss| loss.kind()).collect::<Vec<_>>(), expected);
        assert_eq!(Document::new(glider()).write(Vec::new(), format).unwrap(), []);
    }
}

#[test]
fn writing_a_read_only_format_is_an_error() {
    for format in [Format::Life105, Format::MCell, Format::Dblife, Format::Apgcode] {
        let error = Document::default().write(Vec::new(), format).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }
}

#[test]
fn names_and_comments_cannot_inject_cells_or_settings() {
    let tricks = [
        "\nx = 1, y = 1\r9o!",
        "XRLE Pos=5,5",
        "Rule: B36/S23",
        "a\u{2028}OOO\u{1b}[2J",
        "[/code]",
    ];
    let document =
        Document::new(glider()).with_name(tricks[0]).with_author(tricks[3]).with_comments(tricks);
    assert_eq!(document.name(), Some("x = 1, y = 1 9o!"));
    assert_eq!(document.comments()[..3], ["", "x = 1, y = 1", "9o!"]);
    // All seven writable formats accept the document.
    assert_eq!(assert_reads_back(&document, &Limits::new()), 7);
    let later = document.clone().with_pattern(Pattern::default());
    assert_eq!((later.name(), later.comments()), (document.name(), document.comments()));
}

#[test]
fn rle_keeps_a_declared_box_that_holds_the_cells() {
    let boxed = |rect: Rect| written(&Document::new(glider()).with_declared_box(rect), Format::Rle);
    assert_eq!(
        boxed(Rect::new(-1, -1, 6, 6).unwrap()),
        "#CXRLE Pos=-1,-1 Gen=0\nx = 6, y = 6, rule = B3/S23\n$2bo$3bo$b3o2$6b!\n"
    );
    assert_eq!(boxed(Rect::new(0, 0, 2, 2).unwrap()), written(&glider().into(), Format::Rle));
    let whole: Document = boxed(Rect::ALL).parse().unwrap();
    assert_eq!((whole.pattern(), whole.declared_box()), (&glider(), Some(Rect::ALL)));
}

#[test]
fn rle_spans_all_of_i64_and_joins_runs_across_leaves() {
    let corners = life(&[(i64::MIN, i64::MIN), (i64::MAX, i64::MAX), (i64::MIN, i64::MAX)]);
    // Four formats accept cells this far apart. The other three write out every cell of the
    // bounding box.
    assert_eq!(assert_reads_back(&corners.into(), &Limits::new()), 4);
    let row = life(&(-100..200).map(|x| (x, 0)).collect::<Vec<_>>());
    assert!(written(&row.into(), Format::Rle).ends_with("\n300o!\n"));
}
