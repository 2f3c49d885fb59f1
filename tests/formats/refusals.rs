//! Tests that broken and ambiguous files are rejected, with an error that gives the line, the
//! column and the cause.

use sparselife::{Document, ErrorKind, Format, Pattern};

use crate::{GLIDER, gzip, written};

#[test]
fn each_error_gives_its_line_column_and_cause() {
    // Each case has the text, the error's line and column, and words that the message must contain.
    for (text, line, column, words) in [
        ("x = 3, y = 3\r\nbo$\r\n2b@$3o!", 3, 3, "'@'"),
        ("#C \u{e9}\nbo$2bo#$3o!", 2, 7, "'#'"),
        ("x = 3, y = three\no!", 1, 12, "whole number"),
        ("x = 1, y = 1, rule = Lost\nA!", 1, 22, "Lost"),
        ("x = 1, y = 1, rule = B3/S23History\nG!", 2, 1, "state 7"),
        ("x = 1, y = 1, rule = LifeHistory\nG!", 1, 22, "the cell (0, 0) has state 7"),
        ("x = 1, y = 1, gen = 5\no!", 1, 21, "cannot be applied"),
        ("x = 1, y = 1, urle = B36/S23\no!", 1, 22, "cannot be applied"),
        ("#CXRLE Rule=HighLife\no!", 1, 13, "cannot be applied"),
        ("x = 3, y = 3\nBO$2BO$3O!", 2, 1, "either state 2"),
        ("x = 12, y = 1\n1 2o!", 2, 3, "either"),
        ("x = 1, y = 1\n0bo!", 2, 2, "ambiguous"),
        ("x = 1, y = 1\noqo!", 2, 3, "'q'"),
        ("x = 1, y = 1\no3!", 2, 3, "count 3"),
        ("x = 3, y = 3\nbo$2bo", 2, 7, "cut off"),
        ("x = 3, y = 3\n3o$o$o", 2, 7, "either the file is cut off"),
        ("x = 3, y = 3\n", 2, 1, "cut off"),
        ("x = 3, y = 3\nbo$2bo$3o\nx = 1\no!", 3, 3, "'='"),
        ("#r 23/36\nx = 1, y = 1, rule = Life\no!", 2, 22, "either B36/S23 or B3/S23"),
        ("#CXRLE Pos=1,1\n#CXRLE Pos=1,2\no!", 2, 12, "either (1, 1) or (1, 2)"),
        ("#CXRLE Gen=-1\no!", 1, 12, "whole number"),
        ("#CXRLE Pos=9,0\nx = 1, y = 1, rule = B3/S23:P8,8\no!", 2, 22, "outside"),
        ("18446744073709551615b18446744073709551615bo!", 1, 42, "2^64"),
        ("x = 0, y = 0\n24bo$22bobo$12b2o6b", 2, 20, "cut off"),
        ("x = 1, y = 1\n24bo$22bobo$12b2o6b", 2, 20, "cut off"),
        ("24bo$22bobo$12b2o6b", 1, 20, "cut off"),
        ("24.A$22.A.", 1, 11, "cut off"),
        ("x = 0, y = 0\n24bo", 2, 5, "cut off"),
        ("#R345/2/400\no!", 1, 3, "2 to 256 states"),
        ("#Rule B39/S23\no!", 1, 7, "malformed"),
        ("#Life 1.06\n#P1 1\n0 0", 2, 3, "ambiguous"),
        (".O.\n#.#\nOOO", 2, 1, "live cells are `#`"),
        ("#Life 1.05\n...\n###", 3, 1, "live cells are `#`"),
        ("#CXRLE Pos=50,50\n#Life 1.05\n**", 3, 1, "position"),
        ("#P 5 5\n#Life 1.06\n0 0", 3, 1, "position"),
        ("#P 5 5\n#MCell 4.20\n#L A", 2, 1, "position"),
        ("#P 5 5\n[M2]\n*$", 2, 1, "position"),
        ("#P 5 5\nxs4_33", 2, 1, "position"),
        ("#Life 1.05\n#CXRLE Pos=50,50\n**", 2, 1, "outside RLE"),
        ("#r 23/36\n{\"leaves\": [], \"levels\": []}", 2, 1, "a rule before"),
        ("#CXRLE Gen=5\n{\"leaves\": [], \"levels\": []}", 2, 1, "a generation before"),
        ("<!DOCTYPE html>", 1, 1, "web page"),
        ("Dear reader,", 1, 1, "no known format"),
        ("XXX\nXOX\nXXX\n", 2, 2, "grid of X and O"),
        ("ooo\noxo\nooo\n", 2, 2, "grid of X and O"),
        ("!Name: Lost\n", 2, 1, "only comments"),
        ("!\n.O.\n.X.", 3, 2, "'X'"),
        (".O\nO O", 2, 2, "ambiguous"),
        ("#Life 1.07\n0 0", 1, 7, "1.07"),
        ("#Life 1.06\n1 2 3", 2, 1, "two coordinates"),
        ("#Life 1.06\n1 9223372036854775808", 2, 3, "i64"),
        ("#MCell 4.20\n#GAME Margolus\n#RULE MS\n#L AB", 2, 7, "Margolus"),
        ("#MCell 4.20\n#L AbA", 2, 5, "'b'"),
        ("#MCell 4.20\n#DIV #SYSTEM,act=1\n#DIV #NOISE,act=1,cycl=1\n#L A", 3, 1, "`#DIV`"),
        ("#Life 1.05\n#I glider.l 3 4\n***", 2, 1, "`#I` includes"),
        ("#I my file.l 3 4 # c\n3o!", 1, 1, "`#I` includes"),
        ("#I glider.l\n3o!", 1, 1, "`#I` includes"),
        ("#Life 1.05\n**\n#Life 1.05\n**", 3, 1, "second board"),
        ("#Life 1.06\n0 0\n#Life 1.06\n1 1", 3, 1, "second board"),
        ("!Rule: B39/S23\nOOO", 1, 8, "malformed"),
        ("!Rule: B36/S23\n!Rule: B3/S23\nOOO", 2, 8, "either B36/S23 or B3/S23"),
        ("P1\n2 2\n1 1\n1 1", 1, 1, "PBM"),
        ("[M2]\n*$\n5 1 0 0 0", 3, 3, "level 4"),
        ("[M2]\n*$\n4 1 0 0", 3, 8, "five numbers"),
        ("[M2]\n*$\n**$\n4 2 0 0 0", 4, 10, "node 1 is not part"),
        ("[M2]\n*********$", 2, 9, "8 rows or columns"),
        ("[M2]\n$$$$$$$$*$", 2, 9, "8 rows or columns"),
        ("[M2]\n1 2 0 0 0", 2, 3, "state 2"),
        ("xs4_3", 1, 3, "cut off"),
        ("\n{\"leaves\": [], \"levels\": [], \"rool\": 1}", 2, 39, "rool"),
        ("{\"leaves\": [], \"levels\": [[[1, 0, 0, 0]]]}", 1, 42, "not defined"),
    ] {
        let error = text.parse::<Document>().expect_err(text);
        assert!(error.to_string().contains(words), "{text}: {error}");
        assert_eq!((error.line(), error.column()), (Some(line), Some(column)), "{text}: {error}");
    }
}

