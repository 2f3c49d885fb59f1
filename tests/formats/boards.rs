//! Tests of reading boards: patterns that people type or paste without following a file format. A
//! board may be a picture in characters, a spreadsheet, an array from source code, or a list of
//! coordinates.
//!
//! A *mark* is the character or word that stands for one live or dead cell. The reader detects the
//! kind of board and its marks, and must return an error where the text is ambiguous.

use proptest::prelude::*;
use sparselife::{
    Document, ErrorKind, Format, Limit, Limits, Pattern, Point, Reading, Rule, WarningKind,
};

use crate::{glider, life, seeded, written};

/// Asserts that each of `texts` parses as the glider, with no warnings.
#[track_caller]
fn assert_gliders(texts: &[&str]) {
    for text in texts {
        let document: Document = text.parse().unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!((document.pattern(), document.warnings()), (&glider(), &[][..]), "{text}");
    }
}

#[test]
fn pictures_may_have_any_usual_pair_of_marks() {
    assert_gliders(&[
        ".#.\n..#\n###",
        "# A glider\n.#.\n..#\n###",
        "Glider\n #\n  #\n###",
        "Glider\n------\n X\n  X\nXXX",
        "Glider\n======\n-X-\n--X\nXXX",
        "-X-\n--X\nXXX",
        "_o_\n__o\nooo",
        ".@\n..@\n@@@",
        "□■□\n□□■\n■■■",
        ". X .\n. . X\nX X X",
        " *\n  *\n***",
        " #\n  #\n###",
        "010\n001\n111",
        "0 1 0\n\n0 0 1\n\n1 1 1",
        "Glider\n******\n.O\n..O\nOOO",
        "Box\n\t O\n\t  O\n\tOOO",
        "Good work!\n.o\n..o\nooo\n! the end",
        "Планер!\n.O\n..O\nOOO",
        "Generation 10\n010\n001\n111",
        "Tub\n.O.\n..O\nOOO",
        "######\n# Glider\n######\n.O\n..O\nOOO",
        "!Name: Glider\n.O\n! a remark\n..O\nOOO\n\n! the end",
        "\".O.\",\n\"..O\",\n\"OOO\"",
    ]);
}

#[test]
fn spreadsheets_may_have_titles_quotes_and_empty_cells() {
    assert_gliders(&[
        "0,1,0\n0,0,1\n1,1,1",
        "0,1,0,\n0,0,1,\n1,1,1,",
        "0\t1\t0\n0\t0\t1\n1\t1\t1",
        "sep=|\n0|1|0\n0|0|1\n1|1|1",
        "\u{feff}Box one;;\r\n0;1;0\r\n0;0;1\r\n1;1;1\r\n",
        "\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"\n\"1\",\"1\",\"1\"",
        "FALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nTRUE,TRUE,TRUE",
        ",X,\n,,X\nX,X,X",
        "A,B,C\n0,1,0\n0,0,1\n1,1,1",
        "My glider...\n0E+00,1E+00,0E+00\n0,0,1\n1,1,1",
        "V1,V2,V3\n0,1,0\n0,0,1\n1,1,1",
        ",,,\n,0,1,0\n,0,0,1\n,1,1,1\n,,,",
        "0.0e+00 1.0e+00 0.0e+00\n0.0 0.0 1.0\n1.0 1.0 1.0",
    ]);
}

#[test]
fn arrays_may_come_from_any_usual_language() {
    assert_gliders(&[
        "[[0,1,0],[0,0,1],[1,1,1]]",
        "{\"board\": [[false,true,false],[false,false,true],[true,true,true]]}",
        "board: list[str] = ['.#.', '..#', '###',]",
        "[[' ','*',' '],[' ',' ','*'],['*','*','*']]",
        "B = [0 1 0\n     0 0 1\n     1 1 1]",
        "[\".O.\",\n // \"OOO\",\n \"..O\", # \"OOO\"\n \"OOO\"]",
        "B = [0 1 0; 0 0 1; 1 1 1];",
        "[\n [\n  0,\n  1,\n  0\n ],\n [0, 0, 1],\n [1, 1, 1]\n]",
        "Input: board = [[0,1,0],[0,0,1],[1,1,1]]\nOutput: [[0,1,0]]",
        "Input:\n[\n [0,1,0],[0,0,1],[1,1,1]\n]\nOutput:\n[[0,1,0]]",
        "((0,1,0),(0,0,1),(1,1,1))",
        "[0, 1, 0]\n[0, 0, 1]\n[1, 1, 1]",
        "[[0 1 0]\n [0 0 1]\n [1 1 1]]",
        "array([[0., 1., 0.],\n [0., 0., 1.],\n [1., 1., 1.]], dtype=float32)",
        "int[][] b = new int[][] {\n {0,1,0}, // top\n {0,0,1},\n {1,1,1},\n};",
        "int b[3][3] = { /* top */ {0,1,0}, /* middle */ {0,0,1}, {1,1,1}};",
        "vector<vector<int>> board{{0,1,0},{0,0,1},{1,1,1}};",
        "let b: [[u8; 3]; 3] = [[0,1,0],[0,0,1],[1,1,1]];",
        "let b = vec![vec![0,1,0], vec![0,0,1], vec![1,1,1]];",
    ]);
}