#[test]
fn an_error_far_into_a_file_has_the_right_line_and_column() {
    let text =
        format!("x = 1, y = 1\r\n{}{}?", "2o3bobo2b$\r\n".repeat(30_000), "bo".repeat(50_000));
    let error = text.parse::<Pattern>().unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(30_002), Some(100_001)));
}

#[test]
fn an_error_far_into_a_cxrle_line_has_the_right_column() {
    let text = format!("#CXRLE {}Gen=1\no!", "Gen=0 Pos=1,1 ".repeat(50_000));
    let error = text.parse::<Pattern>().unwrap_err();
    assert_eq!((error.line(), error.column()), (Some(1), Some(700_012)), "{error}");
}

#[test]
fn a_truncated_rle_macrocell_json_or_gzip_file_is_always_rejected() {
    let gun = Document::open("patterns/gosper-gun.rle").unwrap();
    let files = [Format::Rle, Format::Macrocell, Format::Json]
        .map(|format| written(&gun, format).into_bytes());
    for file in files.into_iter().chain([gzip(written(&gun, Format::Rle).as_bytes())]) {
        for length in 0..file.len() - 1 {
            assert!(
                Document::read(&file[..length]).is_err(),
                "{:?}",
                file[..length].escape_ascii().to_string()
            );
        }
    }
}

#[test]
fn damage_after_the_last_cell_of_a_gzip_file_is_detected() {
    let mut file = gzip(format!("{GLIDER}{}", "and so on ".repeat(10_000)).as_bytes());
    // A gzip file ends with a 4-byte checksum and a 4-byte length. Flip a bit of the checksum.
    *file.iter_mut().nth_back(5).unwrap() ^= 1;
    let error = Document::read(&file[..]).unwrap_err();
    assert!(error.kind() == ErrorKind::Parse && error.to_string().contains("gzip"), "{error}");
}