#[test]
fn coordinates_may_have_brackets_and_a_header_that_says_which_comes_first() {
    assert_gliders(&[
        "1 0\n2 1\n0 2\n1 2\n2 2",
        "x,y\n1,0\n2,1\n0,2\n1,2\n2,2",
        "Glider,\n,\nx,y\n1,0\n2,1\n0,2\n1,2\n2,2",
        "# Cells as (row, col)\n0 1\n1 2\n2 0\n2 1\n2 2",
        "y_pos,x_pos\n0,1\n1,2\n2,0\n2,1\n2,2",
        "row,col\n# a glider\n0,1\n1,2\n2,0\n2,1\n2,2",
        "# y x pairs\n0 1\n1 2\n2 0\n2 1\n2 2",
        "# 3 rows x 3 columns\n1 0\n2 1\n0 2\n1 2\n2 2",
        "row;col\n0;1\n1;2\n2;0\n2;1\n2;2",
        "(1, 0),\n(2, 1),\n(0, 2),\n(1, 2),\n(2, 2)",
        "#Life 1.05\n#N\n1 0\n2 1\n0 2\n1 2\n2 2",
        "1.0e+00 0.0e+00\n2.0 1.0\n0.0 2.0\n1.0 2.0\n2.0 2.0",
        "2 2\n1 2\n0 2\n2 1\n1 0",
        "cells = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}",
    ]);
    assert_eq!("# Life 1.06\n0 1\n1 1".parse::<Pattern>().unwrap(), life(&[(0, 1), (1, 1)]));
}

#[test]
fn a_dblife_file_may_have_run_counts_and_an_origin() {
    // `2k3h@!` starts the cells 2 rows above the origin and 3 columns to its left.
    let pattern: Pattern = "! Two blinkers\n2k3h@!\n3O2.3O\n".parse().unwrap();
    assert_eq!(pattern, life(&[(-3, -2), (-2, -2), (-1, -2), (2, -2), (3, -2), (4, -2)]));
}

#[test]
fn an_ambiguous_or_invalid_board_is_rejected_with_its_line_and_cause() {
    // Each case has the text, the line of the error, and words that the message must contain.
    for (text, line, words) in [
        ("0 1\n1 0", 1, "either a grid or a list"),
        ("[(0, 1), (1, 0)]", 1, "either a grid or a list"),
        ("X X\n  X", 1, "either dead cells or only spacing"),
        ("0110\n\n0110\n0110", 2, "either a dead row or the start of another"),
        ("0,1,0\n0,,1", 2, "empty"),
        ("01 0\n0 1 0", 1, "spacing"),
        (".-O\n.OO", 1, "ambiguous"),
        ("XXAB\n.XX.\nX..X", 1, "either a title or a row"),
        ("NaN,1,0\n0,0,1\n1,1,1", 1, "either a title or a row"),
        ("Input: 0 1 0\n0 0 1\n1 1 1", 1, "either a title or a row"),
        ("1 5 # the head\n2 5\n3 5", 1, "either a title or a row"),
        ("##O#\n.#.#\n##..", 1, "'#' and 'O'"),
        ("---\n *\n  *\n***", 2, "either empty cells or only spacing"),
        ("x,y,alive\n0,1,1\n1,0,1", 1, "more columns"),
        ("I have 3 apples\n1 2", 1, "prose"),
        ("NaN 0\n2 1", 1, "either a title or a row"),
        ("x,y\nn/a,0\n2,1", 2, "whole number"),
        ("#N/A,1,0\n0,0,1\n1,1,1", 1, "spreadsheet error"),
        ("0,0,1\n#REF!,1,0\n1,1,1", 2, "spreadsheet error"),
        ("5,7\n#REF!,1", 2, "spreadsheet error"),
        ("010\n01\n111", 2, "row 2 has 2 marks"),
        ("[[0,1,0],[0,1]]", 1, "row 2 has 2 marks"),
        ("[[0,1,0],\n[0,1", 2, "cut off"),
        ("[[0,1,0]] /* and", 1, "more text follows"),
        ("[[0,1,0],[1,1,1]]\nand so on", 2, "more text follows"),
        ("[[0,1,2],[1,1,1]]", 1, "'2'"),
        ("3 3\n010\n001\n111", 1, "the grid's size"),
        ("7 4\n  ##\n #  #\n  # #\n   #", 1, "the grid's size"),
        ("4,3\n#..#\n#..#\n####", 1, "the grid's size"),
        ("12 12\n4 5\n5 5\n6 5", 1, "the board's size"),
        ("4 9\n9 4\n1 1", 1, "the board's size"),
        ("10 2\n4 5\n5 5", 1, "the board's size"),
        ("7 2\n7 3\n7 4\n-1 -1", 4, "an end marker"),
        ("age,height\n31,170\n45,182", 1, "header"),
        ("age,height\n# units\n31,170\n45,182", 1, "header"),
        ("age (y) height (cm)\n31 170\n45 182", 1, "header"),
        ("name;age;height\n(31,170)\n(45,182)", 1, "header"),
        ("#N Tub\n#P 0 0\n.*.\n*.*\n#N Block\n#P 0 0\n**", 5, "second board"),
        ("#Life 1.05\n#D Tub\n.*.\n*.*\n\n#D Block\n**", 6, "second board"),
        ("#Life 1.06\n#N A\n1 5\n#N B\n3 5", 4, "second board"),
        ("!Name: Tub\n.O.\nO.O\n.O.\n!Block\nOO\nOO", 5, "second board"),
        ("age height\n31 170\n45 182", 1, "header"),
        ("x,y\n4,(2)\n5,(2)", 2, "(2)"),
        ("4,2\n5 2", 2, "separator"),
        ("4.5 2\n5 2", 1, "whole number"),
        ("x;y\n1.000;2", 2, "whole number"),
        ("4 2\n5 2\n\n8 8\n9 8", 3, "another board"),
        ("[(4, 2), (5, 2)]\n[(8, 8)]", 2, "second board"),
        ("!Name: Tub\n.O.\nO.O\n.O.\n!Name: Block\nOO\nOO", 5, "second board"),
        ("! Tub\n.O.\nO.O\n.O.\n! Block\nOO\nOO", 5, "second board"),
        (".O.\nO.O\n.O.\n\n# Block\nOO\nOO", 5, "second board"),
        ("[0,1,1]\n[1,1,0]\n\n[1,0,1]\n[0,0,1]", 3, "another board"),
        ("[[[0,1],[1,1]],[[1,0],[0,0]]]", 1, "second board"),
        ("[0,1,0,0,0,1,1,1,1]", 1, "no rows"),
        ("1 1 0; 1 0 1; 0 1 0", 1, "';'"),
        ("1,0;1,0;0,0\n1,0;1,0;0,0", 1, "separator"),
        (",0,1\n0,0,1\n1,1,0", 2, "empty cells"),
        (",0,1,2\n0,0,1,1", 1, "header"),
        ("Beehive\n*******\n.**.\n*..*\n.**.", 2, "underline"),
        ("OO.  the top row\n.OO\n.O.", 1, "either a title or a row"),
        ("010\n#10\n111", 2, "either a comment or a row"),
        ("###\n.O.\nOOO", 2, "'#' and 'O'"),
        ("# Glider\n#\n.#.\n..#\n###", 2, "either a comment or a row"),
        ("[[\"X\",\"O\"],[\"O\",\"X\"]]", 1, "a map for capture"),
        ("These are my notes on Life.\nThere are 2 lines.", 1, "prose"),
    ] {
        let error = text.parse::<Document>().expect_err(text);
        assert_eq!((error.kind(), error.line()), (ErrorKind::Parse, Some(line)), "{text}: {error}");
        assert!(error.to_string().contains(words), "{text}: {error}");
    }
}

#[test]
fn an_explicit_reading_resolves_ambiguous_spaces_and_pairs() {
    let read = |text: &str, reading| {
        Pattern::from(Document::read_as(text.as_bytes(), reading, &Limits::new()).unwrap())
    };
    assert_eq!(read("X X\n  X", Reading::Grid), life(&[(0, 0), (2, 0), (2, 1)]));
    assert_eq!(read("[(0, 1), (1, 1)]", Reading::Grid), life(&[(1, 0), (0, 1), (1, 1)]));
    assert_eq!(read("9 9\n4 5\n-1 -1", Reading::Coordinates), life(&[(9, 9), (4, 5), (-1, -1)]));
    assert_eq!(read("[[0,1],[5,-1]]", Reading::Coordinates), life(&[(0, 1), (5, -1)]));
}

#[test]
fn a_comment_sets_the_rule_unless_the_format_has_a_rule_field() {
    for (text, rule) in [
        ("!Rule: B36/S23\nOOO", "B36/S23"),
        ("!Rule: HighLife (B36/S23)\nOOO", "B36/S23"),
        ("! Rule = 23/36\nOOO", "B36/S23"),
        ("# rule: B36/S23, on the plane\n111", "B36/S23"),
        ("!Rule: B36/S23.\nOOO", "B36/S23"),
        ("!Rule HighLife\nOOO", "B36/S23"),
        ("B36/S23\n[[1,1,1]]", "B36/S23"),
        ("#Life 1.06\n#D Rule: B36/S23\n0 0\n1 0\n2 0", "B36/S23"),
        ("!Rule: B3/S23\n! Rule: B36/S23\nOOO", "B3/S23"),
        ("! Rule: keep it small\nOOO", "B3/S23"),
        ("#C Rule: B36/S23\nx = 3, y = 1, rule = Life\n3o!", "B3/S23"),
    ] {
        let document: Document = text.parse().unwrap_or_else(|error| panic!("{text}: {error}"));
        let expected = life(&[(0, 0), (1, 0), (2, 0)]).with_rule(rule.parse().unwrap()).unwrap();
        assert_eq!((document.pattern(), document.warnings()), (&expected, &[][..]), "{text}");
    }
    let unknown = "! Rule: Foo\nOOO";
    assert_eq!(unknown.parse::<Document>().unwrap().pattern().population(), 3);
    assert!(unknown.parse::<Pattern>().unwrap_err().to_string().contains("Foo"));
    let centered: Pattern = "!Rule: B3/S23:T4,4\nOOO".parse().unwrap();
    assert_eq!(centered, "x = 3, y = 1, rule = B3/S23:T4,4\n3o!".parse().unwrap());
}

/// Text between `[[` and `]]` is a LifeViewer script. The library does not run scripts, so it would
/// miss any cells that a script adds.
#[test]
fn a_script_that_changes_the_cells_opens_as_a_document_but_not_as_a_pattern() {
    for (text, changes_cells) in [
        ("#C [[ PASTE 2o$2o! 9 9 ]]\n3o!", true),
        ("3o!\n#C [[ ZOOM 4\n#C RANDOMIZE ]]", true),
        ("3o!\n[[ RLE a\n2o$2o!\nPASTE a 9 9 ]]", true),
        ("#C a 5\" screen [[ PASTE 2o! 9 9 ]]\n3o!", true),
        ("#C [[ ZOOM 4 ]] Paste this in.\n3o!", false),
        ("#C [[ LABEL 1 1 2 \"do PASTE it\" ]]\n3o!", false),
        ("#C I like this one\n3o!", false),
    ] {
        let document: Document = text.parse().unwrap();
        let kinds = Vec::from_iter(document.warnings().iter().map(|warning| warning.kind()));
        assert_eq!(kinds == [WarningKind::LostCells], changes_cells, "{text}");
        let error_kind = text.parse::<Pattern>().err().map(|error| error.kind());
        assert_eq!(error_kind, changes_cells.then_some(ErrorKind::Unsupported), "{text}");
        for format in [Format::Json, Format::Macrocell, Format::Plaintext] {
            assert_eq!(written(&document, format).parse::<Pattern>().is_err(), changes_cells);
        }
    }
}

#[test]
fn a_comment_after_the_cells_is_written_back() {
    let document: Document = "x = 3, y = 1\n3o!\n#C [[ ZOOM 4 ]]\n".parse().unwrap();
    assert_eq!(document.warnings(), []);
    assert!(written(&document, Format::Rle).contains("#C [[ ZOOM 4 ]]\n"));
}

#[test]
fn each_reader_obeys_the_limit_on_cells() {
    let limits = Limits::new().with(Limit::Cells, 3);
    for text in ["0110\n", "XX  X X\n", "[[1,1,1],[1,1,1]]", "1 2\n3 4\n5 6\n7 8", "! a\n9O"] {
        let error = Document::read_with(text.as_bytes(), &limits).expect_err(text);
        assert_eq!(error.kind(), ErrorKind::Limit(Limit::Cells), "{text}");
    }
}

#[test]
fn walls_need_a_declared_box_that_contains_the_cells() {
    let walled = |text: &str| text.parse::<Document>().unwrap().with_walls().unwrap_err().kind();
    assert_eq!(walled("5 7\n"), ErrorKind::Invalid);
    assert_eq!(walled("3o!"), ErrorKind::Invalid);
    assert_eq!(walled("x = 2, y = 1\n3o!"), ErrorKind::OutOfRange);
}

#[test]
fn spaces_around_a_picture_count_toward_its_box_if_dead_cells_are_spaces() {
    for (text, rows) in [
        ("     \n *** \n     \n     ", "0,0,0,0,0\n0,1,1,1,0\n0,0,0,0,0\n0,0,0,0,0\n"),
        ("# Two\n   \nX  \n XX\n", "0,0,0\n1,0,0\n0,1,1\n"),
        ("! Two\n   \nO  \n OO\n", "0,0,0\n1,0,0\n0,1,1\n"),
        ("\nX\n XX\n \n\n", "1,0,0\n0,1,1\n"),
        ("   \n  .X.\n     ", "0,1,0\n"),
    ] {
        let board = text.parse::<Document>().unwrap().with_walls().unwrap();
        assert_eq!(written(&board, Format::Csv), rows, "{text:?}");
    }
}

#[test]
fn a_large_picture_of_hash_signs_is_not_mistaken_for_comments() {
    let picture = "## # #\n #   #\n".repeat(10_000);
    assert_eq!(picture.parse::<Pattern>().unwrap().population(), 60_000);
}

/// Generates boards of 1 to 5 rows, in which `true` is a live cell. A board is either a few cells
/// wide or about one to two 64-bit words wide.
fn boards() -> impl Strategy<Value = Vec<Vec<bool>>> {
    let rows = |width| prop::collection::vec(prop::collection::vec(any::<bool>(), width), 1..6);
    prop_oneof![1..8usize, 60..140usize].prop_flat_map(rows)
}

/// Returns each row of `board` as text. `marks` has the mark of a dead cell, then that of a live
/// cell.
fn rows_as_text(board: &[Vec<bool>], marks: [&str; 2], separator: &str) -> Vec<String> {
    let row_marks =
        |row: &Vec<bool>| Vec::from_iter(row.iter().map(|&is_alive| marks[usize::from(is_alive)]));
    board.iter().map(|row| row_marks(row).join(separator)).collect()
}

proptest! {
    #![proptest_config(seeded::seeded(200))]

    #[test]
    fn a_board_in_any_notation_becomes_a_torus_of_its_size_and_is_written_back(
        board in boards(),
        marks in prop::sample::select(&[["0", "1"], [".", "X"], ["-", "*"], ["_", "o"]]),
        separator in prop::sample::select(&["", " ", ",", "; ", "\t"]),
        is_array in any::<bool>(),
    ) {
        let text = match is_array {
            true => format!("g = [[{}]]", rows_as_text(&board, marks, ", ").join("],\n[")),
            false => rows_as_text(&board, marks, separator).join("\n"),
        };
        let (width, height) = (board[0].len() as i64, board.len() as i64);
        let is_alive = |&(x, y): &(i64, i64)| board[y as usize][x as usize];
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| (x, y))).filter(is_alive);
        let cells = cells.map(|(x, y)| Point::new(x - width / 2, y - height / 2));
        let rule: Rule = format!("Life:T{width},{height}").parse().unwrap();
        let expected = Pattern::from_cells(rule, cells).unwrap();

        let document = Document::read_as(text.as_bytes(), Reading::Grid, &Limits::new()).unwrap();
        let document = document.on_torus().unwrap();
        prop_assert_eq!(document.pattern(), &expected, "{}", text);
        let array: Vec<Vec<u8>> = serde_json::from_str(&written(&document, Format::Array)).unwrap();
        let bits = board.iter().map(|row| Vec::from_iter(row.iter().map(|&is_alive| u8::from(is_alive))));
        prop_assert_eq!(array, Vec::from_iter(bits));
        let csv: Document = written(&document, Format::Csv).parse().unwrap();
        prop_assert_eq!(Pattern::from(csv.on_torus().unwrap()), expected);
    }
}
